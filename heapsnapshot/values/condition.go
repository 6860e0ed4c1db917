package values

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Condition is a term, a comparator and a literal, such as .items.length>=100. It is
// what where and rules ask of an object.
type Condition struct {
	// Text is the condition as it was typed.
	Text       string
	Term       Term
	Comparator string
	literal    literal
	// pattern is for the comparator ~. start is what its matches begin with, if it is anchored.
	pattern lex.Pattern
	start   string
}

// The comparators that only a condition has.
const (
	matches = "~"
	hasBits = "&"
)

// literal is the right side of a condition. A bare word has several readings, and
// the value that it meets chooses: open equals a string, and also a value of an enum.
type literal struct {
	offset int
	// constant is null, a boolean or an object, and number is a number. Either may be Missing.
	constant, number Datum
	// text is the literal if it is no constant, and units its length as a string.
	text  string
	units int64
	// isBare says that it has no quotes.
	isBare bool
}

func (c *Condition) isOrder() bool { return c.Comparator[0] == '<' || c.Comparator[0] == '>' }

// ParseCondition reads one word, which stands at start in its line. next is the word after it, if
// any, and only serves to explain a stray blank. A fault is a *lex.Error.
func ParseCondition(word string, start int, next string) (c Condition, err error) {
	// A variable with a blank in its value puts its whole word in quotes.
	if text, quote := lex.Unquote(word); quote != 0 {
		word = text
		start++
	}
	c.Text = word
	if c.Term, err = ParseTerm(word, start); err != nil {
		return c, err
	}
	at := len(c.Term.Text)
	if c.Comparator, err = readComparator(word, start, at, next); err != nil {
		return c, err
	}
	at += len(c.Comparator)
	text, offset := word[at:], start+at
	switch {
	case text == "" && next != "":
		return c, lex.Errorf(offset, "write a condition without blanks: %s%s", word, next)
	case text == "":
		return c, lex.Errorf(offset, `something is missing after %s, such as 0, null or ""`, c.Comparator)
	case strings.ContainsAny(text[:1], `"'`) && lex.QuoteEnd(text, 0) < 0:
		return c, lex.Errorf(offset, "this quote is never closed")
	case strings.ContainsAny(text[:1], `"'`) && lex.QuoteEnd(text, 0) < len(text):
		return c, lex.Errorf(offset+lex.QuoteEnd(text, 0), "the condition is complete here; part two conditions with a blank, and all must hold")
	case c.Comparator == matches:
		return c, c.parsePattern(text, offset)
	case c.Comparator == hasBits:
		return c, c.parseMask(text, offset)
	case c.Term.Attribute.IsNumber():
		return c, c.parseBound(text, offset)
	}
	return c, c.parseLiteral(text, offset)
}

// comparatorLike matches what may have been meant for a comparator.
var comparatorLike = regexp.MustCompile(`^[=!<>~&≤≥≠]+`)

func readComparator(word string, start, at int, next string) (string, error) {
	all := append(slices.Clone(Comparators), matches, hasBits)
	typed := comparatorLike.FindString(word[at:])
	switch {
	case slices.Contains(all, typed):
		return typed, nil
	case strings.HasPrefix(typed, matches) && !strings.HasPrefix(typed, "~="):
		return matches, nil
	case typed == "==<":
		return "==", nil // as in class==<div>
	case typed != "":
		return "", lex.Errorf(start+at, "%s is no comparison, as %s are", typed, strings.Join(all, " "))
	case at == len(word) && comparatorLike.MatchString(next):
		return "", lex.Errorf(start+at, "write a condition without blanks, such as %s>=1000", word)
	}
	return "", lex.Errorf(start+at, "a comparison is missing after %s, such as %[1]s>=1000 or %[1]s==0", word[:at])
}

