package views

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// RuntimeHeading is the Title of the row that gathers what only the runtime holds.
const RuntimeHeading = "the runtime's own (code, classes, constants)"

type dominators struct {
	*view
	ctx    context.Context
	titles *route.Titles
	slots  *dominatorSlots
	roots  map[hs.ObjectID]hs.Link
	// hasRoot is the keys of roots, and held those of them that a static or a local points at.
	hasRoot, held hs.Set
	// rooted is all that the root and its parts refer to. rootParts has those that refer, unless the view is raw.
	rooted, rootParts hs.Set
	program           hs.Set
	// unowned has, with Options.KeepMembers, the objects whose bytes are the top's own.
	unowned hs.Set
	// runtime and named are the children of the root that are not found by title.
	runtime *group
	named   []*group
}

func (v *view) groupDominators(ctx context.Context, set hs.Set) (_ *dominators, _ *group, err error) {
	r := v.Reader
	d := &dominators{
		view: v, ctx: ctx, titles: route.NewTitles(r.Graph, r), slots: &dominatorSlots{view: v},
		roots: tellingRoots(r), held: reach.Roots(r.Graph, hs.LinkStatic, hs.LinkLocal), rooted: r.Graph.NewSet(), rootParts: r.Graph.NewSet(),
	}
	d.hasRoot = r.Graph.NewSet(slices.Collect(maps.Keys(d.roots))...)
	if v.KeepMembers {
		d.unowned = r.Graph.NewSet()
	}
	for m := range r.Members(hs.Root) {
		d.rooted.Add(m.Ref.Target())
		if !v.Raw {
			d.rootParts.Add(m.Holder)
		}
	}
	root := &group{}
	if !set.Has(hs.Root) && v.App {
		d.gatherWithHolders(root, set)
		return d, root, v.cancel.Err()
	}
	if !set.Has(hs.Root) {
		walk := domwalk.Between(v.tree, 0, 0, level{group: root}, v.cancel)
		for from, to := range v.runsOf(set) {
			root.retained += v.tree.Bytes(from, to)
			walk.Restart(from, to, level{group: root})
			d.gather(&walk)
		}
		return d, root, v.cancel.Err()
	}
	if d.program, err = programIndex.Of(ctx, r.Graph); err != nil {
		return nil, nil, err
	}
	root.Bytes = r.Graph.Bytes(hs.Root)
	root.retained = v.tree.Retained(hs.Root)
	if v.KeepMembers && d.isCounted(hs.Root, root.Bytes) {
		d.unowned.Add(hs.Root)
	}
	d.gatherAll(root)
	root.children = append(root.children, d.named...)
	return d, root, cmp.Or(ctx.Err(), d.markSharedLocals(ctx, root.retained))
}

// gatherWithHolders gathers a set that may have hidden objects. As in Types, those go
// by the class of the nearest visible object above them, though that is not of the set.
func (d *dominators) gatherWithHolders(root *group, set hs.Set) {
	byHolder := map[hs.ClassID]*group{}
	walk := domwalk.Below(d.tree, hs.Root, hs.None, d.cancel)
	for walk.Next() {
		o, holder := walk.Object(), walk.Above()
		if !set.Has(o) {
			if !d.hides(o) {
				walk.Enter(o)
			}
			continue
		}
		above := level{group: root}
		if holder != hs.None && d.hides(o) {
			class := d.Graph.ClassID(holder)
			if byHolder[class] == nil {
				byHolder[class] = root.adopt(route.NoTitle)
				byHolder[class].holder = holder
			}
			above = level{group: byHolder[class], owner: o}
			above.group.admit(member{object: o}, walk.Retained(), true)
			above.group.Count++
		}
		root.retained += walk.Retained()
		from, to := walk.Span()
		d.gather(new(domwalk.Between(d.tree, from, to, above, d.cancel)))
		walk.Skip()
	}
}

// runsOf yields the positions of the outermost objects of a set and of all below them,
// with neighbours joined. A walk over a long run can fetch ahead, and one for each object cannot.
func (v *view) runsOf(set hs.Set) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		var from, to int
		for start, end := range v.tree.OutermostSpans(set) {
			if start > to {
				if from < to && !yield(from, to) {
					return
				}
				from = start
			}
			to = end
		}
		if from < to {
			yield(from, to)
		}
	}
}

// markSharedLocals finds the rows that are named after a local although something
// else holds their object too, which would otherwise pass for short-lived. That
// takes a look at every reference, so only rows of some size get it.
func (d *dominators) markSharedLocals(ctx context.Context, total int64) error {
	g := d.Graph
	locals := g.NewSet()
	for _, row := range d.named {
		if d.roots[row.largest.object].Kind == hs.LinkLocal && row.retained >= total/1000 {
			locals.Add(row.largest.object)
		}
	}
	if locals.First() == hs.None {
		return nil
	}
	holders, err := reach.Program(ctx, g)
	if err != nil {
		return err
	}
	shared, err := reach.Follow(ctx, g, holders, func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
		return locals.Has(target) && g.Refs(holder)[slot].IsStrong() && !d.tree.Dominates(target, holder)
	})
	for _, row := range d.named {
		row.alsoHeld = shared.Has(row.largest.object)
	}
	return err
}

