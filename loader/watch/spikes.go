package watch

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	maxSpikes = 1000
	// Spikes that set no record may stop the program for lowerAllowance, plus one part in lowerShare of the time.
	lowerAllowance = 1500 * time.Millisecond
	lowerShare     = 25
	// profileInterval is how often a long rise is profiled, before the runtime forgets its samples.
	profileInterval = 10 * time.Second
)

// heap is one that is watched.
type heap struct {
	target.Heap
	*tracker
	// label tells it from the others in the timeline. It is "" for the main one.
	label string
	// names has those that its snapshots Before and After have been given.
	names map[string]string
	// spike follows the tracker's rise, or is nil.
	spike  *spike
	isGone bool
	// startLevel is that of its first reading.
	startLevel int64
}

// spike is a rise that has a place in the timeline.
type spike struct {
	*rise
	heap   *heap
	number int
	// otherBytes is what the other heaps had when its top was at the level otherAt.
	otherBytes, otherAt int64
	written             Spike
	// isExplained says that it was worth stopping the program for.
	isExplained bool
	// hasSnapshot says that one of it was taken, and isTooLarge that V8 is to be spared further ones.
	hasSnapshot, isTooLarge bool
	// hasCause says that a pause has shown why it rises, and lookedAt is the level of the last look.
	hasCause       bool
	lookedAt       int64
	collectedBytes int64
}

func (s *spike) event() Spike {
	return Spike{
		Number: s.number, Heap: s.heap.label, OtherBytes: s.otherBytes, FellMillis: s.fell.Milliseconds(), IsTurnover: s.isTurnover,
		LowMillis: s.low.at.Milliseconds(), LowBytes: s.low.level, HighMillis: s.high.at.Milliseconds(), HighBytes: s.high.level,
		InOneCall: s.isInOneCall(), CollectedBytes: s.collectedBytes,
	}
}

func (s *spike) total() int64 { return s.high.level + s.otherBytes }

// leastLevel is what a snapshot must have, to be one of the spike and not of the time after its fall.
func (s *spike) leastLevel() int64 {
	gain := s.heap.threshold / 2
	// What a call leaves behind when it returns is for the snapshot After.
	if hasReturned := s.callGrowth > 0 && !s.heap.call.isRunning; hasReturned || s.fell > 0 {
		gain = max(gain, s.size()/2)
	}
	return s.low.level + gain
}

func (r *recorder) addHeap(usage target.Usage, first moment) *heap {
	h := &heap{Heap: usage.Heap, tracker: newTracker(r.timeline.SpikeBytes, first), names: map[string]string{}, startLevel: first.level}
	if len(r.heaps) > 0 {
		name := words.Clip(usage.Name, maxLabel)
		h.label = name
		for n := 2; h.label == "" || h.label == r.heaps[0].Name || slices.ContainsFunc(r.heaps, func(other *heap) bool { return other.label == h.label }); n++ {
			h.label = name + "#" + strconv.Itoa(n)
		}
	}
	r.heaps = append(r.heaps, h)
	return h
}

func (r *recorder) heapWithID(id string) *heap {
	if i := slices.IndexFunc(r.heaps, func(h *heap) bool { return h.ID == id }); i >= 0 {
		return r.heaps[i]
	}
	return nil
}

// nameFor is Before or After, with the isolate's name for a heap that is not the main one.
func (r *recorder) nameFor(name string, h *heap) string {
	if h.label == "" {
		return name
	}
	if h.names[name] == "" {
		h.names[name] = r.folder.claim(name + "-" + h.label)
	}
	return h.names[name]
}

func (r *recorder) followHeaps(now time.Duration, next reading) {
	isHeld := r.taken != nil || next.asked.Before(r.released)
	for _, usage := range next.Heaps {
		h := r.heapWithID(usage.ID)
		if h == nil {
			// It had nothing at the reading before, so it can spike at first sight.
			h = r.addHeap(usage, moment{at: r.heaps[0].history[len(r.heaps[0].history)-2].at})
		}
		var seen activity
		if h.label == "" {
			seen = activity{
				collections: next.Collections, fullCollections: next.FullCollections,
				allocatedBytes: inRange(next.AllocatedBytes), inCall: next.InCall,
			}
		}
		h.observe(moment{at: now, level: levelOf(usage), lag: now - next.asked.Sub(r.started)}, seen, isHeld)
	}
	for _, stall := range next.Stalls {
		r.onStall(stall)
	}
	for _, h := range r.heaps {
		if h.now().at == now {
			r.followSpike(h)
		} else {
			r.loseHeap(h)
		}
	}
	// One that never spiked leaves nothing that a later one's name could be confused with.
	r.heaps = slices.DeleteFunc(r.heaps, func(h *heap) bool { return h.isGone && !h.hasSpiked && len(h.names) == 0 && h.label != "" })
}

