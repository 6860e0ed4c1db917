package shell

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

func TestCompletion(t *testing.T) {
	e := engine.New(engine.Settings{})
	defer e.Close()
	for _, input := range []engine.Input{engine.Source(heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")), engine.Line("mine = roots")} {
		require.Nil(t, e.Do(t.Context(), engine.Request{Input: input}).Error)
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("my heaps/old", 0o700))
	for _, file := range []string{"peak.heapsnapshot.gz", "pear.txt", "my heaps/a.data"} {
		require.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	for line, want := range map[string]string{
		"domi":                            "dominators ",
		"retain":                          "retain|retained|retainers",
		"stats mi":                        "min",
		"stats -n 5 filter mine InRe":     "InRecord ",
		"stats --s":                       "--sort-by-count ",
		"stats --by li":                   "library ",
		"where (filter live Zoo) .tear":   ".tearOff",
		"where live fun":                  "function==",
		"select id,.tear":                 ".tearOff",
		"stats --by=pa":                   "package ",
		"x = follow live Zoo:tear":        "tearOff ",
		"freed Holder:cl":                 "classStatic ",
		"assert count==0 filter live Zoo": "Zoo ",
		"desc OnSt":                       "OnStack ",
		"load pea":                        "peak.heapsnapshot.gz ",
		"source pea":                      "peak.heapsnapshot.gz|pear.txt",
		`load "my heaps/`:                 `a.data"|old/`,
		"load x a":                        "as ",
		"use ":                            "dart-3.12 ",
		"clear ":                          "mine ",
		"help uclo":                       "uclosure ",
	} {
		word, candidates := e.Complete(line)
		assert.Equal(t, want, strings.Join(fitCandidates(word, candidates, 80, 24), "|"), line)
	}
}

func TestCandidatesFitTheTerminal(t *testing.T) {
	candidates := []string{"a" + strings.Repeat("w", 100), "a\x1b[2J"}
	for i := range 5000 {
		candidates = append(candidates, fmt.Sprint("a", i))
	}
	fitted := fitCandidates("a", candidates, 40, 24)
	assert.Len(t, fitted, mostCandidates)
	assert.Equal(t, "a999", fitted[len(fitted)-1])
}
