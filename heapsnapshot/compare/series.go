package compare

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// series is what several snapshots have at each place.
type series struct {
	*atlas
	last *survey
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

func (s *survey) lengths(ctx context.Context) (t tally) {
	measurable, _ := s.Graph.SelectClasses(ctx, s.program, func(c *hs.Class) bool {
		return c.Kind != hs.KindScalar && (c.Kind != hs.KindOther || c.Origin == hs.OriginSDK)
	})
	for o := range measurable.All() {
		if length, _ := s.Graph.Runtime().Length(o); length > 0 && ctx.Err() == nil {
			if id, isPart := s.placeOf(o); !isPart {
				t.add(id, hs.Total{Count: length})
			}
		}
	}
	return t
}

// heads gives each place the head of its family: the places of all nodes of one
// linked list or tree, however they are reached.
func (a *atlas) heads() []placeID {
	heads, isLinked := make([]placeID, len(a.places)), make([]bool, len(a.places))
	for id := range a.places {
		if heads[id] = placeID(id); placeID(id) <= garbagePlace {
			continue
		}
		class := a.places[id].class()
		isLinked[id] = a.places[id].survey.Route(a.places[id].route).Repeats
		for above := a.places[id].parent; above > garbagePlace && class.Kind == hs.KindOther; above = a.places[above].parent {
			// The SDK's classes serve many purposes, so only a direct field makes them a chain.
			if class.Origin != hs.OriginApp && (above != a.places[id].parent || a.places[id].kind() != hs.LinkField) {
				break
			}
			if other := a.places[above].class(); other.Name == class.Name && other.Library == class.Library {
				heads[id], isLinked[heads[above]] = heads[above], true
				break
			}
		}
	}
	// A doubly linked list is reached from both ends, each for half of its nodes.
	type ends struct {
		holder         placeID
		class, library string
	}
	endsOf := func(id placeID) ends {
		return ends{a.places[id].parent, a.places[id].class().Name, a.places[id].class().Library}
	}
	first := map[ends]placeID{}
	for id := garbagePlace + 1; int(id) < len(a.places); id++ {
		if isLinked[id] && a.places[id].kind() == hs.LinkField {
			if known, found := first[endsOf(id)]; !found || a.places[id].identity() < a.places[known].identity() {
				first[endsOf(id)] = id
			}
		}
	}
	for id, head := range heads {
		if isLinked[head] && a.places[head].kind() == hs.LinkField {
			heads[id] = first[endsOf(head)]
		}
	}
	return heads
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
	s.heads, s.hasApp = s.atlas.heads(), make([]bool, len(s.places))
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
			t.add(head, (*t)[id])
			(*t)[id] = hs.Total{}
		}
	}
}
