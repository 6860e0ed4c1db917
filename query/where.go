package query

import (
	"slices"
	"strings"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// test is a comparison that is bound to a graph, and what it could not judge there.
type test struct {
	comparison
	g      *hs.Graph
	reader *values.Reader
	// doubts counts, by verdict, the objects that no other test has ruled out.
	doubts    [cutShort + 1]atomic.Int64
	estimated atomic.Int64
	// These say that some object had the value, and that the comparison held for one.
	found, held atomic.Bool
	// These say that some value was of the literal's kind, and that one was of another and not null.
	compared, mismatched atomic.Bool
}

func where(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	var tests []*test
	for _, c := range e.comparisons {
		t, err := ev.bindComparison(c)
		if err != nil {
			return hs.Set{}, err
		}
		tests = append(tests, t)
	}
	kept, err := ev.Graph.Select(ev.ctx, in[0], func(o hs.ObjectID) bool { return passes(tests, o) })
	for _, t := range tests {
		if err == nil {
			err = t.pattern.check(t.literal.offset)
		}
		if err == nil {
			err = ev.warnOfTest(t, in[0])
		}
	}
	return kept, err
}

func (ev *evaluator) bindComparison(c comparison) (*test, error) {
	g := ev.Graph
	if constant := &c.literal.constant; constant.Kind == values.Reference {
		if constant.Object = g.Lookup(uint32(constant.Int)); constant.Object == hs.None {
			return nil, Errorf(c.literal.offset, "this snapshot has no object @%d", constant.Int)
		}
	}
	c.term.Redact = ev.Redact
	reader, err := values.NewReader(ev.ctx, g, c.term)
	return &test{comparison: c, g: g, reader: reader}, err
}

// verdictOn also takes the value of an enum with its class in front, as in State.closed.
func (t *test) verdictOn(d values.Datum) verdict {
	if d.Kind == values.Name && d.Object != hs.None && !t.isOrder() {
		class, name, _ := strings.Cut(t.literal.text, ".")
		if name == d.Text && class == t.g.Class(d.Object).Name {
			return t.judgeOrder(0)
		}
	}
	return t.judge(d)
}

// raise sets a flag that all cores share. Reading first keeps it in their caches.
func raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

// passes reports whether all tests hold for o. If none fails for certain, it charges
// the first doubt to its test.
func passes(tests []*test, o hs.ObjectID) bool {
	var doubt, estimate *atomic.Int64
	for _, t := range tests {
		d := t.reader.Read(o)
		if d.Kind == values.Missing {
			return false
		}
		raise(&t.found)
		if d.Kind == values.Estimate {
			estimate = &t.estimated
		}
		verdict := t.verdictOn(d)
		switch {
		case d.Kind == values.Null:
		case verdict == unlike:
			raise(&t.mismatched)
		default:
			raise(&t.compared)
		}
		switch {
		case verdict == holds:
			raise(&t.held)
		case verdict == fails:
			if d.Kind == values.Estimate {
				estimate.Add(1)
			}
			return false
		case verdict == unlike && t.comparator == "!=":
			// What cannot be compared with the literal is not equal to it.
		case doubt == nil:
			doubt = &t.doubts[verdict]
		}
	}
	if doubt != nil {
		doubt.Add(1)
	} else if estimate != nil {
		estimate.Add(1)
	}
	return doubt == nil
}

// warnOfTest says why a test may have selected too little.
func (ev *evaluator) warnOfTest(t *test, set hs.Set) error {
	gaps := values.Gaps{Known: 1, Estimated: t.estimated.Load()}
	if !t.found.Load() {
		// An earlier test may have kept all objects that have the value from this one.
		all, err := values.Survey(ev.ctx, t.reader, set)
		if err != nil {
			return err
		}
		if all.Known+all.Unknown == 0 {
			gaps = all
		}
	}
	if err := ev.warnOfGaps(t.term, set, gaps); err != nil {
		return err
	}
	leftOut := ", which " + t.word.Text + " left out"
	if n := t.doubts[unknown].Load(); n > 0 {
		ev.miss(hs.GapMissingValues, ev.notInFile(t.term, n, leftOut))
	}
	if n := t.doubts[cutShort].Load(); n > 0 {
		ev.miss(hs.GapMissingValues, "the snapshot has only the start of the string in "+t.term.Text+" of "+words.Count(n, "object")+leftOut)
	}
	// Such a value is plainly not equal, which is worth a word only if none is.
	if n := t.doubts[unlike].Load(); n > 0 && (t.comparator != "==" || !t.held.Load()) {
		message := t.term.Text + " is " + t.wanted() + " in " + words.Count(n, "object") + leftOut + "; stats --by " + t.term.Text + " shows what it is"
		if t.mismatched.Load() && !t.compared.Load() {
			ev.miss(hs.GapUnknownName, message)
		} else {
			ev.warn(message)
		}
	}
	if t.found.Load() && !t.held.Load() && t.comparator == "==" && t.literal.constant.Kind == values.Missing {
		return ev.warnOfMisspelling(t, set)
	}
	return nil
}

// wanted completes "the value is …" for one that cannot be compared with the literal.
func (c *comparison) wanted() string {
	switch {
	case c.literal.constant.Kind == values.Bool:
		return "no boolean"
	case c.literal.number.Kind != values.Missing:
		return "no number"
	}
	return "neither text nor the value of an enum"
}

// warnOfMisspelling looks at a name that nothing was equal to. That is a fair answer
// if the program has such a class or enum, and else likely a slip.
func (ev *evaluator) warnOfMisspelling(t *test, set hs.Set) error {
	g, typed := ev.Graph, t.literal.text
	if typed == "" || slices.ContainsFunc(g.Classes(), func(c hs.Class) bool { return c.Origin == hs.OriginApp && c.Name == typed }) {
		return nil
	}
	named, err := g.Select(ev.ctx, set, func(o hs.ObjectID) bool { return t.reader.Read(o).Kind == values.Name })
	if err != nil || named.First() == hs.None {
		return err
	}
	isKnown := func(o hs.ObjectID) bool { return t.isEqualName(t.reader.Read(o)) || t.isEqualName(t.reader.Value(o)) }
	elsewhere, err := g.Select(ev.ctx, g.Everything(), isKnown)
	if err != nil || elsewhere.First() != hs.None {
		return err
	}
	groups, err := values.Group(ev.ctx, t.reader, named, false)
	if err != nil {
		return err
	}
	const mostCompared, mostListed = 10_000, 5
	var names []string
	for _, row := range groups.Largest(mostCompared, true) {
		names = append(names, row.Key)
	}
	hint := suggestion(nearest(typed, names, 3))
	if hint == "" && len(names) <= mostListed {
		hint = "; there " + isOrAre(len(names)) + " " + strings.Join(names, ", ")
	}
	ev.miss(hs.GapUnknownName, t.term.Text+" is nowhere "+typed+" in this snapshot"+hint)
	return nil
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

func (t *test) isEqualName(d values.Datum) bool {
	return d.Kind == values.Name && t.verdictOn(d) == holds
}
