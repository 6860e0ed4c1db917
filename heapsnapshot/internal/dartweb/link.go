package dartweb

import (
	"cmp"
	"regexp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var unused = hs.Link{Kind: hs.LinkUnused}

// wrappedFunction matches the property in which each compiler keeps the closure behind a toJS.
var wrappedFunction = regexp.MustCompile(`^(dartFunction$|___dart__\$dart_dartClosure)`)

func phrase(text string) hs.Link { return hs.Link{Kind: hs.LinkPhrase, Name: text} }

// Link implements heapsnapshot.Runtime.
func (r *runtime) Link(owner, holder hs.ObjectID, slot int) hs.Link {
	ref := r.g.Refs(holder)[slot]
	target := ref.Target()
	switch {
	case ref.IsStrong() && r.isDartPart(owner, target):
		return hs.Link{Kind: hs.LinkPart, Name: r.g.FieldName(holder, slot)}
	case r.isAdded(holder, slot) || ref != r.compiled.Refs(holder)[slot]:
		return unused
	case r.roles[target] == roleProgram:
		return hs.Link{Kind: hs.LinkInternal, Name: r.g.FieldName(holder, slot)}
	case r.roles[holder] == roleStatics:
		return r.staticLink(holder, slot)
	}
	link := r.host.Link(owner, holder, slot)
	if r.roles[target] == roleNumber {
		link.Kind = hs.LinkField
	}
	switch whole := r.roles[owner]; {
	case !link.Kind.IsVisible() || link.Kind == hs.LinkEntry || link.Kind.IsRoot():
		return link
	case whole == roleBoxed && target == r.wrapped(owner):
		return phrase("its text")
	case r.roles[target] == roleType && whole != roleType, r.roles[target] == roleInternal, whole == roleInternal, whole == roleBoxed:
		return internal(link)
	case whole == roleNone && r.roles[target] == roleClosure && link.Kind == hs.LinkField && wrappedFunction.MatchString(link.Name):
		return phrase("the Dart function that it calls")
	case whole == roleNone, whole == roleHosted:
		return link
	case r.isHidden(holder, slot):
		return internal(link)
	case whole == roleClosure, whole == roleScope, whole == roleAwaitCallback:
		return r.capturedLink(owner, holder, slot, link)
	case whole == roleSuspended:
		return r.suspendedLink(owner, holder, target, link)
	case whole == roleFuture && holder != owner:
		return r.listenerLink(holder, target, link)
	case whole == roleRecord && holder != owner && link.Kind == hs.LinkElement:
		return hs.Link{Kind: hs.LinkField, Name: r.recordField(r.classOf(owner), link.Index)}
	case whole == roleRecord && holder != owner:
		return internal(link)
	case whole.isCollection(), whole == roleTable:
		return r.entryLink(owner, holder, slot, link)
	case link.Kind == hs.LinkField:
		link.Name = r.fieldName(holder, slot)
	}
	return link
}

// isAdded reports whether a reference is Root's to the statics, which the host does not have.
func (r *runtime) isAdded(holder hs.ObjectID, slot int) bool {
	return slot >= len(r.compiled.Refs(holder))
}

func internal(link hs.Link) hs.Link {
	return hs.Link{Kind: hs.LinkInternal, Name: link.Name, Index: link.Index}
}

// fieldOf is the field of a Dart class that a reference reads, or nil.
func (r *runtime) fieldOf(o hs.ObjectID, slot int) *field {
	if c := r.classOf(o); c != nil {
		return c.fieldByID(r.compiled.FieldID(o, slot))
	}
	return nil
}

func (r *runtime) isHidden(o hs.ObjectID, slot int) bool {
	f := r.fieldOf(o, slot)
	return f != nil && f.isHidden
}

// fieldName labels a field that has no name with the class of what it holds, as in <Timer>. That means
// more than a letter or a number, and stays the same in the next build.
func (r *runtime) fieldName(o hs.ObjectID, slot int) string {
	f, target := r.fieldOf(o, slot), r.g.Target(o, slot)
	if f == nil || f.name != "" || r.g.Class(target).Kind == hs.KindScalar {
		return r.g.FieldName(o, slot)
	}
	label := r.Title(target)
	if r.functions[target] != nil {
		label = "closure"
	}
	if strings.HasPrefix(label, "<") {
		return label // an element of the DOM
	}
	return "<" + label + ">"
}

func (r *runtime) staticLink(holder hs.ObjectID, slot int) hs.Link {
	s, isStatic := r.statics[reference{holder, slot}]
	switch link := r.host.Link(holder, holder, slot); {
	case !isStatic && r.isWasm && link.Name == "":
		return hs.Link{Kind: hs.LinkTable, Name: "constants"}
	case !isStatic && r.classOf(holder).is("_Cell"):
		return internal(link)
	case !isStatic:
		return link
	case s.name == "" && !r.isWasm:
		return hs.Link{Kind: hs.LinkTable, Name: "getters of statics"}
	}
	library := r.staticLibrary(s)
	name := cmp.Or(s.name, "<"+r.Title(r.g.Target(holder, slot))+">")
	return hs.Link{Kind: hs.LinkStatic, Scope: s.class, Name: name, App: !isSDK(library) || isEngine(library)}
}

// staticLibrary is the library that declares a static, or "". A mere use tells little, since a public static can be used anywhere.
func (r *runtime) staticLibrary(s static) string {
	file := r.fileOf(s.place)
	if file == nil || !s.isDeclaredThere && !r.isWasm && !strings.HasPrefix(s.name, "_") && !isSDK(file.Library) {
		return ""
	}
	return file.Library
}

// capturedLink reads a variable of a closure. Without its name, this is told by its class.
func (r *runtime) capturedLink(owner, holder hs.ObjectID, slot int, link hs.Link) hs.Link {
	target, f := r.g.Target(holder, slot), r.functions[owner]
	captured := hs.Link{Kind: hs.LinkCaptured}
	if named := r.fieldOf(holder, slot); named != nil && !r.isWasm {
		captured.Name = named.name
	}
	switch {
	case r.isNull(target) || r.roles[target] == roleStore:
		return internal(link)
	case f == nil:
		return captured
	case r.Receiver(owner) == target, captured.Name == "" && f.code.Class != "" && r.classOf(target).is(f.code.Class):
		captured.Name = "this"
	}
	captured.Scope = f.code.Title
	return captured
}

// receiverOf is the first thing that a tear-off holds. dart2js also has the interceptor that it calls for a built-in type.
func (r *runtime) receiverOf(tearOff hs.ObjectID) hs.ObjectID {
	if c := r.classOf(tearOff); r.isWasm && len(c.fields) > closureContext {
		return r.compiled.Follow(tearOff, c.fields[closureContext].compiled)
	}
	return cmp.Or(r.compiled.Follow(tearOff, "_receiver"), r.compiled.Follow(tearOff, "a"))
}

func (r *runtime) suspendedLink(call, holder, target hs.ObjectID, link hs.Link) hs.Link {
	switch {
	case r.g.Class(target).Kind == hs.KindScalar:
		return internal(link)
	case holder == call && r.roles[target] == roleFuture, r.classOf(target).is("_AsyncAwaitCompleter"):
		return phrase("the result that it owes")
	case holder == call, link.Kind != hs.LinkCaptured && link.Kind != hs.LinkField:
		return internal(link)
	}
	return hs.Link{Kind: hs.LinkSuspended, Scope: r.functions[call].call}
}

// listenerLink reads a reference of a future's listener, or of the callbacks that an await has left there.
func (r *runtime) listenerLink(holder, target hs.ObjectID, link hs.Link) hs.Link {
	switch {
	case r.roles[target] == roleSuspended:
		return phrase("awaited by " + cmp.Or(r.functions[target].call, "an async function"))
	case r.roles[holder] == roleListener && r.roles[target] == roleClosure:
		return phrase("a callback waiting for the Future")
	case r.roles[target] == roleFuture:
		return phrase("a Future chained to it")
	}
	return internal(link)
}

// entryLink reads a reference of a collection or of one of its parts.
func (r *runtime) entryLink(owner, holder hs.ObjectID, slot int, link hs.Link) hs.Link {
	whole, target := r.roles[owner], r.g.Target(holder, slot)
	switch r.roles[holder] {
	case roleStore:
		return r.elementLink(owner, holder, slot, link)
	case roleIndex:
		// The key is the name of the property, and no object.
		if whole == roleMap {
			return hs.Link{Kind: hs.LinkValue}
		}
		return hs.Link{Kind: hs.LinkMember}
	case roleEntry:
		switch name := r.g.FieldName(holder, slot); {
		case name == "key" && whole == roleSet:
			return hs.Link{Kind: hs.LinkMember}
		case name == "key":
			return hs.Link{Kind: hs.LinkKey}
		case name == "value":
			return hs.Link{Kind: hs.LinkValue, Key: r.unwrapped(r.g.Follow(holder, "key"))}
		}
	default:
		// Of its own fields, only a custom comparison is the program's.
		if r.roles[target] == roleClosure {
			return hs.Link{Kind: hs.LinkField, Name: r.fieldName(holder, slot)}
		}
	}
	return internal(link)
}

// elementLink reads one of an array according to the collection that owns it. A map has a key and its value in turn.
func (r *runtime) elementLink(owner, array hs.ObjectID, slot int, link hs.Link) hs.Link {
	target := r.g.Target(array, slot)
	if link.Kind != hs.LinkElement {
		return internal(link)
	}
	key := target
	if link.Index%2 == 1 && r.roles[owner] == roleMap {
		key = hs.None
		if slot > 0 && r.g.FieldID(array, slot-1) == hs.ElementField(link.Index-1) {
			key = r.g.Target(array, slot-1)
		}
	}
	switch whole := r.roles[owner]; {
	case whole == roleList && int64(link.Index) < r.g.Value(r.g.Follow(owner, "_length")).Int:
		return link
	case r.isNull(key) && r.isNull(target), whole != roleList && r.isWasm && r.g.Class(key).Name == "Object" && r.isDeleted(key, array, slot):
		return unused
	case whole == roleSet:
		return hs.Link{Kind: hs.LinkMember}
	case whole != roleMap:
		return link
	case link.Index%2 == 0:
		return hs.Link{Kind: hs.LinkKey}
	}
	return hs.Link{Kind: hs.LinkValue, Key: r.unwrapped(key)}
}

// isDeleted reports whether a plain Object stands for a removed entry of a map, which has it as both key and value.
func (r *runtime) isDeleted(key, array hs.ObjectID, slot int) bool {
	return r.g.Target(array, slot) == key && (r.g.Target(array, slot-1) == key || r.g.Target(array, slot+1) == key)
}
