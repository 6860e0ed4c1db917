//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

type huntFinding struct {
	Culprit, Status, Location, Message string
	Count                              int64
	CulpritLocation                    string `json:"culprit_location"`
}

type huntResult struct {
	Command, Folder, Ending, Error string
	Rounds                         int
	Findings, Fixed, Unverified    []huntFinding
	Warnings                       []string
}

// ofServer is the culprits of the leaks in testdata/hunt. Whether a runtime's own objects make findings is tested elsewhere.
var ofServer = regexp.MustCompile(`^\w+ (sessions|audit|settings)$`)

// statuses is by the name of the variable.
func (r huntResult) statuses() map[string]string {
	statuses := map[string]string{}
	for _, f := range slices.Concat(r.Findings, r.Fixed, r.Unverified) {
		if found := ofServer.FindStringSubmatch(f.Culprit); found != nil {
			statuses[found[1]] = f.Status
		}
	}
	return statuses
}

// locationOf is the location of the line of a file that has some code.
func locationOf(t *testing.T, path, code string) string {
	lines := strings.Split(string(heaptest.Read(t, path)), "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, code) })
	require.GreaterOrEqual(t, i, 0, code)
	return fmt.Sprintf("%s:%d", path, i+1)
}

func TestAHuntFindsAServersLeaksAndProvesTheirFix(t *testing.T) {
	t.Parallel()
	for _, server := range []struct {
		tool, source string
		// leaks has the code that makes each, by its culprit.
		leaks map[string]string
	}{
		{"dart", "server.dart", map[string]string{"sessions": "sessions[session.id] =", "audit": "audit.add("}},
		{"node26", "server.js", map[string]string{"sessions": "sessions.set(", "audit": "audit.push(", "settings": "settings.on("}},
	} {
		t.Run(server.tool, func(t *testing.T) {
			t.Parallel()
			tool, source, folder := realDart(t, server.tool), heaptest.Testdata("hunt", server.source), t.TempDir()
			hunt := func(t *testing.T, folder string, status int, program, path string, flags ...string) huntResult {
				args := slices.Concat([]string{"hunt", "--format=json", "--do", "visit " + path}, flags, []string{"--", tool, program, "port"})
				return lastJSON[huntResult](t, launch(t, folder, "heapsh", args...).end(t, status))
			}
			all := func(status string) map[string]string {
				statuses := map[string]string{}
				for culprit := range server.leaks {
					statuses[culprit] = status
				}
				return statuses
			}

			first := hunt(t, folder, 1, source, "/login", "--fail")
			require.Equal(t, all(""), first.statuses())
			assert.Equal(t, "hunt", first.Command)
			assert.Equal(t, 3, first.Rounds)
			for _, f := range first.Findings {
				if found := ofServer.FindStringSubmatch(f.Culprit); found != nil {
					assert.Equal(t, locationOf(t, source, server.leaks[found[1]]), f.Location)
					assert.Equal(t, locationOf(t, source, " "+found[1]+" = "), f.CulpritLocation)
					assert.EqualValues(t, 4, f.Count, "one in the warm-up, and one in each round: %s", f.Culprit)
				}
			}
			replayed := launch(t, folder, "heapsh", "--format=json", "-f", "hunt-1/replay.heapsh").end(t, 0)
			assert.Equal(t, first.Findings, lastJSON[huntResult](t, replayed).Findings)

			for _, again := range []struct {
				name, path, want string
				fixes            []string
			}{
				{"unfixed", "/login", "remains", nil},
				{"fixed", "/login", "fixed", []string{"session", "audit", "listener"}},
				{"never exercised", "/health", "unverified", nil},
			} {
				t.Run(again.name, func(t *testing.T) {
					t.Parallel()
					elsewhere := t.TempDir()
					program := heaptest.Mend(t, source, elsewhere, again.fixes...)
					answer := hunt(t, elsewhere, 0, program, again.path, "--rounds=2", "--baseline", filepath.Join(folder, "hunt-1"))
					assert.Equal(t, all(again.want), answer.statuses())
				})
			}
		})
	}
}

// phone is testdata/hunt/phone, running.
type phone struct {
	*process
	url string
}

func startPhone(t testing.TB, args ...string) phone {
	p := phone{process: launch(t, t.TempDir(), realDart(t, "dart"), phoneArguments(args...)...)}
	p.url = p.stdout.await(t, `listening on (\S+)`, 1)[1]
	p.stdout.await(t, "flutter: ready", 1)
	return p
}

func (p phone) do(t *testing.T, gestures string) { require.NoError(t, request(p.Dir, gestures)) }

// onTerminal starts a prepared process with a terminal, all of whose output goes to its stdout.
func onTerminal(t *testing.T, p *process) (press func(keys string)) {
	p.Stdout, p.Stderr, p.Env = nil, nil, append(p.Env, "TERM=xterm", "NO_COLOR=1")
	terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 30, Cols: 400})
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	go func() { _, _ = io.Copy(&p.stdout, terminal) }()
	return func(keys string) { _, _ = terminal.WriteString(keys) }
}

