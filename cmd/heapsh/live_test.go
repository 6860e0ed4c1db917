//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func realDart(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("this test waits for a Dart VM")
	}
	return heaptest.Tool(t, name)
}

var obedientApp = heaptest.Testdata("live", "app.dart")

// app is testdata/live/app.dart, with its VM service on.
type app struct {
	*process
	url, token string
	orders     int
}

func startApp(t testing.TB, dart string, flags ...string) *app {
	a := &app{process: launch(t, t.TempDir(), dart, append(append([]string{"run", "--enable-vm-service=0"}, flags...), obedientApp)...)}
	found := a.stdout.await(t, `listening on (http://[^/]+/(\S+)=/)`, 1)
	a.url, a.token = found[1], found[2]
	a.stdout.await(t, "ready\n", 1)
	return a
}

func (a *app) order(t testing.TB, lines ...string) {
	a.say(lines...)
	a.orders += len(lines)
	a.stdout.await(t, "done\n", a.orders)
}

type total struct{ Count, Bytes int64 }

type moment struct {
	Live, Garbage, Added, Rest total
	Holders                    []struct {
		total
		Object struct{ Class string }
		Holds  []struct{ Path string }
	}
}

type verdict struct {
	Event, Ending string
	HighBytes     int64 `json:"high_bytes"`
	Running       []struct{ Frames []struct{ Function string } }
	Peak, After   *moment
	Allocations   []allocation
	MadeBlob      bool `json:"made_blob"`
	Cause         *struct {
		Kind string
		List struct {
			Type, Key string
			Length    int64
		}
	}
	Spikes []struct {
		Heap        string
		Highest     bool
		HighBytes   int64 `json:"high_bytes"`
		Peak        *moment
		Allocations []allocation
	}
	Climb *struct {
		BytesPerSecond float64 `json:"bytes_per_second"`
		Grown          *moment
	}
}

type allocation struct {
	Function, Location, Basis, Calls string
	Callers                          []string
	Share                            float64
}

// lineOf is the path of a file under testdata, with the number of the one line that has a text.
func lineOf(t *testing.T, text string, path ...string) string {
	t.Helper()
	source := readText(t, heaptest.Testdata(path...))
	require.Equal(t, 1, strings.Count(source, text))
	before, _, _ := strings.Cut(source, text)
	return heaptest.Testdata(path...) + ":" + strconv.Itoa(1+strings.Count(before, "\n"))
}

func encodingLine(t *testing.T) string {
	return lineOf(t, "jsonEncode(", "export", "lib", "exporter.dart")
}

// assertNames wants a function with its line among the allocations.
func assertNames(t *testing.T, allocations []allocation, want allocation) {
	t.Helper()
	assert.True(t, slices.ContainsFunc(allocations, func(a allocation) bool {
		return a.Function == want.Function && a.Basis == want.Basis && a.Location != "" && strings.HasSuffix(want.Location, a.Location) && a.Share >= want.Share
	}), "%+v is not in %+v", want, allocations)
}

func TestAWatchCatchesTheExportInTheAct(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	p := launch(t, folder, "heapsh", "watch", "--out", "spike", "--format", "json", "--", realDart(t, "dart"), heaptest.Testdata("live", "export.dart"), "24").end(t, 0)
	// The program prints the length of its string, plus that of the bytes and of a map of two.
	exported, _ := strconv.ParseInt(p.stderr.await(t, `^exported (\d+)\n$`, 1)[1], 10, 64)
	characters := exported - 24<<20 - 2

	v := lastJSON[verdict](t, p)
	assert.Equal(t, []string{"verdict", "exit"}, []string{v.Event, v.Ending})
	assert.Greater(t, v.HighBytes, characters)
	require.Len(t, v.Running, 1)
	assert.Contains(t, v.Running[0].Frames, struct{ Function string }{"exportData()"})
	assert.NotEmpty(t, v.Peak.Holders)
	assertNames(t, v.Allocations, allocation{Function: "exportData()", Location: encodingLine(t), Basis: "time", Share: 0.3})
	assert.Less(t, v.After.Live.Bytes-v.After.Added.Bytes, int64(16<<20), "the watch has pinned none of the pieces of the text")
	held := v.After.Holders[0]
	assert.InDelta(t, characters, held.Bytes, 64)
	assert.Equal(t, `static Exporter.pending → ["trace.json"] → Download.content`, held.Holds[0].Path)

	for _, name := range []string{"before.heapsnapshot", "peak.heapsnapshot", "after.heapsnapshot", "timeline.jsonl"} {
		info, err := os.Stat(filepath.Join(folder, "spike", name))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm(), name)
	}
	assert.NotContains(t, p.stdout.String(), "127.0.0.1")
	// The report is about the peak, and still leads with what stayed.
	launch(t, folder, "heapsh", "-f", "spike/replay.heapsh", "-c", "report --with-text r.html", "-c", "report redacted.html").end(t, 0)
	story := func(file string) string {
		_, text, _ := strings.Cut(readText(t, folder, file), `<section id="verdict">`)
		text, _, _ = strings.Cut(text, "</section>")
		return text
	}
	assert.Regexp(t, `(?s)rose by.*exportData\(\) calls jsonEncode\(\).*exporter.dart:\d+.*Afterwards.*static Exporter.pending → \[&#34;trace.json`, story("r.html"))
	assert.Contains(t, story("redacted.html"), "static Exporter.pending")
	assert.NotRegexp(t, `trace\.json|traceBinary`, story("redacted.html"))
	// The first snapshot precedes the first line of the program.
	launch(t, t.TempDir(), "heapsh", "-f", filepath.Join(folder, "spike", "replay.heapsh"), "-c", "use before", "-c", `assert count==0 filter live "TraceRing"`).end(t, 0)
}

