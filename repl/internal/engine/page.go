package engine

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// This file shows a session to package explorer, for report and serve.

// pageSession is the call's session. A call that redacts must be using the redacted one.
func (c *call) pageSession() *explorer.Session {
	page := &explorer.Session{
		Commands: pageCommands{c}, Version: c.session.version, Timeline: c.session.timeline, Variables: c.engine.settings.Variables,
	}
	for _, s := range c.session.snapshots {
		shown := &explorer.Snapshot{Name: s.name, Reader: c.readerOf(s), Sets: s.setNames(), Loaded: s.indexing.ctx, IndexAhead: s.indexAhead}
		page.Snapshots = append(page.Snapshots, shown)
		if s == c.current {
			page.Current = shown
		}
	}
	return page
}

// servedShell implements explorer.Shell.
type servedShell struct {
	engine *Engine
	redact bool
}

func (shell servedShell) Version() int { return shell.engine.session().version }

func (shell servedShell) Session(ctx context.Context) *explorer.Session {
	s := shell.engine.session()
	c := &call{ctx: ctx, engine: shell.engine, session: s, current: s.current, command: table.lookup("serve")}
	c.options = map[string]optionValue{redactOption.long: {value: shell.redact}}
	c.request.Events.fillIn()
	if c.redacts() {
		c.useRedactedSession() // The call only reads, so there is nothing to restore.
	}
	return c.pageSession()
}

// pageCommands implements explorer.Commands.
type pageCommands struct{ c *call }

func (p pageCommands) Select(snapshot string, expression *query.Expr) (hs.Set, []string, error) {
	s, err := p.c.session.find(snapshot)
	if err != nil {
		return hs.Set{}, nil, err
	}
	// A call of its own keeps the warnings of this expression apart.
	c := &call{ctx: p.c.ctx, engine: p.c.engine, request: p.c.request, session: p.c.session, current: s, command: p.c.command, options: p.c.options}
	env := c.env()
	env.Redact = c.redacts()
	set, err := env.Eval(c.ctx, expression)
	return set, c.response.Warnings, err
}

func (p pageCommands) Suspects(snapshot string) (*result.Findings, error) {
	s, err := p.c.session.find(snapshot)
	if err != nil {
		return nil, err
	}
	return p.c.suspects(s, findings.Options{MinBytes: findings.DefaultMinBytes})
}

func (p pageCommands) Leaks(names []string) (*result.Findings, error) {
	series, err := p.findAll(names...)
	if err != nil {
		return nil, err
	}
	return p.c.leaks(series, findings.Options{})
}

func (p pageCommands) Diff(before, after string, options compare.Options) (*result.Difference, error) {
	pair, err := p.findAll(before, after)
	if err != nil {
		return nil, err
	}
	return p.c.diff(pair[0], pair[1], options)
}

func (p pageCommands) List() (*result.Snapshots, error) { return p.c.listSnapshots() }

func (p pageCommands) Run(snapshot string) ([]string, error) {
	s, err := p.c.session.find(snapshot)
	if err != nil {
		return nil, err
	}
	run, err := p.c.session.runOf(p.c.ctx, s)
	return run.Snapshots, err
}

func (p pageCommands) Verdict() *result.WatchVerdict {
	return p.c.newExaminer(p.c.ctx, p.c.session.timeline).judge()
}

func (p pageCommands) Warnings() []string { return p.c.response.Warnings }

func (p pageCommands) findAll(names ...string) (found []*snapshot, err error) {
	for _, name := range names {
		s, err := p.c.session.find(name)
		if err != nil {
			return nil, err
		}
		found = append(found, s)
	}
	return found, nil
}
