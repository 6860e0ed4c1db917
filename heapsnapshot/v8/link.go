package v8

import hs "github.com/heapsh/heapsh/heapsnapshot"

var unused = hs.Link{Kind: hs.LinkUnused}

func phrase(text string) hs.Link { return hs.Link{Kind: hs.LinkPhrase, Name: text} }

// Link implements heapsnapshot.Runtime.
func (r *runtime) Link(owner, holder hs.ObjectID, slot int) hs.Link {
	ref := r.g.Refs(holder)[slot]
	kind, name := r.edge(holder, slot)
	switch {
	case ref.IsConditional():
		return hs.Link{Kind: hs.LinkEntry, Key: r.g.EphemeronKey(holder, slot)}
	case ref.IsWeak() && r.isRepeat(holder, slot):
		return unused
	case ref.IsStrong() && r.IsPart(owner, ref.Target()):
		return hs.Link{Kind: hs.LinkPart, Name: name}
	case owner == hs.Root:
		return r.rootLink(holder, slot)
	case r.roles[owner] == roleDartMap || r.roles[owner] == roleDartSet:
		return r.dartEntryLink(holder, slot)
	}
	switch role := r.roles[holder]; {
	case kind == edgeContext:
		return r.capturedLink(owner, name)
	case role.isNative():
		return r.nativeLink(holder, slot)
	case kind == edgeElement:
		index, _ := r.g.FieldID(holder, slot).Element()
		return hs.Link{Kind: hs.LinkElement, Index: index}
	case kind == edgeProperty && role == roleDartStatics && name != "__proto__":
		return hs.Link{Kind: hs.LinkStatic, Name: name, App: true}
	case kind == edgeProperty && role == roleDictionary && r.keys[r.g.FieldID(holder, slot)] != hs.None:
		return hs.Link{Kind: hs.LinkValue, Key: r.keys[r.g.FieldID(holder, slot)]}
	case kind == edgeProperty:
		return r.propertyLink(holder, slot)
	case r.g.Class(ref.Target()).Origin == hs.OriginMetadata:
		return r.internalLink(holder, slot)
	case kind == edgeHidden:
		return r.slotLink(owner, holder, slot)
	}
	return r.builtinLink(holder, slot)
}

// isRepeat reports whether a weak reference is the file's second mention of a strong one.
func (r *runtime) isRepeat(holder hs.ObjectID, slot int) bool {
	kind, _ := r.edge(holder, slot)
	role := r.roles[holder]
	return kind == edgeShortcut || r.g.FieldID(holder, slot) == r.entryField || r.g.Target(holder, slot) == holder ||
		role == roleStore || role == roleGlobalStore || role == rolePropertyCell
}

func (r *runtime) internalLink(holder hs.ObjectID, slot int) hs.Link {
	_, name := r.edge(holder, slot)
	number, _ := r.g.FieldID(holder, slot).Slot()
	return hs.Link{Kind: hs.LinkInternal, Name: name, Index: number}
}

func (r *runtime) propertyLink(holder hs.ObjectID, slot int) hs.Link {
	switch _, name := r.edge(holder, slot); name {
	case "__proto__", "$ti": // the second is the type arguments of a Dart object
		return r.internalLink(holder, slot)
	case "":
		return hs.Link{Kind: hs.LinkField, Name: `""`}
	default:
		return hs.Link{Kind: hs.LinkField, Name: name}
	}
}

func (r *runtime) capturedLink(owner hs.ObjectID, variable string) hs.Link {
	link := hs.Link{Kind: hs.LinkCaptured, Name: variable}
	switch r.roles[owner] {
	case roleClosure:
		link.Scope = r.Title(owner)
	case roleGenerator:
		link.Scope = "suspended " + r.functionOf(owner)
	default:
	}
	return link
}

func (r *runtime) functionOf(generator hs.ObjectID) string {
	if name := r.suspendedIn[generator]; name != "" {
		return name + "()"
	}
	return "anonymous function"
}

// nativeLink names a reference of the browser after its target, since its
// number means nothing.
func (r *runtime) nativeLink(holder hs.ObjectID, slot int) hs.Link {
	switch kind, _ := r.edge(holder, slot); kind {
	case edgeProperty:
		return r.propertyLink(holder, slot)
	case edgeElement:
		return phrase("its " + r.Title(r.g.Target(holder, slot)))
	default:
		return r.internalLink(holder, slot)
	}
}

// builtinLink reads the edges that V8 names itself.
func (r *runtime) builtinLink(holder hs.ObjectID, slot int) hs.Link {
	kind, name := r.edge(holder, slot)
	switch role := r.roles[holder]; {
	case role == roleSlice && name == "parent":
		return phrase("the string that it is a slice of")
	case role == roleView && name == "buffer", kind == edgeWeak && name == "target":
		return hs.Link{Kind: hs.LinkField, Name: name}
	case role == roleClosure && name == "bound_this":
		return phrase("its bound this")
	case role == roleClosure && name == "bound_function":
		return phrase("the function that it calls")
	case role == rolePromise && name == "reactions_or_result":
		return phrase("the result of the Promise")
	case role == roleAwaitContext && name == "extension":
		return phrase("awaited by " + r.functionOf(r.g.Target(holder, slot)))
	case role == roleGenerator && name == "receiver":
		return r.capturedLink(holder, "this")
	}
	return r.internalLink(holder, slot)
}

// slotLink reads a numbered edge of an internal object.
func (r *runtime) slotLink(owner, holder hs.ObjectID, slot int) hs.Link {
	target := r.roles[r.g.Target(holder, slot)]
	switch whole, part := r.roles[owner], r.roles[holder]; {
	case part == roleTable && (whole == roleMap || whole == roleSet):
		return r.entryLink(holder, slot, whole)
	case part == roleTable && whole == roleWeakMap && r.g.Refs(holder)[slot].IsWeak():
		return hs.Link{Kind: hs.LinkInternal, Name: "table"}
	case part == roleFrame && whole == roleGenerator && r.g.Target(holder, slot) != owner && target != roleScriptContext:
		return hs.Link{Kind: hs.LinkSuspended, Scope: r.functionOf(owner)}
	case part == roleFrame && whole == roleClosure:
		return phrase("a bound argument")
	case part == roleReaction && target == roleClosure:
		return phrase("a callback waiting for the Promise")
	case part == roleReaction && target == rolePromise:
		return phrase("a Promise chained to it")
	case part == roleGenerator && target == rolePromise:
		return phrase("the result that it owes")
	}
	return r.internalLink(holder, slot)
}

func (r *runtime) entryLink(table hs.ObjectID, slot int, collection role) hs.Link {
	shape, ok := r.tableShape(table, collection)
	number, _ := r.g.FieldID(table, slot).Slot()
	switch {
	case !ok || number < shape.first:
		return r.internalLink(table, slot)
	case collection == roleSet:
		return hs.Link{Kind: hs.LinkMember}
	case (number-shape.first)%shape.stride == 0:
		return hs.Link{Kind: hs.LinkKey}
	}
	// The file leaves out a key that is a small integer, a boolean or null.
	link := hs.Link{Kind: hs.LinkValue}
	if slot > 0 && r.g.FieldID(table, slot-1) == hs.SlotField(number-1) {
		link.Key = r.g.Target(table, slot-1)
	}
	return link
}
