//go:build unix

package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func serveURL(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/" + fakeToken + "=/"
}

func redirectTo(t *testing.T, target string) string {
	return serveURL(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, target, http.StatusFound) })
}

// silentURL accepts connections, and says nothing.
func silentURL(t *testing.T) (string, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return "http://" + listener.Addr().String() + "/" + fakeToken + "=/", listener
}

func TestCaptureFaults(t *testing.T) {
	t.Parallel()
	answering := func(method, answer string) func(*testing.T) string {
		return func(t *testing.T) string { return startFakeVM(t, map[string]string{method: answer}, nil).url }
	}
	sending := func(snapshot func(fakeCall)) func(*testing.T) string {
		return func(t *testing.T) string { return startFakeVM(t, nil, snapshot).url }
	}
	for name, fault := range map[string]struct {
		url     func(*testing.T) string
		want    string
		timeout string
	}{
		"wrong token": {url: func(t *testing.T) string { return strings.Replace(startFakeVM(t, nil, nil).url, "=", "x=", 1) }, want: "copy the whole URL again"},
		"hung up": {url: func(t *testing.T) string {
			return serveURL(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		}, want: "check the port"},
		"silent port": {url: func(t *testing.T) string { url, _ := silentURL(t); return url }, want: "did not answer within 300ms", timeout: "300ms"},
		"web page":    {url: func(t *testing.T) string { return serveURL(t, http.NotFound) }, want: "no Dart VM service (it answered HTTP 404)"},
		"circle": {url: func(t *testing.T) string {
			return serveURL(t, func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, "http://"+r.Host+r.URL.Path, http.StatusFound)
			})
		}, want: "in a circle"},
		"web build":         {url: answering("getVM", `"result":{"name":"ChromeDebugProxy","targetCPU":"Web"}`), want: "web build"},
		"no snapshots":      {url: answering("requestHeapSnapshot", `"error":{"code":-32601,"message":"Method not found"}`), want: "debug or profile build"},
		"isolate exited":    {url: answering("requestHeapSnapshot", `"result":{"type":"Sentinel"}`), want: "--pause-isolates-on-exit"},
		"killed behind DDS": {url: answering("requestHeapSnapshot", `"error":{"code":112,"message":"Service has disappeared"}`), want: "killed for lack of memory"},
		"garbled":           {url: answering("getVM", `"result":{"isolates":7}`), want: "no working Dart VM service"},
		"killed":            {url: sending(fakeCall.dieHalfway), want: "killed for lack of memory"},
		"stalled":           {url: sending(fakeCall.sendHalf), want: "allow more time with --timeout", timeout: "2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, args := t.TempDir(), []string{"capture", fault.url(t), "-o", "a.heapsnapshot"}
			require.NoError(t, os.WriteFile(filepath.Join(folder, "a.heapsnapshot"), []byte("dartheap, earlier"), 0o600))
			if fault.timeout != "" {
				args = append(args, "--timeout", fault.timeout)
			}
			p := launch(t, folder, "heapsh", args...).end(t, 2)
			assert.Contains(t, p.stderr.String(), fault.want)
			assert.NotContains(t, p.stderr.String()+p.stdout.String(), fakeToken)
			assert.Equal(t, []string{"a.heapsnapshot"}, filesIn(t, folder))
			assert.Equal(t, "dartheap, earlier", readText(t, folder, "a.heapsnapshot"))
		})
	}
}

// It is not parallel, so that no other test can be given the port.
func TestARefusedPort(t *testing.T) {
	url, listener := silentURL(t)
	require.NoError(t, listener.Close())
	p := launch(t, t.TempDir(), "heapsh", "--format", "json", "-c", "load "+url).end(t, 2)
	assert.Contains(t, p.stderr.String(), "a release build has no VM service")
	assert.NotContains(t, p.stderr.String()+p.stdout.String(), fakeToken)
}

