package dart

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart/internal/flutter"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// Plumbing implements cause.Source.
func (r *runtime) Plumbing(id hs.ClassID) cause.Plumbing {
	class := &r.g.Classes()[id]
	switch {
	case r.layouts[id].role == roleRecord:
		return cause.Anonymous
	case class.Origin != hs.OriginApp, flutter.IsWrapper(class) && r.isFramework(class):
		return cause.Wrapper
	}
	return cause.NoPlumbing
}

func (r *runtime) isFramework(class *hs.Class) bool {
	guess, _ := r.GuessAuthor(class.Library)
	return guess == author.Framework
}

// DebugFields implements cause.Source.
func (r *runtime) DebugFields() map[hs.FieldID]bool {
	g := r.g
	fields := map[hs.FieldID]bool{}
	for i := range g.Classes() {
		class := &g.Classes()[i]
		if class.Library != "dart:ui" && (class.Origin != hs.OriginApp || !r.isFramework(class)) {
			continue
		}
		for _, id := range class.Fields {
			if id != 0 && flutter.IsDebugField(class, g.Field(id).Name) {
				fields[id] = true
			}
		}
	}
	return fields
}

// Piles implements cause.PileSource.
func (r *runtime) Piles(lives life.Sets, authors *author.Table) []cause.Pile {
	return r.framework().Piles(lives, authors)
}

// Recognize implements cause.Source. The order matters where plumbing is nested: the
// subscription to a Stream.periodic is what a program can cancel, not its timer.
func (r *runtime) Recognize(c *cause.Case) (cause.Cause, bool) {
	for _, recognize := range []func(*cause.Case) (cause.Cause, bool){
		r.framework().Recognize, r.finalizerToken, r.nestedZones, r.unreadMessages, r.queuedEvents, r.httpClient,
		r.subscription, r.timer, r.waitingCallback, r.openPort,
	} {
		if found, ok := recognize(c); ok {
			return found, true
		}
	}
	return cause.Cause{}, false
}

// isSDKClass reports whether o is of one of some classes of the SDK.
func (r *runtime) isSDKClass(o hs.ObjectID, names ...string) bool {
	class := r.g.Class(o)
	return class.Origin == hs.OriginSDK && slices.Contains(names, class.Name)
}

func (r *runtime) findSDKClass(c *cause.Case, names ...string) hs.ObjectID {
	return c.Find(func(o hs.ObjectID) bool { return r.isSDKClass(o, names...) })
}

// startsAtSDKRoot reports whether the culprit is nothing that the program could name.
func startsAtSDKRoot(c *cause.Case) bool {
	link := c.Steps[c.Culprit].Link
	return link.Kind.IsRoot() && !link.App
}

func (r *runtime) timer(c *cause.Case) (cause.Cause, bool) {
	timer := r.findSDKClass(c, "_Timer")
	switch {
	case timer == hs.None || r.isNull(r.g.Follow(timer, "_callback")):
		return cause.Cause{}, false
	case r.IsTrue(timer, "_repeating"):
		return cause.Cause{
			ID: "periodic timer", Culprit: "a periodic Timer", Noun: "periodic Timer",
			Fix: "Keep the Timer that " + c.Maker() + " starts, and cancel it " + c.When + ". A periodic one never ends by itself.",
		}, true
	case c.Find(func(o hs.ObjectID) bool { return r.isClosureIn(o, "Future", "delayed") }) != hs.None:
		return cause.Cause{
			ID: "delay", Culprit: "the Timer of a Future.delayed", Noun: "pending call", Remark: "of Future.delayed",
			Fix: "A Future.delayed cannot be cancelled, and holds on until it is due. Use a Timer in " + c.Maker() + ", and cancel it " + c.When + ".",
		}, true
	case c.Find(func(o hs.ObjectID) bool { return r.isClosureIn(o, "_Future", "timeout") }) != hs.None:
		return cause.Cause{
			ID: "timeout", Culprit: "the Timer of a Future.timeout", Noun: "pending timeout",
			Fix: "A timeout holds on until it is due or its future completes. Complete that future " + c.When + ", or make the limit shorter.",
		}, true
	}
	return cause.Cause{
		ID: "timer", Culprit: "a pending Timer", Noun: "pending Timer",
		Fix: "Keep the Timer that " + c.Maker() + " starts, and cancel it " + c.When + ". It holds on until it is due.",
	}, true
}

