// Package query turns the text of an expression into a syntax tree, and that
// into a set of objects. docs/language.md describes the language.
package query

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Expr is a parsed expression.
type Expr struct {
	offset int
	// Exactly one of these is set.
	operator *Operator
	set      string
	assign   string
	object   *uint32

	operands []*Expr
	// What follows the operands, as the operator's tail says.
	patterns    []pattern
	conditions  []condition
	comparisons []values.Condition
	count       int
	word        Word
}

// Name is the name that the whole expression is assigned to, or "".
func (e *Expr) Name() string { return e.assign }

type parser struct {
	// sets holds the names that are assigned, those earlier in the line included.
	sets  []string
	depth int
}

// Parse reads an expression. sets lists the names that are assigned, because
// they hide operators. A fault is a *lex.Error.
func Parse(text string, sets []string) (*Expr, error) {
	items, err := parseItems(text)
	if err != nil {
		return nil, err
	}
	p := &parser{sets: slices.Clone(sets)}
	return p.whole(&cursor{text: text, items: items, end: len(text)})
}

func (p *parser) whole(c *cursor) (*Expr, error) {
	e, err := p.expression(c)
	if err != nil || c.done() {
		return e, err
	}
	extra := c.takeWord()
	if err := misplacedOption(extra); err != nil {
		return nil, err
	}
	for e.assign != "" {
		e = e.operands[0]
	}
	hint := ""
	if e.set != "" && LookupOperator(e.set) != nil {
		hint = "; your set " + e.set + " hides the operator until you clear it"
	} else if e.operator == nil || e.operator.operands == 0 {
		hint = "; to select by class, put filter in front"
	}
	return nil, lex.Errorf(extra.Offset, "the expression is complete before %q%s", extra.Text, hint)
}

func (p *parser) expression(c *cursor) (*Expr, error) {
	if c.done() {
		return nil, lex.Errorf(c.end, "an expression is missing here, such as live")
	}
	it := c.take()
	e := &Expr{offset: it.Pos.Offset}
	if it.Group == nil {
		if p.depth > maxNesting {
			return nil, lex.Errorf(e.offset, "operators nest deeper than the limit of %d", maxNesting)
		}
		p.depth++
		defer func() { p.depth-- }()
	}
	op := LookupOperator(it.Word)
	switch {
	case it.Group != nil:
		return p.whole(&cursor{text: c.text, items: it.Group.Items, end: it.end() - 1})
	case it.Assign:
		return nil, lex.Errorf(e.offset, `a name is missing before "="`)
	case !c.done() && c.items[0].Assign && !p.boundFollows(c):
		c.take()
		return e, p.assignment(c, e, it.Word)
	case slices.Contains(p.sets, it.Word):
		e.set = it.Word
	case op != nil:
		e.operator = op
		return e, p.arguments(c, e)
	case it.Word[0] == '@':
		id, err := strconv.ParseUint(it.Word[1:], 10, 32)
		if err != nil {
			return nil, lex.Errorf(e.offset, "%q is no object id, such as @123", it.Word)
		}
		e.object = new(uint32(id))
	default:
		return nil, p.unknown(Word{Text: it.Word, Offset: e.offset})
	}
	return e, nil
}

// boundFollows reports whether the "=" after an operand starts a slip for a bound,
// as in "dfilter strings =5", and not an assignment.
func (p *parser) boundFollows(c *cursor) bool {
	if p.depth < 2 || len(c.items) < 2 || slices.Contains(p.sets, c.items[1].Word) {
		return false
	}
	return lex.StartsAsNumber(strings.TrimLeft(c.items[1].Word, "<>"))
}

func (p *parser) unknown(word Word) error {
	if err := misplacedOption(word); err != nil {
		return err
	}
	hint := lex.Suggest(word.Text, append(OperatorNames(), p.sets...))
	if isNumber.MatchString(word.Text) {
		hint = "" // It is near to $1, which is not what is meant.
	}
	return lex.Errorf(word.Offset, "%q is no set or operator%s", word.Text, cmp.Or(hint, howToSelect(word.Text)))
}

var (
	isNumber    = regexp.MustCompile(`^[0-9]+$`)
	isClassName = regexp.MustCompile(`^\+?"?_*[A-Z]`)
	// dottedField is how answers spell a field. A pattern has a colon there.
	dottedField = regexp.MustCompile(`^(_*[A-Z][\w$]*)\.([\w$#]+)$`)
)

// howToSelect is a hint for a word that was copied from an answer, and is no expression by itself.
func howToSelect(word string) string {
	switch {
	case isNumber.MatchString(word):
		return "; for the object with that id, write: @" + word
	case dottedField.MatchString(word):
		return "; for what that field holds, write: follow live " + dottedField.ReplaceAllString(word, "$1:$2")
	case isClassName.MatchString(word):
		return "; for the objects of a class, write: filter live " + word
	case findings.IsSignature(word) && strings.HasPrefix(word, "leak-"):
		return "; for the objects of that finding, write: leak " + word
	case findings.IsSignature(word):
		return "; for the objects of that finding, write: suspect " + word
	}
	return ""
}

