package growth

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// explain finds the objects that are there only because of a mistake, though others
// hold them. Each timer that keeps a disposed State is such an effect, with all that
// hangs from it, and so is the key under which a registry has an unmounted Element.
func (s *Series) explain() {
	leadingCounts := make([]tally, len(s.snapshots))
	for i, at := range s.snapshots {
		at.explained = at.graph.NewSet()
		at.leading = at.LeadingTo(s.isCertain).Intersect(at.program)
		for o := range at.leading.All() {
			if at.graph.Bytes(o) > 0 && !at.Routes.Route(at.Routes.Of(o)).Part && !at.Needed().Has(o) {
				leadingCounts[i].Add(s.headOf(at, o), hs.Total{Count: 1})
			}
		}
	}
	first, last := leadingCounts[0], leadingCounts[len(leadingCounts)-1]
	// A holder that comes to hold its first mistake has not multiplied.
	isEffect := func(head placeID) bool {
		return last.At(head).Count > max(1, first.At(head).Count) || s.isNewEntry(head, first, last)
	}
	for _, at := range s.snapshots {
		s.explainPiles(at)
		for o := range at.leading.All() {
			if at.graph.Bytes(o) > 0 && !at.Routes.Route(at.Routes.Of(o)).Part && isEffect(s.headOf(at, o)) {
				s.explainBelow(at, o)
			}
		}
		for o := range at.leading.All() {
			if at.graph.Class(o).Kind == hs.KindMap {
				s.explainEntries(at, o)
			}
		}
	}
}

// isNewEntry reports whether a place has its first object that leads to a mistake, and that is no collection.
func (s *Series) isNewEntry(head placeID, first, last tally) bool {
	return last.At(head).Count > first.At(head).Count && !s.classAt(head).Kind.IsCollection() && s.last.IsPlumbing(s.places.All[head].Example)
}

// explainPiles adds what hangs from the piles that only the series shows to be mistakes.
func (s *Series) explainPiles(at *snapshot) {
	isCertain := map[*leaktrace.Mistake]bool{}
	for _, m := range at.Mistakes {
		isCertain[m] = m.IsSuspected && s.isCertain(m)
	}
	for o := range at.RetainedBySuspected().All() {
		if isCertain[at.MistakeOf(o)] {
			at.explained.Add(o)
		}
	}
}

func (s *Series) explainBelow(at *snapshot, o hs.ObjectID) {
	if !at.explained.Has(o) {
		s.walkBelow(at, o, at.explained.Add)
	}
}

// walkBelow visits o and what hangs from it, short of the next of its own family.
func (s *Series) walkBelow(at *snapshot, o hs.ObjectID, visit func(hs.ObjectID)) {
	family, f := s.headOf(at, o), at.Routes.Forest()
	for pending := []hs.ObjectID{o}; len(pending) > 0 && !s.cancel.Requested(); {
		parent := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		visit(parent)
		for child := range f.Children(parent) {
			if !at.program.Has(child) || at.graph.Bytes(child) == 0 {
				continue
			}
			if id, isPart := at.placed.PlaceOf(child); isPart || placeID(s.heads[id]) != family {
				pending = append(pending, child)
			}
		}
	}
}

// explainEntries adds the other half of each entry whose key or value is explained.
func (s *Series) explainEntries(at *snapshot, table hs.ObjectID) {
	isExplained := func(o hs.ObjectID) bool { return at.explained.Has(o) || at.RetainedByLeaks().Has(o) }
	for m := range at.graph.Members(table) {
		if m.Kind != hs.LinkValue || !isExplained(m.Key) && !isExplained(m.Ref.Target()) {
			continue
		}
		for _, half := range []hs.ObjectID{m.Key, m.Ref.Target()} {
			if at.program.Has(half) && at.graph.Bytes(half) > 0 && at.Routes.Above(half) == table {
				s.explainBelow(at, half)
			}
		}
	}
}

// isWeakEffect reports whether o is a record that lives as long as an object that
// isLeaked, to which it has a weak reference. A finalizer's entry is one.
func (s *Series) isWeakEffect(o hs.ObjectID, isLeaked func(hs.ObjectID) bool) bool {
	g := s.last.graph
	if !s.last.IsPlumbing(o) {
		return false
	}
	refersWeakly := func(o hs.ObjectID) bool {
		for _, ref := range g.Refs(o) {
			if ref.IsWeak() && isLeaked(ref.Target()) {
				return true
			}
		}
		return false
	}
	if refersWeakly(o) {
		return true
	}
	for child := range s.last.Routes.Forest().Children(o) {
		if g.Class(o).Kind.IsCollection() && refersWeakly(child) {
			return true
		}
	}
	return false
}
