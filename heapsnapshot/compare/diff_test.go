package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func diffHeaps(t *testing.T, before, after *heaptest.Heap, options compare.Options) *compare.Difference {
	t.Helper()
	difference, err := compare.Diff(t.Context(), paths.Reader{Graph: before.Graph(t)}, paths.Reader{Graph: after.Graph(t)}, options)
	require.NoError(t, err)
	return difference
}

// diffLines spells the rows that changed in size, each with its changes of count, bytes and retained bytes.
func diffLines(t *testing.T, before, after *heaptest.Heap, by census.Grouping) (lines []string) {
	t.Helper()
	var add func(level compare.Level, indent string)
	add = func(level compare.Level, indent string) {
		for _, row := range level.Rows {
			name := row.Class
			if row.Title != "" {
				name = strings.TrimPrefix(row.Path+": "+row.Title, ": ")
			}
			if row.BytesDelta != 0 || row.RetainedDelta != 0 {
				lines = append(lines, fmt.Sprintf("%s%s %+d %+d %+d", indent, name, row.CountDelta, row.BytesDelta, row.RetainedDelta))
			}
			add(row.Level, indent+"  ")
		}
	}
	add(diffHeaps(t, before, after, compare.Options{By: by, Rows: -1, Depth: -1}).Level, "")
	return lines
}

// shelfHeap has a Book of 10 bytes with a Cover of 100 for each hash, in an array of
// five slots, and one dead Book.
func shelfHeap(run string, hashes ...uint32) *heaptest.Heap {
	h := heaptest.New(run)
	slots := []hs.ObjectID{h.Null, h.Null, h.Null, h.Null, h.Null}
	for i, hash := range hashes {
		cover := h.Identify(h.Object("Cover", 100), 100+hash)
		slots[i] = h.Identify(h.Object("Book", 10, heaptest.F("cover", cover)), hash)
	}
	h.Static("shelf", h.Array(slots...))
	h.Identify(h.Object("Book", 10*int64(len(hashes)), heaptest.F("cover", h.Null)), 50+uint32(len(hashes)))
	return h
}

func TestDiffCountsWhatCameAndWent(t *testing.T) {
	before, after := shelfHeap("run", 1, 2), shelfHeap("run", 2, 3, 4, 5)
	difference := diffHeaps(t, before, after, compare.Options{By: census.ByClass, Rows: 1})
	assert.True(t, difference.SameRun)
	assert.EqualValues(t, 4, difference.CountDelta)
	assert.EqualValues(t, 220, difference.BytesDelta)
	assert.Equal(t, &hs.Total{Count: 6, Bytes: 330}, difference.Added)
	assert.Equal(t, &hs.Total{Count: 2, Bytes: 110}, difference.Removed)
	assert.EqualValues(t, 2, difference.Matching.ByIdentity)

	require.Len(t, difference.Rows, 1)
	assert.Equal(t, "Cover", difference.Rows[0].Class)
	assert.Equal(t, compare.Change{
		Before: hs.Total{Count: 2, Bytes: 200}, After: hs.Total{Count: 4, Bytes: 400},
		CountDelta: 2, BytesDelta: 200, RetainedDelta: 200,
		Added: &hs.Total{Count: 3, Bytes: 300}, Removed: &hs.Total{Count: 1, Bytes: 100},
	}, difference.Rows[0].Change)
	assert.EqualValues(t, 20, difference.OmittedBytesDelta)

	withGarbage := diffHeaps(t, before, after, compare.Options{By: census.ByClass, Garbage: true})
	assert.EqualValues(t, 220+40-20, withGarbage.BytesDelta)
}

