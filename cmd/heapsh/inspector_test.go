//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func realNode(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("this test waits for Node")
	}
	return heaptest.Tool(t, name)
}

// startNode runs testdata/live/app.js with its inspector on. The token is its id.
func startNode(t testing.TB, node string) *app {
	a := &app{process: launch(t, t.TempDir(), node, "--inspect=0", heaptest.Testdata("live", "app.js"))}
	found := a.stderr.await(t, `listening on ws://([^/]+)/(\S+)`, 1)
	a.url, a.token = "http://"+found[1], found[2]
	a.stdout.await(t, "ready\n", 1)
	return a
}

// onEachNode has the system's, and one whose V8 takes no snapshot in the middle of a script.
func onEachNode(t *testing.T, test func(t *testing.T, node string)) {
	t.Parallel()
	for _, name := range []string{"node", "node26"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, realNode(t, name))
		})
	}
}

// startChromium opens a page, and returns the inspector's URL.
func startChromium(t *testing.T, page string) string {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--remote-debugging-port=0", "--user-data-dir=profile", page,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	p := prepare(t, t.TempDir(), heaptest.Tool(t, "chromium"), args...)
	// Its other processes would go on writing into the folder.
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.Cancel = func() error { return syscall.Kill(-p.Process.Pid, syscall.SIGKILL) }
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	return "http://" + p.stderr.await(t, `listening on ws://([^/]+)/`, 1)[1]
}

// openCuedPage serves a folder with a page, which calls its function run on cue.
func openCuedPage(t *testing.T, folder, page string) (inspector, site string, cue func()) {
	require.NoError(t, os.WriteFile(filepath.Join(folder, "index.html"), []byte(page+`<script>fetch("cue").then(run)</script>`), 0o600))
	loaded, cued := make(chan struct{}), make(chan struct{})
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(folder)))
	routes.HandleFunc("/cue", func(_ http.ResponseWriter, r *http.Request) {
		close(loaded)
		select {
		case <-cued:
		case <-r.Context().Done():
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	inspector = startChromium(t, server.URL)
	select {
	case <-loaded:
	case <-time.After(patience):
		t.Fatal("the page did not load")
	}
	return inspector, server.URL, func() { close(cued) }
}

func tabID(t *testing.T, inspector string) string {
	response, err := http.Get(inspector + "/json/list")
	require.NoError(t, err)
	defer response.Body.Close()
	var targets []struct{ ID, Type string }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&targets))
	for _, target := range targets {
		if target.Type == "page" {
			return target.ID
		}
	}
	t.Fatal("there is no tab")
	return ""
}

func assertSecretIsKept(t *testing.T, secret, folder string, processes ...*process) {
	t.Helper()
	for _, p := range processes {
		assert.NotContains(t, p.stdout.String()+p.stderr.String(), secret)
	}
	for _, name := range filesIn(t, folder) {
		assert.False(t, strings.Contains(readText(t, folder, name), secret), name)
	}
}

func TestTheExportCompiledToJavaScript(t *testing.T) {
	t.Parallel()
	build := t.TempDir()
	launch(t, build, realDart(t, "dart"), "compile", "js", "-o", "export.js", heaptest.Testdata("live", "export_web.dart")).end(t, 0)
	check := func(t *testing.T, v verdict) {
		assertNames(t, v.Allocations, allocation{Function: "exportData()", Location: encodingLine(t), Basis: "bytes", Share: 0.7})
		assert.Contains(t, v.After.Holders[0].Holds[0].Path, `pending → ["trace.json"] → Download.content`)
	}
	t.Run("Node", func(t *testing.T) {
		// The first snapshot has no script yet, which must not count against the map.
		script := filepath.Join(build, "export.js")
		p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", "--strict", "--names", script+".map", "--", realNode(t, "node"), script).end(t, 0)
		v := lastJSON[verdict](t, p)
		check(t, v)
		require.NotNil(t, v.Cause, "a program that the watch started is paused")
		assert.Equal(t, []any{"Uint8List", "traceBinary", int64(1.5 * (1 << 20))}, []any{v.Cause.List.Type, v.Cause.List.Key, v.Cause.List.Length})
		assert.Regexp(t, `^exported \d+\n\d+\n$`, p.stderr.String(), "nothing of the inspector's")
	})
	t.Run("Chromium", func(t *testing.T) {
		url, site, cue := openCuedPage(t, build, `<title>Trace viewer</title><script src="export.js"></script><script>const run = () => startExport()</script>`)
		folder := t.TempDir()
		miss := launch(t, folder, "heapsh", "capture", url, "--target", "shop", "-o", "a").end(t, 2)
		assert.Contains(t, miss.stderr.String(), `there are: "Trace viewer" (`+site)
		p := launch(t, folder, "heapsh", "watch", "--out", ".", "--format=json", "--target", "viewer", url)
		p.stdout.await(t, "before.heapsnapshot", 1)
		cue()
		p.stdout.await(t, `"event":"profile"`, 1)
		require.NoError(t, p.Process.Signal(os.Interrupt))
		check(t, lastJSON[verdict](t, p.end(t, 130)))
		assertSecretIsKept(t, tabID(t, url), folder, miss, p)
	})
}

