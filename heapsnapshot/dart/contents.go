package dart

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

// Contents implements heapsnapshot.Values.
func (r *runtime) Contents(o hs.ObjectID, scratch *hs.Scratch) hs.Contents {
	g := r.g
	switch r.role(o) {
	case roleNull, roleBool, roleSmi:
		return hs.Contents{IsUnique: true} // There is one object for each value.
	case roleGrowable, roleLinked, roleHashed, roleSplay, roleQueue:
		return r.collectionContents(o, scratch)
	case roleContext:
	default:
		if g.Class(o).Origin >= hs.OriginRuntime {
			return hs.Contents{IsUnique: true}
		}
	}
	// The size tells apart some of what the file has no values for.
	shape := digest.Mix(digest.Mix(uint64(g.ClassID(o)), uint64(g.Bytes(o))), uint64(g.Value(o).Int))
	return hs.Contents{Shape: shape, Refs: g.Refs(o)}
}

// collectionContents is the elements or entries in their order, whatever the capacity.
func (r *runtime) collectionContents(o hs.ObjectID, scratch *hs.Scratch) hs.Contents {
	g, l := r.g, r.layout(o)
	contents := hs.Contents{Shape: digest.Mix(uint64(g.ClassID(o)), uint64(g.Target(o, l.typeArgs)))}
	if used, known := r.usedSlots(o); known && l.role == roleGrowable {
		contents.Refs = firstSlots(r.elements(r.store(o)), used)
		return contents
	}
	scratch.Refs = scratch.Refs[:0]
	if l.role == roleLinked {
		r.appendLinkedEntries(o, scratch)
	} else {
		for m := range g.Members(o) {
			if m.Kind.IsVisible() {
				scratch.Refs = append(scratch.Refs, m.Ref)
			}
		}
	}
	contents.Refs = scratch.Refs
	return contents
}

// appendLinkedEntries is what Members has for the usual map or set, but much quicker.
func (r *runtime) appendLinkedEntries(o hs.ObjectID, scratch *hs.Scratch) {
	for _, ref := range r.g.Refs(o) {
		if r.role(ref.Target()) == roleClosure {
			scratch.Refs = append(scratch.Refs, ref) // a custom comparison
		}
	}
	array := r.store(o)
	slots := r.elements(array)
	if used, known := r.usedSlots(o); known {
		slots = firstSlots(slots, used)
	}
	for _, ref := range slots {
		if ref.Target() != array {
			scratch.Refs = append(scratch.Refs, ref)
		}
	}
}
