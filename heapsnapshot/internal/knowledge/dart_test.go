package knowledge_test

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

func ofAsync(a *app, class string, fields ...heaptest.Field) hs.ObjectID {
	return a.In("dart:async", class, 32, fields...)
}

// heldByProgram starts a path at a field of the program, and heldBySDK at a static of the SDK.
func heldByProgram(a *app, objects ...hs.ObjectID) path {
	return append(path{a.Object("Service", 16, field("held", objects[0]))}, objects...)
}

func heldBySDK(a *app, objects ...hs.ObjectID) path {
	a.StaticOf("dart:isolate", "_Registry", "_open", objects[0])
	return append(path{hs.Root}, objects...)
}

// listedIn is a static of the SDK, and for the near miss one of that name in another class.
func listedIn(class, static, says string) example {
	return inApp(says, func(a *app, isCase bool) path {
		return path{hs.Root, a.StaticOf("dart:io", pick(isCase, class, "Other"), static, something(a))}
	})
}

func timer(a *app, callback hs.ObjectID, isRepeating bool, id int64) hs.ObjectID {
	return a.In("dart:isolate", "_Timer", 80,
		field("_callback", callback), field("_wakeupTime", a.Int(1)), field("_repeating", a.Bool(isRepeating)), field("_id", a.Int(id)))
}

// timerOf is the path through a timer to the closure that a method of the SDK has made.
func timerOf(a *app, library, class, method string) path {
	callback := a.ClosureIn(library, class, method)
	return heldBySDK(a, timer(a, callback, false, 1), callback)
}

