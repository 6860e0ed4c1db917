package v8

import (
	"cmp"
	"hash/maphash"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

var textSeed = maphash.MakeSeed()

// Contents implements heapsnapshot.Values. The order in which an object got its properties
// does not count, and so neither does V8's shape for it.
func (r *runtime) Contents(o hs.ObjectID, scratch *hs.Scratch) hs.Contents {
	g := r.g
	if !r.isComparable(o) {
		return hs.Contents{IsUnique: true}
	}
	length, _ := r.Length(o)
	shape := digest.Mix(digest.Mix(uint64(g.ClassID(o)), uint64(length)), maphash.String(textSeed, g.Value(o).Text))
	if r.roles[o] != roleClosure {
		for _, name := range r.OmittedNames(o) {
			shape += maphash.String(textSeed, name)
		}
	}
	refs := g.Refs(o)
	table := hs.None
	scratch.Slots = scratch.Slots[:0]
	for slot, ref := range refs {
		target := ref.Target()
		switch kind, name := r.edge(o, slot); {
		case ref.IsWeak() && r.isRepeat(o, slot), r.roles[target] == roleStore:
		case kind == edgeProperty && name == "__proto__", kind == edgeInternal && (name == "shared" || name == "scope_info"):
			shape += digest.Mix(uint64(kind), uint64(target)) // It must be the very same.
		case kind == edgeInternal && r.roles[target] == roleTable:
			table = target
		case kind == edgeProperty || kind == edgeElement || kind == edgeContext || g.Class(target).Origin != hs.OriginMetadata:
			scratch.Slots = append(scratch.Slots, slot)
		}
	}
	slices.SortStableFunc(scratch.Slots, func(a, b int) int { return cmp.Compare(g.FieldID(o, a), g.FieldID(o, b)) })
	scratch.Refs = scratch.Refs[:0]
	for _, slot := range scratch.Slots {
		shape = digest.Mix(shape, uint64(g.FieldID(o, slot)))
		scratch.Refs = append(scratch.Refs, refs[slot])
	}
	// An entry's place tells a key from a value where the file leaves the other out.
	layout, _ := r.tableShape(table, r.roles[o])
	for slot, ref := range g.Refs(table) {
		if number, ok := g.FieldID(table, slot).Slot(); ok && number >= layout.first {
			shape = digest.Mix(shape, uint64(number-layout.first))
			scratch.Refs = append(scratch.Refs, ref)
		}
	}
	return hs.Contents{Shape: shape, Refs: scratch.Refs}
}

// isComparable reports whether o can equal another by its contents. That is not so of a symbol, a promise or a DOM node.
func (r *runtime) isComparable(o hs.ObjectID) bool {
	switch r.roles[o] {
	case roleNumber, roleSlice, roleBacking, roleContext, roleDartBuckets, roleDartCell,
		roleObject, roleDictionary, roleClosure, roleArray, roleMap, roleSet, roleBuffer, roleView, roleDartMap, roleDartSet:
		return true
	default:
		return false
	}
}
