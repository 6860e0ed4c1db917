package watch

import (
	"math"
	"slices"
)

const (
	// A climb is slow if it takes leastClimbMillis or more, and less than a spike's rise each
	// second. One that ends in a fall is a piece of work, unless it took longWorkMillis.
	leastClimbMillis, longWorkMillis = 4000, 30_000
	// It is steady if it strays from a straight line by no more than this part of its
	// growth, and no two slices in a row have more than mostJump of that.
	mostStray, mostJump = 0.2, 0.4
	// The watch is cut into this many slices, and a climb has at least leastSlices of them.
	climbSlices, leastSlices = 48, 6
)

// SteadyClimb is a time in which the memory grew slowly and evenly. Its levels are those
// below which the heap did not fall again, so that garbage which comes and goes is left out.
type SteadyClimb struct {
	FromMillis int64 `json:"from_ms"`
	FromBytes  int64 `json:"from_bytes"`
	ToMillis   int64 `json:"to_ms"`
	ToBytes    int64 `json:"to_bytes"`
	// BytesPerSecond is for the time in which no snapshot stopped the program.
	BytesPerSecond int64 `json:"bytes_per_second"`
	// Spikes has the numbers of those that are only a part of it.
	Spikes []int `json:"-"`
	Authors
}

// Growth is in bytes.
func (c *SteadyClimb) Growth() int64 { return c.ToBytes - c.FromBytes }

// Has reports whether a spike is only a part of the climb, which may be nil.
func (c *SteadyClimb) Has(s Spike) bool { return c != nil && slices.Contains(c.Spikes, s.Number) }

// SteadyClimb is the largest one, or nil. It can be garbage that no collection has
// come for, which only a snapshot tells.
func (t *Timeline) SteadyClimb() *SteadyClimb {
	accounts := t.Accounts()
	// What is let go in the end has climbed all the same, up to the top of a spike.
	best := t.climbWithin(0, t.Millis)
	for _, a := range accounts {
		for _, from := range []int64{0, a.LowMillis} {
			found := t.climbWithin(from, a.HighMillis)
			if found.Growth() > best.Growth() && (a.FellMillis == 0 || t.ranMillis(found) >= longWorkMillis) {
				best = found
			}
		}
	}
	if best.Growth() < leastClimb(t.SpikeBytes) {
		return nil
	}
	best.BytesPerSecond = best.Growth() * 1000 / t.ranMillis(best)
	if best.BytesPerSecond >= t.SpikeBytes || t.stalledMillis(best) > t.ranMillis(best)/2 {
		return nil
	}
	swing := t.swingWithin(best)
	for _, a := range accounts {
		if a.IsTurnover {
			continue
		}
		if !a.InOneCall && best.includes(a.Spike, swing) && t.largestJump(a.Spike) < max(t.SpikeBytes+swing, a.Rise()/4) {
			best.Spikes = append(best.Spikes, a.Number)
		} else if best.overlap(a.Spike) > (best.ToMillis-best.FromMillis)/2 {
			// It is only the calmer part of a spike.
			return nil
		}
	}
	best.Authors = t.authorsOf(t.growthOf(best.Growth(), best.FromMillis, best.ToMillis), append([]int{0}, best.Spikes...)...)
	return &best
}

// leastClimb is less than a spike, because it takes less to tell a straight line from noise.
func leastClimb(spikeBytes int64) int64 { return max(1<<20, spikeBytes/8) }

// includes is false for a spike that stands out of the climb by more than the usual swing.
func (c *SteadyClimb) includes(s Spike, swing int64) bool {
	climbed := float64(c.Growth()) * float64(c.overlap(s)) / float64(c.ToMillis-c.FromMillis)
	return climbed > 0 && (climbed >= float64(s.Rise()-swing)*0.6 || s.Rise() <= c.Growth()/2 && s.FellMillis == 0)
}

