package dart_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func suspects(t *testing.T, path string) ([]findings.Finding, []findings.Skipped) {
	found, err := findings.Find(t.Context(), paths.Reader{Graph: heaptest.Load(t, path)}, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	return found.Findings, found.Skipped
}

func waste(t *testing.T, mode string) []findings.Finding {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	path := filepath.Join(t.TempDir(), "out.heapsnapshot")
	heaptest.RunDart(t, "programs/waste.dart", mode, path)
	found, skipped := suspects(t, path)
	require.Empty(t, skipped)
	return found
}

func TestEachDetectorFindsItsCaseAndNotItsNearMiss(t *testing.T) {
	hit, near := waste(t, "hit"), waste(t, "near")
	// The counts and messages follow from waste.dart.
	for _, want := range []struct {
		kind, static string
		count        int64
		message      string
	}{
		{"accumulation", "accumulation", 100_000, "100,000 Record"},
		{"giant-object", "giantObject", 1, "2,000,000 elements"},
		{"giant-object", "giantList", 1, "200,000 elements"},
		{"bytes-as-json", "bytesAsJson", 1, `{"data":[0,7,14,`},
		{"bytes-as-ints", "bytesAsInts", 1, "250,000 numbers"},
		{"pinned-buffer", "pinnedBuffer", 1, "A view of 1000 B"},
		{"spare-capacity", "spareList", 1, "uses 310,000 of"},
		{"spare-capacity", "spareMap", 1, "uses 1,000 of"},
		{"spare-capacity", "spareBuilder", 1, "BytesBuilder uses 1,048,577 of"},
		{"string-buffer", "stringBuffer", 1, "under construction"},
		{"duplicate-strings", "duplicateStrings", 39_997, "said again"},
		{"duplicate-strings", "longDuplicates", 2, "a prefix"},
		{"listener-pile", "listenerPile", 50, "closure in holding()"},
		{"subscription-pile", "subscriptionPile", 50, "closure in holding()"},
		{"timer-pile", "_Timer", 50, "closure in holding()"},
		{"suspended-calls", "suspendedCalls", 50, "waitFor()"},
		{"buffered-events", "bufferedEvents", 50, "50 events buffered in a stream that has no listener"},
		{"unused-capture", "unusedCapture", 1, "closure in sharingAScope()"},
		{"unmounted-state", "unmountedState", 2, "PageState"},
		{"unmounted-element", "unmountedElement", 2, "Element"},
	} {
		holder := regexp.MustCompile(`^static ` + want.static + `\b`)
		isIt := func(f findings.Finding) bool { return f.Kind == want.kind && holder.MatchString(f.Holder) }
		if i := slices.IndexFunc(hit, isIt); assert.GreaterOrEqual(t, i, 0, "%s in %s", want.kind, want.static) {
			assert.Equal(t, want.count, hit[i].Count, want.static)
			assert.Contains(t, hit[i].Message, want.message)
			assert.NotEmpty(t, hit[i].Advice)
		}
		assert.False(t, slices.ContainsFunc(near, isIt), "the near miss of %s in %s", want.kind, want.static)
	}
}

func TestAnIdleProgramHasNoFindings(t *testing.T) {
	assert.Empty(t, waste(t, "idle"))
}

func kinds(found []findings.Finding) (all []string) {
	for _, f := range found {
		all = append(all, f.Kind)
	}
	return all
}

func TestTheExportBeforeAndAfterItsFix(t *testing.T) {
	peak, _ := suspects(t, heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst"))
	assert.Subset(t, kinds(peak), []string{"bytes-as-json", "giant-object", "pinned-buffer", "garbage"})
	before, _ := suspects(t, heaptest.Testdata("export", "unfixed-before.heapsnapshot.zst"))
	assert.Equal(t, []string{"accumulation"}, kinds(before), "only the ring of chunks, and too little garbage")
	after, _ := suspects(t, heaptest.Testdata("export", "fixed-after.heapsnapshot.zst"))
	assert.ElementsMatch(t, []string{"accumulation", "garbage"}, kinds(after))

	ring := func(found []findings.Finding) string {
		return found[slices.Index(kinds(found), "accumulation")].Signature
	}
	assert.Equal(t, ring(before), ring(after), "a signature is the same in another run")
}

func TestChecksSayWhenTheyLackData(t *testing.T) {
	for _, file := range []string{"devtools.data.gz", "dart-2.18.heapsnapshot.gz"} {
		found, skipped := suspects(t, heaptest.Testdata("zoo", file))
		assert.Empty(t, found)
		assert.True(t, slices.ContainsFunc(skipped, func(s findings.Skipped) bool { return s.Kind == "pinned-buffer" }), file)
	}
}