func TestCaptureFromRealVMs(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"dart": {"--no-dds"}, "dart2": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, folder := startApp(t, realDart(t, name), flags...), t.TempDir()
			a.order(t, "spawn worker", "grow 5", "drop", "grow 3")
			heapsh := func(status int, args ...string) *process { return launch(t, folder, "heapsh", args...).end(t, status) }
			for file, magic := range map[string]string{"a.heapsnapshot": "dartheap", "b.gz": "\x1f\x8b", "c.zst": "\x28\xb5\x2f\xfd"} {
				assert.Contains(t, heapsh(0, "capture", a.url, "-o", file).stdout.String(), "stopped the app for at most")
				assert.True(t, strings.HasPrefix(readText(t, folder, file), magic), file)
				heapsh(0, file, "-c", `assert count==3 filter live "Block"`, "-c", `assert count==0 filter live "Stranger"`)
			}
			a.order(t, "drop")
			heapsh(0, "-c", "load --gc "+a.url, "-c", `assert count==0 filter (or live dead) "Block"`,
				"-c", "load --isolate worker "+a.url, "-c", `assert count==1 filter live "Stranger"`, "-c", "use main")
			assert.Contains(t, heapsh(0, "watch", "--out", "w", "--for", "100ms", "--isolate", "worker", a.url).stdout.String(), "That is no spike")
			assert.Regexp(t, `there are: .*worker \(\d+\)`, heapsh(2, "capture", "--isolate=nobody", a.url, "-o", "d").stderr.String())
			assert.Contains(t, heapsh(2, strings.Replace(a.url, a.token, fakeToken, 1)).stderr.String(), "refused the token")
		})
	}
}

func TestAWatchThroughDDSObeysTheProgram(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart")), t.TempDir()
	a.order(t, "mark stale", "snapshot stale")
	link := a.stdout.await(t, `available at: (\S+)`, 1)[1]
	p := launch(t, folder, "heapsh", "watch", "--out", ".", "--spike", "20MB", "--max-snapshots", "1", link)
	p.stdout.await(t, "before.heapsnapshot", 1)
	a.order(t, "mark \x1b[2Jopened "+a.url, "snapshot ../my screen", "snapshot surplus")
	p.stdout.await(t, "my-screen.heapsnapshot", 1)
	a.order(t, "grow 25")
	p.stdout.await(t, "after.heapsnapshot", 1)
	a.order(t, "drop")
	require.NoError(t, p.Process.Signal(os.Interrupt))
	text := p.end(t, 130).stdout.String()

	assert.Equal(t, []string{"after.heapsnapshot", "before.heapsnapshot", "my-screen.heapsnapshot", "peak.heapsnapshot", "replay.heapsh", "timeline.jsonl"},
		slices.DeleteFunc(filesIn(t, folder), func(name string) bool { return strings.HasSuffix(name, ".notes") || name == "climb.heapsnapshot" }))
	assert.Contains(t, text, `mark: \x1b[2Jopened`)
	assert.Contains(t, text, "held by static Store.blocks")
	assert.Contains(t, p.stderr.String(), "--max-snapshots")
	assert.NotContains(t, text, "stale")
	assert.NotContains(t, text+p.stderr.String()+readText(t, folder, "timeline.jsonl"), a.token)
	// The app runs on, and nothing of it is pinned.
	a.order(t, "grow 1")
	launch(t, folder, "heapsh", "after.heapsnapshot", "-c", `assert count==0 filter live "Block"`, "-c", "load "+a.url, "-c", `assert count==1 filter live "Block"`).end(t, 0)
}

