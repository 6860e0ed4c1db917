package findings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

var (
	field  = apptest.F
	repeat = apptest.Repeat
)

func find(t *testing.T, a *apptest.App) *findings.Results {
	t.Helper()
	return findWith(t, a, findings.Options{MinBytes: findings.DefaultMinBytes})
}

func findWith(t *testing.T, a *apptest.App, options findings.Options) *findings.Results {
	t.Helper()
	results, err := findings.Find(t.Context(), a.Reader(t), options)
	require.NoError(t, err)
	return results
}

// shown is the findings that the text has, each as "kind ×count: culprit, subject".
func shown(found []findings.Finding) (lines []string) {
	for _, f := range found {
		if f.FoldedInto == "" {
			lines = append(lines, fmt.Sprintf("%s ×%d: %s, %s", f.Kind, f.Count, f.Culprit, f.Subject))
		}
	}
	return lines
}

// Each hold is built twice: on a State that is disposed, and on one that is still in the tree.
func TestAHoldOnADisposedState(t *testing.T) {
	for _, test := range []struct {
		culprit, advice string
		hold            func(a *apptest.App, state hs.ObjectID)
	}{
		{"Cart._listeners", "Call removeListener(_changed) in PageState.dispose().", func(a *apptest.App, state hs.ObjectID) {
			a.Global("cart", a.Notifier("Cart", a.TearOff("PageState", "_changed", state)))
		}},
		{"Theme._listeners", "Keep the closure from PageState.initState() in a field", func(a *apptest.App, state hs.ObjectID) {
			a.Global("theme", a.Notifier("Theme", a.Closure("PageState", "initState", state)))
		}},
		{"Orders._events", "gets from listen(), and cancel it in PageState.dispose()", func(a *apptest.App, state hs.ObjectID) {
			a.Global("orders", a.Object("Orders", 16, field("_events", a.Broadcast(a.Closure("PageState", "initState", state)))))
		}},
		{"a periodic Timer", "Timer that PageState.initState() starts, and cancel it in PageState.dispose()", func(a *apptest.App, state hs.ObjectID) {
			a.Timers(true, a.Closure("PageState", "initState", state))
		}},
		{"a pending Timer", "Until it fires", func(a *apptest.App, state hs.ObjectID) {
			a.Timers(false, a.Closure("PageState", "initState", state))
		}},
		{"the Ticker of a running AnimationController", "Dispose the AnimationController in PageState.dispose().", func(a *apptest.App, state hs.ObjectID) {
			a.Animate(a.TearOff("PageState", "_onTick", state))
		}},
		{"WidgetsBinding._observers", "removeObserver(this) in PageState.dispose()", func(a *apptest.App, state hs.ObjectID) {
			a.Set(a.Binding, "_observers", a.List(state))
		}},
		{"the handler of a MethodChannel", "Call setMethodCallHandler(null)", func(a *apptest.App, state hs.ObjectID) {
			wrapper := a.ClosureIn(apptest.Framework, "MethodChannel", "setMethodCallHandler", a.TearOff("PageState", "_onCall", state))
			a.StaticOf("dart:ui", "::", "channelBuffers", a.Map(a.String("nfc"), wrapper))
		}},
		{"ScaffoldMessengerState._snackBars", "clearSnackBars()", func(a *apptest.App, state hs.ObjectID) {
			action := a.In(apptest.Framework, "SnackBarAction", 16, field("onPressed", a.TearOff("PageState", "_retry", state)))
			entry := a.In(apptest.Framework, "ScaffoldFeatureController", 16, field("_widget", a.In(apptest.Framework, "SnackBar", 16, field("action", action))))
			element := a.Mount(a.Root, a.Null)
			a.Set(element, "_state", a.In(apptest.Framework, "ScaffoldMessengerState", 64, field("_widget", a.Null), field("_element", element), field("_snackBars", a.List(entry))))
		}},
		{"Session.current", "Clear Session.current in PageState.dispose().", func(a *apptest.App, state hs.ObjectID) {
			a.Global("session", a.Object("Session", 16, field("current", state)))
		}},
		{"ShellState.data", "Remove the State from ShellState.data", func(a *apptest.App, state hs.ObjectID) {
			a.Mounted("ShellState", a.List(state))
		}},
	} {
		t.Run(test.culprit, func(t *testing.T) {
			leaky := apptest.New()
			test.hold(leaky, leaky.Disposed("PageState", leaky.Buffer(1000, false)))
			found := find(t, leaky).Findings
			require.Equal(t, []string{"unmounted-state ×1: " + test.culprit + ", PageState"}, shown(found))
			assert.Contains(t, found[0].Advice, test.advice)
			assert.EqualValues(t, apptest.StateBytes+apptest.WidgetBytes+1024, found[0].Bytes)
			path := found[0].Path
			assert.EqualValues(t, "ended", path[len(path)-1].State)

			clean := apptest.New()
			test.hold(clean, clean.Mounted("PageState", clean.Buffer(1000, false)))
			assert.Empty(t, find(t, clean).Findings)
		})
	}
}

