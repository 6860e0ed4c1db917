package engine

import (
	"context"
	"slices"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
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
