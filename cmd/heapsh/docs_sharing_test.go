package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// shellExamples is the lines of a page's sh blocks, each in words, and a folder to run them in.
func shellExamples(t *testing.T, page string) (lines [][]string, folder string) {
	text, err := os.ReadFile(filepath.Join(repository, "docs", page))
	require.NoError(t, err)
	for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		for line := range strings.Lines(block[1]) {
			var words []string
			for _, word := range query.Words(strings.TrimSpace(line)) {
				words = append(words, word.Text)
			}
			lines = append(lines, words)
		}
	}
	require.NotEmpty(t, lines)
	folder = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(folder, "testdata", "export"), os.DirFS(heaptest.Testdata("export"))))
	return lines, folder
}

func isServe(words []string) bool { return words[1] == "serve" }

// The examples write files, which the later ones read, so they run in turn in a folder of their own.
func TestTheExamplesOfSharingInTheDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("runs pprof and Graphviz")
	}
	lines, folder := shellExamples(t, "sharing.md")
	for _, words := range slices.DeleteFunc(lines, isServe) {
		for i, word := range words {
			if strings.HasPrefix(word, "-http=") {
				words[i] = "-top" // That would open a browser, and never end.
			}
		}
		launch(t, folder, heaptest.Tool(t, words[0]), words[1:]...).end(t, 0)
	}
	assert.Equal(t, []string{"after.pb.gz", "before.pb.gz", "heap.html", "holders.dot", "holders.svg", "testdata"}, filesIn(t, folder))
}

func TestTheExampleOfServeInTheDocs(t *testing.T) {
	lines, folder := shellExamples(t, "sharing.md")
	words := lines[slices.IndexFunc(lines, isServe)]
	p := launch(t, folder, words[0], words[1:]...)
	assert.Contains(t, sessionAt(t, p.stdout.await(t, servedURL, 1)[1]), `"from":"unfixed-before","to":"unfixed-peak"`)
}
