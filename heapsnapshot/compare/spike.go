package compare

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

const (
	// mostRows is how many holders, holds of each, and suspects a Moment has.
	mostRows = 3
	// A holder is left out if it has less than leastBytes, or than one in leastShare of the new bytes.
	leastBytes = 100 << 10
	leastShare = 50
)

// Moment is what one of the snapshots that were taken around a rise in memory holds.
type Moment struct {
	Live, Garbage hs.Total
	// Added is what the program holds and did not before. Holders explains the
	// most of it, and Rest is what they leave.
	Added   hs.Total
	Holders []paths.Reason
	Rest    hs.Total
	// LiveGrowth is how many more bytes are live than before.
	LiveGrowth int64
	// NewBlobs counts the objects among Added whose bytes the host keeps outside the heap, unmeasured.
	NewBlobs int64
	// IsCompared says that there was an earlier snapshot of the same run. Else all counts as added.
	IsCompared bool
	// UnownedExternalBytes is the native memory on no object, and UnownedExternalDelta its change.
	UnownedExternalBytes, UnownedExternalDelta int64
	// Suspects is the largest among live objects that have to do with Added, at the default threshold.
	Suspects []findings.Finding
}

// ExplainMoment says what is in a heap, and what holds the part of it that is new. If
// before is nil or of another run, all that the program holds counts as new. sources may be nil.
func ExplainMoment(ctx context.Context, before *hs.Graph, reader paths.Reader, sources hs.Sources) (*Moment, error) {
	g := reader.Graph
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	added, isCompared, err := addedByProgram(ctx, before, g)
	if err != nil {
		return nil, err
	}
	holders, err := paths.Why(ctx, reader, added, paths.WhyOptions{Groups: mostRows, Holds: mostRows, ByBytes: true})
	if err != nil {
		return nil, err
	}
	found, err := findings.Find(ctx, reader, findings.Options{MinBytes: findings.DefaultMinBytes, Sources: sources})
	if err != nil {
		return nil, err
	}
	moment := &Moment{Live: g.Total(live), Garbage: g.Total(g.Everything().Minus(live)), Added: g.Total(added), IsCompared: isCompared}
	moment.UnownedExternalBytes = g.Info().UnownedExternalBytes
	moment.UnownedExternalDelta = moment.UnownedExternalBytes
	moment.LiveGrowth = moment.Live.Bytes
	if isCompared {
		moment.NewBlobs = g.CountBlobs(added)
	}
	if before != nil {
		liveBefore, err := reach.Live(ctx, before)
		if err != nil {
			return nil, err
		}
		moment.LiveGrowth -= before.Total(liveBefore).Bytes
		moment.UnownedExternalDelta -= before.Info().UnownedExternalBytes
	}
	least := max(leastBytes, moment.Added.Bytes/leastShare)
	moment.Holders = slices.DeleteFunc(holders.Groups, func(r paths.Reason) bool { return r.Bytes < least })
	moment.Rest = moment.Added
	for _, holder := range moment.Holders {
		moment.Rest = moment.Rest.Minus(holder.Total)
	}
	// Garbage has a figure of its own.
	suspects := slices.DeleteFunc(found.Findings, func(f findings.Finding) bool { return f.Select.Dead || f.FoldedInto != "" })
	if isCompared {
		tree, err := dominator.Of(ctx, g)
		if err != nil {
			return nil, err
		}
		suspects = slices.DeleteFunc(suspects, func(f findings.Finding) bool { return !concernsNew(g, tree, f, added) })
	}
	moment.Suspects = suspects[:min(len(suspects), mostRows)]
	return moment, nil
}

// concernsNew reports whether a finding is about a new object, or retains a good part of its bytes in new ones.
// What was there before is no cause of a rise.
func concernsNew(g *hs.Graph, tree *dominator.Tree, f findings.Finding, added hs.Set) bool {
	if slices.ContainsFunc(f.Select.Objects, added.Has) {
		return true
	}
	var bytes int64
	for from, to := range tree.Spans(f.Select.Objects) {
		for position := from; position < to; position++ {
			if o, _ := tree.At(position); added.Has(o) {
				bytes += g.Bytes(o)
			}
		}
	}
	return bytes > f.Bytes/10
}

func addedByProgram(ctx context.Context, before, g *hs.Graph) (_ hs.Set, isCompared bool, _ error) {
	program, err := reach.Program(ctx, g)
	if err != nil || before == nil {
		return program, false, err
	}
	pairing, err := match.Pair(ctx, before, g, false)
	if err != nil || !pairing.SameRun {
		return program, false, err
	}
	return program.Intersect(pairing.Added), true, nil
}

// RunsApp reports whether a function of the program itself is on a stack.
func RunsApp(g *hs.Graph) bool {
	for _, stack := range g.Stacks() {
		if slices.ContainsFunc(stack.Frames, func(f hs.Frame) bool { return f.App }) {
			return true
		}
	}
	return false
}
