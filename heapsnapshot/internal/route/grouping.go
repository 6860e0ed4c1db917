package route

import (
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Group is the objects of one holder.
type Group struct {
	// Total has the sum of the objects' weights for its Bytes.
	hs.Total
	Objects []hs.ObjectID
	// Largest is the first object of the greatest weight, which is LargestBytes.
	Largest      hs.ObjectID
	LargestBytes int64
}

// Add puts an object into the group.
func (g *Group) Add(o hs.ObjectID, bytes int64) {
	g.Total.Add(bytes)
	g.Objects = bulk.AppendWord(g.Objects, o)
	g.offerLargest(o, bytes)
}

// Merge puts the objects of another group into this one.
func (g *Group) Merge(other *Group) {
	g.Total = g.Plus(other.Total)
	g.Objects = append(g.Objects, other.Objects...)
	g.offerLargest(other.Largest, other.LargestBytes)
}

func (g *Group) offerLargest(o hs.ObjectID, bytes int64) {
	if g.Largest == hs.None || bytes > g.LargestBytes {
		g.Largest = o
		g.LargestBytes = bytes
	}
}

// GroupBy groups objects, each given with its weight in bytes, by holder. The
// groups are in the order of their first objects. It returns nil if cancelled.
func GroupBy[K comparable](objects iter.Seq2[hs.ObjectID, int64], holderOf func(hs.ObjectID) K, cancel *parallel.CancelCheck) []*Group {
	var table bulk.Grouping[K, Group]
	for o, bytes := range objects {
		group, _ := table.At(holderOf(o))
		group.Add(o, bytes)
		if cancel.Requested() {
			return nil
		}
	}
	return table.Groups
}

// Sized gives each object its size for a weight.
func Sized(g *hs.Graph, objects iter.Seq[hs.ObjectID]) iter.Seq2[hs.ObjectID, int64] {
	return func(yield func(hs.ObjectID, int64) bool) {
		for o := range objects {
			if !yield(o, g.Bytes(o)) {
				return
			}
		}
	}
}

// Totals is a bulk.Grouping for whole heaps, whose objects are too many to list. It only
// counts, and its holders are small numbers that index a slice.
type Totals[K ~int32 | ~uint32] []hs.Total

// At is the total of a holder, which is zero if nothing was added to it.
func (t Totals[K]) At(key K) hs.Total {
	if int(key) < len(t) {
		return t[key]
	}
	return hs.Total{}
}

// Add adds to the total of a holder.
func (t *Totals[K]) Add(key K, total hs.Total) {
	for int(key) >= len(*t) {
		*t = bulk.Append(*t, hs.Total{})
	}
	(*t)[key] = (*t)[key].Plus(total)
}
