package inspector

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	// V8's samples have no time, so the profile is cut into slices. But
	// each cut makes V8 collect all garbage. So one that nobody asks for comes only once the heap has
	// grown by cutBytes, after cutInterval or more, and so that the cuts take one part in cutShare of the time.
	cutBytes    = 8 << 20
	cutInterval = time.Second
	cutShare    = 100
	// A call that may have hidden a spike is worth more: one part in stallShare.
	stallShare = 10
	maxSlices  = 100
	// A program that takes longer than stallTime to answer is in a synchronous call.
	stallTime = 50 * time.Millisecond
	// The CPU's samples pile up in the program until they are fetched, so there is a cut after longestSlice.
	longestSlice = 10 * time.Minute
)

// slice is what was allocated in a span of time.
type slice struct {
	target.Span
	tree *node
}

// sampler decides when to fetch from V8's two profilers, and keeps the recent slices.
type sampler struct {
	session  *session
	receiver *receiver
	warn     func(string)
	// due gets a signal for a cut, and stopped is raised when no more will come.
	due     chan struct{}
	stopped target.Flag
	// cutting is held while the profilers are fetched from, or begun anew.
	cutting sync.Mutex
	heap    heapProfiler
	cpu     *cpuProfiler

	mu     sync.Mutex
	slices []slice
	// sampled is all that was allocated up to the last cut.
	sampled allocated
	// upTo is the end of the last slice, cost how long its cut stopped the program, and
	// rate its bytes per second outside any stall.
	upTo      time.Time
	cost      time.Duration
	rate      float64
	isCutting bool
	// level is that of the last reading, and growth the sum of its rises since the last cut.
	// stalledGrowth is the part of that which came with a reading that had to wait.
	level, growth, stalledGrowth int64
	// unmeasured is a stall that waits for a cut to tell what it allocated.
	unmeasured target.Span
	// These are what no reading has told of yet.
	stalls    []target.Stall
	allocated int64
}

func newSampler(s *session, r *receiver, isTab bool, warn func(string)) *sampler {
	sampler := &sampler{session: s, receiver: r, warn: warn, due: make(chan struct{}, 1), stopped: target.NewFlag(), upTo: time.Now()}
	sampler.heap.session = s
	sampler.heap.start()
	sampler.cpu = startCPUProfiler(s, isTab)
	return sampler
}

// askForCut needs the lock.
func (s *sampler) askForCut() {
	if !s.isCutting {
		s.isCutting = true
		s.due <- struct{}{}
	}
}

// run cuts slices until ctx or the session ends.
func (s *sampler) run(ctx context.Context) {
	defer s.stopped.Raise()
	for {
		select {
		case <-s.due:
		case <-s.session.Closed():
			return
		case <-ctx.Done():
			return
		}
		err := s.cut(ctx)
		s.mu.Lock()
		s.isCutting = false
		s.mu.Unlock()
		if err != nil {
			if errors.Is(err, errGarbled) {
				s.warn("allocations are no longer sampled: " + err.Error())
			}
			return
		}
	}
}

// cut ends a slice, and so has V8 collect all garbage.
func (s *sampler) cut(ctx context.Context) error {
	s.cutting.Lock()
	defer s.cutting.Unlock()
	waited := target.Span{From: time.Now()}
	// Its reply marks the moment at which V8 gets round to the cut.
	marker := send(s.session, plain(ping), cdp.Empty{})
	var samples pendingSamples
	ticks := s.cpu.restart(func() { samples = s.heap.ask() })
	_, _ = marker.awaitForever(ctx) // the next call meets the same fault
	waited.To = time.Now()
	profile, err := s.heap.await(ctx, samples)
	if err != nil {
		return err
	}
	s.cpu.collect(ctx, ticks)
	s.mu.Lock()
	s.sampled.add(profile.Samples)
	s.mu.Unlock()
	s.add(profile.Head, waited)
	return nil
}

func (s *sampler) allocatedSoFar() allocated {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sampled
}

