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

// piles groups objects by their function, and returns the groups that are many and retain enough.
func piles(h *findings.Heap, objects hs.Set, function func(hs.ObjectID) hs.ObjectID) (clusters []*findings.Cluster) {
	byFunction := map[hs.ObjectID][]hs.ObjectID{}
	for o := range objects.All() {
		key := function(o)
		byFunction[key] = append(byFunction[key], o)
	}
	for _, key := range slices.Sorted(maps.Keys(byFunction)) {
		if len(byFunction[key]) >= leastPile {
			if c := h.Retaining(byFunction[key]); c.Bytes >= h.MinBytes {
				clusters = append(clusters, c)
			}
		}
	}
	return clusters
}

// callbackPiles reports piles of things that each have a closure.
func (r *runtime) callbackPiles(h *findings.Heap, objects hs.Set, callback func(hs.ObjectID) hs.ObjectID, noun, advice string) {
	for _, c := range piles(h, objects, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(callback(o), "function_") }) {
		message := words.Count(c.Count(), noun) + " have piled up"
		if closure := callback(c.Worst); r.role(closure) == roleClosure {
			message += ", each calling a " + r.closureTitle(closure)
		}
		h.Report(c, message, advice)
	}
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
	r.callbackPiles(h, listeners, func(o hs.ObjectID) hs.ObjectID { return o }, "listener", "Remove each listener when its owner is done, as in dispose().")
	return nil
}

func (r *runtime) subscriptionPiles(h *findings.Heap) error {
	subscriptions := named(h, "_BroadcastSubscription", "_ControllerSubscription", "_ForwardingStreamSubscription", "_StateStreamSubscription", "_SinkTransformerStreamSubscription")
	r.callbackPiles(h, subscriptions, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(o, "_onData") },
		"stream subscription", "Keep what listen() returns, and cancel it when its owner is done.")
	return nil
}

func (r *runtime) timerPiles(h *findings.Heap) error {
	r.callbackPiles(h, named(h, "_Timer"), r.timerCallback, "timer", "Cancel each timer when its owner is done. A periodic one never ends by itself.")
	return nil
}

// timerCallback looks inside the closure that the SDK wraps a one-shot timer's callback in.
func (r *runtime) timerCallback(timer hs.ObjectID) hs.ObjectID {
	closure := r.g.Follow(timer, "_callback")
	if r.role(closure) == roleClosure && !r.functionNames(r.g.Follow(closure, "function_")).app {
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
	for _, c := range piles(h, suspended, func(o hs.ObjectID) hs.ObjectID { return r.g.Follow(r.g.Target(o, suspendedCode), "owner_") }) {
		h.Report(c, fmt.Sprintf("%s of %s are suspended at an await", words.Count(c.Count(), "call"), cmp.Or(r.suspendedIn(c.Worst), "an async function")),
			"Complete the futures that they wait for, or give them a timeout.")
	}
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
