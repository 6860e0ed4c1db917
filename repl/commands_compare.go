package repl

import (
	"fmt"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func compareCommands() []command {
	return []command{
		{
			name: "diff", arguments: "A B", args: []argument{argSnapshot, argSnapshot}, least: 2,
			options: []option{
				choiceOption("by", "What a row stands for", "class", "library", "package", "path", "tree", "dominators"),
				{long: "garbage", help: "Compare the dead objects too"},
				maxOption(20, "rows, in a tree 6 below each row,"),
				numberOption("depth", "d", 4, "The most levels of a tree; -1 for all"),
				choiceOption("sort", "The change to sort by; along the dominators, retained", "bytes", "retained", "count", "name"),
				byCountOption,
			},
			summary: "What changed from snapshot A to snapshot B",
			details: "Snapshots of different runs, as before and after a fix, are compared by their totals alone.",
			example: "diff --by path unfixed-before unfixed-peak", run: runDiff,
		},
		{
			name: "leaks", arguments: "A B [C…]", args: []argument{argSnapshot}, least: 2, repeats: true,
			options: []option{maxOption(8, "findings in text"), sizeOption("min", "", "The least bytes that make a finding"), acceptOption, failOption},
			summary: "What was made between A and B and is still alive in the last, and which holders grow at every step",
			details: "Take a snapshot after each round of the same work, the first after a round to warm up. The queries are for the last snapshot.",
			example: "leaks unfixed-before unfixed-peak", run: runLeaks,
		},
		{
			name: "assert", arguments: "BOUND E", args: []argument{argWord, argExpression}, least: 2, keywords: []string{"count==", "bytes<=", "retained<="},
			summary: "Checks a budget on the count, bytes or retained bytes of a set",
			details: "If it fails, it says why the largest objects are alive, the script runs on, and the exit status is 1.",
			example: "assert bytes<50MB live", run: runAssert,
		},
	}
}

func runSnapshots(c *call) (result.Result, error) { return c.listSnapshots() }

func (c *call) listSnapshots() (*result.Snapshots, error) {
	answer := &result.Snapshots{Snapshots: []result.Listed{}}
	for i, s := range c.snapshots {
		live, err := reach.Live(c.ctx, s.graph)
		if err != nil {
			return nil, err
		}
		row := result.Listed{Snapshot: s.identify(), Current: s == c.current, Total: s.graph.Total(live)}
		if before := c.snapshots[max(0, i-1)].graph; match.Comparable(before, s.graph) != nil {
			row.Note = "another runtime"
		} else if i > 0 {
			pairing, err := match.Pair(c.ctx, before, s.graph, false)
			if err != nil {
				return nil, err
			}
			if row.BytesDelta, row.Note = new(row.Bytes-answer.Snapshots[i-1].Bytes), "another run"; pairing.SameRun {
				row.Added, row.Removed, row.Note = new(s.graph.Total(pairing.Added)), new(before.Total(pairing.Removed)), ""
			}
		}
		answer.Snapshots = append(answer.Snapshots, row)
	}
	return answer, nil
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
			return nil, query.Errorf(word.Offset, "%v", err)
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
	options := compare.Options{By: census.Grouping(c.text("by")), Garbage: c.has("garbage"), Order: view.Order, Rows: view.Rows, Depth: view.Depth}
	const treeRows = 6
	if !c.has("max") && (options.By == compare.ByTree || options.By == compare.ByDominators) {
		options.Rows = treeRows
	}
	if options.By == compare.ByDominators {
		if options.Garbage {
			return nil, query.Errorf(c.options["garbage"].Offset, "garbage has no dominators; try --by path")
		}
		if !c.has("sort") && !c.has("sort-by-count") {
			options.Order = views.ByRetained
		}
	}
	return c.diff(named[0], named[1], options)
}

func (c *call) diff(before, after *snapshot, options compare.Options) (*result.Difference, error) {
	difference, err := compare.Diff(c.ctx, c.readerOf(before), c.readerOf(after), options)
	return &result.Difference{From: before.name, To: after.name, Difference: difference}, err
}

func runLeaks(c *call) (result.Result, error) {
	named, err := c.namedSnapshots()
	if err != nil {
		return nil, err
	}
	answer, err := c.leaks(named, c.size("min"))
	if err != nil {
		return nil, err
	}
	if last := named[len(named)-1]; last != c.current && len(answer.Findings) > 0 {
		answer.Notes = append(answer.Notes, "The queries are for the last snapshot: use "+query.QuoteIfNeeded(last.name))
	}
	return answer, c.judge(answer)
}

func (c *call) leaks(series []*snapshot, minBytes int64) (*result.Findings, error) {
	var readers []paths.Reader
	var names []string
	for _, s := range series {
		readers, names = append(readers, c.readerOf(s)), append(names, s.name)
	}
	found, sameRun, err := compare.Leaks(c.ctx, readers, minBytes)
	answer := &result.Findings{
		Snapshot: names[len(names)-1], Findings: []result.Finding{}, Accepted: []result.Finding{}, Skipped: []findings.Skipped{}, Shown: -1,
		AllClear: fmt.Sprintf("No leaks: no holder grows at every step, and nothing of note has piled up since %s.", names[0]),
	}
	if !sameRun {
		answer.Skipped = append(answer.Skipped, findings.Skipped{Kind: compare.KindSurvivor, Reason: "the snapshots are of different runs"})
	}
	for _, leak := range found {
		finding := result.Finding{Finding: leak.Finding, Query: query.SpellLeak(leak, names)}
		for i, step := range leak.Steps {
			finding.Steps = append(finding.Steps, result.Step{Snapshot: names[i], Total: step})
		}
		answer.Findings = append(answer.Findings, finding)
	}
	return answer, err
}

// offendersShown is how many groups of objects a failed assert explains.
const offendersShown = 3

func runAssert(c *call) (result.Result, error) {
	g, set := c.graph(), c.set
	bound, err := query.ParseBound(c.words[0], "count", "bytes", "retained")
	if err == nil && bound.Figure == "retained" {
		set, err = reach.Retained(c.ctx, g, c.set)
	}
	if err != nil {
		return nil, err
	}
	total := g.Total(set)
	answer := &result.Assertion{
		Budget: c.words[0].Text, Figure: bound.Figure, Limit: bound.Limit, Expression: strings.TrimSpace(c.rest), Place: c.out.place, Actual: total.Bytes,
	}
	if bound.Figure == "count" {
		answer.Actual = total.Count
	}
	// Too few objects have no offenders.
	if answer.OK = bound.Holds(answer.Actual); !answer.OK && answer.Actual >= bound.Limit && c.set.First() != hs.None {
		answer.Offenders, err = c.offenders(bound.Figure == "bytes")
	}
	return answer, err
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
