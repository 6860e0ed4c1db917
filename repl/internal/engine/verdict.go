package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// verdictBuilder has the snapshots of a watch analysed. One that cannot be read
// costs its part of the verdict, and no more.
type verdictBuilder struct {
	// ctx is not the call's, which has ended if the watch was interrupted.
	ctx      context.Context
	call     *call
	timeline *result.Timeline
	verdict  *result.WatchVerdict
	// climb is what the timeline shows, which the snapshots may not bear out.
	climb *watch.SteadyClimb
	// unreadable has the files that have been complained of.
	unreadable map[string]bool
}

// opened is a snapshot of the watch. Its graph is nil if there is none.
type opened struct {
	watch.Shot
	graph *hs.Graph
	// name is the session's for it, if it is loaded there.
	name string
}

func (c *call) newVerdictBuilder(ctx context.Context, timeline *result.Timeline) *verdictBuilder {
	verdict := result.NewWatchVerdict(timeline, filepath.Join(timeline.Folder, replayFile))
	if _, err := os.Stat(verdict.Replay); err != nil {
		verdict.Replay = ""
	}
	return &verdictBuilder{ctx: ctx, call: c, timeline: timeline, verdict: verdict, climb: timeline.SteadyClimb(), unreadable: map[string]bool{}}
}

// loadAndJudge leaves the three main snapshots in the session. The others are in memory only while they are read.
func (c *call) loadAndJudge(ctx context.Context, timeline *result.Timeline) *result.WatchVerdict {
	b := c.newVerdictBuilder(ctx, timeline)
	b.addToSession(watch.Before)
	peak := b.addToSession(watch.Peak)
	b.addToSession(watch.After)
	if peak != nil {
		c.choose(peak)
		c.entries = append(c.entries, useEntry(peak))
	}
	return b.judge()
}

func (b *verdictBuilder) addToSession(name string) *snapshot {
	shot := b.timeline.Kept(name)
	if shot == nil {
		return nil
	}
	if _, err := b.call.loadFile(b.ctx, b.originOf(*shot)); err != nil {
		b.noteMissing(shot.File, err)
		return nil
	}
	return b.call.session.current
}

// originOf stays in the folder, whatever a timeline says.
func (b *verdictBuilder) originOf(shot watch.Shot) *origin {
	return &origin{path: filepath.Join(b.timeline.Folder, filepath.Base(shot.File)), wantsNoNames: precedesScript(b.timeline.Timeline, shot)}
}

// precedesScript is true of the first snapshot of a Node that the watch started.
func precedesScript(timeline *watch.Timeline, shot watch.Shot) bool {
	return timeline.Launched && timeline.IsV8() && shot.Name == watch.Before
}

func (b *verdictBuilder) noteMissing(file string, err error) {
	if b.ctx.Err() == nil && !b.unreadable[file] {
		b.unreadable[file] = true
		b.verdict.Notes = append(b.verdict.Notes, "A part of this verdict is missing: "+err.Error())
		b.call.skip("a part of the verdict", err.Error())
	}
}

// open takes a snapshot from the session, or else reads it.
func (b *verdictBuilder) open(shot *watch.Shot) opened {
	if shot == nil || b.unreadable[shot.File] {
		return opened{}
	}
	from := b.originOf(*shot)
	if info, err := os.Stat(from.path); err == nil {
		for _, s := range slices.Backward(b.call.session.snapshots) {
			if s.file != nil && os.SameFile(s.file, info) && s.file.ModTime().Equal(info.ModTime()) {
				return opened{Shot: *shot, graph: s.graph, name: s.name}
			}
		}
	}
	if err := b.call.readNames(from); err != nil {
		b.noteMissing(shot.File, err)
		return opened{}
	}
	found, err := loader.Load(b.ctx, from.path, b.call.loaderOptions(shot.File, from))
	if err != nil {
		b.noteMissing(shot.File, err)
		return opened{}
	}
	return opened{Shot: *shot, graph: b.call.shownGraph(found[0].Graph), name: shot.Name}
}

