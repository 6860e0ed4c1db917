package query

import (
	"slices"
	"strings"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// test is a condition that is bound to a graph, and what it could not judge there.
type test struct {
	*values.Test
	// doubts counts, by verdict, the objects that no other test has ruled out.
	doubts    [values.CutShort + 1]atomic.Int64
	estimated atomic.Int64
	// These say that some object had the value, and that the comparison held for one.
	found, held atomic.Bool
	// These say that some value was of the literal's kind, and that one was of another and not null.
	compared, mismatched atomic.Bool
}

func where(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	var tests []*test
	for _, c := range e.comparisons {
		c.Term.Redact = ev.Redact
		bound, err := c.Bind(ev.ctx, ev.Graph)
		if err != nil {
			return hs.Set{}, err
		}
		tests = append(tests, &test{Test: bound})
	}
	kept, err := ev.Graph.Select(ev.ctx, in[0], func(o hs.ObjectID) bool { return passes(tests, o) })
	for _, t := range tests {
		if err == nil {
			err = t.Err()
		}
		if err == nil {
			err = ev.warnOfTest(t, in[0])
		}
	}
	return kept, err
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
		d := t.Reader.Read(o)
		if d.Kind == values.Missing {
			return false
		}
		raise(&t.found)
		if d.Kind == values.Estimate {
			estimate = &t.estimated
		}
		verdict := t.Judge(d)
		switch {
		case d.Kind == values.Null:
		case verdict == values.Unlike:
			raise(&t.mismatched)
		default:
			raise(&t.compared)
		}
		switch {
		case verdict == values.Holds:
			raise(&t.held)
		case verdict == values.Fails:
			if d.Kind == values.Estimate {
				estimate.Add(1)
			}
			return false
		case verdict == values.Unlike && t.Comparator == "!=":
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
		all, err := values.Survey(ev.ctx, t.Reader, set)
		if err != nil {
			return err
		}
		if all.Known+all.Unknown == 0 {
			gaps = all
		}
	}
	if err := ev.warnOfGaps(t.Term, set, gaps); err != nil {
		return err
	}
	leftOut := ", which " + t.Text + " left out"
	if n := t.doubts[values.Untold].Load(); n > 0 {
		ev.miss(hs.GapMissingValues, ev.notInFile(t.Term, n, leftOut))
	}
	if n := t.doubts[values.CutShort].Load(); n > 0 {
		ev.miss(hs.GapMissingValues, "the snapshot has only the start of the string in "+t.Term.Text+" of "+words.Count(n, "object")+leftOut)
	}
	// Such a value is plainly not equal, which is worth a word only if none is.
	if n := t.doubts[values.Unlike].Load(); n > 0 && (t.Comparator != "==" || !t.held.Load()) {
		message := t.Term.Text + " is " + t.Wanted() + " in " + words.Count(n, "object") + leftOut + "; stats --by " + t.Term.Text + " shows what it is"
		if asText, ok := t.AsText(); ok {
			message += ". For a string, write " + asText
		}
		if t.mismatched.Load() && !t.compared.Load() {
			ev.miss(hs.GapUnknownName, message)
		} else {
			ev.warn(message)
		}
	}
	if t.found.Load() && !t.held.Load() && t.Comparator == "==" {
		return ev.warnOfMisspelling(t, set)
	}
	return nil
}

// warnOfMisspelling looks at a name that nothing was equal to. That is a fair answer
// if the program has such a class or enum, and else likely a slip.
func (ev *evaluator) warnOfMisspelling(t *test, set hs.Set) error {
	g := ev.Graph
	typed, isWord := t.Word()
	if !isWord || typed == "" || slices.ContainsFunc(g.Classes(), func(c hs.Class) bool { return c.Origin == hs.OriginApp && c.Name == typed }) {
		return nil
	}
	named, err := g.Select(ev.ctx, set, func(o hs.ObjectID) bool { return t.Reader.Read(o).Kind == values.Name })
	if err != nil || named.First() == hs.None {
		return err
	}
	isKnown := func(o hs.ObjectID) bool { return t.isEqualName(t.Reader.Read(o)) || t.isEqualName(t.Reader.Value(o)) }
	elsewhere, err := g.Select(ev.ctx, g.Everything(), isKnown)
	if err != nil || elsewhere.First() != hs.None {
		return err
	}
	groups, err := values.Group(ev.ctx, t.Reader, named, false)
	if err != nil {
		return err
	}
	const mostCompared, mostListed = 10_000, 5
	var names []string
	for _, row := range groups.Largest(mostCompared, true) {
		names = append(names, row.Key)
	}
	hint := lex.Suggestion(lex.Nearest(typed, names, 3))
	if hint == "" && len(names) <= mostListed {
		hint = "; there " + isOrAre(len(names)) + " " + strings.Join(names, ", ")
	}
	ev.miss(hs.GapUnknownName, t.Term.Text+" is nowhere "+typed+" in this snapshot"+hint)
	return nil
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

func (t *test) isEqualName(d values.Datum) bool {
	return d.Kind == values.Name && t.Judge(d) == values.Holds
}