func TestDiffByPathTreeAndDominators(t *testing.T) {
	before, after := shelfHeap("run", 1, 2), shelfHeap("run", 2, 3, 4, 5)
	assert.Equal(t, []string{
		"static shelf → [*] → Book.cover: Cover +2 +200 +200",
		"static shelf → [*]: Book +2 +20 +220",
		"static shelf: List +0 +0 +220",
	}, diffLines(t, before, after, compare.ByPath))
	assert.Equal(t, []string{
		"static shelf: List +0 +220 +220",
		"  [*]: Book +2 +220 +220",
		"    Book.cover: Cover +2 +200 +200",
	}, diffLines(t, before, after, compare.ByTree))
	assert.Equal(t, []string{
		"static shelf: List +0 +0 +220",
		"  [*]: Book +2 +20 +220",
		"    cover: Cover +2 +200 +200",
	}, diffLines(t, before, after, compare.ByDominators))
}

func TestDiffOfTwoRunsHasOnlyTotals(t *testing.T) {
	difference := diffHeaps(t, shelfHeap("run", 1, 2), shelfHeap("another", 1), compare.Options{By: compare.ByPath, Rows: -1})
	assert.False(t, difference.SameRun)
	assert.Nil(t, difference.Matching)
	assert.Nil(t, difference.Rows[0].Added)
	assert.EqualValues(t, -100, difference.Rows[0].BytesDelta)
}

func TestDiffKeepsIsolatesApart(t *testing.T) {
	caches := func(sizes map[string]int64, ports ...string) *heaptest.Heap {
		h := heaptest.New("run")
		for _, port := range ports {
			h.StaticIn(port, "cache", h.Object("Cache", sizes[port]))
		}
		return h
	}
	before := caches(map[string]int64{"a": 500, "b": 100}, "a", "b")
	after := caches(map[string]int64{"a": 300, "b": 400}, "a", "b")
	want := []string{"static cache, isolate #3: Cache +0 +300 +300", "static cache, isolate #2: Cache +0 -200 -200"}
	for _, by := range []census.Grouping{compare.ByPath, compare.ByTree, compare.ByDominators} {
		assert.Equal(t, want, diffLines(t, before, after, by), by)
	}

	// When one ends, the next takes its number, but is still compared with itself.
	after = caches(map[string]int64{"b": 150}, "b")
	want = []string{"static cache, isolate #2: Cache -1 -500 -500", "static cache, isolate #2: Cache +0 +50 +50"}
	for _, by := range []census.Grouping{compare.ByPath, compare.ByTree, compare.ByDominators} {
		assert.Equal(t, want, diffLines(t, before, after, by), by)
	}
}

func TestDiffKeepsTitlesOfOneClassApart(t *testing.T) {
	modes := func(names ...string) *heaptest.Heap {
		h := heaptest.New("run")
		texts := map[string]hs.ObjectID{"day": h.Static("day", h.String("day")), "night": h.Static("night", h.String("night"))}
		var values []hs.ObjectID
		for _, name := range names {
			values = append(values, h.Object("Mode", 10, heaptest.F("index", h.Null), heaptest.F("_name", texts[name])))
		}
		h.Static("modes", h.Array(values...))
		return h
	}
	before, after := modes("day", "day", "day", "night"), modes("day", "night", "night", "night")
	assert.ElementsMatch(t, []string{"static modes → [*]: Mode.day -2 -20 -20", "static modes → [*]: Mode.night +2 +20 +20"}, diffLines(t, before, after, compare.ByPath))
	assert.ElementsMatch(t, []string{"  [*]: Mode.day -2 -20 -20", "  [*]: Mode.night +2 +20 +20"}, diffLines(t, before, after, compare.ByDominators))
}

func TestDiffLabelsARowWithTheHoldersOfBothSides(t *testing.T) {
	before, after := heaptest.New("run"), heaptest.New("run")
	before.Static("desk", before.Object("Desk", 8, heaptest.F("inbox", before.Object("Letter", 100)), heaptest.F("outbox", before.Null)))
	after.Static("desk", after.Object("Desk", 8, heaptest.F("inbox", after.Null), heaptest.F("outbox", after.Object("Letter", 30))))
	assert.Equal(t, []string{"static desk: Desk +0 +0 -70", "  outbox | inbox: Letter +0 -70 -70"}, diffLines(t, before, after, compare.ByDominators))
}
