// Package life tells which objects a program is known to need, and which it is
// known to be done with. A leak lies between the last of the one and the first of
// the other on a path.
package life

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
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
	// IsDetached, if set, reports whether an object of unknown state has been cut off from
	// all that is needed. That is no proof that it has ended, but it is a lead.
	IsDetached func(o hs.ObjectID) bool
	// StateOf judges one object of the kind.
	StateOf func(o hs.ObjectID) State
}

// Source is a heapsnapshot.Runtime whose objects can have a life.
type Source interface {
	// LifeKinds is by ClassID. It is nil for the classes that have none.
	LifeKinds() []*Kind
}

// KindOf is the kind of o, or nil.
func KindOf(g *hs.Graph, o hs.ObjectID) *Kind {
	if source, ok := g.Runtime().(Source); ok {
		return source.LifeKinds()[g.ClassID(o)]
	}
	return nil
}

// StateOf judges one object.
func StateOf(g *hs.Graph, o hs.ObjectID) State {
	if kind := KindOf(g, o); kind != nil {
		return kind.StateOf(o)
	}
	return Unknown
}

// Sets is the live objects whose state is known.
type Sets struct {
	Needed, Ended hs.Set
	// Detached is those that may have ended: see Kind.IsDetached.
	Detached hs.Set
}

var setsIndex = hs.NewIndex(findSets)

// SetsOf judges all live objects of a heap.
func SetsOf(ctx context.Context, g *hs.Graph) (Sets, error) { return setsIndex.Of(ctx, g) }

func findSets(ctx context.Context, g *hs.Graph) (Sets, error) {
	sets := Sets{Needed: g.NewSet(), Ended: g.NewSet(), Detached: g.NewSet()}
	source, ok := g.Runtime().(Source)
	if !ok {
		return sets, nil
	}
	live, err := reach.Live(ctx, g)
	if err != nil {
		return Sets{}, err
	}
	kinds := source.LifeKinds()
	hasKind := make([]bool, len(kinds))
	for class, kind := range kinds {
		hasKind[class] = kind != nil
	}
	candidates, err := g.SelectByClassID(ctx, live, hasKind)
	if err != nil {
		return Sets{}, err
	}
	for o := range candidates.All() {
		kind := kinds[g.ClassID(o)]
		switch kind.StateOf(o) {
		case Needed:
			sets.Needed.Add(o)
		case Ended:
			sets.Ended.Add(o)
		default:
			if kind.IsDetached != nil && kind.IsDetached(o) {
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
	case info.FlutterWeb:
		return hs.GapLifecycles, "Flutter's objects are not recognised in a web build"
	}
	return "", ""
}
