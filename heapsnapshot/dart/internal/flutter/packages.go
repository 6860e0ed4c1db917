package flutter

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// sdkPackages come with Flutter, or are what the framework itself depends on.
var sdkPackages = []string{
	"flutter", "flutter_driver", "flutter_goldens", "flutter_localizations", "flutter_test", "flutter_web_plugins",
	"fuchsia_remote_debug_protocol", "integration_test", "sky_engine",
	"characters", "collection", "material_color_utilities", "meta", "vector_math",
}

// Packages lists the framework's packages. A copy of the framework or of its engine
// under another name is known by a class that only they have.
func Packages(g *hs.Graph) []string {
	packages := slices.Clone(sdkPackages)
	for _, class := range g.Classes() {
		name, isPackage := strings.CutPrefix(class.Package, "package:")
		isFramework := class.Name == "BuildOwner" && strings.HasSuffix(class.Library, "/src/widgets/framework.dart")
		isEngine := class.Name == "PlatformDispatcher" && strings.HasSuffix(class.Library, "/ui.dart")
		if isPackage && (isFramework || isEngine) {
			packages = append(packages, name)
		}
	}
	return packages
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
