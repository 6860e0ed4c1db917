package knowledge_test

import (
	"testing"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

// namedRegistry is registry for a rule that goes by the class's name.
func namedRegistry(says, class, name string) example {
	return inApp(says, func(a *app, isCase bool) path {
		listener := a.TearOff("Page", "_changed", something(a))
		list := a.List(listener)
		return path{ofFlutter(a, pick(isCase, class, "Other"), field(name, list)), list, listener}
	})
}

// stateIn is a State of the program whose Element is in a phase, in a list of listeners.
func stateIn(says, phase string) example {
	return inApp(says, func(a *app, isCase bool) path {
		lifecycle := a.In(apptest.Framework, "_ElementLifecycle", 16, field("_name", a.String(pick(isCase, phase, "defunct"))))
		element := ofFlutter(a, "StatefulElement", field("_lifecycleState", lifecycle), "_widget")
		state := a.Object("PageState", 32, field("_element", element), field("_widget", something(a)))
		return path{a.Object("Bus", 16, field("last", state)), state}
	})
}

func fakeTimer(says string, isPeriodic bool) example {
	return inApp(says, func(a *app, isCase bool) path {
		timer := a.In("package:fake_async/fake_async.dart", "FakeTimer", 32, field("isPeriodic", a.Bool(isPeriodic == isCase)))
		return path{a.Object("Clock", 16, field("timer", timer)), timer}
	})
}

func ownFlag(flag string) example {
	return one("ended object", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, heaptest.AppLibrary, apptest.Framework), "Player", 16, field(flag, a.Bool(true)))
	})
}

var registryExamples = map[string]example{
	"own-disposed-flag": ownFlag("_isDisposed"),
	"own-closed-flag":   ownFlag("_closed"),
	"curved-animation":  flagged("CurvedAnimation", "isDisposed", "reverseCurve"),
	"failed-state":      stateIn("PageState threw an exception", "failed"),
	"inactive-state":    stateIn("exception in didUpdateWidget()", "inactive"),

	"test-harness": one("framework", func(a *app, isCase bool) hs.ObjectID {
		a.In(pick(isCase, "package:flutter_test/a.dart", "package:shelf/a.dart"), "Tester", 16)
		return a.In("package:stream_channel/a.dart", "Channel", 16)
	}),
	"test-finder": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return a.In("package:flutter_test/src/"+pick(isCase, "finders.dart", "binding.dart"), "Finder", 16, field("_found", a.Null))
	}),
	"test-messages": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return ofFlutter(a, "TestDefaultBinaryMessenger", field(pick(isCase, "_pendingMessages", "_inboundHandlers"), a.Null))
	}),
	"fake-periodic-timer": fakeTimer("a periodic Timer", true),
	"fake-timer":          fakeTimer("a pending Timer", false),

	"event-channel": inApp("a subscription to an EventChannel", func(a *app, isCase bool) path {
		subscription := a.In("dart:async", "_BroadcastSubscription", 32, field("_cancelFuture", a.Null))
		handler := a.ClosureIn(apptest.Framework, "EventChannel", pick(isCase, "receiveBroadcastStream", "send"), subscription)
		return path{a.In("dart:ui", "_ChannelCallbackRecord", 16, field("_callback", handler)), handler, subscription}
	}),
	"app-lifecycle-listener": inApp("call dispose() on it WHEN", func(a *app, isCase bool) path {
		observer := ofFlutter(a, pick(isCase, "AppLifecycleListener", "_MediaQueryState"), field("onResume", a.Null))
		list := a.List(observer)
		return path{ofFlutter(a, "Binding", field("_observers", list), "_buildOwner"), list, observer}
	}),
	"curved-animation-listener": inApp("parent.drive(CurveTween", func(a *app, isCase bool) path {
		listener := a.TearOffIn(apptest.Framework, pick(isCase, "CurvedAnimation", "ProxyAnimation"), "_update", a.In(apptest.Framework, "Animation", 16))
		list := a.List(listener)
		return path{ofFlutter(a, "AnimationController", field("_statusListeners", list)), list, listener}
	}),
	"license-collector": ofStatic("can never be removed", apptest.Framework, "LicenseRegistry", func(a *app, isCase bool) (string, path) {
		return pick(isCase, "_collectors", "_others"), path{something(a)}
	}),

	"early-key-handler":            registry("removeEarlyKeyEventHandler(_changed) WHEN", "_earlyKeyEventHandlers"),
	"late-key-handler":             registry("removeLateKeyEventHandler(_changed) WHEN", "_lateKeyEventHandlers"),
	"pop-entry":                    registry("unregisterPopEntry", "_popEntries"),
	"local-history-entry":          registry("remove() on the LocalHistoryEntry", "_localHistory"),
	"pointer-routes":               registry("removeRoute(pointer, _changed)", "_routeMap", "_globalRoutes"),
	"semantics-action-listener":    registry("removeSemanticsActionListener(_changed)", "_semanticsActionListeners"),
	"action-listener":              registry("removeActionListener(_changed)", "_listeners", "_currentCallingAction"),
	"allocation-listener":          registry("FlutterMemoryAllocations.instance.removeListener(_changed)", "_listeners", "_activeDispatchLoops"),
	"shortcut-entry":               registry("dispose() on the ShortcutRegistryEntry", "_registeredShortcuts"),
	"scribble-client":              registry("unregisterScribbleElement", "_scribbleClients"),
	"last-image-listener-callback": registry("removeOnLastListenerRemovedCallback(_changed)", "_onLastListenerRemovedCallbacks"),
	"composition-callback":         registry("addCompositionCallback()", "_callbacks", "_refCount", "_engineLayer"),
	"back-button-callback":         namedRegistry("removeCallback(_changed)", "RootBackButtonDispatcher", "_callbacks"),
	"scroll-notification-listener": namedRegistry("on the ScrollNotificationObserverState", "ScrollNotificationObserverState", "_listeners"),
}

// ofStatic is a path from the roots, through a static whose name build chooses, and a list.
func ofStatic(says, library, class string, build func(a *app, isCase bool) (name string, entry path)) example {
	return example{says: says, build: func(t *testing.T, isCase bool) (*hs.Graph, path) {
		a := apptest.New()
		name, entry := build(a, isCase)
		list := a.StaticOf(library, class, name, a.List(entry[0]))
		return a.Reader(t).Graph, append(path{hs.Root, list}, entry...)
	}}
}
