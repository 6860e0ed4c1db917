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
	// With Options.Selected, totals has the set's objects at or below each object on a
	// path, and index, by object, the place in it. Place 0 is for all other objects.
	totals []hs.Total
	index  []uint32
}

// narrowTo makes a tree show only the paths to a set, unless that holds Root.
func (v *view) narrowTo(ctx context.Context, set hs.Set) error {
	if set.Has(hs.Root) {
		return nil
	}
	if err := v.findPaths(ctx); err != nil {
		return err
	}
	g := v.Graph
	s := &selection{forest: v.preferred, set: set, onPath: g.NewSet()}
	// order has each object after its parent.
	var order []hs.ObjectID
	for o := range set.All() {
		if v.cancel.Requested() {
			return v.cancel.Err()
		}
		start := len(order)
		for ; o != hs.None && !s.onPath.Has(o); o = v.preferred.Parent(o) {
			s.onPath.Add(o)
			if v.Selected {
				order = bulk.Append(order, o)
			}
		}
		slices.Reverse(order[start:])
	}
	if v.Selected {
		s.addUp(g, set, order)
	}
	v.selection = s
	return nil
}

// countsSelection reports whether the rows of a tree have the totals of a selection.
func (v *view) countsSelection() bool { return v.Selected && v.selection != nil }

func (s *selection) addUp(g *hs.Graph, set hs.Set, order []hs.ObjectID) {
	s.index = bulk.Make[uint32](g.Len() + 1)
	s.totals = make([]hs.Total, len(order)+1)
	for i, o := range order {
		s.index[o] = uint32(i + 1)
	}
	for i, o := range slices.Backward(order) {
		total := &s.totals[i+1]
		if set.Has(o) {
			total.Add(g.Bytes(o))
		}
		if above := s.index[s.forest.Parent(o)]; above != 0 {
			s.totals[above] = s.totals[above].Plus(*total)
		}
	}
}

// leadsOn reports whether a reference lies on one of the paths.
func (s *selection) leadsOn(holder, target hs.ObjectID) bool {
	return s.onPath.Has(target) && s.forest.Parent(target) == holder
}

// totalAt is the set's objects whose paths lead through o, or end there.
func (s *selection) totalAt(o hs.ObjectID) hs.Total { return s.totals[s.index[o]] }

// totalOf is totalAt for siblings.
func (s *selection) totalOf(siblings hs.Set) (sum hs.Total) {
	for o := range siblings.All() {
		sum = sum.Plus(s.totalAt(o))
	}
	return sum
}
