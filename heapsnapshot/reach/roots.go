package reach

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Roots is what the roots of the given kinds point to directly.
func Roots(g *hs.Graph, kinds ...hs.LinkKind) hs.Set {
	set := g.NewSet()
	for root := range g.Members(hs.Root) {
		if slices.Contains(kinds, root.Kind) && root.Ref.IsStrong() {
			set.Add(root.Ref.Target())
		}
	}
	set.Remove(hs.None)
	return set
}

// HeldBy is what the roots of the given kinds keep alive, other than through
// code, classes and types, which lead to everything.
func HeldBy(ctx context.Context, g *hs.Graph, kinds ...hs.LinkKind) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return live, err
	}
	held := Roots(g, kinds...)
	return held, markOwn(ctx, g, held, slices.Collect(held.All()), live)
}

// markOwn adds to marked what the pending objects keep alive, short of metadata.
func markOwn(ctx context.Context, g *hs.Graph, marked hs.Set, pending []hs.ObjectID, live hs.Set) error {
	m := &marker{g: g, marked: marked, avoided: metadataClasses(g), aliveAnyway: live.Has}
	err := m.run(ctx, pending)
	for _, o := range m.postponed {
		marked.Remove(o)
	}
	return err
}

func metadataClasses(g *hs.Graph) []bool {
	isMetadata := make([]bool, len(g.Classes()))
	for id, class := range g.Classes() {
		isMetadata[id] = class.Origin == hs.OriginMetadata
	}
	return isMetadata
}
