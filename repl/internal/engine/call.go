package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// call is one use of a command: what it was given, and what it has to tell besides its result.
type call struct {
	ctx     context.Context
	engine  *Engine
	request Request
	session *session
	// current is the snapshot that the request names, or else the session's current one.
	current *snapshot

	command *command
	line    string
	// words is the arguments, without the options.
	words   []query.Word
	options map[string]optionValue
	// rest is line with all but the patterns or the expression blanked out, so
	// that an offset in one is the same in the other.
	rest string
	// expr and set are the expression and its value, if the command takes one.
	expr *query.Expr
	set  hs.Set
	// second is the other expression of a pair, and terms the values of an argValues.
	second *query.Expr
	terms  []values.Term

	response Response
	// skipped is the checks that could not run.
	skipped []string
	// misses is the ways in which its answer may lack objects.
	misses []query.Miss
	// hints counts those of the warnings that --strict lets pass.
	hints int
	// files is the words that were resolved as paths, for save to respell.
	files []fileWord
	// entries is what the command adds to the journal besides its own line.
	entries []entry
}

// prepare reads the command against a session, and checks that the request allows it.
func (c *call) prepare(s *session, parse func() error) (err error) {
	c.session = s
	c.current = s.current
	if c.request.Snapshot != "" {
		c.current, err = s.find(c.request.Snapshot)
		if err != nil {
			return err
		}
	}
	err = parse()
	// What can never run need not be spelled right either.
	if c.command.refuse != nil {
		err = cmp.Or(c.command.refuse(c), err)
	}
	if err != nil {
		return err
	}
	if c.current != nil && c.command.isAboutSnapshot() && !c.needsNoSnapshot() {
		c.response.Snapshot = c.current.name
	}
	c.lowerLimits()
	return c.checkAllowed(c.effects())
}

func (c *call) effects() Effects {
	effects := c.command.effects
	if c.command.moreEffects != nil {
		effects |= c.command.moreEffects(c)
	}
	if c.assigns() {
		effects |= ChangesSession
	}
	// Only a request that forbids it has to pay for a look at the files.
	if c.request.Forbid&OpensStream != 0 && c.namesStream() {
		effects |= OpensStream
	}
	return effects
}

// assigns reports whether the command's expressions name any set.
func (c *call) assigns() bool {
	return c.expr != nil && c.expr.Assigns() || c.second != nil && c.second.Assigns()
}

func (c *call) checkAllowed(effects Effects) error {
	if forbidden := effects & c.request.Forbid; forbidden != 0 {
		return &Refusal{Command: c.command.name, Effects: forbidden}
	}
	return nil
}

// execute evaluates the expression, if there is one, and runs the command.
func (c *call) execute() (result.Result, error) {
	if err := c.evaluate(); err != nil {
		return nil, err
	}
	// Checking here too keeps a command from writing a file about the wrong objects.
	if err := c.strictError(); err != nil {
		return nil, err
	}
	answer, err := c.command.run(c)
	if err != nil {
		return nil, err
	}
	if err := c.uncheckedError(answer); err != nil {
		return nil, err
	}
	if answer, err = c.redact(answer); err != nil {
		return nil, err
	}
	if c.response.Error != nil {
		return answer, nil // The command has an answer in spite of its error.
	}
	return answer, c.strictError()
}

func (c *call) needsNoSnapshot() bool {
	return c.command.needsNoSnapshot != nil && c.command.needsNoSnapshot(c)
}

func (c *call) evaluate() (err error) {
	if !slices.Contains(c.command.args, argExpression) || c.needsNoSnapshot() {
		return nil
	}
	g := c.graph()
	if c.command.needsTree {
		// Another core can start on it while this one evaluates.
		go func() { _, _ = dominator.Of(c.ctx, g) }()
	}
	if c.expr == nil {
		c.set, err = reach.Live(c.ctx, g)
		return err
	}
	c.set, err = c.env().Eval(c.ctx, c.expr)
	return err
}

// env is where the call's expressions are evaluated. A setting that they need goes in here.
func (c *call) env() *query.Env {
	env := c.session.env(c.current)
	env.Warn = c.warn
	env.Miss = c.miss
	env.Packages = c.packages()
	env.Redact = c.engine.settings.Redact
	return env
}

func (c *call) graph() *hs.Graph { return c.current.graph }

func (c *call) reader() paths.Reader { return c.readerOf(c.current) }

func (c *call) readerOf(s *snapshot) paths.Reader {
	return paths.Reader{Graph: s.graph, Raw: rawOption.of(c), Redact: c.redacts(), Packages: c.packages()}
}

func (c *call) packages() string { return strings.Join(c.engine.settings.Packages, ",") }

// checkPackages warns of a --package that is misspelled, which would make all code a dependency's.
func (c *call) checkPackages(s *snapshot) {
	if warning := query.PackageWarning(s.graph, c.packages()); warning != "" {
		c.miss(query.Miss{Gap: hs.GapUnknownName, Message: warning})
	}
}

// snapshotAt is the snapshot that an argument names.
func (c *call) snapshotAt(i int) (*snapshot, error) {
	found, err := c.session.find(c.words[i].Text)
	if err != nil {
		return nil, lex.Errorf(c.words[i].Offset, "%v", err)
	}
	return found, nil
}

// choose makes a snapshot the session's current one.
func (c *call) choose(s *snapshot) {
	c.session.current = s
	c.response.choseSnapshot = true
}
