package engine

import (
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/query"
)

// parseValues reads the first argument into c.terms, if the command takes values there.
// A blank may follow a comma, so it first joins such words into one.
func (c *call) parseValues() (err error) {
	if kind, _ := c.command.argAt(0); kind != argValues || len(c.words) == 0 {
		return nil
	}
	last := 0
	for last+1 < len(c.words) && strings.HasSuffix(c.words[last].Text, ",") {
		last++
	}
	list := c.words[0]
	if list.Quoted {
		list.Offset++
	}
	if last > 0 {
		list.End = c.words[last].End
		list.Text = c.rest[list.Offset:list.End]
	}
	c.words = slices.Replace(c.words, 0, last+1, list)
	c.terms, err = values.ParseTerms(list.Text, list.Offset)
	return err
}

// completeValues completes a word of values. The expression that they are for comes
// later in most lines, and then the fields are those of the program's classes.
func (s *session) completeValues(cmd *command, word, line string, arguments []query.Word) (string, []string) {
	expression := "app live"
	if first := len(cmd.args) - 1; len(arguments) > first {
		expression = line[arguments[first].Offset:arguments[len(arguments)-1].End]
	}
	return s.env(s.current).CompleteValue(expression, word)
}
