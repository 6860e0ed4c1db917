package dartweb

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// role is how an object reads. It starts as that of its class.
type role uint8

const (
	// roleNone is for what is not Dart's.
	roleNone role = iota
	roleObject
	roleRecord
	roleTimer
	// roleHosted is a collection of dart2js that the decoder reads.
	roleHosted
	// roleType is a type at run time, and roleInternal anything else of the compiler's that holds no data.
	roleType
	roleInternal
	// roleNumber is what V8 makes up for a field of WebAssembly, and roleBoxed an object for a string or a number there.
	roleNumber
	roleBoxed
	roleStatics
	// roleProgram is the scope of a script of dart2js. Each of its functions leads there, but it is no part of any.
	roleProgram

	roleClosure
	roleScope
	roleSuspended
	// roleFrame is a function of JavaScript or its variables, in a suspended call.
	roleFrame
	roleFuture
	roleListener
	roleAwaitCallback

	roleList
	roleQueue
	roleMap
	roleSet
	// roleTable is a list behind another collection, and roleStore an array behind either.
	roleTable
	roleStore
	// roleIndex is an object of JavaScript whose properties are entries, and roleEntry one entry that is an object of its own.
	roleIndex
	roleEntry
	// roleKeys is the list that dart2js keeps of a hash table's keys, once something has gone through them.
	roleKeys
)

func (r role) isCollection() bool { return r >= roleList && r <= roleSet }

// runtime implements heapsnapshot.Runtime. What is not Dart's, it leaves to the host.
type runtime struct {
	// g is the revised graph, and host the runtime of the compiled one.
	g, compiled *hs.Graph
	host        hs.Runtime
	isWasm      bool
	// scripts has those that dart2js wrote, each with the number of its deferred part. The main one has 0.
	scripts map[string]int
	build   *hs.WebBuild
	// paths has where each file of the build was found, or "".
	paths []string
	// downloaded has the packages that pub has fetched.
	downloaded map[string]bool

	// roles is by object. classes, which has nil for the host's, and hostClasses are by ClassID.
	roles       []role
	classes     []*class
	hostClasses []hs.ClassID
	nullClass   hs.ClassID
	functions   map[hs.ObjectID]*function
	// staticsHolder has all statics of dart2js, and those that dart2wasm does not put into tables.
	staticsHolder hs.ObjectID
	statics       map[reference]static
}

type reference struct {
	holder hs.ObjectID
	slot   int
}

func newRuntime(g, compiled *hs.Graph, build *hs.WebBuild) *runtime {
	r := &runtime{
		g: g, compiled: compiled, host: compiled.Runtime(), build: build, roles: make([]role, g.Len()+1),
		classes: make([]*class, len(g.Classes())), functions: map[hs.ObjectID]*function{}, statics: map[reference]static{},
	}
	if build == nil {
		r.build = &hs.WebBuild{}
	}
	for id := range g.Classes() {
		r.hostClasses = append(r.hostClasses, hs.ClassID(id))
	}
	return r
}

func (r *runtime) isScript(library string) bool {
	_, isOfProgram := r.scripts[library]
	return isOfProgram
}

// classOf is o's class in the Dart program, or nil.
func (r *runtime) classOf(o hs.ObjectID) *class { return r.classes[r.g.ClassID(o)] }

// isNull reports whether o is null, or dart2js's mark for a late field that is not set.
func (r *runtime) isNull(o hs.ObjectID) bool {
	return o == r.staticsHolder || r.g.Value(o).Type == hs.ValueNull
}

// fileOf is the file that a place lies in. It is nil for the zero place, and for one that a damaged build has.
func (r *runtime) fileOf(place hs.WebPlace) *hs.WebFile {
	if place.Line <= 0 || place.File < 0 || place.File >= len(r.build.Files) {
		return nil
	}
	return &r.build.Files[place.File]
}

// IsPart implements heapsnapshot.Runtime.
func (r *runtime) IsPart(owner, o hs.ObjectID) bool {
	return r.isDartPart(owner, o) || r.roles[o] != roleProgram && r.host.IsPart(owner, o)
}

