// Package heapsnapshot holds a heap as an immutable object graph, and sets of
// its objects. The decoders that make graphs and the analyses that read them are
// its sub-packages.
package heapsnapshot

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// ObjectID numbers the objects of one graph, from Root to Graph.Len.
type ObjectID uint32

const (
	// None is no object: an unboxed field, or one that the file leaves out.
	None ObjectID = 0
	// Root is the object from which all that is alive can be reached.
	Root ObjectID = 1
)

// The limits of a graph.
const (
	MaxObjects    = 1<<30 - 1
	MaxReferences = 1<<32 - 1
	// MaxHeapBytes bounds the sum of all sizes, so that no total overflows.
	MaxHeapBytes = 1 << 56
)

// Info holds what a file says about the snapshot as a whole.
type Info struct {
	// Runtime names the kind of heap, such as "Dart".
	Runtime string
	// Name is the isolate or page that was dumped, if known.
	Name string
	// Run holds marks that stay the same within one run of a program and
	// differ between runs. It is empty if the file has none.
	Run []string
	// IdentitiesAreIDs says that every object has a unique identity, which is
	// also the number that users know it by.
	IdentitiesAreIDs bool
	// Numbering differs between two snapshots of one run if the runtime gave out those
	// identities anew in between. It is "" if the file does not say.
	Numbering string
	// Taken is zero unless the file says when it was.
	Taken time.Time
	// NoValues says that the file lacks the text of strings, numbers and lengths.
	NoValues bool
	// NoStack says that the file lacks stack frames, so that locals look dead.
	NoStack bool
	// NoFrames says that the file has the stack's slots, but does not mark where
	// a call begins. Locals are then alive, but cannot be told from native handles.
	NoFrames bool
	// Obfuscated says that the compiler renamed classes and members, the SDK's too.
	Obfuscated bool
	// Minified says that the heap has a web build of Dart whose classes lack their names.
	Minified bool
	// FlutterWeb says that the heap is that of a Flutter app in a browser.
	FlutterWeb bool
	// DebugWeb says that the heap has a debug build of Dart for the web, which reads as JavaScript.
	DebugWeb bool
	// WebBuild is nil unless Dart's objects were read out of a heap of V8.
	WebBuild *WebBuildInfo
	// UnownedExternalBytes is the native memory that the file counts in its header
	// but charges to no object. It is in no other total, and part of it may
	// belong to dead objects.
	UnownedExternalBytes int64
}

// Graph is one snapshot. It is safe for concurrent use, and does not depend on
// the file that it came from. The slices that it returns must not be changed.
type Graph struct {
	info    Info
	runtime Runtime
	// capabilities is those of runtime.
	capabilities Capabilities
	classes      []Class
	fields       []Field
	// original is nil unless Redacted made this graph of it.
	original *Graph
	// sharedWith is nil unless this graph is a twin. It then keeps the shared indexes of both.
	sharedWith *Graph
	// compiled is nil unless Revise made this graph of it.
	compiled *Graph

	// One entry per object, and an unused one for None.
	class    narrowColumn
	bytes    narrowColumn
	value    []valueHandle
	identity []uint32
	// The references of o are refs[firstRef[o]:firstRef[o+1]].
	firstRef []uint32
	refs     []Ref
	// refFields names each reference, in runtimes whose classes have no fixed fields.
	refFields []FieldID

	values     valueArena
	external   map[ObjectID]int64
	ephemerons []Ephemeron
	// onceStrong is the places in refs that are strong in the graph AsReleased, though not in this one.
	onceStrong []int

	totalBytes int64
	// fillIdentities makes identity complete. It does its work once.
	fillIdentities func()

	// byIdentity has all objects in the order of their identities. The first Lookup
	// that needs it makes it.
	byIdentity     []ObjectID
	sortIdentities sync.Once

	indexes sync.Map
	// memoryGuard is nil unless GuardMemory has set one.
	memoryGuard func(bytes int64) error
}