func (r *recorder) loseHeap(h *heap) {
	if h.rise != nil && !h.isGone {
		h.rise.fell = r.now()
	}
	h.isGone = true
	r.endSpike(h)
}

// followSpike keeps the timeline in step with the heap's tracker.
func (r *recorder) followSpike(h *heap) {
	if h.spike != nil && h.spike.rise != h.rise {
		r.endSpike(h)
	}
	if h.spike == nil && h.rise != nil {
		r.beginSpike(h)
	}
	s := h.spike
	if s == nil {
		return
	}
	if s.high.level != s.otherAt {
		s.otherAt = s.high.level
		s.otherBytes = max(0, r.latest.Level()-h.now().level)
	}
	// The timeline should be about right if the watch is killed, but need not have each step.
	if s.written.Number == 0 || s.high.level-s.written.HighBytes > s.size()/4 {
		r.writeSpike(s)
	}
	if h.now().at-s.profiled.at >= profileInterval || s.rest == h.now() && s.high.level-s.profiled.level >= h.threshold/4 {
		r.orderProfile(s)
	}
}

func (r *recorder) beginSpike(h *heap) {
	s := &spike{rise: h.rise, heap: h, number: len(r.spikes) + 1, otherBytes: max(0, r.latest.Level()-h.now().level)}
	if len(r.spikes) >= maxSpikes && !r.setsRecord(s) {
		r.warn(fmt.Sprintf("there are %s spikes, so further ones are left out unless they are higher; raise --spike", words.Number(maxSpikes)))
		return
	}
	h.spike = s
	r.spikes = append(r.spikes, s)
}

func (r *recorder) endSpike(h *heap) {
	if s := h.spike; s != nil {
		h.spike = nil
		r.writeSpike(s)
		r.orderProfile(s)
		r.crownHighest()
	}
}

func (r *recorder) writeSpike(s *spike) {
	if now := s.event(); now != s.written {
		s.written = now
		r.emit(Event{Kind: KindSpike, Spike: &now})
	}
}

// setsRecord wants a clear lead, or a heap that swings ever so slightly higher would be stopped each time.
func (r *recorder) setsRecord(s *spike) bool {
	return !slices.ContainsFunc(r.spikes, func(other *spike) bool {
		return other != s && other.isExplained && s.total() < other.total()+s.heap.threshold/2
	})
}

func (r *recorder) affords(s *spike) bool {
	return r.spentOnLower <= lowerAllowance+r.now()/lowerShare || r.setsRecord(s)
}

// orderPeak asks for a snapshot of a heap's spike, if one is due.
func (r *recorder) orderPeak(h *heap, isLast bool) bool {
	s := h.spike
	// The snapshot would have to wait for the end of the call.
	isShut := h.call.isRunning && !r.options.MayPause
	if s == nil || isShut || s.hasCause || !r.affords(s) {
		return false
	}
	if s.isTooLarge || !h.peakDue(isLast) {
		return r.orderLook(s)
	}
	s.isExplained = true
	s.lookedAt = h.now().level
	r.queue = append(r.queue, order{name: Peak, heap: h, spike: s, isLower: !r.setsRecord(s), leastLevel: s.leastLevel()})
	// The program may not live to be asked later.
	r.orderProfile(s)
	return true
}

// orderLook has V8 paused where no snapshot is due, if the spike has grown by half since the last look.
func (r *recorder) orderLook(s *spike) bool {
	level := s.heap.now().level
	mayPause := r.timeline.IsV8() && (r.options.MayPause || r.program != nil)
	if !mayPause || s.lookedAt == 0 || level-s.lookedAt < max(s.heap.threshold, s.lookedAt-s.low.level)/2 {
		return false
	}
	s.lookedAt = level
	r.queue = append(r.queue, order{name: Peak, heap: s.heap, spike: s, isLook: true})
	return true
}

func (r *recorder) orderDue() {
	for _, h := range r.heaps {
		if r.orderPeak(h, false) {
			return
		}
	}
	for _, h := range r.heaps {
		if !h.isGone && !h.call.isRunning && h.afterDue() {
			// The last snapshot tells what stayed. One of V8 before that is worth its stop only if much did.
			r.queue = append(r.queue, order{name: r.nameFor(After, h), heap: h, leastLevel: h.startLevel + h.threshold/2})
			return
		}
	}
}

// orderLast replaces any earlier snapshot After, because objects can have been let go
// without the level showing it.
func (r *recorder) orderLast() {
	for _, h := range r.heaps {
		r.orderPeak(h, true)
		if !h.isGone && (h.label == "" || h.hasSpiked) {
			r.queue = append(r.queue, order{name: r.nameFor(After, h), heap: h})
		}
	}
	if main := r.heaps[0]; !main.hasSpiked {
		if drift := main.drift(); drift.size() >= leastClimb(main.threshold) {
			r.orderProfile(&spike{rise: drift, heap: main, isExplained: true})
		}
	}
}
