package reach

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// liveness is what one marking finds.
type liveness struct {
	live, program hs.Set
}

// The program's part is marked first, so that telling it apart costs no second walk.
var livenessIndex = hs.NewSharedIndex(func(ctx context.Context, g *hs.Graph) (l liveness, err error) {
	start := Roots(g, hs.LinkStatic, hs.LinkLocal, hs.LinkHandle)
	m := &marker{g: g, marked: start, avoided: metadataClasses(g)}
	if err := m.run(ctx, slices.Collect(start.All())); err != nil {
		return l, err
	}
	l.program = m.marked.Minus(g.NewSet(m.postponed...))
	m.avoided = nil
	m.marked.Add(hs.Root)
	if err := m.run(ctx, append(m.postponed, hs.Root)); err != nil {
		return l, err
	}
	l.live = m.marked

	// An entry of the program's tables is the program's, even if its key is a constant.
	var tables []hs.ObjectID
	for _, e := range g.Ephemerons() {
		if l.program.Has(e.Holder) && !l.program.Has(e.Value) && (len(tables) == 0 || tables[len(tables)-1] != e.Holder) {
			tables = append(tables, e.Holder)
		}
	}
	return l, markOwn(ctx, g, l.program, tables, l.live)
})

// Live is what a full collection would keep.
func Live(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	l, err := livenessIndex.Of(ctx, g)
	return l.live, err
}

// Program is what statics, the stack and native handles hold, as HeldBy has it.
// The rest of Live is the runtime's own affair.
func Program(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	l, err := livenessIndex.Of(ctx, g)
	return l.program, err
}

// Runtime is the rest of Live, with Root in it.
func Runtime(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	l, err := livenessIndex.Of(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	return l.live.Minus(l.program), nil
}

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
	pending := slices.AppendSeq(make([]hs.ObjectID, 0, set.Len()), set.All())
	return m.marked, m.run(ctx, pending)
}

// Retained is exactly what would be collected if the objects of set were gone,
// the live ones among them included.
func Retained(ctx context.Context, g *hs.Graph, set hs.Set) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil || set.Has(hs.Root) {
		return live, err
	}
	// An object that is marked in advance is never visited, so it holds nothing.
	m := &marker{g: g, marked: set.Clone(), removed: set.Has}
	m.marked.Add(hs.Root)
	err = m.run(ctx, []hs.ObjectID{hs.Root})
	return live.Minus(m.marked.Minus(set)), err
}

// Dominated is what lies at and below o in the dominator tree, found without building that.
func Dominated(ctx context.Context, g *hs.Graph, o hs.ObjectID) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil || o == hs.Root {
		return live, err
	}
	m := &marker{g: g, marked: g.NewSet(hs.Root, o)}
	if m.anchors, err = EntriesOf(ctx, g); err != nil {
		return hs.Set{}, err
	}
	err = m.run(ctx, []hs.ObjectID{hs.Root})
	m.marked.Remove(o)
	return live.Minus(m.marked), err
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
