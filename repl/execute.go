package repl

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// errReported stands for an error that has been shown already, further in.
var errReported = errors.New("reported")

// execute runs one line and shows its result or its error. It reports whether
// there was no error. place is like "file:3", or "" at the prompt.
func (s *Session) execute(ctx context.Context, line, place string) bool {
	c := &call{Session: s, ctx: ctx, line: line, command: lookupCommand("eval")}
	s.out.place = place
	answer, err := c.perform()
	s.out.place = place // a script that it ran has moved it
	return s.conclude(c, answer, err)
}

func (s *Session) conclude(c *call, answer result.Result, err error) bool {
	if err == nil && answer != nil {
		err = s.out.show(c.command.name, answer)
	}
	if verdict, ok := answer.(result.Verdict); ok && err == nil && verdict.Failed() {
		s.raise(StatusFailed)
	}
	switch {
	case err == nil:
		return true
	case errors.Is(err, errReported):
	case isClosedPipe(err):
		s.ended = true
	case c.ctx.Err() != nil:
		s.out.fail(c.command.name, "", errors.New("interrupted"))
		s.raise(StatusInterrupted)
		s.ended = !s.interactive
	default:
		s.out.fail(c.command.name, c.line, err)
		s.raise(StatusError)
	}
	return false
}

// perform leaves the named sets as they were if the command fails.
func (c *call) perform() (result.Result, error) {
	cleaned, err := query.Clean(c.line, c.config.Variables)
	if err != nil {
		if words := query.Words(c.line); !query.IsAssignment(c.line) {
			c.command = cmp.Or(lookupCommand(words[0].Text), c.command)
		}
		return nil, err
	}
	if c.line = cleaned; len(query.Words(cleaned)) == 0 {
		return nil, nil
	}
	owner, sets := c.current, maps.Clone(c.env().Sets)
	defer c.out.status.begin()()
	var answer result.Result
	if err = c.prepare(); err == nil {
		answer, err = c.command.run(c)
	}
	if err == nil {
		c.record(answer)
		return answer, nil
	}
	if owner != nil && c.expr != nil {
		owner.sets = sets
	}
	return nil, err
}

// prepare finds the command, and checks and evaluates its arguments.
func (c *call) prepare() error {
	c.words, c.rest = query.Words(c.line), c.line
	first := c.words[0]
	// The name may touch a parenthesis, as in stats(live).
	name, _, _ := strings.Cut(c.line[first.Offset:first.End], "(")
	_, isSet := c.env().Sets[name]
	cmd := lookupCommand(name)
	if cmd == nil || query.IsAssignment(c.line) || isSet && !cmd.classic {
		if err := c.checkFirstWord(name, isSet); err != nil {
			return err
		}
		c.words = []query.Word{first}
	} else {
		c.command, c.rest = cmd, blankUntil(c.line, first.Offset+len(name))
		c.words = query.Words(c.rest)
		if err := c.takeOptions(); err != nil {
			return err
		}
	}
	if err := c.checkArguments(); err != nil {
		return err
	}
	tail := slices.IndexFunc(c.command.args, func(kind argument) bool { return kind >= argPatterns })
	if c.current == nil && (tail >= 0 || c.command.needsSnapshot) {
		return errNoSnapshot
	}
	if tail > 0 {
		c.rest = blankUntil(c.rest, c.words[tail-1].End)
	}
	if tail >= 0 && c.command.args[tail] == argExpression {
		return c.evaluate(len(c.words) > tail)
	}
	return nil
}

func blankUntil(line string, end int) string { return strings.Repeat(" ", end) + line[end:] }

// checkFirstWord catches a misspelled command before it is taken for an expression.
func (c *call) checkFirstWord(name string, isSet bool) error {
	offset := c.words[0].Offset
	if isSet && len(c.words) > 1 && lookupCommand(name) != nil && !query.IsAssignment(c.line) {
		return query.Errorf(offset, "your set %s hides the command; drop it first: clear %[1]s", name)
	}
	if isSet || name == "" || name[0] == '@' || query.LookupOperator(name) != nil || query.IsAssignment(c.line) {
		return nil
	}
	known := slices.Concat(commandNames(), query.OperatorNames(), slices.Collect(maps.Keys(c.env().Sets)))
	return query.Errorf(offset, "%q is no command, operator or set%s", name, cmp.Or(query.Suggest(name, known), "; help lists them"))
}

func (c *call) checkArguments() error {
	if len(c.words) < c.command.least {
		return query.Errorf(len(c.line), "something is missing here: %s", c.command.usage())
	}
	for i, word := range c.words {
		if _, ok := c.command.argAt(i); !ok {
			hint := ""
			if slices.Contains(c.command.args, argFile) || slices.Contains(c.command.args, argSource) {
				hint = " (a path with blanks needs quotes)"
			}
			return query.Errorf(word.Offset, "%q is one word too many: %s%s", word.Text, c.command.usage(), hint)
		}
	}
	return nil
}

func (c *call) evaluate(given bool) (err error) {
	env := c.env()
	if c.command.needsTree {
		// Another core can start on it while this one evaluates.
		go func() { _, _ = dominator.Of(c.ctx, env.Graph) }()
	}
	if !given {
		// The built-in one, even if a set hides it.
		c.set, err = (&query.Env{Graph: env.Graph}).Query(c.ctx, "live")
		return err
	}
	if c.expr, err = query.Parse(c.rest, slices.Collect(maps.Keys(env.Sets))); err == nil {
		c.set, err = env.Eval(c.ctx, c.expr)
	}
	return err
}
