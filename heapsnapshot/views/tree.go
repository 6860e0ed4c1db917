package views

import (
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// rootKinds lists the kinds of root, with their headings.
var rootKinds = []struct {
	kind  hs.LinkKind
	title string
}{
	{hs.LinkStatic, "statics"},
	{hs.LinkLocal, "stack frames"},
	{hs.LinkHandle, "handles"},
	{hs.LinkTable, "the runtime's tables"},
	{hs.LinkDebugger, "the debugger"},
}

// rootHeading is the roots of one kind.
type rootHeading struct {
	kind  hs.LinkKind
	node  Node
	roots []neighbour
}

// rootHeadings sorts the roots by kind. It has one heading for each of rootKinds. An object that
// roots of several kinds hold counts for the first of them, and the paths to a set start only there.
func (v *view) rootHeadings(ctx context.Context, all iter.Seq[neighbour]) ([]rootHeading, error) {
	g := v.Graph
	roots := v.distinctRoots(all)
	program, err := programIndex.Of(ctx, g)
	if err != nil {
		return nil, err
	}
	hasBuiltIns := g.Capabilities().BuiltIns != nil
	kindOf := func(n neighbour) hs.LinkKind {
		if hasBuiltIns && n.link.Kind == hs.LinkStatic && !program.Has(n.object) {
			return hs.LinkTable // a standard global, such as Math
		}
		return n.link.Kind
	}
	var headings []rootHeading
	counted := g.NewSet()
	for _, kind := range rootKinds {
		held := slices.DeleteFunc(slices.Clone(roots), func(n neighbour) bool {
			return kindOf(n) != kind.kind || v.selection != nil && counted.Has(n.object)
		})
		node, targets := Node{Title: kind.title, Total: hs.Total{Count: int64(len(held))}}, g.NewSet()
		for _, n := range held {
			if !counted.Has(n.object) {
				targets.Add(n.object)
			}
		}
		counted.AddAll(targets)
		for o := range v.tree.Outermost(targets) {
			node.Retained += v.tree.Retained(o)
		}
		if v.countsSelection() {
			node.Total = v.selection.totalOf(targets)
		}
		headings = append(headings, rootHeading{kind: kind.kind, node: node, roots: held})
	}
	if v.countsSelection() {
		// The root's own parts, such as the global object, have no row.
		tables := &headings[slices.IndexFunc(headings, func(h rootHeading) bool { return h.kind == hs.LinkTable })].node
		tables.Total = tables.Plus(v.selection.totalAt(hs.Root).Minus(v.selection.totalOf(counted)))
	}
	return headings, nil
}

// distinctRoots drops repeats. A frame often has one object in several slots, and a page its window under many names.
func (v *view) distinctRoots(all iter.Seq[neighbour]) (roots []neighbour) {
	type root struct {
		object hs.ObjectID
		link   hs.Link
	}
	listed := map[root]bool{}
	for n := range all {
		link := v.linkOf(n)
		if window, found := asWindow(v.Reader, n.holder, n.object, link); found {
			link = window
			n.link = givenLink(window)
		}
		if key := (root{n.object, link}); !listed[key] {
			listed[key] = true
			roots = append(roots, n)
		}
	}
	return roots
}

// asWindow names a root that leads to a page's window or document as why does.
func asWindow(r paths.Reader, holder, target hs.ObjectID, link hs.Link) (_ hs.Link, found bool) {
	ownership := r.Graph.Capabilities().Ownership
	if ownership == nil || r.Raw {
		return hs.Link{}, false
	}
	static, found := ownership.AsStatic(holder, target, link)
	return static, found && static.OfWindow
}

// below yields what o keeps alive directly.
func (v *view) below(o hs.ObjectID) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		for s := range v.Slots(o) {
			if !s.Ref.IsStrong() || !v.follows(s.Kind, s.Holder, s.Ref.Target()) {
				continue
			}
			if !yield(neighbour{object: s.Ref.Target(), owner: o, holder: s.Holder, link: lazyLink{Kind: s.Kind, holder: s.Holder, slot: uint32(s.Slot)}}) {
				return
			}
		}
		for _, entry := range v.entries.WithKey(o) {
			link := hs.Link{Kind: hs.LinkEntry, Key: o, Scope: "weak table"}
			if v.follows(link.Kind, o, entry.Value) && !yield(neighbour{object: entry.Value, owner: o, holder: o, link: givenLink(link)}) {
				return
			}
		}
	}
}

// follows reports whether a strong reference gets a row. The runtime's bookkeeping
// does only where there is no other way to get everywhere.
func (v *view) follows(kind hs.LinkKind, holder, target hs.ObjectID) bool {
	switch {
	case kind == hs.LinkPart:
		return false
	case v.selection != nil:
		return v.selection.leadsOn(holder, target)
	case v.isValue(target):
		// Frames and tables are full of values that say nothing without a name, and a key shows in the label of its value.
		return v.Complete && kind.IsVisible() && kind <= hs.LinkStatic && kind != hs.LinkKey
	case kind.IsVisible() || v.Raw:
		return true
	}
	// With Options.App the bookkeeping itself is hidden, so it adds no noise.
	return (v.Complete || v.App) && v.preferred.Parent(target) == holder
}

// stepNode is the row of an object that a reference leads to.
func (v *view) stepNode(o hs.ObjectID, label string) *Node {
	node := v.objectNode(o, label)
	node.IsValue = v.Complete && v.isValue(o)
	if v.countsSelection() {
		node.Total = v.selection.totalAt(o)
		node.IsSelected = v.selection.set.Has(o)
	}
	return node
}
