package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/query"
)

// Run sorts the names of the loaded snapshots by whether they are of one run of a program.
type Run struct {
	// Snapshots is those of the run, the oldest first.
	Snapshots []string
	// Copies is of the run too, but each is the same heap as one of Snapshots.
	Copies []string
	// Others is those of other runs.
	Others []string
}

// CurrentRun is the run of the current snapshot. It is empty if none is loaded.
func (e *Engine) CurrentRun(ctx context.Context) (Run, error) {
	s := e.session()
	if s.current == nil {
		return Run{}, nil
	}
	return s.runOf(ctx, s.current)
}

// runOf is the run that one of the session's snapshots is of.
func (s *session) runOf(ctx context.Context, one *snapshot) (run Run, err error) {
	members, others, err := splitByRun(ctx, s.snapshots, one)
	if err != nil {
		return run, err
	}
	var distinct []*snapshot
	for _, member := range members {
		i := slices.IndexFunc(distinct, func(other *snapshot) bool { return match.SameHeap(member.graph, other.graph) })
		switch {
		case i < 0:
			distinct = append(distinct, member)
		case member == one:
			run.Copies = append(run.Copies, distinct[i].name)
			distinct[i] = member
		default:
			run.Copies = append(run.Copies, member.name)
		}
	}
	sorted, err := chronological(ctx, distinct)
	run.Snapshots = namesOf(sorted)
	run.Others = namesOf(others)
	return run, err
}

// splitByRun finds the snapshots that are of the same run as one.
func splitByRun(ctx context.Context, all []*snapshot, one *snapshot) (members, others []*snapshot, err error) {
	for _, s := range all {
		isMember, err := match.OfOneRun(ctx, s.graph, one.graph)
		if err != nil {
			return nil, nil, err
		}
		if isMember {
			members = append(members, s)
		} else {
			others = append(others, s)
		}
	}
	return members, others, nil
}

// chronological sorts the snapshots of one run.
func chronological(ctx context.Context, run []*snapshot) (sorted []*snapshot, err error) {
	if len(run) < 2 {
		return run, nil
	}
	order, err := match.Chronological(ctx, graphsOf(run), timesWritten(run))
	for _, i := range order {
		sorted = append(sorted, run[i])
	}
	return sorted, err
}

// timesWritten has the zero time for a snapshot without a file.
func timesWritten(snapshots []*snapshot) []time.Time {
	written := make([]time.Time, len(snapshots))
	for i, s := range snapshots {
		if s.file != nil {
			written[i] = s.file.ModTime()
		}
	}
	return written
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
	// Without ids the clues take a tenth of the time of leaks, and the usual series does not need them.
	if !isUsual || given[0].graph.Info().IdentitiesAreIDs {
		order, err := match.Chronological(c.ctx, graphsOf(given), nil)
		if err != nil {
			return false, err
		}
		if !slices.IsSorted(order) {
			c.warn("by their objects, " + spellOrder(given, order))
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

func graphsOf(snapshots []*snapshot) (graphs []*hs.Graph) {
	for _, s := range snapshots {
		graphs = append(graphs, s.graph)
	}
	return graphs
}

func namesOf(snapshots []*snapshot) (names []string) {
	for _, s := range snapshots {
		names = append(names, s.name)
	}
	return names
}
