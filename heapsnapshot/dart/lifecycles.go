package dart

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// The bits of the _state fields of dart:async.
const (
	subscriptionCancelled = 1 << 3

	controllerSubscribed = 1 << 0
	controllerCancelled  = 1 << 1
	controllerClosed     = 1 << 2

	futureCompleted = 1<<3 | 1<<4
)

// sdkLifecycle says how to tell that the life of an object of the SDK is over.
type sdkLifecycle struct {
	// field is one that the classes have, and no other of the SDK.
	field      string
	noun, verb string
	ended      func(r *runtime, o hs.ObjectID) bool
}

var sdkLifecycles = []sdkLifecycle{
	{"_cancelFuture", "StreamSubscription", "cancelled", func(r *runtime, o hs.ObjectID) bool {
		return r.hasState(o, subscriptionCancelled)
	}},
	// One that is closed still delivers what it has to its listener.
	{"_varData", "StreamController", "closed or cancelled", func(r *runtime, o hs.ObjectID) bool {
		return r.hasState(o, controllerClosed|controllerCancelled) && !r.hasState(o, controllerSubscribed)
	}},
	{"_firstSubscription", "StreamController", "closed", func(r *runtime, o hs.ObjectID) bool {
		return r.hasState(o, controllerClosed) && r.isNull(r.g.Follow(o, "_firstSubscription"))
	}},
	// The SDK keeps one timer that never ran as a sentinel, with a negative id.
	{"_wakeupTime", "Timer", "finished or cancelled", func(r *runtime, o hs.ObjectID) bool {
		id, _ := r.intField(o, "_id")
		return id >= 0 && r.isNull(r.g.Follow(o, "_callback"))
	}},
	{"_controllerInstance", "IOSink", "closed", func(r *runtime, o hs.ObjectID) bool {
		return r.IsTrue(o, "_isClosed") && r.IsCompleted(r.g.Follow(o, "_doneCompleter"))
	}},
	{"_asyncDispatched", "RandomAccessFile", "closed", func(r *runtime, o hs.ObjectID) bool { return r.IsTrue(o, "closed") }},
	{"_connectionTargets", "HttpClient", "closed", func(r *runtime, o hs.ObjectID) bool { return r.IsTrue(o, "_closing") }},
}

// LifeKinds implements life.Source.
func (r *runtime) LifeKinds() []*life.Kind { return r.lifeKinds() }

func (r *runtime) findLifeKinds() []*life.Kind {
	kinds := r.framework().LifeKinds()
	for _, row := range sdkLifecycles {
		kind := &life.Kind{Noun: row.noun, Verb: row.verb, StateOf: func(o hs.ObjectID) life.State {
			if row.ended(r, o) {
				return life.Ended
			}
			return life.Unknown
		}}
		for id := range r.g.Classes() {
			if class := &r.g.Classes()[id]; class.Origin == hs.OriginSDK && kinds[id] == nil && r.HasFields(class, row.field) {
				kinds[id] = kind
			}
		}
	}
	return kinds
}

// HasFields implements flutter.Dart.
func (r *runtime) HasFields(class *hs.Class, names ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(class.Fields, func(id hs.FieldID) bool { return r.g.Field(id).Name == name }) {
			return false
		}
	}
	return true
}

// hasState reports whether o's _state is known to have one of some bits.
func (r *runtime) hasState(o hs.ObjectID, bits int64) bool {
	state, known := r.intField(o, "_state")
	return known && state&bits != 0
}

// IsTrue implements flutter.Dart.
func (r *runtime) IsTrue(o hs.ObjectID, field string) bool {
	value := r.g.Value(r.g.Follow(o, field))
	return value.Type == hs.ValueBool && value.Int != 0
}

// IsNull implements flutter.Dart.
func (r *runtime) IsNull(o hs.ObjectID) bool { return r.isNull(o) }

// Integer implements flutter.Dart.
func (r *runtime) Integer(o hs.ObjectID) (int64, bool) { return r.integer(o) }

// IsCompleted implements flutter.Dart.
func (r *runtime) IsCompleted(completer hs.ObjectID) bool {
	return r.hasState(r.g.Follow(completer, "future"), futureCompleted)
}

// WidgetOf serves the spelling of paths, in which a run of Elements reads as its widgets.
func (r *runtime) WidgetOf(o hs.ObjectID) (hs.ObjectID, bool) { return r.framework().WidgetOf(o) }
