package v8

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Literal implements heapsnapshot.Values. A symbol serves as the value of an enum.
func (r *runtime) Literal(o hs.ObjectID) hs.Value {
	value := r.g.Value(o)
	switch {
	case value.Type != hs.ValueName && value.Type != hs.ValueNone:
		return value
	case r.roles[o] == roleOddball && value.Text == "undefined":
		return hs.Value{Type: hs.ValueNull, Text: value.Text}
	case r.roles[o] == roleOddball, r.roles[o] == roleNone && r.g.Class(o).Name == "Symbol":
		return value
	case r.roles[o] == roleObject && r.g.Class(o).Origin == hs.OriginApp:
		return r.dartEnumName(o)
	}
	return hs.Value{}
}

// findDartEnums says, by class, which are enums that dart2js has compiled.
func (r *runtime) findDartEnums() []bool {
	isEnum := make([]bool, len(r.g.Classes()))
	for _, class := range r.subtypes()["_Enum"] {
		isEnum[class] = true
	}
	return isEnum
}

func (r *runtime) dartEnumName(o hs.ObjectID) hs.Value {
	if !r.isDartEnum()[r.g.ClassID(o)] {
		return hs.Value{}
	}
	for slot, ref := range r.g.Refs(o) {
		// A private name may have a prefix.
		if kind, name := r.edge(o, slot); kind == edgeProperty && strings.HasSuffix(name, "_name") {
			return hs.Value{Type: hs.ValueName, Text: r.g.Value(ref.Target()).Text}
		}
	}
	return hs.Value{}
}

// Function implements heapsnapshot.Values.
func (r *runtime) Function(o hs.ObjectID) (name string, ok bool) {
	switch r.roles[o] {
	case roleClosure, roleAwaitCallback:
		name = r.g.Value(o).Text
	case roleGenerator:
		name = r.suspendedIn[o]
	default:
		return "", false
	}
	return cmp.Or(name, "(anonymous)"), true
}

// HasNamedMembers implements heapsnapshot.Values.
func (r *runtime) HasNamedMembers(class hs.ClassID) bool {
	role := r.classRoles[class]
	return role == roleClosure || role == roleGenerator || role == roleContext
}

// SharedCode implements heapsnapshot.Values.
func (r *runtime) SharedCode(closure hs.ObjectID) hs.ObjectID {
	if r.roles[closure] != roleClosure {
		return hs.None
	}
	return r.internal(closure, "shared")
}

// opaqueClasses keep their data where the file does not look.
var opaqueClasses = []string{"BigInt", "Date", "Number", "Boolean", "Symbol", "WeakMap", "WeakSet"}

// OmitsContents implements heapsnapshot.Values.
func (r *runtime) OmitsContents(o hs.ObjectID) bool {
	class := r.g.Class(o)
	switch r.roles[o] {
	case roleNumber:
		return r.g.Value(o).Type == hs.ValueNone
	case roleString, roleRope, roleOddball, roleStore, roleTable, roleDartBuckets:
		return false // The owner of a store or a table answers for it.
	case roleArray:
		length, _ := r.Length(o)
		return r.countElements(o) < length || r.hasSpareSlots(o) && r.mayHoldNumbers(o)
	case roleMap, roleSet:
		return true // An entry, or half of one, may be left out anywhere.
	case roleContext:
		return len(r.omittedVariables(o)) > 0
	case roleClosure:
		return false
	case roleObject, roleDictionary, roleDartCell, roleDartMap, roleDartSet:
		if r.isView(o) || class.Library == wasmLibrary || class.Origin != hs.OriginApp && slices.Contains(opaqueClasses, class.Name) {
			return true
		}
		return len(r.OmittedNames(o)) > 0 || r.hasSpareSlots(o)
	default:
		return true
	}
}

func (r *runtime) countElements(o hs.ObjectID) (n int64) {
	for slot := range r.g.Refs(o) {
		if _, ok := r.g.FieldID(o, slot).Element(); ok {
			n++
		}
	}
	return n
}

// hasSpareSlots reports whether the store of o's elements has slots without an edge.
func (r *runtime) hasSpareSlots(o hs.ObjectID) bool {
	return r.g.Bytes(r.internal(o, "elements"))/r.wordSize()-arrayHeader > r.countElements(o)
}

// mayHoldNumbers reports whether slots after an array's last edge could be small integers.
// Only a file that has numbers, but no names for the kinds of elements, lists those.
func (r *runtime) mayHoldNumbers(array hs.ObjectID) bool {
	return !r.hasNumbers || r.internal(r.internal(array, shapeEdge), "elements_kind_name") != hs.None
}

// Isolates implements heapsnapshot.Values. A snapshot is of one isolate, which has no name.
func (r *runtime) Isolates() map[hs.ObjectID]string { return map[hs.ObjectID]string{hs.Root: "#1"} }

// SlotBytes implements heapsnapshot.Values.
func (r *runtime) SlotBytes() int64 { return r.wordSize() }
