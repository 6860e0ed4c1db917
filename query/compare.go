package query

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func paired(choose func(*match.Pairing) hs.Set) evalFunc {
	return func(ev *evaluator, e *Expr, _ []hs.Set) (hs.Set, error) {
		if ev.Snapshot == nil {
			return hs.Set{}, lex.Errorf(e.word.Offset, "there are no other snapshots")
		}
		other, err := ev.Snapshot(e.word.Text)
		if err == nil {
			err = match.Comparable(other, ev.Graph)
		}
		if err != nil {
			return hs.Set{}, lex.Errorf(e.word.Offset, "%v", err)
		}
		pairing, err := match.Pair(ev.ctx, other, ev.Graph, false)
		if err != nil {
			return hs.Set{}, err
		}
		if match.SameHeap(other, ev.Graph) {
			ev.miss(hs.GapSameHeap, e.word.Text+" is the current snapshot itself, so all of it is kept")
		} else if !pairing.SameRun {
			ev.miss(hs.GapOtherRun, e.word.Text+" is of another run of the program, so no object has a counterpart in it; diff compares them by class and path")
		}
		return choose(pairing), nil
	}
}

// added can be given a later snapshot, and then finds what was removed. A check seldom means that.
func added(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	set, err := paired(func(p *match.Pairing) hs.Set { return p.Added })(ev, e, in)
	if err != nil || ev.Miss == nil {
		return set, err
	}
	other, err := ev.Snapshot(e.word.Text)
	if err != nil {
		return hs.Set{}, err
	}
	if isOneRun, err := match.OfOneRun(ev.ctx, other, ev.Graph); err != nil || !isOneRun {
		return set, err
	}
	isLater, err := match.Precedes(ev.ctx, ev.Graph, other)
	if isLater {
		ev.record(Miss{Gap: hs.GapOrder, IsQuiet: true, Message: e.word.Text + " was taken after the current snapshot, so added finds what was removed; use the later one"})
	}
	return set, err
}

func leak(ev *evaluator, e *Expr, _ []hs.Set) (hs.Set, error) {
	held, err := findings.LookUpLeak(ev.ctx, paths.Reader{Graph: ev.Graph, Packages: ev.Packages}, e.word.Text)
	if err == nil && held.First() == hs.None {
		ev.warn("this snapshot has nothing at the holder of " + e.word.Text)
	}
	return held, err
}

// SpellLeak is an expression that selects the objects of a leak in the last of
// the snapshots, which are given by name.
func SpellLeak(found findings.Finding, snapshots []string) string {
	held := "leak " + cmp.Or(found.Select.Holder, found.Signature)
	if !found.Select.Survivors && !found.Select.Added {
		return held
	}
	name := func(i int) string {
		if strings.ContainsAny(snapshots[i], "()") {
			return lex.Quote(snapshots[i])
		}
		return QuoteIfNeeded(snapshots[i])
	}
	query := "and (" + held + ") (added " + name(0) + ")"
	if found.Select.Survivors && len(snapshots) > 2 {
		query += " (kept " + name(1) + ")"
	}
	return query
}
