package engine

import (
	"context"
	"os"
	"path/filepath"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// verdictBuilder loads the snapshots of a watch and has them analysed. One that
// cannot be read costs its part of the verdict, and no more.
type verdictBuilder struct {
	// ctx is not the call's, which has ended if the watch was interrupted.
	ctx      context.Context
	call     *call
	timeline *watch.Timeline
	verdict  *result.WatchVerdict
}

func (c *call) verdict(ctx context.Context, folder string, timeline *watch.Timeline) *result.WatchVerdict {
	verdict := result.NewWatchVerdict(folder, filepath.Join(folder, replayFile), timeline)
	b := &verdictBuilder{ctx: ctx, call: c, timeline: timeline, verdict: verdict}
	before := b.load(watch.Before)
	peak := b.load(watch.Peak)
	after := b.load(watch.After)
	if peak != nil {
		c.choose(peak)
		c.entries = append(c.entries, useEntry(peak))
		verdict.Peak = b.moment(before, peak)
		b.addStacks(peak)
	}
	if after != nil {
		verdict.After = b.moment(before, after)
	}
	if ctx.Err() != nil {
		verdict.Notes = append(verdict.Notes, "The reading of the snapshots was interrupted.")
	}
	if _, err := os.Stat(verdict.Replay); err != nil {
		verdict.Replay = ""
	}
	return verdict
}

func (b *verdictBuilder) noteMissing(err error) {
	if b.ctx.Err() == nil {
		b.verdict.Notes = append(b.verdict.Notes, "A part of this verdict is missing: "+err.Error())
		b.call.skip("a part of the verdict", err.Error())
	}
}

// load adds a snapshot of the watch to the session. It is nil if there is none of that name.
func (b *verdictBuilder) load(name string) *snapshot {
	shot := b.timeline.Kept(name)
	if shot == nil {
		return nil
	}
	_, err := b.call.loadFile(b.ctx, &origin{path: filepath.Join(b.verdict.Folder, shot.File)})
	if err != nil {
		b.noteMissing(err)
		return nil
	}
	return b.call.session.current
}

// moment does without before if that is nil.
func (b *verdictBuilder) moment(before, s *snapshot) *result.Moment {
	var earlier *hs.Graph
	if before != nil {
		earlier = before.graph
	}
	moment, err := compare.ExplainMoment(b.ctx, earlier, b.call.readerOf(s))
	if err != nil {
		b.noteMissing(err)
		return nil
	}
	return &result.Moment{
		UnownedExternalBytes: moment.UnownedExternalBytes, UnownedExternalDelta: moment.UnownedExternalDelta,
		Snapshot: s.name, Live: moment.Live, Garbage: moment.Garbage, Added: moment.Added, Holders: moment.Holders,
		Suspects: withQueries(moment.Suspects, findings.DefaultMinBytes),
	}
}

// addStacks says what was running. The highest point often comes just as the work
// returns, and then the snapshot from the way up tells more.
func (b *verdictBuilder) addStacks(peak *snapshot) {
	b.verdict.NoStack = peak.graph.Info().NoStack
	b.verdict.Running = peak.graph.Stacks()
	b.verdict.RunningIn = peak.name
	shot := b.timeline.Kept(watch.Climb)
	if shot == nil || compare.RunsApp(peak.graph) {
		return
	}
	found, err := loader.Load(b.ctx, filepath.Join(b.verdict.Folder, shot.File), loader.Options{})
	if err != nil {
		b.noteMissing(err)
		return
	}
	if climb := found[0].Graph; compare.RunsApp(climb) {
		b.verdict.Running = climb.Stacks()
		b.verdict.RunningIn = watch.Climb
	}
}
