package views

import (
	"cmp"
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
)

// groupAt finds a group by its place at each level, and gathers the groups below it.
func (l *Outline) groupAt(ctx context.Context, path []int) (*group, error) {
	if l.dominators == nil {
		d, top, err := l.view.groupDominators(ctx, l.inTrees)
		if err != nil {
			return nil, err
		}
		l.dominators = d
		l.topGroup = top
	}
	l.dominators.ctx = ctx
	g := l.topGroup
	for _, place := range path {
		if place >= len(g.children) {
			return nil, errNoSuchRow
		}
		g = g.children[place]
		if err := l.unfold(g); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// unfold gathers one more level. What is cancelled leaves the group as it was.
func (l *Outline) unfold(g *group) error {
	if g.deeper.Count == 0 || !l.view.KeepMembers {
		return nil
	}
	defer func(depth int) { l.view.Depth = depth }(l.view.Depth)
	l.view.Depth = g.depth + 1
	again := &group{title: g.title, depth: g.depth}
	for m := range g.inTreeOrder(l.view.tree) {
		l.dominators.gather(new(domwalk.Below(l.view.tree, m.object, level{group: again, owner: m.object}, l.view.cancel)))
	}
	if err := l.view.cancel.Err(); err != nil {
		return err
	}
	g.children = again.children
	g.deeper = hs.Total{}
	return nil
}

// hasEachRow reports whether the objects of a group are behind a row of their own.
// Without groups below it, they are its rows.
func hasEachRow(g *group) bool { return g.Count > 1 && len(g.children) > 0 }

func (l *Outline) openGroup(ctx context.Context, path []int, each bool, page Page) (*Node, error) {
	g, err := l.groupAt(ctx, path)
	if err != nil {
		return nil, err
	}
	if each || len(g.children) == 0 && g != l.topGroup {
		return l.pageOfMembers(ctx, g.all, page), nil
	}
	node := l.groupsBelow(ctx, g, path, page)
	if hasEachRow(g) && page.Offset == 0 {
		node.Children = slices.Insert(node.Children, 0, eachRow(g, path))
	}
	return node, nil
}

// groupsBelow has a page of the groups that have been gathered below one. The first page
// of the top ends with the rows that are not the program's, which take no place from it.
func (l *Outline) groupsBelow(ctx context.Context, g *group, path []int, page Page) *Node {
	d := l.dominators
	node := &Node{Total: g.Total, Retained: g.retained}
	ranked := slices.DeleteFunc(slices.Collect(places(len(g.children))), func(place int) bool { return g.children[place] == d.runtime })
	for _, child := range g.children {
		d.titleOf(child)
	}
	slices.SortStableFunc(ranked, func(i, j int) int {
		a, b := g.children[i], g.children[j]
		if page.Reverse {
			a, b = b, a
		}
		return cmp.Or(page.Order.compare(a.figures, b.figures), cmp.Compare(b.retained, a.retained), cmp.Compare(a.name, b.name))
	})
	show := func(place int, isOnPage bool) {
		if child := g.children[place]; isOnPage && child.retained >= page.minBytes {
			node.Children = append(node.Children, l.groupRow(ctx, child, append(slices.Clip(path), place)))
		} else {
			node.omit(1, child.retained, false)
		}
	}
	for i := page.Offset; i < len(ranked); i++ {
		show(ranked[i], page.has(i))
	}
	if g == l.topGroup && page.Offset == 0 {
		if place := slices.Index(g.children, d.runtime); place >= 0 {
			show(place, true)
		}
		if g.Bytes > 0 {
			node.Children = append(node.Children, l.unownedRow())
			node.Bytes = 0
		}
	}
	node.omit(int(g.deeper.Count), g.deeper.Bytes, true)
	return node
}

func (l *Outline) unownedRow() *Node {
	bytes := l.topGroup.Bytes
	node := &Node{Title: Unowned, Mark: MarkUnowned, Total: hs.Total{Bytes: bytes}, Retained: bytes, IsLast: true, Key: string(unownedKey)}
	if l.view.KeepMembers {
		node.Count = int64(l.dominators.unowned.Len())
		node.Opens = true
		node.unowned = &l.dominators.unowned
	}
	return node
}

func (l *Outline) groupRow(ctx context.Context, g *group, path []int) *Node {
	node, known := l.labelled[g]
	if !known {
		node = *l.dominators.row(g)
		node.Key = spellKey(groupKey, path...)
		node.Opens = g.Count > 1 || g.deeper.Count > 0 || len(g.children) > 0
		if ctx.Err() == nil {
			l.labelled[g] = node
		}
	}
	return &node
}

func eachRow(g *group, path []int) *Node {
	return &Node{Mark: MarkEach, Total: hs.Total{Count: g.Count}, Key: spellKey(eachKey, path...), Opens: true}
}

func (l *Outline) openDominator(ctx context.Context, o hs.ObjectID, page Page) (*Node, error) {
	if _, err := l.groupAt(ctx, nil); err != nil {
		return nil, err
	}
	return l.pageOfMembers(ctx, l.dominatedBy(o), page), nil
}

func (l *Outline) pageOfMembers(ctx context.Context, members iter.Seq[member], page Page) *Node {
	keysOf := byObject(func(m *member) hs.ObjectID { return m.object }, l.view.sortKeys(ctx, page.Order))
	return pageOf(ctx, members, page, keysOf, l.memberRow)
}

func (l *Outline) memberRow(m member) *Node {
	d := l.dominators
	node := l.view.objectNode(m.object, d.spell(d.heldBy(m, false), false))
	node.Key = l.view.rowKey(dominatorKey, m.object)
	for range l.dominatedBy(m.object) {
		node.Opens = true
		break
	}
	return node
}

// dominatedBy yields the nearest visible objects below o.
func (l *Outline) dominatedBy(o hs.ObjectID) iter.Seq[member] {
	return func(yield func(member) bool) {
		walk := domwalk.Below(l.view.tree, o, struct{}{}, l.view.cancel)
		for walk.Next() {
			below := walk.Object()
			if walk.Bytes() == 0 && walk.IsLeaf() || l.view.hides(below) || l.view.IsPart(o, below) {
				continue
			}
			if !yield(member{below, o}) {
				return
			}
			walk.Skip()
		}
	}
}

// shownAs is o or, if that has no row among the dominators, the nearest object above it that has.
func (l *Outline) shownAs(o hs.ObjectID) hs.ObjectID {
	for ; o > hs.Root && !l.view.cancel.Requested(); o = l.view.tree.Dominator(o) {
		if l.view.tree.Retained(o) > 0 && !l.view.hides(o) && !l.view.IsPart(l.dominators.visibleOwner(o), o) {
			break
		}
	}
	return o
}

func (l *Outline) findInDominators(ctx context.Context, o hs.ObjectID) (rows []*Node, err error) {
	g, err := l.groupAt(ctx, nil)
	if err != nil {
		return nil, err
	}
	if l.dominators.unowned.Has(o) {
		return []*Node{l.unownedRow(), l.listedRow(o)}, nil
	}
	asked, o := o, l.shownAs(o)
	var path []int
	for {
		place := slices.IndexFunc(g.children, func(child *group) bool { return child.dominates(l.view.tree, asked) })
		if place < 0 {
			break
		}
		if len(path) == rowsBeforeGap {
			return withGap(rows, l.lastDominators(o)), nil
		}
		g = g.children[place]
		path = append(path, place)
		rows = append(rows, l.groupRow(ctx, g, path))
		if err := l.unfold(g); err != nil {
			return nil, err
		}
	}
	if g.Count <= 1 || g == l.topGroup {
		return rows, nil
	}
	if hasEachRow(g) {
		rows = append(rows, eachRow(g, path))
	}
	for m := range g.all {
		if m.object == o || m.object == asked {
			return append(rows, l.memberRow(m)), nil
		}
	}
	return rows, nil
}

// lastDominators is the rows of o and of the few objects above it.
func (l *Outline) lastDominators(o hs.ObjectID) (rows []*Node) {
	for o > hs.Root && len(rows) < rowsAfterGap {
		owner := cmp.Or(l.shownAs(l.view.tree.Dominator(o)), hs.Root)
		rows = append(rows, l.memberRow(member{o, owner}))
		o = owner
	}
	slices.Reverse(rows)
	return rows
}
