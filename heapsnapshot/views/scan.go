package views

import (
	"cmp"
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// scanned is the first references from live objects to a few others. One pass
// finds them, in a fraction of the time and memory that the reverse graph takes.
type scanned struct {
	g     *hs.Graph
	live  hs.Set
	found map[hs.ObjectID]*incoming
}

type incoming struct {
	count int
	first []reach.Edge
}

func scanReferrers(ctx context.Context, g *hs.Graph, wanted hs.Set) (*scanned, error) {
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	blank := func() map[hs.ObjectID]*incoming {
		found := map[hs.ObjectID]*incoming{}
		for o := range wanted.All() {
			found[o] = &incoming{}
		}
		return found
	}
	perWorker := make([]map[hs.ObjectID]*incoming, parallel.Workers(g.Len()))
	for i := range perWorker {
		perWorker[i] = blank()
	}
	err = parallel.Ranges(ctx, g.Len()+1, len(perWorker), func(worker, from, to int) {
		for holder := range live.Between(from, to) {
			for slot, ref := range g.Refs(holder) {
				if wanted.Has(ref.Target()) {
					in := perWorker[worker][ref.Target()]
					in.count++
					if in.count <= mostRead {
						in.first = append(in.first, reach.Edge{Holder: holder, Slot: slot})
					}
				}
			}
		}
	})
	s := &scanned{g: g, live: live, found: blank()}
	for o, in := range s.found {
		for _, found := range perWorker {
			in.count += found[o].count
			in.first = append(in.first, found[o].first...)
		}
		slices.SortStableFunc(in.first, func(a, b reach.Edge) int { return cmp.Compare(a.Holder, b.Holder) })
		in.first = top.Cut(in.first, mostRead)
	}
	return s, err
}

func (s *scanned) Count(o hs.ObjectID) int { return s.found[o].count }

func (s *scanned) To(o hs.ObjectID) iter.Seq[reach.Edge] { return slices.Values(s.found[o].first) }

func (s *scanned) Keeps(e reach.Edge) bool {
	ref := s.g.Refs(e.Holder)[e.Slot]
	return ref.IsStrong() || ref.IsConditional() && s.live.Has(s.g.EphemeronKey(e.Holder, e.Slot))
}
