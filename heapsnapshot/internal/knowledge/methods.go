package knowledge

// This file reads off a class's methods how its objects are ended, so that advice names only calls that exist.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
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
	if lifecycle := life.LifecycleOf(h.g, o); lifecycle != nil {
		named = lifecycle.EndsWith
	}
	methods, isComplete := h.methodsOf(o)
	if i := indexOfCall(methods, named); i >= 0 {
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

// indexOfCall finds the method that a call such as "dispose()" names, or is -1.
func indexOfCall(methods []dartmodel.Method, call string) int {
	return slices.IndexFunc(methods, func(m dartmodel.Method) bool { return m.Name+"()" == call })
}

// EndingOf is the call that ends a handle or a helper, or "". Unlike a cleanup, it may have
// a longer name, such as stopPolling(), if it is the only one.
func (h *Heap) EndingOf(o hs.ObjectID) string {
	if call := h.CleanupOf(o).Call; call != "" {
		return call
	}
	methods, _ := h.methodsOf(o)
	if calls := callsOf(methods, func(verb, _ string) bool { return slices.Contains(endings, verb) }); len(calls) == 1 {
		return calls[0]
	}
	return ""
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
		// A helper is not what the registration has returned, so nothing suggests that it has the method.
		mayHaveIt := !isComplete && !handle.IsHelper || indexOfCall(methods, call) >= 0
		switch isFunction := call == callItself && (isClosure || mayHaveIt); {
		case handle.IsCallback, isClosure && handle.IsElement:
		case isFunction && handle.IsElement:
			return "each of the functions in " + handle.Field
		case isFunction:
			return handle.Field + "()"
		case !isClosure && mayHaveIt && handle.IsElement:
			return call + " on everything in " + handle.Field
		case !isClosure && mayHaveIt:
			return call + " on " + handle.Field
		}
	}
	return ""
}

// EndAnyHandle is EndHandle where no rule tells the method.
func (h *Heap) EndAnyHandle(handles []cause.Handle) string {
	for i, handle := range handles {
		call := h.EndingOf(handle.Object)
		methods, _ := h.methodsOf(handle.Object)
		_, isClosure := h.Code(handle.Object)
		if isClosure || call == "" && indexOfCall(methods, callItself) >= 0 {
			call = callItself
		}
		if ending := h.EndHandle(handles[i:i+1], call); ending != "" {
			return ending
		}
	}
	return ""
}

// HasTimer reports whether timer is one, and a field of o can cancel it.
func (h *Heap) HasTimer(o, timer hs.ObjectID) bool {
	return h.dart != nil && h.dart.Is(timer, hs.DartTimer) && slices.Contains(h.g.Refs(o), hs.StrongRef(cmp.Or(h.dart.TimerHandle(timer), timer)))
}

// MayBeRenewalOf reports whether o is another timer or subscription than held, and may have the same callback.
func (h *Heap) MayBeRenewalOf(o, held hs.ObjectID) bool {
	switch d := h.dart; {
	case d == nil || o == held:
		return false
	case d.Is(o, hs.DartSubscription) && d.Is(held, hs.DartSubscription):
		return d.FunctionOf(d.OnData(o)) == d.FunctionOf(d.OnData(held))
	case d.Is(o, hs.DartTimer) && d.Is(held, hs.DartTimer):
		// A timer that is cancelled has dropped its callback.
		isAlike := h.rules.Ended(o) == rules.True || d.FunctionOf(d.TimerCallback(o)) == d.FunctionOf(d.TimerCallback(held))
		return isAlike && d.IsTrue(o, "_repeating") == d.IsTrue(held, "_repeating")
	}
	return false
}

// undoings is the words with which the name of a method starts that takes something back.
var undoings = []string{
	"remove", "delete", "drop", "pop", "off", "unsubscribe", "unregister", "unlisten", "unbind", "unobserve", "unwatch", "detach", "evict", "invalidate", "cancel",
}

// TakesOut reports whether a method's name says that it takes entries out of a collection.
func TakesOut(method string) bool {
	parts := verbAndNoun.FindStringSubmatch(method)
	return parts != nil && (parts[1] == "clear" || slices.Contains(undoings, parts[1]))
}

// UndoingMethods lists those of a class that are likely to take an entry out of a field. One that is named
// after the field, as removeObserver is after _observers, goes before a bare verb. Others are for other things.
func (h *Heap) UndoingMethods(class hs.ClassID, field string) []string {
	if h.dart == nil {
		return nil
	}
	methods, _ := h.dart.Methods(class)
	entries := strings.ToLower(field)
	calls := callsOf(methods, func(verb, noun string) bool {
		return slices.Contains(undoings, verb) && noun != "" && strings.Contains(entries, strings.TrimSuffix(strings.ToLower(noun), "y"))
	})
	if len(calls) > 0 {
		return calls
	}
	return callsOf(methods, func(verb, noun string) bool { return slices.Contains(undoings, verb) && noun == "" })
}

// ClassOfStatic is the class that declares a static, if it is in one.
func (h *Heap) ClassOfStatic(link hs.Link, library string) (_ hs.ClassID, found bool) {
	if h.dart == nil {
		return 0, false
	}
	return h.dart.DeclarerOf(hs.Code{Class: link.Scope, Library: library})
}

var verbAndNoun = regexp.MustCompile(`^([a-z]+)(\w*)$`)

// callsOf lists the public methods whose first word and the rest pass a test.
func callsOf(methods []dartmodel.Method, test func(verb, noun string) bool) (calls []string) {
	for _, m := range methods {
		parts := verbAndNoun.FindStringSubmatch(m.Name)
		if call := m.Name + "()"; parts != nil && test(parts[1], parts[2]) && !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return calls
}

var limitName = regexp.MustCompile(`^_?(max(imum)?(Size|Entries|Length|Items|Count|Capacity)|limit|capacity)$`)

// UnsetLimit names a field of o that would limit its size but is null, or is "".
func (h *Heap) UnsetLimit(o hs.ObjectID) string {
	if h.dart == nil {
		return ""
	}
	for _, id := range h.g.Class(o).Fields {
		if name := h.g.Field(id).Name; limitName.MatchString(name) && h.dart.Is(h.g.Follow(o, name), hs.DartNull) {
			return strings.TrimPrefix(name, "_")
		}
	}
	return ""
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
