package apptest

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

const anonymous = "<anonymous closure>"

func (a *App) class(library, name string) hs.ObjectID {
	return a.Name(a.In("", "Class", 0, F("library_", a.Name(a.In("", "Library", 0), library))), name)
}

// function is a method or, with a parent, a closure in one.
func (a *App) function(library, class, name string, parent hs.ObjectID) hs.ObjectID {
	data := a.In("", "ClosureData", 0, F("parent_function_", parent))
	return a.Name(a.In("", "Function", 0, F("owner_", a.class(library, class)), F("data_", data)), name)
}

// StaticOf adds a static field that a class declares, and returns o.
func (a *App) StaticOf(library, class, name string, o hs.ObjectID) hs.ObjectID {
	a.Static(name, o)
	a.Name(a.In("", "Field", 0, F("owner_", a.class(library, class)), F("host_offset_or_field_id_", a.Int(a.statics))), name)
	a.statics++
	return o
}

// Global adds a top-level variable of the program, and returns o.
func (a *App) Global(name string, o hs.ObjectID) hs.ObjectID {
	return a.StaticOf(heaptest.AppLibrary, "::", name, o)
}

// TearOff adds a closure of a method of the program.
func (a *App) TearOff(class, method string, receiver hs.ObjectID) hs.ObjectID {
	return a.TearOffIn(heaptest.AppLibrary, class, method, receiver)
}

// TearOffIn is TearOff for any library.
func (a *App) TearOffIn(library, class, method string, receiver hs.ObjectID) hs.ObjectID {
	key := [3]string{class, method}
	if a.functions[key] == hs.None {
		a.functions[key] = a.function(library, class, method, a.Null)
	}
	return a.In("dart:core", "_Closure", 64, F("function_", a.functions[key]), F("context_", receiver))
}

// Closure adds an anonymous closure that a method of the program has made.
func (a *App) Closure(class, method string, captured ...hs.ObjectID) hs.ObjectID {
	return a.ClosureIn(heaptest.AppLibrary, class, method, captured...)
}

// ClosureIn is Closure for any library.
func (a *App) ClosureIn(library, class, method string, captured ...hs.ObjectID) hs.ObjectID {
	key := [3]string{class, method, anonymous}
	if a.functions[key] == hs.None {
		a.functions[key] = a.function(library, class, anonymous, a.function(library, class, method, a.Null))
	}
	context := a.Raw("Context", "", 32, []string{"parent_"}, append([]hs.ObjectID{a.Null}, captured...)...)
	return a.In("dart:core", "_Closure", 64, F("function_", a.functions[key]), F("context_", context))
}

// Timers schedules a timer for each callback. Call it once.
func (a *App) Timers(isPeriodic bool, callbacks ...hs.ObjectID) {
	timers := Repeat(len(callbacks), func(i int) hs.ObjectID {
		return a.In("dart:isolate", "_Timer", 80,
			F("_callback", callbacks[i]), F("_wakeupTime", a.Int(1)), F("_repeating", a.Bool(isPeriodic)), F("_id", a.Int(int64(i))))
	})
	a.StaticOf("dart:isolate", "_Timer", "_heap", a.In("dart:isolate", "_TimerHeap", 32, F("_list", a.Array(timers...))))
}

// Broadcast adds a stream controller with a subscription for each callback.
func (a *App) Broadcast(callbacks ...hs.ObjectID) hs.ObjectID {
	next := a.Null
	for _, callback := range callbacks {
		next = a.In("dart:async", "_BroadcastSubscription", 96, F("_onData", callback), F("_cancelFuture", a.Null), F("_state", a.Int(0)), F("_next", next))
	}
	return a.In("dart:async", "_AsyncBroadcastStreamController", 64, F("_firstSubscription", next), F("_state", a.Int(0)))
}

// Animate has the scheduler run an AnimationController with a listener. Call it once.
func (a *App) Animate(listener hs.ObjectID) {
	controller := a.In(Framework, "AnimationController", 96,
		F("_ticker", a.Null), F("_simulation", a.Null), F("_lastElapsedDuration", a.Null), F("_listeners", a.List(listener)), F("_statusListeners", a.List()))
	ticker := a.In(Framework, "Ticker", 64, F("_onTick", a.TearOffIn(Framework, "AnimationController", "_tick", controller)))
	a.Set(controller, "_ticker", ticker)
	entry := a.In(Framework, "_FrameCallbackEntry", 32, F("callback", a.TearOffIn(Framework, "Ticker", "_tick", ticker)))
	a.Set(a.Binding, "_transientCallbacks", a.Map(a.Int(1), entry))
}
