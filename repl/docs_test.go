package repl

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs, and testdata/flutter-findings.txt")

// The sections of the help that list no commands.
const (
	operatorSection = "Expressions (E)"
	subjectSection  = "Subjects"
)

func topics(t *testing.T) []result.Topic {
	return decode[result.Help](newHarness(t, JSON), "help").Topics
}

func TestEveryExampleInTheHelpWorks(t *testing.T) {
	// Examples are written for the root of the repository, and some write files.
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("testdata", os.DirFS(heaptest.Testdata())))
	loaded := newHarness(t, Text, exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
	for _, topic := range topics(t) {
		if slices.Contains([]string{"capture", "watch", "hunt", "apps"}, topic.Name) {
			continue // they need a running VM, and have tests of their own
		}
		h := loaded
		if slices.Contains([]string{"load", "use", "unload", "source", "quit"}, topic.Name) {
			// These would leave the next example with other snapshots than it expects.
			h = newHarness(t, Text, exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
		}
		out := h.run(topic.Example)
		assert.Empty(t, h.stderr.String(), topic.Example)
		assert.Equal(t, StatusOK, h.Status(), topic.Example)
		assert.NotRegexp(t, `set is empty|: 0 objects`, out, topic.Example)
	}
}
