package reach

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var upkeepIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Upkeep, error) {
	found := hs.Upkeep{Room: g.NewSet(), Records: g.NewSet(), ShortTimers: g.NewSet(), Renderer: g.NewSet(), Fonts: g.NewSet()}
	find := g.Capabilities().FindUpkeep
	if find == nil {
		return found, nil
	}
	live, err := Live(ctx, g)
	if err != nil {
		return hs.Upkeep{}, err
	}
	return found, find(ctx, live, found)
})

// Upkeep is those of the live objects that the runtime looks after by itself.
func Upkeep(ctx context.Context, g *hs.Graph) (hs.Upkeep, error) { return upkeepIndex.Of(ctx, g) }
