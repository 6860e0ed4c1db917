package repl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const checkSeries = "leaks --fail r1 r2 r3"

// eachCase runs a test on each of some programs, which are given with their arguments.
func eachCase(t *testing.T, test func(t *testing.T, h *harness), lines ...string) {
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(line)
			if words[0] == "long_frames.js" || words[0] == "page_leaks.js" {
				words = append([]string{words[0], heaptest.Tool(t, "chromium")}, words[1:]...)
			}
			test(t, runCase(t, words[0], words[1:]...))
		})
	}
}

func TestAHealthyProgramPasses(t *testing.T) {
	eachCase(t, func(t *testing.T, h *harness) {
		assert.Empty(t, h.shown(checkSeries))
		assert.Empty(t, decode[struct{ Warnings []string }](h, checkSeries).Warnings)
		assert.False(t, decode[result.Findings](h, "suspects --fail").Fails)
	},
		"healthy_expando.dart expando 5000", "healthy_expando.dart expando 60000", "healthy_expando.dart finalizer 20000", "healthy_timers.dart",
		"healthy_fetch.js 100", "healthy_fetch.js 20", "healthy_steady.js", "long_frames.js", "integer_ids.js window",
	)
}

func TestATimerOfNodesOwnIsNoLeak(t *testing.T) {
	t.Parallel()
	for _, f := range runCase(t, "healthy_server.js").shown("leaks r1 r2 r3") {
		assert.NotRegexp(t, "TimersList|Timeout object", f.Message)
	}
}

// Each is a healthy case above, but for one line.
func TestALeakBesideTheRuntimesUpkeepFails(t *testing.T) {
	for line, holder := range map[string]string{
		"healthy_expando.dart expando 500 kept": "static kept", "healthy_expando.dart finalizer 500 kept": "static kept",
		"long_frames.js marks": "PerformanceMark", "long_frames.js nodes": "window.document",
	} {
		eachCase(t, func(t *testing.T, h *harness) {
			found := decode[result.Findings](h, checkSeries)
			require.True(t, found.Fails)
			assert.Contains(t, found.Findings[0].Holder, holder)
		}, line)
	}
}

func TestACollectionThatGainsIntegersFails(t *testing.T) {
	eachCase(t, func(t *testing.T, h *harness) {
		found := decode[result.Findings](h, checkSeries)
		assert.True(t, found.Fails)
		require.Len(t, found.Findings, 1)
		assert.Equal(t, "variable seen of the function round", found.Findings[0].Culprit)
	}, "integer_ids.js set", "integer_ids.js map", "integer_ids.js object", "integer_ids.js array", "integer_ids.js set 100")
}

func TestGrowthIsFoundAlthoughThePathToItsVariableChanges(t *testing.T) {
	eachCase(t, func(t *testing.T, h *harness) {
		found := h.shown(checkSeries)
		require.Len(t, found, 1)
		assert.Equal(t, "growth", found[0].Kind)
		assert.Contains(t, found[0].Culprit, "variable sessions")
		assert.EqualValues(t, 4, found[0].Count)
	}, "changing_path.js 1", "changing_path.js 2", "changing_path.js 3")
}

func TestGrowthIsFoundAlthoughThePathToItsOwnerChanges(t *testing.T) {
	eachCase(t, func(t *testing.T, h *harness) {
		found := h.shown(checkSeries)
		require.Len(t, found, 1)
		assert.True(t, found[0].Fails)
		assert.Equal(t, "Accounts.sessions", found[0].Culprit)
		assert.Equal(t, "growth", found[0].Kind)
		for i, step := range found[0].Steps {
			assert.EqualValues(t, i+1, step.Count)
		}
	}, "changing_path.dart 1", "changing_path.dart 2", "changing_path.dart 3")
}

func TestIntegersThatCannotBeCountedAreNamed(t *testing.T) {
	notes := decode[result.Findings](runCase(t, "integer_ids.js", "window"), checkSeries).Notes
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "variable seen")
}

func TestGarbageIsShownAndFailsNothing(t *testing.T) {
	found := decode[result.Findings](runCase(t, "healthy_garbage.dart"), "suspects --fail")
	require.Len(t, found.Findings, 1)
	assert.Equal(t, "garbage", found.Findings[0].Kind)
	assert.False(t, found.Findings[0].Fails)
	assert.False(t, found.Fails)
}

func TestAStateThatATimerHolds(t *testing.T) {
	for mode, want := range map[string]struct{ suspectsFails, leaksFails bool }{
		"short": {}, "delayed": {}, "long": {true, true}, "shared": {true, true}, "restarted": {false, true},
	} {
		eachCase(t, func(t *testing.T, h *harness) {
			found := h.shown("suspects")
			require.Len(t, found, 1)
			assert.Equal(t, "PageState", found[0].Subject)
			assert.Equal(t, want.suspectsFails, decode[result.Findings](h, "suspects --fail").Fails)
			assert.Equal(t, want.leaksFails, decode[result.Findings](h, checkSeries).Fails)
		}, "short_timer.dart "+mode)
	}
}
