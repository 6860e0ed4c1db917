package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	maxMarks = 10_000
	maxLabel = 200
	// maxWaitingWarnings is how many of the target's warnings can wait their turn.
	maxWaitingWarnings = 16
)

// recorder is the state of a watch. Only the goroutine of record touches it,
// apart from what is atomic or a channel.
type recorder struct {
	options Options
	// program is nil unless the watch started it. tool is set instead if that was left to Flutter's tool.
	program, tool *program
	target        target.Target
	signals       *target.Signals
	folder        *folder
	timeline      *Timeline
	started       time.Time

	// heaps has the main one first, and spikes each at its number less one.
	heaps  []*heap
	spikes []*spike
	// latest has the collections since written, the last sample in the timeline.
	latest, written Point

	// queue is the snapshots that wait for the one being taken, which reports to taken.
	queue          []order
	taken          chan attempt
	cancelSnapshot context.CancelFunc
	// released is when the last one let the program go.
	released time.Time
	// requested counts those that the user and the program asked for.
	requested      int
	requestedBytes int64
	// spentOnLower is how long the program was stopped for spikes that set no record.
	spentOnLower time.Duration
	profiler     profiler

	warnings chan string
	warned   map[string]bool

	// stallCheck ticks after an interrupt. The watch gives up its last snapshot if no
	// bytes of it have come since the tick before, which advanced tells.
	stallCheck <-chan time.Time
	advanced   atomic.Bool

	// ending is set once the watch only waits for a last reading and its last snapshots.
	// endingSince is zero again when that reading has come.
	ending      Ending
	endingSince time.Time
	message     string
	fault       error
	// atExit says that the program waits after its last line, and gone that it is no more.
	atExit, gone bool
}

func newRecorder(options Options) *recorder {
	return &recorder{options: options, timeline: newTimeline(), warned: map[string]bool{}, warnings: make(chan string, maxWaitingWarnings)}
}

func (r *recorder) now() time.Duration { return time.Since(r.started) }

var errCannotTrace = errors.New("--trace is for the Dart VM; in V8 all allocations are sampled without it")

// run closes the target. The watch has begun if it leaves r.folder set.
func (r *recorder) run(ctx context.Context, live target.Target) (err error) {
	r.target = live
	defer func() { _ = live.Close() }() // a watch that has begun has closed it already, and told of a failure
	if len(r.options.Trace) > 0 && live.Runtime() != target.Dart {
		return errCannotTrace
	}
	if r.signals, err = live.Follow(ctx); err != nil {
		return err
	}
	first, err := live.Sample(ctx)
	if err != nil {
		return err
	}
	if r.folder, err = openFolder(r.options.Folder); err != nil {
		return err
	}
	defer r.folder.close()
	r.begin(first)
	r.record(ctx)
	r.conclude(ctx)
	return r.fault
}

func (r *recorder) begin(first target.Reading) {
	r.beginTimeline(first)
	for _, usage := range first.Heaps {
		h := r.addHeap(usage, moment{level: levelOf(usage)})
		r.queue = append(r.queue, order{name: r.nameFor(Before, h), heap: h})
	}
}

func (r *recorder) beginTimeline(first target.Reading) {
	r.started = time.Now()
	threshold := r.options.Spike
	if threshold <= 0 {
		threshold = defaultThreshold(sampleOf(first).Level())
	}
	r.emit(Event{Kind: KindStart, Start: &Start{
		Version: Version, Time: r.started.UTC().Truncate(time.Millisecond),
		Isolate: r.target.Main().Name, Runtime: r.target.Runtime(), SpikeBytes: threshold, Launched: r.program != nil,
		IsHunt: r.options.inRounds,
	}})
	r.latest.Sample = sampleOf(first)
	r.writeSample()
}

func (r *recorder) record(ctx context.Context) {
	background, stop := context.WithCancel(ctx)
	defer stop()
	r.profiler.ctx = background
	readings, stopPolling := startPolling(ctx, r.target)
	r.loop(ctx, readings)
	stopPolling()

	if r.taken != nil {
		r.cancelSnapshot()
		r.endSnapshot(ctx, <-r.taken)
	}
	r.takePosts()
	r.noteLastSilence()
	if r.latest != r.written {
		r.writeSample()
	}
	for _, h := range r.heaps {
		r.endSpike(h)
	}
	r.awaitProfiles(stop)
	for len(r.warnings) > 0 {
		r.warn(<-r.warnings)
	}
}

