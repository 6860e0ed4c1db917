package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// order is a snapshot that is to be taken.
type order struct {
	name string
	heap *heap
	// spike is the one that called for it, if any, and isLower says that it sets no record.
	spike   *spike
	isLower bool
	// isRequested says that the user or the program asked for it.
	isRequested bool
	// leastLevel is what V8 must have left after a collection, for the snapshot to be taken.
	leastLevel int64
	// isLook says that V8 is only to be paused, for a look at its stack.
	isLook bool
}

// attempt is how the taking of a snapshot went.
type attempt struct {
	order
	target.Capture
	asked time.Duration
	err   error
	// traceErr is why tracing did not begin after the first snapshot.
	traceErr error
	// pause is nil unless V8 was paused in a spike.
	pause *target.Pause
}

// request queues a snapshot that the user or the program asked for.
func (r *recorder) request(wantedName string, h *heap) {
	switch limit := r.options.MaxRequested; {
	case r.ending != "" || r.gone:
		r.warn("a snapshot was asked for too late, when the watch was ending")
	case limit >= 0 && r.requested >= limit:
		r.warn(fmt.Sprintf("more than %s asked for, so further ones are not taken; raise --max-snapshots", words.Count(int64(limit), "snapshot")))
	default:
		r.requested++
		r.queue = append(r.queue, order{name: r.folder.claim(wantedName), heap: h, isRequested: true})
	}
}

// stallTimeout is how long a snapshot may send nothing, to judge by the earlier ones.
func (r *recorder) stallTimeout() time.Duration {
	var longest int64
	for _, shot := range r.timeline.Snapshots {
		longest = max(longest, shot.StoppedMillis)
	}
	return 3 * (time.Second + time.Duration(longest)*time.Millisecond)
}

// beginSnapshot starts on the first snapshot of the queue.
func (r *recorder) beginSnapshot(ctx context.Context) {
	next := r.queue[0]
	r.queue = r.queue[1:]
	path := r.folder.file(next.name + snapshotSuffix)
	if next.spike != nil {
		path = r.folder.file(candidateFile)
	}
	if !next.isLook {
		r.makeRoom(next)
	}
	room := r.room(next)
	progress := func(name string, bytes int64) {
		if r.options.OnProgress != nil {
			r.options.OnProgress(name, bytes)
		}
	}
	ctx, r.cancelSnapshot = context.WithCancel(ctx)
	outcome := attempt{order: next, asked: r.now(), err: target.ErrTooLarge}
	taken := make(chan attempt, 1)
	r.taken = taken
	heap := next.heap.Heap
	options := r.captureOptions(next, func(pause target.Pause) { outcome.pause = &pause })
	options.MaxBytes = room
	options.Progress = func(done int64) {
		r.advanced.Store(true)
		progress(next.name, done)
	}
	go func() {
		if room > 0 || next.isLook {
			progress(next.name, 0)
			outcome.Capture, outcome.err = r.target.Capture(ctx, heap, path, options)
			progress("", 0)
		}
		if next.name == Before && outcome.err == nil {
			outcome.traceErr = r.beginTracing(ctx, path)
		}
		taken <- outcome
	}()
}

// mostObjectsAgain is about eight seconds of V8's work. A spike that has a snapshot gets no larger one than that.
const mostObjectsAgain = 2_000_000

// warnOfCapture tells what went wrong beside a snapshot.
func (r *recorder) warnOfCapture(taken target.Capture) {
	if taken.Foreign > 0 {
		r.warn("another client, such as DevTools, took a snapshot at the same time; that one was left out, but it stopped the app too")
	}
	if taken.NotesFailure != nil {
		r.warn(taken.NotesFailure.Error())
	}
}

// captureOptions says when V8 is to be spared a snapshot. onPause is called while that is on its way.
func (r *recorder) captureOptions(next order, onPause func(target.Pause)) target.CaptureOptions {
	options := target.CaptureOptions{Force: r.options.Force, LeastBytes: next.leastLevel}
	if next.spike == nil {
		return options
	}
	options.Hurry = true
	options.OnlyPause = next.isLook
	if next.spike.hasSnapshot {
		options.MaxObjects = mostObjectsAgain
	}
	rise := next.spike.size()
	options.OnPause = func(pause target.Pause) bool {
		onPause(pause)
		return bytesAsJSONIn(pause, rise) == nil
	}
	return options
}