// tellingRoots has, for each object that roots point at, the most telling of them.
func tellingRoots(r paths.Reader) map[hs.ObjectID]hs.Link {
	roots := map[hs.ObjectID]hs.Link{}
	for m := range r.Members(hs.Root) {
		if !m.Kind.IsRoot() || !m.Ref.IsStrong() {
			continue
		}
		if window, found := asWindow(r, m.Holder, m.Ref.Target(), m.Link); found {
			m.Link = window
		}
		if known, found := roots[m.Ref.Target()]; !found || m.Kind < known.Kind || m.Kind == known.Kind && m.App {
			roots[m.Ref.Target()] = m.Link
		}
	}
	return roots
}

// level is the visible object above those that are being gathered, and its group.
type level struct {
	group *group
	owner hs.ObjectID
}

// gather sorts the objects of a walk into groups.
func (d *dominators) gather(walk *domwalk.Walk[level]) {
	// hiddenUntil is the end of the span of the last hidden object that the root owns.
	hiddenUntil := 0
	for walk.Next() {
		from, to := walk.Span()
		above, o, bytes := walk.Above(), walk.Object(), walk.Bytes()
		target := above.group
		isNothing := bytes == 0 && walk.IsLeaf() && above.owner != hs.None
		switch {
		case isNothing || d.hides(o) || above.owner != hs.None && d.IsPart(above.owner, o):
			target.Bytes += bytes
			if target.depth == 0 && d.KeepMembers && d.isCounted(o, bytes) {
				d.unowned.Claim(o)
			}
			if above.owner == hs.Root && from >= hiddenUntil && !isNothing && !d.IsPart(hs.Root, o) {
				hiddenUntil = to
			}
			continue
		case d.nests(o, target):
			// A linked list is one row, not a level for each node.
			target.nested = true
			if d.KeepMembers {
				target.inner.add(member{o, above.owner})
			}
		case target.depth >= d.Depth:
			target.deeper.Add(walk.Retained())
			walk.Skip()
			continue
		case above.owner == hs.Root && !d.Raw:
			target = d.belowRoot(target, o, walk.Retained())
			d.admitAtTop(target, member{o, above.owner}, walk.Retained(), from >= hiddenUntil && !d.rooted.Has(o))
		case above.owner == hs.None:
			target = target.child(d.titles.Of(o))
			d.admitAtTop(target, member{object: o}, walk.Retained(), d.rootParts.Has(d.tree.DominatorAt(from)) && !d.rooted.Has(o))
		default:
			target = target.child(d.titles.Of(o))
			target.admit(member{o, above.owner}, walk.Retained(), true)
		}
		target.Add(bytes)
		walk.Enter(level{group: target, owner: o})
	}
}

// isCounted reports whether an object without a row is one of the unowned. As in Types, a hidden one needs no size.
func (d *dominators) isCounted(o hs.ObjectID, bytes int64) bool { return bytes > 0 || d.hides(o) }

// admitAtTop is for a member that may be shared by several roots. Millions can be, and one of them tells that.
func (d *dominators) admitAtTop(g *group, m member, retained int64, isShared bool) {
	saysSame := g.hasShared && isShared
	g.hasShared = g.hasShared || isShared
	g.admit(m, retained, !saysSame)
	if saysSame && d.KeepMembers {
		g.unlisted.add(m)
	}
}

// nests reports whether o is one more node of the structure that a group stands for.
func (d *dominators) nests(o hs.ObjectID, above *group) bool {
	class := d.Graph.Class(o)
	// The class is quicker to compare than the title.
	return above.title != route.NoTitle && d.titles.Class(above.title) == class && route.Nests(class) && d.titles.Of(o) == above.title
}

// belowRoot gives each static and local a row of its own, since two lists have
// nothing to do with each other for being lists, and sets the runtime's objects aside.
func (d *dominators) belowRoot(root *group, o hs.ObjectID, retained int64) *group {
	title := d.titles.Of(o)
	if !d.program.Has(o) {
		d.runtimeGroup(root).retained += retained
		return d.runtime.child(title)
	}
	if d.held.Has(o) && d.Graph.Class(o).Kind != hs.KindScalar {
		d.named = append(d.named, &group{title: title, depth: 1, isNamed: true})
		return d.named[len(d.named)-1]
	}
	return root.child(title)
}

func (d *dominators) runtimeGroup(root *group) *group {
	if d.runtime == nil {
		d.runtime = root.adopt(route.NoTitle)
		d.runtime.depth = d.Depth - 1
	}
	return d.runtime
}

// row is the node of a group without its children.
func (d *dominators) row(g *group) *Node {
	node := &Node{Total: g.Total, Retained: g.retained, IsLast: g == d.runtime, group: g, tree: d.tree}
	if o := g.largest.object; o != hs.None {
		d.describe(node, o)
		node.Label, node.Labels = d.label(g)
		if g.isNamed {
			node.RootLink = d.roots[o]
			node.Root = d.ShortLabel(node.RootLink, false)
		}
	}
	node.Title = d.titleOf(g)
	if g.nested {
		node.Mark = MarkNested
	}
	return node
}

func (d *dominators) titleOf(g *group) string {
	switch {
	case g.name != "":
	case g == d.runtime:
		g.name = RuntimeHeading
	case g.holder != hs.None:
		g.name = heldTitle(d.Graph.Class(g.holder).Name)
	case g.Count > 1:
		g.name = d.titles.Text(g.title)
	default:
		g.name = d.Title(g.largest.object)
	}
	return g.name
}
