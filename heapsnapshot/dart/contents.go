package dart

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/meaning"
)

// Contents implements meaning.Source.
func (r *runtime) Contents(o hs.ObjectID, scratch *meaning.Scratch) meaning.Contents {
	g := r.g
	switch r.role(o) {
	case roleNull, roleBool, roleSmi:
		return meaning.Unique // There is one object for each value.
	case roleGrowable, roleLinked, roleHashed, roleSplay, roleQueue:
		return r.collectionContents(o, scratch)
	case roleContext:
	default:
		if g.Class(o).Origin >= hs.OriginRuntime {
			return meaning.Unique
		}
	}
	// The size tells apart some of what the file has no values for.
	shape := digest.Mix(digest.Mix(uint64(g.ClassID(o)), uint64(g.Bytes(o))), uint64(g.Value(o).Int))
	return meaning.Contents{Shape: shape, Refs: g.Refs(o)}
}

// collectionContents is the elements or entries in their order, whatever the capacity.
func (r *runtime) collectionContents(o hs.ObjectID, scratch *meaning.Scratch) meaning.Contents {
	g, l := r.g, r.layout(o)
	contents := meaning.Contents{Shape: digest.Mix(uint64(g.ClassID(o)), uint64(g.Target(o, l.typeArgs)))}
	if used, known := r.usedSlots(o); known && l.role == roleGrowable {
		slots := r.elements(r.store(o))
		contents.Refs = slots[:max(0, min(used, int64(len(slots))))]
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
func (r *runtime) appendLinkedEntries(o hs.ObjectID, scratch *meaning.Scratch) {
	for _, ref := range r.g.Refs(o) {
		if r.role(ref.Target()) == roleClosure {
			scratch.Refs = append(scratch.Refs, ref) // a custom comparison
		}
	}
	array := r.store(o)
	slots := r.elements(array)
	if used, known := r.usedSlots(o); known {
		slots = slots[:max(0, min(used, int64(len(slots))))]
	}
	for _, ref := range slots {
		if ref.Target() != array {
			scratch.Refs = append(scratch.Refs, ref)
		}
	}
}
