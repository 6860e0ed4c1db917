package route

import (
	"context"
	"hash/maphash"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Group sorts a set by route, in the order of each group's first object. With a
// positive depth, only that many steps before an object have to agree.
func (s *Routes) Group(ctx context.Context, set hs.Set, depth int) ([]*Group, error) {
	cancel := parallel.NewCancelCheck(ctx)
	sized := Sized(s.graph, set.All())
	var groups []*Group
	if depth > 0 {
		groups = GroupBy(sized, func(o hs.ObjectID) uint64 { return s.tailHash(o, depth, cancel) }, cancel)
	} else {
		groups = GroupBy(sized, s.Of, cancel)
	}
	return groups, cancel.Err()
}

var seed = maphash.MakeSeed()

// tailHash digests the last steps of o's path.
func (s *Routes) tailHash(o hs.ObjectID, depth int, cancel *parallel.CancelCheck) uint64 {
	const spread = 0x9e3779b97f4a7c15
	var hash uint64
	for ; o != hs.None && depth > 0 && !cancel.Requested(); depth-- {
		route := s.Route(s.Of(o))
		if route.digest == 0 {
			route.digest = maphash.Comparable(seed, route.key)
		}
		hash = hash*spread + route.digest
		o = s.Above(o)
	}
	if s.exact != nil {
		return hash
	}
	// The class that holds the first step shown is part of its label. An exact key has it.
	return hash*spread + uint64(s.graph.ClassID(o))
}
