package knowledge

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// dartCauses has the recognisers for Dart's SDK that are too much for a rule.
type dartCauses struct{ *dartmodel.Heap }

func (d dartCauses) findSDKClass(c *cause.Case, names ...string) hs.ObjectID {
	return c.Find(func(o hs.ObjectID) bool { return d.IsOfSDK(o, names...) })
}

func (d dartCauses) findTimer(c *cause.Case) hs.ObjectID {
	return c.Find(func(o hs.ObjectID) bool { return d.Is(o, hs.DartTimer) })
}

// startsAtSDKRoot reports whether the culprit is nothing that the program could name.
func startsAtSDKRoot(c *cause.Case) bool {
	link := c.Steps[c.Culprit].Link
	return link.Kind.IsRoot() && !link.App
}

// startsAtBrowser reports whether the culprit is one of the browser's own references from the window.
func startsAtBrowser(c *cause.Case) bool {
	return c.Culprit > 0 && c.Steps[c.Culprit-1].Link.OfWindow && c.Steps[c.Culprit].Link.Kind == hs.LinkPhrase
}

// isClosureIn reports whether o is a closure that a function of the SDK has made.
func (d dartCauses) isClosureIn(o hs.ObjectID, class, member string) bool {
	code, ok := d.Code(o)
	return ok && dartmodel.IsSDK(code.Library) && code.Class == class && code.Member == member
}

// waitingCallback finds what waits for a future that has not completed.
func (d dartCauses) waitingCallback(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool { return d.Is(s.Owner, hs.DartFuture) && s.Link.Kind == hs.LinkPhrase })
	if i < 0 {
		return cause.Cause{}, false
	}
	future := steps[i].Owner
	found := cause.Cause{Noun: "callback", Remark: "waiting for a Future that has not completed", IsHoldersFault: true}
	if !startsAtSDKRoot(c) {
		found.Culprit = "the listeners of the Future in " + c.Holder
	}
	callback := d.Get(future, "_resultOrListeners", "callback")
	// The future's latest listener need not be the one on the path.
	if d.Is(steps[i].Target, hs.DartClosure) {
		callback = steps[i].Target
	}
	code, _ := d.Code(callback)
	switch {
	case c.Nesting(func(o hs.ObjectID) bool { return d.Is(o, hs.DartFuture) }) >= cause.DeepNesting:
		found = chainOf(c, "Future")
	case d.isClosureIn(callback, "Future", "any"):
		found.Remark = "that Future.any() added to a Future that has not completed"
		found.Fix = "Future.any never takes its callback off the futures that lose. Give each call its own Completer to race against, " +
			"keep those in a set for the long-lived side to complete, and remove each when its call ends."
	case dartmodel.IsSDK(code.Library) && strings.HasPrefix(code.Class, "_SuspendState"), d.Is(steps[i].Target, hs.DartSuspendedCall):
		found.Noun = "suspended call"
		found.Fix = "An await holds its function's variables until the future completes. " +
			"Await it with a timeout(), or make sure that it completes " + c.When + ", with an error if need be."
	default:
		found.Fix = "A callback cannot be taken off a Future. Make a Future for each use instead of sharing one, or complete it " + c.When +
			", or use a listener or a subscription, which can be removed."
	}
	return found, true
}

// finalizerToken finds a Finalizer whose token leads to the object that it watches.
func (d dartCauses) finalizerToken(c *cause.Case) (cause.Cause, bool) {
	if d.Layout == nil {
		return cause.Cause{}, false
	}
	watched, token := d.Layout.FinalizerEntry(c.Find(func(o hs.ObjectID) bool { return d.Is(o, hs.DartFinalizerEntry) }))
	if !d.isNear(token, watched) {
		return cause.Cause{}, false
	}
	return cause.Cause{
		Culprit: "the tokens of the Finalizer in " + c.Holder, Noun: "Finalizer token", Remark: "holding the very object that is watched",
		Fix: "A Finalizer holds its token, so an object that the token leads to is never collected. " +
			"Attach a token that has only what the cleanup needs, and not the object, a tear-off of it or a closure that captures it.",
	}, true
}

// isNear reports whether a few strong references lead from one object to another.
func (d dartCauses) isNear(from, to hs.ObjectID) bool {
	const mostVisits = 200
	visited := []hs.ObjectID{from}
	for i := 0; i < len(visited) && !slices.Contains(visited, to); i++ {
		for _, ref := range d.Graph.Refs(visited[i]) {
			next := ref.Target()
			if len(visited) < mostVisits && ref.IsStrong() && d.Graph.Class(next).Origin != hs.OriginMetadata && !slices.Contains(visited, next) {
				visited = append(visited, next)
			}
		}
	}
	return to != hs.None && !d.Is(to, hs.DartNull) && slices.Contains(visited, to)
}

// nestedZones finds zones of which each was forked from the one before.
func (d dartCauses) nestedZones(c *cause.Case) (cause.Cause, bool) {
	isZone := func(o hs.ObjectID) bool { return d.IsOfSDK(o, "_CustomZone") }
	if c.Nesting(isZone) < cause.DeepNesting {
		return cause.Cause{}, false
	}
	found := cause.Cause{
		Culprit: "the parents of the Zone in " + c.Holder, Noun: "Zone", Remark: "in a chain, each forked from the one before",
		Fix: "A Zone holds its parent, with that one's values and handlers. Fork each from one fixed Zone, and not from the current one as runZoned does.",
	}
	if startsAtSDKRoot(c) {
		found.ID = "zones"
		found.Culprit = "the parents of a Zone"
	}
	return found, true
}
