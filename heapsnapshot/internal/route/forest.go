package route

import (
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Forest gives each object one path. That of a live object starts at Root, and
// that of garbage at the top of the dead structure that it was part of.
type Forest struct {
	g       *hs.Graph
	live    hs.Set
	entries *reach.Entries
	parent  []hs.ObjectID
	slot    slots
	// program is what the roots before the runtime's tables lead to.
	program hs.Set
	// shared is the live objects that more than one reference keeps alive.
	shared hs.Set
}

// Hop is one reference on a path: the one at Slot of Holder or, if it was made by
// EntryHop, the step from the key of an ephemeron to its value.
type Hop struct {
	Holder, Target hs.ObjectID
	Slot           uint32
}

// fromKey marks a slot as an index into the ephemerons that hang from the holder.
const fromKey = 1 << 31

// EntryHop leads from the key of an entry to its value. index is the entry's place
// in what reach.Entries.WithKey lists for that key.
func EntryHop(entry hs.Ephemeron, index int) Hop {
	return Hop{Holder: entry.Key, Target: entry.Value, Slot: fromKey | uint32(index)}
}

// IsFromKey reports whether the hop leads from the key of an ephemeron to its value.
func (h Hop) IsFromKey() bool { return h.Slot&fromKey != 0 }

// Graph is the heap that the paths lie in.
func (f *Forest) Graph() *hs.Graph { return f.g }

// Entries is the live ephemerons.
func (f *Forest) Entries() *reach.Entries { return f.entries }

// Entry is the ephemeron of a hop that IsFromKey.
func (f *Forest) Entry(h Hop) hs.Ephemeron { return f.entries.WithKey(h.Holder)[h.Slot&^fromKey] }

// Edge is the reference that the heap has for a hop. That from a key is its table's.
func (f *Forest) Edge(h Hop) reach.Edge {
	if !h.IsFromKey() {
		return reach.Edge{Holder: h.Holder, Slot: int(h.Slot)}
	}
	entry := f.Entry(h)
	return reach.Edge{Holder: entry.Holder, Slot: entry.Slot}
}

// IsLive reports whether o's path starts at Root.
func (f *Forest) IsLive(o hs.ObjectID) bool { return f.live.Has(o) }

// IsProgram reports whether o was reached without the runtime's tables, code and
// classes. The Shortest forest does not know.
func (f *Forest) IsProgram(o hs.ObjectID) bool { return f.program.Has(o) }

// IsShared reports whether more than one reference keeps a live object alive.
func (f *Forest) IsShared(o hs.ObjectID) bool { return f.shared.Has(o) }

// Parent is the object before o on its path, or None.
func (f *Forest) Parent(o hs.ObjectID) hs.ObjectID { return f.parent[o] }

// Children yields the objects whose parent is o.
func (f *Forest) Children(o hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		isChild := func(h Hop) bool { return h.Target != hs.None && f.HopTo(h.Target) == h }
		for slot, ref := range f.g.Refs(o) {
			if isChild(Hop{Holder: o, Slot: uint32(slot), Target: ref.Target()}) && !yield(ref.Target()) {
				return
			}
		}
		for i, entry := range f.entries.WithKey(o) {
			if isChild(EntryHop(entry, i)) && !yield(entry.Value) {
				return
			}
		}
	}
}

// HopTo is the last hop of o's path. Its Holder is None if o starts the path.
func (f *Forest) HopTo(o hs.ObjectID) Hop {
	return Hop{Holder: f.parent[o], Slot: f.slot.at(o), Target: o}
}

// HopsTo is the whole path of o.
func (f *Forest) HopsTo(o hs.ObjectID) []Hop {
	var hops []Hop
	for ; f.parent[o] != hs.None; o = f.parent[o] {
		hops = append(hops, f.HopTo(o))
	}
	slices.Reverse(hops)
	return hops
}

// LinkReader tells what references mean. A paths.Reader is one.
type LinkReader interface {
	Link(owner, holder hs.ObjectID, slot int) hs.Link
	IsPart(owner, o hs.ObjectID) bool
	Title(o hs.ObjectID) string
}

// Link reads a hop that starts at owner or at one of its parts.
func (f *Forest) Link(r LinkReader, owner hs.ObjectID, h Hop) hs.Link {
	if !h.IsFromKey() {
		return r.Link(owner, h.Holder, int(h.Slot))
	}
	return hs.Link{Kind: hs.LinkEntry, Key: h.Holder, Scope: r.Title(f.Table(r, f.Entry(h)))}
}

// Table is the Expando or WeakMap that an entry belongs to, or else its holder.
func (f *Forest) Table(r LinkReader, entry hs.Ephemeron) hs.ObjectID {
	// An entry lies in an array of its table, or in one that such an array leads to.
	const farthest = 4
	above := f.parent[entry.Holder]
	for range farthest {
		if above == hs.None {
			break
		}
		if r.IsPart(above, entry.Holder) {
			return above
		}
		above = f.parent[above]
	}
	return entry.Holder
}

// Chain is hops in the form that paths.Spell takes.
type Chain struct {
	forest *Forest
	reader LinkReader
	hops   []Hop
	start  hs.ObjectID
}

// Chain takes any hops that lead to target one after the other, whether or not
// they are the forest's own.
func (f *Forest) Chain(r LinkReader, hops []Hop, target hs.ObjectID) *Chain {
	c := &Chain{forest: f, reader: r, hops: hops, start: target}
	if len(hops) > 0 {
		c.start = hops[0].Holder
	}
	return c
}

// Start is the first object, and whether it is garbage.
func (c *Chain) Start() (hs.ObjectID, bool) { return c.start, !c.forest.IsLive(c.start) }

// Len is the number of hops.
func (c *Chain) Len() int { return len(c.hops) }

// Target is what a hop leads to.
func (c *Chain) Target(i int) hs.ObjectID { return c.hops[i].Target }

// Link reads a hop.
func (c *Chain) Link(i int, owner hs.ObjectID) hs.Link {
	return c.forest.Link(c.reader, owner, c.hops[i])
}
