package repl

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// soleFindings is the one finding of suspects, and the one of leaks.
func (h *harness) soleFindings() (both []result.Finding) {
	h.t.Helper()
	for _, line := range []string{"suspects", checkSeries} {
		found := h.shown(line)
		require.Len(h.t, found, 1, line)
		assert.Equal(h.t, found[0].Count, h.total(found[0].Query).Count, found[0].Query)
		both = append(both, found[0])
	}
	assert.Equal(h.t, both[0].Signature, both[1].Signature)
	assert.Equal(h.t, both[0].Count, both[1].Count)
	return both
}

func TestIsolatesThatNeverExit(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]struct {
		culprit, code string
		// A timer may be meant to wake its isolate, which one snapshot cannot tell.
		failsAtOnce bool
	}{
		"port":  {"an open ReceivePort of Store", "ReceivePort()..listen(", true},
		"timer": {"a periodic Timer of job()", "Timer.periodic(", false},
	} {
		eachCase(t, func(t *testing.T, h *harness) {
			both := h.soleFindings()
			for _, f := range both {
				assert.Equal(t, want.culprit, f.Culprit)
				assert.Regexp(t, "24 isolates that have not exited.*static tables", f.Message)
				assert.Contains(t, f.SourceLine, want.code)
				assert.GreaterOrEqual(t, f.Bytes, h.total("retained (filter live Row)").Bytes)
			}
			assert.Equal(t, []bool{want.failsAtOnce, true}, []bool{both[0].Fails, both[1].Fails})
		}, "idle_isolates.dart "+mode)
	}
}

func TestIsolatesThatExitOrAreAPoolPass(t *testing.T) {
	t.Parallel()
	eachCase(t, func(t *testing.T, h *harness) {
		assert.Empty(t, h.shown("suspects"))
		assert.Empty(t, h.shown(checkSeries))
	}, "idle_isolates.dart fixed", "idle_isolates.dart pool")
}

func TestWhatAnIsolateWasSpawnedWithIsNoBacklog(t *testing.T) {
	t.Parallel()
	for _, f := range runCase(t, "idle_isolates.dart", "closure").soleFindings() {
		assert.Contains(t, f.Message, "24 entry points")
		assert.Contains(t, f.Advice, "Spawn a top-level or static function")
	}
}

func TestOversizedBuffers(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]struct {
		culprit      string
		namesBuffers bool
	}{"nested": {"Reader.buffer", true}, "flat": {"Shelf.books", true}, "data": {"Shelf.books", false}} {
		eachCase(t, func(t *testing.T, h *harness) {
			for _, f := range h.soleFindings() {
				assert.Equal(t, want.culprit, f.Culprit)
				if want.namesBuffers {
					assert.Contains(t, f.Message+f.Advice, "36 buffers of 1.0 MiB each")
				} else {
					assert.NotContains(t, f.Advice, "Reader.buffer")
				}
			}
		}, "buffer_per_entry.dart "+mode)
	}
}

func TestTheRecordForDevToolsIsCalledThat(t *testing.T) {
	t.Parallel()
	for _, f := range runCase(t, "http_profile.dart").soleFindings() {
		assert.Equal(t, "HttpProfiler._profile", f.Culprit)
		assert.Contains(t, f.Advice, "enableTimelineLogging")
		assert.False(t, f.Fails)
	}
}

// Old and new versions of Node keep them in different ways.
func TestAsyncLocalStoragesThatAreNeverDisabled(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"node", "node26"} {
		leaks := func(t *testing.T, args ...string) []result.Finding {
			folder := t.TempDir()
			args = append([]string{heaptest.Testdata("cases", "als_per_run.js"), folder}, args...)
			output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), args...).CombinedOutput()
			require.NoError(t, err, "%s", output)
			return newHarness(t, JSON, filepath.Join(folder, "r*.heapsnapshot")).shown(checkSeries)
		}
		t.Run(tool, func(t *testing.T) {
			found := leaks(t)
			require.Len(t, found, 1)
			assert.True(t, found[0].Fails)
			assert.Contains(t, found[0].Message, "AsyncLocalStorage objects")
			assert.Contains(t, found[0].Advice, "disable()")
			assert.Empty(t, leaks(t, "fixed"))
		})
	}
}
