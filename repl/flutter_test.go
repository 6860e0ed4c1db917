package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// shopHeaps loads heaps of an app on the real framework, which are not ours to put in the repository.
func shopHeaps(t *testing.T, pattern string) *harness {
	return newHarness(t, JSON, heaptest.Shared(t, "flutter", pattern+".heapsnapshot.zst"))
}

// shopLeaks is the mistakes that were written into the app, as "culprit: subject".
var shopLeaks = []string{
	"CartModel._listeners: _ProductPageState",
	"OrderService._events: _OrdersPageState",
	"a periodic Timer: _DealCountdownState",
	"the Ticker of a running AnimationController: _WheelPageState",
	"Session.onExpired: AccountPage",
	"an OverlayEntry in OverlayState._entries: _SearchPageState",
	"NavigatorState._history: HomePage",
	"PhotoStore._bytes: PhotoStore",
	"ShareService.previews: ShareService",
}

func (h *harness) culprits(line string) (lines []string) {
	for _, f := range h.shown(line) {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Culprit, f.Subject))
		assert.Equal(h.t, f.Count, h.total(f.Query).Count, f.Query)
	}
	return lines
}

func TestTheLeaksOfAFlutterApp(t *testing.T) {
	h := shopHeaps(t, "leaky-[123]")
	assert.ElementsMatch(t, shopLeaks, h.culprits("suspects"))
	assert.Contains(t, h.shown("suspects")[0].Message, "4 decoded images made in _GalleryPageState._share()")
	// Four keys of 64 bytes show only as growth.
	assert.ElementsMatch(t, append(slices.Clone(shopLeaks), "FormRegistry.forms: FormRegistry"), h.culprits("leaks leaky-1 leaky-2 leaky-3"))
	assert.ElementsMatch(t, shopLeaks, shopHeaps(t, "leaky-profile-3").culprits("suspects"))
}

func TestAFlutterAppWithoutLeaksPasses(t *testing.T) {
	h := shopHeaps(t, "clean-*")
	for _, line := range []string{"leaks --fail clean-1 clean-2 clean-3", "suspects --fail"} {
		assert.False(t, decode[result.Findings](h, line).Fails, line)
	}
	h.run("use clean-3")
	assert.False(t, decode[result.Findings](h, "suspects --fail").Fails)
}

// The first release printed these for the listeners of the cart, the timers and the frame callbacks.
func TestStoredSignaturesSilenceTheirHoldersInAFlutterApp(t *testing.T) {
	accepted := filepath.Join(t.TempDir(), "accepted.txt")
	require.NoError(t, os.WriteFile(accepted, []byte("leak-51446266\nleak-bf795093\nleak-2e722620\n"), 0o600))
	answer := decode[result.Findings](shopHeaps(t, "leaky-[123]"), "leaks leaky-1 leaky-2 leaky-3 --accept "+query.QuoteIfNeeded(accepted))
	var subjects []string
	for _, f := range answer.Accepted {
		subjects = append(subjects, f.Subject)
	}
	assert.ElementsMatch(t, []string{"_ProductPageState", "_DealCountdownState", "_WheelPageState"}, subjects)
	assert.Len(t, answer.Findings, 7)
}

// fix is what the README of an app gives as the answer to one of its leaks.
type fix struct {
	subject, culprit, advice string
	count                    int64
	// isOnlyInSeries says that one snapshot cannot show it.
	isOnlyInSeries bool
}