func (b *verdictBuilder) judge() *result.WatchVerdict {
	v := b.verdict
	for _, heap := range b.heaps() {
		before := b.open(b.timeline.KeptOf(watch.Before, heap))
		b.explainSpikes(heap, before)
		after := b.explain(before, b.open(b.timeline.KeptOf(watch.After, heap)))
		if heap == "" {
			v.After = after
		} else if after != nil {
			v.AfterElsewhere = append(v.AfterElsewhere, after)
		}
	}
	v.Conclude(b.climb)
	if b.ctx.Err() != nil {
		v.Notes = append(v.Notes, "The reading of the snapshots was interrupted.")
	}
	return v
}

// heaps has the main one, which is "", and all others that spiked.
func (b *verdictBuilder) heaps() []string {
	heaps := []string{""}
	for _, spike := range b.verdict.Spikes {
		if !slices.Contains(heaps, spike.Heap) {
			heaps = append(heaps, spike.Heap)
		}
	}
	return heaps
}

// explainSpikes compares each with the start or, if it stands on the shoulders of one
// that did not fall, with that one.
func (b *verdictBuilder) explainSpikes(heap string, before opened) {
	baseline := before
	for i := range b.verdict.Spikes {
		spike := &b.verdict.Spikes[i]
		if spike.Heap != heap {
			continue
		}
		if spike.IsTurnover {
			baseline = b.open(b.lastShotBefore(spike.Spike))
		}
		top := b.explainSpike(spike, baseline)
		baseline = before
		if spike.FellMillis == 0 && spike.Peak != nil && spike.IsAtPeak(spike.Peak) && !spike.IsPartOf(b.climb) {
			baseline = top
		}
	}
}

// lastShotBefore is the last one that is kept of an earlier spike of the same heap, or nil.
func (b *verdictBuilder) lastShotBefore(spike watch.Spike) *watch.Shot {
	for _, shot := range slices.Backward(b.timeline.Snapshots) {
		if shot.File != "" && shot.Heap == spike.Heap && shot.OfSpike > 0 && shot.OfSpike < spike.Number {
			return &shot
		}
	}
	return nil
}

// explainSpike returns the snapshot that it went by. The largest often comes just as the work
// returns. Then the runner-up has more that is live, or at least tells what was running.
func (b *verdictBuilder) explainSpike(spike *result.SpikeAccount, baseline opened) opened {
	var best opened
	for i := range spike.Shots {
		isComplete := spike.Peak != nil && spike.Peak.Garbage.Bytes <= spike.Peak.Live.Bytes/4
		hasStack := best.graph != nil && (compare.RunsApp(best.graph) || best.graph.Info().NoStack || b.timeline.IsV8())
		if isComplete && hasStack {
			break
		}
		candidate := b.open(&spike.Shots[i])
		if candidate.graph == nil {
			continue
		}
		if best.graph == nil || !hasStack && compare.RunsApp(candidate.graph) {
			spike.Running = candidate.graph.Stacks()
			spike.RunningIn = candidate.name
			spike.RunningMillis = candidate.Millis
			b.verdict.NoStack = candidate.graph.Info().NoStack
		}
		if isComplete {
			continue
		}
		if moment := b.explain(baseline, candidate); moment != nil && (spike.Peak == nil || moment.Added.Bytes > spike.Peak.Added.Bytes/4*5) {
			spike.Peak = moment
			best = candidate
		}
	}
	return best
}

// explain does without a baseline that has no graph. It is nil if s has none.
func (b *verdictBuilder) explain(baseline, s opened) *result.Moment {
	if s.graph == nil {
		return nil
	}
	moment, err := compare.ExplainMoment(b.ctx, baseline.graph, b.call.readerOf(&snapshot{graph: s.graph}))
	if err != nil {
		b.noteMissing(s.File, err)
		return nil
	}
	explained := &result.Moment{
		Snapshot: s.name, Millis: s.Millis, Heap: s.Heap, HeapBytes: s.HeapBytes, Live: moment.Live, Garbage: moment.Garbage,
		Added: moment.Added, Holders: moment.Holders, Rest: moment.Rest, Suspects: withQueries(moment.Suspects, findings.DefaultMinBytes),
		UnownedExternalBytes: moment.UnownedExternalBytes, UnownedExternalDelta: moment.UnownedExternalDelta,
	}
	if moment.IsCompared {
		explained.Since = &result.Since{Snapshot: baseline.name, Millis: baseline.Millis, IsStart: baseline.OfSpike == 0 && baseline.Name != watch.Peak}
	}
	return explained
}
