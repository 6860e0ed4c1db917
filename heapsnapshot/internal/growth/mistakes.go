package growth

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// stepsOf is what a mistake of any snapshot amounts to in each.
func (s *Series) stepsOf(m *leaktrace.Mistake) []hs.Total {
	steps := make([]hs.Total, len(s.snapshots))
	for i, at := range s.snapshots {
		steps[i] = at.mistakes[m.Long]
		// A single orphan is no mistake yet, but it is where the series starts.
		if m.Kind == leaktrace.KindOrphans && steps[i].Count == 0 && at.OrphansLike(m.OrphanClass) == 1 {
			steps[i] = hs.Total{Count: 1, Bytes: m.Bytes / int64(len(m.Objects))}
		}
	}
	return steps
}

// isCertain reports whether a mistake is one, now that the whole series is known.
func (s *Series) isCertain(m *leaktrace.Mistake) bool {
	return !m.IsSuspected || rises(s.stepsOf(m), countOf)
}

// Course is how a mistake of the last snapshot has fared.
type Course struct {
	*leaktrace.Mistake
	// Kind is KindGrowth or KindSurvivor, and Steps its objects and bytes in each snapshot.
	Kind  string
	Steps []hs.Total
	// WillExpire says that only timers hold it which are due soon, and are not started again and again.
	WillExpire bool
}

// Mistakes is those of the last snapshot that are grave, or that have grown.
func (s *Series) Mistakes() (courses []Course) {
	for _, m := range s.last.Mistakes {
		steps := s.stepsOf(m)
		course := Course{Mistake: m, Steps: steps, WillExpire: len(m.Timers) > 0 && !s.isRestarted(m, steps)}
		switch {
		case !s.isCertain(m):
			continue
		case rises(steps, countOf), rises(steps, bytesOf) && gain(steps).Bytes >= s.least(QuietBytes):
			course.Kind = KindGrowth
		case gain(steps).Count > 0, gain(steps).Bytes >= s.least(LateBytes), m.IsGrave && !m.IsSetApart():
			course.Kind = KindSurvivor
		default:
			continue
		}
		courses = append(courses, course)
	}
	return courses
}

// isRestarted reports whether the short timers that hold some ended objects follow one
// another: an earlier snapshot already has some of the objects, but none of these timers.
func (s *Series) isRestarted(m *leaktrace.Mistake, steps []hs.Total) bool {
	if !s.sameRun {
		return rises(steps, countOf)
	}
	for i, at := range s.snapshots[:2] {
		hasOldObject := slices.ContainsFunc(m.Objects, at.pairing.Kept.Has)
		if at != s.last && steps[i].Count > 0 && hasOldObject && !slices.ContainsFunc(m.Timers, at.pairing.Kept.Has) {
			return true
		}
	}
	return false
}
