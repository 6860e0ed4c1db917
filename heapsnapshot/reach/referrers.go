package reach

import (
	"context"
	"iter"
	"slices"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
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
	// A place is a reference's number among all of the graph. It gives both the
	// holder and the slot, so that finding an element in a huge list needs no scan.
	//
	// The references to an object form a linked list, in ascending order. Unlike a sorted
	// array, that is built in one pass. first is by object and next by place, and each
	// holds one more than a place, or 0 at the end.
	first, next []uint32
	// holders has the holder of every placeStride-th reference.
	holders []hs.ObjectID
}

const placeStride = 64

var referrersIndex = hs.NewSharedIndex(buildReferrers)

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
	r := &Referrers{g: g, live: live, first: bulk.Make[uint32](g.Len() + 1), next: bulk.Make[uint32](g.RefCount())}
	// A list grows at its head, so the holders go from last to first. They are taken in
	// runs that are all alive or all dead, whose references one plain loop can do.
	const longestRun = 1 << 12
	for end := hs.ObjectID(g.Len() + 1); end > hs.Root; {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		start := end - 1
		for start > hs.Root && end-start < longestRun && live.Has(start-1) == live.Has(start) {
			start--
		}
		r.link(start, end)
		end = start
	}
	r.first[hs.None] = 0

	r.holders = make([]hs.ObjectID, 0, g.RefCount()/placeStride+2)
	for o := hs.Root; int(o) <= g.Len(); o++ {
		for len(r.holders)*placeStride < g.FirstRef(o+1) {
			r.holders = append(r.holders, o)
		}
	}
	r.holders = append(r.holders, hs.ObjectID(g.Len()))
	return r, nil
}

// link puts the references of the holders [from, to) at the heads of their targets' lists.
func (r *Referrers) link(from, to hs.ObjectID) {
	isAlive := r.live.Has(from)
	firstPlace := r.g.FirstRef(from)
	first, next := r.first, r.next[firstPlace:]
	for i, ref := range slices.Backward(r.g.RefsOfRange(from, to)) {
		if target := ref.Target(); isAlive || !r.live.Has(target) {
			next[i] = first[target]
			first[target] = uint32(firstPlace + i + 1)
		}
	}
}

// Count is the number of references to o.
func (r *Referrers) Count(o hs.ObjectID) int {
	count := 0
	for link := r.first[o]; link != 0; link = r.next[link-1] {
		count++
	}
	return count
}

// To yields the references to o, by holder and slot.
func (r *Referrers) To(o hs.ObjectID) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for link := r.first[o]; link != 0; link = r.next[link-1] {
			if !yield(r.edgeAt(int(link - 1))) {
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