func TestAWatchOutlastsATakeoverByDDS(t *testing.T) {
	t.Parallel()
	dart, folder := realDart(t, "dart"), t.TempDir()
	a := startApp(t, dart, "--no-dds", "--pause-isolates-on-exit")
	p := launch(t, folder, "heapsh", "watch", "--out", "w", a.url)
	p.stdout.await(t, "before.heapsnapshot", 1)
	dds := launch(t, folder, heaptest.Tool(t, "sh"), "-c", `exec "$0" development-service --vm-service-uri="$1" 2>&1`, dart, a.url)
	dds.stdout.await(t, `"started"`, 1)
	for deadline := time.Now().Add(patience); !strings.Contains(p.stdout.String(), "mark: there") && time.Now().Before(deadline); {
		a.order(t, "mark there")
	}
	// DDS can hang for good if one client leaves while another subscribes. A snapshot
	// shows that the watch is through with that.
	a.order(t, "snapshot again")
	p.stdout.await(t, "again.heapsnapshot", 1)
	// The VM's own port now only redirects.
	launch(t, folder, "heapsh", "capture", a.url, "-o", "a").end(t, 0)
	a.say("grow 2", "return")
	assert.Contains(t, p.end(t, 0).stdout.String(), "held by static Store.blocks")
}

func TestAStartedProgramIsNeverLeftPaused(t *testing.T) {
	t.Parallel()
	dart := realDart(t, "dart")
	// The wrapper tells the test which process to look for.
	start := func(t *testing.T, flags ...string) (*process, int) {
		folder := t.TempDir()
		script := `printf '#!/bin/sh\necho pid $$; exec "$DART" "$@"' >dart; chmod +x dart; export DART="$0"; exec heapsh watch --out w "$@"`
		p := launch(t, folder, heaptest.Tool(t, "sh"), append(append([]string{"-c", script, dart}, flags...), "--", "./dart", obedientApp)...)
		pid, _ := strconv.Atoi(p.stderr.await(t, `pid (\d+)`, 1)[1])
		return p, pid
	}
	awaitGone := func(t *testing.T, pid int) {
		assert.Eventually(t, func() bool {
			// An orphan stays a zombie where nothing reaps it, as in a container.
			stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		}, patience, 10*time.Millisecond)
	}
	t.Run("heapsh is killed", func(t *testing.T) {
		t.Parallel()
		p, pid := start(t)
		p.stdout.await(t, "watching the isolate", 1)
		require.NoError(t, p.Process.Kill())
		awaitGone(t, pid)
	})
	t.Run("the time is up", func(t *testing.T) {
		t.Parallel()
		p, pid := start(t, "--for", "100ms")
		assert.Contains(t, p.end(t, 0).stdout.String(), "The time was up. The program was stopped.")
		awaitGone(t, pid)
	})
	t.Run("it pauses by itself, and fails", func(t *testing.T) {
		t.Parallel()
		p, _ := start(t)
		p.say("spawn worker", "debugger", "exit 3")
		assert.Contains(t, p.end(t, 2).stderr.String(), "exit status 3")
	})
	t.Run("it is killed", func(t *testing.T) {
		t.Parallel()
		p, pid := start(t)
		p.stderr.await(t, "ready", 1)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		assert.Contains(t, p.end(t, 2).stderr.String(), "ran out of memory")
	})
	t.Run("it does not compile", func(t *testing.T) {
		t.Parallel()
		p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--", dart, heaptest.Testdata("live", "timeline.jsonl")).end(t, 2)
		assert.Contains(t, p.stderr.String(), "ended before its first line")
	})
}

func TestTheChartAndItsKeysInTheShell(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart"), "--no-dds"), t.TempDir()
	p := prepare(t, folder, "heapsh")
	p.Stdout, p.Stderr, p.Env = nil, nil, append(p.Env, "TERM=xterm", "NO_COLOR=1", "PAGER=")
	terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 30, Cols: 120})
	require.NoError(t, err)
	defer terminal.Close()
	go func() { _, _ = io.Copy(&p.stdout, terminal) }()
	for _, step := range [][2]string{
		{"heapsh> ", "watch --out w " + a.url + "\r"},
		{"█ used .*• RSS", "m"},
		{"mark: mark 1", "s"},
		{"manual.heapsnapshot", "\x03"},
		{"(?s)The watch was interrupted.*heapsh after> ", "timeline\r"},
		{"(?s)Isolate main, watched for.*heapsh after> ", "quit\r"},
	} {
		p.stdout.await(t, step[0], 1)
		_, err := terminal.WriteString(step[1])
		require.NoError(t, err)
	}
	p.end(t, 0)
	assert.Equal(t, "watch --out w "+strings.Replace(a.url, a.token, "***********", 1)+"\ntimeline\nquit\n", readText(t, folder, "history"))
}

func TestNotesThatCannotBeWrittenCostOnlyAWarning(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart")), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "a.notes"), 0o700))
	p := launch(t, folder, "heapsh", "capture", a.url, "-o", "a").end(t, 0)
	assert.Contains(t, p.stderr.String(), "warning: the snapshot is complete, but will lack lines")
	launch(t, folder, "heapsh", "a", "-c", "assert count>0 live").end(t, 0)
}
