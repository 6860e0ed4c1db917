package query

import (
	"strings"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// condition is one word of dfilter: a bound on the length, or a test of the text.
type condition struct {
	offset  int
	length  *Bound
	text    textTest
	negated bool
}

func parseCondition(word Word) (c condition, err error) {
	c.offset = word.Offset
	if bound, err := ParseBound(word, ""); err == nil && bound.Comparator != "!=" {
		c.length = &bound
		return c, nil
	}
	text, negated := strings.CutPrefix(word.Text, "^")
	c.negated = negated
	c.text, err = parseTextTest(text, word.Offset, strings.Contains)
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
		if certainty != hs.Absent && !gaps.measured.Load() {
			gaps.measured.Store(true)
		}
		return certainty >= hs.Estimated && c.length.Holds(length)
	}
	value := g.Value(o)
	if !value.HasText() {
		return false
	}
	found := c.text.matches(value.Text)
	if !found && value.Truncated {
		gaps.prefixOnly.Add(1)
	}
	return found != c.negated
}

func dfilter(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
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
			err = c.text.check(c.offset)
		}
		if c.length == nil && g.Info().NoValues {
			ev.warn("this snapshot has no text, so no text pattern can match")
		}
	}
	if len(e.conditions) > 0 && e.conditions[0].length != nil && !gaps.measured.Load() && in[0].First() != hs.None {
		ev.warn("no object of the set has a length; strings, typed data, lists, maps, sets and queues do")
	}
	if n := gaps.noLength.Load(); n > 0 {
		ev.warn("the snapshot does not tell the length of " + words.Count(n, "object") + ", which dfilter left out")
	}
	if n := gaps.estimated.Load(); n > 0 {
		ev.warn("the length of " + words.Count(n, "object") + " is an estimate, because the snapshot does not state it")
	}
	if n := gaps.prefixOnly.Load(); n > 0 && kept.First() == hs.None {
		ev.warn("nothing matches, but the snapshot has only the start of " + words.Count(n, "long string"))
	}
	return kept, err
}