// isClosureIn reports whether o is a closure that a function of the SDK has made.
func (r *runtime) isClosureIn(o hs.ObjectID, class, member string) bool {
	code, ok := r.Code(o)
	return ok && isSDK(code.Library) && code.Class == class && code.Member == member
}

// waitingCallback finds what waits for a future that has not completed.
func (r *runtime) waitingCallback(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool { return r.role(s.Owner) == roleFuture && s.Link.Kind == hs.LinkPhrase })
	if i < 0 {
		return cause.Cause{}, false
	}
	future := steps[i].Owner
	found := cause.Cause{Noun: "callback", Remark: "waiting for a Future that has not completed"}
	if !startsAtSDKRoot(c) {
		found.Culprit = "the listeners of the Future in " + c.Holder
	}
	callback := r.g.Follow(r.g.Follow(future, "_resultOrListeners"), "callback")
	code, _ := r.Code(callback)
	switch {
	case c.Nesting(func(o hs.ObjectID) bool { return r.role(o) == roleFuture }) >= cause.DeepNesting:
		found = c.Chain("Future", future)
	case r.isClosureIn(callback, "Future", "any"):
		found.Remark = "that Future.any() added to a Future that has not completed"
		found.Fix = "Future.any never takes its callback off the futures that lose. Race against a Completer of each call's own, " +
			"which the long-lived side completes through a set that you remove it from."
	case isSDK(code.Library) && strings.HasPrefix(code.Class, "_SuspendState"), r.role(steps[i].Target) == roleSuspendState:
		found.Noun = "suspended call"
		found.Fix = "An await holds its function's variables until the future completes. Complete it " + c.When +
			", with an error if need be, or wait for something that can be cancelled, such as a stream subscription."
	default:
		found.Fix = "A callback cannot be taken off a Future. Complete the future " + c.When + ", or use a listener or a subscription, which can be removed."
	}
	return found, true
}

// finalizerToken finds a Finalizer whose token leads to the object that it watches.
func (r *runtime) finalizerToken(c *cause.Case) (cause.Cause, bool) {
	entry := c.Find(func(o hs.ObjectID) bool { return r.role(o) == roleFinalizerEntry })
	if entry == hs.None || !r.isNear(r.g.Target(entry, tokenOfEntry), r.g.Target(entry, valueOfEntry)) {
		return cause.Cause{}, false
	}
	return cause.Cause{
		Culprit: "the tokens of the Finalizer in " + c.Holder, Noun: "Finalizer token", Remark: "holding the very object that is watched",
		Fix: "A Finalizer holds its token, so an object that the token leads to is never collected. " +
			"Attach a token that has only what the cleanup needs, and not the object, a tear-off of it or a closure that captures it.",
	}, true
}

// isNear reports whether a few strong references lead from one object to another.
func (r *runtime) isNear(from, to hs.ObjectID) bool {
	const mostVisits = 200
	visited := []hs.ObjectID{from}
	for i := 0; i < len(visited) && !slices.Contains(visited, to); i++ {
		for _, ref := range r.g.Refs(visited[i]) {
			next := ref.Target()
			if len(visited) < mostVisits && ref.IsStrong() && r.g.Class(next).Origin != hs.OriginMetadata && !slices.Contains(visited, next) {
				visited = append(visited, next)
			}
		}
	}
	return !r.isNull(to) && slices.Contains(visited, to)
}

// nestedZones finds zones of which each was forked from the one before.
func (r *runtime) nestedZones(c *cause.Case) (cause.Cause, bool) {
	isZone := func(o hs.ObjectID) bool { return r.isSDKClass(o, "_CustomZone") }
	if c.Find(isZone) == hs.None || c.Nesting(isZone) < cause.DeepNesting {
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

// CopyAdvice implements cause.ViewSource.
func (r *runtime) CopyAdvice(o hs.ObjectID) string {
	if r.role(o) != roleView || r.omitsIntegers {
		return ""
	}
	length, _ := r.Length(o)
	if length*r.layout(o).width > r.g.Bytes(r.g.Target(o, viewBacking))/2 {
		return ""
	}
	return "A view keeps its whole buffer. Copy the bytes out with sublist."
}
