package compare

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// series is what several snapshots have at each place.
type series struct {
	*atlas
	last *survey
	// counts has each family's objects at its head. below is cumulative.
	counts, below []tally
	// lengths has, in Count, the elements and entries of the collections at a place.
	lengths []tally
	// survivors is the objects of the last snapshot that were made in the first step.
	survivors            hs.Set
	survived, ofSurvived tally
	// hasApp says that objects of the program's classes lie at or below a place.
	hasApp []bool
	heads  []placeID
}

func (s *survey) lengths(ctx context.Context) (t tally) {
	collections, _ := s.Graph.SelectClasses(ctx, s.program, func(c *hs.Class) bool { return c.Kind.IsCollection() })
	for o := range collections.All() {
		if id, isPart := s.placeOf(o); !isPart {
			length, _ := s.Graph.Runtime().Length(o)
			t.add(id, hs.Total{Count: length})
		}
	}
	return t
}

// heads gives each place the outermost one above it that has the same class of
// the program's. The nodes of a linked list or a tree are then one family.
func (a *atlas) heads() []placeID {
	heads := make([]placeID, len(a.places))
	for id := range a.places {
		heads[id] = placeID(id)
		if placeID(id) <= garbagePlace || a.places[id].class().Origin != hs.OriginApp {
			continue
		}
		class := a.places[id].class()
		for above := a.places[id].parent; above > garbagePlace; above = a.places[above].parent {
			if other := a.places[above].class(); other.Name == class.Name && other.Library == class.Library {
				heads[id] = heads[above]
				break
			}
		}
	}
	return heads
}

func (s *series) sum() {
	s.heads, s.hasApp = s.atlas.heads(), make([]bool, len(s.places))
	s.ofSurvived = s.cumulative(s.survived)
	for i := range s.counts {
		s.below = append(s.below, s.cumulative(s.counts[i]))
		s.gather(&s.counts[i])
	}
	s.gather(&s.survived)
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
			t.add(head, (*t)[id])
			(*t)[id] = hs.Total{}
		}
	}
}
