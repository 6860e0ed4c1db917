package dart

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// spelling is how a function reads. A file without names leaves call empty.
type spelling struct {
	// call is like "Exporter.save()", or "a closure in Exporter.save()".
	call string
	// closure is the title of the function's closures.
	closure string
}

// functionNames is all that is said of a function.
type functionNames struct {
	spelling
	// vm has mixin applications and extension members under the VM's made-up names.
	// Stored signatures digest those.
	vm   spelling
	code hs.Code
	app  bool
}

// functionNames remembers its answers: a million closures can share one function.
func (r *runtime) functionNames(function hs.ObjectID) *functionNames {
	if known, ok := r.functions.Load(function); ok {
		return known.(*functionNames)
	}
	names := &functionNames{spelling: spelling{closure: "closure"}, vm: spelling{closure: "closure"}}
	outermost := r.outermostFunction(function)
	if own, outer := r.memberName(function), r.memberName(outermost); own != "" {
		var class string
		class, names.app = r.declarer(outermost)
		names.vm = spell(class, outer, own)

		isMethod := own == outer
		var mixin string
		if i := strings.LastIndexByte(class, '&'); i >= 0 {
			mixin = class[i+1:]
		}
		class, outer = asInSource(class, outer)
		if isMethod {
			own = outer
		}
		names.spelling = spell(class, outer, own)
		names.code = hs.Code{
			Title: names.closure, Class: class, Mixin: mixin, Library: r.libraryOf(outermost), IsMethod: isMethod,
			Member: cmp.Or(strings.TrimPrefix(outer, class+"."), class),
		}
		if !isMethod && !strings.HasPrefix(own, "<anonymous") {
			names.code.Inner = own
		}
	}
	r.functions.Store(function, names)
	return names
}

// outermostFunction is the named function that a closure's function lies in.
func (r *runtime) outermostFunction(function hs.ObjectID) hs.ObjectID {
	for range maxNesting {
		parent := r.g.Follow(r.g.Follow(function, "data_"), "parent_function_")
		if parent == hs.None || r.isNull(parent) {
			break
		}
		function = parent
	}
	return function
}

// spell names the function own, which is or lies in the member outer of a class.
func spell(class, outer, own string) (s spelling) {
	qualified := strings.TrimSuffix(outer, ".") + "()"
	// A constructor's name already starts with its class.
	if class != "" && !strings.HasPrefix(outer, class+".") {
		qualified = class + "." + qualified
	}
	if strings.HasPrefix(own, "<anonymous") {
		s.call, s.closure = dartmodel.SpellFunction(qualified, "", false)
	} else {
		s.call, s.closure = dartmodel.SpellFunction(qualified, own, own == outer)
	}
	return s
}

// asInSource undoes the names that the compiler makes up. The members of the mixin
// in "class A extends B with C" belong to a class _A&B&C, and the getter g of an
// extension E is the top-level function E|get#g.
func asInSource(class, member string) (string, string) {
	if parts := strings.Split(class, "&"); len(parts) > 1 {
		member = strings.TrimPrefix(member, class+".")
		class = strings.TrimPrefix(parts[0], "_")
		// A precompiler shares one application between classes, and then only the mixin is known.
		if strings.HasPrefix(class, "MixinApplication") {
			class = parts[len(parts)-1]
		}
		return class, member
	}
	extension, name, found := strings.Cut(member, "|")
	if !found || extension == "" || class != "" {
		return class, member
	}
	if strings.Contains(extension, "#") {
		extension = "" // It has no name in the source.
	}
	return extension, cmp.Or(name[strings.IndexByte(name, '#')+1:], extension)
}

// libraryOf is the library whose source has a Function or a Field.
func (r *runtime) libraryOf(member hs.ObjectID) string {
	g := r.g
	owner := g.Follow(member, "owner_")
	if g.Class(owner).Name != "PatchClass" {
		return g.Value(g.Follow(owner, "library_")).Text
	}
	// A mixin's members are copied into the library that applies it, but keep their script.
	class := g.Target(owner, 0)
	if script := g.Value(g.Follow(owner, "script_")).Text; script != "" && strings.Contains(g.Value(class).Text, "&") {
		return script
	}
	return g.Value(g.Follow(class, "library_")).Text
}

func (r *runtime) closureNames(closure hs.ObjectID) *functionNames {
	return r.functionNames(r.g.Follow(closure, "function_"))
}

func (r *runtime) closureTitle(closure hs.ObjectID) string { return r.closureNames(closure).closure }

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

// frameCode is the Code of the stack frame that a slot of an isolate lies in, or None.
func (r *runtime) frameCode(holder hs.ObjectID, slot int) hs.ObjectID {
	in := r.isolates[holder]
	if in == nil {
		return hs.None
	}
	if f := in.frameAt(slot); f != nil {
		return r.g.Target(holder, f.first-1)
	}
	return hs.None
}

// Code implements heapsnapshot.Program.
func (r *runtime) Code(o hs.ObjectID) (hs.Code, bool) {
	switch r.role(o) {
	case roleClosure:
		code := r.closureNames(o).code
		return code, code.Title != ""
	case roleSuspendState:
		code := r.codeNames(r.g.Target(o, suspendedCode)).code
		code.Title = r.Title(o)
		code.IsMethod = false
		return code, code.Member != ""
	default:
		return hs.Code{}, false
	}
}

// RootLibrary implements heapsnapshot.Program.
func (r *runtime) RootLibrary(holder hs.ObjectID, slot int) string {
	if r.isolates[holder] != nil && slot < len(r.staticFields) {
		return r.libraryOf(r.staticFields[slot])
	}
	return r.codeNames(r.frameCode(holder, slot)).code.Library
}
