package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// rootsByKind also narrows the tree to the set, which the other views do not need.
func (l *Outline) rootsByKind(ctx context.Context) ([]rootHeading, error) {
	if l.headings != nil {
		return l.headings, nil
	}
	if l.view.App || l.view.Complete {
		if err := l.view.findPaths(ctx); err != nil {
			return nil, err
		}
	}
	if err := l.view.narrowTo(ctx, l.inTrees); err != nil {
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
		return l.walker.level(ctx, l.walker.visible(hs.Root, slices.Values(headings[numbers[0]].roots)), page), nil
	case len(numbers) > 0:
		return nil, errNoSuchRow
	}
	top := &Node{Retained: l.view.tree.Retained(hs.Root)}
	if l.view.countsSelection() {
		top.Total = l.view.selection.totalAt(hs.Root)
	}
	for place, heading := range headings {
		if heading.node.Count > 0 {
			top.Children = append(top.Children, l.headingRow(place))
		}
	}
	return top, nil
}

func (l *Outline) headingRow(place int) *Node {
	node := l.headings[place].node
	node.Key = spellKey(headingKey, place)
	node.Opens = len(l.headings[place].roots) > 0
	return &node
}

func (l *Outline) openHolder(ctx context.Context, o hs.ObjectID, page Page) (*Node, error) {
	if _, err := l.rootsByKind(ctx); err != nil {
		return nil, err
	}
	return l.walker.open(ctx, o, page), nil
}

func (l *Outline) findInTree(ctx context.Context, o hs.ObjectID) ([]*Node, error) {
	headings, err := l.rootsByKind(ctx)
	if err != nil || !l.view.preferred.IsLive(o) || l.view.selection != nil && !l.view.selection.onPath.Has(o) {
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
	place, root := l.rootOf(headings, way[0], routes.LinkTo(way[0]))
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
			link := root.link
			if first > 0 {
				link = givenLink(routes.LinkTo(way[first]))
			}
			rows = append(rows, l.walker.row(neighbour{object: way[shown[i]], owner: routes.Above(way[first]), link: link, indirect: first != shown[i]}))
		}
		return rows
	}
	start := []*Node{l.headingRow(place)}
	if len(shown) <= rowsBeforeGap+rowsAfterGap {
		return append(start, rowsOf(0, len(shown))...), nil
	}
	return withGap(append(start, rowsOf(0, rowsBeforeGap)...), rowsOf(len(shown)-rowsAfterGap, len(shown))), nil
}

// rootOf finds the listed root of o and the place of its heading, or -1: that with the given link, or else the first.
func (l *Outline) rootOf(headings []rootHeading, o hs.ObjectID, link hs.Link) (place int, root neighbour) {
	place = -1
	for i, heading := range headings {
		for _, n := range heading.roots {
			if n.object == o && (place < 0 || l.view.linkOf(n) == link) {
				place, root = i, n
			}
		}
	}
	return place, root
}
