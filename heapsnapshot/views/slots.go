package views

import (
	"sync"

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
	slots   []uint32
	indexed hs.Set
}

// searchedSlots is how many slots are searched one by one. Searching a long list
// once for each of its elements would take quadratic time.
const searchedSlots = 32

// of returns false if the dominator has no reference that keeps o alive.
func (d *dominatorSlots) of(o hs.ObjectID) (slot int, found bool) {
	holder := d.tree.Owner(o)
	refs := d.Graph.Refs(holder)
	if len(refs) > searchedSlots {
		d.index(holder)
		return int(d.slots[o]) - 1, d.slots[o] != 0
	}
	for slot, ref := range refs {
		if ref.Target() == o && !ref.IsWeak() {
			return slot, true
		}
	}
	return 0, false
}

func (d *dominatorSlots) index(holder hs.ObjectID) {
	d.indexing.Lock()
	defer d.indexing.Unlock()
	if d.slots == nil {
		d.slots = bulk.Make[uint32](d.Graph.Len() + 1)
		d.indexed = d.Graph.NewSet()
	}
	if d.indexed.Has(holder) {
		return
	}
	d.indexed.Add(holder)
	for slot, ref := range d.Graph.Refs(holder) {
		if target := ref.Target(); !ref.IsWeak() && d.tree.Owner(target) == holder && d.slots[target] == 0 {
			d.slots[target] = uint32(slot + 1)
		}
	}
}

// close frees the memory early.
func (d *dominatorSlots) close() { bulk.Release(d.slots) }
