package dominator

import (
	"iter"
	"math"
	"math/bits"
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

// Clone returns a copy that shares nothing.
func (p Positions) Clone() Positions { return Positions{p.bits.Clone()} }

// Add puts a position into the set.
func (p Positions) Add(position int) { p.bits.Set(uint(position)) }

// AddRange puts the positions [from, to) into the set.
func (p Positions) AddRange(from, to int) {
	words := p.bits.Words()
	for i := from / 64; i*64 < to; i++ {
		words[i] |= maskOf(i, from, to)
	}
}

// RunsBetween yields, in pieces, the stretches of the set that lie within [from, to).
func (p Positions) RunsBetween(from, to int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		words := p.bits.Words()
		for i := from / 64; i*64 < to; i++ {
			for word := words[i] & maskOf(i, from, to); word != 0; {
				start := bits.TrailingZeros64(word)
				end := start + bits.TrailingZeros64(^(word >> start))
				if !yield(i*64+start, i*64+end) {
					return
				}
				word &= math.MaxUint64 << end
			}
		}
	}
}

// maskOf has the bits of the word with an index that stand for the positions [from, to).
func maskOf(index, from, to int) uint64 {
	const all uint64 = math.MaxUint64
	return all << max(0, from-index*64) &^ (all << (to - index*64))
}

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
