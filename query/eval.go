package query

import (
	"context"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Env is what an expression is evaluated in. Only Graph is required.
type Env struct {
	Graph *hs.Graph
	// Sets holds the named sets. Assignments add to it.
	Sets map[string]hs.Set
	// Warn hears of what may make an answer misleading, such as a pattern that matches nothing.
	Warn func(message string)
	// Miss hears of what may make an answer lack objects, also if that came about when a
	// set was named. Without it, Warn hears of those that are new.
	Miss func(Miss)
	// Misses has those of the named sets. If it is not nil, assignments keep it current.
	Misses map[string][]Miss
	// Packages is as in paths.Reader.
	Packages string
	// Redact keeps the program's data from being tested, and out of warnings.
	Redact bool
	// Snapshot finds another snapshot by name, for added and kept.
	Snapshot func(name string) (*hs.Graph, error)
}

// Miss is one way in which an answer may lack objects.
type Miss struct {
	Gap     hs.Gap
	Message string
	// IsQuiet says that only a check needs to hear of it. The user has been told before,
	// or the expression has other uses in which it is right.
	IsQuiet bool
}

// Query parses and evaluates an expression.
func (env *Env) Query(ctx context.Context, text string) (hs.Set, error) {
	e, err := Parse(text, slices.Collect(maps.Keys(env.Sets)))
	if err != nil {
		return hs.Set{}, err
	}
	return env.Eval(ctx, e)
}

// Eval evaluates an expression. Its assignments take effect only if all of it succeeds.
func (env *Env) Eval(ctx context.Context, e *Expr) (hs.Set, error) {
	ev := &evaluator{Env: env, ctx: ctx, assigned: map[string]hs.Set{}, assignedMisses: map[string][]Miss{}}
	set, err := ev.eval(e)
	if err != nil {
		return hs.Set{}, err
	}
	if env.Sets == nil {
		env.Sets = map[string]hs.Set{}
	}
	maps.Copy(env.Sets, ev.assigned)
	if env.Misses != nil {
		maps.Copy(env.Misses, ev.assignedMisses)
	}
	return set, nil
}

type evaluator struct {
	*Env
	ctx      context.Context
	assigned map[string]hs.Set
	warned   []string
	// misses is all so far, with repeats, so that each assignment can take those of its operand.
	misses         []Miss
	assignedMisses map[string][]Miss
}

// miss tells of a gap in the answer.
func (ev *evaluator) miss(gap hs.Gap, message string) { ev.record(Miss{Gap: gap, Message: message}) }

func (ev *evaluator) record(m Miss) {
	isNew := !slices.Contains(ev.misses, m)
	ev.misses = append(ev.misses, m)
	switch {
	case isNew && ev.Miss != nil:
		ev.Miss(m)
	case isNew && !m.IsQuiet:
		ev.warn(m.Message)
	}
}

// lookUp finds a named set, whose gaps become those of the answer.
func (ev *evaluator) lookUp(name string) (hs.Set, bool) {
	set, isKnown := ev.assigned[name]
	misses := ev.assignedMisses[name]
	if !isKnown {
		set, isKnown = ev.Sets[name]
		misses = ev.Misses[name]
	}
	for _, m := range misses {
		m.IsQuiet = true
		ev.record(m)
	}
	return set, isKnown
}

// distinct drops repeats, which would else double with each set that is made of another twice.
func distinct(misses []Miss) (kept []Miss) {
	for _, m := range misses {
		if !slices.Contains(kept, m) {
			kept = append(kept, m)
		}
	}
	return kept
}

func (ev *evaluator) warn(message string) {
	if ev.Warn != nil && !slices.Contains(ev.warned, message) {
		ev.warned = append(ev.warned, message)
		ev.Warn(message)
	}
}

func (ev *evaluator) eval(e *Expr) (hs.Set, error) {
	if err := ev.ctx.Err(); err != nil {
		return hs.Set{}, err
	}
	missesBefore := len(ev.misses)
	var operands []hs.Set
	for _, operand := range e.operands {
		set, err := ev.eval(operand)
		if err != nil {
			return set, err
		}
		// Folding as it goes keeps a long list of operands from holding a set each.
		operands = append(operands, set)
		if len(operands) == 2 {
			operands = []hs.Set{e.operator.fold(operands[0], operands[1])}
		}
	}
	switch {
	case e.assign != "":
		ev.assigned[e.assign] = operands[0]
		ev.assignedMisses[e.assign] = distinct(ev.misses[missesBefore:])
		return operands[0], nil
	case e.object != nil:
		if o := ev.Graph.Lookup(*e.object); o != hs.None {
			return ev.Graph.NewSet(o), nil
		}
		return hs.Set{}, lex.Errorf(e.offset, "this snapshot has no object @%d", *e.object)
	case e.operator != nil:
		return e.operator.eval(ev, e, operands)
	}
	if set, ok := ev.lookUp(e.set); ok {
		return set, nil
	}
	return hs.Set{}, lex.Errorf(e.offset, "there is no set named %s", e.set)
}
