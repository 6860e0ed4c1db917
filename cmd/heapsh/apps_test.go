//go:build unix

package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// home is that of a user who has no other daemons than those that the test starts.
type home string

func (h home) prepare(t *testing.T, folder, program string, args ...string) *process {
	p := prepare(t, folder, program, args...)
	p.Env = slices.DeleteFunc(p.Env, func(variable string) bool { return strings.HasPrefix(variable, "DART_DATA_HOME=") })
	p.Env = append(p.Env, "HOME="+string(h), "XDG_STATE_HOME="+string(h))
	return p
}

func (h home) heapsh(t *testing.T, folder string, status int, args ...string) *process {
	t.Helper()
	p := h.prepare(t, folder, "heapsh", args...)
	require.NoError(t, p.Start())
	return p.end(t, status)
}

type listedApp struct{ Name, Port, Folder string }

func (h home) apps(t *testing.T) []listedApp {
	return lastJSON[struct{ Apps []listedApp }](t, h.heapsh(t, string(h), 0, "apps", "--format=json")).Apps
}

// daemonApp is testdata/hunt/server.dart with a real daemon.
type daemonApp struct {
	*process
	listedApp
	daemon, token string
}

// startServer returns when the daemon lists the server, and that listens.
func (h home) startServer(t *testing.T, name string, fixes ...string) daemonApp {
	folder := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Mkdir(folder, 0o700))
	folder, err := filepath.EvalSymlinks(folder)
	require.NoError(t, err)
	program := heaptest.Mend(t, heaptest.Testdata("hunt", "server.dart"), folder, fixes...)
	a := daemonApp{process: h.prepare(t, folder, realDart(t, "dart"), "run", "--enable-vm-service=0", "--print-dtd", program, "port")}
	require.NoError(t, a.Start())
	t.Cleanup(func() { _ = a.Wait() })
	service, err := url.Parse(a.stdout.await(t, `listening on (\S+)\n`, 1)[1])
	require.NoError(t, err)
	a.daemon = a.stdout.await(t, `\(DTD\) is available at: (\S+)\n`, 1)[1]
	a.token = strings.Trim(service.Path, "/=")
	a.listedApp = listedApp{Name: name, Port: service.Port(), Folder: folder}
	for deadline := time.Now().Add(patience); request(folder, "/health") != nil || !slices.Contains(h.apps(t), a.listedApp); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "%v is not among %v", a.listedApp, h.apps(t))
	}
	return a
}

// newHome is not the test's own temporary folder, since a daemon may still write into it as it follows its app.
func newHome(t *testing.T) home {
	folder, err := os.MkdirTemp("", "home-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return home(folder)
}

func TestAnAppIsFoundThroughItsDaemon(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	none := h.heapsh(t, t.TempDir(), 2, "hunt")
	assert.Contains(t, none.stderr.String(), "no running app was found")
	assert.Empty(t, filesIn(t, none.Dir))

	shop := h.startServer(t, "shop")
	hunt := h.heapsh(t, shop.Folder, 0, "hunt", "--format=json", "--rounds=2", "--do", "visit /login")
	assert.Contains(t, hunt.stderr.String(), "Found shop.\n")
	assert.Equal(t, map[string]string{"sessions": "", "audit": ""}, lastJSON[huntResult](t, hunt).statuses())

	idle := h.startServer(t, "idle")
	listed := h.heapsh(t, t.TempDir(), 0, "apps")
	assert.Equal(t, []listedApp{idle.listedApp, shop.listedApp}, h.apps(t))
	several := h.heapsh(t, t.TempDir(), 2, "watch", "--out", "w")
	assert.Regexp(t, "2 apps are running.*idle .port "+idle.Port+".*shop .port "+shop.Port, several.stderr.String())
	assertSecretIsKept(t, shop.token, filepath.Join(shop.Folder, "hunt-1"), hunt, listed, several)

	// Only the shop has had logins.
	const check = "assert count==3 filter live \"_Session\""
	for _, name := range []string{"shop", shop.Port, shop.daemon} {
		p := h.heapsh(t, t.TempDir(), 0, "capture", name, "-o", "a")
		h.heapsh(t, p.Dir, 0, "a", "-c", check)
	}
	asking := h.prepare(t, t.TempDir(), "heapsh", "capture", "-o", "a")
	press := onTerminal(t, asking)
	asking.stdout.await(t, `(?s)1\. idle.*2\. shop.*Type a number`, 1)
	press("2\r")
	h.heapsh(t, asking.end(t, 0).Dir, 0, "a", "-c", check)
}

// The agent does what the server's instructions say, and no more.
func TestMCPProvesAFixAndNothingElse(t *testing.T) {
	t.Parallel()
	a := startAgent(t)
	call := func(tool string, arguments map[string]any) string {
		answer, err := a.session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		text := answer.Content[0].(*mcp.TextContent).Text
		require.False(t, answer.IsError, text)
		return text
	}
	rounds := func(run, folder, path string, app map[string]any) (names []string) {
		for _, round := range []string{"start", "r1", "r2", "r3"} {
			if round != "start" {
				require.NoError(t, request(folder, path))
				names = append(names, run+"-"+round)
			}
			app["name"] = run + "-" + round
			call("take_round", app)
		}
		return names
	}
	onNode := func(run, path string, fixes ...string) []string {
		folder := t.TempDir()
		server := launch(t, folder, realNode(t, "node"), "--inspect=0", heaptest.Mend(t, heaptest.Testdata("hunt", "server.js"), folder, fixes...), "port")
		require.Eventually(t, func() bool {
			port, _ := os.ReadFile(filepath.Join(folder, "port"))
			return len(port) > 0
		}, patience, 10*time.Millisecond)
		return rounds(run, folder, path, map[string]any{"app": server.stderr.await(t, `listening on (\S+)\n`, 1)[1]})
	}

	found := call("find_leaks", map[string]any{"snapshots": onNode("before", "/login")})
	baseline := regexp.MustCompile(`verify_fix with baseline "(\S+)"`).FindStringSubmatch(found)[1]
	verify := func(snapshots []string) (statuses []string) {
		text := call("verify_fix", map[string]any{"baseline": baseline, "snapshots": snapshots})
		for _, line := range regexp.MustCompile(`(?m)^(\w+) +.+, kept by variable`).FindAllStringSubmatch(text, -1) {
			statuses = append(statuses, line[1])
		}
		return statuses
	}
	assert.Equal(t, []string{"unverified", "unverified", "unverified"}, verify(onNode("idle", "/health")))
	assert.Equal(t, []string{"fixed", "fixed", "remains"}, verify(onNode("after", "/login", "session", "listener")))
}

func TestMCPFindsTheRunningApp(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	shop := h.startServer(t, "shop")
	a := startAgentAt(t, string(h))
	listed, _ := a.call("list_apps", map[string]string{})
	assert.Regexp(t, "shop +"+shop.Port, listed)
	taken, isError := a.call("take_round", map[string]string{"name": "r1"})
	assert.False(t, isError, taken)
	assert.NotContains(t, listed+taken, shop.token)
	again, isError := a.call("take_round", map[string]string{"name": "r1", "app": "shop"})
	assert.True(t, isError, again)
	refused, _ := a.run("hunt --do 'touch ran'")
	assert.Contains(t, refused, "only the command line can give --do")
}
