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

// Weight is how much it means that an ended object is still alive.
type Weight uint8

// The weights.
const (
	// Minor objects, such as cancelled timers, lie about in any healthy program. They
	// make no finding by themselves.
	Minor Weight = iota
	// Major objects should be gone, but matter only if they are large or pile up.
	Major
	// Grave objects are a mistake at any size.
	Grave
)

// Kind is a sort of object that has a life, such as a Flutter State.
type Kind struct {
	// Rule is the id of the rule that describes it.
	Rule string
	// Finding is the kind of finding that ended ones make, unless they are Minor.
	Finding string
	// Noun is what a programmer calls one, and Verb how its life ends, as in "disposed".
	Noun, Verb string
	Weight     Weight
	// Cleanup is the method in which it is to let go, such as "dispose()", if it has one.
	Cleanup string
	// Ending goes on from "when", and says at what moment others are to let go of it.
	Ending string
	// Burden is a sentence on what it keeps alive, if that is more than one would think.
	Burden string
	// IsFaceless says that its classes mean nothing to a programmer, so it goes by Noun.
	IsFaceless bool
	// Reruns says which of its methods run again and again, if any do.
	Reruns string
	// IsTreeNode says that such objects form the tree that all needed ones hang from.
	IsTreeNode bool
	// DetachedVerb stands in for Verb where an object is only among Sets.Detached.
	DetachedVerb string
}

var weights = map[rules.Report]Weight{rules.Never: Minor, rules.IfLarge: Major, rules.Always: Grave}

var kindsIndex = hs.NewSharedIndex(func(_ context.Context, g *hs.Graph) ([]*Kind, error) {
	lifecycles := rules.Of(g).Lifecycles()
	kinds := make([]*Kind, len(lifecycles))
	byRule := map[*rules.Rule]*Kind{nil: nil}
	for class, rule := range lifecycles {
		if _, known := byRule[rule]; !known {
			byRule[rule] = &Kind{
				Rule: rule.ID, Finding: rule.Finding, Noun: rule.Noun, Verb: rule.Verb, DetachedVerb: rule.AbandonedVerb, Weight: weights[rule.Report],
				Cleanup: rule.EndsWith, Ending: rule.Ending, Burden: rule.Note, Reruns: rule.Reruns, IsFaceless: rule.GoesByNoun, IsTreeNode: rule.IsTreeNode,
			}
		}
		kinds[class] = byRule[rule]
	}
	return kinds, nil
})

// Kinds has the kind of each class, or nil.
func Kinds(g *hs.Graph) []*Kind {
	// Without a context that can end, the index cannot fail.
	kinds, _ := kindsIndex.Of(context.Background(), g)
	return kinds
}

// KindOf is the kind of o, or nil.
func KindOf(g *hs.Graph, o hs.ObjectID) *Kind { return Kinds(g)[g.ClassID(o)] }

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
	bound, kinds := rules.Of(g), Kinds(g)
	hasKind := make([]bool, len(kinds))
	for class, kind := range kinds {
		hasKind[class] = kind != nil
	}
	candidates, err := g.SelectByClassID(ctx, live, hasKind)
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
	case info.FlutterWeb && info.WebBuild == nil:
		return hs.GapObfuscated, "the classes of this web build have no names"
	case info.WebBuild != nil && info.WebBuild.HidesStates:
		return hs.GapSources, "without Flutter's sources, this web build does not tell which objects are States"
	case info.FlutterWeb && !slices.ContainsFunc(Kinds(g), func(kind *Kind) bool { return kind != nil && kind.IsTreeNode }):
		return hs.GapLifecycles, "Flutter's States and Elements are not recognised in this web build"
	}
	return "", ""
}
