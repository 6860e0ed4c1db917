package repl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func TestFindingsAboutCleanupsThatFallShort(t *testing.T) {
	t.Parallel()
	program := heaptest.Testdata("cases", "almost_undone.dart")
	lines := strings.Split(string(heaptest.Read(t, program)), "\n")
	at := func(mark string) string {
		return fmt.Sprint(program, ":", 1+slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// @"+mark) }))
	}
	files := writeCase(t, "almost_undone.dart")
	found := decode[result.Findings](newHarness(t, JSON, files), "leaks r1 r2 r3").Findings

	twice := about(t, found, "Twice").Advice
	assert.Contains(t, twice, "There is such a call already, at "+at("removal"))
	assert.Contains(t, twice, "each addition, at "+at("first")+" and "+at("second"))
	assert.NotContains(t, about(t, found, "Moved").Advice, "already", "its removal is from another notifier")
	assert.Equal(t, at("left"), about(t, found, "Halfway").Location)

	h := newHarness(t, Text, files)
	assert.Contains(t, h.run("leaks r1 r2 r3"), "length 1 → 2 (0 B) → 3 (0 B)")
	why := h.run("why filter live Halfway")
	assert.Regexp(t, `Halfway @\d+, 48 B\n  culprit  Repo.events\n  fix +Call cancel\(\) on _second`, why)
	assert.Contains(t, why, "Both holds must go to free 224 B, and one fix can break several.")
	assert.NotContains(t, why, "break it at")
	assert.Contains(t, h.run(`why filter live "Order"`), "They all start at static repo.")
}
