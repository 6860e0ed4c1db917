package values

import (
	"sync"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// worthRemembering is the size from which a collection is slower to walk than to look up.
const worthRemembering = 64

// memo remembers what was read off large collections. A million objects can lead to
// one map, and finding its length or one of its keys takes a walk over all of it.
type memo struct {
	// isUsed spares the look-up while nothing is remembered, which is the rule.
	isUsed atomic.Bool
	data   sync.Map
}

func (m *memo) load(collection hs.ObjectID) (_ Datum, found bool) {
	if !m.isUsed.Load() {
		return Datum{}, false
	}
	stored, found := m.data.Load(collection)
	if !found {
		return Datum{}, false
	}
	return stored.(Datum), true
}

func (m *memo) store(collection hs.ObjectID, d Datum) {
	m.data.Store(collection, d)
	m.isUsed.Store(true)
}

// recentObjects is a set that may forget, and never has None. It is safe for concurrent use.
// It takes memory only once it is added to, which most never are.
type recentObjects struct {
	table atomic.Pointer[[recentLength]atomic.Uint32]
}

const recentLength = 1 << 12

func (r *recentObjects) has(o hs.ObjectID) bool {
	table := r.table.Load()
	return table != nil && o != hs.None && table[o%recentLength].Load() == uint32(o)
}

func (r *recentObjects) add(o hs.ObjectID) {
	if r.table.Load() == nil {
		r.table.CompareAndSwap(nil, new([recentLength]atomic.Uint32))
	}
	if o != hs.None {
		r.table.Load()[o%recentLength].Store(uint32(o))
	}
}
