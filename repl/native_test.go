package repl

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Each round of the program keeps ten more bitmaps of 4,000,000 native bytes.
func TestNativeMemoryOnNoObject(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	folder := t.TempDir()
	heaptest.RunDart(t, "cases/native_finalizer.dart", folder)
	rounds := filepath.Join(folder, "r*.heapsnapshot")
	h := newHarness(t, JSON, rounds)

	assert.EqualValues(t, 120_000_000, decode[result.Summary](h, "summary").UnownedExternalBytes)
	var listed []int64
	for _, s := range decode[result.Snapshots](h, "snapshots").Snapshots {
		listed = append(listed, s.UnownedExternalBytes)
	}
	assert.Equal(t, []int64{40_000_000, 80_000_000, 120_000_000}, listed)
	assert.EqualValues(t, 80_000_000, decode[result.Difference](h, "diff r1 r3").UnownedExternalDelta)

	h.expect(StatusError, "leaves out 114.4 MiB of native memory", "assert bytes<20MB live", "assert retained<1MB filter live +Bitmap")
	h.expect(StatusFailed, "", "assert bytes<1 live")
	h.expect(StatusOK, "",
		"assert bytes<200MB live", "assert bytes<20MB --allow native-memory live", "assert count<=30 filter live +Bitmap",
		"assert bytes<20MB filter live String", "assert bytes==0 filter dead +Bitmap")

	text := newHarness(t, Text, rounds)
	assert.Contains(t, text.run("diff r1 r3"), "went from 38.1 MiB to 114.4 MiB (+76.3 MiB)")
	assert.Regexp(t, `r2 .* 76\.3 MiB`, text.run("snapshots"))
	report := filepath.Join(folder, "report.html")
	text.run("report " + query.QuoteIfNeeded(report))
	assert.Contains(t, string(heaptest.Read(t, report)), "<dt>Native, on no object</dt><dd>76.3 MiB</dd>")
}
