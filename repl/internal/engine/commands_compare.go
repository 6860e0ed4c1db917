package engine

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	diffGroupingOption = choiceOption[census.Grouping](optionSpec{long: "by", help: "What a row stands for"}, "class", "library", "package", "path", "tree", "dominators")
	diffSortOption     = choiceOption[views.Order](optionSpec{long: "sort", help: "The change to sort by; along the dominators, retained"}, "bytes", "retained", "count", "name")
	garbageOption      = switchOption(optionSpec{long: "garbage", help: "Compare the dead objects too"})
)

func compareCommands() []*command {
	return []*command{
		{
			name: "diff", arguments: "A B", args: []argument{argSnapshot, argSnapshot}, required: 2,
			options: []anyOption{
				diffGroupingOption,
				garbageOption,
				showAtMost(20, "rows, in a tree 6 below each row,"),
				depthOption.with("4", "The most levels of a tree; -1 for all"),
				diffSortOption,
				byCountOption,
			},
			summary: "What changed from snapshot A to snapshot B",
			details: "Snapshots of different runs, as before and after a fix, are compared by their totals alone.",
			example: "diff --by path unfixed-before unfixed-peak", run: runDiff,
		},
		leaksCommand(),
		{
			name: "assert", arguments: "BOUND E", args: []argument{argWord, argExpression}, required: 2, keywords: []string{"count==", "bytes<=", "retained<="},
			options: []anyOption{allowOption}, isCheck: func(*call) bool { return true },
			summary: "Checks a budget on the count, bytes or retained bytes of a set",
			details: "If it fails, it says why the largest objects are alive, the script runs on, and the exit status is 1. " +
				"If it could not check, as with a misspelled class, that is an error.",
			example: "assert bytes<50MB live", run: runAssert,
		},
	}
}

// namedSnapshots is the snapshots that the arguments name, which must be comparable.
func (c *call) namedSnapshots() (named []*snapshot, err error) {
	for i, word := range c.words {
		s, err := c.snapshotAt(i)
		if err != nil {
			return nil, err
		}
		named = append(named, s)
		if err := match.Comparable(named[0].graph, s.graph); err != nil {
			return nil, lex.Errorf(word.Offset, "%v", err)
		}
	}
	return named, nil
}

func runDiff(c *call) (result.Result, error) {
	named, err := c.namedSnapshots()
	if err != nil {
		return nil, err
	}
	view := c.viewOptions()
	options := compare.Options{By: diffGroupingOption.of(c), Garbage: garbageOption.of(c), Order: view.Order, Rows: view.Rows, Depth: view.Depth}
	const treeRows = 6
	if !maxOption.given(c) && (options.By == compare.ByTree || options.By == compare.ByDominators) {
		options.Rows = treeRows
	}
	if options.By == compare.ByDominators {
		if options.Garbage {
			return nil, garbageOption.errorf(c, "garbage has no dominators; try --by path")
		}
		if !diffSortOption.given(c) && !byCountOption.of(c) {
			options.Order = views.ByRetained
		}
	}
	return c.diff(named[0], named[1], options)
}

func (c *call) diff(before, after *snapshot, options compare.Options) (*result.Difference, error) {
	difference, err := compare.Diff(c.ctx, c.readerOf(before), c.readerOf(after), options)
	answer := &result.Difference{From: before.name, To: after.name, Difference: difference}
	answer.UnownedExternalBytes = after.graph.Info().UnownedExternalBytes
	answer.UnownedExternalDelta = answer.UnownedExternalBytes - before.graph.Info().UnownedExternalBytes
	return answer, err
}

// offendersShown is how many groups of objects a failed assert explains.
const offendersShown = 3

func runAssert(c *call) (result.Result, error) {
	bound, err := values.ParseBound(c.words[0].Text, c.words[0].Offset, "count", "bytes", "retained")
	if err != nil {
		return nil, err
	}
	measured := c.set
	if bound.Figure == "retained" {
		measured, err = reach.Retained(c.ctx, c.graph(), c.set)
		if err != nil {
			return nil, err
		}
	}
	total := c.graph().Total(measured)
	answer := &result.Assertion{
		Budget: c.words[0].Text, Figure: bound.Figure, Limit: bound.Limit, Expression: strings.TrimSpace(c.rest), Place: c.request.place, Actual: total.Bytes,
	}
	if bound.Figure == "count" {
		answer.Actual = total.Count
	}
	answer.OK = bound.Holds(answer.Actual)
	// A check that fails for too few objects has no offenders to show.
	switch {
	case answer.IsOverBudget() && c.set.First() != hs.None:
		answer.Offenders, err = c.offenders(bound.Figure == "bytes")
	case bound.Figure != "count":
		err = c.checkNativeMemory(bound, measured, answer.Actual)
	}
	return answer, err
}

// leastNativeBytes is how much memory outside the heap it takes to matter. Any program has a little.
const leastNativeBytes = 1_000_000

// checkNativeMemory keeps a budget from passing if memory that it cannot see would break it.
func (c *call) checkNativeMemory(bound values.Bound, measured hs.Set, actual int64) error {
	g := c.graph()
	owners, err := g.SelectClasses(c.ctx, measured, canOwnNativeMemory)
	if err != nil || owners.First() == hs.None {
		return err
	}
	pixels, err := census.Pixels(c.ctx, g, owners)
	unowned := g.Info().UnownedExternalBytes
	if g.Capabilities().JavaScript != nil {
		unowned = 0 // It is the overhead of the browser's heap, and no object's.
	}
	if err != nil || unowned+pixels < leastNativeBytes || bound.Holds(actual) == bound.Holds(actual+unowned+pixels) {
		return err
	}
	what := words.Bytes(unowned) + " of native memory, which the snapshot charges to no object"
	if pixels > 0 {
		what = "about " + words.Bytes(unowned+pixels) + " of decoded images and other native memory, which no object's bytes include"
	}
	c.miss(query.Miss{Gap: hs.GapNativeMemory, Message: "this budget leaves out " + what + "; make room for that in it, or check the count of the objects that own it"})
	return nil
}

func canOwnNativeMemory(class *hs.Class) bool {
	return !slices.Contains([]hs.Kind{hs.KindString, hs.KindList, hs.KindMap, hs.KindSet}, class.Kind)
}

// offenders explains the largest objects of the set. In a set as wide as
// live, those would be the root and the runtime's tables, which tell nothing.
func (c *call) offenders(byBytes bool) (*paths.Explanation, error) {
	program, err := reach.Program(c.ctx, c.graph())
	if err != nil {
		return nil, err
	}
	set := c.set
	if set.Has(hs.Root) && set.Intersect(program).First() != hs.None {
		set = set.Intersect(program)
	}
	return paths.Why(c.ctx, c.reader(), set, paths.WhyOptions{Groups: offendersShown, Holds: defaultHolds, ByBytes: byBytes})
}
