package engine

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Redaction has two parts. A call that redacts works on Graph.Redacted, which lacks the names
// of classes and scripts that may be data. And text reaches a result through paths.Reader or a
// values.Term, which both redact. This file also has the few results that read it in another way.

// hiddenName stands for a name that may be data.
const hiddenName = "…"

// Redacts is Settings.Redact.
func (e *Engine) Redacts() bool { return e.settings.Redact }

// redacts reports whether the call must leave out the heap's text, keys and numbers. A
// command that has --with-text writes for other people, and so does that by default.
func (c *call) redacts() bool {
	if c.isAskedToRedact() {
		return true
	}
	isForOthers := slices.Contains(c.command.options, anyOption(withTextOption))
	return isForOthers && !withTextOption.of(c) && !c.engine.settings.WithText
}

func (c *call) isAskedToRedact() bool { return c.engine.settings.Redact || redactOption.of(c) }

// useRedactedSession lets the call see only redacted graphs and timelines, until restore. The
// session that it gets meanwhile is a copy, which is never published.
func (c *call) useRedactedSession() (restore func()) {
	session, current := c.session, c.current
	c.session = session.clone()
	c.session.timeline = c.shownTimeline(session.timeline)
	for i, s := range c.session.snapshots {
		s.graph = s.graph.Redacted()
		if session.snapshots[i] == current {
			c.current = s
		}
	}
	return func() { c.session, c.current = session, current }
}

// shownGraph is for a graph that the call has just loaded.
func (c *call) shownGraph(g *hs.Graph) *hs.Graph {
	if c.redacts() {
		return g.Redacted()
	}
	return g
}

// shownTimeline is for a timeline that the call has recorded or read. It may be nil.
func (c *call) shownTimeline(timeline *result.Timeline) *result.Timeline {
	if timeline == nil || !c.redacts() {
		return timeline
	}
	return result.NewTimeline(timeline.Redacted(), timeline.Folder)
}

// valueReader reads a value off the objects of the current snapshot.
func (c *call) valueReader(term values.Term) (*values.Reader, error) {
	term.Redact = c.redacts()
	return values.NewReader(c.ctx, c.graph(), term)
}

// redact takes the program's data out of a result, if Settings.Redact asks for that.
func (c *call) redact(answer result.Result) (result.Result, error) {
	if !c.engine.settings.Redact {
		return answer, nil
	}
	switch answer := answer.(type) {
	case *result.Contents:
		for i := range answer.Rows {
			answer.Rows[i].Text = ""
			answer.Rows[i].HasText = false
		}
	case *result.Fields:
		return answer, c.redactFields(answer)
	case *result.Summary:
		answer.Isolate = "" // For a page, it is the address.
	case *result.Timeline:
		return c.shownTimeline(answer), nil
	}
	return answer, nil
}

func (c *call) redactFields(answer *result.Fields) error {
	hidden, err := values.DataNamesOf(c.ctx, c.graph())
	if err != nil {
		return err
	}
	for _, row := range slices.Concat(answer.Rows, answer.Wasteful) {
		if hidden.Has(row.Name) {
			row.Name = hiddenName
		}
		row.Value = row.Value.Redacted(c.graph())
		if row.Constant != nil {
			row.Constant = new(row.Value.Spell(c.graph()))
		}
	}
	for _, family := range answer.Families {
		if hidden.Has(family.Name) {
			family.Name = hiddenName
		}
	}
	return nil
}

// programName hides the title of a tab, which can be the subject of a user's mail.
func (c *call) programName(runtime loader.Runtime, name string) string {
	if c.engine.settings.Redact && runtime == loader.Chrome {
		return hiddenName
	}
	return name
}