func TestAStateThatWasNeverMountedHasNotEnded(t *testing.T) {
	a := apptest.New()
	state := a.Global("next", a.Disposed("PageState", a.Null))
	a.Set(state, "_widget", a.Null)
	assert.Empty(t, find(t, a).Findings)
}

func TestAStateWhoseDisposeThrewHasEnded(t *testing.T) {
	a := apptest.New()
	state := a.Global("last", a.Disposed("PageState", a.Null))
	a.Set(state, "_element", a.Unmounted())
	assert.Equal(t, []string{"unmounted-state ×1: static last, PageState"}, shown(find(t, a).Findings))
}

func TestAWeakReferenceIsNoMistake(t *testing.T) {
	a := apptest.New()
	a.Global("last", a.Weak(a.Disposed("PageState", a.Null)))
	assert.Empty(t, find(t, a).Findings)
}

func TestACapturedContextNamesTheFunctionThatCapturedIt(t *testing.T) {
	a := apptest.New()
	callbacks := repeat(3, func(int) hs.ObjectID { return a.Closure("AccountPage", "signIn", a.Unmounted()) })
	a.Global("session", a.Object("Session", 16, field("onExpired", a.List(callbacks...))))
	found := find(t, a).Findings
	require.Equal(t, []string{"unmounted-element ×3: Session.onExpired, AccountPage"}, shown(found))
	assert.Equal(t, "3 BuildContexts were unmounted but are still alive", found[0].Message)
}

func TestFindingsGoByTheMistakeAndNotByClass(t *testing.T) {
	a := apptest.New()
	listen := func(class string) func(int) hs.ObjectID {
		return func(int) hs.ObjectID { return a.TearOff(class, "_changed", a.Disposed(class, a.Null)) }
	}
	a.Global("cart", a.Notifier("Cart", append(repeat(20, listen("PageState")), repeat(2, listen("MenuState"))...)...))
	a.Global("last", a.Disposed("PageState", a.Null))
	assert.Equal(t, []string{
		"unmounted-state ×20: Cart._listeners, PageState",
		"unmounted-state ×2: Cart._listeners, MenuState",
		"unmounted-state ×1: static last, PageState",
	}, shown(find(t, a).Findings))
}

func TestTheMistakeOfAMixinIsOneFinding(t *testing.T) {
	a := apptest.New()
	listen := func(class string) hs.ObjectID {
		return a.TearOff("_"+class+"&State&Online", "_changed", a.Disposed(class, a.Null))
	}
	a.Global("network", a.Notifier("Network", listen("PageState"), listen("MenuState")))
	found := find(t, a).Findings
	require.Equal(t, []string{"unmounted-state ×2: Network._listeners, Online"}, shown(found))
	assert.Equal(t, "Call removeListener(_changed) in Online.dispose().", found[0].Advice)
}

// Without asserts, nothing proves that a RenderObject was disposed.
func TestDetachedRenderObjectsLeadToTheirHolder(t *testing.T) {
	listening := func(constraints func(a *apptest.App) hs.ObjectID) []findings.Finding {
		a := apptest.New()
		listeners := repeat(3, func(int) hs.ObjectID {
			box := a.Object("RenderChart", 128, field("parentData", a.Null), field("_needsLayout", a.Bool(false)), field("_owner", a.Null), field("_constraints", constraints(a)))
			return a.TearOffIn(apptest.Framework, "RenderObject", "markNeedsPaint", box)
		})
		a.Global("accent", a.Notifier("Accent", listeners...))
		return find(t, a).Findings
	}
	found := listening(func(a *apptest.App) hs.ObjectID { return a.In(apptest.Framework, "BoxConstraints", 48) })
	require.Equal(t, []string{"disposed-object ×3: Accent._listeners, RenderChart"}, shown(found))
	assert.Equal(t, "3 RenderChart were detached but are still alive", found[0].Message)
	assert.Equal(t, "Call removeListener(markNeedsPaint) in RenderChart.detach().", found[0].Advice)
	neverAttached := listening(func(a *apptest.App) hs.ObjectID { return a.Null })
	assert.Equal(t, []string{"kept-by-callback ×3: Accent._listeners, RenderChart"}, shown(neverAttached))
}

