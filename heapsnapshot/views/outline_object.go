package views

import (
	"context"
	"iter"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Members is the row of o, with a page of its fields, elements or entries in their own order.
func (l *Outline) Members(ctx context.Context, o hs.ObjectID, page Page) (*Node, error) {
	if err := l.begin(ctx); err != nil {
		return nil, err
	}
	// An object of the runtime has only references that the programmer does not know of.
	showsAll := l.view.Graph.Class(o).Origin >= hs.OriginRuntime
	// Adding up the object's own bytes takes as long as counting its members, so another core does it.
	var node *Node
	var otherCore sync.WaitGroup
	v := l.view.onAnotherCore(ctx)
	otherCore.Go(func() { node = v.addText(v.objectNode(o, "")) })
	var children []*Node
	count, first, end := 0, page.Offset, page.end()
	for m := range l.view.Slots(o) {
		target := m.Ref.Target()
		isShown := m.Kind.IsVisible() || showsAll && m.Kind == hs.LinkInternal && target != hs.None
		if l.view.cancel.Requested() {
			break
		}
		if !isShown || m.Kind == hs.LinkKey && l.isLiteral(target) {
			continue // such a key shows as the name of its value
		}
		if first <= count && count < end {
			child := l.view.objectNode(target, l.view.ShortLabel(l.view.Link(o, m.Holder, m.Slot), false))
			child.IsValue = l.view.isValue(target)
			if m.Ref.IsWeak() {
				child.Mark = MarkWeak
			}
			children = append(children, child)
		}
		count++
	}
	otherCore.Wait()
	node.Children = children
	if !l.view.preferred.IsLive(o) {
		node.Mark = MarkDead
	}
	node.omit(count-page.Offset-len(node.Children), 0, false)
	return node, ctx.Err()
}

func (l *Outline) isLiteral(o hs.ObjectID) bool {
	return l.view.isValue(o) || l.view.Graph.Class(o).Kind == hs.KindString && !l.view.Redact
}

// Referrers has a page of what refers to o: first as References ranks them, then all the others.
func (l *Outline) Referrers(ctx context.Context, o hs.ObjectID, page Page) (*Node, error) {
	if err := l.begin(ctx); err != nil {
		return nil, err
	}
	referrers, err := reach.ReferrersOf(ctx, l.view.Graph)
	if err != nil {
		return nil, err
	}
	c := &referrerView{view: l.view, referrers: referrers, routes: l.exactRoutes()}
	first, unread := c.ranked(o)
	node := &Node{}
	count := 0
	for n := range c.inOrder(o, first) {
		if count == page.end() || l.view.cancel.Requested() {
			node.omit(max(1, len(first)+unread-count), 0, false)
			break
		}
		if page.has(count) {
			node.Children = append(node.Children, c.referrerRow(n))
		}
		count++
	}
	return node, ctx.Err()
}

// inOrder yields the referrers that were ranked, and then those that were not read for it.
func (c *referrerView) inOrder(o hs.ObjectID, ranked []neighbour) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		for _, n := range ranked {
			if !yield(n) {
				return
			}
		}
		// The first is the step on the path, wherever it stands among the references.
		pathIsAhead := len(ranked) > mostRead
		read := 0
		for n := range c.above(o) {
			read++
			switch {
			case read <= mostRead:
			case pathIsAhead && c.isStep(n, ranked[0]):
				pathIsAhead = false
			case !yield(n):
				return
			}
		}
	}
}
