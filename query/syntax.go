package query

import (
	"errors"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// The grammar knows only words and groups. What an operator takes is checked
// against the operator table, which gives better errors than keywords here would.
type sequence struct {
	Items []*item `parser:"@@*"`
}

type item struct {
	Pos    lexer.Position
	Word   string `parser:"  @Word"`
	Assign bool   `parser:"| @Assign"`
	Group  *group `parser:"| @@"`
}

type group struct {
	Items []*item     `parser:"Open @@*"`
	Close lexer.Token `parser:"@Close"`
}

var grammar = participle.MustBuild[sequence](participle.Lexer(definition{}), participle.UseLookahead(1))

func (it *item) end() int {
	if it.Group != nil {
		return it.Group.Close.Pos.Offset + 1
	}
	return it.Pos.Offset + max(1, len(it.Word))
}

func parseItems(text string) ([]*item, error) {
	parsed, err := grammar.ParseString("", text)
	if own, ok := errors.AsType[*lex.Error](err); ok {
		return nil, own
	} else if err != nil {
		// The lexer balances the parentheses, and any balanced sequence is valid.
		return nil, lex.Errorf(0, "this line cannot be read")
	}
	return parsed.Items, nil
}

// cursor walks the items of the line or of one group.
type cursor struct {
	text  string
	items []*item
	// end is the offset at which the items end.
	end int
}

func (c *cursor) done() bool { return len(c.items) == 0 }

func (c *cursor) take() *item {
	it := c.items[0]
	c.items = c.items[1:]
	return it
}

// takeWord glues touching items together, as they were typed.
func (c *cursor) takeWord() Word {
	first := c.take()
	end := first.end()
	for !c.done() && c.items[0].Pos.Offset == end {
		end = c.take().end()
	}
	return Word{Text: c.text[first.Pos.Offset:end], Offset: first.Pos.Offset, End: end}
}

// peekWord is the text that takeWord would take, or "" at the end.
func (c *cursor) peekWord() string {
	if c.done() {
		return ""
	}
	ahead := *c
	return ahead.takeWord().Text
}
