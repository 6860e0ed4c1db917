package route

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Search grows a forest in stages that its caller chooses. An object gets its path
// from the first stage that reaches it.
type Search struct {
	b         *builder
	roots     *rootHops
	rootParts []hs.ObjectID
	// follower, if there is one, gets the paths that are found after Lead.
	follower *builder
}

// NewSearch starts a forest in which only Root has a path. As in Preferred, code and
// classes wait for the runtime's tables, and the value of an ephemeron hangs from its key.
// earlier is nil, or a search of the same graph that has done some of the work.
func NewSearch(ctx context.Context, g *hs.Graph, earlier *Search) (*Search, error) {
	s := &Search{b: &builder{byRank: true}}
	if err := s.b.start(ctx, g); err != nil {
		return nil, err
	}
	if earlier != nil {
		s.roots = earlier.roots
		s.b.garbageTops = earlier.b.garbageTops
	} else {
		s.roots = s.b.listRoots()
		go s.b.garbageTops()
	}
	s.rootParts = s.b.attachParts(s.roots)
	return s, nil
}

// Roots lists the roots of one rank.
func (s *Search) Roots(rank Rank) []Hop { return s.roots.byRank[rank] }

// PutOff sets a test that sees each hop to an object without a path. If it returns
// true the hop is not taken, and the caller can keep it for a later stage.
func (s *Search) PutOff(test func(Hop) bool) { s.b.putOff = test }

// From offers some hops, and searches on from those that are taken.
func (s *Search) From(hops []Hop) { s.b.searchFrom(hops) }

// FromBuiltIns searches from the statics that are not the program's. What the host keeps in any case waits for it.
func (s *Search) FromBuiltIns() { s.b.searchBuiltIns(s.roots.byRank[RankStatic]) }

// FromIncidental takes the hops that only come with their holders, which have waited so far.
func (s *Search) FromIncidental() { s.b.searchIncidental() }

// FromTables searches from the runtime's tables.
func (s *Search) FromTables() { s.b.searchTables(s.roots.byRank[RankTable]) }

// Reserve makes some objects the starts of paths of their own, so that they get no parent.
func (s *Search) Reserve(objects hs.Set) { s.b.seen.AddAll(objects) }

// FromReserved searches on from objects that were reserved.
func (s *Search) FromReserved(objects []hs.ObjectID) {
	s.b.frontier = append(s.b.frontier, objects...)
	s.b.search()
}

// Reached is a copy of the set of objects that have a path so far.
func (s *Search) Reached() hs.Set { return s.b.seen.Clone() }

// Lead goes on for another search too, which must have reached the same objects. What both
// have yet to reach is then searched only once. The other's forest is whole after Finish.
func (s *Search) Lead(other *Search) *Forest {
	s.follower = other.b
	// The first reference to a reserved object has passed for its second.
	s.b.shared = other.b.shared
	return other.b.Forest
}

// Finish searches from the debugger and through the garbage, and puts nothing off.
func (s *Search) Finish() (*Forest, error) {
	s.b.putOff = nil
	s.b.searchFrom(s.roots.byRank[RankDebugger])
	forest, err := s.b.finish(s.rootParts)
	if s.follower != nil {
		s.follower.completeFrom(forest)
	}
	return forest, err
}

// completeFrom gives each object without a path the last hop that it has in another forest.
func (b *builder) completeFrom(other *Forest) {
	for o := range b.g.Everything().Minus(b.seen).All() {
		b.parent[o] = other.parent[o]
		b.slot.set(o, other.slot.at(o))
	}
	b.program = other.program
	b.shared = other.shared
}
