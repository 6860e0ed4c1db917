package query

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// condition is one word of dfilter: a bound on the length, or a test of the text.
type condition struct {
	offset  int
	length  *values.Bound
	text    lex.Pattern
	negated bool
}

// boundLike matches a word that is meant as a bound, whether or not it is a valid one.
// The groups are a negation, a figure, the comparator and the limit.
var boundLike = regexp.MustCompile(`^(\^?)(\.?length|len|size|count|bytes|retained)?(!?[<>=≤≥≠]+)([-+.]?[0-9].*)$`)

// parseLength reads a word that looks like a bound. Taken for text it would match
// nothing, and a check would pass, so it is a bound or an error. It is nil for text.
func parseLength(word Word) (*values.Bound, error) {
	parts := boundLike.FindStringSubmatch(word.Text)
	if parts == nil {
		return nil, nil
	}
	negation := parts[1]
	figure := parts[2]
	comparator := parts[3]
	limit := parts[4]
	asText := "; for text, write " + negation + lex.Quote(word.Text[len(negation):])
	switch {
	case figure != "" && comparator == "=":
		return nil, nil // It is more likely a piece of a URL, such as size=20.
	case negation != "":
		return nil, lex.Errorf(word.Offset, "a bound cannot be negated, so turn its comparison around%s", asText)
	case figure == string(values.Bytes) || figure == string(values.Retained):
		return nil, lex.Errorf(word.Offset, "dfilter tests lengths, and where tests %s%s", figure, asText)
	case figure != "":
		return nil, lex.Errorf(word.Offset, "write a length without a name, as in >=%s%s", limit, asText)
	case !slices.Contains(values.Comparators, comparator):
		return nil, lex.Errorf(word.Offset, "%s is no comparison, as %s are%s", comparator, strings.Join(values.Comparators, " "), asText)
	}
	bound := &values.Bound{Comparator: comparator}
	if err := bound.SetLimit(limit); err != nil {
		return nil, lex.Errorf(word.Offset+len(comparator), "%v%s", err, asText)
	}
	return bound, nil
}

var (
	bareComparator = regexp.MustCompile(`^!?[<>=≤≥≠]+$`)
	restOfNumber   = regexp.MustCompile(`^(?i:[kmgt]i?b|[kmg]|bytes|000)$`)
	wholeBound     = regexp.MustCompile(`^!?[<>=]+[0-9.,_]+$`)
)

// checkSplitBound refuses two words that are one bound with a blank in it, such
// as ">= 1k" or ">=1 MB".
func checkSplitBound(word Word, next string) error {
	if bareComparator.MatchString(word.Text) && lex.StartsAsNumber(next) {
		return lex.Errorf(word.Offset, "write a length without a blank: %s%s", word.Text, next)
	}
	if wholeBound.MatchString(word.Text) && restOfNumber.MatchString(next) {
		return lex.Errorf(word.Offset, "write a length without a blank: %s%s; for text, write %s", word.Text, next, lex.Quote(next))
	}
	return nil
}

func parseCondition(word Word) (c condition, err error) {
	c.offset = word.Offset
	c.length, err = parseLength(word)
	if c.length != nil || err != nil {
		return c, err
	}
	text, negated := strings.CutPrefix(word.Text, "^")
	c.negated = negated
	c.text, err = lex.ParsePattern(text, word.Offset, strings.Contains)
	return c, err
}

// gaps counts the objects that a condition could not judge for certain.
type gaps struct {
	noLength, estimated, prefixOnly atomic.Int64
	// measured says that some object has a length at all.
	measured atomic.Bool
}

func (c *condition) holds(g *hs.Graph, o hs.ObjectID, gaps *gaps) bool {
	if c.length != nil {
		length, certainty := g.Runtime().Length(o)
		switch certainty {
		case hs.Unknown:
			gaps.noLength.Add(1)
		case hs.Estimated:
			gaps.estimated.Add(1)
		}
		if certainty != hs.Absent {
			raise(&gaps.measured)
		}
		return certainty >= hs.Estimated && c.length.Holds(length)
	}
	value := g.Value(o)
	if !value.HasText() {
		return false
	}
	found := c.text.Matches(value.Text)
	if !found && value.Truncated {
		gaps.prefixOnly.Add(1)
	}
	return found != c.negated
}

func dfilter(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	if err := ev.checkRedaction(e.conditions); err != nil {
		return hs.Set{}, err
	}
	g := ev.Graph
	var gaps gaps
	kept, err := g.Select(ev.ctx, in[0], func(o hs.ObjectID) bool {
		for i := range e.conditions {
			if !e.conditions[i].holds(g, o, &gaps) {
				return false
			}
		}
		return true
	})
	for _, c := range e.conditions {
		if err == nil {
			err = c.text.Check(c.offset)
		}
		if c.length == nil && g.Info().NoValues {
			ev.miss(hs.GapMissingValues, "this snapshot has no text, so no text pattern can match")
		}
	}
	if len(e.conditions) > 0 && e.conditions[0].length != nil && !gaps.measured.Load() && in[0].First() != hs.None {
		ev.miss(hs.GapUnknownName, "no object of the set has a length; strings, typed data, lists, maps, sets and queues do")
	}
	if n := gaps.noLength.Load(); n > 0 {
		ev.miss(hs.GapMissingValues, "the snapshot does not tell the length of "+words.Count(n, "object")+", which dfilter left out")
	}
	if n := gaps.estimated.Load(); n > 0 {
		ev.warn("the length of " + words.Count(n, "object") + " is an estimate, because the snapshot does not state it")
	}
	if n := gaps.prefixOnly.Load(); n > 0 && kept.First() == hs.None {
		ev.miss(hs.GapMissingValues, "nothing matches, but the snapshot has only the start of "+words.Count(n, "long string"))
	}
	return kept, err
}
