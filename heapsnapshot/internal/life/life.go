// Package life tells which objects a program is known to need, and which it is
// known to be done with. A leak lies between the last of the one and the first of
// the other on a path.
package life

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// State is what is known of an object's life.
type State string

// The states.
const (
	Unknown State = "unknown"
	Needed  State = "needed"
	Ended   State = "ended"
)

// LifecycleOf is the rule that says how the life of o ends, or nil.
func LifecycleOf(g *hs.Graph, o hs.ObjectID) *rules.Rule {
	return rules.Of(g).Lifecycles()[g.ClassID(o)]
}

// StateOf judges one object.
func StateOf(g *hs.Graph, o hs.ObjectID) State { return stateBy(rules.Of(g), o) }

func stateBy(bound *rules.Heap, o hs.ObjectID) State {
	switch {
	case bound.Ended(o) == rules.True:
		return Ended
	case bound.Needed(o) == rules.True:
		return Needed
	}
	return Unknown
}

// Sets is the live objects whose state is known.
type Sets struct {
	Needed, Ended hs.Set
	// Detached is those that a rule calls abandoned. That is no proof that they have ended, but it is a lead.
	Detached hs.Set
}

var setsIndex = hs.NewIndex(findSets)

// SetsOf judges all live objects of a heap.
func SetsOf(ctx context.Context, g *hs.Graph) (Sets, error) { return setsIndex.Of(ctx, g) }

func findSets(ctx context.Context, g *hs.Graph) (Sets, error) {
	sets := Sets{Needed: g.NewSet(), Ended: g.NewSet(), Detached: g.NewSet()}
	live, err := reach.Live(ctx, g)
	if err != nil {
		return Sets{}, err
	}
	bound := rules.Of(g)
	candidates, err := g.SelectByClassID(ctx, live, func(class hs.ClassID) bool { return bound.Lifecycles()[class] != nil })
	if err != nil {
		return Sets{}, err
	}
	for o := range candidates.All() {
		switch stateBy(bound, o) {
		case Needed:
			sets.Needed.Add(o)
		case Ended:
			sets.Ended.Add(o)
		default:
			if bound.Abandoned(o) == rules.True {
				sets.Detached.Add(o)
			}
		}
	}
	return sets, ctx.Err()
}

// Blindness says why a heap does not tell whose life is over. The gap is "" if it does.
func Blindness(g *hs.Graph) (_ hs.Gap, reason string) {
	switch info := g.Info(); {
	case info.Obfuscated:
		return hs.GapObfuscated, "the names of classes and fields are obfuscated"
	case info.NoValues:
		return hs.GapMissingValues, "the snapshot has no text, numbers or lengths"
	case info.DebugWeb:
		return hs.GapObfuscated, "a debug build of Dart for the web reads only as JavaScript"
	case (info.FlutterWeb || info.Minified) && info.WebBuild == nil:
		return hs.GapObfuscated, "the classes of this web build have no names"
	case info.WebBuild != nil && info.WebBuild.HidesStates:
		return hs.GapSources, "without Flutter's sources, this web build does not tell which objects are States"
	case info.FlutterWeb && !slices.ContainsFunc(rules.Of(g).Lifecycles(), func(r *rules.Rule) bool { return r != nil && r.IsTreeNode }):
		return hs.GapLifecycles, "Flutter's States and Elements are not recognised in this web build"
	}
	return "", ""
}