func TestOnlyTheGivenHostIsReached(t *testing.T) {
	t.Parallel()
	var visits atomic.Int64
	elsewhere := serveURL(t, func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	// The same server, under a name that is another host's to heapsh.
	p := launch(t, t.TempDir(), "heapsh", "capture", redirectTo(t, strings.Replace(elsewhere, "127.0.0.1", "[::ffff:127.0.0.1]", 1)), "-o", "a").end(t, 2)
	assert.Contains(t, p.stderr.String(), "another host")
	assert.NotContains(t, p.stderr.String(), fakeToken)
	assert.Zero(t, visits.Load())
}

func TestAnotherClientsSnapshotIsLeftOut(t *testing.T) {
	t.Parallel()
	vm := startFakeVM(t, nil, func(c fakeCall) {
		c.chunk("i1", true, []byte("the end of an earlier one"))
		c.chunk("i2", false, []byte("dartheap of another isolate"))
		c.sendAll()
	})
	folder := t.TempDir()
	p := launch(t, folder, "heapsh", "capture", vm.url, "-o", "a").end(t, 0)
	assert.Contains(t, p.stderr.String(), "another client")
	assert.Equal(t, string(smallHeap()), readText(t, folder, "a"))
}

func TestTheTokenIsInNoErrorOrScript(t *testing.T) {
	t.Parallel()
	folder, url := t.TempDir(), startFakeVM(t, nil, fakeCall.sendAll).url
	p := launch(t, folder, "heapsh", "--keep-going", "--format=json", "--set", "URL="+url)
	p.say("load ${URL}", "capture "+url+" -o a", "watch "+url+" --out w --for 0.01", "save s.heapsh",
		url, "laod "+url, "load "+url+" x y", "load "+url+" ${UNSET}", "capture --nope "+url, "stats "+url, "stats filter live "+url, "x "+url+")",
		"capture "+url+" "+url, "watch --for "+url, "source "+url, "timeline "+url, "use "+url, "help "+url)
	require.NoError(t, p.stdin.Close())
	p.end(t, 2)
	flags := launch(t, folder, "heapsh", "--format", url).end(t, 2)
	script := readText(t, folder, "s.heapsh")
	assert.NotContains(t, p.stdout.String()+p.stderr.String()+flags.stderr.String()+script+readText(t, folder, "w/timeline.jsonl")+readText(t, folder, "w/replay.heapsh"), fakeToken)
	assert.Contains(t, script, "load s-main.heapsnapshot as main\n# capture http://127.0.0.1:")
	launch(t, folder, "heapsh", "-f", "s.heapsh").end(t, 0)
}

// spikingVM has a spike after the first snapshot, and commits a fault in the second.
func spikingVM(t *testing.T, second func(fakeCall)) *fakeVM {
	return startFakeVM(t, nil, func(c fakeCall) {
		if c.number == 2 {
			second(c)
			return
		}
		c.sendAll()
		c.used.Store(100 << 20)
	})
}

func TestAWatchKeepsWhatWasComplete(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		second func(fakeCall)
		status int
		want   string
	}{
		"killed":         {fakeCall.dieHalfway, 2, "killed for lack of memory"},
		"frozen":         {func(c fakeCall) { c.mute.Store(true) }, 2, "bring it to the front"},
		"isolate exited": {func(c fakeCall) { c.reply(`"result":{"type":"Sentinel"}`) }, 0, "--pause-isolates-on-exit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			p := launch(t, folder, "heapsh", "watch", "--out", ".", "--timeout", "3s", spikingVM(t, fault.second).url).end(t, fault.status)
			assert.Contains(t, p.stdout.String()+p.stderr.String(), fault.want)
			assert.Contains(t, p.stdout.String(), "from 1.0 MiB to 100.0 MiB")
			assert.Equal(t, []string{"before.heapsnapshot", "replay.heapsh", "timeline.jsonl"}, filesIn(t, folder))
			assert.Contains(t, launch(t, folder, "heapsh", "-f", "replay.heapsh").end(t, 0).stdout.String(), "Loaded before")
		})
	}
}

func TestCtrlCInMidSnapshot(t *testing.T) {
	t.Parallel()
	interrupt := func(t *testing.T, stallAt int64, args ...string) (*process, string) {
		folder, stalled := t.TempDir(), make(chan struct{})
		vm := startFakeVM(t, nil, func(c fakeCall) {
			if c.number < stallAt {
				c.sendAll()
				c.used.Store(100 << 20)
				return
			}
			c.sendHalf()
			close(stalled)
		})
		p := launch(t, folder, "heapsh", append(args, "--timeout", "1h", vm.url)...)
		<-stalled
		require.NoError(t, p.Process.Signal(os.Interrupt))
		return p.end(t, 130), folder
	}
	_, folder := interrupt(t, 1, "capture", "-o", "a")
	assert.Empty(t, filesIn(t, folder))

	p, folder := interrupt(t, 3, "watch", "--out", ".")
	assert.Contains(t, p.stdout.String(), "(snapshot peak)")
	assert.Equal(t, []string{"before.heapsnapshot", "peak.heapsnapshot", "replay.heapsh", "timeline.jsonl"}, filesIn(t, folder))
}

func TestCtrlCBeforeTheVMAnswers(t *testing.T) {
	t.Parallel()
	url, listener := silentURL(t)
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", url)
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, p.Process.Signal(os.Interrupt))
	assert.Contains(t, p.end(t, 130).stderr.String(), "interrupted")
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	vm := spikingVM(t, func(c fakeCall) { c.chunk("i1", true, append(smallHeap(), make([]byte, 1<<20)...)) })
	folder := t.TempDir()
	p := launch(t, folder, heaptest.Tool(t, "sh"), "-c", `ulimit -f 200; exec heapsh watch --out . "$0"`, vm.url).end(t, 2)
	assert.Contains(t, p.stderr.String(), "make room")
	assert.Contains(t, p.stdout.String(), "This spike has no snapshot")
	assert.Equal(t, []string{"before.heapsnapshot", "replay.heapsh", "timeline.jsonl"}, filesIn(t, folder))
}

func TestTheDiskThatSnapshotsUseIsBounded(t *testing.T) {
	t.Parallel()
	vm := spikingVM(t, func(c fakeCall) { c.chunk("i1", true, append(smallHeap(), make([]byte, 1<<20)...)) })
	folder := t.TempDir()
	p := launch(t, folder, "heapsh", "watch", "--out", ".", "--max-disk", "1MB", vm.url)
	p.stderr.await(t, "peak was given up.*--max-disk", 1)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	p.end(t, 130)
	assert.Equal(t, []string{"after.heapsnapshot", "before.heapsnapshot", "replay.heapsh", "timeline.jsonl"}, filesIn(t, folder))

	assert.Contains(t, launch(t, folder, "heapsh", "watch", "--out", ".", vm.url).end(t, 2).stderr.String(), "--force")
	launch(t, folder, "heapsh", "watch", "--out", ".", "--force", "--for", "10ms", "--max-disk", "10", vm.url).end(t, 0)
	assert.Equal(t, []string{"replay.heapsh", "timeline.jsonl"}, filesIn(t, folder), "nothing of the earlier watch passes for new")
}
