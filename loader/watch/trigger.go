package watch

import "time"

const (
	// minSpike is the default rise, unless a quarter of the heap is more. It lies
	// above what young objects add between two collections.
	minSpike = 32 << 20
	// settleTime is how long the heap must be calm to count as settled.
	settleTime = 2 * time.Second
	// maxSettlings bounds how often a heap that keeps swinging is stopped for it.
	maxSettlings = 5
)

// trigger decides from the level of the heap when a snapshot is due.
type trigger struct {
	spike int64
	// floor is the lowest level so far, and peak the highest at which a snapshot was due.
	floor, peak int64

	// The heap has stayed near calmLevel since calmSince.
	calmLevel int64
	calmSince time.Duration
	// settled is the level of the last snapshot after a peak, or 0 if one is owed.
	settled   int64
	settlings int
}

func newTrigger(spike, level int64) *trigger {
	if spike <= 0 {
		spike = max(minSpike, level/4)
	}
	return &trigger{spike: spike, floor: level, calmLevel: level}
}

// observe takes in a level. While busy, a snapshot holds the program still, which is no calm.
func (t *trigger) observe(now time.Duration, level int64, busy bool) {
	t.floor = min(t.floor, level)
	if busy || distance(level, t.calmLevel) > t.spike/4 {
		t.calmLevel = level
		t.calmSince = now
	}
}

// due names the snapshot to take now, if any, and counts it as taken.
func (t *trigger) due(now time.Duration, level int64) string {
	if t.peakDue(level) {
		return Peak
	}
	moved := t.settled == 0 || distance(level, t.settled) >= t.spike
	if t.peak > 0 && moved && now-t.calmSince >= settleTime && t.settlings < maxSettlings {
		t.settled = level
		t.settlings++
		return After
	}
	return ""
}

// peakDue asks for half as much again each time, so a heap that grows a
// thousandfold is stopped only 17 times.
func (t *trigger) peakDue(level int64) bool {
	if level-t.floor < t.spike || t.peak > 0 && level < t.peak+(t.peak-t.floor)/2 {
		return false
	}
	t.peak = level
	t.settled = 0
	return true
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
