package holds

import (
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Prepared is what another core gets ready for Find, while the caller finds the paths.
type Prepared struct {
	// retained waits for what the one object retains. It is nil where the dominator tree is used.
	retained func() (hs.Set, error)
}

// Prepare starts on what Find needs for the objects of a set, or for some of them.
func Prepare(ctx context.Context, g *hs.Graph, set hs.Set) Prepared {
	if set.Len() != 1 || dominator.IsBuilt(g) {
		dominator.BuildAhead(ctx, g, route.ForestBytes)
		return Prepared{}
	}
	retained := sync.OnceValues(func() (hs.Set, error) { return reach.Retained(ctx, g, set) })
	// The referrers and the paths, at once.
	if g.CheckMemory(4+route.ForestBytes, 4) == nil {
		go func() {
			// Errors are left to Find, which asks again.
			live, err := reach.Live(ctx, g)
			if err == nil && live.Has(set.First()) && !IsConstant(g, set.First()) {
				_, _ = reach.ReferrersOf(ctx, g)
				_, _ = retained()
			}
		}()
	}
	return Prepared{retained: retained}
}
