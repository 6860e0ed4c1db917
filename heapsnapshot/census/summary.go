package census

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Summary is a snapshot at a glance.
type Summary struct {
	Live hs.Total `json:"live"`
	Dead hs.Total `json:"dead"`
	// The external bytes are included in those of Live and Dead.
	ExternalBytes     int64 `json:"external_bytes"`
	DeadExternalBytes int64 `json:"dead_external_bytes"`
	// UnownedExternalBytes is on no object, and so in neither.
	UnownedExternalBytes int64 `json:"unowned_external_bytes"`
	// Roots splits Live: each object counts for the first kind of root that holds it.
	Roots    []Root `json:"roots"`
	Packages []Row  `json:"packages"`
}

// Root is what one kind of root holds.
type Root struct {
	Kind string `json:"kind"`
	hs.Total
}

// Summarize sums a snapshot up, with its largest packages.
func Summarize(ctx context.Context, g *hs.Graph, packages int) (*Summary, error) {
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	dead := g.Everything().Minus(live)
	summary := &Summary{
		Live:                 g.Total(live),
		Dead:                 g.Total(dead),
		ExternalBytes:        g.ExternalBytesOf(live),
		DeadExternalBytes:    g.ExternalBytesOf(dead),
		UnownedExternalBytes: g.Info().UnownedExternalBytes,
	}
	rest := live
	for _, root := range []struct {
		kind hs.LinkKind
		name string
	}{{hs.LinkStatic, "statics"}, {hs.LinkLocal, "stack"}, {hs.LinkHandle, "handles"}, {hs.LinkDebugger, "debugger"}} {
		held, err := reach.HeldBy(ctx, g, root.kind)
		if err != nil {
			return nil, err
		}
		summary.Roots = append(summary.Roots, Root{root.name, g.Total(held.Intersect(rest))})
		rest = rest.Minus(held)
	}
	summary.Roots = append(summary.Roots, Root{"runtime", g.Total(rest)})
	rows, err := Count(ctx, g, live, ByPackage, false)
	summary.Packages = top.Cut(rows, packages)
	return summary, err
}
