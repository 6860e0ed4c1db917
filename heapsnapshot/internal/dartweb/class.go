package dartweb

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// class is one of the Dart program.
type class struct {
	id   hs.ClassID
	name string
	role role
	// objects counts its instances, and example is one of them.
	objects int
	example hs.ObjectID

	// library is "" until it is known. isGuessed says that it is only that of the classes beside it.
	library   string
	isGuessed bool
	place     hs.WebPlace
	// order is its position in the compiled program, in which the classes of a package lie together. It is 0 if unknown.
	order int
	// isUnmapped says that the map of its script of dart2js is missing.
	isUnmapped bool

	supertypes []*class
	methods    []string
	// listsMethods says that it and all its supertypes have theirs from the sources.
	listsMethods bool
	// declared names the fields that it is known to declare, whether or not the compiler has kept them.
	declared []string
	// fields is those that its objects have, inherited ones first.
	fields []*field
	// allFields has the names of both, inherited ones too, and fieldLines where the source declares them.
	allFields  map[string]bool
	fieldLines map[string]int
	isEnum     bool
	// source is nil unless its declaration is at hand.
	source *declaration
	// structs has the numbers of its type of WebAssembly and of the types above that, the topmost first.
	structs []int
}

// newClass takes over the decoder's class of an object, if no other has, so that no empty twin stays behind.
// The caller then gives a class to each object of that. example is None for a class that is not the decoder's.
func (r *reader) newClass(name string, example hs.ObjectID) *class {
	c := &class{name: name, role: roleObject, example: example, id: r.compiled.ClassID(example)}
	if example == hs.None || r.classes[c.id] != nil {
		r.hostClasses = append(r.hostClasses, c.id)
		r.classes = append(r.classes, nil)
		c.id = r.builder.AddClass(*r.compiled.Class(example))
	}
	r.classes[c.id] = c
	r.all = append(r.all, c)
	return c
}

// addHostClass is for objects that are not Dart's own, but that need a class apart from the decoder's.
func (r *reader) addHostClass(described hs.Class, example hs.ObjectID) hs.ClassID {
	r.hostClasses = append(r.hostClasses, r.compiled.ClassID(example))
	r.classes = append(r.classes, nil)
	return r.builder.AddClass(described)
}

func (r *reader) setClass(o hs.ObjectID, c *class) {
	r.builder.SetClass(o, c.id)
	c.objects++
}

// abstractClass is a supertype of which only the name is known.
func (r *reader) abstractClass(name string) *class {
	if r.abstract[name] == nil {
		r.abstract[name] = r.newClass(name, hs.None)
	}
	return r.abstract[name]
}

// ownStruct is the number of c's type of WebAssembly, or -1, which no type has.
func (c *class) ownStruct() int {
	if len(c.structs) == 0 {
		return -1
	}
	return c.structs[len(c.structs)-1]
}

// lineage is c and all its supertypes, the nearest first.
func (c *class) lineage() []*class {
	const longest = 256
	all := append(make([]*class, 0, 16), c)
	for i := 0; i < len(all) && len(all) < longest; i++ {
		for _, super := range all[i].supertypes {
			if !slices.Contains(all, super) {
				all = append(all, super)
			}
		}
	}
	return all
}

// is reports whether c or one of its supertypes has one of some names. A nil class has none.
func (c *class) is(names ...string) bool {
	return c != nil && slices.ContainsFunc(c.lineage(), func(one *class) bool { return slices.Contains(names, one.name) })
}

func (c *class) inherit(super *class) {
	if !slices.Contains(c.supertypes, super) && super != c {
		c.supertypes = append(c.supertypes, super)
	}
}

// mark says that c is a subtype of some class, unless that is known already.
func (r *reader) mark(c *class, supertype string) {
	if !c.is(supertype) {
		c.inherit(r.abstractClass(supertype))
	}
}

func (r *reader) place(c *class, place hs.WebPlace) {
	if file := r.fileOf(place); file != nil {
		c.place = place
		c.library = file.Library
	}
}

// placeClasses finds a library for those that have none yet.
func (r *reader) placeClasses() {
	for _, c := range r.all {
		if known := knownLibraryOf(c.name); known != "" && c.source == nil && (c.library == "" || r.isWasm && isSDK(known)) {
			c.library = known
		}
	}
	ordered := slices.DeleteFunc(slices.Clone(r.all), func(c *class) bool { return c.order == 0 })
	slices.SortFunc(ordered, func(a, b *class) int { return cmp.Compare(a.order, b.order) })
	last := -1
	for i, c := range ordered {
		if c.library == "" {
			continue
		}
		for _, between := range ordered[last+1 : i] {
			if last >= 0 && (!between.isUnmapped || len(r.build.Functions) == 0) {
				between.library = r.libraryBetween(ordered[last].library, c.library)
				between.isGuessed = true
			}
		}
		last = i
	}
	for _, c := range r.all {
		switch {
		case c.library == "" && c.objects > 0 && (c.isUnmapped || len(r.build.Functions) == 0):
			// Without a map, all that is not known to be the SDK's may be the program's.
			c.library = r.compiled.Class(c.example).Library
		case c.source == nil && r.sources.isComplete && (c.library == "" || c.isGuessed):
			c.library = "dart:_internal"
			c.isGuessed = false
		case c.source == nil && c.isGuessed && r.isWasm && r.sources.hasPackage[packageOf(c.library)]:
			c.library = unknownLibrary
		case c.library == "":
			c.library = unknownLibrary
			c.isGuessed = true
		}
	}
}

