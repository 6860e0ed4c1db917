package dart

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Literal implements heapsnapshot.Values.
func (r *runtime) Literal(o hs.ObjectID) hs.Value {
	switch r.role(o) {
	case roleNull:
		return hs.Value{Type: hs.ValueNull}
	case roleSmi, roleMint:
		if n, known := r.integer(o); known {
			return hs.Value{Type: hs.ValueInt, Int: n}
		}
	case roleBool, roleDouble, roleOneByteString, roleTwoByteString:
		return r.g.Value(o)
	case roleSentinel:
		return hs.Value{Type: hs.ValueNull, Text: "unset"} // a late variable before its first assignment
	case roleNone:
		if r.isEnum(r.g.Class(o)) {
			name := r.g.Value(r.g.Target(o, 1))
			return hs.Value{Type: hs.ValueName, Text: name.Text, Truncated: !name.HasText()}
		}
	default:
	}
	return hs.Value{}
}

// isEnum reports whether a class starts with the fields of _Enum.
func (r *runtime) isEnum(class *hs.Class) bool {
	fields := class.Fields
	return len(fields) >= 2 && r.g.Field(fields[0]).Name == "index" && r.g.Field(fields[1]).Name == "_name"
}

// Function implements heapsnapshot.Values.
func (r *runtime) Function(o hs.ObjectID) (name string, ok bool) {
	switch r.role(o) {
	case roleClosure:
		name = r.closureNames(o).call
	case roleSuspendState:
		name = r.suspendedIn(o)
	default:
		return "", false
	}
	return strings.TrimPrefix(name, "a "), true
}

// HasNamedMembers implements heapsnapshot.Values.
func (r *runtime) HasNamedMembers(class hs.ClassID) bool {
	role := r.layouts[class].role
	return role == roleClosure || role == roleRecord || role == roleView || role == roleRoot
}

// SharedCode implements heapsnapshot.Values.
func (r *runtime) SharedCode(closure hs.ObjectID) hs.ObjectID {
	if r.role(closure) != roleClosure {
		return hs.None
	}
	return r.g.Follow(closure, "function_")
}

// OmittedNames implements heapsnapshot.Values. An unboxed field still has its slot.
func (r *runtime) OmittedNames(hs.ObjectID) []string { return nil }

// OmitsContents implements heapsnapshot.Values.
func (r *runtime) OmitsContents(o hs.ObjectID) bool {
	refs := r.g.Refs(o)
	switch r.role(o) {
	case roleNull, roleBool, roleSmi:
		return false // There is one object for each value.
	case roleMint, roleDouble, roleOneByteString, roleTwoByteString:
		return r.g.Value(o).Type == hs.ValueNone
	case roleTypedData:
		length, certainty := r.Length(o)
		return length > 0 || certainty != hs.Exact
	case roleGrowable, roleLinked:
		_, known := r.usedSlots(o)
		return !known
	case roleHashed, roleSplay:
		return false // What is unboxed there only counts the entries.
	case roleArray:
		refs = r.elements(o)
	case roleNone:
		// A SendPort, a Pointer and their like keep their data where the file does not look.
		const headerOnly = 16
		if r.g.Class(o).Origin == hs.OriginSDK && r.g.Bytes(o) > headerOnly+8*int64(len(refs)) {
			return true
		}
	default:
	}
	return slices.Contains(refs, hs.StrongRef(hs.None))
}

// Isolates implements heapsnapshot.Values.
func (r *runtime) Isolates() map[hs.ObjectID]string {
	names := map[hs.ObjectID]string{}
	for o, in := range r.isolates {
		names[o] = in.name
	}
	return names
}

// SlotBytes implements heapsnapshot.Values. A VM for phones has pointers of 4 bytes, which
// shows in the size of an array.
func (r *runtime) SlotBytes() int64 {
	const longEnough = 16
	for o := hs.Root; int(o) <= r.g.Len(); o++ {
		if slots := r.capacity(o); slots >= longEnough && r.g.Bytes(o) > 0 {
			if r.g.Bytes(o) < 8*slots {
				return 4
			}
			break
		}
	}
	return 8
}
