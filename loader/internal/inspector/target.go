package inspector

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// Target is a Node process or a tab, reached through one session.
type Target struct {
	entry   Entry
	options target.Options
	session *session
	pauser  *pauser
	signals *target.Signals
	// isFollowed says that somebody will take a last snapshot, and close the target then.
	isFollowed atomic.Bool

	receiver receiver
	meter    meter
	sampler  *sampler
	sources  *sources
	// cpu is the sampler's, for the goroutine that reads events.
	cpu atomic.Pointer[cpuProfiler]
	// parsedScripts has a parsedScript for each id. A paused stack has those in place of URLs.
	parsedScripts sync.Map
	// These belong to whoever calls Capture. numbering stands for the ids that V8 gives objects now.
	numbering string
	census    census
	// dartNames is nil until a Dart program has been found, and empty if that has no map.
	dartNames *v8.DartNames
	coverage  coverage
	// timersAtBeginning is how many of Node's were running when the round began.
	timersAtBeginning int

	// stop ends what runs in the background.
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects to a program that Find has found.
func Open(ctx context.Context, entry Entry, options target.Options) (*Target, error) {
	s, err := connect(ctx, entry, options.Timeout)
	if err != nil {
		return nil, err
	}
	t := &Target{entry: entry, options: options, session: s, signals: target.NewSignals(), numbering: rand.Text(), stop: func() {}}
	t.sources = newSources(t)
	t.pauser = newPauser(s, options.MayPause || options.Started, entry.isTab())
	s.listen(t.onEvent)
	if entry.isTab() {
		s.tell("Inspector.enable")
		t.pauser.prepare()
	} else {
		send(s, notifyAtEnd, enabled{true})
	}
	return t, nil
}

type enabled struct {
	Enabled bool `json:"enabled"`
}

// notifyAtEnd makes Node say when the program is through. It then waits until all sessions have ended.
var notifyAtEnd = cdp.Command[enabled, cdp.Empty]{Method: "NodeRuntime.notifyWhenWaitingForDisconnect"}

func (t *Target) onEvent(event message) {
	switch event.Method {
	case "HeapProfiler.addHeapSnapshotChunk", "HeapProfiler.reportHeapSnapshotProgress":
		t.receiver.take(event.Params.Chunk, t.session.LastReply())
	case "HeapProfiler.heapStatsUpdate":
		t.census.onCount(event.Params.Statistics)
	case "Profiler.consoleProfileFinished":
		if cpu := t.cpu.Load(); cpu != nil && event.Params.Title == bridgeTitle && event.Params.Profile != nil {
			cpu.onBridge(event.Params.Profile)
		}
	case "Debugger.paused":
		t.pauser.onPaused(event.Params.CallFrames)
		if event.Params.Reason == "OOM" {
			t.options.Warn("V8 has paused the program just before it runs out of memory; it goes on, and so will crash, when heapsh is done")
		}
	case "Debugger.scriptParsed":
		t.parsedScripts.Store(event.Params.ScriptID, parsedScript{event.Params.URL, event.Params.StartLine, event.Params.Length})
	case "Debugger.resumed":
		t.pauser.onResumed()
	case "NodeWorker.attachedToWorker":
		t.releaseWorker(event.Params.Session)
	case "NodeRuntime.waitingForDebugger":
		t.options.Warn("the program waits for a debugger before its first line, and heapsh is none; start Node with --inspect, or: heapsh watch --out DIR -- node app.js")
	case "NodeRuntime.waitingForDisconnect":
		t.signals.AtEnd.Raise()
		if !t.isFollowed.Load() && !t.receiver.isActive() {
			t.session.HangUp()
		}
	}
}

// Runtime implements target.Target.
func (t *Target) Runtime() target.Runtime {
	if t.entry.isTab() {
		return target.Chrome
	}
	return target.Node
}

// Main implements target.Target.
func (t *Target) Main() target.Heap { return target.Heap{ID: "main", Name: t.entry.name()} }

// Follow implements target.Target.
func (t *Target) Follow(ctx context.Context) (_ *target.Signals, err error) {
	t.isFollowed.Store(true)
	if err := t.sources.readGivenMap(); err != nil {
		return nil, err
	}
	if t.options.Started {
		if err := t.reachFirstLine(ctx); err != nil {
			return nil, err
		}
	}
	if !t.options.Started && !t.entry.isTab() {
		t.session.tell("NodeRuntime.enable")
	}
	// What counts as a spike goes by the first reading, which earlier garbage must not raise.
	t.collectGarbage()
	t.meter = meter{session: t.session, pauser: t.pauser, isTab: t.entry.isTab()}
	if err := t.meter.prepare(ctx); err != nil {
		return nil, err
	}
	if t.options.InRounds {
		return t.signals, nil
	}
	t.sampler = newSampler(t.session, &t.receiver, t.entry.isTab(), t.options.Warn)
	t.cpu.Store(t.sampler.cpu)
	sampling, stop := context.WithCancel(context.WithoutCancel(ctx))
	t.stop = stop
	t.background.Go(func() { t.sampler.run(sampling) })
	return t.signals, nil
}

// Sample implements target.Target.
func (t *Target) Sample(ctx context.Context) (target.Reading, error) {
	usage, rss, err := t.meter.measure(ctx)
	if err != nil {
		return target.Reading{}, err
	}
	usage.Heap = t.Main()
	reading := target.Reading{Heaps: []target.Usage{usage}, RSS: rss, InCall: t.meter.unanswered != nil}
	if t.sampler != nil {
		t.sampler.observe(&reading, t.meter.waited)
	}
	return reading, nil
}

// Trace implements target.Target.
func (t *Target) Trace(context.Context, []string, []target.Class) error {
	return errors.New("V8 cannot trace a class")
}

// Resume implements target.Target.
func (t *Target) Resume(ctx context.Context) error {
	if t.signals.AtEnd.IsRaised() {
		t.leave()
		return nil
	}
	t.pauser.onResumed()
	return t.session.do(ctx, "Debugger.disable")
}

// Reconnect implements target.Target. Nothing takes over an inspector's port.
func (t *Target) Reconnect(context.Context) bool { return !t.session.isClosed() }

// lastReplyWait is how long a Node that is busy can hold up the end of a session.
const lastReplyWait = time.Second

// leave hangs up once all calls have been answered. Node 20 can crash if it has replies for a client that is gone.
func (t *Target) leave() {
	t.stop()
	t.background.Wait()
	if !t.entry.isTab() && !t.session.isClosed() {
		t.answersWithin(context.Background(), lastReplyWait)
	}
	t.session.HangUp()
}

// Close implements target.Target.
func (t *Target) Close() error {
	t.leave()
	<-t.session.Closed()
	return nil
}
