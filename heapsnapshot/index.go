package heapsnapshot

import "context"

// An Index is data derived from a graph. It is built on first use, once, and
// lives as long as the graph.
type Index[T any] struct {
	build func(context.Context, *Graph) (T, error)
}

// NewIndex declares an index. It is meant for a package-level variable.
func NewIndex[T any](build func(context.Context, *Graph) (T, error)) *Index[T] {
	return &Index[T]{build: build}
}

type indexEntry[T any] struct {
	// turn is a lock that a waiting caller can give up on.
	turn  chan struct{}
	built bool
	value T
}

// Of returns the index of g. A build that was cancelled leaves nothing behind,
// and the next call starts again.
func (x *Index[T]) Of(ctx context.Context, g *Graph) (T, error) {
	stored, _ := g.indexes.LoadOrStore(x, &indexEntry[T]{turn: make(chan struct{}, 1)})
	entry := stored.(*indexEntry[T])
	var zero T
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return zero, ctx.Err()
	}
	if !entry.built {
		value, err := x.build(ctx, g)
		if err != nil {
			return zero, err
		}
		entry.value, entry.built = value, true
	}
	return entry.value, nil
}
