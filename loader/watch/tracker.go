package watch

import "time"

const (
	// minSpike is the default rise, unless a quarter of the heap is more. It lies
	// above what young objects add between two collections.
	minSpike = 32 << 20
	// A rise within fastTime is measured from where it set off, whatever drift came before it.
	fastTime = 2 * time.Second
	// A heap that is calm for plateauTime is on a plateau, for restTime at rest, and for settleTime settled.
	plateauTime = 300 * time.Millisecond
	restTime    = time.Second
	settleTime  = 2 * time.Second
	// A fall that is over within fallTime was a collection in the middle of the work.
	fallTime = 500 * time.Millisecond
	// regainTime is how long the garbage gets to come back, after a snapshot has collected it.
	regainTime = time.Second
	// maxSettlings bounds how often a heap that keeps swinging is stopped for it.
	maxSettlings = 5
	// historyTime is how far back a profile can reach.
	historyTime = 20 * time.Second
)

// moment is the level of a heap, in bytes, at a time since the start.
type moment struct {
	at    time.Duration
	level int64
	// lag is how long before at the level was asked for.
	lag time.Duration
}

// tracker finds the spikes in the levels of one heap, and says when a snapshot is due.
// It knows no clock and no program.
type tracker struct {
	// threshold is the least rise of a spike.
	threshold int64
	// history ends with the latest moment.
	history []moment
	// floor is the lowest level since the last spike, and the last time that the heap was near it.
	floor moment
	// The heap has stayed near calmLevel for calmFor, not counting snapshots, which hold it still.
	calmLevel int64
	calmFor   time.Duration
	// rise is the spike that is going on, or nil.
	rise *rise
	// lull is nil unless a turnover is looked out for.
	lull      *lull
	turnovers int
	// call is the latest long synchronous one.
	call call

	hasSpiked bool
	// sparedUntil is when the next snapshot may come, unless it is a spike's first or the last of all.
	sparedUntil time.Duration
	// settled is the level of the last snapshot after a spike, or 0 if one is owed.
	settled   int64
	settlings int
}

// rise is a spike while it is followed.
type rise struct {
	low, high moment
	// fell is when half of it had gone again, or 0.
	fell time.Duration
	// asked is the level at which the last snapshot was due, or 0.
	asked int64
	// hasPlateau says that it has been on one, and rest is where it last rested, if it has.
	hasPlateau bool
	rest       moment
	// restWasFlat is false if the heap only crept. The program has run for sinceRest since.
	restWasFlat bool
	sinceRest   time.Duration
	// wantsTopUp says that the first plateau is well above the last snapshot.
	wantsTopUp bool
	// Since fallenSince it has been below half, unless that is 0. No fall counts before graceUntil.
	fallenSince, graceUntil time.Duration
	// profiled is the last new high for which the running code was asked for.
	profiled moment
	// extraSteps is times that belong to it although they set no new high, until they are asked for.
	extraSteps []step
	// isTurnover says that it was not seen to rise, and has the low of the spike before it.
	isTurnover bool
	// callGrowth is the most that the heap grew within one call of this rise.
	callGrowth int64
}

// call is a synchronous call in the middle of which the heap could be measured.
type call struct {
	isRunning bool
	// low is the level before it, and high the highest within it.
	low, high int64
}

// followCall comes before now is added to the history. A pause does not end a call.
func (t *tracker) followCall(now moment, inCall, isHeld bool) {
	c := &t.call
	if inCall && !c.isRunning {
		*c = call{isRunning: true, low: t.now().level}
	}
	if !c.isRunning {
		return
	}
	c.high = max(c.high, now.level)
	c.isRunning = inCall || isHeld
	if t.rise != nil {
		t.rise.callGrowth = max(t.rise.callGrowth, c.high-c.low)
	}
}

func (r *rise) isInOneCall() bool { return r.callGrowth > 0 && r.callGrowth >= r.size()/4*3 }

