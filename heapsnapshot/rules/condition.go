package rules

import (
	"context"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// Truth is what a condition makes of an object. In this order, "and" is the least and "or" the greatest.
type Truth uint8

// The truths.
const (
	False Truth = iota
	// Unknown means that the snapshot lacks a value, as a profile build lacks unboxed numbers.
	Unknown
	True
)

func truthOf(isTrue bool) Truth {
	if isTrue {
		return True
	}
	return False
}

// condition holds if all tests of any of its alternatives do. The nil one never holds.
type condition [][]*test

// test is a comparison as where has it, or a predicate of the term in that.
type test struct {
	values.Condition
	// predicate is "ended", "needed", "unknown" or "".
	predicate string
	isNegated bool
}

var predicateCall = regexp.MustCompile(`^(ended|needed|unknown)\((.*)\)$`)

func (r *reader) condition(n *yaml.Node) (c condition) {
	for _, item := range r.list(n) {
		alternatives, err := parseCondition(r.text(item))
		if err != nil {
			r.failf(item.Line, "%v", err)
		}
		c = append(c, alternatives...)
	}
	return c
}

// conditionWord is what lies between blanks that are not in quotes.
var conditionWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)

func parseCondition(text string) (c condition, err error) {
	if text == "always" {
		return condition{nil}, nil
	}
	var all []*test
	var isNegated bool
	needsTest := true
	words := append(conditionWord.FindAllString(text, -1), "")
	for i, word := range words[:len(words)-1] {
		switch {
		case word == "not":
			isNegated = !isNegated
			needsTest = true
		case word != "or" && word != "and":
			t, err := parseTest(word, words[i+1])
			if err != nil {
				return nil, err
			}
			t.isNegated = isNegated
			all = append(all, t)
			isNegated = false
			needsTest = false
		case needsTest:
			return nil, fmt.Errorf("a condition is missing before %s", word)
		case word == "or":
			c = append(c, all)
			all = nil
			needsTest = true
		default:
			needsTest = true
		}
	}
	if needsTest {
		return nil, fmt.Errorf("a condition is missing after %q", text)
	}
	return append(c, all), nil
}

func parseTest(word, next string) (t *test, err error) {
	t = &test{}
	if call := predicateCall.FindStringSubmatch(word); call != nil {
		t.predicate = call[1]
		t.Term, err = parseTerm(call[2])
		return t, err
	}
	if t.Condition, err = values.ParseCondition(word, 0, next); err == nil && t.NamesObject() {
		err = fmt.Errorf("an object's id means nothing in another snapshot, so a rule cannot have %s", word)
	}
	return t, err
}

func parseTerm(text string) (values.Term, error) {
	term, err := values.ParseTerm(text, 0)
	if err == nil && term.Text != text {
		err = fmt.Errorf("the value %s is complete before %q", term.Text, text[len(term.Text):])
	}
	return term, err
}

// deepestState bounds how far the state of one object can rest on that of the next, which can be a cycle.
const deepestState = 6

func (h *Heap) evaluate(c condition, o hs.ObjectID, depth int) Truth {
	best := False
	for _, all := range c {
		truth := True
		for _, t := range all {
			if truth = min(truth, h.judge(t, o, depth)); truth == False {
				break
			}
		}
		if best = max(best, truth); best == True {
			break
		}
	}
	return best
}

// judge is False where a field is missing, also under not: that is no proof of anything.
func (h *Heap) judge(t *test, o hs.ObjectID, depth int) Truth {
	bound := h.bind(t)
	if bound == nil {
		return Unknown
	}
	d := bound.Reader.Read(o)
	var truth Truth
	switch {
	case d.Kind == values.Missing:
		return False
	case t.predicate == "":
		truth = compare(bound, d)
	case t.predicate == "unknown":
		truth = truthOf(d.Kind < values.Null)
	case d.Kind == values.Unknown || depth == deepestState:
		truth = Unknown
	case t.predicate == "ended":
		truth = h.lifeTruth(d.Object, depth+1, func(l *Rule) condition { return l.ended })
	default:
		truth = h.lifeTruth(d.Object, depth+1, func(l *Rule) condition { return l.needed })
	}
	if t.isNegated {
		return True - truth
	}
	return truth
}

func compare(bound *values.Test, d values.Datum) Truth {
	switch verdict := bound.Judge(d); {
	case verdict == values.Untold || verdict == values.CutShort || bound.Err() != nil:
		return Unknown
	case verdict == values.Unlike:
		return truthOf(bound.Comparator == "!=")
	default:
		return truthOf(verdict == values.Holds)
	}
}

// bind prepares a test on its first use, since a heap has no objects for most rules. It is nil
// if the test's term needs the dominators, and those do not fit into memory.
func (h *Heap) bind(t *test) *values.Test {
	if known, ok := h.tests.Load(t); ok {
		return known.(*values.Test)
	}
	// A reader looks its names up in every class, so the tests of one term share it.
	reader, ok := h.readers.Load(t.Term.Text)
	if !ok {
		var err error
		if reader, err = values.NewReader(context.Background(), h.g, t.Term); err != nil {
			return nil
		}
		h.readers.Store(t.Term.Text, reader)
	}
	bound := &values.Test{Condition: t.Condition, Reader: reader.(*values.Reader)}
	h.tests.Store(t, bound)
	return bound
}

// read is the value of a test's term.
func (h *Heap) read(t *test, o hs.ObjectID) values.Datum {
	if bound := h.bind(t); bound != nil {
		return bound.Reader.Read(o)
	}
	return values.Datum{Kind: values.Unknown}
}

// reading is a test that serves only to read a term.
func reading(term values.Term) *test { return &test{Condition: values.Condition{Term: term}} }

// terms reads values such as .provider.from.
func (r *reader) terms(n *yaml.Node) (tests []*test) {
	for _, item := range r.list(n) {
		term, err := parseTerm(r.text(item))
		if err != nil {
			r.failf(item.Line, "%v", err)
		}
		tests = append(tests, reading(term))
	}
	return tests
}
