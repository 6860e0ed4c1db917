package repl

import (
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const (
	// verdictRows is how many holders, and how many suspects, a verdict has of each snapshot.
	verdictRows = 3
	// A holder of less than minHeld, or than a fiftieth of what is new, is left out.
	minHeld = 100 << 10
)

// judgeWatch loads the snapshots of a watch and reads them. One that cannot be
// read costs its part of the verdict, and no more.
func (c *call) judgeWatch(folder string, timeline *watch.Timeline) *result.WatchVerdict {
	verdict := result.NewWatchVerdict(folder, filepath.Join(folder, replayFile), timeline)
	check := func(err error) {
		if err != nil && c.ctx.Err() == nil {
			verdict.Notes = append(verdict.Notes, "A part of this verdict is missing: "+err.Error())
		}
	}
	load := func(name string) *snapshot {
		shot := timeline.Kept(name)
		if shot == nil {
			return nil
		}
		_, err := c.loadFile(&origin{path: filepath.Join(folder, shot.File)})
		if check(err); err != nil {
			return nil
		}
		return c.current
	}
	before, peak, after := load(watch.Before), load(watch.Peak), load(watch.After)
	var err error
	if peak != nil {
		c.current = peak
		c.journal = append(c.journal, entry{line: "use " + peak.name})
		verdict.Peak, err = c.readMoment(before, peak)
		check(err)
		verdict.Running, verdict.RunningIn = peak.graph.Stacks(), peak.name
		// The highest point often comes just as the work returns.
		if climb := timeline.Kept(watch.Climb); climb != nil && !runsApp(verdict.Running) {
			found, err := loader.Load(c.ctx, filepath.Join(folder, climb.File), loader.Options{})
			if check(err); err == nil && runsApp(found[0].Graph.Stacks()) {
				verdict.Running, verdict.RunningIn = found[0].Graph.Stacks(), watch.Climb
			}
		}
		verdict.NoStack = peak.graph.Info().NoStack
	}
	if after != nil {
		verdict.After, err = c.readMoment(before, after)
		check(err)
	}
	if c.ctx.Err() != nil {
		verdict.Notes = append(verdict.Notes, "The reading of the snapshots was interrupted.")
	}
	if _, err := os.Stat(verdict.Replay); err != nil {
		verdict.Replay = ""
	}
	return verdict
}

func runsApp(stacks []hs.Stack) bool {
	return slices.ContainsFunc(stacks, func(s hs.Stack) bool {
		return slices.ContainsFunc(s.Frames, func(f hs.Frame) bool { return f.App })
	})
}

// readMoment says what is in a snapshot, and what holds that part of it which is new since before.
func (c *call) readMoment(before, s *snapshot) (*result.Moment, error) {
	g := s.graph
	live, err := reach.Live(c.ctx, g)
	if err != nil {
		return nil, err
	}
	fresh, err := reach.Program(c.ctx, g)
	if err != nil {
		return nil, err
	}
	if before != nil {
		pairing, err := match.Pair(c.ctx, before.graph, g, false)
		if err != nil {
			return nil, err
		}
		if pairing.SameRun {
			fresh = fresh.Intersect(pairing.Added)
		}
	}
	moment := &result.Moment{Snapshot: s.name, Live: g.Total(live), Garbage: g.Total(g.Everything().Minus(live)), Added: g.Total(fresh)}
	holders, err := paths.Why(c.ctx, c.readerOf(s), fresh, paths.WhyOptions{Groups: verdictRows, Holds: verdictRows, ByBytes: true})
	if err != nil {
		return nil, err
	}
	moment.Holders = slices.DeleteFunc(holders.Groups, func(r paths.Reason) bool { return r.Bytes < max(minHeld, moment.Added.Bytes/50) })
	suspects, err := c.suspects(s, findings.DefaultMinBytes)
	if err != nil {
		return nil, err
	}
	moment.Suspects = slices.DeleteFunc(suspects.Findings, func(f result.Finding) bool { return f.Select.Dead })
	moment.Suspects = moment.Suspects[:min(len(moment.Suspects), verdictRows)]
	return moment, nil
}
