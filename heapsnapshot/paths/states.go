package paths

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// A path is spelled from one example, but stands for a group. A step keeps the state
// of the example's object only if all objects at that step have it.

func hasState(step Step) bool { return step.State != string(life.Unknown) }

// dropMixedStates makes the other states unknown, on the forest's path to one of some objects that share their route.
func dropMixedStates(routes *route.Exact, path Path, objects []hs.ObjectID) {
	if len(objects) < 2 || !slices.ContainsFunc(path, hasState) {
		return
	}
	paths := routes.Forest()
	g := paths.Graph()
	// The objects at one step have one route.
	states := map[route.ID]life.State{}
	seen := g.NewSet(hs.None)
	for _, o := range objects {
		for ; !seen.Has(o); o = paths.Parent(o) {
			seen.Add(o)
			if life.LifecycleOf(g, o) == nil {
				continue
			}
			state := life.StateOf(g, o)
			if earlier, found := states[routes.Of(o)]; found && earlier != state {
				state = life.Unknown
			}
			states[routes.Of(o)] = state
		}
	}
	for i, step := range path {
		if hasState(step) && states[routes.Of(step.Source().Target)] == life.Unknown {
			path[i].State = string(life.Unknown)
		}
	}
}

// dropMixedStates does so for the steps of a hold.
func (e *explainer) dropMixedStates(steps Path, found *holds.Hold) {
	cut := steps.stepWith(found.CutAt)
	// If the paths to the cut differ, the one that is shown claims to be no more than one of them.
	if !found.PathsDiffer {
		holders := make([]hs.ObjectID, len(found.Cut))
		for i, h := range found.Cut {
			holders[i] = h.Holder
		}
		dropMixedStates(e.routes, steps[:cut], holders)
	}
	for i := cut; i < len(steps); i++ {
		differs := func(h route.Hop) bool { return string(life.StateOf(e.Graph, h.Target)) != steps[i].State }
		if hasState(steps[i]) && slices.ContainsFunc(found.StandsFor(steps[i].Source().Last), differs) {
			steps[i].State = string(life.Unknown)
		}
	}
}
