package dart

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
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
		// The values of an enum start with the fields of _Enum.
		if r.g.FieldName(o, 0) != "index" || r.g.FieldName(o, 1) != "_name" {
			return class.Name
		}
		if name := r.g.Value(r.g.Target(o, 1)); name.HasText() {
			return class.Name + "." + name.Text
		}
		return class.Name
	}
}

// functionNames is how a function is spelled. A file without names leaves call empty.
type functionNames struct {
	// call is like "Exporter.save()", or "a closure in Exporter.save()".
	call string
	// closure is the title of the function's closures.
	closure string
	app     bool
}

// functionNames remembers its answers: a million closures can share one function.
func (r *runtime) functionNames(function hs.ObjectID) *functionNames {
	if known, ok := r.functions.Load(function); ok {
		return known.(*functionNames)
	}
	g := r.g
	outermost := function
	for range maxNesting {
		parent := g.Follow(g.Follow(outermost, "data_"), "parent_function_")
		if parent == hs.None || r.isNull(parent) {
			break
		}
		outermost = parent
	}
	names := &functionNames{closure: "closure"}
	if own, outer := r.memberName(function), r.memberName(outermost); own != "" {
		class, app := r.declarer(outermost)
		// A constructor's name already starts with its class.
		qualified := strings.TrimSuffix(outer, ".") + "()"
		if class != "" && !strings.HasPrefix(outer, class+".") {
			qualified = class + "." + qualified
		}
		names.app = app
		switch {
		case strings.HasPrefix(own, "<anonymous"):
			names.call, names.closure = "a closure in "+qualified, "closure in "+qualified
		case own != outer:
			names.call, names.closure = own+"() in "+qualified, "closure "+own+"() in "+qualified
		default:
			names.call, names.closure = qualified, "tear-off "+qualified
		}
	}
	r.functions.Store(function, names)
	return names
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
	if class = g.Value(owner).Text; class == "::" {
		class = ""
	}
	return class, !isSDK(g.Value(g.Follow(owner, "library_")).Text)
}

func (r *runtime) codeNames(code hs.ObjectID) *functionNames {
	return r.functionNames(r.g.Follow(code, "owner_"))
}

// codeName is like "main()", or "" if the file does not say.
func (r *runtime) codeName(code hs.ObjectID) string {
	if r.role(code) != roleCode {
		return ""
	}
	name := r.g.Value(code).Text
	if name != "" {
		name += "()"
	}
	return cmp.Or(r.codeNames(code).call, name)
}