func TestAHuntOnFlutterRunAtATerminal(t *testing.T) {
	t.Parallel()
	realDart(t, "dart")
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "hunt-7"), 0o700))
	p := prepare(t, folder, "heapsh", "hunt", "--", "flutter", "run", "-d", "pixel")
	press := onTerminal(t, p)

	// Enter comes while the page is still sliding away.
	p.stdout.await(t, "Warm-up: open the page", 1)
	require.NoError(t, request(folder, "/open/back"))
	press("\r")
	p.stdout.await(t, "Round 1 of 3", 1)
	p.stdout.await(t, `after warm-up: 1 ChatState was disposed but is still alive +\S+main.dart:\d+`, 1)
	press("r\r")
	p.stdout.await(t, "Reloaded 0 libraries", 1)
	require.NoError(t, request(folder, "/open/back/open"))
	press("\r")
	p.stdout.await(t, "round 1 ended on ChatRoute, and the one before on HomeRoute", 1)
	p.stdout.await(t, "Round 2 of 3", 1)
	press("q\r")
	p.stdout.await(t, "heapsh hunt --baseline hunt-8", 1)
	text := p.end(t, 0).stdout.String()

	assert.Contains(t, text, "2 ChatState were disposed but are still alive")
	assert.Contains(t, text, "the hunt ended after the warm-up and 1 of 3 rounds")
	assert.Contains(t, text, "Application finished.")
	token := strings.Split(readText(t, folder, "url"), "/")[3]
	assertSecretIsKept(t, strings.TrimSuffix(token, "="), filepath.Join(folder, "hunt-8"), p)
}

func TestAWatchStartsFlutterRun(t *testing.T) {
	t.Parallel()
	realDart(t, "dart")
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", "--for", "10ms", "--", "flutter", "run", "-d", "pixel", "--machine").end(t, 0)
	assert.NotNil(t, lastJSON[verdict](t, p).After)
	assert.Error(t, request(p.Dir, "/"), "the app has gone with the tool")

	for want, args := range map[string][]string{"name the device with -d": {"run"}, "release build": {"run", "--release"}, "only run and attach": {"test"}} {
		p := launch(t, t.TempDir(), "heapsh", append([]string{"hunt", "--", "flutter"}, args...)...).end(t, 2)
		assert.Contains(t, p.stderr.String(), want)
		assert.Empty(t, filesIn(t, p.Dir))
	}
}

func TestAHuntKeepsWhatWasComplete(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cut    func(t *testing.T, app phone, hunt *process)
		ending string
		status int
	}{
		"a hot restart":     {func(t *testing.T, app phone, _ *process) { app.do(t, "/restart") }, "exit", 0},
		"a lost connection": {func(t *testing.T, app phone, _ *process) { require.NoError(t, app.Process.Kill()) }, "exit", 0},
		"a line with q":     {func(_ *testing.T, _ phone, hunt *process) { hunt.say("q") }, "quit", 0},
		"Ctrl-C":            {func(t *testing.T, _ phone, hunt *process) { require.NoError(t, hunt.Process.Signal(os.Interrupt)) }, "interrupt", 130},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, folder := startPhone(t), t.TempDir()
			p := launch(t, folder, "heapsh", "hunt", app.url, "--format=json", "--out", "here")
			// One round ends with the program's event, and one with a line.
			p.stdout.await(t, `"event":"round","round":0`, 1)
			app.do(t, "/open/back/post")
			p.stdout.await(t, `"event":"round","round":1`, 1)
			app.do(t, "/open/back")
			p.say("")
			p.stdout.await(t, `"event":"round","round":2`, 1)
			c.cut(t, app, p)

			answer := lastJSON[huntResult](t, p.end(t, c.status))
			assert.Equal(t, c.ending, answer.Ending)
			assert.Equal(t, 1, answer.Rounds)
			require.Len(t, answer.Findings, 1)
			assert.Equal(t, "2 ChatState were disposed but are still alive", answer.Findings[0].Message)
			assert.True(t, strings.HasSuffix(p.stdout.String(), readText(t, folder, "here/findings.json")))
			assert.Contains(t, launch(t, folder, "heapsh", "hunt", app.url, "--out", "here").end(t, 2).stderr.String(), "--force")
		})
	}
}

