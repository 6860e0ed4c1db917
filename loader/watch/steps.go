package watch

import (
	"cmp"
	"slices"
	"time"
)

// step is a time in which a heap grew beyond its highest level so far.
type step struct {
	from, to time.Duration
	// lag is that of the moment at from.
	lag    time.Duration
	growth int64
}

// takeSteps lists those of a rise that it has not listed before. What grows and is
// collected below the highest level is left out, because it did not make the peak.
func (t *tracker) takeSteps(r *rise) (steps []step) {
	for i := 1; i < len(t.history); i++ {
		before := t.history[i-1]
		m := t.history[i]
		if m.at > r.profiled.at && m.at <= r.high.at && m.level > r.profiled.level {
			steps = append(steps, step{from: before.at, to: m.at, lag: before.lag, growth: m.level - max(before.level, r.profiled.level)})
			r.profiled = m
		}
	}
	r.profiled = r.high
	steps = append(steps, r.extraSteps...)
	r.extraSteps = nil
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.to, b.to) })
	return steps
}

// drift is the growth at the end of the history, as a rise. It is for a heap that never spiked.
func (t *tracker) drift() *rise {
	low := t.footSince(0)
	high := slices.MaxFunc(t.history, func(a, b moment) int { return cmp.Compare(a.level, b.level) })
	return &rise{low: low, high: high, profiled: low}
}
