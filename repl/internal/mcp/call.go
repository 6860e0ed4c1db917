package mcp

import (
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

// mostRows is the limit on rows that -n -1 stands for. Nobody pages through more, and
// a row for each object of a large heap would not fit into memory.
const mostRows = 2000

// call is one use of a tool.
type call struct {
	*server
	ctx  context.Context
	tool *sdk.Tool
	// snapshot is the one to work on, or "" for the current one.
	snapshot string
	// typed is what the client wrote of the language, if it named no snapshot for it.
	typed string
	// baseline is for the next request.
	baseline   *findings.Baseline
	progress   *progress
	transcript transcript
}

// begin starts a call, and its reports of progress. end must come before the answer is sent.
func (s *server) begin(ctx context.Context, request *sdk.CallToolRequest, tool *sdk.Tool) (c *call, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopListening := context.AfterFunc(s.ctx, cancel)
	c = &call{server: s, ctx: ctx, tool: tool, progress: startProgress(ctx, request)}
	return c, func() {
		stopListening()
		c.progress.stop()
		cancel()
	}
}

func (c *call) doLine(line string) *engine.Response { return c.do(line, engine.Line(line)) }

// doWords runs a command whose arguments are taken as they are, whatever is in them.
func (c *call) doWords(words ...string) *engine.Response {
	return c.do(spellWords(words), engine.Subcommand{Words: words})
}

// do makes a request, and adds what comes of it to the transcript, below line.
func (c *call) do(line string, input engine.Input) *engine.Response {
	c.introduce.Do(func() {
		c.transcript.addEarlierWarnings(c.options.Warnings)
		// Not every client shows its model the instructions.
		if c.engine.Redacts() {
			c.transcript.advise(redactionNotice)
		}
	})
	request := engine.Request{Input: input, Snapshot: c.snapshot, Forbid: c.options.Forbidden(), MostRows: mostRows, Baseline: c.baseline}
	if hints := c.tool.Annotations; hints.ReadOnlyHint && *hints.OpenWorldHint {
		request.Forbid = ^engine.ReachesProgram
	} else if hints.ReadOnlyHint {
		request.Forbid = ^engine.Effects(0)
	}
	request.Events = engine.Events{
		Progress: c.progress.note,
		Found:    func(app string) { c.transcript.addLine("Found " + app + ".") },
		Response: func(r *engine.Response) error {
			c.add(r)
			return nil
		},
		// A cancelled call gets no answer, so a watch must not go on to load snapshots that nobody hears of.
		NextInterrupt: func(context.Context) (context.Context, context.CancelFunc) { return context.WithCancel(c.ctx) },
	}
	heading := c.transcript.addHeading(line)
	response := c.engine.Do(c.ctx, request)
	c.transcript.nameSnapshot(heading, response)
	c.add(response)
	switch c.transcript.refused() {
	case engine.ChangesSession:
		c.transcript.advise("This tool only reads. To name a set, use the tool run.")
	case engine.WritesFiles:
		c.transcript.advise("Only the user can allow that, by starting the server as: heapsh mcp --allow-write")
	default:
	}
	c.engine.IndexAhead()
	return response
}

// workOn takes the arguments of a tool that has some of the language.
func (c *call) workOn(snapshot, typed string) {
	c.snapshot = snapshot
	if snapshot == "" {
		c.typed = typed
	} else if names, current := c.engine.Snapshots(); snapshot != current && slices.Contains(names, snapshot) {
		c.transcript.advise("That snapshot is not the current one. With any id or query from it, pass snapshot again.")
	}
}

// add puts a response into the transcript.
func (c *call) add(r *engine.Response) {
	if warning := c.findingIDs.warning(c.typed, r.Snapshot); warning != "" {
		r.Warnings = append(r.Warnings, warning)
		c.typed = "" // Once is enough.
	}
	c.findingIDs.note(r)
	c.transcript.add(r)
}
