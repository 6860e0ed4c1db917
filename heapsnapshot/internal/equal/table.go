package equal

import (
	"math/bits"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// table finds the first object with a digest. A Go map would take five times the memory,
// for this one stores only a few bits of each digest, and works the rest out again.
type table struct {
	// A slot has an object, and in the bits that no id needs some of its digest.
	slots    []uint32
	idMask   uint32
	digestOf func(hs.ObjectID) uint64
	// recent has the whole digests of the groups that were last found, by their low bits.
	recent [1 << 12]found
}

type found struct {
	sum   uint64
	first hs.ObjectID
}

func newTable(g *hs.Graph, objects int, digestOf func(hs.ObjectID) uint64) *table {
	return &table{slots: bulk.Make[uint32](objects + objects/3 + 1), idMask: 1<<bits.Len(uint(g.Len())) - 1, digestOf: digestOf}
}

func (t *table) start(sum uint64) int { return int(uint64(uint32(sum)) * uint64(len(t.slots)) >> 32) }

// prefetch fetches the slots of many digests, so that their cache misses overlap.
func (t *table) prefetch(sums []uint64) {
	var all uint32
	for _, sum := range sums {
		all += t.slots[t.start(sum)]
	}
	bulk.Consume(all)
}

// first returns o itself, and remembers it, if its digest is new.
func (t *table) first(o hs.ObjectID, sum uint64) hs.ObjectID {
	recent := &t.recent[sum%uint64(len(t.recent))]
	if recent.sum == sum && recent.first != hs.None {
		return recent.first
	}
	tag := uint32(sum>>32) &^ t.idMask
	for i := t.start(sum); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		slot := t.slots[i]
		if slot == 0 {
			t.slots[i] = tag | uint32(o)
			return o
		}
		if other := hs.ObjectID(slot & t.idMask); slot&^t.idMask == tag && t.digestOf(other) == sum {
			*recent = found{sum, other}
			return other
		}
	}
}

func (t *table) close() { bulk.Release(t.slots) }