// unknownLibrary is that of a class which may be anybody's.
const unknownLibrary = "(unknown library)"

// libraryBetween guesses that of a class which the compiler has put between two others, or "". dart2js goes by
// library. dart2wasm goes by superclass first, so that there the neighbours tell at most the package.
func (r *reader) libraryBetween(before, after string) string {
	switch pkg := dartmodel.PackageOf(before); {
	case before == after && !r.isWasm, isSDK(before) && isSDK(after):
		return before
	case pkg != "" && pkg == dartmodel.PackageOf(after):
		return "package:" + pkg + "/"
	}
	return ""
}

func isSDK(library string) bool { return dartmodel.IsSDK(library) }

// isEngine is for the libraries of Flutter's engine. They come with the SDK, but are a framework's and no mere plumbing.
func isEngine(library string) bool {
	return slices.Contains([]string{"dart:ui", "dart:ui_web", "dart:_engine", "dart:_skwasm_impl", "dart:_web_locale_keymap"}, library)
}

// publishClasses describes the classes in the graph, and gives each object the role of its class.
func (r *reader) publishClasses() {
	for _, c := range r.all {
		described := &r.g.Classes()[c.id]
		described.Name = c.name
		described.Library = c.library
		described.Package = packageOf(c.library)
		described.Origin = hs.OriginApp
		described.Kind = r.compiled.Class(c.example).Kind
		r.hostClasses[c.id] = r.compiled.ClassID(c.example)
		c.isEnum = c.is("_Enum")
		c.listAllFields()
		c.listsMethods = !slices.ContainsFunc(c.lineage(), func(one *class) bool { return one.source == nil && one.name != "Object" })
		if isSDK(c.library) && !isEngine(c.library) {
			described.Origin = hs.OriginSDK
			c.role = cmp.Or(r.sdkRole(c), c.role)
		}
		switch c.role {
		case roleClosure, roleTimer:
			// As on the VM, a closure is plumbing, whoever has written its function.
			described.Origin = hs.OriginSDK
		case roleScope, roleStore, roleInternal:
			described.Origin = hs.OriginRuntime
		case roleList, roleQueue:
			described.Kind = hs.KindList
		case roleMap:
			described.Kind = hs.KindMap
		case roleSet:
			described.Kind = hs.KindSet
		case roleBoxed:
			if c.name != wasmString {
				described.Kind = hs.KindScalar
			}
		default:
		}
	}
	for id := range r.g.Classes() {
		// With the statics among the roots, V8's objects for a module lead to nothing but code, constants and types.
		if described := &r.g.Classes()[id]; described.Origin == hs.OriginRuntime && strings.HasPrefix(described.Name, "system / ") && strings.Contains(described.Name, "Wasm") {
			described.Origin = hs.OriginMetadata
		}
	}
	r.eachObject(func(o hs.ObjectID, c *class) { r.roles[o] = c.role })
}

// sdkRole is the role of a class of the SDK, or roleNone if that reads like any other.
func (r *reader) sdkRole(c *class) role {
	switch name := c.name; {
	case name == "Rti", c.is("_Type") && r.isWasm:
		return roleType
	case name == "_Future":
		return roleFuture
	case name == "_FutureListener":
		return roleListener
	case name == "_AsyncSuspendState", name == "_wrapJsFunctionForAsync_closure":
		return roleSuspended
	case c.is("_Timer"):
		return roleTimer
	case name == "ListQueue":
		return roleQueue
	case strings.HasPrefix(name, "_Record_"), strings.HasPrefix(name, "Record_"):
		return roleRecord
	case c.is("_HashMap", "DefaultMap", "SplayTreeMap"):
		return roleMap
	case c.is("_HashSet", "DefaultSet", "SplayTreeSet"):
		return roleSet
	case c.is("WasmListBase"):
		return roleList
	case r.compiled.Class(c.example).Kind.IsCollection():
		return roleHosted
	case c.is("_HashMapEntry", "_HashSetEntry", "_SplayTreeNode"):
		return roleEntry
	case name == wasmString, r.isWasm && slices.Contains(boxes, name):
		return roleBoxed
	}
	return roleNone
}

// packageOf is a library's as Class.Package has it.
func packageOf(library string) string {
	if name := dartmodel.PackageOf(library); name != "" {
		return "package:" + name
	}
	return library
}
