package route

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Arrival is where Between stopped.
type Arrival struct {
	// End is None if there is no path.
	End hs.ObjectID
	// ThroughRuntime says that the program's own references do not lead there.
	ThroughRuntime bool
}

// Between grows a forest from the objects of from, and stops at the first object of
// to. The path of that has the fewest steps as r reads them,
// so a hop to a part is free. It goes through the runtime's own references, code and
// classes only if it must. The forest has no use but to read that path.
func Between(ctx context.Context, g *hs.Graph, r LinkReader, from, to hs.Set) (*Forest, Arrival, error) {
	const arrayBytes = 8 // for each object, in two arrays and a queue
	forest, err := newForest(ctx, g, arrayBytes)
	if err != nil {
		return nil, Arrival{}, err
	}
	s := &pathSearch{
		Forest: forest,
		reader: r, cancel: parallel.NewCancelCheck(ctx), targets: to, seen: from.Clone(), waiting: g.NewSet(), found: from.Intersect(to).First(),
	}
	s.seen.Add(hs.None)
	for o := range from.All() {
		s.frontier = append(s.frontier, o)
	}
	s.search()
	isDirect := s.found != hs.None
	// Each round allows one more of the runtime's references on a path.
	for len(s.postponed) > 0 && !s.isOver() {
		hops := s.postponed
		s.postponed = nil
		for _, h := range hops {
			s.step(h)
		}
		s.search()
	}
	return s.Forest, Arrival{End: s.found, ThroughRuntime: !isDirect}, s.cancel.Err()
}

// pathSearch is a breadth-first search over visible objects.
type pathSearch struct {
	*Forest
	reader  LinkReader
	cancel  *parallel.CancelCheck
	targets hs.Set
	found   hs.ObjectID

	seen     hs.Set
	frontier []hs.ObjectID
	// holders is the owner that is being visited and its parts, as far as they are still to be read.
	holders []hs.ObjectID
	// postponed has one hop for each object of waiting.
	postponed []Hop
	waiting   hs.Set
}

func (s *pathSearch) isOver() bool { return s.found != hs.None || s.cancel.Requested() }

func (s *pathSearch) search() {
	var level []hs.ObjectID
	for len(s.frontier) > 0 {
		level, s.frontier = s.frontier, level[:0]
		for _, owner := range level {
			if s.isOver() {
				return
			}
			s.visit(owner)
		}
	}
}

func (s *pathSearch) visit(owner hs.ObjectID) {
	s.holders = append(s.holders, owner)
	for len(s.holders) > 0 {
		last := len(s.holders) - 1
		holder := s.holders[last]
		s.holders = s.holders[:last]
		for slot, ref := range s.g.Refs(holder) {
			if !s.seen.Has(ref.Target()) && s.keeps(holder, slot, ref) {
				s.offer(owner, Hop{Holder: holder, Slot: uint32(slot), Target: ref.Target()})
			}
		}
	}
	for i, entry := range s.entries.WithKey(owner) {
		s.step(EntryHop(entry, i))
	}
}

func (s *pathSearch) keeps(holder hs.ObjectID, slot int, ref hs.Ref) bool {
	return ref.IsStrong() || ref.IsConditional() && (!s.live.Has(holder) || s.live.Has(s.g.EphemeronKey(holder, slot)))
}

func (s *pathSearch) offer(owner hs.ObjectID, h Hop) {
	switch kind := s.reader.Link(owner, h.Holder, int(h.Slot)).Kind; {
	case kind == hs.LinkPart:
		s.attach(h)
		s.holders = append(s.holders, h.Target)
	case kind.IsVisible() && kind < hs.LinkTable && s.g.Class(h.Target).Origin != hs.OriginMetadata:
		s.step(h)
	case !s.waiting.Has(h.Target):
		s.waiting.Add(h.Target)
		s.postponed = append(s.postponed, h)
	}
}

// step takes a hop to a visible object, if that has no path yet.
func (s *pathSearch) step(h Hop) {
	if !s.seen.Has(h.Target) {
		s.attach(h)
		s.frontier = append(s.frontier, h.Target)
	}
}

func (s *pathSearch) attach(h Hop) {
	s.seen.Add(h.Target)
	s.parent[h.Target] = h.Holder
	s.slot.set(h.Target, h.Slot)
	if s.found == hs.None && s.targets.Has(h.Target) {
		s.found = h.Target
	}
}
