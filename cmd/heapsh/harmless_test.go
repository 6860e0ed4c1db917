//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestTheLastWatchToLeaveTurnsTheProfilerOff(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"with DDS": nil, "without": {"--no-dds"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := slices.Concat([]string{"run", "--enable-vm-service=0"}, flags, []string{heaptest.Testdata("cases", "watch_twice.dart")})
			program := launch(t, t.TempDir(), realDart(t, "dart"), args...)
			url := program.stdout.await(t, `listening on (http\S+)`, 1)[1]
			program.stdout.await(t, "ready\n", 1)
			watch := func() *process {
				p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", url)
				p.stdout.await(t, "before.heapsnapshot", 1)
				return p
			}
			leave := func(p *process) (verdict, string) {
				require.NoError(t, p.Process.Signal(os.Interrupt))
				v := lastJSON[verdict](t, p.end(t, 130))
				profiler, _ := vmState(t, url)
				return v, profiler
			}
			first, second := watch(), watch()
			_, profiler := leave(first)
			assert.Equal(t, "true", profiler)

			require.NoError(t, os.WriteFile(filepath.Join(program.Dir, "go"), nil, 0o600))
			second.stdout.await(t, "peak.heapsnapshot", 1)
			v, profiler := leave(second)
			assert.Equal(t, "false", profiler)
			require.NotEmpty(t, v.Allocations)
			assert.Equal(t, "grow()", v.Allocations[0].Function)
		})
	}
}

func TestAServiceWithAssertsOutlivesACapture(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart"), "--enable-asserts", "--no-dds"), t.TempDir()
	launch(t, folder, "heapsh", "capture", a.url, "-o", "a").end(t, 0)
	launch(t, folder, "heapsh", "watch", "--out", "w", "--for", "100ms", a.url).end(t, 0)
	launch(t, folder, "heapsh", "capture", a.url, "-o", "b").end(t, 0)
	assert.NotContains(t, a.stderr.String(), "Failed assertion")
}

// crowdedProgram holds 900,000 small objects or one giant string, and says that its machine has 1 GB left.
const crowdedProgram = `process.availableMemory = () => 1e9;
globalThis.kept = process.argv[1] === "objects" ? Array.from({length: 9e5}, (_, i) => ({i})) : Buffer.alloc(2e8, "x").toString("utf8");
console.log("ready");
process.stdin.resume()`

func TestASnapshotThatV8MayNotSurviveIsDeclined(t *testing.T) {
	onEachNode(t, func(t *testing.T, node string) {
		folder := t.TempDir()
		start := func(what string) string {
			program := launch(t, folder, node, "--inspect=0", "-e", crowdedProgram, what)
			program.stdout.await(t, "ready\n", 1)
			return program.stderr.await(t, `ws://\S+`, 1)[0]
		}
		url := start("objects")
		for _, args := range [][]string{{"capture", url, "-o", "a"}, {"-c", "load " + url}} {
			declined := launch(t, folder, "heapsh", args...).end(t, 2).stderr.String()
			assert.Regexp(t, `may not survive a snapshot: its heap of \S+ MiB has 9\d\d,\d+ objects.*--force tries anyway\n`, declined)
		}
		assert.NotContains(t, filesIn(t, folder), "a")
		watched := launch(t, folder, "heapsh", "watch", "--out", "w", "--for", "100ms", url).end(t, 0)
		assert.Contains(t, watched.stderr.String(), "the snapshot before was not taken")
		launch(t, folder, "heapsh", "capture", "--force", url, "-o", "a").end(t, 0)

		// The cost goes by objects, not by bytes.
		launch(t, folder, "heapsh", "capture", start("string"), "-o", "b").end(t, 0)
	})
}

func TestACaptureReplacesOnlyASnapshot(t *testing.T) {
	t.Parallel()
	a, folder := startNode(t, realNode(t, "node")), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "app.dart"), []byte("void main() {}"), 0o600))
	assert.Contains(t, launch(t, folder, "heapsh", "capture", a.url, "-o", "app.dart").end(t, 2).stderr.String(), "is not a heap snapshot")
	assert.Equal(t, "void main() {}", readText(t, folder, "app.dart"))
	launch(t, folder, "heapsh", "capture", a.url, "-o", "app.dart", "--force").end(t, 0)
	launch(t, folder, "heapsh", "capture", a.url, "-o", "app.dart").end(t, 0)
}

func TestSeparateCapturesOfNodeAreOfOneRun(t *testing.T) {
	onEachNode(t, func(t *testing.T, node string) {
		a, folder := startNode(t, node), t.TempDir()
		for _, name := range []string{"a", "b", "c"} {
			a.order(t, "grow 2")
			launch(t, folder, "heapsh", "capture", a.url, "-o", name).end(t, 0)
		}
		launch(t, folder, "heapsh", "a", "c", "-c", "use c", "-c", `assert count==4 filter (added a) "Block"`).end(t, 0)
		assert.Contains(t, launch(t, folder, "heapsh", "a", "b", "c", "-c", "leaks --fail a b c").end(t, 1).stdout.String(), "globalThis.blocks")
		launch(t, folder, "heapsh", "a", "b", "c", "-c", "leaks --fail c b a").end(t, 2)
	})
}
