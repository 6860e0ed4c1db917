package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

func TestAHunt(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	leaks := c.call("find_leaks", `{}`)
	require.Len(t, leaks.Findings, 1)
	assert.Equal(t, "static sessions", leaks.Findings[0].Culprit)
	assert.Contains(t, leaks.text, "r3> leaks r1 r2 r3\n")

	explained := c.call("explain", fmt.Sprintf(`{"object":%q}`, leaks.Findings[0].Query+"  # as the text has it"))
	assert.Contains(t, explained.text, "1. static sessions → [*]")
	assert.Regexp(t, `user +"user[0-5]"`, explained.text)
	require.Len(t, explained.Results, 2)
	assert.Equal(t, 6, explained.Results[0].Count)

	assert.Equal(t, 2, c.call("explain", `{"object":"filter live Session","snapshot":"r1"}`).Results[0].Count)
	assert.Regexp(t, `\+4 .*static sessions`, c.call("compare", `{"before":"r1","after":"r3","by":"path"}`).text)

	c.mustRun("all = filter live Session")
	assert.Equal(t, 6, c.mustRun("stats all").Count, "the set stays, and r3 is still current")
	c.mustRun("quit")
	assert.Equal(t, 6, c.mustRun("stats all").Count)
	assert.Equal(t, "suspects", c.call("find_leaks", `{"snapshots":["r2"]}`).Command)
}

func TestTheToolsSayWhatTheyDo(t *testing.T) {
	for _, allowWrite := range []bool{false, true} {
		c := connect(t, engine.Settings{Redact: true}, Options{AllowWrite: allowWrite})
		listed, err := c.ListTools(t.Context(), nil)
		require.NoError(t, err)
		const cutByClients = 2000
		readOnly := map[string]bool{}
		var run *sdk.Tool
		for _, tool := range listed.Tools {
			readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
			assert.Less(t, len(tool.Description), cutByClients, tool.Name)
			if tool.Name == "run" {
				run = tool
			}
		}
		require.Equal(t, map[string]bool{
			"load": false, "take_round": false, "run": false,
			"list_apps": true, "find_leaks": true, "verify_fix": true, "explain": true, "compare": true, "more": true,
		}, readOnly)
		assert.Equal(t, allowWrite, *run.Annotations.DestructiveHint)
		assert.Equal(t, allowWrite, strings.Contains(run.Description, "report FILE"))

		instructions := c.InitializeResult().Instructions
		assert.Less(t, len(instructions), cutByClients)
		assert.Subset(t, strings.Fields(instructions), []string{"suspects", "dominators", "select", "leaks"})
		for _, operator := range query.Operators() {
			assert.Contains(t, strings.Fields(instructions), operator.Name)
			assert.Contains(t, run.Description, operator.Usage())
		}
	}
}

func TestBadArguments(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	huge := strings.Repeat("<", 200_000)
	for _, test := range []struct{ tool, arguments, message string }{
		{"run", `{}`, "command"},
		{"run", `{"command":7}`, "string"},
		{"run", `{"command":" "}`, "command is empty"},
		{"run", `{"command":"summary","limit":1}`, "limit"},
		{"run", `{"command":["` + huge + `"]}`, "string"},
		{"run", `{"command":"` + huge + `"}`, "<<<"},
		{"run", `{"command":"stast live"}`, "did you mean stat"},
		{"run", `{"command":"summary","snapshot":"r9"}`, "there are: r1, r2, r3"},
		{"load", `{"source":""}`, "source is empty"},
		{"load", `{"source":"no ${such} file"}`, "no ${such} file: "},
		{"load", `{"source":"r1.heapsnapshot","gc":true}`, "not for a file"},
		{"load", `{"source":"-"}`, "standard stream"},
		{"find_leaks", `{"snapshots":"r1"}`, "array"},
		{"find_leaks", `{"snapshots":["r1","r1.heapsnapshot"]}`, "there are: r1, r2, r3"},
		{"explain", `{"object":"999999"}`, "no object @999999"},
		{"explain", `{"object":"Session"}`, "write: filter live Session"},
		{"explain", `{"object":"(named = live)"}`, "This tool only reads"},
		{"compare", `{"before":"r1"}`, "after"},
		{"compare", `{"before":"r1","after":"r2","by":"colour"}`, "none of class"},
		{"more", `{"cursor":"next"}`, "no cursor"},
		{"more", `{"cursor":"-1:-1"}`, "no cursor"},
		{"more", `{"cursor":"77:0"}`, "no such answer"},
	} {
		r := c.call(test.tool, test.arguments)
		assert.True(t, r.isError, "%.80s", test.arguments)
		assert.Contains(t, r.text, test.message)
		assert.NotEmpty(t, r.Error, "%.80s", test.arguments)
	}
	_, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: huge})
	require.ErrorContains(t, err, "unknown tool")
	assert.Less(t, len(err.Error()), largestReply)
	assert.Equal(t, 6, c.mustRun("stats filter live Session").Count)
}

