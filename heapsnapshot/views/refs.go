package views

import (
	"context"
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Refs has the objects of set for its children, and below each row its referrers.
// Garbage that refers to a live object is left out.
func Refs(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	v, err := newReferrerView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	defer v.routes.Close()
	if v.referrers, err = reach.ReferrersOf(ctx, r.Graph); err != nil {
		return nil, err
	}
	w := v.newWalker(v.above)
	w.rank = referrerRank
	c := w.newCutter(ctx, v.Options)
	// The objects that were asked for are shown, whatever their class.
	top := w.level(ctx, func(yield func(neighbour) bool) {
		for o := range set.All() {
			if !yield(neighbour{object: o}) {
				return
			}
		}
	}, c.page(v.Depth+1))
	c.descend(top, v.Depth+1)
	c.spendBudget()
	return top, ctx.Err()
}

// referrerView is a view that goes up through the referrers. Give it its referrers,
// and close its routes when done.
type referrerView struct {
	*view
	referrers referrers
	routes    *route.Exact
}

// referrers is the reverse graph, or a part of it.
type referrers interface {
	Count(o hs.ObjectID) int
	To(o hs.ObjectID) iter.Seq[reach.Edge]
	Keeps(e reach.Edge) bool
}

func newReferrerView(ctx context.Context, r paths.Reader, options Options) (*referrerView, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	if err := v.findPaths(ctx); err != nil {
		return nil, err
	}
	return &referrerView{view: v, routes: route.NewExact(v.preferred, r)}, nil
}

// above yields all that refers to o.
func (c *referrerView) above(o hs.ObjectID) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		for in := range c.referrers.To(o) {
			owner := c.routes.Owner(in.Holder)
			link := lazyLink{Kind: c.Link(owner, in.Holder, in.Slot).Kind, holder: in.Holder, slot: uint32(in.Slot)}
			n := neighbour{object: owner, owner: owner, holder: in.Holder, link: link, weak: !c.referrers.Keeps(in)}
			if n.weak && n.link.Kind == hs.LinkUnused {
				continue // the file lists the same reference twice
			}
			if !yield(n) {
				return
			}
		}
		for _, entry := range c.entries.WithValue(o) {
			if !yield(neighbour{object: entry.Key, owner: entry.Key, holder: entry.Key, link: givenLink(hs.Link{Kind: hs.LinkPhrase, Name: "the weak entry"})}) {
				return
			}
		}
	}
}

// referrerRank puts the program's references first, and the weak ones last.
func referrerRank(n neighbour) int {
	switch {
	case n.weak:
		return 3
	case n.link.Kind >= hs.LinkHandle:
		return 2
	case n.link.Kind == hs.LinkLocal:
		return 1
	}
	return 0
}
