package paths

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Group is objects whose paths agree.
type Group struct {
	hs.Total
	Objects []hs.ObjectID
	// Largest is the object that stands for the group.
	Largest hs.ObjectID
}

// Group sorts a set by route, in the order of each group's first object. With a
// positive depth, only that many steps before an object have to agree.
func (s *Routes) Group(ctx context.Context, set hs.Set, depth int) ([]*Group, error) {
	g, cancel := s.Graph, parallel.NewCancelCheck(ctx)
	var groups []*Group
	var group *Group
	var lastKey uint64
	byKey := map[uint64]*Group{}
	for o := range set.All() {
		key := uint64(s.Of(o))
		if depth > 0 {
			key = s.tailHash(o, depth, cancel)
		}
		if group == nil || key != lastKey {
			if group, lastKey = byKey[key], key; group == nil {
				group = &Group{Largest: o}
				groups, byKey[key] = append(groups, group), group
			}
		}
		group.Add(g.Bytes(o))
		if group.Objects = append(group.Objects, o); g.Bytes(o) > g.Bytes(group.Largest) {
			group.Largest = o
		}
		if cancel.Requested() {
			return nil, cancel.Err()
		}
	}
	return groups, nil
}

var seed = maphash.MakeSeed()

// tailHash digests the last steps of o's path.
func (s *Routes) tailHash(o hs.ObjectID, depth int, cancel *parallel.CancelCheck) (hash uint64) {
	for ; o != hs.None && depth > 0 && !cancel.Requested(); depth-- {
		route := &s.routes[s.route[o]]
		if route.digest == 0 {
			route.digest = maphash.Comparable(seed, route.key)
		}
		hash = hash*0x9e3779b97f4a7c15 + route.digest
		o = s.Above(o)
	}
	// The class that holds the first step shown is part of its label.
	return hash*0x9e3779b97f4a7c15 + uint64(s.Graph.ClassID(o))
}

// Retained is the objects that share one retaining path.
type Retained struct {
	hs.Total
	Dead bool `json:"dead"`
	// Partial says that the path was cut at the depth asked for.
	Partial bool `json:"partial"`
	// Steps is the path of the largest object, from the root down.
	Steps Path `json:"steps"`
}

// RetainerOptions limits Retainers.
type RetainerOptions struct {
	// Paths is how many paths to return, or negative for all.
	Paths int
	// Depth, if positive, is how many steps before the objects count.
	Depth   int
	ByCount bool
}

// Retainers finds a shortest path for each object and merges those that agree.
// It also tells how many paths there are in all.
func Retainers(ctx context.Context, r Reader, set hs.Set, options RetainerOptions) (paths []Retained, all int, err error) {
	forest, err := shortest(ctx, r.Graph)
	if err != nil {
		return nil, 0, err
	}
	routes := NewRoutes(r, forest)
	defer routes.Close()
	groups, err := routes.Group(ctx, set, options.Depth)
	if err != nil {
		return nil, 0, err
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(census.Order(a.Total, b.Total, options.ByCount), cmp.Compare(a.Objects[0], b.Objects[0]))
	})
	paths = []Retained{}
	seen := r.Graph.NewSet()
	for _, group := range top.Cut(groups, options.Paths) {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		paths = append(paths, routes.retained(group, options.Depth, routes.sharedSteps(group, seen)))
	}
	return paths, len(groups), nil
}

// sharedSteps finds the steps that, on the path of any object of the group, lead
// to something with a second reference. It leaves seen empty again.
func (s *Routes) sharedSteps(group *Group, seen hs.Set) map[stepKey]bool {
	steps := map[stepKey]bool{}
	var last RouteID
	for _, o := range group.Objects {
		for ; o != hs.None && !seen.Has(o); o = s.forest.parent[o] {
			if seen.Add(o); s.forest.shared.Has(o) && s.route[o] != last {
				last = s.route[o]
				steps[s.routes[last].key] = true
			}
		}
	}
	for _, o := range group.Objects {
		for ; seen.Has(o); o = s.forest.parent[o] {
			seen.Remove(o)
		}
	}
	return steps
}

func (s *Routes) retained(group *Group, depth int, shared map[stepKey]bool) Retained {
	hops := s.forest.hopsTo(group.Largest)
	path := Retained{Total: group.Total, Dead: !s.forest.live.Has(group.Largest)}
	if start := group.Largest; depth > 0 {
		for ; depth > 0 && start != hs.None; depth-- {
			start = s.Above(start)
		}
		if first := slices.IndexFunc(hops, func(h hop) bool { return h.holder == start }); first > 0 {
			hops, path.Partial = hops[first:], true
		}
	}
	path.Steps = s.forest.spell(s.Reader, hops, group.Largest, func(int) bool { return group.Count > 1 })
	for i := range path.Steps {
		if step := &path.Steps[i]; !path.Dead && step.last >= 0 {
			step.Only = new(!slices.ContainsFunc(hops[step.first:step.last+1], func(h hop) bool {
				// A shared part, such as the one empty array, says nothing about its members.
				route := &s.routes[s.route[h.target]]
				return shared[route.key] && (!route.Part || h.target == group.Largest)
			}))
		}
	}
	return path
}
