package knowledge_test

import (
	"testing"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

type (
	app  = apptest.App
	path = []hs.ObjectID
)

var field = heaptest.F

func inApp(says string, build func(a *app, isCase bool) path) example {
	return example{says: says, build: func(t *testing.T, isCase bool) (*hs.Graph, path) {
		a := apptest.New()
		objects := build(a, isCase)
		return a.Reader(t).Graph, objects
	}}
}

func one(says string, build func(a *app, isCase bool) hs.ObjectID) example {
	return inApp(says, func(a *app, isCase bool) path { return path{build(a, isCase)} })
}

// ofFlutter adds an object of the framework with one field that matters, and some that are null.
func ofFlutter(a *app, class string, first heaptest.Field, others ...string) hs.ObjectID {
	fields := []heaptest.Field{first}
	for _, name := range others {
		fields = append(fields, field(name, a.Null))
	}
	return a.In(apptest.Framework, class, 32, fields...)
}

func something(a *app) hs.ObjectID { return a.Object("Something", 16) }

// flagged has ended if a flag is set.
func flagged(noun, flag string, others ...string) example {
	return one("ended "+noun, func(a *app, isCase bool) hs.ObjectID {
		return ofFlutter(a, noun, field(flag, a.Bool(isCase)), others...)
	})
}

// cleared has ended if a field is null.
func cleared(noun, name string, others ...string) example {
	return one("ended "+noun, func(a *app, isCase bool) hs.ObjectID {
		return ofFlutter(a, noun, field(name, pick(isCase, a.Null, something(a))), others...)
	})
}

// registry has a method of the program in a field. The near miss lacks the field beside
// it or, if none is needed, has the method in another.
func registry(says, name string, beside ...string) example {
	return inApp(says, func(a *app, isCase bool) path {
		listener := a.TearOff("Page", "_changed", something(a))
		list := a.List(listener)
		owner := ofFlutter(a, "Registry", field(pick(isCase || len(beside) > 0, name, name+"Left"), list), pick(isCase, beside, nil)...)
		return path{owner, list, listener}
	})
}

// scheduled is the path to a Ticker's callback. The culprit is where the scheduler has it.
func scheduled(a *app, name string, onTick hs.ObjectID) path {
	tick := a.TearOffIn(apptest.Framework, "Ticker", "_tick", ofFlutter(a, "Ticker", field("_onTick", onTick)))
	entry := ofFlutter(a, "_FrameCallbackEntry", field("callback", tick))
	entries := a.Map(a.Int(1), entry)
	return path{ofFlutter(a, "Scheduler", field(name, entries)), entries, entry, tick}
}

func completer(a *app, isComplete bool) hs.ObjectID {
	const hasValue, isChained = 8, 4
	future := a.In("dart:async", "_Future", 32, field("_state", a.Int(pick[int64](isComplete, hasValue, isChained))))
	return a.In("dart:async", "_AsyncCompleter", 16, field("future", future))
}

var flutterExamples = map[string]example{
	"stateless-cleanup": one("must become a StatefulWidget", func(a *app, isCase bool) hs.ObjectID {
		class := pick(isCase, "StatelessWidget", "State")
		return a.Closure(class, "build", a.Object(class, 16))
	}),
	"flutter-packages": one("framework", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, "package:vector_math/a.dart", "package:vector_graphics/a.dart"), "Matrix", 16)
	}),
	"flutter-copy": one("framework", func(a *app, isCase bool) hs.ObjectID {
		a.In(pick(isCase, "package:fork/src/widgets/framework.dart", "package:fork/src/build.dart"), "BuildOwner", 16)
		return a.In("package:fork/src/text.dart", "Text", 16)
	}),
	"flutter-engine-copy": one("framework", func(a *app, isCase bool) hs.ObjectID {
		return a.In("package:fork/ui.dart", pick(isCase, "PlatformDispatcher", "Dispatcher"), 16)
	}),

	"state": one("ended State", func(a *app, isCase bool) hs.ObjectID {
		return a.Object("PageState", 32, field("_element", a.Null), field("_widget", pick(isCase, something(a), a.Null)))
	}),
	"binding": one("needed binding", func(a *app, isCase bool) hs.ObjectID {
		return pick(isCase, a.Binding, ofFlutter(a, "Scheduler", field("_transientCallbacks", a.Map())))
	}),
	"element": one("ended BuildContext", func(a *app, isCase bool) hs.ObjectID {
		phase := a.Object("Phase", 16, field("_name", a.String("defunct")))
		return pick(isCase, a.Unmounted(), a.Object("Service", 16, field("_lifecycleState", phase)))
	}),
	"route": one("ended Route", func(a *app, isCase bool) hs.ObjectID {
		return ofFlutter(a, "PageRoute", field("_transitionCompleter", completer(a, isCase)), "_navigator", "_popCompleter")
	}),
	"image": one("ended Image", func(a *app, isCase bool) hs.ObjectID {
		return pick(isCase, a.Image(8, a.Pixels(), true), a.Object("Avatar", 16, field("_disposed", a.Bool(true)), field("_image", a.Null)))
	}),
	"overlay-entry":        flagged("OverlayEntry", "_disposedByOwner", "builder", "_overlay", "_maintainState"),
	"render-object":        flagged("RenderObject", "_debugDisposed", "parentData", "_needsLayout", "_owner"),
	"layer":                flagged("Layer", "_debugDisposed", "_refCount", "_engineLayer"),
	"change-notifier":      flagged("ChangeNotifier", "_debugDisposed", "_listeners", "_notificationCallStackDepth"),
	"animation-controller": cleared("AnimationController", "_ticker", "_simulation", "_lastElapsedDuration"),
	"scroll-position":      cleared("ScrollPosition", "_activity", "isScrollingNotifier"),

	"flutter-plumbing": one("plumbing", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, apptest.Framework, heaptest.AppLibrary), "Ticker", 16)
	}),
	"debug-fields": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, apptest.Framework, heaptest.AppLibrary), "Box", 16, field("_debugOwner", a.Null))
	}),
	"engine-debug-fields": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return a.In(pick(isCase, "dart:ui", "dart:io"), "Picture", 16, field("debugLabel", a.Null))
	}),
	"widget-inspector": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return a.In("package:flutter/src/widgets/"+pick(isCase, "widget_inspector.dart", "inspector.dart"), "Selection", 16, field("_current", a.Null))
	}),

	"running-animation": inApp("Dispose the AnimationController WHEN", func(a *app, isCase bool) path {
		class := pick(isCase, "AnimationController", "Scroller")
		return scheduled(a, "_transientCallbacks", a.TearOffIn(apptest.Framework, class, "_tick", a.In(apptest.Framework, class, 16)))
	}),
	"running-ticker": inApp("Dispose the Ticker WHEN", func(a *app, isCase bool) path {
		return scheduled(a, pick(isCase, "_transientCallbacks", "_paused"), a.TearOff("Game", "_step", something(a)))
	}),
	"channel-handler": inApp("Call setMessageHandler(null) on the BasicMessageChannel WHEN", func(a *app, isCase bool) path {
		handler := a.ClosureIn(apptest.Framework, "BasicMessageChannel", pick(isCase, "setMessageHandler", "send"))
		return path{a.In("dart:ui", "_ChannelCallbackRecord", 16, field("_callback", handler)), handler}
	}),
	"view-factory": inApp("In Page.initState(), give registerViewFactory a static function", func(a *app, isCase bool) path {
		factory := a.Closure("Page", "initState")
		return heldBySDK(a, a.In("dart:_engine", pick(isCase, "PlatformViewManager", "FontCollection"), 16, field("_factories", factory)), factory)
	}),
	"focus-node-context": inApp("Make the FocusNode in the State of that widget", func(a *app, isCase bool) path {
		context := a.Unmounted()
		return path{ofFlutter(a, pick(isCase, "FocusNode", "ScrollPosition"), field("_context", context)), context}
	}),
	"route-subscriber": inApp("Call unsubscribe(this) on the RouteObserver WHEN", func(a *app, isCase bool) path {
		listeners := a.Object(pick(isCase, "RouteAwareSets", "Sets"), 16)
		return path{ofFlutter(a, "RouteObserver", field("_listeners", listeners)), listeners}
	}),

	"binding-observer":          registry("WidgetsBinding._observers | observer |  | Call WidgetsBinding.instance.removeObserver(this) WHEN.", "_observers", "_buildOwner"),
	"persistent-frame-callback": registry("can never be removed", "_persistentCallbacks"),
	"post-frame-callback":       registry("stays until the next frame", "_postFrameCallbacks"),
	"frame-callback":            registry("cancelFrameCallbackWithId(id) WHEN", "_transientCallbacks"),
	"timings-callback":          registry("removeTimingsCallback(_changed) WHEN", "_timingsCallbacks"),
	"pointer-route":             registry("removeGlobalRoute(_changed) WHEN", "_globalRoutes"),
	"key-handler":               registry("HardwareKeyboard.instance.removeHandler(_changed)", "_handlers", "_pressedKeys"),
	"raw-key-listener":          registry("RawKeyboard.instance.removeListener(_changed)", "_listeners", "_keysPressed"),
	"highlight-mode-listener":   registry("removeHighlightModeListener(_changed)", "_listeners", "_highlightMode"),
	"image-listener":            registry("removeListener on the ImageStream", "_listeners", "_currentImage"),
	"notifier-listener":         registry("Call removeListener(_changed) WHEN", "_listeners", "_notificationCallStackDepth"),
	"animation-listener":        registry("Call removeListener(_changed) WHEN", "_listeners", "_statusListeners"),
	"status-listener":           registry("removeStatusListener(_changed)", "_statusListeners"),
	"system-fonts-listener":     registry("systemFonts.removeListener(_changed)", "_systemFontsCallbacks"),
	"snack-bar":                 registry("clearSnackBars()", "_snackBars"),
	"material-banner":           registry("clearMaterialBanners()", "_materialBanners"),
	"will-pop-callback":         registry("removeScopedWillPopCallback(_changed)", "_willPopCallbacks"),
}
