package repl

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// These rules use each thing that real packages need of the format.
const packageRules = `
version: 1
rules:
  - id: bloc
    class: {library: "package:bloc/", fields: [_stateController, _emitted]}
    ended: ._stateController._state&4
    abandoned: ._stateController._firstSubscription==null
    verb: closed
  - id: closed-bloc
    through: {from: sdk, fields: [_cancelFuture]}
    kept: {fields: [_stateController], if: ended(.)}
    fix: Cancel it in {kept}.close().
  - id: open-bloc
    through: {from: sdk, fields: [_cancelFuture]}
    kept: {fields: [_stateController], if: not ended(.)}
    fix: Close the {kept}.
  - {id: lifecycle-listener, field: _observers, through: AppLifecycleListener, fix: "Dispose the {class} {when}."}
  - {id: rxdart, plumbing: {library: "package:rxdart/"}}
  - {id: go-router, class: {library: "package:go_router/"}, effect: [_pages, _pageToRouteMatchBase, registry]}

  - {id: provider-element, class: {library: "package:riverpod/", fields: [dependents, _disposed]}, ended: ._disposed==true, report: never}
  - {id: observable, class: $Observable, ended: ._debugDisposed==true, report: never}
  - {id: listen, field: dependents, through: {if: .source.class==ProviderContainer}, fix: "Close the subscription {when}."}
  - id: family
    field: pointers
    through: {name: $ProviderPointer, if: .element.provider.from!=null}
    fix: Make the {.element.provider.from._createFn.function} autoDispose.
  - {id: get-put, field: static GetInstance._singl, kept: {fields: [_isClosed]}, fix: "Call Get.delete<{kept}>()."}
`

func TestRulesCanDescribeRealPackages(t *testing.T) {
	file := writeIn(t, t.TempDir(), "packages.yaml", packageRules)
	for app, want := range map[string]struct{ present, absent []string }{
		"courier": {
			present: []string{
				"8 ChatBloc were closed but are still alive | ParcelRepository._messages | Cancel it in ChatBloc.close().",
				"8 TrackingCubit were never closed but are still alive | ParcelRepository._positions | Close the TrackingCubit.",
				"Dispose the AppLifecycleListener in _ScannerScreenState.dispose().",
				"8 _StatusScreenState were disposed but are still alive | Connectivity.online |",
			},
			absent: []string{"_pageToRouteMatchBase", "GoRouterStateRegistry", "_MultiControllerSink"},
		},
		"recipes": {
			present: []string{"Close the subscription in _ScalerPageState.dispose().", "recipeProvider() autoDispose.", "Call Get.delete<PlannerController>()."},
			absent:  []string{"$Observable were disposed"},
		},
	} {
		h := newHarnessWith(t, Config{Format: JSON, Rules: []string{file}}, heaptest.Shared(t, "flutter", app, "leaky-?.heapsnapshot.zst"))
		var all string
		for _, found := range h.shown("leaks leaky-1 leaky-2 leaky-3") {
			all += found.Message + " | " + found.Culprit + " | " + found.Advice + "\n"
		}
		for _, text := range want.present {
			assert.Contains(t, all, text)
		}
		for _, text := range want.absent {
			assert.NotContains(t, all, text)
		}
	}
}
