package paths

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/fold"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Explanation says why a set of objects is alive.
type Explanation struct {
	hs.Total
	Groups []Reason `json:"groups"`
	// Omitted is the objects in the OmittedGroups that were not explained.
	Omitted       hs.Total `json:"omitted"`
	OmittedGroups int      `json:"omitted_groups"`
}

// Reason explains objects that are held in the same way.
type Reason struct {
	hs.Total
	// Object is the largest of them.
	Object Object `json:"object"`
	Dead   bool   `json:"dead"`
	// Structure is what dead objects were part of, if anything.
	Structure Path `json:"structure,omitempty"`
	// Holds must all let go, along with MoreHolds that are not listed, to free FreedBytes.
	Holds      []Hold `json:"holds"`
	MoreHolds  int    `json:"more_holds"`
	FreedBytes int64  `json:"freed_bytes"`
	// Shortcut is a step that all holds share, so that clearing it alone is enough.
	Shortcut string `json:"shortcut,omitempty"`
}

// Hold is one way in which objects are kept alive.
type Hold struct {
	Path  string `json:"path"`
	Steps Path   `json:"steps"`
	// CutFrom is the first of the Steps at which the hold can be broken. Any later
	// one does as well. An earlier one does not, because other paths join before it.
	CutFrom int `json:"cut_from"`
	// References counts the references that the hold stands for.
	References int `json:"references"`
	// Cut is the references at CutFrom, for programs that check or act on the answer.
	Cut []reach.Edge `json:"-"`
}

// WhyOptions limits Why. A negative limit is none.
type WhyOptions struct {
	Groups, Holds int
	// ByBytes ranks groups by their own bytes, not by what they retain.
	ByBytes bool
}

// Why explains what holds a set of objects, and what would free them.
func Why(ctx context.Context, r Reader, set hs.Set, options WhyOptions) (*Explanation, error) {
	g := r.Graph
	paths, err := forest.Preferred(ctx, g)
	if err != nil {
		return nil, err
	}
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return nil, err
	}
	routes := NewRoutes(r, (*Forest)(paths))
	defer routes.Close()
	groups, err := routes.inner.Group(ctx, set, 0)
	if err != nil {
		return nil, err
	}
	groups = mergeNested(routes, set, groups)
	weight := map[*holder.Group]int64{}
	for _, group := range groups {
		// The storage of a collection that is asked about too would only repeat its answer.
		if owner := routes.inner.Whole(group.Largest); options.ByBytes || !paths.IsLive(owner) {
			weight[group] = group.Bytes
		} else if owner == group.Largest || !set.Has(owner) {
			weight[group] = retainedBy(tree, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b *holder.Group) int { return cmp.Compare(weight[b], weight[a]) })

	answer := &Explanation{Total: g.Total(set), Groups: []Reason{}}
	answer.Omitted = answer.Total
	for _, group := range top.Cut(groups, options.Groups) {
		reason, err := explain(ctx, routes, tree, group, options.Holds)
		if err != nil {
			return nil, err
		}
		answer.Groups = append(answer.Groups, reason)
		answer.Omitted = answer.Omitted.Minus(group.Total)
	}
	answer.OmittedGroups = len(groups) - len(answer.Groups)
	return answer, nil
}

// mergeNested joins the groups of one of the program's classes that lie below or
// refer to each other, so that all nodes of a list, a tree or a graph get one explanation.
func mergeNested(routes *Routes, set hs.Set, groups []*holder.Group) []*holder.Group {
	g := routes.Graph
	byRoute := map[route.ID]int{}
	for i, group := range groups {
		byRoute[routes.inner.Of(group.Largest)] = i
	}
	families := fold.NewFamilies(len(groups))
	for i, group := range groups {
		class, own, isLive := g.ClassID(group.Largest), routes.inner.Of(group.Largest), routes.inner.Forest().IsLive(group.Largest)
		if !fold.Connects(g.Class(group.Largest)) {
			continue
		}
		join := func(id route.ID) {
			if j, found := byRoute[id]; found && g.ClassID(groups[j].Largest) == class && routes.inner.Forest().IsLive(groups[j].Largest) == isLive {
				families.Join(i, j)
			}
		}
		for id := own; id != 0; id = routes.inner.Route(id).Parent {
			join(id)
		}
		for _, o := range group.Objects {
			for _, ref := range g.Refs(o) {
				if target := ref.Target(); ref.IsStrong() && set.Has(target) && routes.inner.Known(target) != own {
					join(routes.inner.Known(target))
				}
			}
		}
	}
	var merged []*holder.Group
	for i, group := range groups {
		into := groups[families.Head(i)]
		if into == group {
			merged = append(merged, group)
			continue
		}
		into.Merge(group)
	}
	return merged
}

// retainedBy ranks a group: a small screen that holds a large image matters.
func retainedBy(tree *dominator.Tree, group *holder.Group) (sum int64) {
	for _, share := range tree.Shares(group.Objects) {
		sum += share
	}
	return sum
}

func explain(ctx context.Context, routes *Routes, tree *dominator.Tree, group *holder.Group, limit int) (Reason, error) {
	g, paths := routes.Graph, routes.inner.Forest()
	reason := Reason{Total: group.Total, Object: routes.Object(group.Largest), Holds: []Hold{}}
	if !paths.IsLive(group.Largest) {
		if reason.Dead = true; paths.Parent(group.Largest) != hs.None {
			reason.Structure = routes.Forest().PathTo(routes.Reader, group.Largest, group.Count > 1)
		}
		return reason, nil
	}
	finder, err := newHoldFinder(ctx, routes, tree, g.NewSet(group.Objects...))
	if err != nil {
		return reason, err
	}
	if reason.FreedBytes, err = finder.freedBytes(ctx); err != nil {
		return reason, err
	}
	holds, all := finder.find(limit)
	for _, h := range holds {
		reason.Holds = append(reason.Holds, finder.spell(h))
	}
	reason.MoreHolds = all - len(holds)
	if finder.direct == 1 && len(holds) > 1 {
		// No program can clear what leads to a part.
		if steps := reason.Holds[0].Steps; steps[len(steps)-1].Kind != hs.LinkPart.String() {
			reason.Shortcut = steps.Name(len(steps) - 1)
		}
	}
	return reason, ctx.Err()
}
