package reach

import (
	"context"
	"iter"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Edge is one reference, by its place.
type Edge struct {
	Holder hs.ObjectID
	Slot   int
}

// Referrers is the reverse graph. It leaves out references from garbage to live
// objects, which explain nothing.
type Referrers struct {
	g    *hs.Graph
	live hs.Set
	// The references to o are places[first[o]:first[o+1]], in ascending order.
	first []uint32
	// A place is a reference's number among all of the graph. It gives both the
	// holder and the slot, so that finding an element in a huge list needs no scan.
	places []uint32
	// holders has the holder of every placeStride-th reference.
	holders []hs.ObjectID
}

const placeStride = 16

var referrersIndex = hs.NewIndex(buildReferrers)

// ReferrersOf returns the reverse graph of g.
func ReferrersOf(ctx context.Context, g *hs.Graph) (*Referrers, error) {
	return referrersIndex.Of(ctx, g)
}

func buildReferrers(ctx context.Context, g *hs.Graph) (*Referrers, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := g.CheckMemory(4, 4); err != nil {
		return nil, err
	}
	// This is a counting sort. The count for o goes into first[o+2], so that after the sums
	// first[o+1] is where its references start, and after the filling first[o] is.
	r := &Referrers{g: g, live: live, first: bulk.Make[uint32](g.Len() + 3)}
	err = r.eachReference(ctx, func(target hs.ObjectID, _ uint32) { r.first[target+2]++ })
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(r.first); i++ {
		r.first[i] += r.first[i-1]
	}
	r.places = bulk.Make[uint32](int(r.first[len(r.first)-1]))
	err = r.eachReference(ctx, func(target hs.ObjectID, place uint32) {
		r.places[r.first[target+1]] = place
		r.first[target+1]++
	})
	r.holders = make([]hs.ObjectID, 0, g.RefCount()/placeStride+2)
	for o := hs.Root; int(o) <= g.Len(); o++ {
		for len(r.holders)*placeStride < g.FirstRef(o+1) {
			r.holders = append(r.holders, o)
		}
	}
	r.holders = append(r.holders, hs.ObjectID(g.Len()))
	return r, err
}

func (r *Referrers) eachReference(ctx context.Context, visit func(target hs.ObjectID, place uint32)) error {
	return parallel.Ranges(ctx, r.g.Len()+1, 1, func(_, from, to int) {
		for o := hs.ObjectID(from); o < hs.ObjectID(to); o++ {
			first, alive := r.g.FirstRef(o), r.live.Has(o)
			for slot, ref := range r.g.Refs(o) {
				if target := ref.Target(); target != hs.None && (alive || !r.live.Has(target)) {
					visit(target, uint32(first+slot))
				}
			}
		}
	})
}

// Count is the number of references to o.
func (r *Referrers) Count(o hs.ObjectID) int { return int(r.first[o+1] - r.first[o]) }

// To yields the references to o, by holder and slot.
func (r *Referrers) To(o hs.ObjectID) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for _, place := range r.places[r.first[o]:r.first[o+1]] {
			if !yield(r.edgeAt(int(place))) {
				return
			}
		}
	}
}

func (r *Referrers) edgeAt(place int) Edge {
	low, high := r.holders[place/placeStride], r.holders[place/placeStride+1]
	holder := low + hs.ObjectID(sort.Search(int(high-low), func(i int) bool {
		return r.g.FirstRef(low+hs.ObjectID(i)+1) > place
	}))
	return Edge{Holder: holder, Slot: place - r.g.FirstRef(holder)}
}

// Keeps reports whether a reference keeps its target alive, or would if the
// target were not garbage.
func (r *Referrers) Keeps(e Edge) bool {
	ref := r.g.Refs(e.Holder)[e.Slot]
	return ref.IsStrong() || ref.IsConditional() && (!r.live.Has(e.Holder) || r.live.Has(r.g.EphemeronKey(e.Holder, e.Slot)))
}
