package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// A sample that differs little from the last is written only after heartbeat.
	heartbeat = time.Second
	maxMarks  = 10_000
	maxLabel  = 200
)

// recorder is the state of a watch. Only the goroutine of record touches it,
// apart from what is atomic.
type recorder struct {
	options  Options
	program  *program
	vm       *connection
	folder   *folder
	timeline *Timeline
	trigger  *trigger
	started  time.Time

	// latest has the collections since written, the last sample in the timeline.
	latest, written Point
	// queue is the snapshots that wait for the one being taken, which reports to taken.
	queue          []string
	taken          chan attempt
	cancelSnapshot context.CancelFunc
	requested      int
	warned         map[string]bool

	// stallCheck ticks after an interrupt. The watch gives up its last snapshot if no
	// bytes of it have come since the tick before, which advanced tells.
	stallCheck <-chan time.Time
	advanced   atomic.Bool

	// ending is set once the watch only waits for its last snapshots.
	ending  Ending
	message string
	fault   error
	// atExit says that the isolate is paused after its last line, and gone that it is no more.
	atExit, gone bool
}

func (r *recorder) now() time.Duration { return time.Since(r.started) }

func (r *recorder) record(ctx context.Context, first Sample) error {
	r.started = time.Now()
	r.trigger = newTrigger(r.options.Spike, first.Level())
	r.emit(Event{Kind: KindStart, Start: &Start{
		Version: Version, Time: r.started.UTC().Truncate(time.Millisecond), Isolate: r.vm.isolate.Name, SpikeBytes: r.trigger.spike,
	}})
	r.latest.Sample = first
	r.writeSample()
	r.queue = []string{Before}

	polling, stopPolling := context.WithCancel(ctx)
	var poller sync.WaitGroup
	readings := make(chan reading)
	poller.Go(func() { r.vm.poll(polling, readings) })
	poller.Go(func() { r.vm.throttle(polling) })
	r.loop(ctx, readings)
	stopPolling()
	poller.Wait()

	if r.taken != nil {
		r.cancelSnapshot()
		r.endSnapshot(ctx, <-r.taken)
	}
	for len(r.vm.posted) > 0 {
		r.onPosted(<-r.vm.posted)
	}
	if r.latest != r.written {
		r.writeSample()
	}
	r.conclude(ctx)
	return r.fault
}

func (r *recorder) loop(ctx context.Context, readings <-chan reading) {
	var timeUp <-chan time.Time
	if r.options.Duration > 0 {
		timeUp = time.After(r.options.Duration)
	}
	exited := r.vm.exited
	// A snapshot that is on its way when the program ends can still arrive in full.
	for r.fault == nil && (r.taken != nil || !r.gone && (r.ending == "" || len(r.queue) > 0)) {
		if r.taken == nil && len(r.queue) > 0 {
			r.beginSnapshot(ctx)
			continue
		}
		select {
		case next := <-readings:
			r.observe(ctx, next)
		case outcome := <-r.taken:
			r.endSnapshot(ctx, outcome)
		case e := <-r.vm.posted:
			r.onPosted(e)
		case e := <-r.vm.paused:
			r.onPause(ctx, e)
		case request := <-r.options.Requests:
			r.serve(request)
		case <-timeUp:
			r.finish(EndedByTime, "The time was up.")
		case <-exited:
			r.gone = true
			exited = nil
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
	if e.Kind == KindMark || e.Kind == KindWarning || e.Kind == KindEnd {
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
		r.emit(Event{Kind: KindWarning, Message: message})
	}
}

func (r *recorder) observe(ctx context.Context, next reading) {
	switch {
	case next.err == nil:
	case errors.Is(next.err, vmservice.ErrClosed) || errors.Is(next.err, vmservice.ErrExited):
		r.gone = true
		if errors.Is(next.err, vmservice.ErrExited) {
			r.vm.noteExit()
		}
		return
	case ctx.Err() != nil, errors.Is(next.err, vmservice.ErrSilent) && r.taken != nil:
		// The snapshot that is being taken has a timeout of its own.
		return
	default:
		r.fault = next.err
		return
	}
	now := r.now()
	level := next.Level()
	next.Collections += r.latest.Collections
	next.FullCollections += r.latest.FullCollections
	r.latest = Point{now.Milliseconds(), next.Sample}
	if distance(level, r.written.Level()) > level/200 || next.Collections > 0 || r.latest.Millis-r.written.Millis >= heartbeat.Milliseconds() {
		r.writeSample()
	}
	r.trigger.observe(now, level, r.taken != nil)
	if r.taken == nil && r.ending == "" {
		if name := r.trigger.due(now, level); name != "" {
			r.queue = append(r.queue, name)
		}
	}
}

func (r *recorder) writeSample() {
	sample := r.latest.Sample
	r.emit(Event{Kind: KindSample, Millis: r.latest.Millis, Sample: &sample})
	r.latest.Collections = 0
	r.latest.FullCollections = 0
	r.written = r.latest
}

func (r *recorder) serve(request Request) {
	switch request {
	case TakeSnapshot:
		r.request("manual")
	case AddMark:
		r.mark("")
	case Quit:
		r.finish(EndedByUser, "You ended the watch.")
	case Interrupt:
		r.finish(EndedByInterrupt, "The watch was interrupted.")
		r.warn("taking a last snapshot; Ctrl-C again goes without it")
		r.advanced.Store(false)
		r.stallCheck = time.Tick(r.stallTimeout())
	}
}

// onPosted acts on an event that the program posted.
func (r *recorder) onPosted(e vmservice.Event) {
	var data struct{ Label, Name json.RawMessage }
	_ = json.Unmarshal(e.ExtensionData, &data) // what is missing gets a default
	text := func(value json.RawMessage) (s string) {
		if json.Unmarshal(value, &s) != nil {
			s = string(value)
		}
		return words.Clip(vmservice.Hide(s), maxLabel)
	}
	switch e.ExtensionKind {
	case "heapsh.mark":
		r.mark(text(data.Label))
	case "heapsh.snapshot":
		r.request(text(data.Name))
	default:
		r.warn("the program posted an event that is neither heapsh.mark nor heapsh.snapshot; check its spelling")
	}
}

func (r *recorder) mark(label string) {
	if len(r.timeline.Marks) == maxMarks {
		r.warn(fmt.Sprintf("there are %s marks, so further ones are left out", words.Number(maxMarks)))
		return
	}
	r.emit(Event{Kind: KindMark, Label: cmp.Or(label, "mark "+strconv.Itoa(len(r.timeline.Marks)+1))})
}

// onPause resumes only in a program that the watch started: any other is its debugger's.
func (r *recorder) onPause(ctx context.Context, e vmservice.Event) {
	switch {
	case e.Kind == "PauseExit" && e.Isolate.ID == r.vm.isolate.ID:
		// What it posted last came first, but waits in another queue.
		for len(r.vm.posted) > 0 {
			r.onPosted(<-r.vm.posted)
		}
		r.atExit = true
		r.finish(EndedByExit, "The program reached its end.")
	case r.program != nil && (e.Kind != "PauseStart" || e.Isolate.ID != r.vm.isolate.ID):
		_ = r.vm.client.Load().Resume(ctx, e.Isolate) // if the VM is in trouble, the next poll reports it
	}
}

// finish queues the last snapshots. The earlier one after the peak is replaced,
// because objects can have been let go without the level showing it.
func (r *recorder) finish(ending Ending, message string) {
	if r.ending == "" {
		r.ending = ending
		r.message = message
		r.queue = append(r.queue, After)
	}
}
