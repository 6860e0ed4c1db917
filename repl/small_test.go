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

func TestSmallObjectWasteInRealPrograms(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs other programs")
	}
	for tool, program := range map[string]string{"dart": "small.dart", "node": "small.js"} {
		t.Run(tool, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "small.heapsnapshot")
			output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), heaptest.Testdata("programs", program), file).CombinedOutput()
			require.NoError(t, err, "%s", output)
			h := newHarness(t, JSON, file)
			text := newHarness(t, Text, file).run("suspects --min 100k")
			culprits := map[string]string{}
			for _, f := range decode[result.Findings](h, "suspects --min 100k").Findings {
				if f.IsSlimming() {
					culprits[f.Message] = f.Culprit
					assert.Equal(t, f.Count, h.total(f.Query).Count, f.Query)
					assert.Contains(t, text, f.Message)
				}
			}
			assert.Equal(t, map[string]string{
				"19,990 duplicate Unit objects, each equal to another in every field": "Row.unit",
				"18,000 empty lists at Row.tags":                                      "Row.tags",
				"In 20,000 Row objects, note is null in all but 200":                  "Row.note",
			}, culprits)
		})
	}
}
