package heapsnapshot

import (
	"cmp"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// Ref is a reference: its target, and in the top two bits its strength. Keeping
// both in one word lets a walk skip weak references without knowing any class.
type Ref uint32

const (
	weakBit        Ref = 1 << 31
	conditionalBit Ref = 1 << 30
)

// StrongRef is a reference that keeps its target alive.
func StrongRef(target ObjectID) Ref { return Ref(target) }

// Weakened is r as a reference that keeps nothing alive.
func (r Ref) Weakened() Ref { return r&MaxObjects | weakBit }

// Target is the object referred to, or None.
func (r Ref) Target() ObjectID { return ObjectID(r & MaxObjects) }

// IsStrong reports whether r keeps its target alive for as long as its holder lives.
func (r Ref) IsStrong() bool { return r <= MaxObjects }

// IsWeak reports whether r never keeps its target alive.
func (r Ref) IsWeak() bool { return r&weakBit != 0 }

// IsConditional reports whether r is the value of an Ephemeron.
func (r Ref) IsConditional() bool { return r&conditionalBit != 0 }

// Ephemeron is an entry of an Expando or a WeakMap. Value, the reference at Slot
// of Holder, lives only while both Holder and Key do.
type Ephemeron struct {
	Holder, Key, Value ObjectID
	Slot               int
}

// Refs lists the references of o. A reference's index is its slot.
func (g *Graph) Refs(o ObjectID) []Ref { return g.refs[g.firstRef[o]:g.firstRef[o+1]] }

// RefsOfRange lists the references of the objects [from, to), one after the other.
func (g *Graph) RefsOfRange(from, to ObjectID) []Ref { return g.refs[g.firstRef[from]:g.firstRef[to]] }

// Prefetch gets the classes and references of some objects into the processor's cache. A walk
// that calls it for a batch waits for memory once, not once for each object,
// because these loads depend on no branch and so all run at the same time.
func (g *Graph) Prefetch(objects []ObjectID) {
	var sum Ref
	if last := uint32(len(g.refs) - 1); len(g.refs) > 0 {
		for _, o := range objects {
			sum += g.refs[min(g.firstRef[o], last)] + Ref(g.class.narrow[o])
		}
	}
	bulk.Consume(sum)
}

// FirstRef is the number of references that the objects before o have, which
// numbers every reference of the graph. o may be one past the last object.
func (g *Graph) FirstRef(o ObjectID) int { return int(g.firstRef[o]) }

// Target is what one slot of o points to. It is None if o has no such slot.
func (g *Graph) Target(o ObjectID, slot int) ObjectID {
	if refs := g.Refs(o); uint(slot) < uint(len(refs)) {
		return refs[slot].Target()
	}
	return None
}

// Ephemerons lists all ephemerons, by holder and slot.
func (g *Graph) Ephemerons() []Ephemeron { return g.ephemerons }

// EphemeronKey is the key on which a conditional reference depends, or None.
func (g *Graph) EphemeronKey(holder ObjectID, slot int) ObjectID {
	if i, ok := slices.BinarySearchFunc(g.ephemerons, Ephemeron{Holder: holder, Slot: slot}, byHolder); ok {
		return g.ephemerons[i].Key
	}
	return None
}

func byHolder(a, b Ephemeron) int {
	return cmp.Or(cmp.Compare(a.Holder, b.Holder), cmp.Compare(a.Slot, b.Slot))
}
