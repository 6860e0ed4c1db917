package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

const repository = "../.."

func pages(t *testing.T) []string {
	found, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	require.NoError(t, err)
	return append(found, filepath.Join(repository, "README.md"))
}

var (
	exampleBlock = regexp.MustCompile("(?s)```(console|heapsh)\n(.*?)```")
	promptLine   = regexp.MustCompile(`^(\$ (?:go run \./cmd/)?heapsh |heapsh[^>]*> )(.*)\n`)
)

// TestTheExamplesInTheDocs runs each page. A console block has commands for the
// system's shell or for heapsh's, and what they print, which -update rewrites. The
// heapsh prompts of a page are one session. A heapsh block is a script for the export.
func TestTheExamplesInTheDocs(t *testing.T) {
	run := func(args ...string) string {
		process := exec.CommandContext(t.Context(), "heapsh", args...)
		var stderr strings.Builder
		process.Dir, process.Stderr = repository, &stderr
		out, _ := process.Output()
		require.LessOrEqual(t, process.ProcessState.ExitCode(), 1, "%v: %s", args, &stderr)
		return string(out)
	}
	export := func(name string) string { return heaptest.Testdata("export", name+".heapsnapshot.zst") }
	for _, page := range pages(t) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		var session []string
		var printed string
		current := exampleBlock.ReplaceAllStringFunc(string(text), func(block string) string {
			parts := exampleBlock.FindStringSubmatch(block)
			if parts[1] == "heapsh" {
				run(export("unfixed-before"), export("unfixed-peak"), "-c", parts[2])
				return block
			}
			block = "```console\n"
			for line := range strings.Lines(parts[2]) {
				switch typed := promptLine.FindStringSubmatch(line); {
				case typed == nil:
				case line[0] == '$':
					var args []string
					for _, word := range query.Words(typed[2]) {
						args = append(args, word.Text)
					}
					block += line + run(args...)
				default:
					session = append(session, "-c", typed[2])
					all := run(session...)
					block, printed = block+line+strings.TrimPrefix(strings.TrimPrefix(all, printed), "\n"), all
				}
			}
			return block + "```"
		})
		if *update {
			require.NoError(t, os.WriteFile(page, []byte(current), 0o644))
		} else {
			assert.Equal(t, current, string(text), "%s is stale; run: go test ./cmd/heapsh -run Docs -update", page)
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors lists those that GitHub gives the headings of a page.
func anchors(page string) (all []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return all
}

func TestTheLinksInTheDocs(t *testing.T) {
	for _, page := range append(pages(t), filepath.Join(repository, "CHANGELOG.md")) {
		for _, found := range link.FindAllStringSubmatch(readText(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
			if assert.FileExists(t, target, page) && found[2] != "" {
				assert.Contains(t, anchors(readText(t, target)), found[2], page)
			}
		}
	}
}