// twin is a graph with the same columns, for its maker to read in another way.
func (g *Graph) twin() *Graph {
	return &Graph{
		sharedWith: g, info: g.info, runtime: g.runtime, capabilities: g.capabilities, classes: g.classes, fields: g.fields,
		class: g.class, bytes: g.bytes, value: g.value, identity: g.identity, firstRef: g.firstRef, refs: g.refs, refFields: g.refFields,
		values: g.values, external: g.external, ephemerons: g.ephemerons,
		totalBytes: g.totalBytes, fillIdentities: g.fillIdentities, memoryGuard: g.memoryGuard,
	}
}

// Info describes the snapshot.
func (g *Graph) Info() Info { return g.info }

// Runtime tells what the objects mean.
func (g *Graph) Runtime() Runtime { return g.runtime }

// Len is the number of objects, which is also the highest ObjectID.
func (g *Graph) Len() int { return len(g.value) - 1 }

// TotalBytes is the size of all objects, live and dead.
func (g *Graph) TotalBytes() int64 { return g.totalBytes }

// RefCount is the number of references of all objects.
func (g *Graph) RefCount() int { return len(g.refs) }

// Classes lists the classes by ClassID.
func (g *Graph) Classes() []Class { return g.classes }

// ClassID is the index of o's class in Classes.
func (g *Graph) ClassID(o ObjectID) ClassID { return ClassID(g.class.at(o)) }

// Class is o's class.
func (g *Graph) Class(o ObjectID) *Class { return &g.classes[g.class.at(o)] }

// Bytes is o's shallow size plus its external bytes.
func (g *Graph) Bytes(o ObjectID) int64 { return g.bytes.at(o) }

// ExternalBytes is the part of Bytes that lies outside the managed heap.
func (g *Graph) ExternalBytes(o ObjectID) int64 { return g.external[o] }

// ExternalBytesOf sums ExternalBytes over a set.
func (g *Graph) ExternalBytesOf(set Set) (sum int64) {
	for o, bytes := range g.external {
		if set.Has(o) {
			sum += bytes
		}
	}
	return sum
}

// Identity is a number that o keeps through one run of the program, or 0 if it
// has none. Unless Info.IdentitiesAreIDs, two objects can share one.
func (g *Graph) Identity(o ObjectID) uint32 {
	g.fillIdentities()
	return g.identity[o]
}

// Identities is Identity for all objects, by id. It must not be changed.
func (g *Graph) Identities() []uint32 {
	g.fillIdentities()
	return g.identity
}

// PublicID is the number that users see for o, and type after "@".
func (g *Graph) PublicID(o ObjectID) uint32 {
	if g.info.IdentitiesAreIDs {
		return g.identity[o]
	}
	return uint32(o)
}

// Lookup is the object with a PublicID, or None.
func (g *Graph) Lookup(id uint32) ObjectID {
	if g.info.IdentitiesAreIDs {
		return g.lookupIdentity(id)
	}
	if int64(id) > int64(g.Len()) {
		return None
	}
	return ObjectID(id)
}

// lookupIdentity finds the first object with an identity, by binary search.
func (g *Graph) lookupIdentity(id uint32) ObjectID {
	g.sortIdentities.Do(func() { g.byIdentity = sortedByKey(g.identity) })
	i, found := slices.BinarySearchFunc(g.byIdentity, id, func(o ObjectID, id uint32) int {
		return cmp.Compare(g.identity[o], id)
	})
	if !found {
		return None
	}
	return g.byIdentity[i]
}

// sortedByKey lists the objects in the order of their keys. It is a radix sort,
// since comparing millions of them would hold up the first look-up for seconds.
func sortedByKey(keys []uint32) []ObjectID {
	const digitBits = 16
	const digitMask = 1<<digitBits - 1
	objects := make([]ObjectID, len(keys)-1)
	for i := range objects {
		objects[i] = ObjectID(i + 1)
	}
	sorted := make([]ObjectID, len(objects))
	for shift := 0; shift < 32; shift += digitBits {
		starts := make([]int, digitMask+2)
		for _, key := range keys[1:] {
			starts[key>>shift&digitMask+1]++
		}
		for digit := range digitMask {
			starts[digit+1] += starts[digit]
		}
		for _, o := range objects {
			digit := keys[o] >> shift & digitMask
			sorted[starts[digit]] = o
			starts[digit]++
		}
		objects, sorted = sorted, objects
	}
	return objects
}
