package flutter

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Packages come with Flutter, or are what the framework itself depends on.
var Packages = []string{
	"flutter", "flutter_driver", "flutter_goldens", "flutter_localizations", "flutter_test", "flutter_web_plugins",
	"fuchsia_remote_debug_protocol", "integration_test", "sky_engine",
	"characters", "collection", "material_color_utilities", "meta", "vector_math",
}

// MarksCopy reports whether a class shows that its package is the framework or its
// engine, under whatever name.
func MarksCopy(class, library string) bool {
	return class == "BuildOwner" && strings.HasSuffix(library, "/src/widgets/framework.dart") ||
		class == "PlatformDispatcher" && strings.HasSuffix(library, "/ui.dart")
}

// wrappers only pass a hold on to a callback.
var wrappers = []string{
	"ObserverList", "HashedObserverList", "_FrameCallbackEntry", "Ticker", "_WidgetTicker", "TickerFuture",
	"ImageStreamListener", "_TaskEntry", "HeapPriorityQueue",
}

// IsWrapper reports whether a class of the framework only passes a hold on.
func IsWrapper(class *hs.Class) bool { return slices.Contains(wrappers, class.Name) }

// IsDebugField reports whether a field of the framework serves only a debug build
// or the widget inspector.
func IsDebugField(class *hs.Class, field string) bool {
	return strings.HasPrefix(strings.TrimPrefix(field, "_"), "debug") || strings.HasSuffix(class.Library, "/widget_inspector.dart")
}
