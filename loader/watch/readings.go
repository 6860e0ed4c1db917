package watch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	pollInterval = 100 * time.Millisecond
	// A sample that differs little from the last is written only after heartbeat.
	heartbeat = time.Second
)

type reading struct {
	target.Reading
	asked time.Time
	err   error
}

// startPolling measures a program in the background, until ctx ends or stop has returned.
func startPolling(ctx context.Context, live target.Target) (_ <-chan reading, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	readings := make(chan reading)
	var poller sync.WaitGroup
	poller.Go(func() { poll(ctx, live, readings) })
	return readings, func() {
		cancel()
		poller.Wait()
	}
}

// poll sends a reading at every interval, until ctx ends.
func poll(ctx context.Context, live target.Target, readings chan<- reading) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		next := reading{asked: time.Now()}
		next.Reading, next.err = live.Sample(ctx)
		select {
		case readings <- next:
		case <-ctx.Done():
			return
		}
	}
}

// inRange keeps a figure that makes no sense from overflowing the sums.
func inRange(n int64) int64 { return min(max(n, 0), maxFigure/4) }

func levelOf(usage target.Usage) int64 { return inRange(usage.Used) + inRange(usage.External) }

func sampleOf(reading target.Reading) Sample {
	s := Sample{RSS: inRange(reading.RSS), Collections: inRange(reading.Collections), FullCollections: inRange(reading.FullCollections)}
	for _, usage := range reading.Heaps {
		s.Used = inRange(s.Used + inRange(usage.Used))
		s.Capacity = inRange(s.Capacity + inRange(usage.Capacity))
		s.External = inRange(s.External + inRange(usage.External))
	}
	return s
}

// isSound reports whether a reading has figures, and notes what it means if it has none.
func (r *recorder) isSound(ctx context.Context, next reading) bool {
	switch err := next.err; {
	case err == nil:
		return true
	case r.isHeldUp(next):
		r.warn("the heap cannot be measured for now: " + err.Error())
	case errors.Is(err, target.ErrExited):
		r.signals.Exited.Raise()
		r.gone = true
	case errors.Is(err, target.ErrClosed):
		r.gone = true
	case ctx.Err() != nil, errors.Is(err, target.ErrBusy), errors.Is(err, target.ErrSilent) && r.taken != nil:
		// The snapshot that is being taken has a timeout of its own.
	default:
		r.fault = err
	}
	return false
}

// isHeldUp reports whether a reading waits behind a call of the program's.
func (r *recorder) isHeldUp(next reading) bool {
	return errors.Is(next.err, target.ErrBusy) && r.taken == nil
}

func (r *recorder) onReading(ctx context.Context, next reading) {
	if r.isSound(ctx, next) {
		r.observe(next)
	} else if !r.isHeldUp(next) {
		return
	}
	switch {
	case !r.endingSince.IsZero() && next.asked.After(r.endingSince) && !r.awaitsCall(next):
		r.endingSince = time.Time{}
		r.orderLast()
	case r.ending == "" && r.taken == nil && len(r.queue) == 0:
		r.orderDue()
	}
}

// awaitsCall reports whether a watch that is ending should first see a synchronous call through,
// whose samples it would else lose. After an interrupt, or with a pause to stop the call, it does not wait.
func (r *recorder) awaitsCall(next reading) bool {
	isPending := next.OwesStall || next.InCall && !r.options.MayPause
	return isPending && r.ending != EndedByInterrupt && time.Since(r.endingSince) < r.options.Timeout
}

func (r *recorder) observe(next reading) {
	now := r.now()
	r.noteSample(next)
	// What the last snapshots do to the heap is not the program's doing. But one of V8
	// adds nothing to it, and may have to wait for a call that does.
	risesOn := r.timeline.IsV8() && r.latest.Level() > r.heaps[0].now().level
	if r.ending == "" || !r.endingSince.IsZero() || risesOn {
		r.followHeaps(now, next)
	}
}

// noteSample writes a reading into the timeline, if it has any news.
func (r *recorder) noteSample(next reading) {
	sample := sampleOf(next.Reading)
	hasCollected := sample.Collections > 0
	sample.Collections += r.latest.Collections
	sample.FullCollections += r.latest.FullCollections
	previous := r.latest
	r.latest = Point{r.now().Milliseconds(), sample}
	level := sample.Level()
	hasMoved := distance(level, r.written.Level()) > level/200
	if hasMoved || hasCollected || r.latest.Millis-r.written.Millis >= heartbeat.Milliseconds() {
		r.writeFoot(previous)
		r.writeSample()
	}
}

// writeFoot writes the last sample of a calm time before a jump, so that the chart shows when that began.
func (r *recorder) writeFoot(previous Point) {
	if previous.Millis > r.written.Millis && r.latest.Level()-previous.Level() >= r.timeline.SpikeBytes/4 {
		r.emit(Event{Kind: KindSample, Millis: previous.Millis, Sample: &previous.Sample})
	}
}

func (r *recorder) writeSample() {
	sample := r.latest.Sample
	r.emit(Event{Kind: KindSample, Millis: r.latest.Millis, Sample: &sample})
	r.latest.Collections = 0
	r.latest.FullCollections = 0
	r.written = r.latest
}
