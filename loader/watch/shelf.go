package watch

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// This file decides which snapshots stay on disk, and under which names. A spike has two
// at most: its largest, and a runner-up. The largest often comes just as the work returns,
// when what it held is garbage already.

const (
	// candidateFile holds a snapshot of a spike until its place is known.
	candidateFile = ".heapsh-peak.partial"
	// maxKeptSpikes is how many keep their snapshots: the highest.
	maxKeptSpikes = 10
)

// filesOf is where the two snapshots of a spike belong.
func filesOf(number int, isHighest bool) (largest, runnerUp string) {
	if isHighest {
		return Peak + snapshotSuffix, Climb + snapshotSuffix
	}
	suffix := "-" + strconv.Itoa(number) + snapshotSuffix
	return "spike" + suffix, Climb + suffix
}

// crowned is the number of the spike whose snapshots are named Peak and Climb, or 0.
func (r *recorder) crowned() int {
	if peak := r.timeline.Kept(Peak); peak != nil {
		return peak.OfSpike
	}
	return 0
}

// store moves a complete snapshot to its file, and adds it to the timeline.
func (r *recorder) store(outcome attempt) {
	at := outcome.asked + outcome.Delay
	if s := outcome.spike; s != nil && !r.timeline.IsV8() && outcome.HeapBytes > 0 && outcome.HeapBytes < s.leastLevel() {
		// A collection came first, so that this is no snapshot of the spike.
		r.noteFallen(outcome)
		outcome.spike = nil
		outcome.name = r.nameFor(After, outcome.heap)
		if err := r.folder.move(Move{From: candidateFile, To: outcome.name + snapshotSuffix}); err != nil {
			r.fault = err
			return
		}
	}
	snapshot := &Snapshot{
		Name: outcome.name, File: outcome.name + snapshotSuffix, Heap: outcome.heap.label,
		FileBytes: outcome.Bytes, HeapBytes: inRange(outcome.HeapBytes), StoppedMillis: outcome.Stopped.Milliseconds(),
	}
	if r.timeline.IsV8() {
		outcome.heap.collected(r.now(), outcome.Stopped)
	}
	if s := outcome.spike; s != nil {
		s.hasSnapshot = true
		s.heap.caught(s.rise, moment{at: at, level: snapshot.HeapBytes})
		r.writeSpike(s)
		if err := r.shelve(s, snapshot); err != nil {
			r.fault = err
			return
		}
	}
	if outcome.isRequested {
		r.requestedBytes += outcome.Bytes
	}
	r.emit(Event{Kind: KindSnapshot, Millis: at.Milliseconds(), Snapshot: snapshot})
	r.crownHighest()
}

// shelve gives the candidate a place among its spike's snapshots, and says which in snapshot.
func (r *recorder) shelve(s *spike, snapshot *Snapshot) error {
	defer func() { _ = removeSnapshot(r.folder.file(candidateFile)) }() // it is gone if all went well
	holder := r.crowned()
	isHighest := !r.isOvershadowed(s) && (holder == 0 || holder == s.number || s.total() > r.spikes[holder-1].total())
	if isHighest {
		r.crown(s.number)
	}
	largest, runnerUp := filesOf(s.number, isHighest)
	snapshot.OfSpike = s.number
	snapshot.File = largest
	switch earlier := r.timeline.holding(largest); {
	case earlier == nil:
	case earlier.HeapBytes > snapshot.HeapBytes:
		// A collection came between the reading and the snapshot.
		snapshot.File = runnerUp
	default:
		snapshot.PreviousFile = runnerUp
		if err := r.folder.move(Move{From: largest, To: runnerUp}); err != nil {
			return err
		}
	}
	snapshot.Name = nameOf(snapshot.File)
	return r.folder.move(Move{From: candidateFile, To: snapshot.File})
}