var fixesOfApps = map[string][]fix{
	"courier": {
		{"TrackingCubit", "ParcelRepository._positions", "BlocProvider(create:)", 8, false},
		{"ChatBloc", "ParcelRepository._messages", "cancel() on _sub in ChatBloc.close()", 8, false},
		{"OrdersBloc", "ParcelRepository._orders", "close() on each OrdersBloc in dispose()", 8, false},
		{"ProfileViewModel", "Session._listeners", "ChangeNotifierProvider(create:)", 8, false},
		{"EarningsViewModel", "Settings._listeners", "removeListener(_reformat) in EarningsViewModel.dispose()", 8, false},
		{"_StatusScreenState", "Connectivity.online", "cancel() on _sub in _StatusScreenState.dispose()", 8, false},
		{"CheckoutSession", "scopes", "popScope()", 8, true},
		{"HomeScreen", "NavigatorState._history", "context.go", 8, false},
		{"_HelpScreenState", "GoRouterDelegate._listeners", "removeListener(_onRouteChanged)", 8, false},
		{"_ScannerScreenState", "WidgetsBinding._observers", "dispose() on _lifecycle", 8, false},
	},
	"recipes": {
		{"recipeProvider", "recipeProvider", "Make recipeProvider autoDispose", 8, true},
		{"reviewsProvider", "KeepAliveLink", "ref.keepAlive()", 8, true},
		{"_ScalerPageState", "servingsProvider", "close() on _sub in _ScalerPageState.dispose()", 8, false},
		{"PricesNotifier", "Backend.prices", "ref.onDispose", 8, false},
		{"ConverterPage", "units", "removeListener(onUnits) in the function that you return from useEffect", 8, false},
		{"PlannerController", "Get.put", "force: true", 8, true},
		{"PantryController", "AuthService.user", "dispose() on _worker in PantryController.onClose()", 8, false},
		{"_BasketPageState", "BasketStore.count", "Call _stop", 8, false},
		{"Shimmer", "AnimationController._statusListeners", "drive(CurveTween", 96, true},
		{"_ScalesPageState", "MethodChannel", "setMethodCallHandler(null)", 1, false},
	},
}

func (h *harness) assertFixes(line string, fixes []fix) {
	found := h.shown(line)
	assert.Len(h.t, found, len(fixes), line)
	for _, want := range fixes {
		i := slices.IndexFunc(found, func(f result.Finding) bool { return f.Subject == want.subject })
		if assert.GreaterOrEqual(h.t, i, 0, "%s has no %s", line, want.subject) {
			assert.Contains(h.t, found[i].Culprit, want.culprit)
			assert.Contains(h.t, found[i].Advice, want.advice)
			assert.Equal(h.t, []int64{want.count, want.count}, []int64{found[i].Count, h.total(found[i].Query).Count}, want.subject)
			assert.True(h.t, found[i].Fails, want.subject)
		}
	}
}

func TestEachLeakOfAnAppOnPackagesHasItsFix(t *testing.T) {
	for app, fixes := range fixesOfApps {
		h := shopHeaps(t, app+"/leaky-[123]")
		h.assertFixes("leaks leaky-1 leaky-2 leaky-3", fixes)
		h.assertFixes("suspects", slices.DeleteFunc(slices.Clone(fixes), func(f fix) bool { return f.isOnlyInSeries }))
	}
}

func TestAdviceWithoutAPackagesRulesTouchesNothingPrivate(t *testing.T) {
	t.Chdir(t.TempDir())
	writeIn(t, ".", "heapsh.yaml",
		"version: 1\ndisable: [bloc.yaml, provider.yaml, riverpod.yaml, hooks.yaml, get.yaml, mobx.yaml, rxdart.yaml, get_it.yaml, go_router.yaml]\n")
	for app, calls := range map[string][]string{
		"courier": {"cancel() on _sub in ChatBloc.close()", "close() on each OrdersBloc", "cancel() on _sub in _StatusScreenState", "popScope()"},
		"recipes": {"close() on _sub in _ScalerPageState", "dispose() on _worker in PantryController.onClose()", "Call _stop", "PricesNotifier.build()"},
	} {
		found := shopHeaps(t, app+"/leaky-[123]").shown("leaks leaky-1 leaky-2 leaky-3")
		assert.InDelta(t, 10, len(found), 1, app)
		var advice string
		for _, f := range found {
			advice += f.Advice + "\n"
		}
		for _, call := range calls {
			assert.Contains(t, advice, call)
		}
		assert.NotRegexp(t, `_singl|_scopes|_onData|_observers|\.dependents|\.pointers|\$`, advice)
		assert.False(t, decode[result.Findings](shopHeaps(t, app+"/clean-[123]"), "leaks --fail clean-1 clean-2 clean-3").Fails, app)
	}
}

