package findings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// rounds builds the heap that an app has after each of some numbers of rounds.
func rounds(t *testing.T, build func(a *apptest.App, n int), counts ...int) (series []paths.Reader) {
	for i, n := range counts {
		a := apptest.New()
		build(a, n)
		a.Buffer(i, false) // Writing a snapshot makes garbage, so no two are the same.
		series = append(series, a.Reader(t))
	}
	return series
}

func findLeaks(t *testing.T, series []paths.Reader, options findings.Options) *findings.LeakResults {
	t.Helper()
	results, err := findings.FindLeaks(t.Context(), series, options)
	require.NoError(t, err)
	return results
}

// leaksOf is the leaks after one, two and three rounds, each as "kind: culprit, subject".
func leaksOf(t *testing.T, build func(a *apptest.App, n int)) []string {
	t.Helper()
	return brief(findLeaks(t, rounds(t, build, 1, 2, 3), findings.Options{}).Findings)
}

func brief(leaks []findings.Finding) (lines []string) {
	for _, leak := range leaks {
		lines = append(lines, fmt.Sprintf("%s: %s, %s", leak.Kind, leak.Culprit, leak.Subject))
	}
	return lines
}

// identified makes n objects that are the same ones in every snapshot. Each retains 40 bytes more than size.
func identified(a *apptest.App, class string, n, size int) []hs.ObjectID {
	return repeat(n, func(i int) hs.ObjectID {
		return a.Identify(a.Object(class, 16, field("bytes", a.Buffer(size, false))), uint32(1000*len(class)+i))
	})
}

func TestAHolderThatGrowsAtEveryStep(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		a.Global("store", a.Object("Store", 16, field("photos", a.List(identified(a, "Photo", 2*n, 100)...))))
		a.Global("steady", a.List(identified(a, "Icon", 5, 100)...))
	}, 1, 2, 3)
	results := findLeaks(t, series, findings.Options{})
	require.Equal(t, []string{"growth: Store.photos, Photo"}, brief(results.Findings))
	assert.Equal(t, []hs.Total{{Count: 2, Bytes: 280}, {Count: 4, Bytes: 560}, {Count: 6, Bytes: 840}}, results.Findings[0].Series)
	assert.EqualValues(t, 6, results.Findings[0].Count)
	assert.Empty(t, results.Doubts)

	held, err := findings.LookUpLeak(t.Context(), series[2], results.Findings[0].Signature)
	require.NoError(t, err)
	assert.EqualValues(t, 6, series[2].Graph.Total(held).Count)
}

func TestAQueueThatHasEmptiedDoesNotCountWhereOneOfItsEntriesWent(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		photos := identified(a, "Photo", 20, 100)
		a.Global("store", a.Object("Store", 16, field("photos", a.List(photos[:2*n]...))))
		if n == 1 {
			a.Global("pending", a.List(append(photos[2:3:3], photos[10:]...)...))
		}
	}, 1, 2, 3)
	found := findLeaks(t, series, findings.Options{}).Findings
	require.Equal(t, []string{"growth: Store.photos, Photo"}, brief(found))
	assert.EqualValues(t, 2, found[0].Series[0].Count)
}

func TestObjectsThatOnlyChangeTheirHolderAreNoLeakAndNorAreTheirParts(t *testing.T) {
	assert.Empty(t, leaksOf(t, func(a *apptest.App, n int) {
		photos := identified(a, "Photo", 20, 100)
		a.Global("done", a.List(photos[:2*n]...))
		a.Global("pending", a.List(photos[2*n:]...))
	}))
}

func TestWhatIsNewAtAHolderIsNamedAndNotItsFirstElement(t *testing.T) {
	assert.Equal(t, []string{"growth: Cart._listeners, Badge"}, leaksOf(t, func(a *apptest.App, n int) {
		listeners := repeat(n, func(i int) hs.ObjectID {
			return a.Identify(a.TearOff("Badge", "update", a.Object("Badge", 16)), uint32(10+i))
		})
		first := a.Identify(a.TearOff("Header", "update", a.Object("Header", 16)), 1)
		a.Global("cart", a.Notifier("Cart", append([]hs.ObjectID{first}, listeners...)...))
	}))
}