// resetHeapProfiler makes V8 forget the ids of objects. That ends the sampling too, so it is begun anew.
func (s *sampler) resetHeapProfiler(ctx context.Context) {
	s.withoutTicks(ctx, func() {
		s.session.tell("HeapProfiler.disable")
		s.heap.start()
	})
}

// withoutTicks keeps what work asks of V8 out of the CPU's samples. A tab does it between its tasks.
func (s *sampler) withoutTicks(ctx context.Context, work func()) {
	s.cutting.Lock()
	defer s.cutting.Unlock()
	if s.cpu.isTab {
		work()
		return
	}
	// A Node that hangs must not hold up a snapshot beyond its limit of time.
	ctx, cancel := context.WithTimeout(ctx, s.session.timeout)
	defer cancel()
	s.cpu.collect(ctx, s.cpu.restart(work))
}

// add ends a slice. waited is from asking for the cut to its start.
func (s *sampler) add(tree *node, waited target.Span) {
	var bytes int64
	walk(tree, func(stack []*node) { bytes += selfBytes(stack[len(stack)-1]) })
	stall := s.receiver.withoutSnapshot(waited)
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes > 0 {
		s.slices = append(s.slices, slice{target.Span{From: s.upTo, To: now}, tree})
		s.slices = slices.Delete(s.slices, 0, max(0, len(s.slices)-maxSlices))
	}
	if s.unmeasured.Duration() > stall.Duration() {
		stall = s.unmeasured
	}
	if length := waited.To.Sub(s.upTo); stall.Duration() > stallTime {
		// The rest of the slice is taken to have gone on as the one before, unless the readings saw more.
		outside := max(int64(s.rate*max(0, length-stall.Duration()).Seconds()), s.growth-s.stalledGrowth)
		inStall := max(0, bytes-outside)
		s.stalls = append(s.stalls, target.Stall{Span: stall, AllocatedBytes: inStall})
		s.allocated += inStall
	} else if length > 0 {
		s.rate = float64(bytes) / length.Seconds()
	}
	s.unmeasured = target.Span{}
	s.upTo = now
	s.cost = now.Sub(waited.To)
	s.growth = 0
	s.stalledGrowth = 0
}

// observe takes in a reading, for which V8 kept the meter waiting. It adds what has happened since the last.
func (s *sampler) observe(reading *target.Reading, waited target.Span) {
	stall := s.receiver.withoutSnapshot(waited)
	s.mu.Lock()
	defer s.mu.Unlock()
	level := reading.Heaps[0].Used
	var rise int64
	if s.level > 0 {
		rise = max(0, level-s.level)
	}
	s.level = level
	s.growth += rise
	s.allocated += rise
	if stall.Duration() > stallTime {
		s.stalledGrowth += rise
	}
	sinceCut := time.Since(s.upTo)
	switch {
	case s.isCutting, s.receiver.isActive():
	case stall.Duration() > stallTime && stall.From.After(s.upTo) && sinceCut >= stallShare*s.cost:
		s.unmeasured = stall
		s.askForCut()
	case s.growth >= cutBytes && sinceCut >= max(cutInterval, cutShare*s.cost), sinceCut >= longestSlice:
		s.askForCut()
	}
	reading.OwesStall = s.unmeasured.Duration() > 0
	reading.Stalls = s.stalls
	reading.AllocatedBytes = s.allocated
	s.stalls = nil
	s.allocated = 0
}

// take waits until the spans are covered, and removes the slices that overlap them. It also has all recent ticks.
func (s *sampler) take(ctx context.Context, spans []target.Span) (trees []*node, ticks []tick) {
	for len(spans) > 0 && !s.cover(spans[len(spans)-1].To) && ctx.Err() == nil && !s.stopped.IsRaised() {
		time.Sleep(stallTime / 2)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slices = slices.DeleteFunc(s.slices, func(one slice) bool {
		isWanted := slices.ContainsFunc(spans, one.Overlaps)
		if isWanted {
			trees = append(trees, one.tree)
		}
		return isWanted
	})
	return trees, s.cpu.recent()
}

// cover reports whether the slices reach a moment, and else sees to it that they will.
func (s *sampler) cover(moment time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.upTo.Before(moment) {
		s.askForCut()
		return false
	}
	return true
}
