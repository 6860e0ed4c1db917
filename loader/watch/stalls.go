package watch

import (
	"slices"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	// blindTime without a reading can hide a spike.
	blindTime = pollInterval * 3 / 2
	// A call of longStall is recorded even without a spike, so that its growth does not pass for a slow climb.
	longStall = 2 * time.Second
)

// onStall takes a call that allocated much as a spike, if no reading could have seen one.
func (r *recorder) onStall(stall target.Stall) {
	h := r.heaps[0]
	during := step{from: max(0, stall.From.Sub(r.started)), to: stall.To.Sub(r.started)}
	allocated := inRange(stall.AllocatedBytes)
	wasBlind := h.longestGap(during.from, during.to) > blindTime
	// V8 tells what a call allocated only some time after it, when its spike can be over.
	s := r.spikeDuring(during)
	if s == nil && h.rise == nil && wasBlind && allocated >= h.threshold {
		h.openUnseen(during.from)
		r.followSpike(h)
		s = h.spike
	}
	isOfSpike := s != nil && allocated >= h.threshold/2
	if isOfSpike && wasBlind {
		s.callGrowth = max(s.callGrowth, min(allocated, h.growthDuring(during)))
	}
	if isOfSpike {
		// Unless readings saw the growth, this step alone has the samples of the call.
		if s.size() < h.threshold {
			during.growth = allocated
		}
		s.extraSteps = append(s.extraSteps, during)
		if s != h.spike {
			r.writeSpike(s)
			r.orderProfile(s)
		}
	}
	// A tab is measured in the middle of a script, but takes a snapshot there only in a pause.
	wasShut := wasBlind || r.target.Runtime() == target.Chrome
	if isOfSpike && wasShut || stall.Duration() >= longStall && allocated > 0 {
		r.emit(Event{Kind: KindStall, Stall: &Stall{FromMillis: during.from.Milliseconds(), ToMillis: during.to.Milliseconds(), AllocatedBytes: allocated}})
	}
}

// spikeDuring is the main heap's latest spike that stood at some time of a step, or nil.
func (r *recorder) spikeDuring(during step) *spike {
	for _, s := range slices.Backward(r.spikes) {
		isOver := s != s.heap.spike && max(s.fell, s.high.at) <= during.from
		if s.heap == r.heaps[0] && s.low.at < during.to && !isOver {
			return s
		}
	}
	return nil
}

// growthDuring is from the last reading before a step to the first one after it.
func (t *tracker) growthDuring(during step) int64 {
	next := min(t.indexAt(during.to-time.Millisecond)+1, len(t.history)-1)
	return t.history[next].level - t.history[t.indexAt(during.from)].level
}

// noteLastSilence tells of a program that died in a call which let no reading through.
func (r *recorder) noteLastSilence() {
	from := r.latest.Millis
	for _, shot := range r.timeline.Snapshots {
		from = max(from, shot.Millis+shot.StoppedMillis)
	}
	if to := r.now().Milliseconds(); r.gone && r.timeline.IsV8() && to-from > 2*blindTime.Milliseconds() {
		r.emit(Event{Kind: KindStall, Stall: &Stall{FromMillis: from, ToMillis: to}})
	}
}
