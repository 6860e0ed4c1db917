// Package dartmodel reads the objects of a Dart program in the terms of its source, whatever
// compiled it. The rules, the recognisers and the detectors for Dart stand on it, and so know no decoder.
//
// A decoder gives fields their source names in the graph, lists subtypes through Graph.Subtypes and
// what collections hold through Graph.Members, and implements Host for the rest. What only some
// heaps show is in Layout.
package dartmodel

import (
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Host is a heapsnapshot.Runtime whose heaps can have the objects of a Dart program.
type Host interface {
	// DartObjects is nil for a heap that has none.
	DartObjects() Source
}

// Source reads those objects.
type Source interface {
	hs.Values
	hs.Program
	// DartRole is the role of a class that the compiler or the runtime implements in its own way. The
	// model knows those that are the same Dart code everywhere, so for them it is Other.
	DartRole(class hs.ClassID) Role
	// HasField reports whether a class declares or inherits a field.
	HasField(class hs.ClassID, name string) bool
	// Inherits reports whether a class seems to extend another that has fields, even in a snapshot without a hierarchy.
	Inherits(class, base hs.ClassID) bool
	// FunctionOf is an object that all closures or suspended calls of one function share, or None.
	FunctionOf(o hs.ObjectID) hs.ObjectID
	// IsSuspended reports whether a SuspendedCall is waiting, and not running just now.
	IsSuspended(call hs.ObjectID) bool
	// Receiver is the object that a tear-off was torn from, or None.
	Receiver(closure hs.ObjectID) hs.ObjectID
	// DeclaredClasses yields the name and the library of each class as its functions have them, if
	// the snapshot describes the code. That can differ from how its objects have them.
	DeclaredClasses() iter.Seq2[string, string]
	// Omissions says what the snapshot leaves out.
	Omissions() Omissions
}

// Omissions has, for each thing that a snapshot lacks, the reason as a sentence. The others are "".
type Omissions struct{ Integers, SuspendedCalls string }

// Layout is a Source that shows how its objects lie in memory, as the VM does.
type Layout interface {
	// Slots is all that an Array has, used or not.
	Slots(array hs.ObjectID) []hs.Ref
	// View is the buffer behind a View, and how many bytes of that it shows.
	View(o hs.ObjectID) (buffer hs.ObjectID, shownBytes int64)
	// Storage describes that of a Growable or a BytesBuilder. Below atLeast bytes, it counts as full.
	Storage(o hs.ObjectID, atLeast int64) Storage
	// OuterScope is the Scope that a closure or another Scope was made in. Without one, it is anything else.
	OuterScope(o hs.ObjectID) hs.ObjectID
	// IdleName names the variable through which a closure holds a value that it does not use, or is "".
	IdleName(ctx context.Context, closure, value hs.ObjectID) string
	// FinalizerEntry is what the object of that role watches, and the token that it holds.
	FinalizerEntry(entry hs.ObjectID) (watched, token hs.ObjectID)
	// MessageFor reports whether a reference parks a message, and names the isolate that it is likely for.
	MessageFor(link hs.Link, target hs.ObjectID) (isolate string, isMessage bool)
	// NativeMemory shares out the external bytes that the file charges to no object.
	NativeMemory(ctx context.Context, among hs.Set, charge func(o hs.ObjectID, bytes int64)) error
	// Frames lists the functions of a StackTrace, innermost first.
	Frames(stackTrace hs.ObjectID) []hs.Code
}

// Storage is the room that a collection has.
type Storage struct {
	// Used and Capacity count elements or bytes. Fewest is what Used is at the least if the storage has just grown.
	Used, Capacity, Fewest int64
	Bytes                  int64
}

// Role is what the objects of a class are to a Dart programmer.
type Role uint8

// The roles. A Source tells those before Timer.
const (
	Other Role = iota
	Null
	Record
	Closure
	// Scope has the variables that the closures of one block share.
	Scope
	SuspendedCall
	Future
	// Array is a list of fixed length, which may be the storage of another collection.
	Array
	// Growable is a collection with room to spare.
	Growable
	TypedData
	View
	FinalizerEntry

	Timer
	Subscription
	// EventQueue has the events that a stream has not delivered.
	EventQueue
	StringBuffer
	BytesBuilder
)

var sdkRoles = map[string]Role{
	"_Timer": Timer, "_PendingEvents": EventQueue, "_StreamImplEvents": EventQueue,
	"StringBuffer": StringBuffer, "_CopyingBytesBuilder": BytesBuilder,
}

// Heap is the Dart objects of one graph. It is safe for concurrent use.
type Heap struct {
	Source
	// Layout is nil if the heap does not show it.
	Layout Layout
	Graph  *hs.Graph

	roles []Role
}

var index = hs.NewIndex(func(_ context.Context, g *hs.Graph) (*Heap, error) {
	host, ok := g.Runtime().(Host)
	if !ok || host.DartObjects() == nil {
		return nil, nil
	}
	source := host.DartObjects()
	h := &Heap{Source: source, Graph: g, roles: make([]Role, len(g.Classes()))}
	h.Layout, _ = source.(Layout)
	for i, class := range g.Classes() {
		switch id := hs.ClassID(i); {
		case source.DartRole(id) != Other || class.Origin != hs.OriginSDK:
			h.roles[id] = source.DartRole(id)
		case source.HasField(id, "_cancelFuture"):
			h.roles[id] = Subscription
		default:
			h.roles[id] = sdkRoles[class.Name]
		}
	}
	return h, nil
})

// Of is the Dart objects of a graph, or nil if it has none.
func Of(g *hs.Graph) *Heap {
	// Without a context that can end, the index cannot fail.
	h, _ := index.Of(context.Background(), g)
	return h
}

// RoleOf is the role of a class.
func (h *Heap) RoleOf(class hs.ClassID) Role { return h.roles[class] }

// Is reports whether o has a role.
func (h *Heap) Is(o hs.ObjectID, role Role) bool { return h.roles[h.Graph.ClassID(o)] == role }

// IsOfSDK reports whether o is of one of some classes of the SDK.
func (h *Heap) IsOfSDK(o hs.ObjectID, names ...string) bool {
	class := h.Graph.Class(o)
	return class.Origin == hs.OriginSDK && slices.Contains(names, class.Name)
}

// HasFields reports whether a class has all of some fields.
func (h *Heap) HasFields(class hs.ClassID, names ...string) bool {
	for _, name := range names {
		if !h.HasField(class, name) {
			return false
		}
	}
	return true
}

// Get follows fields. It is None where one is missing or null.
func (h *Heap) Get(o hs.ObjectID, fields ...string) hs.ObjectID {
	for _, field := range fields {
		o = h.Graph.Follow(o, field)
	}
	if h.Is(o, Null) {
		return hs.None
	}
	return o
}

// Text is the string that some fields lead to, or "".
func (h *Heap) Text(o hs.ObjectID, fields ...string) string {
	return h.Literal(h.Get(o, fields...)).Text
}

// Integer is the integer that some fields lead to, if the snapshot reveals it.
func (h *Heap) Integer(o hs.ObjectID, fields ...string) (_ int64, isKnown bool) {
	value := h.Literal(h.Get(o, fields...))
	return value.Int, value.Type == hs.ValueInt
}

// IsTrue reports whether a field is known to be true.
func (h *Heap) IsTrue(o hs.ObjectID, field string) bool {
	value := h.Literal(h.Get(o, field))
	return value.Type == hs.ValueBool && value.Int != 0
}

// Elements lists what a list holds, without its nulls.
func (h *Heap) Elements(list hs.ObjectID) (all []hs.ObjectID) {
	for m := range h.Graph.Members(list) {
		if m.Kind == hs.LinkElement && !h.Is(m.Ref.Target(), Null) {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}

// Captured lists the values of the variables that a closure holds.
func (h *Heap) Captured(closure hs.ObjectID) (all []hs.ObjectID) {
	for m := range h.Graph.Members(closure) {
		if m.Kind == hs.LinkCaptured {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}