// The values of _state are those of dart:async's stream_impl.dart and stream_controller.dart.
var dartExamples = map[string]example{
	"stream-subscription": one("ended StreamSubscription", func(a *app, isCase bool) hs.ObjectID {
		const cancelled, inputClosed = 8, 4
		return ofAsync(a, "_ControllerSubscription", field("_cancelFuture", a.Null), field("_state", a.Int(pick[int64](isCase, cancelled, inputClosed))))
	}),
	"stream-controller": one("ended StreamController", func(a *app, isCase bool) hs.ObjectID {
		const closed, subscribed = 4, 1
		return ofAsync(a, "_AsyncStreamController", field("_varData", a.Null), field("_state", a.Int(pick[int64](isCase, closed, closed|subscribed))))
	}),
	"broadcast-controller": one("ended StreamController", func(a *app, isCase bool) hs.ObjectID {
		const closed = 4
		return ofAsync(a, "_AsyncBroadcastStreamController", field("_firstSubscription", pick(isCase, a.Null, something(a))), field("_state", a.Int(closed)))
	}),
	"timer": one("ended Timer", func(a *app, isCase bool) hs.ObjectID { return timer(a, a.Null, false, pick[int64](isCase, 7, -1)) }),
	"io-sink": one("ended IOSink", func(a *app, isCase bool) hs.ObjectID {
		return a.In("dart:io", "_IOSinkImpl", 32, field("_controllerInstance", a.Null), field("_isClosed", a.Bool(true)), field("_doneCompleter", completer(a, isCase)))
	}),
	"random-access-file": one("ended RandomAccessFile", func(a *app, isCase bool) hs.ObjectID {
		return a.In("dart:io", "_RandomAccessFile", 32, field("_asyncDispatched", a.Null), field("closed", a.Bool(isCase)))
	}),
	"http-client": one("ended HttpClient", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, "dart:_http", heaptest.AppLibrary), "_HttpClient", 32, field("_connectionTargets", a.Null), field("_closing", a.Bool(true)))
	}),

	"finalizer-token": inApp("the tokens of the Finalizer in HOLDER", func(a *app, isCase bool) path {
		watched := something(a)
		token := a.Object("Token", 16, field("owner", pick(isCase, watched, a.Null)))
		return heldByProgram(a, a.In("dart:_internal", "FinalizerEntry", 48, field("value_", watched), field("detach_", a.Null), field("token_", token)), token)
	}),
	"nested-zones": inApp("the parents of the Zone in HOLDER", func(a *app, isCase bool) path {
		zones := path{something(a)}
		for range pick(isCase, cause.DeepNesting, 3) {
			zones = append(path{ofAsync(a, "_CustomZone", field("parent", zones[0]))}, zones...)
		}
		return heldByProgram(a, zones...)
	}),
	"unread-messages": inApp("the message queue of an isolate", func(a *app, isCase bool) path {
		message := a.Array(pick(isCase, path{something(a), a.Null, a.Null}, path{something(a), a.Null})...)
		a.Handle(message)
		return path{hs.Root, message}
	}),
	"isolate-entry": inApp("Spawn a top-level or static function", func(a *app, isCase bool) path {
		message := a.Array(pick(isCase, a.Closure("Page", "start", something(a)), something(a)), a.Null, a.Null)
		a.Handle(message)
		return path{hs.Root, message}
	}),
	"http-profile":     listedIn("HttpProfiler", "_profile", "enableTimelineLogging"),
	"open-file":        listedIn("_FileResourceInfo", "openFiles", "close() on each RandomAccessFile"),
	"open-http-server": listedIn("_HttpServer", "_servers", "close() on each HttpServer"),
	"open-web-socket":  listedIn("_WebSocketImpl", "_webSockets", "close() on each WebSocket"),
	"queued-events": inApp("buffered in a stream that has no listener", func(a *app, isCase bool) path {
		events := a.In(pick(isCase, "dart:async", heaptest.AppLibrary), "_PendingEvents", 32)
		return heldByProgram(a, ofAsync(a, "_AsyncStreamController", field("_varData", events)), events)
	}),
	"http-connection": inApp("an HttpClient that is not closed", func(a *app, isCase bool) path {
		return timerOf(a, "dart:_http", pick(isCase, "_HttpClientConnection", "_HttpServer"), "startTimer")
	}),
	"open-subscription": inApp("Keep the subscription that Page.initState() gets from listen(), and cancel it WHEN.", func(a *app, isCase bool) path {
		onData := a.Closure("Page", "initState")
		library := pick(isCase, "dart:async", heaptest.AppLibrary)
		return heldByProgram(a, a.In(library, "_ControllerSubscription", 32, field("_cancelFuture", a.Null), field("_onData", onData)), onData)
	}),
	"periodic-timer": inApp("Keep the Timer that Page.initState() starts, and cancel it WHEN. A periodic", func(a *app, isCase bool) path {
		callback := a.Closure("Page", "initState")
		return heldBySDK(a, timer(a, callback, isCase, 1), callback)
	}),
	"web-periodic-stream": inApp("a subscription to a Stream.periodic", func(a *app, isCase bool) path {
		callback := a.ClosureIn(pick(isCase, "dart:async", heaptest.AppLibrary), "Stream", "periodic")
		return heldBySDK(a, a.In("dart:async", "_PeriodicTimer", 32, field("_callback", callback)), callback)
	}),
	"web-periodic-timer": inApp("Keep the Timer that Page.initState() starts, and cancel it WHEN. A periodic", func(a *app, isCase bool) path {
		callback := a.Closure("Page", "initState")
		return heldBySDK(a, a.In("dart:async", pick(isCase, "_PeriodicTimer", "_OneShotTimer"), 32, field("_callback", callback)), callback)
	}),
	"future-delayed": inApp("A Future.delayed cannot be cancelled", func(a *app, isCase bool) path {
		return timerOf(a, pick(isCase, "dart:async", heaptest.AppLibrary), "Future", "Future.delayed")
	}),
	"future-timeout": inApp("Complete that future WHEN", func(a *app, isCase bool) path {
		return timerOf(a, "dart:async", pick(isCase, "_Future", "Stream"), "timeout")
	}),
	"pending-timer": inApp("a pending Timer", func(a *app, isCase bool) path {
		return heldBySDK(a, timer(a, pick(isCase, a.Closure("Page", "initState"), a.Null), false, 1))
	}),
	"future-callback": inApp("A callback cannot be taken off a Future", func(a *app, isCase bool) path {
		callback := a.Closure("Page", "initState")
		listener := ofAsync(a, "_FutureListener", field("callback", callback))
		// A future that has completed holds its result, which can be a closure as well.
		return heldByProgram(a, ofAsync(a, "_Future", field("_resultOrListeners", pick(isCase, listener, callback))), callback)
	}),
	"open-port": inApp("listens to WHEN", func(a *app, isCase bool) path {
		return pick(isCase, heldBySDK, heldByProgram)(a, a.In("dart:isolate", "_RawReceivePort", 32))
	}),
}
