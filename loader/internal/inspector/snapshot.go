package inspector

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/snapfile"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// checkInterval is how often a snapshot that is on its way is looked after.
const checkInterval = 50 * time.Millisecond

// resamplingPatience is enough for V8 to free a large snapshot. A longer wait means that the program is in a call.
const resamplingPatience = 3 * time.Second

// briefTask is longer than a frame or a timer of an idle tab takes.
const briefTask = time.Second

// Capture implements target.Target. V8 always collects the garbage first.
func (t *Target) Capture(ctx context.Context, _ target.Heap, path string, options target.CaptureOptions) (target.Capture, error) {
	var taken target.Capture
	err := snapfile.Write(path, options.Out, func(out io.Writer) (err error) {
		taken, err = t.transfer(ctx, out, options)
		return err
	})
	if t.signals.AtEnd.IsRaised() && !t.isFollowed.Load() {
		t.leave()
	}
	switch {
	case !errors.Is(err, target.ErrClosed):
	case !t.receiver.hasBegun() && !t.pauser.isAllowed:
		err = fmt.Errorf("%w before the snapshot began, and no file was written. If it ran out of memory within one script, "+
			"try again with --pause, which looks at that script while it runs", err)
	default:
		err = fmt.Errorf("%w in mid-snapshot, after %s, and no file was written. It has ended, or ran out of memory: "+
			"V8 needs 25 to 150 times the heap for a snapshot, so take it earlier or give the program more", err, words.Bytes(taken.Bytes))
	}
	return taken, err
}

func (t *Target) transfer(ctx context.Context, out io.Writer, options target.CaptureOptions) (taken target.Capture, err error) {
	r := &t.receiver
	asked := time.Now()
	if r.abandoned != nil {
		if _, err := r.abandoned.await(ctx, t.options.Timeout); errors.Is(err, target.ErrBusy) || ctx.Err() != nil {
			return taken, err
		}
		r.abandoned = nil
	}
	if !options.Hurry && !options.OnlyPause {
		t.findDartNames(ctx)
		asked = time.Now()
	}
	paused := t.pauser.hold(ctx)
	// A tab that runs again may not answer for long, so all is asked for within the pause.
	defer t.pauser.release()
	isWanted := len(paused) == 0 || options.OnPause == nil || options.OnPause(t.describePause(ctx, paused))
	if !isWanted || options.OnlyPause {
		return taken, target.ErrSpared
	}
	isRunning, err := t.awaitTurn(ctx, options.Hurry)
	if err != nil {
		return taken, err
	}
	began := time.Now()
	// V8 goes on counting until a snapshot is taken, or its heap profiler is turned off.
	defer func() {
		if t.census.isCounting {
			t.forgetIDs(ctx)
		}
	}()
	heap, err := t.weigh(ctx, options, isRunning)
	// V8 cannot count in a pause. A tab that was only in a brief task can be counted after that.
	if errors.Is(err, target.ErrTooDear) && !options.Hurry && t.entry.isTab() && t.pauser.isHolding() {
		t.pauser.release()
		if t.answersWithin(ctx, briefTask) {
			heap, err = t.weigh(ctx, options, true)
		}
	}
	// The program ran on while V8 counted, and its heap may have grown or fallen.
	if err == nil && t.census.isCounting {
		heap, err = t.weigh(ctx, options, false)
	}
	taken.HeapBytes = heap.Used + heap.External
	if err != nil {
		return taken, err
	}
	weighing := time.Since(began)
	t.pauser.dropHandles()
	// Its reply also marks the moment at which V8 gets round to the snapshot.
	isolate, err := call(ctx, t.session, runtime.GetIsolateID, cdp.Empty{})
	if err != nil {
		return taken, err
	}
	r.begin(out, options, v8.Stamp{Run: isolate.ID, Numbering: t.numbering, Names: t.dartNames, Taken: time.Now().UTC(), Ran: t.coverage.ran()})
	err = t.awaitSnapshot(ctx, t.requestUnsampled(ctx))
	// While V8 keeps track of ids, code that allocates runs up to five times slower.
	if t.isFollowed.Load() {
		t.forgetIDs(ctx)
	}
	if t.sampler != nil && t.entry.isTab() {
		// A tab puts a click before these calls, so the snapshot is not over until V8 samples again.
		// Nor is the wait for them a stall of the program's, which would call for a cut.
		t.answersWithin(ctx, resamplingPatience)
	}
	bytes, objects, worked := r.end()
	t.noteCensus(objects, heap.Used)
	taken.Bytes = bytes
	taken.Delay = max(0, worked.From.Sub(asked)-weighing)
	taken.Stopped = worked.To.Sub(asked) - taken.Delay
	if err == nil && bytes == 0 {
		err = fmt.Errorf("%w: it sent an empty snapshot", errGarbled)
	}
	return taken, err
}

// answersWithin waits for V8 to be through with all earlier calls, and reports whether it was in time.
func (t *Target) answersWithin(ctx context.Context, patience time.Duration) bool {
	_, err := send(t.session, plain(ping), cdp.Empty{}).await(ctx, patience)
	return err == nil
}

