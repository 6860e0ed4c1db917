package repl

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md and testdata/flutter-findings.txt")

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

func commandReference(t *testing.T) string {
	var out strings.Builder
	out.WriteString("# Commands and operators\n\n<!-- Generated from the command table: go test ./repl -run Reference -update -->\n\n" +
		"`help WORD` shows the same in the shell. E is an expression; see [the language](language.md). The examples work from\n" +
		"the root of the repository, with `unfixed-before` and `unfixed-peak` from `testdata/export` loaded.\n")
	cell := strings.NewReplacer("|", `\|`).Replace
	section := ""
	for _, topic := range topics(t) {
		if topic.Section == subjectSection {
			continue
		}
		if topic.Section != section {
			section = topic.Section
			if fmt.Fprintf(&out, "\n## %s\n", section); section == operatorSection {
				out.WriteString("\n| Expression | Value | Example |\n|---|---|---|\n")
			}
		}
		if len(topic.Aliases) > 0 {
			topic.Details = strings.TrimSpace(topic.Details + " Also `" + strings.Join(topic.Aliases, "`, `") + "`.")
		}
		text := strings.TrimSpace(topic.Summary + ". " + topic.Details)
		if section == operatorSection {
			fmt.Fprintf(&out, "| `%s` | %s | `%s` |\n", topic.Usage, cell(text), cell(topic.Example))
			continue
		}
		fmt.Fprintf(&out, "\n### %s\n\n`%s`\n\n%s\n\n", topic.Name, topic.Usage, text)
		if len(topic.Terms) > 0 {
			out.WriteString("| Option | Meaning |\n|---|---|\n")
			for _, term := range topic.Terms {
				fmt.Fprintf(&out, "| `%s` | %s |\n", cell(term.Usage), cell(term.Meaning))
			}
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "Example: `%s`\n", topic.Example)
	}
	return out.String()
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	path := filepath.Join("..", "docs", "commands.md")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(commandReference(t)), 0o644))
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, commandReference(t), string(text), "run: go test ./repl -run Reference -update")
}
