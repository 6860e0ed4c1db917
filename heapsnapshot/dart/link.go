package dart

import hs "github.com/heapsh/heapsh/heapsnapshot"

var unused = hs.Link{Kind: hs.LinkUnused}

// Link implements heapsnapshot.Runtime.
func (r *runtime) Link(owner, holder hs.ObjectID, slot int) hs.Link {
	l := r.layout(holder)
	target := r.g.Target(holder, slot)
	if target == holder && holder != owner {
		return unused // how a hash table marks a deleted entry
	}
	if r.IsPart(owner, target) {
		return hs.Link{Kind: hs.LinkPart, Name: r.g.FieldName(holder, slot)}
	}
	switch l.role {
	case roleRoot, roleRootSlice, roleIsolate:
		return r.rootLink(holder, slot)
	case roleArray:
		if slot >= firstElement {
			kind, key, index := r.element(owner, holder, slot-firstElement)
			return hs.Link{Kind: kind, Key: key, Index: index}
		}
	case roleHashEntry, roleSplayNode:
		return r.entryLink(owner, holder, slot)
	case roleClosure, roleContext:
		return r.closureLink(owner, holder, slot)
	case roleSuspendState:
		return r.suspendedLink(holder, slot)
	case roleWeakProperty:
		if slot == valueOfProperty {
			return hs.Link{Kind: hs.LinkEntry, Key: r.g.Target(holder, keyOfProperty)}
		}
		return hs.Link{Kind: hs.LinkKey}
	case roleTypedData, roleView:
		return r.typedDataLink(holder, slot)
	case roleRecord:
		if slot > 0 {
			return hs.Link{Kind: hs.LinkField, Name: r.recordField(holder, slot)}
		}
	case roleFutureListener:
		return r.listenerLink(holder, slot)
	case roleGrowable, roleQueue, roleLinked, roleHashed, roleSplay:
		// Of their own fields, only a custom comparison is the program's.
		if r.role(target) == roleClosure {
			return r.fieldLink(holder, slot)
		}
	default:
		kind, name, index := r.field(holder, slot)
		return hs.Link{Kind: kind, Name: name, Index: index}
	}
	return r.internalLink(holder, slot)
}

func (r *runtime) internalLink(holder hs.ObjectID, slot int) hs.Link {
	return hs.Link{Kind: hs.LinkInternal, Name: r.g.FieldName(holder, slot), Index: slot}
}

// typedDataLink names the slots, which would else read like elements. Only a view has more than its length.
func (r *runtime) typedDataLink(holder hs.ObjectID, slot int) hs.Link {
	link := r.internalLink(holder, slot)
	switch {
	case slot == viewLength:
		link.Name = "length"
	case r.role(holder) != roleView:
	case slot == viewBacking:
		return hs.Link{Kind: hs.LinkField, Name: "buffer"}
	case slot == viewOffset:
		link.Name = "offsetInBytes"
	}
	return link
}

func (r *runtime) fieldLink(holder hs.ObjectID, slot int) hs.Link {
	kind, name, index := r.field(holder, slot)
	return hs.Link{Kind: kind, Name: name, Index: index}
}

// field reads a slot of a plain object. Like element, it gives only the parts of a Link
// that it needs: they read most of a heap, and copying a whole one takes longer than the reading.
func (r *runtime) field(holder hs.ObjectID, slot int) (_ hs.LinkKind, name string, index int) {
	name = r.g.FieldName(holder, slot)
	switch {
	case slot == r.layout(holder).typeArgs:
		return hs.LinkInternal, name, slot
	case name == "":
		return hs.LinkElement, "", slot
	}
	return hs.LinkField, name, 0
}

// element reads element i of an array according to the collection that owns it.
func (r *runtime) element(owner, array hs.ObjectID, i int) (_ hs.LinkKind, key hs.ObjectID, index int) {
	isNullAt := func(i int) bool { return r.isNull(r.g.Target(array, firstElement+i)) }
	switch l := r.layout(owner); l.role {
	case roleGrowable:
		if isNullAt(i) && !r.within(owner, i) {
			return hs.LinkUnused, hs.None, 0
		}
	case roleQueue:
		link := r.queueLink(owner, i, isNullAt(i))
		return link.Kind, hs.None, link.Index
	case roleLinked:
		keySlot := i
		if l.kind == hs.KindMap {
			keySlot &^= 1
		}
		switch {
		case isNullAt(keySlot) && isNullAt(i) && !r.within(owner, i):
			return hs.LinkUnused, hs.None, 0
		case l.kind == hs.KindSet:
			return hs.LinkMember, hs.None, 0
		case keySlot == i:
			return hs.LinkKey, hs.None, 0
		}
		return hs.LinkValue, r.g.Target(array, firstElement+keySlot), 0
	case roleHashed, roleExpando:
		return hs.LinkUnused, hs.None, 0 // an empty bucket: the others are parts
	default:
	}
	return hs.LinkElement, hs.None, i
}

// within reports whether slot i of owner's array is known to be in use.
func (r *runtime) within(owner hs.ObjectID, i int) bool {
	used, known := r.usedSlots(owner)
	return known && int64(i) < used
}

func (r *runtime) entryLink(owner, entry hs.ObjectID, slot int) hs.Link {
	if owner == entry {
		return r.fieldLink(entry, slot)
	}
	switch name := r.g.FieldName(entry, slot); {
	case name == "value":
		return hs.Link{Kind: hs.LinkValue, Key: r.g.Follow(entry, "key")}
	case name == "key" && r.layout(owner).kind == hs.KindSet:
		return hs.Link{Kind: hs.LinkMember}
	case name == "key":
		return hs.Link{Kind: hs.LinkKey}
	}
	return r.internalLink(entry, slot)
}

func (r *runtime) listenerLink(listener hs.ObjectID, slot int) hs.Link {
	if r.g.Class(r.g.Target(listener, slot)).Kind == hs.KindScalar {
		return r.internalLink(listener, slot)
	}
	switch r.g.FieldName(listener, slot) {
	case "callback", "errorCallback":
		return hs.Link{Kind: hs.LinkPhrase, Name: "a callback waiting for the Future"}
	case "result":
		return hs.Link{Kind: hs.LinkPhrase, Name: "a Future chained to it"}
	}
	return r.internalLink(listener, slot)
}

// suspendedCode is the slot at which a _SuspendState's frame starts, while the
// function is suspended. The frame starts with its Code or, in a precompiled
// program, with its first local.
const suspendedCode = 3

func (r *runtime) suspendedLink(state hs.ObjectID, slot int) hs.Link {
	target := r.g.Target(state, slot)
	switch {
	case slot == 0:
		return hs.Link{Kind: hs.LinkPhrase, Name: "the result that it owes"}
	case slot < suspendedCode || target == state || r.g.Class(target).Origin == hs.OriginMetadata:
		return r.internalLink(state, slot)
	case r.isNull(target):
		return unused
	}
	return hs.Link{Kind: hs.LinkSuspended, Scope: r.suspendedIn(state)}
}

// suspendedIn names the function that a _SuspendState belongs to, or is "".
func (r *runtime) suspendedIn(state hs.ObjectID) string {
	return r.codeName(r.g.Target(state, suspendedCode))
}
