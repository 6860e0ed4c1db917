// Package console is the front end for standard output and standard error. It runs
// scripts, sources and subcommands, and writes their responses as text, JSON or CSV.
// On a terminal it also draws progress and the chart of a watch. Package shell puts
// a prompt before it.
package console

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Format is how results are written.
type Format string

// The formats. Any other is text.
const (
	JSON Format = "json"
	CSV  Format = "csv"
)

// Console sends requests to an engine, one at a time, and writes what comes of them.
type Console struct {
	engine         *engine.Engine
	format         Format
	stdout, stderr Stream
	status         *statusLine

	// atPrompt turns on hints, and keeps errors from counting for the exit status.
	atPrompt bool
	pager    Pager
	// lastLines is the length of the result before, which decides on a gap.
	lastLines int

	// unread says that the reader of standard output has gone, as head does. The
	// commands run on, so that the exit status is what it would have been.
	unread bool

	worst engine.Outcome
	ended bool
}

// Pager may show a result that is too long for the screen. It reports whether it did.
type Pager func(text string) bool

// New makes a console. A stream that is nil is discarded.
func New(e *engine.Engine, stdout, stderr io.Writer, format Format) *Console {
	c := &Console{engine: e, format: format, stdout: newStream(stdout), stderr: newStream(stderr)}
	c.status = &statusLine{stream: c.stderr}
	return c
}

// Streams is standard output and standard error.
func (c *Console) Streams() (stdout, stderr Stream) { return c.stdout, c.stderr }

// OpenPrompt says that a person types the requests from now on.
func (c *Console) OpenPrompt(pager Pager) {
	c.atPrompt = true
	c.pager = pager
}

// Outcome is the worst so far, apart from what was typed at the prompt.
func (c *Console) Outcome() engine.Outcome { return c.worst }

// Ended reports whether the user has quit.
func (c *Console) Ended() bool { return c.ended }

// Run carries out a request and writes its response. It reports whether a script would go on.
func (c *Console) Run(ctx context.Context, input engine.Input) bool {
	if c.atPrompt {
		c.lastLines = 0 // The prompt parts the results.
	}
	response := c.engine.Do(ctx, engine.Request{Input: input, Events: engine.Events{
		Busy:          c.status.begin,
		Progress:      c.status.progress,
		Warning:       c.Warn,
		Response:      c.show,
		Watch:         func(place string) engine.Watcher { return &screen{console: c, place: place} },
		Hunt:          func() engine.Hunter { return c.newHuntScreen() },
		Found:         func(app string) { c.tell("Found " + words.Printable(app) + ".\n") },
		Choose:        c.chooser(),
		NextInterrupt: nextInterrupt,
	}})
	if _, isSource := input.(engine.Source); isSource {
		// A source shows no result, but how long the app was stopped is worth knowing.
		if live, ok := response.Result.(*result.LoadedLive); ok {
			c.tell(c.draw(c.stderr, live))
		}
		response.Result = nil
	}
	err := c.show(response)
	c.note(response)
	if err != nil {
		return c.Fail(response.Command, err)
	}
	return !c.ended && c.engine.GoesOn(response)
}

// Fail reports an error of the front end's own, and whether a script would go on.
func (c *Console) Fail(command string, err error) bool {
	response := &engine.Response{Command: command, Error: &engine.Error{Message: err.Error()}, Outcome: engine.Errored}
	_ = c.show(response) // Showing an error cannot fail.
	c.note(response)
	return c.engine.GoesOn(response)
}

func (c *Console) note(response *engine.Response) {
	if response.Quit {
		c.ended = true
	}
	if !c.atPrompt {
		c.worst = max(c.worst, response.Outcome)
	}
}

func nextInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}