func TestAHuntWithoutARoundSaysSo(t *testing.T) {
	t.Parallel()
	p := launch(t, t.TempDir(), "heapsh", "hunt", startPhone(t).url)
	p.say("q")
	assert.Contains(t, p.end(t, 2).stderr.String(), "no round was complete")
}

func TestNoMainIsolateIsTakenInSilence(t *testing.T) {
	t.Parallel()
	app := startPhone(t, "headless")
	refused := launch(t, t.TempDir(), "heapsh", "capture", app.url, "-o", "a").end(t, 2)
	assert.Regexp(t, `2 isolates are named main.*--isolate: \d+, \d+`, refused.stderr.String())

	p := prepare(t, t.TempDir(), "heapsh", app.url, "-c", "assert count==1 filter live HomeState")
	press := onTerminal(t, p)
	p.stdout.await(t, "Type a number from 1 to 2", 1)
	press("3\r")
	p.stdout.await(t, "Type a number from 1 to 2", 2)
	press("2\r")
	p.end(t, 0)
}

func TestAHuntDoesNotPassOnRoundsThatFailed(t *testing.T) {
	t.Parallel()
	a := startNode(t, realNode(t, "node"))
	failed := launch(t, t.TempDir(), "heapsh", "hunt", a.url, "--format=json", "--do", `test "$HEAPSH_ROUND" -lt 2`).end(t, 2)
	answer := lastJSON[huntResult](t, failed)
	assert.Contains(t, answer.Error, "the command of --do failed")
	assert.Equal(t, 1, answer.Rounds)

	short := launch(t, t.TempDir(), "heapsh", "hunt", a.url, "--fail")
	short.say("")
	require.NoError(t, short.stdin.Close())
	assert.Contains(t, short.end(t, 2).stderr.String(), "could not check: not all rounds were complete")
	a.order(t, "grow 1")
}

func TestAHuntInATab(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("this test waits for Chromium")
	}
	const page = `<script>
class Toast { constructor() { this.text = new Array(1000).fill("saved"); } }
const toasts = [];
function run() {
  toasts.push(new Toast());
  if (toasts.length === 3) history.pushState(null, "", "#elsewhere");
  fetch("shown", { cache: "no-store" }).then(() => fetch("next", { cache: "no-store" })).then(run);
}
</script>`
	tab := openSteppedPage(t, page)
	p := launch(t, t.TempDir(), "heapsh", "hunt", tab.inspector, "--format=json", "--rounds=2")
	for round := range 3 {
		p.stdout.await(t, fmt.Sprintf(`"event":"round","round":%d`, round), 1)
		tab.step(t)
		p.say("")
	}
	answer := lastJSON[huntResult](t, p.end(t, 0))
	i := slices.IndexFunc(answer.Findings, func(f huntFinding) bool { return strings.HasSuffix(f.Culprit, "toasts") })
	require.GreaterOrEqual(t, i, 0, answer.Findings)
	assert.EqualValues(t, 3, answer.Findings[i].Count)
	assert.Contains(t, strings.Join(answer.Warnings, "\n"), "round 2 ended at another address")
	assert.NotContains(t, p.stdout.String(), "elsewhere")
}

// steppedPage runs its function run once for each step. That is to fetch "shown", then "next", and then to call itself.
type steppedPage struct {
	inspector   string
	next, shown chan struct{}
}

func openSteppedPage(t *testing.T, page string) steppedPage {
	tab := steppedPage{next: make(chan struct{}), shown: make(chan struct{}, 1)}
	routes := http.NewServeMux()
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, page+`<script>fetch("shown").then(() => fetch("next")).then(run)</script>`)
	})
	routes.HandleFunc("/shown", func(http.ResponseWriter, *http.Request) { tab.shown <- struct{}{} })
	routes.HandleFunc("/next", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-tab.next:
		case <-r.Context().Done():
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	tab.inspector = startChromium(t, server.URL)
	tab.awaitShown(t)
	return tab
}

func (tab steppedPage) step(t *testing.T) {
	select {
	case tab.next <- struct{}{}:
	case <-time.After(patience):
		t.Fatal("the page is not waiting")
	}
	tab.awaitShown(t)
}

func (tab steppedPage) awaitShown(t *testing.T) {
	select {
	case <-tab.shown:
	case <-time.After(patience):
		t.Fatal("the page did not get through its step")
	}
}
