package paths

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Retained is the objects that share one retaining path.
type Retained struct {
	hs.Total
	Dead bool `json:"dead"`
	// Partial says that the path was cut at the depth asked for.
	Partial bool `json:"partial"`
	// LoopsDiffer says that other objects go round other loops than those in Steps,
	// or round them more or less often. Outside of loops the paths agree.
	LoopsDiffer bool `json:"loops_differ,omitempty"`
	// Steps is the path of the largest object, from the root down. A step's
	// Title has type arguments only if they are true of all paths.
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
	shortest, err := route.Shortest(ctx, r.Graph)
	if err != nil {
		return nil, 0, err
	}
	routes := route.NewExact(shortest, r)
	defer routes.Close()
	groups, err := routes.Group(ctx, set, options.Depth)
	if err != nil {
		return nil, 0, err
	}
	slices.SortFunc(groups, func(a, b *route.Group) int {
		return cmp.Or(a.Order(b.Total, options.ByCount), cmp.Compare(a.Objects[0], b.Objects[0]))
	})
	paths = []Retained{}
	merger := &pathMerger{Reader: r, routes: routes, seen: r.Graph.NewSet()}
	for _, group := range top.Cut(groups, options.Paths) {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		paths = append(paths, merger.merge(group, options.Depth))
	}
	return paths, len(groups), nil
}

// pathMerger spells one path that is true of all objects of a group.
type pathMerger struct {
	Reader
	routes *route.Exact
	// seen is scratch space, and empty between groups.
	seen hs.Set
}

// stepFacts is what holds for one step on the paths of all objects of a group.
type stepFacts struct {
	// first is the step's first target, and title that one's.
	first hs.ObjectID
	title string
	// needsBareTitle says that the targets share no type arguments.
	needsBareTitle bool
	// shared says that some target has a second reference.
	shared bool
}

func (m *pathMerger) merge(group *route.Group, depth int) Retained {
	paths := m.routes.Forest()
	path := Retained{Total: group.Total, Dead: !paths.IsLive(group.Largest)}
	hops := paths.HopsTo(group.Largest)
	if depth > 0 {
		first := m.firstHopShown(hops, group.Largest, depth)
		hops = hops[first:]
		path.Partial = first > 0
	} else if group.Count > 1 {
		path.LoopsDiffer = !m.routes.SamePath(group.Largest, group.Objects)
	}
	path.Steps = Spell(m.Reader, paths.Chain(m.Reader, hops, group.Largest), func(int) bool { return group.Count > 1 })
	dropMixedStates(m.routes, path.Steps, group.Objects)

	facts := m.factsOf(group)
	factsAt := func(o hs.ObjectID) *stepFacts { return facts[m.routes.KeyOfRoute(m.routes.Of(o))] }
	for i := range path.Steps {
		step := &path.Steps[i]
		source := step.Source()
		if factsAt(source.Target).needsBareTitle {
			step.Title = m.BareTitle(source.Target)
		}
		if path.Dead || source.Last < 0 {
			continue
		}
		step.Only = new(!slices.ContainsFunc(hops[source.First:source.Last+1], func(h route.Hop) bool {
			// A shared part, such as the one empty array, says nothing about its members.
			isPart := m.routes.Route(m.routes.Of(h.Target)).Part
			return factsAt(h.Target).shared && (!isPart || h.Target == group.Largest)
		}))
	}
	return path
}

// firstHopShown is where the last few visible steps of the hops to o begin.
func (m *pathMerger) firstHopShown(hops []route.Hop, o hs.ObjectID, steps int) int {
	for ; steps > 0 && o != hs.None; steps-- {
		o = m.routes.Above(o)
	}
	return max(0, slices.IndexFunc(hops, func(h route.Hop) bool { return h.Holder == o }))
}

// factsOf looks once at each object on the paths of a group.
func (m *pathMerger) factsOf(group *route.Group) map[route.Key]*stepFacts {
	paths := m.routes.Forest()
	byKey := map[route.Key]*stepFacts{}
	// A route's number is quicker to look up than its key.
	byRoute := map[route.ID]*stepFacts{}
	for _, o := range group.Objects {
		for ; o != hs.None && !m.seen.Has(o); o = paths.Parent(o) {
			m.seen.Add(o)
			id := m.routes.Of(o)
			facts := byRoute[id]
			if facts == nil {
				key := m.routes.KeyOfRoute(id)
				if byKey[key] == nil {
					byKey[key] = &stepFacts{first: o, title: m.Title(o), needsBareTitle: m.Title(o) == m.BareTitle(o)}
				}
				facts = byKey[key]
				byRoute[id] = facts
			}
			facts.shared = facts.shared || paths.IsShared(o)
			if !facts.needsBareTitle && !route.SurelySameTitle(m.Graph, facts.first, o) && facts.title != m.Title(o) {
				facts.needsBareTitle = true
			}
		}
	}
	for _, o := range group.Objects {
		for ; m.seen.Has(o); o = paths.Parent(o) {
			m.seen.Remove(o)
		}
	}
	return byKey
}
