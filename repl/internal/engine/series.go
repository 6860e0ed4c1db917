package engine

// This file finds what is wrong with the series of snapshots that leaks was given.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/query"
)

// checkSeries says what is wrong with a series, and leaves out what only follows from that.
func (c *call) checkSeries(series []*snapshot, found *findings.LeakResults, options findings.Options) error {
	hasDoubt := map[hs.Gap]bool{}
	for _, doubt := range found.Doubts {
		hasDoubt[doubt.Gap] = true
		name, other := series[doubt.Index].name, series[doubt.Other].name
		switch doubt.Gap {
		case hs.GapSameHeap:
			c.miss(query.Miss{Gap: hs.GapSameHeap, Message: fmt.Sprintf(
				"snapshot %d, %s, is the same heap as snapshot %d, so nothing can have grown between them", doubt.Index+1, name, doubt.Other+1)})
		case hs.GapOtherRun:
			c.miss(query.Miss{Gap: hs.GapOtherRun, Message: name + " is of another run of the program than " + other + ", so the steps to it say nothing about a leak"})
		default:
		}
	}
	if hasDoubt[hs.GapSameHeap] {
		return nil
	}
	if isOutOfOrder, err := c.checkOrder(series); err != nil || isOutOfOrder {
		return err
	}
	passes := !slices.ContainsFunc(found.Findings, func(leak findings.Finding) bool { return leak.Fails })
	if hasDoubt[hs.GapOrder] || c.isCheck() && passes && found.SameRun && len(series) > 2 {
		return c.checkReversal(series, hasDoubt[hs.GapOrder], options)
	}
	return nil
}

// checkReversal looks at a series whose objects may not tell its direction. A healthy program can
// shrink, so there is a doubt only if they do not, and something grows at every step backwards.
func (c *call) checkReversal(series []*snapshot, shrinks bool, options findings.Options) error {
	first, last := series[0], series[len(series)-1]
	isOneRun, err := match.OfOneRun(c.ctx, first.graph, last.graph)
	if err != nil {
		return err
	}
	if isOneRun {
		if isInOrder, err := match.Precedes(c.ctx, first.graph, last.graph); err != nil || isInOrder {
			return err
		}
	}
	if !shrinks {
		var readers []paths.Reader
		for _, s := range slices.Backward(series) {
			readers = append(readers, c.readerOf(s))
		}
		reversed, err := findings.FindLeaks(c.ctx, readers, options)
		if err != nil || !slices.ContainsFunc(reversed.Findings, func(leak findings.Finding) bool { return leak.Fails && leak.Kind == findings.KindGrowth }) {
			return err
		}
	}
	c.miss(query.Miss{Gap: hs.GapOrder, Message: "the heap shrinks from " + first.name + " to " + last.name + "; if they are in the wrong order, name the oldest first"})
	return nil
}

// checkOrder warns if those of a series that are of the last one's run are out of order.
// Git and archives do not keep the times of files, so those give a hint and decide nothing.
func (c *call) checkOrder(series []*snapshot) (hasWarned bool, err error) {
	given, _, err := splitByRun(c.ctx, series, series[len(series)-1])
	if err != nil || len(given) < 2 {
		return false, err
	}
	isUsual, err := growsInNumber(c.ctx, given)
	if err != nil {
		return false, err
	}
	// Without ids the clues take a tenth of the time of leaks, so the usual series goes without, unless it is a check.
	if c.isCheck() || !isUsual || given[0].graph.Info().IdentitiesAreIDs {
		order, err := match.Chronological(c.ctx, graphsOf(given), nil)
		if err != nil {
			return false, err
		}
		if !slices.IsSorted(order) {
			c.miss(query.Miss{Gap: hs.GapOrder, Message: "by their objects, " + spellOrder(given, order)})
			return true, nil
		}
	}
	if written := timesWritten(given); !slices.IsSortedFunc(written, time.Time.Compare) {
		order, err := match.Chronological(c.ctx, graphsOf(given), written)
		if err == nil && !slices.IsSorted(order) {
			c.hint("by the times of their files, " + spellOrder(given, order))
		}
		return false, err
	}
	return false, nil
}

func spellOrder(given []*snapshot, order []int) string {
	var names []string
	for _, i := range order {
		names = append(names, query.QuoteIfNeeded(given[i].name))
	}
	return "the snapshots are out of order; name them from the oldest to the newest, which seems to be: " + strings.Join(names, " ")
}

// growsInNumber reports whether there are more live objects at every step.
func growsInNumber(ctx context.Context, series []*snapshot) (bool, error) {
	before := 0
	for _, s := range series {
		live, err := reach.Live(ctx, s.graph)
		if err != nil || live.Len() <= before {
			return false, err
		}
		before = live.Len()
	}
	return true, nil
}
