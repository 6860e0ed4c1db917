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
	own := make([]bool, len(g.Classes()))
	for id, class := range g.Classes() {
		own[id] = class.Origin != hs.OriginMetadata
	}
	start, err := g.Select(ctx, Roots(g, kinds...), func(o hs.ObjectID) bool { return own[g.ClassID(o)] })
	if err != nil {
		return start, err
	}
	return Closure(ctx, g, start, func(_ hs.ObjectID, _ int, target hs.ObjectID) bool { return own[g.ClassID(target)] })
}

var programIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	return HeldBy(ctx, g, hs.LinkStatic, hs.LinkLocal, hs.LinkHandle)
})

// Program is what statics, the stack and native handles hold. The rest of Live
// is the runtime's own affair.
func Program(ctx context.Context, g *hs.Graph) (hs.Set, error) { return programIndex.Of(ctx, g) }
