package views

import (
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// rootsByKind also narrows the tree to the set, which the other views do not need.
func (l *Outline) rootsByKind(ctx context.Context) ([]rootHeading, error) {
	if l.headings != nil {
		return l.headings, nil
	}
	l.view.Selected = true
	if err := l.view.narrowTo(ctx, l.set); err != nil {
		return nil, err
	}
	headings, err := l.view.rootHeadings(ctx, l.view.below(hs.Root))
	if err != nil {
		return nil, err
	}
	l.headings = headings
	return headings, nil
}

func (l *Outline) openHeading(ctx context.Context, numbers []int, page Page) (*Node, error) {
	headings, err := l.rootsByKind(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(numbers) == 1 && numbers[0] < len(headings):
		return l.pageOfSteps(ctx, slices.Values(headings[numbers[0]].roots), page), nil
	case len(numbers) > 0:
		return nil, errNoSuchRow
	}
	top := &Node{}
	for place, heading := range headings {
		if len(heading.roots) > 0 {
			top.Children = append(top.Children, l.headingRow(place))
		}
	}
	return top, nil
}

func (l *Outline) headingRow(place int) *Node {
	node := l.headings[place].node
	node.Key = spellKey(headingKey, place)
	node.Opens = true
	return &node
}

func (l *Outline) openHolder(ctx context.Context, o hs.ObjectID, page Page) (*Node, error) {
	if _, err := l.rootsByKind(ctx); err != nil {
		return nil, err
	}
	return l.pageOfSteps(ctx, l.view.below(o), page), nil
}

func (l *Outline) pageOfSteps(ctx context.Context, direct iter.Seq[neighbour], page Page) *Node {
	w := &walker{view: l.view, neighbours: l.view.below, expanded: l.view.Graph.NewSet()}
	if l.view.Selected && page.Order == "" {
		page.Order = ByBytes
	}
	keysOf := l.sortKeys(ctx, page.Order)
	if l.view.Selected && (page.Order == ByBytes || page.Order == ByCount) {
		keysOf = oneByOne(func(o hs.ObjectID) sortKey { return page.Order.keyOf(figures{Total: l.view.selection.totalAt(o)}) })
	}
	objectOf := func(n *neighbour) hs.ObjectID { return n.object }
	return pageOf(ctx, w.visible(direct), page, byObject(objectOf, keysOf), l.stepRow)
}

func (l *Outline) stepRow(n neighbour) *Node {
	label := l.view.ShortLabel(n.link, false)
	if n.indirect {
		label = throughHidden(label)
	}
	node := l.view.stepNode(n.object, label)
	if n.object == hs.None {
		return node
	}
	node.isKey = n.link.Kind == hs.LinkKey && !n.indirect
	node.Key = l.rowKey(holderKey, n.object)
	for range l.view.below(n.object) {
		node.Opens = true
		break
	}
	return node
}

func (l *Outline) findInTree(ctx context.Context, o hs.ObjectID) ([]*Node, error) {
	headings, err := l.rootsByKind(ctx)
	if err != nil || !l.view.everywhere.IsLive(o) || l.view.selection != nil && !l.view.selection.onPath.Has(o) {
		return nil, err
	}
	routes := l.exactRoutes()
	var way []hs.ObjectID
	for at := routes.Owner(o); at > hs.Root; at = routes.Above(at) {
		way = append(way, at)
	}
	if len(way) == 0 {
		return nil, nil
	}
	slices.Reverse(way)
	link := routes.LinkTo(way[0])
	place := slices.IndexFunc(headings, func(heading rootHeading) bool {
		return slices.ContainsFunc(heading.roots, func(n neighbour) bool { return n.object == way[0] && n.link == link })
	})
	if place < 0 {
		return nil, nil
	}
	// shown has the places on the way of the objects that are not hidden.
	var shown []int
	for i, at := range way {
		if !l.view.hides(at) {
			shown = append(shown, i)
		}
	}
	rowsOf := func(from, to int) (rows []*Node) {
		for i := from; i < to; i++ {
			// As in walker.visible, the step is named after what a visible object holds.
			first := 0
			if i > 0 {
				first = shown[i-1] + 1
			}
			rows = append(rows, l.stepRow(neighbour{object: way[shown[i]], link: routes.LinkTo(way[first]), indirect: first != shown[i]}))
		}
		return rows
	}
	start := []*Node{l.headingRow(place)}
	if len(shown) <= rowsBeforeGap+rowsAfterGap {
		return append(start, rowsOf(0, len(shown))...), nil
	}
	return withGap(append(start, rowsOf(0, rowsBeforeGap)...), rowsOf(len(shown)-rowsAfterGap, len(shown))), nil
}
