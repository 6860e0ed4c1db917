package knowledge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// The classes and fields are those in the packages' sources.

func of(a *app, packageName, class string, fields ...heaptest.Field) hs.ObjectID {
	return a.In("package:"+packageName+"/src/a.dart", class, 32, fields...)
}

func nulls(a *app, names ...string) (fields []heaptest.Field) {
	for _, name := range names {
		fields = append(fields, field(name, a.Null))
	}
	return fields
}

// flaggedIn has ended if a flag is set.
func flaggedIn(packageName, class, noun, flag string, others ...string) example {
	return one("ended "+noun, func(a *app, isCase bool) hs.ObjectID {
		return of(a, packageName, class, append(nulls(a, others...), field(flag, a.Bool(isCase)))...)
	})
}

// inPackage is a class that a rule knows only in its package.
func inPackage(says, packageName, class string, fields ...string) example {
	return one(says, func(a *app, isCase bool) hs.ObjectID {
		return of(a, pick(isCase, packageName, "other"), class, nulls(a, fields...)...)
	})
}

// via is a callback of the program in an entry that hangs from a field of the program's.
func via(says string, entry func(a *app, isCase bool, callback hs.ObjectID) hs.ObjectID) example {
	return inApp(says, func(a *app, isCase bool) path {
		callback := a.Closure("Page", "initState", something(a))
		held := entry(a, isCase, callback)
		return path{a.Object("Store", 16, field("value", held)), held, callback}
	})
}

func viaClass(says, packageName, class string) example {
	return via(says, func(a *app, isCase bool, callback hs.ObjectID) hs.ObjectID {
		return of(a, pick(isCase, packageName, "other"), class, field("callback", callback))
	})
}

// heldIn is an object in a collection of a package's.
func heldIn(says, packageName, name string, entry func(a *app, isCase bool) hs.ObjectID) example {
	return inApp(says, func(a *app, isCase bool) path {
		held := entry(a, isCase)
		list := a.List(held)
		return path{of(a, packageName, "Registry", field(name, list)), list, held}
	})
}

func registryOf(says, packageName, name string) example {
	return inApp(says, func(a *app, isCase bool) path {
		listener := a.TearOff("Page", "_changed", something(a))
		list := a.List(listener)
		return path{of(a, pick(isCase, packageName, "other"), "Registry", field(name, list)), list, listener}
	})
}

// member is the element of a family that the program calls recipeProvider.
func member(a *app, hasFamily bool, links ...hs.ObjectID) hs.ObjectID {
	family := a.Global("recipeProvider", of(a, "riverpod", "Family"))
	provider := of(a, "riverpod", "Provider", field("from", pick(hasFamily, family, a.Null)))
	ref := of(a, "riverpod", "$Ref", field("_keepAliveLinks", a.List(links...)))
	return of(a, "riverpod", "$ProviderElement", append(nulls(a, "_didCancelOnce", "_didBuild"), field("provider", provider), field("ref", ref))...)
}

func subscriptionBy(says, listened string) example {
	return via(says, func(a *app, isCase bool, callback hs.ObjectID) hs.ObjectID {
		source := of(a, "riverpod", pick(isCase, "ProviderContainer", "$ProviderElement"))
		return of(a, "riverpod", "ProviderSubscription", field("source", source), field(listened, member(a, true)), field("_listener", callback))
	})
}

// madeAtTopLevel is a closure in a function of the program, which uses a package.
func madeAtTopLevel(says, packageName, inCase, inMiss string) example {
	return one(says, func(a *app, isCase bool) hs.ObjectID {
		of(a, packageName, "Used")
		return a.Closure("::", pick(isCase, inCase, inMiss))
	})
}

func putInGet(says string, isPermanent bool) example {
	return ofStatic(says, "package:get/src/a.dart", "GetInstance", func(a *app, isCase bool) (string, path) {
		controller := a.Object("Planner", 16)
		factory := of(a, "get", "_InstanceBuilderFactory", field("permanent", a.Bool(isPermanent == isCase)), field("dependency", controller))
		return "_singl", path{factory, controller}
	})
}

