package paths

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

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
	shortest, err := forest.Shortest(ctx, r.Graph)
	if err != nil {
		return nil, 0, err
	}
	routes := NewRoutes(r, (*Forest)(shortest))
	defer routes.Close()
	groups, err := routes.inner.Group(ctx, set, options.Depth)
	if err != nil {
		return nil, 0, err
	}
	slices.SortFunc(groups, func(a, b *holder.Group) int {
		return cmp.Or(census.Order(a.Total, b.Total, options.ByCount), cmp.Compare(a.Objects[0], b.Objects[0]))
	})
	paths = []Retained{}
	seen := r.Graph.NewSet()
	for _, group := range top.Cut(groups, options.Paths) {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		paths = append(paths, retained(routes, group, options.Depth, sharedSteps(routes, group, seen)))
	}
	return paths, len(groups), nil
}

// sharedSteps finds the steps that, on the path of any object of the group, lead
// to something with a second reference. It leaves seen empty again.
func sharedSteps(s *Routes, group *holder.Group, seen hs.Set) map[route.Key]bool {
	steps := map[route.Key]bool{}
	var last route.ID
	for _, o := range group.Objects {
		for ; o != hs.None && !seen.Has(o); o = s.inner.Forest().Parent(o) {
			if seen.Add(o); s.inner.Forest().IsShared(o) && s.inner.Known(o) != last {
				last = s.inner.Known(o)
				steps[s.inner.KeyOfRoute(last)] = true
			}
		}
	}
	for _, o := range group.Objects {
		for ; seen.Has(o); o = s.inner.Forest().Parent(o) {
			seen.Remove(o)
		}
	}
	return steps
}

func retained(s *Routes, group *holder.Group, depth int, shared map[route.Key]bool) Retained {
	hops := s.inner.Forest().HopsTo(group.Largest)
	path := Retained{Total: group.Total, Dead: !s.inner.Forest().IsLive(group.Largest)}
	if start := group.Largest; depth > 0 {
		for ; depth > 0 && start != hs.None; depth-- {
			start = s.Above(start)
		}
		if first := slices.IndexFunc(hops, func(h forest.Hop) bool { return h.Holder == start }); first > 0 {
			hops, path.Partial = hops[first:], true
		}
	}
	path.Steps = Spell(s.Reader, s.inner.Forest().Chain(s.Reader, hops, group.Largest), func(int) bool { return group.Count > 1 })
	for i := range path.Steps {
		if step := &path.Steps[i]; !path.Dead && step.source.Last >= 0 {
			step.Only = new(!slices.ContainsFunc(hops[step.source.First:step.source.Last+1], func(h forest.Hop) bool {
				// A shared part, such as the one empty array, says nothing about its members.
				id := s.inner.Known(h.Target)
				return shared[s.inner.KeyOfRoute(id)] && (!s.inner.Route(id).Part || h.Target == group.Largest)
			}))
		}
	}
	return path
}
