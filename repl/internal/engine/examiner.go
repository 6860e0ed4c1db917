package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// examiner reads the snapshots of a watch for its verdict. One that cannot be read
// costs its part of the verdict, and no more.
type examiner struct {
	// ctx is not the call's, which has ended if the watch was interrupted.
	ctx      context.Context
	call     *call
	timeline *result.Timeline
	read     result.Readings
	// recent has the last graphs that were read and are not the session's: as a rule a baseline, and the one after it.
	recent []opened
	// unreadable has the files that notes complain of.
	unreadable map[string]bool
	notes      []string
}

// opened is the graph of a snapshot's file.
type opened struct {
	file  string
	graph *hs.Graph
}

func (c *call) newExaminer(ctx context.Context, timeline *result.Timeline) *examiner {
	read := result.Readings{Moments: map[*watch.Contents]*result.Moment{}, Stacks: map[string][]hs.Stack{}, Names: map[string]string{}}
	return &examiner{ctx: ctx, call: c, timeline: timeline, read: read, unreadable: map[string]bool{}}
}

// loadAndJudge leaves the three main snapshots in the session. The others are in memory only while they are read.
func (c *call) loadAndJudge(ctx context.Context, timeline *result.Timeline) *result.WatchVerdict {
	e := c.newExaminer(ctx, timeline)
	e.addToSession(watch.Before)
	peak := e.addToSession(watch.Peak)
	e.addToSession(watch.After)
	if peak != nil {
		c.choose(peak)
		c.entries = append(c.entries, useEntry(peak))
	}
	return e.judge()
}

func (e *examiner) addToSession(name string) *snapshot {
	shot := e.timeline.Kept(name)
	if shot == nil {
		return nil
	}
	if _, err := e.call.loadFile(e.ctx, e.originOf(*shot)); err != nil {
		e.noteMissing(shot.File, err)
		return nil
	}
	return e.call.session.current
}

// originOf says how to load a shot. Its path stays in the watch's folder, whatever the timeline says.
func (e *examiner) originOf(shot watch.Shot) *origin {
	return &origin{path: filepath.Join(e.timeline.Folder, filepath.Base(shot.File)), wantsNoNames: precedesScript(e.timeline.Timeline, shot)}
}

// precedesScript is true of the first snapshot of a Node that the watch started.
func precedesScript(timeline *watch.Timeline, shot watch.Shot) bool {
	return timeline.Launched && timeline.IsV8() && shot.Name == watch.Before
}

func (e *examiner) noteMissing(file string, err error) {
	if e.ctx.Err() == nil && !e.unreadable[file] {
		e.unreadable[file] = true
		e.notes = append(e.notes, "A part of this verdict is missing: "+err.Error())
		e.call.skip("a part of the verdict", err.Error())
	}
}

// open takes a snapshot from the session, or else reads it. It is nil for no shot, and for one that cannot be read.
func (e *examiner) open(shot *watch.Shot) *hs.Graph {
	if shot == nil || e.unreadable[shot.File] {
		return nil
	}
	graph, name := e.inSession(*shot)
	if graph == nil {
		graph = e.readFile(*shot)
		name = shot.Name
	}
	if graph != nil {
		e.read.Names[shot.File] = name
		e.read.Stacks[shot.File] = graph.Stacks()
	}
	return graph
}

func (e *examiner) inSession(shot watch.Shot) (_ *hs.Graph, name string) {
	info, err := os.Stat(e.originOf(shot).path)
	if err != nil {
		return nil, ""
	}
	for _, s := range slices.Backward(e.call.session.snapshots) {
		if s.file != nil && os.SameFile(s.file, info) && s.file.ModTime().Equal(info.ModTime()) {
			return s.graph, s.name
		}
	}
	return nil, ""
}

