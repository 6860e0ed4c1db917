package dart

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// Title implements heapsnapshot.Runtime.
func (r *runtime) Title(o hs.ObjectID) string {
	l, class := r.layout(o), r.g.Class(o)
	switch l.role {
	case roleOneByteString, roleTwoByteString:
		return "String"
	case roleSmi, roleMint:
		return "int"
	case roleDouble:
		return "double"
	case roleTypedData:
		return elementType(class.Name) + "List"
	case roleView:
		if element := elementType(class.Name); element != "" {
			return element + "List view"
		}
		return "ByteData"
	case roleArray, roleGrowable:
		return "List" + r.typeArguments(o)
	case roleLinked:
		if l.kind == hs.KindSet {
			return "Set" + r.typeArguments(o)
		}
		return "Map" + r.typeArguments(o)
	case roleHashed, roleFuture, roleRecord:
		return strings.TrimPrefix(class.Name, "_") + r.typeArguments(o)
	case roleQueue, roleExpando:
		return class.Name + r.typeArguments(o)
	case roleClosure:
		return r.closureTitle(o)
	case roleContext:
		return "captured variables"
	case roleSuspendState:
		if name := r.suspendedIn(o); name != "" {
			return "suspended " + name
		}
		return "async call"
	default:
		if !r.isEnum(class) {
			return class.Name
		}
		if name := r.g.Value(r.g.Target(o, 1)); name.HasText() {
			return class.Name + "." + name.Text
		}
		return class.Name
	}
}

// TitleVaries implements heapsnapshot.Titles.
func (r *runtime) TitleVaries(class hs.ClassID) bool {
	role := r.layouts[class].role
	return role == roleClosure || role == roleSuspendState || r.isEnum(&r.g.Classes()[class])
}

// memberName is the name of a Function or Field without the VM's "get:" or "dyn:".
func (r *runtime) memberName(member hs.ObjectID) string {
	name := r.g.Value(member).Text
	return name[strings.LastIndexByte(name, ':')+1:]
}

// declarer is the class of a Function or Field, or "" at the top level, and
// whether it belongs to the program.
func (r *runtime) declarer(member hs.ObjectID) (class string, app bool) {
	g := r.g
	owner := g.Follow(member, "owner_")
	if g.Class(owner).Name == "PatchClass" {
		owner = g.Target(owner, 0)
	}
	class = g.Value(owner).Text
	if class == "::" {
		class = ""
	}
	return class, !dartmodel.IsSDK(g.Value(g.Follow(owner, "library_")).Text)
}