func TestTwoMistakesOnOneObjectCountItOnce(t *testing.T) {
	a := apptest.New()
	state := a.Disposed("PageState", a.Buffer(2_000_000, false))
	a.Global("cart", a.Notifier("Cart", a.TearOff("PageState", "_changed", state)))
	a.Timers(true, a.Closure("PageState", "initState", state))
	found := find(t, a).Findings
	require.ElementsMatch(t, []string{"unmounted-state ×1: Cart._listeners, PageState", "unmounted-state ×1: a periodic Timer, PageState"}, shown(found))
	require.Len(t, found, 2, "the buffer is no giant object of its own")
	assert.EqualValues(t, apptest.StateBytes+apptest.WidgetBytes+2_000_024, found[0].Bytes+found[1].Bytes)
	assert.Contains(t, found[1].Message, "counted under "+found[0].Culprit)
}

func TestWhatAnEndedObjectHoldsIsFoldedIntoIt(t *testing.T) {
	a := apptest.New()
	inner := a.Disposed("RowState", a.Null)
	a.Global("last", a.Disposed("PageState", a.Notifier("Model", a.TearOff("RowState", "_changed", inner))))
	assert.Equal(t, []string{"unmounted-state ×1: static last, PageState"}, shown(find(t, a).Findings))
}

func TestWhatOnlyTheFrameworkHoldsIsSetApart(t *testing.T) {
	for name, hold := range map[string]func(a *apptest.App){
		"its own field": func(a *apptest.App) { a.Set(a.Binding, "_buildOwner", a.Unmounted()) },
		"a debug field": func(a *apptest.App) { a.Set(a.Binding, "_debugPrevious", a.Disposed("PageState", a.Null)) },
	} {
		a := apptest.New()
		hold(a)
		results := find(t, a)
		assert.Empty(t, results.Findings, name)
		assert.Len(t, results.Framework, 1, name)
	}
}

func TestADebugFieldIsNotTheCulpritWhereThereIsAnother(t *testing.T) {
	a := apptest.New()
	state := a.Disposed("PageState", a.Null)
	a.Set(a.Binding, "_debugPrevious", state)
	a.Global("history", a.Object("History", 16, field("pages", a.List(state))))
	results := find(t, a)
	assert.Equal(t, []string{"unmounted-state ×1: History.pages, PageState"}, shown(results.Findings))
	assert.Empty(t, results.Framework)
}

func TestAnExplicitMinimumAlsoHoldsForEndedStates(t *testing.T) {
	a := apptest.New()
	a.Global("last", a.Disposed("PageState", a.Buffer(5000, false)))
	assert.Len(t, findWith(t, a, findings.Options{MinBytes: 5000, MinIsFirm: true}).Findings, 1)
	assert.Empty(t, findWith(t, a, findings.Options{MinBytes: 6000, MinIsFirm: true}).Findings)
}

func TestRoutesThatPileUp(t *testing.T) {
	pushed := func(copies int, differ bool) []findings.Finding {
		a := apptest.New()
		navigator := a.Navigator()
		navigator.Push("MaterialPageRoute", a.Object("LoginPage", 16))
		for i := range copies {
			id := a.Int(0)
			if differ {
				id = a.Int(int64(i))
			}
			navigator.Push("MaterialPageRoute", a.Object("HomePage", 16, field("id", id)))
		}
		return find(t, a).Findings
	}
	assert.Equal(t, []string{"route-pile ×2: NavigatorState._history, HomePage"}, shown(pushed(3, false)))
	assert.Equal(t, []string{"route-pile ×3: NavigatorState._history, HomePage"}, shown(pushed(4, true)))
	assert.True(t, pushed(3, false)[0].Fails)
	assert.False(t, pushed(4, true)[0].Fails, "a user can be four products deep too")
	assert.Empty(t, pushed(2, false))
	assert.Empty(t, pushed(3, true), "a user can be three products deep")
}

