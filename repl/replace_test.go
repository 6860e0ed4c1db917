package repl

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// writers has a command for each kind of file that is shared.
var writers = map[string]string{"report": "report FILE", "profile": "export pprof FILE", "graph": "export dot FILE largest live"}

func writing(command, path string) string {
	return strings.Replace(command, "FILE", lex.Quote(path), 1)
}

func contentsOf(t *testing.T, path string) string {
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

func modeOf(t *testing.T, path string) fs.FileMode {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestOnlyAnEmptyFileOrOneOfItsOwnKindIsReplacedUnasked(t *testing.T) {
	snapshot := heapFile(t, "a", heaptest.Random(1, 40))
	// The program's --force is about memory, and must not cost a file.
	h := newHarnessWith(t, Config{Format: JSON, Force: true}, snapshot)
	var cpu bytes.Buffer
	require.NoError(t, (&profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}).Write(&cpu))
	files := map[string]string{
		"empty": "", "snapshot": contentsOf(t, snapshot), "source": "void main() {}\n", "another profile": cpu.String(),
		"another page": "<!doctype html>\n<title>Shop</title>", "another graph": "digraph retainers { a -> b }",
	}
	for kind, command := range writers {
		path := filepath.Join(t.TempDir(), "out")
		h.run(writing(command, path))
		files[kind] = contentsOf(t, path)
	}
	for kind, command := range writers {
		for old, contents := range files {
			path := filepath.Join(t.TempDir(), "out")
			require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
			if old == kind || old == "empty" {
				h.run(writing(command, path))
			} else {
				refused := newHarnessWith(t, Config{Format: Text, Force: true}, snapshot)
				refused.Run(t.Context(), "test", strings.NewReader(writing(command, path)))
				assert.Equal(t, StatusError, refused.Status(), "%s over %s", kind, old)
				assert.Contains(t, refused.stderr.String(), "replace it with --force")
				assert.True(t, contents == contentsOf(t, path), "%s over %s", kind, old)
				h.run(writing(command, path) + " --force")
			}
			assert.True(t, files[kind] == contentsOf(t, path), "%s over %s", kind, old)
		}
	}
}

func TestAFileWithTextIsPrivateAndAnyOtherKeepsItsMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	h := newHarness(t, JSON, heapFile(t, "a", heaptest.Random(1, 40)))
	for kind, command := range writers {
		path := filepath.Join(t.TempDir(), "out")
		h.run(writing(command, path) + " --with-text")
		assert.Equal(t, fs.FileMode(0o600), modeOf(t, path), kind)
		h.run(writing(command, path))
		assert.Equal(t, fs.FileMode(0o600), modeOf(t, path), kind)
		require.NoError(t, os.Chmod(path, 0o664))
		h.run(writing(command, path))
		assert.Equal(t, fs.FileMode(0o664), modeOf(t, path), kind)
		h.run(writing(command, path) + " --with-text")
		assert.Equal(t, fs.FileMode(0o600), modeOf(t, path), kind)
	}
}

func TestSavingAgainKeepsTheSnapshotThatTheScriptLoads(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := heaptest.Random(1, 40).Encode(), heaptest.Random(2, 40).Encode()
	newHarnessWith(t, Config{Format: JSON, Stdin: bytes.NewReader(first)}, "-").run("save hunt.heapsh")
	again := newHarnessWith(t, Config{Format: JSON, Stdin: bytes.NewReader(second)})
	again.run("source hunt.heapsh\nunload stdin\nload -\nsave --force hunt.heapsh")
	assert.True(t, string(first) == contentsOf(t, "hunt-stdin.heapsnapshot"))
	assert.True(t, string(second) == contentsOf(t, "hunt-stdin-2.heapsnapshot"))
}
