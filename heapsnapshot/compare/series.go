package compare

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// series is what several snapshots have at each place.
type series struct {
	*placeTable
	last *snapshot
	// counts has each family's objects at its head. below is cumulative.
	counts, below []tally
	// lengths has, in Count, the characters, elements and entries at a place.
	lengths []tally
	// survivors is the objects of the last snapshot that were made in the first step.
	survivors            hs.Set
	survived, ofSurvived tally
	// hasApp says that objects of the program's classes lie at or below a place.
	hasApp []bool
	heads  []placeID
}

func (s *snapshot) lengths(ctx context.Context) (t tally) {
	measurable, _ := s.Graph.SelectClasses(ctx, s.program, func(c *hs.Class) bool {
		return c.Kind != hs.KindScalar && (c.Kind != hs.KindOther || c.Origin == hs.OriginSDK)
	})
	for o := range measurable.All() {
		if length, _ := s.Graph.Runtime().Length(o); length > 0 && ctx.Err() == nil {
			if id, isPart := s.placeOf(o); !isPart {
				t.Add(id, hs.Total{Count: length})
			}
		}
	}
	return t
}

// above is the place that id comes along with: its parent or, for the far end of
// a list, the near one.
func (s *series) above(id placeID) placeID {
	if head := s.heads[id]; head != id && s.places[head].parent == s.places[id].parent {
		return head
	}
	return s.places[id].parent
}

func (s *series) sum() {
	s.heads, s.hasApp = s.placeTable.heads(), make([]bool, len(s.places))
	s.ofSurvived = s.cumulative(s.survived)
	for i := range s.counts {
		s.below = append(s.below, s.cumulative(s.counts[i]))
		s.gather(&s.counts[i])
	}
	s.gather(&s.survived)
	for id := garbagePlace + 1; int(id) < len(s.places); id++ {
		if near := s.above(id); near != s.places[id].parent {
			for _, t := range append(slices.Clone(s.below), s.ofSurvived) {
				t[near] = t[near].Plus(t[id])
			}
		}
	}
	for id := placeID(len(s.places) - 1); id > garbagePlace; id-- {
		if at := &s.places[id]; s.hasApp[id] || at.class().Origin == hs.OriginApp {
			s.hasApp[id], s.hasApp[at.parent] = true, true
		}
	}
}

// gather moves the totals of each family to its head.
func (s *series) gather(t *tally) {
	for id, head := range s.heads {
		if id < len(*t) && placeID(id) != head {
			t.Add(head, (*t)[id])
			(*t)[id] = hs.Total{}
		}
	}
}