func TestThePathOfAPileMarksTheFieldThatItBlames(t *testing.T) {
	a := apptest.New()
	navigator := a.Navigator()
	for range 4 {
		navigator.Push("MaterialPageRoute", a.Object("HomePage", 16))
	}
	navigator.WrapHistory()
	found := find(t, a).Findings
	require.Len(t, found, 1)
	var marked []string
	for _, step := range found[0].Path {
		if step.Culprit {
			marked = append(marked, step.Text)
		}
	}
	assert.Contains(t, found[0].Holder, "_History._value")
	assert.Equal(t, []string{"NavigatorState._history"}, marked)
}

func TestTheArgumentsOfPagesAreComparedByContent(t *testing.T) {
	for name, c := range map[string]struct {
		argument func(a *apptest.App, i int) hs.ObjectID
		fails    bool
	}{
		"equal objects that each push makes": {func(a *apptest.App, _ int) hs.ObjectID { return a.Object("Query", 16, field("page", a.Int(1))) }, true},
		"callbacks that each push makes":     {func(a *apptest.App, _ int) hs.ObjectID { return a.Closure("Menu", "open") }, true},
		"three equal among others":           {func(a *apptest.App, i int) hs.ObjectID { return a.Int(int64(max(i, 2))) }, true},
		"objects that differ inside":         {func(a *apptest.App, i int) hs.ObjectID { return a.Object("Query", 16, field("page", a.Int(int64(i)))) }, false},
		"an unboxed number":                  {func(*apptest.App, int) hs.ObjectID { return hs.None }, false},
	} {
		a := apptest.New()
		navigator := a.Navigator()
		for i := range 5 {
			navigator.Push("MaterialPageRoute", a.Object("ListPage", 16, field("shown", c.argument(a, i))))
		}
		found := find(t, a).Findings
		require.Len(t, found, 1, name)
		assert.Equal(t, c.fails, found[0].Fails, name)
	}
}

func TestPagesThatMayBeMeantHideNoMistake(t *testing.T) {
	a := apptest.New()
	navigator := a.Navigator()
	for i := range 4 {
		kept := a.Null
		if i == 2 {
			kept = a.Disposed("DialogState", a.Null)
		}
		navigator.Push("MaterialPageRoute", a.Object("ProductPage", 100_000, field("id", a.Int(int64(i))), field("dialog", kept)))
	}
	found := find(t, a).Findings
	require.Equal(t, []string{"unmounted-state ×1: ProductPage.dialog, DialogState", "route-pile ×3: NavigatorState._history, ProductPage"}, shown(found))
	assert.True(t, found[0].Fails)
}

func TestOverlayEntriesThatStay(t *testing.T) {
	inserted := func(copies int, owner func(a *apptest.App) hs.ObjectID) []string {
		a := apptest.New()
		navigator := a.Navigator()
		for range copies {
			navigator.Insert(a.Closure("SearchState", "showHints", owner(a)))
		}
		return shown(find(t, a).Findings)
	}
	disposed := func(a *apptest.App) hs.ObjectID { return a.Disposed("SearchState", a.Null) }
	mounted := func(a *apptest.App) hs.ObjectID { return a.Mounted("SearchState", a.Null) }
	assert.Equal(t, []string{"overlay-pile ×1: an OverlayEntry in OverlayState._entries, SearchState"}, inserted(1, disposed))
	assert.Equal(t, []string{"overlay-pile ×3: an OverlayEntry in OverlayState._entries, SearchState"}, inserted(3, mounted))
	assert.Empty(t, inserted(2, mounted))
}

func TestImagesCountByTheirPixels(t *testing.T) {
	kept := func(images func(a *apptest.App) []hs.ObjectID) []findings.Finding {
		a := apptest.New()
		a.Global("share", a.Object("Share", 16, field("previews", a.List(images(a)...))))
		return find(t, a).Findings
	}
	found := kept(func(a *apptest.App) []hs.ObjectID {
		shared := a.Pixels()
		return []hs.ObjectID{a.Image(1000, shared, false), a.Image(1000, shared, false), a.Image(500, a.Pixels(), false)}
	})
	require.Equal(t, []string{"decoded-images ×2: Share.previews, Share"}, shown(found))
	assert.EqualValues(t, 4*(1000*1000+500*500), found[0].EstimatedBytes, "clones share their pixels")
	assert.Less(t, found[0].Bytes, int64(1000))

	assert.Empty(t, kept(func(a *apptest.App) []hs.ObjectID { return []hs.ObjectID{a.Image(1000, a.Pixels(), true)} }), "disposed")
	assert.Empty(t, kept(func(a *apptest.App) []hs.ObjectID { return []hs.ObjectID{a.Image(100, a.Pixels(), false)} }), "small")
}

