package dart

import (
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// runtime implements heapsnapshot.Runtime. It trusts no layout: a slot that is
// missing reads as None, which has no class, no value and no references.
type runtime struct {
	g           *hs.Graph
	layouts     []layout
	lengthsLost bool
	// integers holds the small integers whose values could be worked out in a
	// file that has none.
	integers map[hs.ObjectID]int64
	// omitsIntegers says that the file has no reference where a small integer is.
	omitsIntegers bool
	// unmarked is Info.NoFrames.
	unmarked bool
	isolates map[hs.ObjectID]*isolate
	// sdkStatics says which slots of an isolate are the SDK's static fields.
	sdkStatics []bool
	// staticFields has the Field object of each static, by slot, where that is known.
	staticFields []hs.ObjectID
	// misnamed holds, by slot, the doubtful names that the file gave to static fields.
	misnamed map[int]hs.Field
	// classObjects is the VM's descriptions of classes.
	classObjects []hs.ObjectID
	// hierarchy is read on first use. It is nil if the file has none.
	hierarchy func() *hierarchy
	// packages is worked out on first use too.
	packages func() *packages
	// So are the table of the names of records' fields, and the type parameters by class.
	recordNames    func() hs.ObjectID
	typeParameters func() []typeRange
	// functions maps a Function to its *functionNames.
	functions *sync.Map
	// spelledTypes maps a typeUse to its spelling.
	spelledTypes *sync.Map
	// queueHeads maps a queue that does not state its head to the one worked out.
	queueHeads *sync.Map

	// The rest comes from notes. variableAt has one more than an index into variables.
	declared    map[qualifiedName]declared
	staticLines map[staticName]sites.Location
	variables   []sites.Variable
	variableAt  map[place]int
	traces      hs.Traces
}

func newRuntime(g *hs.Graph, info *hs.Info, d *decoder) *runtime {
	r := &runtime{g: g, layouts: d.layouts, lengthsLost: d.lengthsLost, functions: &sync.Map{}, spelledTypes: &sync.Map{}, queueHeads: &sync.Map{}}
	if info.NoValues {
		r.deriveIntegers()
	}
	r.readIsolates(info, d)
	r.detectFeatures(info)
	r.classObjects = d.classObjects
	r.hierarchy = sync.OnceValue(r.readHierarchy)
	r.packages = sync.OnceValue(r.readPackages)
	r.recordNames = sync.OnceValue(r.findRecordNames)
	r.typeParameters = sync.OnceValue(r.readTypeParameters)
	return r
}

func (r *runtime) layout(o hs.ObjectID) *layout { return &r.layouts[r.g.ClassID(o)] }

func (r *runtime) role(o hs.ObjectID) role { return r.layout(o).role }

// store is the array, node or context in which o keeps its contents.
func (r *runtime) store(o hs.ObjectID) hs.ObjectID { return r.g.Target(o, r.storeSlot(o)) }

// storeSlot is the slot of o's store, or -1.
func (r *runtime) storeSlot(o hs.ObjectID) int {
	l := r.layout(o)
	if !l.storeIsLast {
		return l.store
	}
	last := len(r.g.Refs(o)) - 1
	if last < l.store || r.role(r.g.Target(o, last)) == roleTypeArguments {
		return -1
	}
	return last
}

func (r *runtime) isNull(o hs.ObjectID) bool { return r.role(o) == roleNull }

// integer is the value of o, if it is an integer that the file reveals.
func (r *runtime) integer(o hs.ObjectID) (int64, bool) {
	if v := r.g.Value(o); v.Type == hs.ValueInt {
		return v.Int, true
	}
	n, ok := r.integers[o]
	return n, ok
}

func (r *runtime) intField(o hs.ObjectID, field string) (int64, bool) {
	return r.integer(r.g.Follow(o, field))
}

// deriveIntegers recovers integers from a DevTools export. Equal integers are
// one object, and each array points to its length, which its references reveal.
func (r *runtime) deriveIntegers() {
	r.integers = map[hs.ObjectID]int64{}
	for o := hs.Root; int(o) <= r.g.Len(); o++ {
		if r.role(o) != roleArray {
			continue
		}
		if length := r.g.Target(o, firstElement-1); r.role(length) == roleSmi {
			r.integers[length] = r.capacity(o)
		}
	}
}

// elements lists all slots of an array, used or not.
func (r *runtime) elements(array hs.ObjectID) []hs.Ref {
	if refs := r.g.Refs(array); r.role(array) == roleArray && len(refs) > firstElement {
		return refs[firstElement:]
	}
	return nil
}

func (r *runtime) capacity(array hs.ObjectID) int64 { return int64(len(r.elements(array))) }

// IsPart implements heapsnapshot.Runtime.
func (r *runtime) IsPart(owner, o hs.ObjectID) bool {
	// Most owners have no parts, and are spared a look at o, which is seldom in the cache.
	switch l := r.layout(owner); l.role {
	case roleRoot:
		return r.role(o) == roleRootSlice || r.role(o) == roleIsolate
	case roleGrowable, roleQueue:
		return r.isStore(owner, o)
	case roleLinked:
		return r.isStore(owner, o) || o == r.g.Target(owner, l.index) && r.role(o) == roleTypedData
	case roleHashed:
		return r.role(o) == roleHashEntry || r.isStore(owner, o)
	case roleSplay:
		return r.role(o) == roleSplayNode
	case roleExpando:
		return r.role(o) == roleWeakProperty || r.isStore(owner, o)
	case roleClosure, roleContext:
		return r.role(o) == roleContext
	case roleFuture:
		return r.role(o) == roleFutureListener || r.resumes(o) || r.role(o) == roleClosure && r.resumes(r.store(o))
	default:
		return false
	}
}

// MayHaveParts is one of the Capabilities. It rules out the commonest owners for which IsPart is always false.
func (r *runtime) MayHaveParts(owner hs.ObjectID) bool {
	role := r.role(owner)
	return role != roleNone && role != roleArray
}

func (r *runtime) isStore(owner, o hs.ObjectID) bool {
	return r.role(o) == roleArray && o == r.store(owner)
}

// resumes reports whether o is the context of the callbacks that an await
// leaves on a future. No code of the program can capture a _SuspendState.
func (r *runtime) resumes(o hs.ObjectID) bool {
	return r.role(o) == roleContext &&
		(r.role(r.g.Target(o, 1)) == roleSuspendState || r.role(r.g.Target(o, 2)) == roleSuspendState)
}