func TestTheTimersOfDisposedStatesAreOneFinding(t *testing.T) {
	assert.Equal(t, []string{"growth: a periodic Timer, PageState"}, leaksOf(t, func(a *apptest.App, n int) {
		a.Timers(true, repeat(n, func(int) hs.ObjectID { return a.Closure("PageState", "initState", a.Disposed("PageState", a.Null)) })...)
	}))
}

func TestTimersGoByTheirFunction(t *testing.T) {
	assert.Equal(t, []string{"growth: a periodic Timer, Poller"}, leaksOf(t, func(a *apptest.App, n int) {
		clock := a.Closure("Clock", "start", a.Buffer(500_000, false))
		polls := repeat(n, func(int) hs.ObjectID { return a.Closure("Poller", "start", a.Buffer(100, false)) })
		a.Timers(true, append([]hs.ObjectID{clock}, polls...)...)
	}))
}

// The binding's observers grow in both apps. Only the graph tells which is the cause.
func TestARegistryIsAnEffectOrTheCulprit(t *testing.T) {
	assert.Equal(t, []string{"growth: NavigatorState._history, HomePage"}, leaksOf(t, func(a *apptest.App, n int) {
		navigator := a.Navigator()
		observers := repeat(n+1, func(int) hs.ObjectID {
			page := a.Object("HomePage", 16)
			element := navigator.Push("MaterialPageRoute", page)
			state := a.Object("HomeState", 64, field("_widget", page), field("_element", element))
			a.Set(element, "_state", state)
			return state
		})
		a.Set(a.Binding, "_observers", a.List(observers...))
	}))
	assert.Equal(t, []string{"growth: WidgetsBinding._observers, HomeState"}, leaksOf(t, func(a *apptest.App, n int) {
		a.Navigator().Push("MaterialPageRoute", a.Object("HomePage", 16))
		a.Set(a.Binding, "_observers", a.List(repeat(n, func(int) hs.ObjectID { return a.Disposed("HomeState", a.Null) })...))
	}))
}

func TestAFewCopiesOfAPageLeakOnlyIfTheyMultiply(t *testing.T) {
	pages := func(a *apptest.App, n int) {
		navigator := a.Navigator()
		for i := range n {
			navigator.Push("MaterialPageRoute", a.Object("ProductPage", 16, field("id", a.Int(int64(i)))))
		}
	}
	assert.Equal(t, []string{"growth: NavigatorState._history, ProductPage"}, leaksOf(t, pages))
	assert.Empty(t, findLeaks(t, rounds(t, pages, 3, 3, 3), findings.Options{}).Findings)
}

func TestALeakInsideAnOldEntryOfAnother(t *testing.T) {
	// The first scope gains an Event in every round, and each later one has one object of some class.
	scopes := func(inLater string) func(*apptest.App, int) {
		return func(a *apptest.App, n int) {
			a.Global("scopes", a.List(repeat(n, func(i int) hs.ObjectID {
				class, count := inLater, 1
				if i == 0 {
					class, count = "Event", n
				}
				events := repeat(count, func(k int) hs.ObjectID { return a.Identify(a.Object(class, 1000), uint32(100*(i+1)+k)) })
				return a.Identify(a.Object("Scope", 16, field("items", a.List(events...))), uint32(1+i))
			})...))
		}
	}
	assert.ElementsMatch(t, []string{"growth: static scopes, Scope", "growth: Scope.items, Event"}, leaksOf(t, scopes("Draft")))
	assert.Equal(t, []string{"growth: static scopes, Scope"}, leaksOf(t, scopes("Event")))
}

