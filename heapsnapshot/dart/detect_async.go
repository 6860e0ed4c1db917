package dart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// leastPile is how many of a kind make a pile.
const leastPile = 20

// piles groups objects by a name, and reports the groups that are many and retain enough.
func piles(h *findings.Heap, objects hs.Set, name func(hs.ObjectID) string, report func(c *findings.Cluster, name string)) {
	byName := map[string][]hs.ObjectID{}
	for o := range objects.All() {
		key := name(o)
		byName[key] = append(byName[key], o)
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		if len(byName[key]) >= leastPile {
			if c := h.Retaining(byName[key]); c.Bytes >= h.MinBytes {
				report(c, key)
			}
		}
	}
}

// callback names the closure in a field.
func (r *runtime) callback(o hs.ObjectID, field string) string {
	closure := r.g.Follow(o, field)
	if r.role(closure) != roleClosure {
		return "no callback"
	}
	return "a " + r.closureTitle(closure)
}

func (r *runtime) listenerPiles(h *findings.Heap) error {
	g, listeners := r.g, r.g.NewSet()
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
	piles(h, listeners, func(o hs.ObjectID) string {
		if g.Info().NoValues {
			return h.Signature(h.Of(o)) // without names, by where they are
		}
		return r.closureTitle(o)
	}, func(c *findings.Cluster, _ string) {
		h.Report(c, fmt.Sprintf("%s have piled up, each a %s", words.Count(c.Count(), "listener"), r.closureTitle(c.Worst)),
			"Remove each listener when its owner is done, as in dispose().")
	})
	return nil
}

func (r *runtime) subscriptionPiles(h *findings.Heap) error {
	subscriptions := named(h, "_BroadcastSubscription", "_ControllerSubscription", "_ForwardingStreamSubscription", "_StateStreamSubscription", "_SinkTransformerStreamSubscription")
	piles(h, subscriptions, func(o hs.ObjectID) string { return r.callback(o, "_onData") }, func(c *findings.Cluster, callback string) {
		h.Report(c, fmt.Sprintf("%s have piled up, each with %s", words.Count(c.Count(), "stream subscription"), callback),
			"Keep what listen() returns, and cancel it when its owner is done.")
	})
	return nil
}

func (r *runtime) timerPiles(h *findings.Heap) error {
	piles(h, named(h, "_Timer"), r.timerCallback, func(c *findings.Cluster, callback string) {
		h.Report(c, fmt.Sprintf("%s have piled up, each with %s", words.Count(c.Count(), "timer"), callback),
			"Cancel each timer when its owner is done. A periodic one never ends by itself.")
	})
	return nil
}

// timerCallback looks inside the closure that the SDK wraps a one-shot timer's callback in.
func (r *runtime) timerCallback(timer hs.ObjectID) string {
	closure := r.g.Follow(timer, "_callback")
	if r.role(closure) == roleClosure && !r.functionNames(r.g.Follow(closure, "function_")).app {
		for m := range r.g.Members(closure) {
			if m.Kind == hs.LinkCaptured && r.role(m.Ref.Target()) == roleClosure {
				return "a " + r.closureTitle(m.Ref.Target())
			}
		}
	}
	return r.callback(timer, "_callback")
}

func (r *runtime) suspendedCalls(h *findings.Heap) error {
	if !slices.ContainsFunc(r.layouts, func(l layout) bool { return l.role == roleSuspendState }) && r.g.Info().NoStack {
		h.Skip("Dart 2.17 does not mark suspended calls")
	}
	suspended, err := r.g.Select(h.Ctx, r.withRole(h, roleSuspendState), func(o hs.ObjectID) bool { return len(r.g.Refs(o)) > suspendedCode })
	piles(h, suspended, r.suspendedIn, func(c *findings.Cluster, function string) {
		h.Report(c, fmt.Sprintf("%s of %s are suspended at an await", words.Count(c.Count(), "call"), cmp.Or(function, "async functions")),
			"Complete the futures that they wait for, or give them a timeout.")
	})
	return err
}

func (r *runtime) bufferedEvents(h *findings.Heap) error {
	g := r.g
	for _, c := range h.Clusters(named(h, "_PendingEvents", "_StreamImplEvents").All(), h.Tree.Retained) {
		var events int64
		// The count is bounded in case the list is a cycle.
		for at := g.Follow(c.Worst, "firstPendingEvent"); at != hs.None && !r.isNull(at) && events < int64(g.Len()); at = g.Follow(at, "next") {
			events++
		}
		where, advice := "a stream that has no listener", "Listen to the stream, or add events only from onListen on, or make it a broadcast stream."
		if h.LinkTo(c.Worst).Name == "_pending" {
			where, advice = "a subscription that is paused or lags behind", "Stop adding events while the controller is paused: see onPause and isPaused."
		}
		h.Report(c, fmt.Sprintf("%s buffered in %s%s", words.Count(events, "event"), where, c.Others()), advice)
	}
	return nil
}