func TestImagesWithoutASizeAreNotPassedOverInSilence(t *testing.T) {
	a := apptest.New()
	a.Set(a.Global("preview", a.Image(1000, a.Pixels(), false)), "width", hs.None)
	assert.Equal(t, []findings.Skipped{{Kind: "decoded-images", Reason: "the snapshot lacks the width and height of images"}}, find(t, a).Skipped)
}

func TestTheSizeOfAnImageCanLieBehindItsHandle(t *testing.T) {
	a := apptest.New()
	pixels := a.In("dart:ui", "_Image", 32, field("width", a.Int(1000)), field("height", a.Int(2000)))
	a.Global("preview", a.In("dart:ui", "Image", 32, field("_image", pixels), field("_disposed", a.Bool(false))))
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.EqualValues(t, 8_000_000, found[0].EstimatedBytes)
}

func TestSeveralDisposedControllersInAListOfTheProgram(t *testing.T) {
	kept := func(n int) []string {
		a := apptest.New()
		controllers := repeat(n, func(int) hs.ObjectID { return a.Notifier("Editor") })
		for _, controller := range controllers {
			a.Set(controller, "_debugDisposed", a.Bool(true))
		}
		a.Global("drafts", a.Object("Drafts", 16, field("all", a.List(controllers...))))
		return shown(find(t, a).Findings)
	}
	assert.Equal(t, []string{"disposed-object ×3: Drafts.all, Editor"}, kept(3))
	assert.Empty(t, kept(2))
}

func TestDialogsThatPileUpGetTheirOwnAdvice(t *testing.T) {
	a := apptest.New()
	navigator := a.Navigator()
	for range 3 {
		navigator.Push("DialogRoute", a.Object("Alert", 16))
	}
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Advice, "Pop the dialog")
}

func TestTheImagesOfADisposedStateCountForIt(t *testing.T) {
	a := apptest.New()
	a.Global("last", a.Disposed("PageState", a.Image(1000, a.Pixels(), false)))
	found := find(t, a).Findings
	require.Equal(t, []string{"unmounted-state ×1: static last, PageState"}, shown(found))
	assert.EqualValues(t, 4_000_000, found[0].EstimatedBytes)
}

func TestAPathReachesTheTreeFromTheFramework(t *testing.T) {
	a := apptest.New()
	shell := a.Mounted("ShellState", a.List(a.Disposed("PageState", a.Null)))
	a.Global("cart", a.Notifier("Cart", a.TearOff("ShellState", "_changed", shell)))
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.Equal(t, "static WidgetsBinding._instance", found[0].Path[0].Text, "the cart has nothing to do with it")
}

func TestASignatureSurvivesAChangeElsewhereInTheTree(t *testing.T) {
	signature := func(depth int, holder string) string {
		a := apptest.New()
		for range depth {
			a.Root = a.Mount(a.Root, a.Object("Frame", 16))
		}
		a.Mounted("ShellState", a.Notifier(holder, a.TearOff("PageState", "_changed", a.Disposed("PageState", a.Null))))
		found := find(t, a).Findings
		require.Len(t, found, 1)
		return found[0].Signature
	}
	assert.Equal(t, signature(0, "Cart"), signature(5, "Cart"))
	assert.NotEqual(t, signature(0, "Cart"), signature(0, "Theme"))
}

func TestAnAcceptedSignatureSilencesOnlyItsFinding(t *testing.T) {
	a := apptest.New()
	a.Global("first", a.Disposed("PageState", a.Buffer(100, false)))
	a.Global("second", a.Disposed("PageState", a.Null))
	accept := findings.Signatures{find(t, a).Findings[0].Signature: true}
	results := findWith(t, a, findings.Options{MinBytes: findings.DefaultMinBytes, Accept: accept})
	assert.Equal(t, []string{"unmounted-state ×1: static first, PageState"}, shown(results.Accepted))
	assert.Equal(t, []string{"unmounted-state ×1: static second, PageState"}, shown(results.Findings))
}
