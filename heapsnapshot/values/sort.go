package values

import (
	"cmp"
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

type sorted struct {
	object hs.ObjectID
	key    Datum
}

// First lists the first limit objects of a set by what r reads, or all if limit is
// negative. The largest number comes first, and text is in ascending order; reverse
// turns both around. Nulls and what cannot be read come last either way.
func First(ctx context.Context, r *Reader, set hs.Set, limit int, reverse bool) ([]hs.ObjectID, Gaps, error) {
	compare := func(a, b sorted) int {
		order := a.key.Compare(b.key)
		isLargestFirst := a.key.Kind.IsNumber() || a.key.Kind == Bool
		if a.key.sort() == b.key.sort() && isLargestFirst != reverse {
			order = -order
		}
		return cmp.Or(order, cmp.Compare(a.object, b.object))
	}
	best := top.New(limit, compare)
	var gaps Gaps
	cancel := parallel.NewCancelCheck(ctx)
	for o := range set.All() {
		if cancel.Requested() {
			return nil, gaps, cancel.Err()
		}
		key := r.Read(o)
		gaps.Count(key)
		best.Offer(sorted{o, key})
	}
	var objects []hs.ObjectID
	for _, next := range best.Sorted() {
		objects = append(objects, next.object)
	}
	return objects, gaps, nil
}

// Survey counts how well r can read its term off the objects of a set.
func Survey(ctx context.Context, r *Reader, set hs.Set) (Gaps, error) {
	partial := make([]Gaps, parallel.Workers(r.g.Len()))
	err := parallel.Ranges(ctx, r.g.Len()+1, len(partial), func(worker, from, to int) {
		var gaps Gaps
		for o := range set.Between(from, to) {
			gaps.Count(r.Read(o))
		}
		partial[worker].add(gaps)
	})
	for _, gaps := range partial[1:] {
		partial[0].add(gaps)
	}
	return partial[0], err
}
