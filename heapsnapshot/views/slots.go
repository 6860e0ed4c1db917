package views

import (
	"sync"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// dominatorSlots finds the slot at which an object's immediate dominator holds it.
// It is safe for concurrent use.
type dominatorSlots struct {
	*view
	// indexing guards the making of slots. An object's entry is written once, before it is read.
	indexing sync.Mutex
	// slots has one more than the slot, for the objects whose dominators are in indexed.
	slots   bulk.Sparse[uint32]
	indexed hs.Set
	// latest is the last holder that was found in indexed. Asking about it again needs no lock.
	latest atomic.Uint32
}

// searchedSlots is how many slots are searched one by one. Searching a long list
// once for each of its elements would take quadratic time.
const searchedSlots = 32

// of returns false if the dominator has no reference that keeps o alive.
func (d *dominatorSlots) of(o hs.ObjectID) (slot int, found bool) {
	holder := d.tree.Dominator(o)
	refs := d.Graph.Refs(holder)
	if len(refs) > searchedSlots {
		d.index(holder)
		stored := d.slots.At(uint32(o))
		return int(stored) - 1, stored != 0
	}
	for slot, ref := range refs {
		if ref.Target() == o && !ref.IsWeak() {
			return slot, true
		}
	}
	return 0, false
}

// peek reads o's entry to warm the cache, if it is sure to be written already.
func (d *dominatorSlots) peek(o hs.ObjectID) uint32 {
	if holder := d.tree.Dominator(o); holder == hs.None || d.latest.Load() != uint32(holder) {
		return 0
	}
	return d.slots.At(uint32(o))
}

func (d *dominatorSlots) index(holder hs.ObjectID) {
	if d.latest.Load() == uint32(holder) {
		return
	}
	d.indexing.Lock()
	defer d.indexing.Unlock()
	if d.latest.Load() == uint32(hs.None) {
		d.slots = bulk.NewSparse[uint32](d.Graph.Len() + 1)
		d.indexed = d.Graph.NewSet()
	}
	defer d.latest.Store(uint32(holder))
	if d.indexed.Has(holder) {
		return
	}
	d.indexed.Add(holder)
	for slot, ref := range d.Graph.Refs(holder) {
		if target := ref.Target(); !ref.IsWeak() && d.tree.Dominator(target) == holder && d.slots.At(uint32(target)) == 0 {
			d.slots.Set(uint32(target), uint32(slot+1))
		}
	}
}

// close frees the memory early.
func (d *dominatorSlots) close() { d.slots.Clear() }
