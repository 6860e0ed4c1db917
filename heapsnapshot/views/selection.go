package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// selection is the preferred paths to a set.
type selection struct {
	forest      *route.Forest
	set, onPath hs.Set
	// above is the objects on the paths that have others of them below.
	above hs.Set
	// With Options.Selected, totals has the set's objects at or below each of those, by its rank.
	totals []hs.Total
	ranks  hs.Ranks
}

// narrowTo makes a tree show only the paths to a set, unless that holds Root.
func (v *view) narrowTo(ctx context.Context, set hs.Set) error {
	if set.Has(hs.Root) {
		return nil
	}
	if err := v.findPaths(ctx); err != nil {
		return err
	}
	s := &selection{forest: v.preferred, set: set, above: v.Graph.NewSet()}
	// order has each object of above after its parent.
	var order []hs.ObjectID
	for o := range set.All() {
		if v.cancel.Requested() {
			return v.cancel.Err()
		}
		start := len(order)
		for o = v.preferred.Parent(o); o != hs.None && !s.above.Has(o); o = v.preferred.Parent(o) {
			s.above.Add(o)
			if v.Selected {
				order = bulk.AppendWord(order, o)
			}
		}
		slices.Reverse(order[start:])
	}
	s.onPath = set.Union(s.above)
	if v.Selected {
		s.addUp(order)
	}
	v.selection = s
	return nil
}

// countsSelection reports whether the rows of a tree have the totals of a selection.
func (v *view) countsSelection() bool { return v.Selected && v.selection != nil }

func (s *selection) addUp(order []hs.ObjectID) {
	g := s.forest.Graph()
	s.ranks = s.above.Ranks()
	s.totals = make([]hs.Total, len(order))
	for o := range s.set.All() {
		nearest := o
		if !s.above.Has(o) {
			nearest = s.forest.Parent(o)
		}
		if nearest != hs.None {
			s.totals[s.ranks.Of(nearest)].Add(g.Bytes(o))
		}
	}
	for _, o := range slices.Backward(order) {
		if parent := s.forest.Parent(o); parent != hs.None {
			total := &s.totals[s.ranks.Of(parent)]
			*total = total.Plus(s.totals[s.ranks.Of(o)])
		}
	}
}

// leadsOn reports whether a reference lies on one of the paths.
func (s *selection) leadsOn(holder, target hs.ObjectID) bool {
	return s.onPath.Has(target) && s.forest.Parent(target) == holder
}

// totalAt is the set's objects whose paths lead through o, or end there.
func (s *selection) totalAt(o hs.ObjectID) hs.Total {
	switch {
	case s.above.Has(o):
		return s.totals[s.ranks.Of(o)]
	case s.set.Has(o):
		return hs.Total{Count: 1, Bytes: s.forest.Graph().Bytes(o)}
	}
	return hs.Total{}
}

// totalOf is totalAt for siblings.
func (s *selection) totalOf(siblings hs.Set) (sum hs.Total) {
	for o := range siblings.All() {
		sum = sum.Plus(s.totalAt(o))
	}
	return sum
}