func (r *rise) size() int64 { return r.high.level - r.low.level }

func defaultThreshold(level int64) int64 { return max(minSpike, level/4) }

func newTracker(threshold int64, first moment) *tracker {
	return &tracker{threshold: threshold, history: []moment{first}, floor: first, calmLevel: first.level}
}

func (t *tracker) now() moment { return t.history[len(t.history)-1] }

// observe takes in a level. isHeld says that a snapshot may be holding the program still.
func (t *tracker) observe(now moment, a activity, isHeld bool) {
	ran := now.at - t.now().at
	if isHeld {
		ran = 0
	}
	t.calmFor += ran
	if distance(now.level, t.calmLevel) > t.threshold/4 {
		t.calmLevel = now.level
		t.calmFor = 0
	}
	// The moment before stays, however long ago it was, because a rise may have set off there.
	for len(t.history) > 1 && now.at-t.history[1].at > historyTime {
		t.history = t.history[1:]
	}
	t.followCall(now, a.inCall, isHeld)
	t.history = append(t.history, now)
	t.noteActivity(now, a)
	switch {
	case t.followLull(now):
	case t.rise == nil:
		t.awaitRise(now)
	default:
		t.rise.sinceRest += ran
		t.followRise(now, isHeld)
	}
}

func (t *tracker) awaitRise(now moment) {
	t.floor.level = min(t.floor.level, now.level)
	if t.isNear(now.level, t.floor.level) {
		t.floor.at = now.at
	}
	if foot := t.footSince(max(t.floor.at, now.at-fastTime)); now.level-foot.level >= t.threshold {
		t.open(foot)
	} else if now.level-t.floor.level >= t.threshold {
		t.open(t.floor)
	}
}

func (t *tracker) isNear(level, lowest int64) bool { return level-lowest <= t.threshold/32 }

// indexAt is that of the last moment up to a time, or else of the first.
func (t *tracker) indexAt(at time.Duration) (index int) {
	for index+1 < len(t.history) && t.history[index+1].at <= at {
		index++
	}
	return index
}

// footSince is the last moment near the lowest level since a time, or just before it.
func (t *tracker) footSince(since time.Duration) moment {
	first := t.indexAt(since)
	lowest := t.history[first].level
	var foot moment
	for _, m := range t.history[first:] {
		lowest = min(lowest, m.level)
		if t.isNear(m.level, lowest) {
			foot = m
		}
	}
	return foot
}

// open begins a spike. One that was going on ends without having fallen.
func (t *tracker) open(low moment) {
	t.rise = &rise{low: low, high: t.now(), profiled: low}
	t.hasSpiked = true
	// If it sets off from the very bottom of a fall, then it called for that collection, and had begun before.
	if foot := t.indexAt(low.at); foot > 0 && t.history[foot-1].level-low.level >= t.threshold {
		t.rise.extraSteps = []step{{from: t.history[foot-1].at, to: low.at, growth: t.threshold}}
	}
}

// openUnseen begins a spike that came, and may have gone, since a time without any reading.
func (t *tracker) openUnseen(since time.Duration) {
	t.open(t.footSince(since))
	t.rise.low.at = since
	t.rise.profiled.at = since
}

// longestGap is the longest time between two readings that overlaps a span.
func (t *tracker) longestGap(from, to time.Duration) (longest time.Duration) {
	for i := 1; i < len(t.history); i++ {
		if t.history[i-1].at < to && t.history[i].at > from {
			longest = max(longest, t.history[i].at-t.history[i-1].at)
		}
	}
	return longest
}