func TestWarningsAndChecks(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	r := c.mustRun("stats filter live Sesion")
	assert.Equal(t, []string{"Sesion matches no class; did you mean Session?"}, r.Warnings)
	assert.Contains(t, r.text, "warning: Sesion matches no class")
	assert.Contains(t, c.mustRun("assert count==0 filter live Session").json, `"ok":false`, "a check that fails is no error")

	assert.True(t, withRounds(t, engine.Settings{Strict: true}, Options{}).run("stats filter live Sesion").isError)

	c = connect(t, engine.Settings{}, Options{Warnings: []string{"it is obfuscated"}})
	assert.Equal(t, []string{"on loading the server's sources: it is obfuscated"}, c.mustRun("snapshots").Warnings)
	assert.Empty(t, c.mustRun("snapshots").Warnings)
}

// silentVM accepts a connection and answers nothing. hungUp tells when the other side has closed it.
func silentVM(t *testing.T) (url string, hungUp chan struct{}) {
	hungUp = make(chan struct{}, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		for err == nil {
			_, _, err = conn.Read(t.Context())
		}
		_ = conn.CloseNow()
		hungUp <- struct{}{}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/Zq3-x_9TtWk=/", hungUp
}

func TestNoFileIsWrittenUnlessAllowed(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	url, _ := silentVM(t)
	write(t, "inner.heapsh", "summary\nreport out\n")
	write(t, "outer.heapsh", "source inner.heapsh\n")
	before := files(t)
	writers := []string{"report out", "export pprof out", "export dot out largest live", "save out", "source outer.heapsh", "summary\nsave out"}
	for _, command := range append(writers, "capture "+url+" -o out", "watch --out out "+url) {
		r := c.run(command)
		assert.True(t, r.isError, command)
		assert.Contains(t, r.Error, "writes files, which is not allowed", command)
		assert.Contains(t, r.text, "--allow-write", command)
		assert.NotContains(t, r.text+r.json, "Zq3", "the VM's token")
	}
	assert.True(t, c.run("summary > out").isError)
	commands, _ := engine.Vocabulary(0)
	for _, topic := range commands {
		c.run(strings.ReplaceAll(topic.Example, "http://127.0.0.1:8181/TOKEN=/", url))
	}
	assert.Equal(t, before, files(t))

	for _, command := range writers {
		c := withRounds(t, engine.Settings{}, Options{AllowWrite: true})
		write(t, "outer.heapsh", "report out\n")
		c.mustRun(command)
		assert.FileExists(t, "out", command)
	}
}

func TestNoProgramOrServerIsStarted(t *testing.T) {
	for _, allowWrite := range []bool{false, true} {
		c := withRounds(t, engine.Settings{}, Options{AllowWrite: allowWrite})
		for _, program := range []string{"dart app.dart", "dart --enable-asserts app.dart"} {
			r := c.run("watch --out out -- " + program)
			assert.Contains(t, r.Error, "only from the command line")
			assert.NotContains(t, r.text, "--allow-write", "that would not help")
		}
		assert.NoDirExists(t, "out")
		assert.Contains(t, c.run("serve").Error, "listens on a port, which is not allowed")
		assert.Contains(t, c.run("summary\nserve").Error, "listens on a port, which is not allowed")
	}
}

func TestProgressAndCancelling(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	url, hungUp := silentVM(t)
	params := &sdk.CallToolParams{Name: "run", Arguments: runArguments{Command: "load --timeout 1h " + url}}
	params.SetProgressToken("token")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := c.CallTool(ctx, params)
		ended <- err
	}()
	first := <-c.progress
	second := <-c.progress
	assert.Equal(t, "token", first.ProgressToken)
	assert.Greater(t, second.Progress, first.Progress)
	assert.Equal(t, 6, c.mustRun("stats filter live Session").Count, "other calls go on meanwhile")

	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	<-hungUp
	// This waits for its turn to change the session, so the load has ended.
	assert.Contains(t, c.run("use none").Error, "there are: r1, r2, r3")
	c.mustRun("use r1")
}
