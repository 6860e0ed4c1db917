package reach

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var liveIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	m := &marker{g: g, marked: g.NewSet(hs.Root)}
	return m.marked, m.run(ctx, []hs.ObjectID{hs.Root})
})

// Live is what a full collection would keep.
func Live(ctx context.Context, g *hs.Graph) (hs.Set, error) { return liveIndex.Of(ctx, g) }

// Dead is the garbage that the snapshot still holds.
func Dead(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	return g.Everything().Minus(live), nil
}

// Closure is set and all that it keeps alive. The value of an ephemeron belongs
// to it if the holder does and the key is live or belongs to it too.
func Closure(ctx context.Context, g *hs.Graph, set hs.Set, rule Rule) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil || rule == nil && set.First() == hs.Root && set.Len() == 1 {
		return live, err
	}
	m := &marker{g: g, marked: set.Clone(), rule: rule, aliveAnyway: live.Has}
	return m.marked, m.run(ctx, slices.Collect(set.All()))
}

// Retained is exactly what would be collected if the objects of set were gone,
// the live ones among them included.
func Retained(ctx context.Context, g *hs.Graph, set hs.Set) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil || set.Has(hs.Root) {
		return live, err
	}
	// An object that is marked in advance is never visited, so it holds nothing.
	m := &marker{g: g, marked: set.Clone()}
	m.marked.Add(hs.Root)
	err = m.run(ctx, []hs.ObjectID{hs.Root})
	return live.Minus(m.marked.Minus(set)), err
}

// Freed is exactly what would be collected if the references that cleared
// selects were set to null.
func Freed(ctx context.Context, g *hs.Graph, cleared Rule) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return live, err
	}
	m := &marker{g: g, marked: g.NewSet(hs.Root), rule: func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
		return !cleared(holder, slot, target)
	}}
	err = m.run(ctx, []hs.ObjectID{hs.Root})
	return live.Minus(m.marked), err
}
