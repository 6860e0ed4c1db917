package views

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// WithoutRoot keeps a set such as kept, which has the root but not all that is alive,
// from standing for the whole heap in a tree.
func WithoutRoot(ctx context.Context, g *hs.Graph, set hs.Set) (hs.Set, error) {
	if !set.Has(hs.Root) || set.Len() == 1 {
		return set, nil
	}
	live, err := reach.Live(ctx, g)
	if err != nil || live.Minus(set).First() == hs.None {
		return set, err
	}
	return g.Select(ctx, set, func(o hs.ObjectID) bool { return o != hs.Root && !g.Runtime().IsPart(hs.Root, o) })
}
