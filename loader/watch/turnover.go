package watch

// A program drops what it held, and that stays as garbage until its next rise calls for a
// collection. The readings then show no fall between the two spikes, or only a part of one.
// So when the heap has been turned over after a plateau and is high again, that counts
// as a spike. Its snapshot tells whether it was one.

// maxTurnovers bounds how often a heap is stopped on suspicion.
const maxTurnovers = 5

// activity is what a reading tells besides the level. A runtime gives one or the other.
type activity struct {
	collections, fullCollections int64
	allocatedBytes               int64
	// inCall says that the reading is from the middle of a synchronous call.
	inCall bool
}

// lull is a plateau of which there is a snapshot, and what has happened since.
type lull struct {
	rise *rise
	end  moment
	// steps is the times since in which the heap was at work.
	steps          []step
	allocatedBytes int64
	isTurnedOver   bool
}

// noteActivity comes after now was added to the history.
func (t *tracker) noteActivity(now moment, a activity) {
	l := t.lull
	if l == nil {
		return
	}
	before := t.history[len(t.history)-2]
	change := distance(now.level, before.level)
	l.allocatedBytes += a.allocatedBytes
	// An idle VM collects by itself, but only once.
	hasCollected := a.fullCollections > 0 && (a.collections > 2 || now.level > before.level || len(l.steps) > 0)
	if hasCollected || l.allocatedBytes >= max(t.threshold, l.rise.size()/2) {
		l.isTurnedOver = true
	}
	if hasCollected || change > t.threshold/4 || a.allocatedBytes > t.threshold/4 {
		l.steps = append(l.steps, step{from: before.at, to: now.at, growth: max(change, t.threshold/4)})
		t.calmFor = 0
	}
}

// followLull reports whether it has begun a spike.
func (t *tracker) followLull(now moment) bool {
	if t.calmFor < plateauTime || t.call.isRunning {
		return false
	}
	l := t.lull
	t.lull = nil
	isAnothers := l != nil && t.rise != nil && t.rise != l.rise
	if l != nil && l.isTurnedOver && !isAnothers && now.level-l.rise.low.level >= t.threshold && t.turnovers < maxTurnovers {
		t.turnovers++
		t.open(moment{at: l.end.at, level: l.rise.low.level})
		t.rise.isTurnover = true
		t.rise.profiled = now
		t.rise.extraSteps = l.steps
		return true
	}
	if r := t.rise; r != nil && r.asked > 0 && distance(now.level, r.asked) < max(t.threshold/4, r.size()/10) {
		t.lull = &lull{rise: r, end: now}
	}
	return false
}
