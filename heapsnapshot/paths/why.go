package paths

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Explanation says why a set of objects is alive.
type Explanation struct {
	hs.Total
	Groups []Reason `json:"groups"`
	// Omitted is the objects in the OmittedGroups that were not explained.
	Omitted       hs.Total `json:"omitted"`
	OmittedGroups int      `json:"omitted_groups"`
}

// WhyOptions limits Why. A negative limit is none.
type WhyOptions struct {
	Groups, Holds int
	// ByBytes ranks groups by their own bytes, not by what they retain.
	ByBytes bool
	// OneOfEach explains only the largest object of each group. That is quick in any
	// heap, whereas what several free together takes a marking of all of it.
	OneOfEach bool
}

// Why explains what holds a set of objects, and what would free them.
func Why(ctx context.Context, r Reader, set hs.Set, options WhyOptions) (*Explanation, error) {
	prepared := holds.Prepare(ctx, r.Graph, set)
	preferred, err := route.Preferred(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	e := &explainer{Reader: r, prepared: prepared, forest: preferred, routes: route.NewExact(preferred, r), cancel: parallel.NewCancelCheck(ctx)}
	defer e.routes.Close()
	groups, err := e.routes.Group(ctx, set, 0)
	if err != nil {
		return nil, err
	}
	groups = e.splitByFate(e.mergeFamilies(set, groups))

	if err := e.rank(ctx, set, groups, options.ByBytes); err != nil {
		return nil, err
	}

	answer := &Explanation{Total: r.Graph.Total(set), Groups: []Reason{}}
	answer.Omitted = answer.Total
	for _, group := range top.Cut(groups, options.Groups) {
		explained := group
		if options.OneOfEach {
			explained = &route.Group{}
			explained.Add(group.Largest, r.Graph.Bytes(group.Largest))
		}
		reason, err := e.explain(ctx, explained, options.Holds)
		if err != nil {
			return nil, err
		}
		reason.StandsFor = group.Count
		if options.OneOfEach {
			reason.Allocated = e.Allocated(group.Objects, nil)
		}
		answer.Groups = append(answer.Groups, reason)
		answer.Omitted = answer.Omitted.Minus(group.Total)
	}
	answer.OmittedGroups = len(groups) - len(answer.Groups)
	return answer, ctx.Err()
}

// explainer has what the groups of one Why share.
type explainer struct {
	Reader
	prepared holds.Prepared
	forest   *route.Forest
	routes   *route.Exact
	cancel   *parallel.CancelCheck
}

// rank puts the heaviest group first.
func (e *explainer) rank(ctx context.Context, set hs.Set, groups []*route.Group, byBytes bool) error {
	if len(groups) < 2 {
		return nil
	}
	tree, err := dominator.Of(ctx, e.Graph)
	if err != nil {
		return err
	}
	weight := map[*route.Group]int64{}
	for _, group := range groups {
		whole := e.routes.Owner(group.Largest)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case byBytes || !e.forest.IsLive(whole):
			weight[group] = group.Bytes
		case whole != group.Largest && set.Has(whole):
			// The storage of a collection that is asked about too would only repeat its answer.
		default:
			weight[group] = retainedBy(tree, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b *route.Group) int { return cmp.Compare(weight[b], weight[a]) })
	return nil
}

// mergeFamilies joins the groups of one of the program's classes that lie below or
// refer to each other, so that all nodes of a list, a tree or a graph get one explanation.
func (e *explainer) mergeFamilies(set hs.Set, groups []*route.Group) []*route.Group {
	g := e.Graph
	byRoute := map[route.ID]int{}
	for i, group := range groups {
		byRoute[e.routes.Of(group.Largest)] = i
	}
	families := bulk.NewUnionFind(len(groups))
	for i, group := range groups {
		example := group.Largest
		if !route.Connects(g.Class(example)) {
			continue
		}
		join := func(id route.ID) {
			j, found := byRoute[id]
			if !found {
				return
			}
			other := groups[j].Largest
			if g.ClassID(other) == g.ClassID(example) && e.forest.IsLive(other) == e.forest.IsLive(example) {
				families.Union(i, j)
			}
		}
		own := e.routes.Of(example)
		for id := own; id != 0 && !e.cancel.Requested(); id = e.routes.Route(id).Parent {
			join(id)
		}
		for _, o := range group.Objects {
			if e.cancel.Requested() {
				break
			}
			for _, ref := range g.Refs(o) {
				if target := ref.Target(); ref.IsStrong() && set.Has(target) && e.routes.Of(target) != own {
					join(e.routes.Of(target))
				}
			}
		}
	}
	var merged []*route.Group
	for i, group := range groups {
		if head := families.Find(i); head == i {
			merged = append(merged, group)
		} else {
			groups[head].Merge(group)
		}
	}
	return merged
}

// fate is what sets an object apart from others that are held alike: nothing frees a
// constant, and an object that has ended is a leak where the others may be in use.
type fate struct{ isConstant, hasEnded bool }

func (e *explainer) fateOf(o hs.ObjectID) fate {
	return fate{isConstant: e.isConstant(o), hasEnded: life.StateOf(e.Graph, o) == life.Ended && e.forest.IsLive(o)}
}

func (e *explainer) splitByFate(groups []*route.Group) []*route.Group {
	var split []*route.Group
	for _, group := range groups {
		common := e.fateOf(group.Largest)
		if !slices.ContainsFunc(group.Objects, func(o hs.ObjectID) bool { return e.fateOf(o) != common }) {
			split = append(split, group)
			continue
		}
		sized := route.Sized(e.Graph, slices.Values(group.Objects))
		split = append(split, route.GroupBy(sized, e.fateOf, e.cancel)...)
	}
	return split
}

func (e *explainer) isConstant(o hs.ObjectID) bool {
	return holds.IsConstant(e.Graph, o) && e.forest.IsLive(o)
}

// retainedBy ranks a group: a small screen that holds a large image matters.
func retainedBy(tree *dominator.Tree, group *route.Group) (sum int64) {
	for _, share := range tree.Shares(group.Objects) {
		sum += share
	}
	return sum
}
