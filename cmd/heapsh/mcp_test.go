package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// agent is the SDK's client of heapsh mcp. It fails on anything but the protocol on standard output.
type agent struct {
	t       *testing.T
	session *mcp.ClientSession
	// folder is the server's working folder and home, and has its temporary files.
	folder string
	// heard counts the bytes of all answers, text and structure.
	heard int
}

func startAgent(t *testing.T, args ...string) *agent { return startAgentAt(t, t.TempDir(), args...) }

func startAgentAt(t *testing.T, folder string, args ...string) *agent {
	a := &agent{t: t, folder: folder}
	server := exec.Command("heapsh", append([]string{"mcp"}, args...)...)
	server.Dir = a.folder
	server.Env = append(os.Environ(), "HOME="+a.folder, "TMPDIR="+a.folder, "TMP="+a.folder, "XDG_STATE_HOME="+a.folder, "DART_DATA_HOME=")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	a.session = session
	t.Cleanup(func() { assert.NoError(t, session.Close(), "it ends with status 0 when its input does") })
	return a
}

func (a *agent) call(tool string, arguments map[string]string) (text string, isError bool) {
	a.t.Helper()
	answer, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(a.t, err)
	encoded, err := json.Marshal(answer)
	require.NoError(a.t, err)
	a.heard += len(encoded)
	return answer.Content[0].(*mcp.TextContent).Text, answer.IsError
}

func (a *agent) run(command string) (text string, isError bool) {
	a.t.Helper()
	return a.call("run", map[string]string{"command": command})
}

func TestMCPTakesTheProgramsFlags(t *testing.T) {
	peak := heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst")
	a := startAgent(t, peak, "--redact", "--strict", "--set", "CLASS=Download")
	text, isError := a.run("examine filter live ${CLASS}")
	assert.False(t, isError, text)
	assert.Contains(t, text, "8,423,364 chars")
	assert.NotContains(t, text, "traceBinary")
	_, isError = a.run("stats filter live Dwonload")
	assert.True(t, isError)

	text, _ = startAgent(t, peak, "--package", "other").run("stats mine live")
	assert.NotContains(t, text, "Download")
}

func TestMCPQuotesAHeapOnlyIfAsked(t *testing.T) {
	peak := heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst")
	for flags, quotes := range map[string]bool{"": false, "--with-text": true, "--with-text --redact": false} {
		text, isError := startAgent(t, append(strings.Fields(flags), peak)...).call("explain", map[string]string{"object": "filter live Download"})
		assert.False(t, isError, text)
		assert.Equal(t, quotes, strings.Contains(text, "traceBinary"), flags)
	}
}

func TestMCPRestoresNames(t *testing.T) {
	web := func(file string) string { return heaptest.Testdata("web", file) }
	a := startAgent(t, "--names", web("library.js.map"), "--strict")
	a.call("load", map[string]string{"source": web("library.heapsnapshot.zst")})
	text, isError := a.run("assert count>0 filter live Atlas")
	assert.False(t, isError, text)
	assert.Contains(t, text, "\nok ")
}

func TestMCPKeepsItsStreams(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("names the streams as files")
	}
	a := startAgent(t, "--allow-write", heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	require.NoError(t, os.Symlink("/dev/stdin", filepath.Join(a.folder, "link")))
	for _, command := range []string{
		"load -", "load /dev/stdin", "load li?k", "source link", "timeline /dev/fd/0", "suspects --accept=/dev/stdin",
		"report /dev/stdout", "export dot /dev/fd/1 largest live", "save --force /dev/stdout",
	} {
		text, isError := a.run(command)
		assert.True(t, isError, command)
		assert.Contains(t, text, "standard stream, which is not allowed", command)
	}
}

func TestMCPFindsTheLeaksOfAFlutterApp(t *testing.T) {
	shared := heaptest.Shared(t)
	a := startAgent(t)
	a.call("load", map[string]string{"source": filepath.Join(shared, "flutter", "clean-3.heapsnapshot.zst")})
	a.call("load", map[string]string{"source": filepath.Join(shared, "flutter", "leaky-?.heapsnapshot.zst")})
	text, _ := a.call("find_leaks", map[string]string{})
	assert.Equal(t, 10, strings.Count(text, " culprit "), "the app has ten leaks")
	for _, culprit := range []string{"CartModel._listeners", "OrderService._events", "Session.onExpired", "FormRegistry.forms", "PhotoStore._bytes"} {
		assert.Contains(t, text, "culprit  "+culprit)
	}
	assert.Less(t, a.heard, 20_000)
}