func TestSnapshotsOfARunningNode(t *testing.T) {
	onEachNode(t, func(t *testing.T, node string) {
		a, folder := startNode(t, node), t.TempDir()
		a.order(t, "grow 3")
		socket := strings.Replace(a.url, "http", "ws", 1) + "/" + a.token
		captured := launch(t, folder, "heapsh", "capture", socket, "-o", "a.heapsnapshot").end(t, 0)
		launch(t, folder, "heapsh", "a.heapsnapshot", "-c", `assert count==3 filter live "Block"`).end(t, 0)

		// The objects keep their numbers from one snapshot to the next.
		shell := launch(t, folder, "heapsh")
		shell.say("load " + socket + " as one")
		shell.stdout.await(t, "Loaded one", 1)
		a.order(t, "grow 2")
		shell.say("load "+socket+" as two", `assert count==2 filter (added one) "Block"`, "save s.heapsh")
		require.NoError(t, shell.stdin.Close())
		shell.end(t, 0)

		stale := launch(t, folder, "heapsh", "capture", socket+"0", "-o", "b").end(t, 2)
		assert.Contains(t, stale.stderr.String(), "copy the URL again")
		for flag, want := range map[string]string{"--trace=Block": "is for the Dart VM", "--isolate=main": "pick a tab with --target"} {
			assert.Contains(t, launch(t, t.TempDir(), "heapsh", "watch", "--out", ".", flag, a.url).end(t, 2).stderr.String(), want)
		}
		assertSecretIsKept(t, a.token, folder, captured, shell, stale)
		// Nothing keeps it from ending.
		require.NoError(t, a.stdin.Close())
		a.end(t, 0)
	})
}

func TestAWatchStartsNode(t *testing.T) {
	onEachNode(t, func(t *testing.T, node string) {
		p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", "--", node, heaptest.Testdata("live", "app.js"))
		p.say("fork", "grow 40")
		p.stdout.await(t, "peak.heapsnapshot", 1)
		p.say("thread")
		require.NoError(t, p.stdin.Close())
		v := lastJSON[verdict](t, p.end(t, 0))
		assert.Equal(t, "ready\nchild ran\n\ndone\ndone\ndone\nworker ran\n", p.stderr.String())
		assert.Len(t, v.Spikes, 1)
		assert.EqualValues(t, 40, v.After.Holders[0].Count)
		assert.Contains(t, v.After.Holders[0].Holds[0].Path, "blocks → [*] → Block.bytes")
	})
}

func TestAWatchSaysWhyANodeDoesNotRun(t *testing.T) {
	t.Parallel()
	refused := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--", "npm", "start").end(t, 2)
	assert.Contains(t, refused.stderr.String(), "Start it yourself and give its URL")

	url := launch(t, t.TempDir(), realNode(t, "node"), "--inspect-brk=127.0.0.1:0", "-e", "1").stderr.await(t, `ws://\S+`, 1)[0]
	launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--max-disk", "0", url).stderr.await(t, "waits for a debugger", 1)
}

func TestAWatchMakesAnIdleV8CollectNothing(t *testing.T) {
	t.Parallel()
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--max-disk", "0", "--", realNode(t, "node"), "--trace-gc", "-e", "setTimeout(() => {}, 2000)")
	// A slow machine can make its start look like a long call.
	assert.Less(t, strings.Count(p.end(t, 0).stderr.String(), "sampling profiler"), 8)
}

func TestASynchronousCallThatLetsNoSnapshotThrough(t *testing.T) {
	t.Parallel()
	a := startNode(t, realNode(t, "node26"))
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", a.url)
	p.stdout.await(t, "before.heapsnapshot", 1)
	a.order(t, "stringify 400")
	a.order(t, "work 200")
	require.NoError(t, p.Process.Signal(os.Interrupt))
	text := p.end(t, 130).stdout.String()
	assert.Regexp(t, "synchronous call|within one call", text)
	assert.NotContains(t, text, "peak.heapsnapshot")
	assert.Contains(t, text, "which includes what V8 took for snapshots")
	assert.Regexp(t, `\d+%  stringify\(\).*\n +\S+app\.js:\d+`, text)
}

func TestAPauseGetsASnapshotOutOfABusyTab(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("this test waits for Chromium")
	}
	// The script never returns. Its counter stays small: V8 would box a large one, and that garbage counts towards the cost of a snapshot.
	url, _, cue := openCuedPage(t, t.TempDir(), `<script>function run() {
		const rows = Array.from({length: 8}, () => new Array(1e6).fill(1.5));
		for (;;) globalThis.rounds = (rows.length + (globalThis.rounds | 0)) & 0xffff;
	}</script>`)
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", "--pause", url)
	p.stdout.await(t, "before.heapsnapshot", 1)
	cue()
	// All eight arrays are there.
	p.stdout.await(t, `"used":6[4-9]\d{6},`, 1)
	p.stdout.await(t, "peak.heapsnapshot", 1)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	v := lastJSON[verdict](t, p.end(t, 130))
	assert.Contains(t, v.Peak.Holders[0].Holds[0].Path, "a local on the stack")
	assert.InEpsilon(t, 64e6, v.After.Holders[0].Bytes, 0.01)
	assert.NotContains(t, p.stdout.String(), `"heap_bytes":0`)
	assert.NotContains(t, p.stdout.String(), "the debugger")
	assert.Equal(t, "bytes", v.Allocations[0].Basis)
}
