package census_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestCountsAndTheirOrder(t *testing.T) {
	h := heaptest.New("run")
	big := h.Raw("Big", "package:app/a.dart", 100, nil)
	other := h.Raw("Big", "package:other/a.dart", 70, nil)
	objects := []hs.ObjectID{big, other}
	for range 3 {
		objects = append(objects, h.Raw("Small", "package:app/b.dart", 10, nil))
	}
	g := h.Graph(t)
	set := g.NewSet(objects...)
	totals := func(by census.Grouping, byCount bool) (all []hs.Total) {
		rows, err := census.Count(t.Context(), g, set, by, byCount)
		require.NoError(t, err)
		for _, row := range rows {
			all = append(all, row.Total)
		}
		return all
	}
	// Two classes of one name stay apart.
	assert.Equal(t, []hs.Total{{Count: 1, Bytes: 100}, {Count: 1, Bytes: 70}, {Count: 3, Bytes: 30}}, totals(census.ByClass, false))
	assert.Equal(t, []hs.Total{{Count: 3, Bytes: 30}, {Count: 1, Bytes: 100}, {Count: 1, Bytes: 70}}, totals(census.ByClass, true))
	assert.Equal(t, []hs.Total{{Count: 4, Bytes: 130}, {Count: 1, Bytes: 70}}, totals(census.ByPackage, false))

	largest, err := census.Largest(t.Context(), g, set, 2)
	require.NoError(t, err)
	assert.Equal(t, []hs.ObjectID{big, other}, largest)
}

func TestDuplicateStrings(t *testing.T) {
	h := heaptest.New("run")
	// A string takes 16 bytes and one for each character. The file keeps only the first 128.
	long := strings.Repeat("x", 183)
	objects := []hs.ObjectID{h.String("same"), h.String("same"), h.String("same"), h.String("else"), h.String(long + "a"), h.String(long + "b")}
	g := h.Graph(t)
	contents, err := census.CountContents(t.Context(), g, g.NewSet(objects...), -1, census.MostBytes)
	require.NoError(t, err)
	assert.Equal(t, hs.Total{Count: 6, Bytes: 4*20 + 2*200}, contents.Total)
	assert.EqualValues(t, 3, contents.Distinct)
	assert.EqualValues(t, 2*20+200, contents.Wasted)
	assert.EqualValues(t, 200, contents.WastedIfEqual)
	require.Len(t, contents.Rows, 3)
	assert.True(t, contents.Rows[0].Truncated)
	assert.Equal(t, "same", contents.Rows[1].Text)
}

func TestASummarySplitsTheHeap(t *testing.T) {
	h := heaptest.New("run")
	// An external buffer is a handle of 32 bytes, and its data.
	h.Static("image", h.Object("Image", 16, heaptest.F("pixels", h.Buffer(1000, true))))
	h.Buffer(500, true)
	summary, err := census.Summarize(t.Context(), h.Graph(t), 1)
	require.NoError(t, err)
	assert.EqualValues(t, 16+32+1000, summary.Live.Bytes)
	assert.Equal(t, hs.Total{Count: 1, Bytes: 32 + 500}, summary.Dead)
	assert.EqualValues(t, 1000, summary.ExternalBytes)
	assert.EqualValues(t, 500, summary.DeadExternalBytes)
	assert.Equal(t, census.Root{Kind: "statics", Total: hs.Total{Count: 2, Bytes: 1048}}, summary.Roots[0])
	require.Len(t, summary.Packages, 1)
	assert.Equal(t, "dart:", summary.Packages[0].Package)
}