func (p *parser) assignment(c *cursor, e *Expr, name string) error {
	if op := LookupOperator(name); op != nil && op.reserved {
		return lex.Errorf(e.offset, "%s is an operator, and cannot name a set", name)
	}
	if strings.ContainsAny(name[:1], `@-^"'`) {
		return lex.Errorf(e.offset, "the name of a set cannot start with %s", name[:1])
	}
	value, err := p.expression(c)
	e.assign = name
	e.operands = []*Expr{value}
	p.sets = append(p.sets, name)
	return err
}

func (p *parser) arguments(c *cursor, e *Expr) error {
	op := e.operator
	for len(e.operands) < op.operands || op.tail == tailSets && !c.done() {
		if c.done() {
			return lex.Errorf(c.end, "an expression is missing here: %s", op.Usage())
		}
		operand, err := p.expression(c)
		if err != nil {
			return err
		}
		e.operands = append(e.operands, operand)
	}
	switch op.tail {
	case tailNone, tailSets:
		return nil
	case tailCount:
		return e.parseCount(c)
	case tailSnapshot, tailSignature:
		if c.done() {
			return lex.Errorf(c.end, "a name is missing here: %s", op.Usage())
		}
		e.word = c.takeWord()
		e.word.Text, _ = lex.Unquote(e.word.Text)
		return nil
	default:
		if c.done() && op.needsTail {
			return lex.Errorf(c.end, "something is missing here: %s", op.Usage())
		}
		return e.parseTail(c)
	}
}

var integer = regexp.MustCompile(`^-?[0-9]+$`)

func (e *Expr) parseCount(c *cursor) (err error) {
	e.count = 1
	if c.done() || !integer.MatchString(c.items[0].Word) {
		return nil
	}
	it := c.take()
	e.count, err = strconv.Atoi(it.Word)
	if err != nil || e.count < 0 {
		return lex.Errorf(it.Pos.Offset, "%s is no number of objects", it.Word)
	}
	return nil
}

// maxTail is the most patterns or conditions of one operator.
const maxTail = 1000

// parseTail reads the words that run to the end of the line or the group.
func (e *Expr) parseTail(c *cursor) error {
	tail := e.operator.tail
	for taken := 0; !c.done(); taken++ {
		word := c.takeWord()
		err := misplacedOption(word)
		switch {
		case err != nil:
		case taken == maxTail:
			err = lex.Errorf(word.Offset, "%s has more patterns or conditions than the limit of %s", e.operator.Name, words.Number(maxTail))
		case tail == tailComparisons:
			err = appendParsed(&e.comparisons, func(w Word) (values.Condition, error) { return values.ParseCondition(w.Text, w.Offset, c.peekWord()) }, word)
		case wordEnd(word.Text, 0) < len(word.Text):
			err = lex.Errorf(word.Offset, "a pattern is expected here, and one with a blank needs quotes: '%s'", word.Text)
		case tail == tailPatterns:
			err = appendParsed(&e.patterns, parsePattern, word)
		default:
			err = cmp.Or(checkSplitBound(word, c.peekWord()), appendParsed(&e.conditions, parseCondition, word))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func appendParsed[T any](list *[]T, parse func(Word) (T, error), word Word) error {
	parsed, err := parse(word)
	*list = append(*list, parsed)
	return err
}

var option = regexp.MustCompile(`^--?[A-Za-z]`)

// IsOption reports whether a word is spelled as an option of a command, such as -n or --max=5.
func IsOption(word string) bool { return option.MatchString(word) }

func misplacedOption(word Word) error {
	if IsOption(word.Text) {
		return lex.Errorf(word.Offset, "options go before the expression; if %s is a pattern, put it in quotes", word.Text)
	}
	return nil
}

// IsAssignment reports whether a line starts with a name and "=".
func IsAssignment(line string) bool {
	s := scanner{text: line}
	name, _ := s.Next()
	next, _ := s.Next()
	return name.Type == tokenWord && next.Type == tokenAssign
}

// Assigns reports whether evaluating the expression names any set.
func (e *Expr) Assigns() bool {
	return e.assign != "" || slices.ContainsFunc(e.operands, (*Expr).Assigns)
}

// ParsePair reads two expressions, one after the other.
func ParsePair(text string, sets []string) (first, second *Expr, err error) {
	items, err := parseItems(text)
	if err != nil {
		return nil, nil, err
	}
	p := &parser{sets: slices.Clone(sets)}
	c := &cursor{text: text, items: items, end: len(text)}
	if first, err = p.expression(c); err != nil {
		return nil, nil, err
	}
	if c.done() {
		return nil, nil, lex.Errorf(c.end, "a second expression is missing here; put each in parentheses")
	}
	second, err = p.whole(c)
	return first, second, err
}