func debugStatic(packageName, class, name string) example {
	return one("set aside", func(a *app, isCase bool) hs.ObjectID {
		return a.StaticOf("package:"+packageName+"/src/a.dart", class, pick(isCase, name, "other"), something(a))
	})
}

var packageExamples = map[string]example{
	"bloc": one("ended bloc", func(a *app, isCase bool) hs.ObjectID {
		const closed, firing = 4, 2
		controller := a.In("dart:async", "_AsyncBroadcastStreamController", 32, field("_state", a.Int(pick[int64](isCase, closed, firing))))
		of(a, "bloc", "BlocBase", nulls(a, "_stateController", "_emitted")...)
		return a.Object("ChatBloc", 32, field("_stateController", controller), field("_emitted", a.Null), field("_sub", a.Null))
	}),
	"bloc-plumbing": inPackage("plumbing", "bloc", "_Emitter"),

	"provider-plumbing":      inPackage("plumbing", "provider", "_CreateInheritedProviderState"),
	"provider-debug-binding": debugStatic("provider", "ProviderBinding", "debugInstance"),

	"riverpod-element":    flaggedIn("riverpod", "$ProviderElement", "provider", "_disposed", "_didCancelOnce", "_didBuild"),
	"riverpod-container":  flaggedIn("riverpod", "ProviderContainer", "ProviderContainer", "_disposed"),
	"riverpod-observable": flaggedIn("riverpod", "$Observable", "part of a provider", "_debugDisposed", "_listeners", "_notificationCallStackDepth"),
	"riverpod-notifier": one("ended Notifier", func(a *app, isCase bool) hs.ObjectID {
		// This is an element of version 2, which in the near miss only waits to be rebuilt.
		element := of(a, "riverpod", "NotifierProviderElement",
			field("_didCancelOnce", a.Null), field("_didBuild", a.Bool(true)), field("_mounted", a.Bool(false)), field("_mustRecomputeState", a.Bool(!isCase)))
		of(a, "riverpod", "BuildlessNotifier", nulls(a, "_element")...)
		return a.Object("Prices", 16, field("_element", element))
	}),
	"riverpod-plumbing":   inPackage("plumbing", "riverpod", "_StateReader"),
	"riverpod-dependents": inPackage("set aside", "riverpod", "ProviderElementBase", "_providerDependents"),
	"riverpod-debug-hook": debugStatic("riverpod", "::", "debugCanModifyProviders"),
	"riverpod-watch": one("set aside", func(a *app, isCase bool) hs.ObjectID {
		source := pick(isCase, of(a, "riverpod", "Element", field("_didBuild", a.Bool(true))), of(a, "riverpod", "ProviderContainer"))
		return of(a, "riverpod", "ProviderSubscription", field("source", source))
	}),
	"riverpod-keep-alive": heldIn("Close the link that recipeProvider gets", "riverpod", "pointers", func(a *app, isCase bool) hs.ObjectID {
		return member(a, true, pick(isCase, path{something(a)}, nil)...)
	}),
	"riverpod-family": heldIn("Make recipeProvider autoDispose", "riverpod", "pointers", func(a *app, isCase bool) hs.ObjectID {
		return member(a, isCase)
	}),
	"riverpod-listener":   subscriptionBy("the listeners of recipeProvider", "_listenedElement"),
	"riverpod-2-listener": subscriptionBy("Use ref.listenManual in Page.initState()", "listenedElement"),
	"riverpod-notifier-cleanup": one("ref.onDispose", func(a *app, isCase bool) hs.ObjectID {
		of(a, "riverpod", "AnyNotifier", nulls(a, "_element")...)
		return a.Closure("Prices", "build", a.Object("Prices", 16, nulls(a, pick(isCase, "_element", "_state"))...))
	}),
	"riverpod-provider-cleanup": madeAtTopLevel("ref.onDispose", "riverpod", "pricesProvider", "LoginProvider"),

	"hook-state": one("ended HookState", func(a *app, isCase bool) hs.ObjectID {
		return of(a, "flutter_hooks", "_StateHookState", field("_element", pick(isCase, a.Unmounted(), a.Root)), field("_hook", a.Null))
	}),
	"hook-cleanup": one("useEffect", func(a *app, isCase bool) hs.ObjectID {
		class := pick(isCase, "HookWidget", "StatelessWidget")
		return a.Closure(class, "build", a.Object(class, 16))
	}),
	"custom-hook-cleanup": madeAtTopLevel("useEffect", "flutter_hooks", "useUnits", "userName"),

	"get-controller":         flaggedIn("get", "GetxController", "controller", "_isClosed", "_initialized"),
	"get-worker":             flaggedIn("get", "Worker", "Worker", "_disposed"),
	"get-plumbing":           inPackage("plumbing", "get", "RxString"),
	"get-observer":           inPackage("set aside", "get", "RxNotifier", "_subscriptions"),
	"get-permanent-instance": putInGet("where you put each Planner", true),
	"get-instance":           putInGet("Call Get.delete for each Planner", false),
	"get-subscription":       viaClass("gets from listen(), and cancel it WHEN", "get", "LightSubscription"),
	"get-listener":           registryOf("removeListener(_changed) WHEN", "get", "_updaters"),
	"get-worker-listener": via("gets from debounce(), and call dispose()", func(a *app, isCase bool, callback hs.ObjectID) hs.ObjectID {
		return a.ClosureIn("package:get/src/a.dart", "::", pick(isCase, "debounce", "bindStream"), callback)
	}),

	"mobx-reaction": flaggedIn("mobx", "ReactionImpl", "reaction", "_isDisposed"),
	"mobx-plumbing": inPackage("plumbing", "mobx", "ReactionImpl"),
	"mobx-observer": viaClass("Keep the ReactionDisposer that Page.initState() gets", "mobx", "ReactionImpl"),
	"mobx-listener": viaClass("from observe() or intercept()", "mobx", "Listeners"),

	"rxdart-plumbing":  inPackage("plumbing", "rxdart", "_MultiControllerSink"),
	"rxdart-composite": viaClass("Call remove() on HOLDER", "rxdart", "CompositeSubscription"),
	"rxdart-replay": via("Give HOLDER a maxSize", func(a *app, isCase bool, event hs.ObjectID) hs.ObjectID {
		return of(a, "rxdart", "ReplaySubject", field("_queue", event), field("_maxSize", pick(isCase, a.Null, a.Int(5))))
	}),

	"get-it-scope":        registryOf("popScope()", "get_it", "_scopes"),
	"get-it-registration": registryOf("unregister()", "get_it", "namedFactories"),
	"get-it-plumbing":     inPackage("plumbing", "get_it", "_ServiceFactory"),

	"go-router-pile":  inPackage("context.go", "go_router", "_CustomNavigator"),
	"go-router-pages": inPackage("set aside", "go_router", "_CustomNavigatorState", "_pages"),
}

func TestAFamilyOfRiverpod2IsAbandonedWithOrWithoutAListOfListeners(t *testing.T) {
	a := apptest.New()
	element := func(dependents hs.ObjectID) hs.ObjectID {
		origin := a.In("package:riverpod/src/a.dart", "FutureProvider", 16, field("from", a.Object("Family", 16)))
		return a.In("package:riverpod/src/a.dart", "FutureProviderElement", 32, field("_origin", origin), field("_didCancelOnce", a.Bool(true)),
			field("_didBuild", a.Bool(true)), field("_dependents", dependents), field("_providerDependents", a.List()))
	}
	elements := []hs.ObjectID{element(a.Null), element(a.List()), element(a.List(a.Object("Subscription", 16)))}
	a.Global("elements", a.List(elements...))
	bound := rules.Of(a.Reader(t).Graph)
	for i, want := range []rules.Truth{rules.True, rules.True, rules.False} {
		assert.Equal(t, want, bound.Abandoned(elements[i]), i)
	}
}