// beginTracing goes by a snapshot, because that knows what a pattern means.
func (r *recorder) beginTracing(ctx context.Context, snapshot string) error {
	if len(r.options.Trace) == 0 {
		return nil
	}
	if r.options.FindClasses == nil {
		return errors.New("nothing tells which classes the patterns to trace mean")
	}
	classes, err := r.options.FindClasses(ctx, snapshot)
	if err != nil {
		return err
	}
	return r.target.Trace(ctx, r.options.Trace, classes)
}

// endSnapshot records the snapshot that has just been taken, or why it was not.
func (r *recorder) endSnapshot(ctx context.Context, outcome attempt) {
	r.cancelSnapshot()
	r.taken = nil
	r.released = time.Now()
	r.warnOfCapture(outcome.Capture)
	if outcome.isLower {
		r.spentOnLower += outcome.Stopped
	}
	if outcome.pause != nil {
		outcome.spike.hasCause = bytesAsJSONIn(*outcome.pause, outcome.spike.size()) != nil
		r.emit(Event{Kind: KindPause, Pause: &Pause{OfSpike: outcome.spike.number, Pause: *outcome.pause}})
	}
	switch err := outcome.err; {
	case err == nil:
		r.store(outcome)
	case errors.Is(err, target.ErrFallen):
		outcome.heap.collected(r.now(), 0)
		r.noteFallen(outcome)
	case errors.Is(err, target.ErrSpared):
		outcome.spike.isTooLarge = outcome.spike.isTooLarge || !outcome.isLook
	case errors.Is(err, target.ErrTooDear):
		r.decline(outcome)
	case errors.Is(err, context.Canceled):
	case errors.Is(err, target.ErrTooLarge) && r.evict(outcome.order):
		r.queue = slices.Insert(r.queue, 0, outcome.order)
		return
	case errors.Is(err, target.ErrTooLarge):
		r.warn(fmt.Sprintf("the snapshot %s was given up: it does not fit within the %s for all snapshots; raise --max-disk", outcome.name, words.Bytes(r.options.MaxDisk)))
	case errors.Is(err, target.ErrBusy):
		r.warn(fmt.Sprintf("the snapshot %s was given up: %v", outcome.name, err))
	case errors.Is(err, target.ErrExited) && outcome.heap.label != "":
		r.warn(fmt.Sprintf("the isolate %s exited before the snapshot %s", outcome.heap.label, outcome.name))
	case errors.Is(err, target.ErrExited):
		r.gone = true
		r.signals.Exited.Raise()
	case errors.Is(err, target.ErrClosed) && r.endedWell():
		r.gone = true
		r.warn("the program ended while the snapshot " + outcome.name + " was on its way")
	case errors.Is(err, target.ErrClosed) && !r.warned[reconnected] && r.target.Reconnect(ctx):
		r.warn(reconnected)
		r.queue = slices.Insert(r.queue, 0, outcome.order)
		return
	case r.fault == nil:
		r.gone = errors.Is(err, target.ErrClosed)
		r.fault = fmt.Errorf("snapshot %s: %w", outcome.name, err)
	}
	if outcome.name == Before && r.fault == nil && !r.gone && ctx.Err() == nil {
		r.afterFirst(ctx, outcome)
	}
}

// noteFallen records that a spike's snapshot came too late.
func (r *recorder) noteFallen(outcome attempt) {
	if s := outcome.spike; s != nil {
		s.collectedBytes = inRange(outcome.HeapBytes)
		r.writeSpike(s)
	}
}

// decline warns once for each name, since the figures differ each time.
func (r *recorder) decline(outcome attempt) {
	if outcome.spike != nil {
		outcome.spike.isTooLarge = true
	}
	if lead := "the snapshot " + outcome.name + " was not taken, because "; !r.warned[lead] {
		r.warned[lead] = true
		r.warn(lead + outcome.err.Error())
	}
}

const reconnected = "the connection broke in mid-snapshot, as it does when a debugger attaches, so the snapshot is taken again"

// afterFirst lets a program begin that the watch started.
func (r *recorder) afterFirst(ctx context.Context, first attempt) {
	switch {
	case first.traceErr != nil && !errors.Is(first.traceErr, context.Canceled):
		r.fault = fmt.Errorf("--trace: %w", first.traceErr)
		return
	case first.err != nil && len(r.options.Trace) > 0:
		r.warn("nothing is traced, because --trace finds its classes in the snapshot " + Before)
	}
	if r.program == nil {
		return
	}
	// The program can end before the reply is out.
	err := r.target.Resume(ctx)
	r.gone = errors.Is(err, target.ErrClosed)
	if !r.gone && ctx.Err() == nil && !errors.Is(err, target.ErrBusy) {
		r.fault = err
	}
}