func (c *Condition) parsePattern(text string, offset int) (err error) {
	if c.Term.Attribute.IsNumber() {
		return lex.Errorf(offset-1, "%s is a number, and ~ tests text", c.Term.Text)
	}
	c.literal.offset = offset
	if c.pattern, err = lex.ParsePattern(text, offset, strings.Contains); err != nil || text[0] == '"' {
		return err
	}
	parsed, err := syntax.Parse(c.pattern.Source, syntax.Perl)
	if err == nil && parsed.Op == syntax.OpConcat && parsed.Sub[0].Op == syntax.OpBeginText {
		if first := parsed.Sub[1]; first.Op == syntax.OpLiteral && first.Flags&syntax.FoldCase == 0 {
			c.start = string(first.Rune)
		}
	}
	return nil
}

func (c *Condition) parseMask(text string, offset int) error {
	mask, isNumber := readNumber(text)
	if !isNumber || mask.Kind != Int || mask.Int <= 0 {
		return lex.Errorf(offset, "& tests whether any of some bits is set, and needs them as a number, such as &4 or &0x18")
	}
	c.literal = literal{offset: offset, number: mask}
	return nil
}

// parseBound reads what a size, a length or an id is compared with.
func (c *Condition) parseBound(text string, offset int) error {
	if c.Term.Attribute == ID {
		text = strings.TrimPrefix(text, "@")
	}
	bound := Bound{Comparator: c.Comparator}
	if err := bound.SetLimit(text); err != nil {
		return lex.Errorf(offset, "%v", err)
	}
	c.Comparator = bound.Comparator
	c.literal = literal{offset: offset, number: Datum{Kind: Int, Int: bound.Limit}}
	return nil
}

var joined = regexp.MustCompile(`&&|\|\||==|,\.[A-Za-z_]`)

func (c *Condition) parseLiteral(typed string, offset int) error {
	text, quote := lex.Unquote(typed)
	c.literal = literal{offset: offset, text: text, units: int64(len(utf16.Encode([]rune(text))))}
	if quote != 0 {
		return nil
	}
	c.literal.isBare = true
	if at := joined.FindStringIndex(text); at != nil {
		return lex.Errorf(offset+at[0], "part two conditions with a blank, and all must hold; for text, write %s", lex.Quote(text))
	}
	if constant, ok := readConstant(text); ok && c.Term.Attribute == "" {
		if c.isOrder() {
			return lex.Errorf(offset, "%s has no order, so only == and != can test for it", text)
		}
		c.literal.constant = constant
		return nil
	}
	number, isNumber := readNumber(text)
	switch {
	case isNumber:
		c.literal.number = number
	case strings.HasPrefix(text, ".") && c.Term.Attribute == "":
		return lex.Errorf(offset, "the right side of a condition is a literal, and cannot be a field; for text, write %s", lex.Quote(text))
	case c.isOrder() && lex.StartsAsNumber(text):
		return lex.Errorf(offset, "%s is no number, such as 100, -2.5 or 4kB; for text, write %s", text, lex.Quote(text))
	}
	return nil
}

// TestsID reports whether the condition names an object by its id, which holds in one snapshot only.
func (c *Condition) TestsID() bool {
	// At the end of a path, id is the attribute unless the object has such a field.
	steps := c.Term.Steps
	endsInID := len(steps) > 0 && steps[len(steps)-1].Name == string(ID)
	return endsInID || c.Term.Attribute == ID || c.literal.constant.Kind == Reference
}

// NamesObject reports whether the literal is an object, as in .owner==@12.
func (c *Condition) NamesObject() bool { return c.literal.constant.Kind == Reference }

// Wanted completes "the value is …" for one that cannot be compared with the literal.
func (c *Condition) Wanted() string {
	switch {
	case c.literal.constant.Kind == Bool:
		return "no boolean"
	case c.literal.number.Kind != Missing:
		return "no number"
	}
	return "neither text nor the value of an enum"
}

// AsText is the condition with its number in quotes, which compares it as a string.
// ok is false unless the condition tests for a number with ==.
func (c *Condition) AsText() (text string, ok bool) {
	if c.Comparator != "==" || !c.literal.isBare || c.literal.number.Kind == Missing {
		return "", false
	}
	return c.Term.Text + c.Comparator + lex.Quote(c.literal.text), true
}

// Word is the literal, if that is text or a name, and not null, a boolean or an object.
func (c *Condition) Word() (text string, ok bool) {
	return c.literal.text, c.literal.constant.Kind == Missing
}
