// Package upkeep tells the memory that a runtime looks after by itself from the
// program's. It is alive in a snapshot and may be growing, but it is bounded, and the
// program has no way to release it. So it is no leak.
package upkeep

import (
	"context"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Sets is the live objects that a runtime looks after.
type Sets struct {
	// Room is storage that stays as large as it once had to be, such as the array of
	// a timer queue. What is stored there is still the program's.
	Room hs.Set
	// Records are dropped by the runtime along with all that hangs from them: at a
	// limit, as a browser's performance entries are, or after the next collection.
	Records hs.Set
	// ShortTimers is the timers that fire once, within Soon, and then hold nothing.
	ShortTimers hs.Set
}

// Soon is the time within which a timer must be due for its hold to count as passing.
const Soon = time.Minute

// Source is a heapsnapshot.Runtime that knows its own upkeep.
type Source interface {
	// FindUpkeep adds to the sets, which start empty.
	FindUpkeep(ctx context.Context, live hs.Set, found Sets) error
}

var index = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (Sets, error) {
	found := Sets{Room: g.NewSet(), Records: g.NewSet(), ShortTimers: g.NewSet()}
	source, ok := g.Runtime().(Source)
	if !ok {
		return found, nil
	}
	live, err := reach.Live(ctx, g)
	if err != nil {
		return Sets{}, err
	}
	return found, source.FindUpkeep(ctx, live, found)
})

// Of finds the upkeep of a heap.
func Of(ctx context.Context, g *hs.Graph) (Sets, error) { return index.Of(ctx, g) }