func (t *tracker) followRise(now moment, isHeld bool) {
	r := t.rise
	// Growth that only picks up speed is still the same rise.
	if !r.restWasFlat && r.sinceRest > restTime {
		r.rest = moment{}
	}
	hasRested := r.rest != moment{}
	aboveRest := now.level - r.rest.level
	switch {
	case now.level <= r.low.level+r.size()/2 && r.size() > 0:
		t.followFall(now, isHeld)
		return
	case hasRested && aboveRest >= t.threshold && (aboveRest >= r.size()/2 || t.calmFor >= plateauTime):
		t.open(t.footSince(r.rest.at))
		return
	}
	r.fallenSince = 0
	if !hasRested {
		t.raise(r, now)
	} else if t.calmFor >= restTime {
		// What comes quickly after a rest is other work's, and so is what came just before that.
		t.raise(r, t.history[t.indexAt(now.at-plateauTime)])
	}
	if t.calmFor >= plateauTime && !r.hasPlateau {
		r.hasPlateau = true
		r.wantsTopUp = true
	}
	// One call makes one spike, however it rests and falls on the way.
	if t.calmFor >= restTime && !t.call.isRunning {
		r.rest = now
		r.sinceRest = 0
		r.restWasFlat = t.wasFlat(now.at-restTime, now.at-plateauTime)
	}
}

func (t *tracker) wasFlat(from, to time.Duration) bool {
	first := t.history[t.indexAt(from)].level
	last := t.history[t.indexAt(to)].level
	return t.isNear(last, first) && t.isNear(first, last)
}

// raise ignores a trickle, which would put the top of a spike at the end of its plateau.
func (t *tracker) raise(r *rise, to moment) {
	if !t.isNear(to.level, r.high.level) {
		r.high = to
	}
}

func (t *tracker) followFall(now moment, isHeld bool) {
	r := t.rise
	if r.fallenSince == 0 {
		r.fallenSince = now.at
	}
	hasLasted := now.at-r.fallenSince >= fallTime && now.at >= r.graceUntil && !isHeld
	if (hasLasted || r.hasPlateau && now.at >= r.graceUntil) && !t.call.isRunning {
		r.fell = r.fallenSince
		t.floor = t.footSince(r.fallenSince)
		t.rise = nil
		t.awaitRise(now)
	}
}

// caught tells of a snapshot of a spike, which can have more than any reading had.
func (t *tracker) caught(r *rise, shot moment) {
	r.asked = max(r.asked, shot.level)
	if r == t.rise {
		t.raise(r, moment{at: max(shot.at, r.high.at), level: shot.level})
	}
}

// collected tells of a snapshot of V8's. It collects the garbage, which is no fall of the
// program's making. And it takes seconds for each million objects, so the program
// gets as much time before the next one of the same spike.
func (t *tracker) collected(at, stopped time.Duration) {
	t.sparedUntil = at + stopped
	if t.rise != nil {
		t.rise.graceUntil = at + regainTime
	}
}

// peakDue reports whether the spike calls for a snapshot now, and counts that as taken. It
// asks for half as much again each time, so a heap that grows a thousandfold is stopped
// only 17 times. isLast says that there will be no other chance.
func (t *tracker) peakDue(isLast bool) bool {
	r := t.rise
	if r == nil || r.asked > 0 && t.now().at < t.sparedUntil && !isLast {
		return false
	}
	level := t.now().level
	gain := level - r.asked
	isTopUp := (r.wantsTopUp || isLast && r.rest == moment{}) && gain >= max(t.threshold/8, r.size()/10)
	r.wantsTopUp = false
	if r.asked > 0 && gain < max(t.threshold, r.asked-r.low.level)/2 && !isTopUp {
		return false
	}
	r.asked = level
	t.settled = 0
	return true
}

// afterDue reports whether the heap has settled after a spike, and counts the snapshot as taken.
func (t *tracker) afterDue() bool {
	level := t.now().level
	hasMoved := t.settled == 0 || distance(level, t.settled) >= t.threshold
	if !t.hasSpiked || !hasMoved || t.calmFor < settleTime || t.settlings >= maxSettlings || t.now().at < t.sparedUntil {
		return false
	}
	t.settled = level
	t.settlings++
	return true
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