func TestATreeThatGrowsIsBlamedOnTheListOfItsWidgets(t *testing.T) {
	assert.Equal(t, []string{"growth: ShellState.data, Report"}, leaksOf(t, func(a *apptest.App, n int) {
		var widgets, listeners []hs.ObjectID
		for i := range n {
			widget := a.Identify(a.Object("Report", 16), uint32(10+i))
			element := a.Identify(a.Mount(a.Root, widget), uint32(20+i))
			widgets = append(widgets, widget)
			listeners = append(listeners, a.Identify(a.TearOffIn(apptest.Framework, "Element", "markNeedsBuild", element), uint32(30+i)))
		}
		a.Identify(a.Mounted("ShellState", a.List(widgets...)), 1)
		a.Global("theme", a.Notifier("Theme", listeners...))
	}))
}

func TestAdviceForListenersOfWhatHasNotEnded(t *testing.T) {
	advice := func(listener func(a *apptest.App, mounted hs.ObjectID) hs.ObjectID) string {
		series := rounds(t, func(a *apptest.App, n int) {
			mounted := a.Identify(a.Mounted("BadgeState", a.Null), 1)
			a.Global("unread", a.Notifier("Unread", repeat(n, func(i int) hs.ObjectID { return a.Identify(listener(a, mounted), uint32(10+i)) })...))
		}, 1, 2, 3)
		leaks := findLeaks(t, series, findings.Options{}).Findings
		require.Len(t, leaks, 1)
		return leaks[0].Advice
	}
	assert.Contains(t, advice(func(a *apptest.App, mounted hs.ObjectID) hs.ObjectID {
		return a.TearOff("BadgeState", "_changed", mounted)
	}), "before making another: the BadgeState is still in use")
	assert.Contains(t, advice(func(a *apptest.App, _ hs.ObjectID) hs.ObjectID {
		return a.TearOff("Basket", "_changed", a.Notifier("Basket"))
	}), "in Basket.dispose(), and make sure that dispose() gets called")
	assert.Contains(t, advice(func(a *apptest.App, _ hs.ObjectID) hs.ObjectID {
		return a.TearOffIn(apptest.Framework, "CurvedAnimation", "_update", a.In(apptest.Framework, "CurvedAnimation", 32))
	}), "Each CurvedAnimation adds one")
}

func TestGrowthOfTheFrameworksOwnIsSetApart(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		entries := repeat(n, func(i int) hs.ObjectID {
			return a.Identify(a.In(apptest.Framework, "GestureArenaEntry", 32), uint32(1+i))
		})
		a.Set(a.Binding, "_pointerToKind", a.List(entries...))
	}, 1, 2, 3)
	results := findLeaks(t, series, findings.Options{})
	assert.Empty(t, results.Findings)
	assert.Len(t, results.Framework, 1)
}

func TestMemoryInKeysGrowsInTheKeys(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		var pairs []hs.ObjectID
		values := identified(a, "Thumbnail", n, 10)
		for i, key := range identified(a, "Key", n, 100_000) {
			pairs = append(pairs, key, values[i])
		}
		a.Global("cache", a.Map(pairs...))
	}, 1, 2, 3)
	leaks := findLeaks(t, series, findings.Options{}).Findings
	require.Equal(t, []string{"growth: static cache, Key"}, brief(leaks))
	assert.Contains(t, leaks[0].Message, "as keys, with memory in Key.bytes")
}

func TestMuchThatComesOnlyInTheLastStep(t *testing.T) {
	late := func(size int, options findings.Options) []string {
		series := rounds(t, func(a *apptest.App, n int) { a.Global("kept", a.List(identified(a, "Export", n, size)...)) }, 0, 0, 1)
		return brief(findLeaks(t, series, options).Findings)
	}
	assert.Equal(t, []string{"late: static kept, Export"}, late(2_000_000, findings.Options{}))
	assert.Empty(t, late(5000, findings.Options{}))
	assert.Equal(t, []string{"late: static kept, Export"}, late(5000, findings.Options{MinBytes: 4000, MinIsFirm: true}))
	assert.Empty(t, late(2_000_000, findings.Options{MinBytes: 3_000_000, MinIsFirm: true}))
}