// hasWork is true while a snapshot is on its way, which can arrive in full although the program has ended.
func (r *recorder) hasWork() bool {
	goesOn := r.ending == "" || !r.endingSince.IsZero() || len(r.queue) > 0
	return r.fault == nil && (r.taken != nil || !r.gone && goesOn)
}

func (r *recorder) loop(ctx context.Context, readings <-chan reading) {
	var timeUp <-chan time.Time
	if r.options.Duration > 0 {
		timeUp = time.After(r.options.Duration)
	}
	exited := r.signals.Exited.Raised
	atEnd := r.signals.AtEnd.Raised
	for r.hasWork() {
		if r.taken == nil && len(r.queue) > 0 {
			r.beginSnapshot(ctx)
			continue
		}
		select {
		case next := <-readings:
			r.onReading(ctx, next)
		case outcome := <-r.taken:
			r.endSnapshot(ctx, outcome)
		case outcome := <-r.profiler.done:
			r.endProfile(outcome)
		case post := <-r.signals.Posts:
			r.onPost(post)
		case message := <-r.warnings:
			r.warn(message)
		case request := <-r.options.Requests:
			r.serve(request)
		case <-timeUp:
			r.finish(EndedByTime, "The time was up.")
		case <-atEnd:
			atEnd = nil
			// What it posted last came first, but waits in another queue.
			r.takePosts()
			r.atExit = true
			r.finish(EndedByExit, "The program reached its end.")
		case <-exited:
			exited = nil
			r.gone = true
		case <-r.stallCheck:
			if !r.advanced.Swap(false) {
				r.ending = EndedByInterrupt
				r.message = "The watch was interrupted, and the app did not send a last snapshot."
				return
			}
		case <-ctx.Done():
			r.ending = EndedByInterrupt
			r.message = "The watch was interrupted, and did not wait for a last snapshot."
			return
		}
	}
}

func (r *recorder) emit(e Event) {
	if e.Kind != KindStart && e.Kind != KindSample && e.Kind != KindSnapshot {
		e.Millis = r.now().Milliseconds()
	}
	r.timeline.add(e)
	r.fault = cmp.Or(r.fault, r.folder.append(e))
	if r.options.OnEvent != nil {
		r.fault = cmp.Or(r.fault, r.options.OnEvent(e, r.timeline))
	}
}

// warn says a thing once.
func (r *recorder) warn(message string) {
	if !r.warned[message] {
		r.warned[message] = true
		r.emit(Event{Kind: KindWarning, Message: vmservice.Hide(message)})
	}
}

// warnLater is warn for other goroutines.
func (r *recorder) warnLater(message string) {
	select {
	case r.warnings <- message:
	default:
	}
}

func (r *recorder) serve(request Request) {
	switch request {
	case TakeSnapshot:
		r.request("manual", r.heaps[0])
	case AddMark:
		r.mark("")
	case HotReload:
		r.tool.press('r')
	case Quit:
		r.finish(EndedByUser, "You ended the watch.")
	case Interrupt:
		r.finish(EndedByInterrupt, "The watch was interrupted.")
		r.warn("taking a last snapshot; Ctrl-C again goes without it")
		r.advanced.Store(false)
		r.stallCheck = time.Tick(r.stallTimeout())
	}
}

func (r *recorder) takePosts() {
	for len(r.signals.Posts) > 0 {
		r.onPost(<-r.signals.Posts)
	}
}

func (r *recorder) onPost(post target.Post) {
	text := words.Clip(vmservice.Hide(post.Text), maxLabel)
	switch post.Kind {
	case target.Mark:
		r.mark(text)
	case target.Snapshot:
		r.request(text, cmp.Or(r.heapWithID(post.HeapID), r.heaps[0]))
	case target.RoundEnd:
		r.mark("round")
	default:
		r.warn("the program posted an event that is neither heapsh.mark nor heapsh.snapshot nor heapsh.round; check its spelling")
	}
}

func (r *recorder) mark(label string) {
	if len(r.timeline.Marks) == maxMarks {
		r.warn(fmt.Sprintf("there are %s marks, so further ones are left out", words.Number(maxMarks)))
		return
	}
	r.emit(Event{Kind: KindMark, Label: cmp.Or(label, "mark "+strconv.Itoa(len(r.timeline.Marks)+1))})
}

// finish waits for one more reading, because a program can spike and end between two polls.
func (r *recorder) finish(ending Ending, message string) {
	if r.ending == "" {
		r.ending = ending
		r.endingSince = time.Now()
		r.message = message
	}
}
