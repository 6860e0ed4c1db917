package values

import (
	"context"
	"math"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Verdict is what a condition makes of one value.
type Verdict uint8

// The verdicts. Only the first two are certain.
const (
	// Fails is also the verdict on an object that has no such value.
	Fails Verdict = iota
	Holds
	// Unlike means that the value is of another kind than the literal.
	Unlike
	// Untold means that the file lacks the value.
	Untold
	// CutShort means that the file lacks the end of the string, on which the answer depends.
	CutShort
)

// Test is a Condition that is bound to a graph. It is safe for concurrent use.
type Test struct {
	Condition
	// Reader reads the condition's term.
	Reader *Reader
	// namesOwnClass says that the literal is one of the program's classes, which stands for all its type arguments.
	namesOwnClass bool
}

// Bind prepares the condition for the objects of a graph.
func (c *Condition) Bind(ctx context.Context, g *hs.Graph) (*Test, error) {
	t := &Test{Condition: *c}
	if constant := &t.literal.constant; constant.Kind == Reference {
		constant.Object = g.Lookup(uint32(constant.Int))
		if constant.Object == hs.None {
			return nil, lex.Errorf(c.literal.offset, "this snapshot has no object @%d", constant.Int)
		}
	}
	t.namesOwnClass = g.Capabilities().TypeArguments != nil && c.Comparator != matches && !c.isOrder() &&
		slices.ContainsFunc(g.Classes(), func(class hs.Class) bool { return class.Origin == hs.OriginApp && class.Name == c.literal.text })
	var err error
	t.Reader, err = NewReader(ctx, g, c.Term)
	return t, err
}

// Judge is the verdict on a value that Reader has read. The value of an enum may be
// written with its class in front, as in State.closed.
func (t *Test) Judge(d Datum) Verdict {
	if d.Kind == Name && d.Object != hs.None && !t.isOrder() {
		class, name, _ := strings.Cut(t.literal.text, ".")
		if name == d.Text && class == t.Reader.g.Class(d.Object).Name {
			return t.judgeOrder(0)
		}
	}
	if t.namesOwnClass && d.Kind == Name {
		d.Text, _, _ = strings.Cut(d.Text, "<")
	}
	return t.judge(d)
}

// Err is not nil if a regular expression took too long, so that the verdicts so far are void.
func (t *Test) Err() error { return t.pattern.Check(t.literal.offset) }

func verdictOf(isTrue bool) Verdict {
	if isTrue {
		return Holds
	}
	return Fails
}

func (c *Condition) judge(d Datum) Verdict {
	switch {
	case d.Kind == Missing:
		return Fails
	case d.Kind == Unknown:
		return Untold
	case c.literal.constant.Kind != Missing:
		return c.judgeConstant(d)
	case d.Kind == NotNull:
		return Untold
	case d.Kind == Null:
		isNamed := c.literal.isBare && d.Text == c.literal.text // as in .name==unset
		return verdictOf(c.Comparator == "==" && isNamed || c.Comparator == "!=" && !isNamed)
	case c.Comparator == hasBits && d.Kind != Int:
		return Unlike
	case c.Comparator == hasBits:
		return verdictOf(d.Int&c.literal.number.Int != 0)
	case d.Kind.IsNumber() && c.literal.number.Kind != Missing:
		return c.judgeNumber(d)
	case !d.Kind.isText():
		return Unlike
	case c.Comparator == matches:
		return c.judgePattern(d)
	case c.literal.number.Kind != Missing && (c.isOrder() || d.Kind != Name):
		return Unlike
	}
	return c.judgeText(d)
}

// judgeConstant takes undefined for null, as == does in JavaScript.
func (c *Condition) judgeConstant(d Datum) Verdict {
	constant := c.literal.constant
	var isEqual bool
	switch {
	case constant.Kind == Reference:
		isEqual = d.Object == constant.Object
	case constant.Kind == Null:
		isEqual = d.Kind == Null && (constant.Text == "" || d.Text == constant.Text)
	case d.Kind == NotNull:
		return Untold
	case d.Kind != Bool && d.Kind != Null:
		return Unlike
	default:
		isEqual = d.Kind == Bool && d.Int == constant.Int
	}
	return verdictOf(isEqual == (c.Comparator == "=="))
}

func (c *Condition) judgeNumber(d Datum) Verdict {
	limit := c.literal.number
	if c.isOrder() && (math.IsNaN(d.Float()) || math.IsNaN(limit.Float())) {
		return Fails
	}
	return c.judgeOrder(d.compareNumber(limit))
}

// judgeOrder takes the value's order against the literal: -1, 0 or 1.
func (c *Condition) judgeOrder(order int) Verdict {
	return verdictOf(Bound{Comparator: c.Comparator}.Holds(int64(order)))
}

func (c *Condition) judgeText(d Datum) Verdict {
	text := c.literal.text
	switch {
	case d.Kind == Prefix && d.Text == text:
		return c.judgeOrder(1)
	case d.Kind == Prefix && strings.HasPrefix(text, d.Text) && (c.isOrder() || c.literal.units == d.Int):
		return CutShort
	case d.Kind == Name && !c.isOrder() && strings.TrimSuffix(d.Text, "()") == text:
		return c.judgeOrder(0) // A function goes by its name without parentheses too.
	}
	return c.judgeOrder(strings.Compare(d.Text, text))
}

func (c *Condition) judgePattern(d Datum) Verdict {
	if d.Kind != Prefix {
		return verdictOf(c.pattern.Matches(d.Text))
	}
	// The second try keeps $ from matching where the string was cut.
	if c.pattern.Matches(d.Text) && c.pattern.Matches(d.Text+"…") {
		return Holds
	}
	if !strings.HasPrefix(d.Text, c.start) && !strings.HasPrefix(c.start, d.Text) {
		return Fails
	}
	return CutShort
}
