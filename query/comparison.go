package query

import (
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// comparison is one condition of where: a value, a comparator and a literal.
type comparison struct {
	word       Word
	term       values.Term
	comparator string
	literal    literal
	// pattern is for the comparator ~. start is what its matches begin with, if it is anchored.
	pattern textTest
	start   string
}

const matches = "~"

// literal is the right side of a comparison. A bare word has several readings, and
// the value that it meets chooses: 7 equals a number, and also the string "7".
type literal struct {
	offset int
	// constant is null, a boolean or an object, and number is a number. Either may be Missing.
	constant, number values.Datum
	// text is the literal if it is no constant, and units its length as a string.
	text  string
	units int64
}

func (c *comparison) isOrder() bool { return c.comparator[0] == '<' || c.comparator[0] == '>' }

func parseComparison(word Word, next string) (c comparison, err error) {
	// A variable with a blank in its value puts its whole word in quotes.
	if text, quote := unquote(word.Text); quote != 0 {
		word = Word{Text: text, Offset: word.Offset + 1, End: word.End - 1}
	}
	c.word = word
	if c.term, err = readValue(word.Text, word.Offset); err != nil {
		return c, err
	}
	at := len(c.term.Text)
	if c.comparator, err = readComparator(word, at, next); err != nil {
		return c, err
	}
	at += len(c.comparator)
	text, offset := word.Text[at:], word.Offset+at
	switch {
	case text == "" && next != "":
		return c, Errorf(offset, "write a condition without blanks: %s%s", word.Text, next)
	case text == "":
		return c, Errorf(offset, `something is missing after %s, such as 0, null or ""`, c.comparator)
	case strings.ContainsAny(text[:1], `"'`) && quoteEnd(text, 0) < 0:
		return c, Errorf(offset, "this quote is never closed")
	case strings.ContainsAny(text[:1], `"'`) && quoteEnd(text, 0) < len(text):
		return c, Errorf(offset+quoteEnd(text, 0), "the condition is complete here; part two conditions with a blank, and all must hold")
	case c.comparator == matches:
		return c, c.parsePattern(text, offset)
	case c.term.Attribute.IsNumber():
		return c, c.parseBound(text, offset)
	}
	return c, c.parseLiteral(text, offset)
}

// slip matches what may have been meant for a comparator.
var slip = regexp.MustCompile(`^[=!<>~≤≥≠]+`)

func readComparator(word Word, at int, next string) (string, error) {
	all := append(slices.Clone(comparators), matches)
	typed := slip.FindString(word.Text[at:])
	switch {
	case slices.Contains(all, typed):
		return typed, nil
	case strings.HasPrefix(typed, matches) && !strings.HasPrefix(typed, "~="):
		return matches, nil
	case typed == "==<":
		return "==", nil // as in class==<div>
	case typed != "":
		return "", Errorf(word.Offset+at, "%s is no comparison, as %s are", typed, strings.Join(all, " "))
	case at == len(word.Text) && slip.MatchString(next):
		return "", Errorf(word.Offset+at, "write a condition without blanks, such as %s>=1000", word.Text)
	}
	return "", Errorf(word.Offset+at, "a comparison is missing after %s, such as %[1]s>=1000 or %[1]s==0", word.Text[:at])
}

func (c *comparison) parsePattern(text string, offset int) (err error) {
	if c.term.Attribute.IsNumber() {
		return Errorf(offset-1, "%s is a number, and ~ tests text", c.term.Text)
	}
	c.literal.offset = offset
	if c.pattern, err = parseTextTest(text, offset, strings.Contains); err != nil || text[0] == '"' {
		return err
	}
	parsed, err := syntax.Parse(c.pattern.source, syntax.Perl)
	if err == nil && parsed.Op == syntax.OpConcat && parsed.Sub[0].Op == syntax.OpBeginText {
		if first := parsed.Sub[1]; first.Op == syntax.OpLiteral && first.Flags&syntax.FoldCase == 0 {
			c.start = string(first.Rune)
		}
	}
	return nil
}

// parseBound reads what a size, a length or an id is compared with.
func (c *comparison) parseBound(text string, offset int) error {
	if c.term.Attribute == values.ID {
		text = strings.TrimPrefix(text, "@")
	}
	bound := Bound{Comparator: c.comparator}
	if err := bound.setLimit(text); err != nil {
		return Errorf(offset, "%v", err)
	}
	c.comparator = bound.Comparator
	c.literal = literal{offset: offset, number: values.Datum{Kind: values.Int, Int: bound.Limit}}
	return nil
}

var joined = regexp.MustCompile(`&&|\|\||==|,\.[A-Za-z_]`)

func (c *comparison) parseLiteral(typed string, offset int) error {
	text, quote := unquote(typed)
	c.literal = literal{offset: offset, text: text, units: int64(len(utf16.Encode([]rune(text))))}
	if quote != 0 {
		return nil
	}
	if at := joined.FindStringIndex(text); at != nil {
		return Errorf(offset+at[0], "part two conditions with a blank, and all must hold; for text, write %s", Quote(text))
	}
	if constant, ok := readConstant(text); ok && c.term.Attribute == "" {
		if c.isOrder() {
			return Errorf(offset, "%s has no order, so only == and != can test for it", text)
		}
		c.literal.constant = constant
		return nil
	}
	number, isNumber := readNumber(text)
	switch {
	case isNumber:
		c.literal.number = number
	case strings.HasPrefix(text, ".") && c.term.Attribute == "":
		return Errorf(offset, "the right side of a condition is a literal, and cannot be a field; for text, write %s", Quote(text))
	case c.isOrder() && startsAsNumber.MatchString(text):
		return Errorf(offset, "%s is no number, such as 100, -2.5 or 4kB; for text, write %s", text, Quote(text))
	}
	return nil
}

// verdict is what a comparison makes of one value.
type verdict uint8

const (
	fails verdict = iota
	holds
	// unlike fails because the value is of another kind than the literal.
	unlike
	// unknown and cutShort mean that the file lacks the value, or the end of the string.
	unknown
	cutShort
)

func verdictOf(isTrue bool) verdict {
	if isTrue {
		return holds
	}
	return fails
}

func (c *comparison) judge(d values.Datum) verdict {
	switch {
	case d.Kind == values.Missing:
		return fails
	case d.Kind == values.Unknown:
		return unknown
	case c.literal.constant.Kind != values.Missing:
		return c.judgeConstant(d)
	case d.Kind == values.NotNull:
		return unknown
	case d.Kind == values.Null:
		return verdictOf(c.comparator == "!=")
	case d.Kind.IsNumber() && c.literal.number.Kind != values.Missing:
		return c.judgeNumber(d)
	case !d.Kind.IsText():
		return unlike
	case c.comparator == matches:
		return c.judgePattern(d)
	case c.isOrder() && c.literal.number.Kind != values.Missing:
		return unlike
	}
	return c.judgeText(d)
}

// judgeConstant takes undefined for null, as == does in JavaScript.
func (c *comparison) judgeConstant(d values.Datum) verdict {
	constant := c.literal.constant
	var isEqual bool
	switch {
	case constant.Kind == values.Reference:
		isEqual = d.Object == constant.Object
	case constant.Kind == values.Null:
		isEqual = d.Kind == values.Null && (constant.Text == "" || d.Text == constant.Text)
	case d.Kind == values.NotNull:
		return unknown
	case d.Kind != values.Bool && d.Kind != values.Null:
		return unlike
	default:
		isEqual = d.Kind == values.Bool && d.Int == constant.Int
	}
	return verdictOf(isEqual == (c.comparator == "=="))
}

func (c *comparison) judgeNumber(d values.Datum) verdict {
	limit := c.literal.number
	if c.isOrder() && (math.IsNaN(d.Float()) || math.IsNaN(limit.Float())) {
		return fails
	}
	return c.judgeOrder(d.CompareNumber(limit))
}

// judgeOrder takes the value's order against the literal: -1, 0 or 1.
func (c *comparison) judgeOrder(order int) verdict {
	return verdictOf(Bound{Comparator: c.comparator}.Holds(int64(order)))
}

func (c *comparison) judgeText(d values.Datum) verdict {
	text := c.literal.text
	switch {
	case d.Kind == values.Prefix && d.Text == text:
		return c.judgeOrder(1)
	case d.Kind == values.Prefix && strings.HasPrefix(text, d.Text) && (c.isOrder() || c.literal.units == d.Int):
		return cutShort
	case d.Kind == values.Name && !c.isOrder() && strings.TrimSuffix(d.Text, "()") == text:
		return c.judgeOrder(0) // A function goes by its name without parentheses too.
	}
	return c.judgeOrder(strings.Compare(d.Text, text))
}

func (c *comparison) judgePattern(d values.Datum) verdict {
	if d.Kind != values.Prefix {
		return verdictOf(c.pattern.matches(d.Text))
	}
	// The second try keeps $ from matching where the string was cut.
	if c.pattern.matches(d.Text) && c.pattern.matches(d.Text+"…") {
		return holds
	}
	if !strings.HasPrefix(d.Text, c.start) && !strings.HasPrefix(c.start, d.Text) {
		return fails
	}
	return cutShort
}