// forgetIDs has V8 drop the ids of objects, so that the next snapshot numbers them anew.
func (t *Target) forgetIDs(ctx context.Context) {
	t.numbering = rand.Text()
	t.census.isCounting = false
	if t.sampler == nil {
		t.session.tell("HeapProfiler.disable")
	} else {
		t.sampler.resetHeapProfiler(ctx)
	}
}

// awaitTurn returns when V8 would take a snapshot at once, so that what is measured next is the heap
// that it would have. isRunning says that the program goes from task to task.
func (t *Target) awaitTurn(ctx context.Context, isUrgent bool) (isRunning bool, _ error) {
	if t.pauser.isHolding() || t.signals.AtEnd.IsRaised() {
		return false, nil
	}
	if t.entry.isTab() || t.pauser.isAllowed {
		// A tab answers only between two tasks, and a Node that did not pause is idle.
		return true, t.session.do(ctx, ping)
	}
	mayInterrupt := t.snapshotsInterrupt(ctx)
	if mayInterrupt && isUrgent {
		return false, nil
	}
	// Node answers in the middle of a script, but collects only between two tasks.
	collected := send(t.session, plain("HeapProfiler.collectGarbage"), cdp.Empty{})
	for deadline := time.Now().Add(t.options.Timeout); ; {
		_, err := collected.await(ctx, 10*checkInterval)
		if !errors.Is(err, target.ErrBusy) || time.Now().After(deadline) {
			return true, err
		}
		if mayInterrupt || t.signals.AtEnd.IsRaised() {
			return false, nil
		}
	}
}

// snapshotsInterrupt is true of Node 20 and older, whose V8 takes one in the middle of a script.
func (t *Target) snapshotsInterrupt(ctx context.Context) bool {
	version, _ := evaluate[string](ctx, t.session, "process.versions.v8")
	major, _, _ := strings.Cut(version, ".")
	number, err := strconv.Atoi(major)
	return err == nil && number < 12
}

// weigh collects the garbage, as the snapshot would. It measures what is left, and fails if a
// snapshot of that is of no use or too dear.
func (t *Target) weigh(ctx context.Context, options target.CaptureOptions, isRunning bool) (heap target.Usage, err error) {
	if t.sampler == nil {
		t.collectGarbage()
	} else if err := t.sampler.cut(ctx); err != nil {
		return heap, err
	}
	if heap, err = t.measureOnce(ctx); err != nil {
		return heap, err
	}
	switch {
	case heap.Used+heap.External < options.LeastBytes:
		return heap, target.ErrFallen
	case options.Force:
		return heap, nil
	}
	return heap, t.checkCost(ctx, heap.Used, options, isRunning)
}

// collectGarbage ends a profile, which is the one way to collect that also works in a pause. No sampler may be running.
func (t *Target) collectGarbage() {
	t.session.tell("HeapProfiler.startSampling")
	t.session.tell("HeapProfiler.stopSampling")
}

// request asks for a snapshot. Newer versions of V8 make that a task, and after its last
// line Node runs none. The end of a recording takes a snapshot at once, even if none was begun.
func (t *Target) request() *pendingCall[cdp.Empty] {
	if t.signals.AtEnd.IsRaised() || t.census.isCounting {
		t.census.isCounting = false
		return send(t.session, heapprofiler.StopTrackingHeapObjects, heapprofiler.StopTrackingHeapObjectsParams{ReportProgress: new(true)})
	}
	return send(t.session, heapprofiler.TakeHeapSnapshot, heapprofiler.TakeHeapSnapshotParams{ReportProgress: new(true)})
}

// requestUnsampled is request, with no samples of the CPU while V8 is at it.
func (t *Target) requestUnsampled(ctx context.Context) (request *pendingCall[cdp.Empty]) {
	if t.sampler == nil {
		return t.request()
	}
	t.sampler.withoutTicks(ctx, func() { request = t.request() })
	return request
}

func (t *Target) awaitSnapshot(ctx context.Context, request *pendingCall[cdp.Empty]) error {
	wasAtEnd := t.signals.AtEnd.IsRaised()
	for {
		_, err := request.await(ctx, checkInterval)
		// The program has ended before it got round to the task.
		if errors.Is(err, target.ErrBusy) && !wasAtEnd && t.signals.AtEnd.IsRaised() {
			wasAtEnd = true
			// An older V8 takes the snapshot before it answers a later call.
			if t.session.do(ctx, ping) == nil && !t.receiver.hasBegun() {
				request = t.request()
			}
		}
		silence, failure := t.receiver.state()
		isPending := errors.Is(err, target.ErrBusy) || err != nil && ctx.Err() != nil
		if isPending && failure == nil && ctx.Err() == nil && silence < t.options.Timeout {
			continue
		}
		if isPending {
			t.receiver.abandoned = request
		}
		if failure != nil {
			return failure
		}
		return err
	}
}
