package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

// client is the SDK's, connected to a server of its own.
type client struct {
	*sdk.ClientSession
	t        *testing.T
	progress chan *sdk.ProgressNotificationParams
}

func connect(t *testing.T, settings engine.Settings, options Options) *client {
	return connectTo(t, engine.New(settings), options)
}

func connectTo(t *testing.T, e *engine.Engine, options Options) *client {
	t.Cleanup(e.Close)
	near, far := sdk.NewInMemoryTransports()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), e, far, options) }()
	c := &client{t: t, progress: make(chan *sdk.ProgressNotificationParams, 1000)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *sdk.ProgressNotificationClientRequest) { c.progress <- request.Params },
	}).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, <-served) })
	c.ClientSession = session
	return c
}

// reply is an answer, with those keys of its structure that the tests look at.
type reply struct {
	text, json string
	isError    bool

	Command, Error, Notice, Rest, Text    string
	Baseline                              string
	Count                                 int
	Warnings, Shortened, Columns, Remarks []string
	Rows                                  []json.RawMessage
	Results                               []reply
	Findings                              []struct{ Culprit, Query string }
}

// largestReply bounds the text, and also the structure, of every answer in these tests.
const largestReply = 9000

// call takes the arguments as JSON.
func (c *client) call(tool, arguments string) reply {
	c.t.Helper()
	answer, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err)
	require.Len(c.t, answer.Content, 1)
	structure, err := json.Marshal(answer.StructuredContent)
	require.NoError(c.t, err)
	r := reply{text: answer.Content[0].(*sdk.TextContent).Text, json: string(structure), isError: answer.IsError}
	// A timeline's warnings are no strings. All other keys are still read.
	_ = json.Unmarshal(structure, &r)
	require.Less(c.t, len(r.text), largestReply, "%.200s", arguments)
	require.Less(c.t, len(r.json), largestReply, "%.200s", arguments)
	require.Contains(c.t, r.json, `"warnings":[`)
	return r
}

func (c *client) run(command string) reply {
	c.t.Helper()
	return c.call("run", `{"command":`+string(quote(command))+`}`)
}

func (c *client) mustRun(command string) reply {
	c.t.Helper()
	r := c.run(command)
	require.False(c.t, r.isError, r.text)
	return r
}

var openingTag = regexp.MustCompile(`(?m)^<(data-\w{12})>\n`)

// parts splits the text into what is marked as data, and what is not.
func (r reply) parts(t *testing.T) (data, outside string) {
	t.Helper()
	tag := openingTag.FindStringSubmatch(r.text)
	require.NotNil(t, tag, r.text)
	before, rest, _ := strings.Cut(r.text, tag[0])
	data, after, isClosed := strings.Cut(rest, "\n</"+tag[1]+">")
	require.True(t, isClosed, r.text)
	return data, before + after
}

// inEmptyFolder gives the test a working folder, which is also its home and has its temporary files.
func inEmptyFolder(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	for _, name := range []string{"HOME", "TMPDIR", "TMP", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, folder)
	}
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func files(t *testing.T) []string {
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	return names
}

// withRounds has loaded r1 to r3, in which a static list gains two Sessions a round.
func withRounds(t *testing.T, settings engine.Settings, options Options) *client {
	inEmptyFolder(t)
	for round := 1; round <= 3; round++ {
		h := heaptest.New("run")
		var sessions []hs.ObjectID
		for i := range 2 * round {
			session := h.Object("Session", 32, heaptest.F("user", h.String("user"+strconv.Itoa(i))), heaptest.F("data", h.Buffer(1e6, false)))
			sessions = append(sessions, h.Identify(session, uint32(100+i)))
		}
		h.Static("sessions", h.List(sessions...))
		write(t, "r"+strconv.Itoa(round)+".heapsnapshot", string(h.Encode()))
	}
	c := connect(t, settings, options)
	loaded := c.call("load", `{"source":"r?.heapsnapshot"}`)
	require.False(t, loaded.isError, loaded.text)
	return c
}

// withStrings has loaded a heap whose static list has these strings.
func withStrings(t *testing.T, texts ...string) *client {
	inEmptyFolder(t)
	h := heaptest.New("run")
	var all []hs.ObjectID
	for _, text := range texts {
		all = append(all, h.String(text))
	}
	h.Static("texts", h.List(all...))
	write(t, "texts.heapsnapshot", string(h.Encode()))
	c := connect(t, engine.Settings{}, Options{})
	c.mustRun("load texts.heapsnapshot")
	return c
}