func (r *runtime) isDartPart(owner, o hs.ObjectID) bool {
	if owner == hs.Root {
		return r.roles[o] == roleStatics
	}
	switch whole, part := r.roles[owner], r.roles[o]; whole {
	case roleClosure, roleScope, roleTimer:
		return part == roleScope
	case roleSuspended:
		return part == roleScope || part == roleFrame
	case roleFuture:
		return part == roleListener || part == roleAwaitCallback || part == roleScope
	case roleList, roleTable, roleRecord:
		return part == roleStore
	case roleQueue, roleMap, roleSet:
		return part >= roleTable
	default:
		return false
	}
}

// Length implements heapsnapshot.Runtime.
func (r *runtime) Length(o hs.ObjectID) (int64, hs.Certainty) {
	switch role := r.roles[o]; {
	case role == roleBoxed && r.wrapped(o) != hs.None:
		return r.host.Length(r.wrapped(o))
	case role == roleList && r.g.Value(r.g.Follow(o, "_length")).Type == hs.ValueInt:
		return r.g.Value(r.g.Follow(o, "_length")).Int, hs.Exact
	case !role.isCollection():
		return r.host.Length(o)
	}
	var count int64
	for m := range r.g.Members(o) {
		if m.Kind == hs.LinkElement || m.Kind == hs.LinkValue || m.Kind == hs.LinkMember {
			count++
		}
	}
	// V8 can leave out an entry that is a number, and a null may be an element.
	return count, hs.Estimated
}

// wrapped is the string of JavaScript in one of dart2wasm, or None.
func (r *runtime) wrapped(o hs.ObjectID) hs.ObjectID {
	for _, ref := range r.g.Refs(o) {
		if r.g.Class(ref.Target()).Kind == hs.KindString {
			return ref.Target()
		}
	}
	return hs.None
}

// unwrapped is the string of JavaScript for one of dart2wasm, and any other object itself.
func (r *runtime) unwrapped(o hs.ObjectID) hs.ObjectID {
	if r.roles[o] == roleBoxed {
		return cmp.Or(r.wrapped(o), o)
	}
	return o
}

var (
	boxTitles  = map[string]string{wasmString: "String", "BoxedInt": "int", "BoxedDouble": "double", "BoxedBool": "bool"}
	kindTitles = map[hs.Kind]string{hs.KindList: "List", hs.KindMap: "Map", hs.KindSet: "Set"}
	typedLists = strings.NewReplacer("U", "Uint", "I", "Int", "F", "Float", "_", "")
)

// Title implements heapsnapshot.Runtime.
func (r *runtime) Title(o hs.ObjectID) string {
	described := r.g.Class(o)
	switch role := r.roles[o]; {
	case r.functions[o] != nil:
		return r.functions[o].code.Title
	case role == roleTimer:
		return "_Timer"
	case role == roleBoxed:
		return boxTitles[described.Name]
	case role == roleStatics:
		return "Dart statics"
	case role == roleScope:
		return "Context"
	case role == roleRecord:
		return "Record"
	case role == roleNumber:
		return "Number"
	case role != roleQueue && !strings.HasPrefix(described.Name, "Splay") && role != roleNone && described.Kind.IsCollection(), role == roleNone && r.isDartList(o):
		return kindTitles[described.Kind]
	case !r.isWasm && described.Kind == hs.KindBytes && strings.HasSuffix(described.Name, "Array"):
		return strings.TrimSuffix(described.Name, "Array") + "List" // dart2js's typed lists are JavaScript's typed arrays.
	case role == roleNone && r.g.ClassID(o) != r.nullClass:
		return r.host.Title(o)
	case r.isWasm:
		if _, _, isTyped := TypedList(strings.TrimPrefix(described.Name, "_")); isTyped {
			return typedLists.Replace(described.Name)
		}
	}
	return described.Name
}

// isDartList reports whether o is an array of JavaScript to which dart2js has given a type.
func (r *runtime) isDartList(o hs.ObjectID) bool {
	return r.g.Class(o).Kind == hs.KindList && !r.isWasm && r.g.Follow(o, "<symbol $ti>") != hs.None
}