func TestAMessageNamesWhatHasGrown(t *testing.T) {
	// Across runs, no object is known to be new.
	message := func(build func(a *apptest.App, n int) []hs.ObjectID, counts ...int) string {
		var series []paths.Reader
		for i, n := range counts {
			a := apptest.NewRun(fmt.Sprint(i))
			a.Global("kept", a.List(build(a, n)...))
			series = append(series, a.Reader(t))
		}
		leaks := findLeaks(t, series, findings.Options{}).Findings
		require.Len(t, leaks, 1)
		return leaks[0].Message
	}
	assert.Contains(t, message(func(a *apptest.App, n int) []hs.ObjectID {
		return identified(a, "Export", n, 2_000_000)
	}, 1, 2, 2), "More in the end, from 1 to 2 Export objects")
	assert.Regexp(t, `^Larger in the end, from 1.0 MiB to 3.0 MiB: 1 \w+ object`, message(func(a *apptest.App, n int) []hs.ObjectID {
		return []hs.ObjectID{a.Buffer(n<<20, false)}
	}, 1, 1, 3))
}

func TestAcceptingASurvivorDoesNotHideLaterGrowth(t *testing.T) {
	store := func(a *apptest.App, n int) { a.Global("store", a.List(identified(a, "Photo", n, 100)...)) }
	once, always := rounds(t, store, 0, 1, 1), rounds(t, store, 1, 2, 3)
	leaks := findLeaks(t, once, findings.Options{}).Findings
	require.Equal(t, []string{"survivor: static store, Photo"}, brief(leaks))
	signature := leaks[0].Signature
	assert.Contains(t, leaks[0].Advice, "accept survivor:"+signature)

	forOneKind := findings.Options{Accept: findings.Signatures{"survivor:" + signature: true}}
	assert.Empty(t, findLeaks(t, once, forOneKind).Findings)
	assert.Equal(t, []string{"growth: static store, Photo"}, brief(findLeaks(t, always, forOneKind).Findings))

	forAnyKind := findings.Options{Accept: findings.Signatures{signature: true}}
	assert.Empty(t, findLeaks(t, always, forAnyKind).Findings)
}

func TestASeriesThatCannotBeMeant(t *testing.T) {
	store := func(a *apptest.App, n int) { a.Global("store", a.List(identified(a, "Photo", n, 100)...)) }
	series := rounds(t, store, 1, 2, 3)
	doubts := func(series ...paths.Reader) []growth.Doubt { return findLeaks(t, series, findings.Options{}).Doubts }

	assert.Equal(t, []growth.Doubt{{Gap: hs.GapOrder, Index: 2}}, doubts(series[2], series[1], series[0]))
	assert.Equal(t, []growth.Doubt{{Gap: hs.GapSameHeap, Index: 1}, {Gap: hs.GapSameHeap, Index: 2}}, doubts(series[0], series[0], series[0]))

	other := apptest.NewRun("2")
	store(other, 2)
	assert.Equal(t, []growth.Doubt{{Gap: hs.GapOtherRun, Index: 1, Other: 2}}, doubts(series[0], other.Reader(t), series[2]))
}

func TestABufferThatOnlyGetsLongerRanksBelowAProvedLeakOfItsSize(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		a.Global("latest", a.Buffer(n*30_000, false))
		a.Global("pages", a.List(repeat(n, func(int) hs.ObjectID { return a.Disposed("PageState", a.Buffer(10_000, false)) })...))
	}, 1, 2, 3)
	found := findLeaks(t, series, findings.Options{}).Findings
	require.Len(t, found, 2)
	assert.Equal(t, []string{"static pages", "static latest"}, []string{found[0].Culprit, found[1].Culprit})
	assert.Less(t, found[0].Bytes, found[1].Bytes)
}
