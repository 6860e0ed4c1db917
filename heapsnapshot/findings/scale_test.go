package findings_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

// What a search allocates stands in for its time, and does not depend on the machine.
func TestLeaksTakesLinearWorkOnAChainOfDistinctClasses(t *testing.T) {
	work := func(classes int) uint64 {
		series := rounds(t, func(a *apptest.App, n int) {
			chains := repeat(n, func(round int) hs.ObjectID {
				link := a.Null
				for i := range classes {
					link = a.Object(fmt.Sprint("C", i), 16, field(fmt.Sprint("f", i), link))
					a.Identify(link, uint32(1+round*classes+i))
				}
				return link
			})
			a.Static("keep", a.List(chains...))
		}, 1, 2, 3)
		return heaptest.Allocated(func() {
			leaks := findLeaks(t, series, findings.Options{}).Findings
			require.Len(t, leaks, 1)
			assert.Equal(t, "static keep", leaks[0].Culprit)
		})
	}
	assert.Less(t, work(1600), 6*work(400))
}

// Strings are sorted out by where their paths start, before any route is looked for.
func TestAnAccumulationOfStringsCountsOnlyItsOwn(t *testing.T) {
	a := apptest.New()
	lines := func(name string, n int) hs.ObjectID {
		return a.List(repeat(n, func(i int) hs.ObjectID { return a.String(fmt.Sprintf("%s %0100d", name, i)) })...)
	}
	a.Static("log", a.Object("Log", 16, field("lines", lines("log", 3000))))
	a.Static("trace", a.Object("Log", 16, field("lines", lines("trace", 2000))))
	results, err := findings.Find(t.Context(), a.Reader(t), findings.Options{MinBytes: 100_000})
	require.NoError(t, err)
	var counts []int64
	for _, f := range results.Findings {
		counts = append(counts, f.Count)
	}
	assert.Equal(t, []int64{3000, 2000}, counts)
}

// After some dozens, the whole heap is sorted once in place of a class for each.
func TestEachOfManyAccumulationsCountsItsOwn(t *testing.T) {
	a := apptest.New()
	var want, counts []int64
	for i := range 50 {
		entries := 200 - i
		a.Static(fmt.Sprint("cache", i), a.List(repeat(entries, func(int) hs.ObjectID { return a.Object("Entry", 1000) })...))
		want = append(want, int64(entries))
	}
	results, err := findings.Find(t.Context(), a.Reader(t), findings.Options{MinBytes: 100_000})
	require.NoError(t, err)
	for _, f := range results.Findings {
		if f.Kind == "accumulation" {
			counts = append(counts, f.Count)
		}
	}
	assert.Equal(t, want, counts)
}
