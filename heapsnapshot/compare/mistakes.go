package compare

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// stepsOf is what a mistake of any snapshot amounts to in each.
func (s *series) stepsOf(m *leaktrace.Mistake) []hs.Total {
	steps := make([]hs.Total, len(s.snapshots))
	for i, at := range s.snapshots {
		steps[i] = at.mistakes[m.Long]
	}
	return steps
}

// isCertain reports whether a mistake is one, now that the whole series is known.
func (s *series) isCertain(m *leaktrace.Mistake) bool {
	return !m.IsDoubtful || rises(s.stepsOf(m), countOf)
}

// mistakeLeaks is the mistakes of the last snapshot that are grave, or that have grown.
func (s *series) mistakeLeaks() (drafts []*draft) {
	uses := map[string]int{}
	for _, m := range s.last.Mistakes {
		uses[m.Short]++
	}
	for _, m := range s.last.Mistakes {
		steps := s.stepsOf(m)
		var kind string
		switch {
		case !s.isCertain(m):
			continue
		case rises(steps, countOf), rises(steps, bytesOf) && gain(steps).Bytes >= s.least(QuietBytes):
			kind = KindGrowth
		case gain(steps).Count > 0, gain(steps).Bytes >= s.least(LateBytes), m.IsGrave && !m.IsSetApart():
			kind = KindSurvivor
		default:
			continue
		}
		d := newDraft(kind, m.Trace, m.Digests, uses[m.Short] == 1)
		d.Steps = steps
		d.Count = int64(len(m.Objects))
		d.Bytes = m.Bytes
		d.EstimatedBytes = m.EstimatedBytes
		d.Message = m.Message
		d.Advice = m.Remedy
		if len(m.Timers) > 0 && !s.isRestarted(m, steps) {
			d.Excuse = "the timer is due within a minute"
		}
		d.objects = m.Objects
		d.entries = slices.Concat(m.Objects, m.Entries())
		drafts = append(drafts, d)
	}
	return drafts
}

// isRestarted reports whether the short timers that hold some ended objects follow one
// another: an earlier snapshot already has some of the objects, but none of these timers.
func (s *series) isRestarted(m *leaktrace.Mistake, steps []hs.Total) bool {
	if !s.sameRun {
		return rises(steps, countOf)
	}
	for i, at := range s.snapshots[:2] {
		hasOldObject := slices.ContainsFunc(m.Objects, at.keptSince.Has)
		if at != s.last && steps[i].Count > 0 && hasOldObject && !slices.ContainsFunc(m.Timers, at.keptSince.Has) {
			return true
		}
	}
	return false
}
