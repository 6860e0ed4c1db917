package heapsnapshot

import (
	"context"
	"sync/atomic"
)

// An Index is data derived from a graph. It is built on first use, once, and
// lives as long as the graph.
type Index[T any] struct {
	build func(context.Context, *Graph) (T, error)
	// isShared lets a twin, such as a redacted graph, use the index of its original.
	isShared bool
}

// NewIndex declares an index. It is meant for a package-level variable.
func NewIndex[T any](build func(context.Context, *Graph) (T, error)) *Index[T] {
	return &Index[T]{build: build}
}

// NewSharedIndex is NewIndex for one that has no names in it and gives out no graph, so
// that it serves a graph and its Redacted twin alike.
func NewSharedIndex[T any](build func(context.Context, *Graph) (T, error)) *Index[T] {
	return &Index[T]{build: build, isShared: true}
}

// keeper is the graph that keeps the index for g.
func (x *Index[T]) keeper(g *Graph) *Graph {
	if x.isShared && g.sharedWith != nil {
		return g.sharedWith
	}
	return g
}

type indexEntry[T any] struct {
	// turn is a lock that a waiting caller can give up on.
	turn  chan struct{}
	built atomic.Bool
	value T
}

// Of returns the index of g. A build that was cancelled leaves nothing behind,
// and the next call starts again.
func (x *Index[T]) Of(ctx context.Context, g *Graph) (T, error) {
	g = x.keeper(g)
	if stored, found := g.indexes.Load(x); found && stored.(*indexEntry[T]).built.Load() {
		return stored.(*indexEntry[T]).value, nil
	}
	stored, _ := g.indexes.LoadOrStore(x, &indexEntry[T]{turn: make(chan struct{}, 1)})
	entry := stored.(*indexEntry[T])
	var zero T
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	if !entry.built.Load() {
		value, err := x.build(ctx, g)
		if err != nil {
			return zero, err
		}
		entry.value = value
		entry.built.Store(true)
	}
	return entry.value, nil
}

// Must is Of for an index whose build cannot fail, and is too quick to be worth cancelling.
func (x *Index[T]) Must(g *Graph) T {
	value, _ := x.Of(context.Background(), g)
	return value
}

// IsBuilt reports whether Of would return at once.
func (x *Index[T]) IsBuilt(g *Graph) bool {
	stored, found := x.keeper(g).indexes.Load(x)
	return found && stored.(*indexEntry[T]).built.Load()
}

// GuardMemory sets what CheckMemory asks. It must be called before g is shared.
func (g *Graph) GuardMemory(guard func(bytes int64) error) { g.memoryGuard = guard }

// CheckMemory is for an analysis that is about to allocate so many bytes for each object
// and each reference. It fails if they clearly cannot be had, since a Go program does
// not survive running out of memory.
func (g *Graph) CheckMemory(perObject, perReference int64) error {
	if g.memoryGuard == nil {
		return nil
	}
	return g.memoryGuard(perObject*int64(g.Len()) + perReference*int64(g.RefCount()))
}
