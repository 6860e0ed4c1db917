package compare

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/fold"
)

// heads gives each place the head of its family: the places of all nodes of one
// linked list or tree, however they are reached.
func (a *placeTable) heads() []placeID {
	heads := make([]placeID, len(a.places))
	// isLinked says that the objects at a place lead to more of their family.
	isLinked := make([]bool, len(a.places))
	for i := range a.places {
		id := placeID(i)
		heads[id] = id
		if id <= garbagePlace {
			continue
		}
		at := &a.places[id]
		isLinked[id] = at.snapshot.Route(at.route).Repeats
		if above, found := a.nodeAbove(id); found {
			heads[id] = heads[above]
			isLinked[heads[above]] = true
		}
	}
	a.joinEnds(heads, isLinked)
	return heads
}

// StepBefore makes the table a fold.Tree.
func (a *placeTable) StepBefore(id placeID) (placeID, bool) {
	parent := a.places[id].parent
	return parent, parent > garbagePlace
}

// nodeAbove finds the nearest place above id that has nodes of the same family.
func (a *placeTable) nodeAbove(id placeID) (placeID, bool) {
	at := &a.places[id]
	class := at.class()
	if at.parent <= garbagePlace || !fold.Chains(class, at.kind() == hs.LinkField) {
		return rootPlace, false
	}
	limit := 1
	if fold.Chains(class, false) {
		limit = fold.Unlimited
	}
	return fold.Back(a, at.parent, limit, func(above placeID) bool {
		other := a.places[above].class()
		return other.Name == class.Name && other.Library == class.Library
	})
}

// joinEnds makes one family of a doubly linked list. Its holder reaches it from
// both ends, each for half of the nodes, so it starts out as two.
func (a *placeTable) joinEnds(heads []placeID, isLinked []bool) {
	type list struct {
		holder         placeID
		class, library string
	}
	listAt := func(id placeID) list {
		at := &a.places[id]
		return list{at.parent, at.class().Name, at.class().Library}
	}
	isEnd := func(id placeID) bool { return isLinked[id] && a.places[id].kind() == hs.LinkField }

	// The end whose identity sorts first is the head, which is the same in every run.
	firstEnd := map[list]placeID{}
	for id := garbagePlace + 1; int(id) < len(a.places); id++ {
		if !isEnd(id) {
			continue
		}
		known, found := firstEnd[listAt(id)]
		if !found || a.places[id].identity() < a.places[known].identity() {
			firstEnd[listAt(id)] = id
		}
	}
	for id, head := range heads {
		if isEnd(head) {
			heads[id] = firstEnd[listAt(head)]
		}
	}
}
