package engine

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
)

// parseLine finds the command, and reads its options and arguments. It evaluates nothing.
func (c *call) parseLine() (err error) {
	c.command = table.eval
	c.expr = nil
	c.rest = c.line
	sets := slices.Collect(maps.Keys(c.env().Sets))
	if err := c.findCommand(sets); err != nil {
		return err
	}
	if err := c.parseValues(); err != nil {
		return err
	}
	if err := c.checkArguments(); err != nil {
		return err
	}
	if c.needsNoSnapshot() {
		return nil
	}
	if c.current == nil && c.command.isAboutSnapshot() {
		return errNoSnapshot
	}
	restAt := slices.IndexFunc(c.command.args, argument.takesRest)
	if restAt > 0 {
		c.rest = blankOut(c.rest, 0, c.words[restAt-1].End)
	}
	if restAt < 0 || c.command.args[restAt] != argExpression || len(c.words) <= restAt {
		return nil
	}
	if c.command.takesPair {
		c.expr, c.second, err = query.ParsePair(c.rest, sets)
		return err
	}
	c.expr, err = query.Parse(c.rest, sets)
	return err
}

// findCommand leaves the command at eval if the line is an expression.
func (c *call) findCommand(sets []string) error {
	first := query.Words(c.line)[0]
	// The name may touch a parenthesis, as in stats(live).
	name, _, _ := strings.Cut(c.line[first.Offset:first.End], "(")
	named := commandNamed(name, c.line, slices.Contains(sets, name))
	if named == nil {
		c.words = query.Words(c.line)
		return c.checkFirstWord(name, sets)
	}
	c.command = named
	c.words = nil
	c.rest = blankOut(c.line, 0, first.Offset+len(name))
	return c.parseOptions(query.Words(c.rest))
}

// commandNamed is the command that the first word of a line stands for, or nil.
func commandNamed(name, line string, isSet bool) *command {
	cmd := table.lookup(name)
	if cmd == nil || query.IsAssignment(line) || isSet && !cmd.inSDKTool {
		return nil
	}
	return cmd
}

func blankOut(line string, start, end int) string {
	return line[:start] + strings.Repeat(" ", end-start) + line[end:]
}

var className = regexp.MustCompile(`^_*[A-Z][\w$]*$`)

// checkFirstWord catches a misspelled command before it is taken for an expression.
func (c *call) checkFirstWord(name string, sets []string) error {
	if query.IsAssignment(c.line) {
		return nil
	}
	offset := c.words[0].Offset
	isSet := slices.Contains(sets, name)
	if isSet && len(c.words) > 1 && table.lookup(name) != nil {
		return lex.Errorf(offset, "your set %s hides the command; drop it first: clear %[1]s", name)
	}
	if isSet || name == "" || name[0] == '@' || query.LookupOperator(name) != nil {
		return nil
	}
	hint := lex.Suggest(name, slices.Concat(table.names, query.OperatorNames(), sets))
	if hint == "" && className.MatchString(name) {
		hint = "; to see what holds the objects of a class, write: why filter live " + name
	}
	return lex.Errorf(offset, "%q is no command, operator or set%s", name, cmp.Or(hint, "; help lists them"))
}

func (c *call) checkArguments() error {
	if len(c.words) < c.command.required {
		return lex.Errorf(len(c.line), "something is missing here: %s%s", c.command.usage(), c.hintOnMissing())
	}
	for i, word := range c.words {
		if _, ok := c.command.argAt(i); !ok {
			hint := ""
			if slices.Contains(c.command.args, argFile) || slices.Contains(c.command.args, argSource) {
				hint = " (a path with blanks needs quotes)"
			}
			if c.command.isAboutSnapshot() && slices.Contains(c.session.snapshotNames(), word.Text) {
				hint = "; it works on the current snapshot, so first say: use " + query.QuoteIfNeeded(word.Text)
			}
			return lex.Errorf(word.Offset, "%q is one word too many: %s%s", word.Text, c.command.usage(), hint)
		}
	}
	return nil
}

// hintOnMissing says what could stand for the letters of a usage line.
func (c *call) hintOnMissing() string {
	switch kind, _ := c.command.argAt(len(c.words)); {
	case kind == argSnapshot && len(c.session.snapshots) > 0:
		return "; the snapshots are: " + strings.Join(c.session.snapshotNames(), ", ")
	case kind == argExpression:
		return "; E is a set of objects, such as live, @123 or filter live MyClass"
	}
	return ""
}
