package dominator

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Positions is a set of positions in one Tree. Copies share their bits.
type Positions struct {
	bits *bitset.BitSet
}

// NewPositions starts an empty set.
func (t *Tree) NewPositions() Positions { return Positions{bitset.New(uint(len(t.object)))} }

// Add puts a position into the set.
func (p Positions) Add(position int) { p.bits.Set(uint(position)) }

// Has reports whether a position is in the set.
func (p Positions) Has(position int) bool { return p.bits.Test(uint(position)) }

// ascending yields the positions in order, which is how a set sorts them for free.
func (p Positions) ascending() iter.Seq[int] {
	return func(yield func(int) bool) {
		for position := range p.bits.EachSet() {
			if !yield(int(position)) {
				return
			}
		}
	}
}

// positionsOf yields the positions of some objects in ascending order.
func (t *Tree) positionsOf(objects []hs.ObjectID) iter.Seq[int] {
	// A set is quicker for many, but would drop those that are there twice.
	if len(objects) > t.g.Len()/1024 {
		set := t.NewPositions()
		for _, o := range objects {
			set.Add(int(t.position[o]))
		}
		if int(set.bits.Count()) == len(objects) {
			return set.ascending()
		}
	}
	positions := make([]int, len(objects))
	for i, o := range objects {
		positions[i] = int(t.position[o])
	}
	slices.Sort(positions)
	return slices.Values(positions)
}
