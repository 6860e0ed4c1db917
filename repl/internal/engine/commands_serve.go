package engine

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Server shows an explorer.Explorer to a browser.
type Server interface {
	// URL has all that it takes to get in.
	URL() string
	Port() int
	Close()
}

// serving is a Server with what it shows.
type serving struct {
	Server
	explorer *explorer.Explorer
}

var (
	portOption = &option[int]{optionSpec{long: "port", placeholder: "N", help: "The port on 127.0.0.1; by default a free one"}, parsePort}
	stopOption = switchOption(optionSpec{long: "stop", help: "Stop serving"})
)

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%q is no port, which is a number up to %d", text, math.MaxUint16)
	}
	return int(port), nil
}

func serveCommand() *command {
	return &command{
		name: "serve", effects: Listens, notSaved: true, options: []anyOption{portOption, redactOption, baselineOption, stopOption},
		summary: "Shows the snapshots in a browser, down to every object, and prints the URL",
		details: "The page is that of report with nothing pruned, and follows the snapshots and sets of the shell, which stays usable. " +
			"Only this machine can reach it, and only with the token in the URL.",
		example: "serve --redact", run: runServe,
	}
}

func runServe(c *call) (result.Result, error) {
	e := c.engine
	e.servingMu.Lock()
	defer e.servingMu.Unlock()
	port, redact := portOption.of(c), c.redacts()
	switch {
	case stopOption.of(c) && e.serving == nil:
		return nil, errors.New("nothing is being served")
	case stopOption.of(c):
		e.stopServing()
		return result.Nothing{}, nil
	case e.settings.Serve == nil:
		return nil, errors.New("this front end cannot serve pages")
	case e.serving == nil:
		baseline, err := c.readBaseline()
		if err != nil {
			return nil, err
		}
		x := explorer.New(servedShell{engine: e, redact: redact, baseline: baseline}, redact)
		server, err := e.settings.Serve(x, port)
		if err != nil {
			return nil, err
		}
		e.serving = &serving{Server: server, explorer: x}
	case redact != e.serving.explorer.Redacts() || port != 0 && port != e.serving.Port() || baselineOption.given(c):
		return nil, errors.New("a page is being served with other options; end that first: serve --stop")
	}
	return &result.Serving{URL: e.serving.URL(), Redacted: redact}, nil
}

// stopServing needs servingMu.
func (e *Engine) stopServing() {
	if e.serving != nil {
		e.serving.Close()
		e.serving.explorer.Close()
		e.serving = nil
	}
}

// IsServing reports whether serve has run, and has not been stopped.
func (e *Engine) IsServing() bool {
	e.servingMu.Lock()
	defer e.servingMu.Unlock()
	return e.serving != nil
}