// largestJump is the most that a spike rose from one sample to the next.
func (t *Timeline) largestJump(s Spike) (jump int64) {
	for i := 1; i < len(t.Points); i++ {
		if p := t.Points[i]; p.Millis > s.LowMillis && p.Millis <= s.HighMillis {
			jump = max(jump, p.Level()-t.Points[i-1].Level())
		}
	}
	return jump
}

// overlap is in milliseconds.
func (c *SteadyClimb) overlap(s Spike) int64 {
	return max(0, min(c.ToMillis, s.HighMillis)-max(c.FromMillis, s.LowMillis))
}

// ranMillis leaves out the time for which snapshots stopped the program.
func (t *Timeline) ranMillis(c SteadyClimb) int64 {
	ran := c.ToMillis - c.FromMillis
	for _, shot := range t.Snapshots {
		ran -= max(0, min(c.ToMillis, shot.Millis+shot.StoppedMillis)-max(c.FromMillis, shot.Millis))
	}
	return ran
}

// stalledMillis is how much of a climb was spent in long synchronous calls, each of which is a piece of work.
func (t *Timeline) stalledMillis(c SteadyClimb) (stalled int64) {
	for _, stall := range t.Stalls {
		if stall.ToMillis-stall.FromMillis >= longStall.Milliseconds() {
			stalled += max(0, min(c.ToMillis, stall.ToMillis)-max(c.FromMillis, stall.FromMillis))
		}
	}
	return stalled
}

// climbWithin tries all stretches of slices. Its result has no growth if none is steady.
func (t *Timeline) climbWithin(from, to int64) (best SteadyClimb) {
	if to-from < leastClimbMillis {
		return best
	}
	at := func(slice int) int64 { return from + (to-from)*int64(slice)/climbSlices }
	var floors [climbSlices + 1]int64
	floor := int64(math.MaxInt64)
	next := len(t.Points)
	for slice := range slices.Backward(floors[:]) {
		// A level holds until the next sample, so the one before the slice counts too.
		for next > 0 && (next == len(t.Points) || t.Points[next].Millis > at(slice)) {
			next--
			if t.Points[next].Millis <= to {
				floor = min(floor, t.Points[next].Level())
			}
		}
		floors[slice] = floor
	}
	var bestScore float64
	for first := range floors {
		for last := first + leastSlices; last < len(floors); last++ {
			climb := SteadyClimb{FromMillis: at(first), FromBytes: floors[first], ToMillis: at(last), ToBytes: floors[last]}
			if score := steadiness(floors[first : last+1]); score > bestScore && t.ranMillis(climb) >= leastClimbMillis {
				best = climb
				bestScore = score
			}
		}
	}
	return best
}

// steadiness is 0 for levels that are not steady. Else it is their growth, less so much for
// straying that an idle time or a jump at either end is better left out.
func steadiness(levels []int64) float64 {
	growth := float64(levels[len(levels)-1] - levels[0])
	mean := growth / float64(len(levels)-1)
	var stray, jump float64
	for i, level := range levels {
		stray = max(stray, math.Abs(float64(level-levels[0])-mean*float64(i)))
		jump = max(jump, float64(level-levels[max(0, i-2)]))
	}
	if stray > mostStray*growth || jump > mostJump*growth {
		return 0
	}
	return growth - 2*stray
}

// swingWithin is how far the heap usually stands above what stays, at the top of its garbage.
func (t *Timeline) swingWithin(c SteadyClimb) int64 {
	var tops [leastSlices]int64
	floor := int64(math.MaxInt64)
	for _, p := range slices.Backward(t.Points) {
		if p.Millis >= c.FromMillis && p.Millis < c.ToMillis {
			floor = min(floor, c.ToBytes, p.Level())
			part := (p.Millis - c.FromMillis) * leastSlices / (c.ToMillis - c.FromMillis)
			tops[part] = max(tops[part], p.Level()-floor)
		}
	}
	slices.Sort(tops[:])
	return tops[len(tops)/2]
}
