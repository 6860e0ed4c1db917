package heapsnapshot

import (
	"context"
	"iter"
)

// DartObjects reads the objects of a Dart program, whatever compiled it. Package dartmodel builds on it.
type DartObjects interface {
	Values
	Program
	// DartRole is the role of a class that the compiler or the runtime implements in its own way. The
	// model knows those that are the same Dart code everywhere, so for them it is DartOther.
	DartRole(class ClassID) DartRole
	// HasField reports whether a class declares or inherits a field.
	HasField(class ClassID, name string) bool
	// Inherits reports whether a class seems to extend another that has fields, even in a snapshot without a hierarchy.
	Inherits(class, base ClassID) bool
	// Declaration is what the snapshot tells of a class's source.
	Declaration(class ClassID) DartDeclaration
	// FunctionOf is an object that all closures or suspended calls of one function share, or None.
	FunctionOf(o ObjectID) ObjectID
	// IsSuspended reports whether a DartSuspendedCall is waiting, and not running just now.
	IsSuspended(call ObjectID) bool
	// Receiver is the object that a tear-off was torn from, or None.
	Receiver(closure ObjectID) ObjectID
	// TimerHandle is what the program was given for a DartTimer, if that is another object, or None.
	TimerHandle(timer ObjectID) ObjectID
	// DeclaredClasses yields the name and the library of each class as its functions have them, if
	// the snapshot describes the code. That can differ from how its objects have them.
	DeclaredClasses() iter.Seq2[string, string]
	// Omissions says what the snapshot leaves out.
	Omissions() DartOmissions
}

// DartDeclaration describes a class. A profile build can lack either part.
type DartDeclaration struct {
	// Supertypes is what it extends, mixes in or implements directly.
	Supertypes []ClassID
	// Methods is those that it declares itself, without getters and setters. ListsMethods says that they are all.
	Methods      []string
	ListsMethods bool
}

// DartOmissions has, for each thing that a snapshot lacks, the reason as a sentence. The others are "".
type DartOmissions struct{ Integers, SuspendedCalls string }

// DartLayout shows how the objects lie in memory, as the VM does.
type DartLayout interface {
	// Slots is all that a DartArray has, used or not.
	Slots(array ObjectID) []Ref
	// View is the buffer behind a DartView, and how many bytes of that it shows.
	View(o ObjectID) (buffer ObjectID, shownBytes int64)
	// Storage describes that of a DartGrowable or a DartBytesBuilder. Below atLeast bytes, it counts as full.
	Storage(o ObjectID, atLeast int64) DartStorage
	// OuterScope is the DartScope that a closure or another DartScope was made in. Without one, it is anything else.
	OuterScope(o ObjectID) ObjectID
	// IdleName names the variable through which a closure holds a value that it does not use, or is "".
	IdleName(ctx context.Context, closure, value ObjectID) string
	// FinalizerEntry is what the object of that role watches, and the token that it holds.
	FinalizerEntry(entry ObjectID) (watched, token ObjectID)
	// MessageFor reports whether a reference parks a message, and names the isolate that it is likely for.
	MessageFor(link Link, target ObjectID) (isolate string, isMessage bool)
	// NativeMemory shares out the external bytes that the file charges to no object.
	NativeMemory(ctx context.Context, among Set, charge func(o ObjectID, bytes int64)) error
	// Frames lists the functions of a StackTrace, innermost first.
	Frames(stackTrace ObjectID) []Code
}

// DartStorage is the room that a collection has.
type DartStorage struct {
	// Used and Capacity count elements or bytes. Fewest is what Used is at the least if the storage has just grown.
	Used, Capacity, Fewest int64
	Bytes                  int64
}

// DartRole is what the objects of a class are to a Dart programmer.
type DartRole uint8

// The roles. A runtime tells those before DartTimer, and package dartmodel the others.
const (
	DartOther DartRole = iota
	DartNull
	DartRecord
	DartClosure
	// DartScope has the variables that the closures of one block share.
	DartScope
	DartSuspendedCall
	DartFuture
	// DartArray is a list of fixed length, which may be the storage of another collection.
	DartArray
	// DartGrowable is a collection with room to spare.
	DartGrowable
	DartTypedData
	DartView
	DartFinalizerEntry

	DartTimer
	DartSubscription
	// DartEventQueue has the events that a stream has not delivered.
	DartEventQueue
	DartStringBuffer
	DartBytesBuilder
)
