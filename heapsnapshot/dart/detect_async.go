package dart

import (
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
)

// leastPile is how many of a kind make a pile.
const leastPile = 20

// reportPiles groups objects by their function and their culprit, and reports the
// groups that are many and retain enough.
func reportPiles(h *findings.Heap, objects hs.Set, function func(hs.ObjectID) hs.ObjectID, noun string) {
	byFunction := map[hs.ObjectID][]hs.ObjectID{}
	for o := range objects.All() {
		key := function(o)
		byFunction[key] = append(byFunction[key], o)
	}
	asPile := func(group []hs.ObjectID) (c *findings.Cluster, isPile bool) {
		if len(group) < leastPile {
			return nil, false
		}
		c = h.Retaining(group)
		return c, c.Bytes >= h.MinBytes
	}
	for _, key := range slices.Sorted(maps.Keys(byFunction)) {
		if _, isPile := asPile(byFunction[key]); !isPile {
			continue
		}
		for _, group := range h.ByCulprit(byFunction[key]) {
			if c, isPile := asPile(group); isPile {
				h.ReportPile(c, c.Worst, c.Count(), noun)
			}
		}
	}
}

// callbackPiles reports piles of things that each have a closure.
func (r *runtime) callbackPiles(h *findings.Heap, objects hs.Set, callback func(hs.ObjectID) hs.ObjectID, noun string) {
	reportPiles(h, objects, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(callback(o), "function_") }, noun)
}

func (r *runtime) listenerPiles(h *findings.Heap) error {
	listeners := r.g.NewSet()
	for array := range r.withRole(h, roleArray).All() {
		if r.capacity(array) < leastPile {
			continue
		}
		var closures []hs.ObjectID
		for _, ref := range r.elements(array) {
			if r.role(ref.Target()) == roleClosure {
				closures = append(closures, ref.Target())
			}
		}
		if len(closures) >= leastPile {
			for _, closure := range closures {
				listeners.Add(closure)
			}
		}
	}
	r.callbackPiles(h, listeners, func(o hs.ObjectID) hs.ObjectID { return o }, "listener")
	return nil
}

func (r *runtime) subscriptionPiles(h *findings.Heap) error {
	subscriptions := named(h, "_BroadcastSubscription", "_ControllerSubscription", "_ForwardingStreamSubscription", "_StateStreamSubscription", "_SinkTransformerStreamSubscription")
	r.callbackPiles(h, subscriptions, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(o, "_onData") }, "stream subscription")
	return nil
}

func (r *runtime) timerPiles(h *findings.Heap) error {
	r.callbackPiles(h, named(h, "_Timer"), r.timerCallback, "timer")
	return nil
}

// timerCallback looks inside the closure that the SDK wraps a one-shot timer's callback in.
func (r *runtime) timerCallback(timer hs.ObjectID) hs.ObjectID {
	closure := r.g.Follow(timer, "_callback")
	if r.role(closure) == roleClosure && !r.closureNames(closure).app {
		for m := range r.g.Members(closure) {
			if m.Kind == hs.LinkCaptured && r.role(m.Ref.Target()) == roleClosure {
				return m.Ref.Target()
			}
		}
	}
	return closure
}

func (r *runtime) suspendedCalls(h *findings.Heap) error {
	if r.omitsIntegers && !r.hasRole(roleSuspendState) {
		h.Skip("Dart 2.17 does not mark suspended calls")
	}
	suspended, err := r.g.Select(h.Ctx, r.withRole(h, roleSuspendState), func(o hs.ObjectID) bool { return len(r.g.Refs(o)) > suspendedCode })
	reportPiles(h, suspended, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(r.g.Target(o, suspendedCode), "owner_") }, "suspended call")
	return err
}

func (r *runtime) bufferedEvents(h *findings.Heap) error {
	g := r.g
	for _, c := range h.Clusters(named(h, "_PendingEvents", "_StreamImplEvents").All(), h.Tree.Retained) {
		var events int64
		for _, queue := range c.Objects {
			// The count is bounded in case the list is a cycle.
			for at := g.Follow(queue, "firstPendingEvent"); at != hs.None && !r.isNull(at) && events < int64(g.Len()); at = g.Follow(at, "next") {
				events++
			}
		}
		h.ReportPile(c, c.Worst, events, "buffered event")
	}
	return nil
}