// The second release printed these, before any package had rules.
func TestStoredSignaturesOutliveThePackagesRules(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, stored := range []struct{ app, line, signatures, subjects string }{
		{"courier", "suspects", "route-pile-f797c0b5 unmounted-state-bfd99436 unmounted-state-b39f9306", "HomeScreen _ScannerScreenState _StatusScreenState"},
		{"courier", "leaks leaky-1 leaky-2 leaky-3", "leak-2b8d3662 leak-5e476833 leak-b5dd9408", "TrackingCubit ChatBloc CheckoutSession"},
		{"recipes", "suspects", "unmounted-state-03c73f9a unmounted-state-392741ec", "_ScalerPageState _BasketPageState"},
	} {
		writeIn(t, ".", "accepted.txt", strings.ReplaceAll(stored.signatures, " ", "\n"))
		var subjects []string
		for _, f := range decode[result.Findings](shopHeaps(t, stored.app+"/leaky-[123]"), stored.line+" --accept accepted.txt").Accepted {
			subjects = append(subjects, f.Subject)
		}
		assert.ElementsMatch(t, strings.Fields(stored.subjects), subjects)
	}
}

func TestTheHeapsOfWidgetTests(t *testing.T) {
	for heap, fixes := range map[string][]fix{
		"plain": nil, "finder": nil, "field": nil, "field2": nil, "inspect": nil,
		"timer": {{"DetailState", "a periodic Timer", "cancel it in DetailState.dispose()", 1, false}},
		"life":  {{"Page2State", "WidgetsBinding._observers", "dispose() on l in Page2State.dispose()", 1, false}},
		"early": {{"Page2State", "FocusManager", "removeEarlyKeyEventHandler", 1, false}},
		"event": {{"Page2State", "a subscription to an EventChannel", "cancel it in Page2State.dispose()", 1, false}},
	} {
		t.Run(heap, func(t *testing.T) { shopHeaps(t, "widget-tests/"+heap).assertFixes("suspects", fixes) })
	}
}

func TestAppsOnPackagesWithoutLeaksPass(t *testing.T) {
	for _, app := range []string{"courier", "recipes"} {
		h := shopHeaps(t, app+"/clean-[123]")
		assert.Empty(t, h.shown("leaks clean-1 clean-2 clean-3"), app)
		assert.False(t, decode[result.Findings](h, "suspects --fail").Fails, app)
	}
}

func TestSuspectsLeaksAndWhyAgreeOnAFlutterApp(t *testing.T) {
	h := shopHeaps(t, "leaky-[123]")
	leaks := map[string]result.Finding{}
	for _, f := range h.shown("leaks leaky-1 leaky-2 leaky-3") {
		leaks[f.Signature] = f
	}
	for _, f := range h.shown("suspects") {
		leak := leaks[f.Signature]
		assert.Equal(t, f.Culprit, leak.Culprit)
		assert.Equal(t, []int64{f.Bytes, f.EstimatedBytes}, []int64{leak.Bytes, leak.EstimatedBytes}, f.Culprit)
		if f.Kind == "accumulation" {
			continue
		}
		assert.Equal(t, f.Count, leak.Count, f.Culprit)
		if f.Kind != "decoded-images" {
			why := decode[paths.Explanation](h, "why "+f.Query)
			assert.Contains(t, why.Groups[0].Mistakes, paths.Mistake{Signature: f.Signature, Culprit: f.Culprit, Advice: f.Advice})
		}
	}
}