func (e *examiner) readFile(shot watch.Shot) *hs.Graph {
	if i := slices.IndexFunc(e.recent, func(o opened) bool { return o.file == shot.File }); i >= 0 {
		found := e.recent[i]
		e.recent = append(slices.Delete(e.recent, i, i+1), found)
		return found.graph
	}
	// All but the latest go first, to make room.
	e.recent = slices.Delete(e.recent, 0, max(0, len(e.recent)-1))
	from := e.originOf(shot)
	if err := e.call.prepareLoad(from); err != nil {
		e.noteMissing(shot.File, err)
		return nil
	}
	found, err := loader.Load(e.ctx, from.path, e.call.loaderOptions(shot.File, from))
	if err != nil {
		e.noteMissing(shot.File, err)
		return nil
	}
	graph := e.call.shownGraph(found[0].Graph)
	e.recent = append(e.recent, opened{shot.File, graph})
	return graph
}

// whoWasWatched tells whether a heap is of the run that the watch saw.
func (e *examiner) whoWasWatched(heap *hs.Graph) (report.Watched, error) {
	kept := slices.DeleteFunc(slices.Clone(e.timeline.Snapshots), func(shot watch.Shot) bool { return shot.File == "" })
	for _, shot := range kept {
		if graph, _ := e.inSession(shot); graph == heap {
			return report.SameProgram, nil
		}
	}
	// One snapshot of each isolate is enough.
	asked := map[string]bool{}
	for _, shot := range slices.Backward(kept) {
		if asked[shot.Heap] {
			continue
		}
		graph := e.open(&shot)
		if graph == nil {
			continue
		}
		asked[shot.Heap] = true
		if isSame, err := match.OfOneRun(e.ctx, graph, heap); isSame || err != nil {
			return report.SameProgram, err
		}
	}
	if len(asked) == 0 {
		return report.UnknownProgram, nil
	}
	return report.OtherProgram, nil
}

func (e *examiner) judge() *result.WatchVerdict {
	replay := filepath.Join(e.timeline.Folder, replayFile)
	if _, err := os.Stat(replay); err != nil {
		replay = ""
	}
	judgement := e.timeline.Judge(e)
	verdict := result.NewWatchVerdict(e.timeline, judgement, e.read, replay)
	verdict.Notes = append(verdict.Notes, e.notes...)
	if e.ctx.Err() != nil {
		verdict.Notes = append(verdict.Notes, "The reading of the snapshots was interrupted.")
	}
	return verdict
}

// ShowsWork implements watch.Examiner.
func (e *examiner) ShowsWork(shot watch.Shot) bool {
	if e.read.NoStack {
		return false
	}
	graph := e.open(&shot)
	return graph != nil && compare.RunsApp(graph)
}

// Examine implements watch.Examiner.
func (e *examiner) Examine(shot watch.Shot, earlier *watch.Shot) *watch.Contents {
	baseline := e.open(earlier)
	graph := e.open(&shot)
	if graph == nil {
		return nil
	}
	if shot.OfSpike > 0 {
		e.read.NoStack = graph.Info().NoStack
	}
	sources, err := e.call.sourcesOf(&snapshot{graph: graph})
	if err != nil {
		e.call.hint(err.Error())
	}
	moment, err := compare.ExplainMoment(e.ctx, baseline, e.call.readerOf(&snapshot{graph: graph}), sources)
	if err != nil {
		e.noteMissing(shot.File, err)
		return nil
	}
	explained := &result.Moment{
		Snapshot: e.read.Names[shot.File], Millis: shot.Millis, Heap: shot.Heap, HeapBytes: shot.HeapBytes, Live: moment.Live, Garbage: moment.Garbage,
		Added: moment.Added, Holders: moment.Holders, Rest: moment.Rest, Suspects: withQueries(moment.Suspects, findings.DefaultMinBytes),
		UnownedExternalBytes: moment.UnownedExternalBytes, UnownedExternalDelta: moment.UnownedExternalDelta, NewBlobs: moment.NewBlobs,
	}
	if moment.IsCompared {
		explained.Since = &result.Since{Snapshot: e.read.Names[earlier.File], Millis: earlier.Millis, IsStart: earlier.OfSpike == 0 && earlier.Name != watch.Peak}
	}
	native := max(0, moment.UnownedExternalDelta)
	contents := &watch.Contents{
		Shot: shot, Live: moment.Live.Bytes, Garbage: moment.Garbage.Bytes, IsCompared: moment.IsCompared,
		New: moment.Added.Bytes + native, Net: moment.LiveGrowth + native,
	}
	e.read.Moments[contents] = explained
	return contents
}
