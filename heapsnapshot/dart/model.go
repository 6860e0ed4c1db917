package dart

// This file has what package dartmodel asks of the VM's heap.

import (
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var dartRoles = map[role]hs.DartRole{
	roleNull: hs.DartNull, roleRecord: hs.DartRecord, roleClosure: hs.DartClosure, roleContext: hs.DartScope,
	roleSuspendState: hs.DartSuspendedCall, roleFuture: hs.DartFuture, roleArray: hs.DartArray,
	roleGrowable: hs.DartGrowable, roleLinked: hs.DartGrowable, roleQueue: hs.DartGrowable, roleHashed: hs.DartGrowable,
	roleTypedData: hs.DartTypedData, roleView: hs.DartView, roleFinalizerEntry: hs.DartFinalizerEntry,
}

// DartRole implements heapsnapshot.DartObjects.
func (r *runtime) DartRole(class hs.ClassID) hs.DartRole { return dartRoles[r.layouts[class].role] }

// HasField implements heapsnapshot.DartObjects.
func (r *runtime) HasField(class hs.ClassID, name string) bool {
	fields := r.g.Fields()
	return slices.ContainsFunc(r.g.Classes()[class].Fields, func(id hs.FieldID) bool { return fields[id].Name == name })
}

// Inherits implements heapsnapshot.DartObjects. A subclass has the fields of its base first, and in their order.
func (r *runtime) Inherits(class, base hs.ClassID) bool {
	g := r.g
	own, inherited := g.Classes()[class].Fields, g.Classes()[base].Fields
	isSame := func(a, b hs.FieldID) bool { return g.Field(a).Name == g.Field(b).Name }
	return len(own) >= len(inherited) && slices.EqualFunc(own[:len(inherited)], inherited, isSame)
}

// FunctionOf implements heapsnapshot.DartObjects.
func (r *runtime) FunctionOf(o hs.ObjectID) hs.ObjectID {
	if r.role(o) == roleSuspendState {
		return r.g.Follow(r.g.Target(o, suspendedCode), "owner_")
	}
	return r.SharedCode(o)
}

// TimerHandle implements heapsnapshot.DartObjects.
func (r *runtime) TimerHandle(hs.ObjectID) hs.ObjectID { return hs.None }

// Receiver implements heapsnapshot.DartObjects.
func (r *runtime) Receiver(closure hs.ObjectID) hs.ObjectID {
	if r.role(closure) != roleClosure || r.role(r.store(closure)) == roleContext {
		return hs.None
	}
	return r.store(closure)
}

// DeclaredClasses implements heapsnapshot.DartObjects.
func (r *runtime) DeclaredClasses() iter.Seq2[string, string] {
	return func(yield func(name, library string) bool) {
		for _, class := range r.classObjects {
			if !yield(r.g.Value(class).Text, r.g.Value(r.g.Follow(class, "library_")).Text) {
				return
			}
		}
	}
}

// Omissions implements heapsnapshot.DartObjects.
func (r *runtime) Omissions() (lacks hs.DartOmissions) {
	if r.omitsIntegers {
		lacks.Integers = "Dart 2 leaves small integers out of its snapshots"
	}
	if r.omitsIntegers && !r.hasRole(roleSuspendState) {
		lacks.SuspendedCalls = "Dart 2.17 does not mark suspended calls"
	}
	return lacks
}

// IsSuspended implements heapsnapshot.DartObjects. The state of a call that is running has no frame.
func (r *runtime) IsSuspended(call hs.ObjectID) bool { return len(r.g.Refs(call)) > suspendedCode }

// Slots implements heapsnapshot.DartLayout.
func (r *runtime) Slots(array hs.ObjectID) []hs.Ref { return r.elements(array) }

// View implements heapsnapshot.DartLayout.
func (r *runtime) View(o hs.ObjectID) (buffer hs.ObjectID, shownBytes int64) {
	length, _ := r.Length(o)
	return r.g.Target(o, viewBacking), length * r.layout(o).width
}

// Storage implements heapsnapshot.DartLayout. It doubles when it is full, and a table of buckets when it is three quarters full.
func (r *runtime) Storage(o hs.ObjectID, atLeast int64) (s hs.DartStorage) {
	g, l := r.g, r.layout(o)
	if l.role == roleNone {
		buffer := g.Follow(o, "_buffer")
		s.Capacity, _ = r.Length(buffer)
		s.Bytes = g.Bytes(buffer)
	} else {
		s.Capacity = r.capacity(r.store(o))
		s.Bytes = g.Bytes(r.store(o)) + g.Bytes(g.Target(o, l.index))
	}
	if l.role == roleLinked && l.kind == hs.KindMap {
		s.Capacity /= 2
	}
	s.Fewest = s.Capacity / 2
	if l.role == roleHashed {
		s.Fewest = s.Capacity / 4
	}
	s.Used = s.Capacity
	switch {
	case s.Bytes < atLeast:
	case l.role != roleNone:
		s.Used, _ = r.Length(o)
	default:
		if used, known := r.intField(o, "_length"); known {
			s.Used = used
		}
	}
	return s
}

// OuterScope implements heapsnapshot.DartLayout.
func (r *runtime) OuterScope(o hs.ObjectID) hs.ObjectID {
	if r.role(o) == roleClosure {
		return r.store(o)
	}
	return r.g.Target(o, 0)
}

// FinalizerEntry implements heapsnapshot.DartLayout.
func (r *runtime) FinalizerEntry(entry hs.ObjectID) (watched, token hs.ObjectID) {
	return r.g.Target(entry, valueOfEntry), r.g.Target(entry, tokenOfEntry)
}

// Frames implements heapsnapshot.DartLayout.
func (r *runtime) Frames(stackTrace hs.ObjectID) (stack []hs.Code) {
	for _, frame := range r.elements(r.g.Follow(stackTrace, "code_array_")) {
		if code := r.codeNames(frame.Target()).code; code.Member != "" {
			stack = append(stack, code)
		}
	}
	return stack
}
