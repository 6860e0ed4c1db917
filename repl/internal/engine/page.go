package engine

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// This file shows a session to package explorer, for report and serve.

// pageSession is the call's session. A call that redacts must be using the redacted one.
func (c *call) pageSession(baseline *findings.Baseline) *explorer.Session {
	page := &explorer.Session{
		Commands: pageCommands{c, baseline}, Version: c.session.version, Timeline: c.session.timeline, Variables: c.engine.settings.Variables,
	}
	for _, s := range c.session.snapshots {
		shown := &explorer.Snapshot{Name: s.name, Reader: c.readerOf(s), Sets: s.setNames(), Warnings: s.warnings, Loaded: s.indexing.ctx, IndexAhead: s.indexAhead}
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
	// baseline may be nil.
	baseline *findings.Baseline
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
	return c.pageSession(shell.baseline)
}

// pageCommands implements explorer.Commands.
type pageCommands struct {
	c *call
	// baseline may be nil. One of Suspects and Leaks is compared with it.
	baseline *findings.Baseline
}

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

func (p pageCommands) Suspects(snapshot string, hasLeaks bool) (*report.Findings, error) {
	s, err := p.c.session.find(snapshot)
	if err != nil {
		return nil, err
	}
	options := findingOptions{Options: findings.Options{MinBytes: findings.DefaultMinBytes}}
	if !hasLeaks || !p.hasBaselineOfSeries() {
		options.baseline = p.baseline
	}
	return p.withDoubts(p.c.suspects(s, options))
}

func (p pageCommands) Leaks(names []string) (*report.Findings, error) {
	series, err := p.findAll(names...)
	if err != nil {
		return nil, err
	}
	var options findingOptions
	if p.hasBaselineOfSeries() {
		options.baseline = p.baseline
	}
	return p.withDoubts(p.c.leaks(series, options))
}

func (p pageCommands) hasBaselineOfSeries() bool { return p.baseline != nil && p.baseline.IsOfSeries }

// withDoubts gives findings the gaps that would keep a check from passing on them.
func (p pageCommands) withDoubts(answer *result.Findings, err error) (*report.Findings, error) {
	if err != nil {
		return nil, err
	}
	found := &report.Findings{Findings: answer}
	for _, m := range p.c.misses {
		found.Doubts = append(found.Doubts, m.Message)
	}
	for _, skipped := range answer.Skipped {
		if skipped.Gap != "" && !slices.Contains(found.Doubts, skipped.Reason) {
			found.Doubts = append(found.Doubts, skipped.Reason)
		}
	}
	return found, nil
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

func (p pageCommands) Verdict(snapshot string) (*result.WatchVerdict, report.Watched, error) {
	s, err := p.c.session.find(snapshot)
	if err != nil {
		return nil, "", err
	}
	e := p.c.newExaminer(p.c.ctx, p.c.session.timeline)
	watched, err := e.whoWasWatched(s.graph)
	// A hunt has looked for no spike, and its verdict is the leaks.
	if err != nil || watched == report.OtherProgram || e.timeline.IsHunt {
		return nil, watched, err
	}
	return e.judge(), watched, nil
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
