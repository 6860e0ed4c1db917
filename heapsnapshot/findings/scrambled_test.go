package findings_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

// everyLeak has n rounds of each kind of leak.
func everyLeak(a *apptest.App, n int) {
	disposed := func() hs.ObjectID { return a.Disposed("PageState", a.Buffer(2000, false)) }
	closures := func() []hs.ObjectID {
		return repeat(n, func(int) hs.ObjectID { return a.Closure("PageState", "initState", disposed(), a.Unmounted()) })
	}
	a.Global("cart", a.Notifier("Cart", repeat(n, func(int) hs.ObjectID { return a.TearOff("PageState", "_changed", disposed()) })...))
	a.Mounted("ShellState", a.Broadcast(closures()...))
	a.Timers(true, closures()...)
	a.Animate(a.TearOff("PageState", "_onTick", disposed()))
	a.Global("previews", a.List(repeat(n, func(int) hs.ObjectID { return a.Image(1000, a.Pixels(), false) })...))
	a.Global("photos", a.List(identified(a, "Photo", n, 2000)...))
	a.Global("extras", a.Ephemeron(a.Root, a.List(closures()...)))
	navigator := a.Navigator()
	for _, builder := range closures() {
		navigator.Push("MaterialPageRoute", a.Object("HomePage", 16))
		navigator.Insert(builder)
	}
}

// Whatever the fields of the framework's classes hold, the search ends, and no byte counts twice.
func TestFindingsOfScrambledAppsStayWithinTheHeap(t *testing.T) {
	seeds := uint64(400)
	if testing.Short() {
		seeds = 40
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		var last *apptest.App
		series := rounds(t, func(a *apptest.App, n int) {
			everyLeak(a, n)
			a.Scramble(random, int(seed%80))
			last = a
		}, 2, 3, 4)
		live := last.Bytes(last.Live(nil))

		suspects, err := findings.Find(t.Context(), series[2], findings.Options{MinBytes: findings.LowestMinBytes})
		require.NoError(t, err)
		var sum int64
		for _, f := range slices.Concat(suspects.Findings, suspects.Framework) {
			if f.FoldedInto == "" && !f.Select.Dead {
				sum += f.Bytes
			}
		}
		require.LessOrEqual(t, sum, live, "seed %d", seed)

		for _, leak := range findLeaks(t, series, findings.Options{}).Findings {
			require.LessOrEqual(t, leak.Bytes, live, "seed %d", seed)
			require.NotEmpty(t, leak.Culprit, "seed %d", seed)
		}
	}
}
