package heapsnapshot

import (
	"context"

	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// Capabilities is all that a runtime can offer beyond the methods of Runtime. Each is
// nil if the runtime has no such thing, and shared code then does without it.
type Capabilities struct {
	// Dart and JavaScript read the objects of those languages, for their rules and detectors.
	Dart       DartObjects
	JavaScript JSObjects
	// DartLayout is set besides Dart if the file shows how those objects lie in memory.
	DartLayout DartLayout
	// FindUpkeep adds to the sets of found, which start empty.
	FindUpkeep func(ctx context.Context, live Set, found Upkeep) error

	// Subtypes reads the class hierarchy, as Graph.Subtypes describes.
	Subtypes func(name string) (classes []ClassID, known bool)
	// UnusedClasses lists the classes that have no objects, and are thus not in Graph.Classes.
	UnusedClasses func() []Class
	// Titles spares spelling a title for each object.
	Titles Titles
	// TypeArguments is like "<int>" for an object of one of the program's generic classes, and else "".
	// Runtime.Title leaves them out, since signatures digest that.
	TypeArguments func(o ObjectID) string

	// MayHaveParts is false for an owner of which nothing is a part. It spares asking about each reference.
	MayHaveParts func(owner ObjectID) bool
	// FirstSlot is the slot of part at which owner's contents begin, in a collection
	// that wraps around, such as a ring buffer.
	FirstSlot func(owner, part ObjectID) int
	// Filling is for files that do not list all entries of a collection. It gives the
	// elements and keys of an object that has no length, and the bytes of its unlisted entries.
	Filling func(o ObjectID) (indexed, unlisted int64)
	// Ropes reads text that has not been put together yet.
	Ropes Ropes
	// IsBlob reports whether o stands for bytes that the host keeps outside the heap, and
	// of which the file has no size.
	IsBlob func(o ObjectID) bool

	// IsConstant reports whether o is part of the program's code, and so is never freed.
	IsConstant func(o ObjectID) bool
	// IsWeakTable reports whether the collector drops an entry of o that nothing else
	// holds, although the file has that reference as strong.
	IsWeakTable func(o ObjectID) bool
	// BuiltIns is for a standard library that is ordinary objects, which the program's own
	// lead to, as each JavaScript object leads to its prototype. It gives those that are known
	// to be the engine's, and those that are known to be the program's. Most are in neither.
	BuiltIns func() (builtIn, own Set)
	// ExportLink is a static in place of a link of owner, if that leads to what a module
	// exports. The way through the runtime's tables of modules tells a programmer nothing.
	ExportLink func(owner ObjectID, link Link) (static Link, found bool)
	// Ownership keeps a path from starting at a root that merely happens to be near.
	Ownership Ownership

	// Thread looks up the Thread of a Link. number counts from 1, in the order in which
	// those that are still running were started. id stays the same for as long as the
	// thread runs, but not from one run to the next.
	Thread func(label string) (number int, id string)
	// Stacks lists the threads that were running.
	Stacks func() []Stack
	// Execution tells which code of some libraries has run. It gives nil if the snapshot does not say.
	Execution func(ctx context.Context, isWanted func(library string) bool) (*Execution, error)
	// Workers lists the threads besides the main one.
	Workers func() []Worker
	// EntryPoint is the function that a worker was started with, if a root's link leads to the runtime's copy of one, or None.
	EntryPoint func(link Link, target ObjectID) ObjectID

	// Declarations finds lines of the program's source.
	Declarations Declarations
	// Scripts leads to the files of that source.
	Scripts Scripts
	// Variable looks up the Index of a LinkLocal or a LinkCaptured, which is not 0.
	Variable func(index int) sites.Variable
	// Traces is the traced allocations, or nil if nothing was traced.
	Traces func() Traces

	// NameMayBeData reports whether the name or index of a reference could be the
	// program's data, as a key is, and not a word of its source.
	NameMayBeData func(holder ObjectID, slot int) bool
	// Redact replaces the names of classes, scripts and threads that may be the program's
	// data. It returns nil if the heap has none.
	Redact func() *Redaction

	// Signed reads references as stored signatures digest them, in a runtime that has
	// since learnt to read some better.
	Signed Runtime
	// Misreading is for Graph.AsReleased.
	Misreading func() Misreading
}

// Capabilities is what the graph's runtime offers. It must not be changed.
func (g *Graph) Capabilities() *Capabilities { return &g.capabilities }

// TypeOf is the title of o with all its type arguments, as it is shown.
func (g *Graph) TypeOf(o ObjectID) string {
	if arguments := g.capabilities.TypeArguments; arguments != nil {
		return g.runtime.Title(o) + arguments(o)
	}
	return g.runtime.Title(o)
}

func (g *Graph) setRuntime(runtime Runtime) {
	g.runtime = runtime
	g.capabilities = runtime.Capabilities()
}

// Titles tells when objects of one class have one title.
type Titles interface {
	// TitleVaries reports whether objects of a class can differ in more than their type arguments.
	TitleVaries(class ClassID) bool
	// ShareTypeArguments reports whether two objects of one class have the very same ones.
	ShareTypeArguments(a, b ObjectID) bool
}
