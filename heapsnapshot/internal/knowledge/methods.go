package knowledge

// This file reads off a class's methods how its objects are ended, so that advice names only calls that exist.

import (
	"regexp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// endings is the usual names of a method that ends its object's life, the likeliest first.
var endings = []string{
	"dispose", "close", "onClose", "onDispose", "cancel", "destroy", "unmount", "detach", "disconnect", "unsubscribe", "stop", "release", "shutdown",
}

// Cleanup is a method that ends an object's life.
type Cleanup struct {
	// Call is like "dispose()", or "" if there is none or none is known.
	Call string
	// Declarer is the nearest class that has it, if IsFound in the snapshot.
	Declarer hs.ClassID
	IsFound  bool
}

// CleanupOf is the method that o's lifecycle names, unless its class is known to lack that. Else
// it is one with a usual name, of the nearest class that has any.
func (h *Heap) CleanupOf(o hs.ObjectID) (found Cleanup) {
	var named string
	if kind := life.KindOf(h.g, o); kind != nil {
		named = kind.Cleanup
	}
	methods, isComplete := h.methodsOf(o)
	if i := slices.IndexFunc(methods, func(m dartmodel.Method) bool { return m.Name+"()" == named }); i >= 0 {
		return Cleanup{Call: named, Declarer: methods[i].Declarer, IsFound: true}
	}
	if named != "" && (!isComplete || !plainCall.MatchString(named)) {
		return Cleanup{Call: named}
	}
	best := len(endings)
	for _, m := range methods {
		if found.IsFound && m.Declarer != found.Declarer {
			break
		}
		if rank := slices.Index(endings, m.Name); rank >= 0 && rank < best {
			best = rank
			found = Cleanup{Call: m.Name + "()", Declarer: m.Declarer, IsFound: true}
		}
	}
	return found
}

// plainCall tells the name of a method from other words that a rule can have in its place.
var plainCall = regexp.MustCompile(`^\w+\(\)$`)

func (h *Heap) methodsOf(o hs.ObjectID) (_ []dartmodel.Method, isComplete bool) {
	if h.dart == nil {
		return nil, false
	}
	return h.dart.Methods(h.g.ClassID(o))
}

// callItself is the method by which a Dart object is called as a function.
const callItself = "call()"

// EndHandle is like "cancel() on _subscription", for the first of some handles that can have
// a method. That compiles whether or not the field is nullable. It is "" if there is none.
func (h *Heap) EndHandle(handles []cause.Handle, call string) string {
	if call == "" {
		return ""
	}
	for _, handle := range handles {
		_, isClosure := h.Code(handle.Object)
		methods, isComplete := h.methodsOf(handle.Object)
		hasMethod := slices.ContainsFunc(methods, func(m dartmodel.Method) bool { return m.Name+"()" == call })
		switch {
		case handle.IsCallback, h.g.Class(handle.Object).Kind.IsCollection():
		case call == callItself && (isClosure || hasMethod || !isComplete):
			return handle.Field + ", the function that undoes it,"
		case !isClosure && (hasMethod || !isComplete):
			return call + " on " + handle.Field
		}
	}
	return ""
}

// EndAnyHandle is EndHandle where no rule tells the method.
func (h *Heap) EndAnyHandle(handles []cause.Handle) string {
	for i, handle := range handles {
		call := h.CleanupOf(handle.Object).Call
		methods, _ := h.methodsOf(handle.Object)
		_, isClosure := h.Code(handle.Object)
		if isClosure || call == "" && slices.ContainsFunc(methods, func(m dartmodel.Method) bool { return m.Name+"()" == callItself }) {
			call = callItself
		}
		if ending := h.EndHandle(handles[i:i+1], call); ending != "" {
			return ending
		}
	}
	return ""
}

var undoingName = regexp.MustCompile(`^(remove|delete|drop|pop|off|unsubscribe|unregister|unlisten|unbind|unobserve|unwatch|detach|evict)([A-Z]|$)`)

// UndoingMethods lists those of o whose names say that they take something back.
func (h *Heap) UndoingMethods(o hs.ObjectID) []string {
	methods, _ := h.methodsOf(o)
	return undoing(methods)
}

// UndoingMethodsOf is UndoingMethods for a class by its name.
func (h *Heap) UndoingMethodsOf(name, library string) []string {
	if h.dart == nil {
		return nil
	}
	class, found := h.dart.DeclarerOf(hs.Code{Class: name, Library: library})
	if !found {
		return nil
	}
	methods, _ := h.dart.Methods(class)
	return undoing(methods)
}

func undoing(methods []dartmodel.Method) (calls []string) {
	for _, m := range methods {
		if call := m.Name + "()"; undoingName.MatchString(m.Name) && !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return calls
}

// Lineage is a class with its supertypes, as far as the snapshot tells.
func (h *Heap) Lineage(class hs.ClassID) []hs.ClassID {
	if h.dart == nil {
		return []hs.ClassID{class}
	}
	return h.dart.Lineage(class)
}

// FieldOwners is those of a class's Lineage that have a field.
func (h *Heap) FieldOwners(class hs.ClassID, field string) []hs.ClassID {
	return slices.DeleteFunc(slices.Clone(h.Lineage(class)), func(id hs.ClassID) bool { return h.dart == nil || !h.dart.HasField(id, field) })
}