// withSnapshots is the spikes that have any on disk, the lowest first.
func (r *recorder) withSnapshots() (spikes []*spike) {
	for _, shot := range r.timeline.Snapshots {
		if shot.File != "" && shot.OfSpike > 0 && !slices.Contains(spikes, r.spikes[shot.OfSpike-1]) {
			spikes = append(spikes, r.spikes[shot.OfSpike-1])
		}
	}
	slices.SortFunc(spikes, func(a, b *spike) int { return cmp.Or(cmp.Compare(a.total(), b.total()), b.number-a.number) })
	return spikes
}

// crownHighest names the highest spike's snapshots Peak and Climb, and drops those of too many lower ones.
func (r *recorder) crownHighest() {
	spikes := r.withSnapshots()
	if len(spikes) == 0 {
		return
	}
	if highest := spikes[len(spikes)-1]; r.isOvershadowed(highest) {
		r.crown(0)
	} else {
		r.crown(highest.number)
	}
	for _, lowest := range spikes[:max(0, len(spikes)-maxKeptSpikes)] {
		for _, shot := range r.timeline.keptOf(lowest.number) {
			r.move(shot.File, "")
		}
	}
}

// isOvershadowed reports whether a spike that is over was clearly higher. Then the name Peak would
// mislead, even if that one has no snapshot.
func (r *recorder) isOvershadowed(s *spike) bool {
	return slices.ContainsFunc(r.spikes, func(other *spike) bool {
		return other != other.heap.spike && !other.isTurnover && other.total() >= s.total()+s.heap.threshold/2
	})
}

// crown gives the names Peak and Climb to a spike's snapshots, or for 0 to none.
func (r *recorder) crown(number int) {
	rename := func(number int, toHighest bool) {
		largest, runnerUp := filesOf(number, !toHighest)
		newLargest, newRunnerUp := filesOf(number, toHighest)
		r.move(largest, newLargest)
		r.move(runnerUp, newRunnerUp)
	}
	if holder := r.crowned(); holder != number {
		rename(holder, false)
		rename(number, true)
	}
}

// move does nothing if no snapshot has the file.
func (r *recorder) move(from, to string) {
	if r.timeline.holding(from) == nil {
		return
	}
	m := Move{From: from, To: to}
	if err := r.folder.move(m); err != nil {
		r.fault = cmp.Or(r.fault, err)
		return
	}
	r.emit(Event{Kind: KindMove, Move: &m})
}

// room is how many bytes a snapshot may have. Those on request get half of
// the disk at most, so that they do not crowd out the peak.
func (r *recorder) room(next order) int64 {
	if r.options.MaxDisk < 0 {
		return math.MaxInt64
	}
	free := r.options.MaxDisk
	for _, shot := range r.timeline.Snapshots {
		if shot.File != "" {
			free -= shot.FileBytes
		}
	}
	if next.isRequested {
		return min(free, r.options.MaxDisk/2-r.requestedBytes)
	}
	return free
}

// makeRoom goes by the largest file so far, so that the program is seldom stopped for one that cannot fit.
func (r *recorder) makeRoom(next order) {
	var expected int64
	for _, shot := range r.timeline.Snapshots {
		expected = max(expected, shot.FileBytes)
	}
	for r.room(next) < expected {
		if !r.evict(next) {
			return
		}
	}
}

// evict deletes the snapshot that matters least, if one matters less than the next: first
// the runners-up, and then the snapshots of lower spikes.
func (r *recorder) evict(next order) bool {
	if next.isRequested || r.fault != nil {
		return false
	}
	spikes := r.withSnapshots()
	for _, s := range spikes {
		if _, runnerUp := filesOf(s.number, s.number == r.crowned()); r.timeline.holding(runnerUp) != nil {
			r.move(runnerUp, "")
			return true
		}
	}
	if len(spikes) == 0 {
		return false
	}
	lowest := spikes[0]
	isOutranked := len(spikes) > 1
	if next.spike != nil {
		isOutranked = next.spike.total() > lowest.total()
	}
	if isOutranked {
		r.move(r.timeline.keptOf(lowest.number)[0].File, "")
	}
	return isOutranked
}
