package views

import (
	"context"
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Refs has the objects of set for its children, and below each row its referrers.
// Garbage that refers to a live object is left out.
func Refs(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	g := r.Graph
	referrers, err := reach.ReferrersOf(ctx, g)
	if err != nil {
		return nil, err
	}
	forest, err := paths.Preferred(ctx, g)
	if err != nil {
		return nil, err
	}
	routes := paths.NewRoutes(r, forest)
	defer routes.Close()

	w := &walker{view: v, expanded: g.NewSet(), open: g.NewSet(), rank: referrerRank}
	w.neighbours = func(o hs.ObjectID) iter.Seq[neighbour] {
		return func(yield func(neighbour) bool) {
			for in := range referrers.To(o) {
				owner := routes.Owner(in.Holder)
				n := neighbour{object: owner, owner: owner, link: r.Link(owner, in.Holder, in.Slot), weak: !referrers.Keeps(in)}
				if n.weak && n.link.Kind == hs.LinkUnused {
					continue // the file lists the same reference twice
				}
				if !yield(n) {
					return
				}
			}
			for _, entry := range v.entries.WithValue(o) {
				if !yield(neighbour{object: entry.Key, owner: entry.Key, link: hs.Link{Kind: hs.LinkPhrase, Name: "the weak entry"}}) {
					return
				}
			}
		}
	}
	w.label = func(n neighbour) string {
		if n.owner == hs.None {
			return ""
		}
		return r.ShortLabel(n.link, false)
	}
	// The objects that were asked for are shown, whatever their class.
	top := &Node{}
	w.list(top, func(yield func(neighbour) bool) {
		for o := range set.All() {
			if !yield(neighbour{object: o}) {
				return
			}
		}
	}, v.Depth+1)
	return top, v.pulse.Err()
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
