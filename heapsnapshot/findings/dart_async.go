package findings

import (
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// leastPile is how many of a kind make a pile.
const leastPile = 20

// reportPiles groups objects by their function and their culprit, and reports the
// groups that are many and retain enough.
func reportPiles(h *Heap, objects hs.Set, function func(hs.ObjectID) hs.ObjectID, noun string) {
	byFunction := map[hs.ObjectID][]hs.ObjectID{}
	for o := range objects.All() {
		key := function(o)
		byFunction[key] = append(byFunction[key], o)
	}
	asPile := func(group []hs.ObjectID) (c *Cluster, isPile bool) {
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
				h.ReportPile(c, c.Objects, noun)
			}
		}
	}
}

// callbackPiles reports piles of things that each have a closure.
func (d dartDetectors) callbackPiles(h *Heap, objects hs.Set, callback func(hs.ObjectID) hs.ObjectID, noun string) {
	reportPiles(h, objects, func(o hs.ObjectID) hs.ObjectID { return d.FunctionOf(callback(o)) }, noun)
}

func (d dartDetectors) listenerPiles(h *Heap) error {
	listeners := d.Graph.NewSet()
	for array := range d.withRole(h, hs.DartArray).All() {
		if len(d.Layout.Slots(array)) < leastPile {
			continue
		}
		var closures []hs.ObjectID
		for _, ref := range d.Layout.Slots(array) {
			if d.Is(ref.Target(), hs.DartClosure) {
				closures = append(closures, ref.Target())
			}
		}
		if len(closures) >= leastPile {
			for _, closure := range closures {
				listeners.Add(closure)
			}
		}
	}
	d.callbackPiles(h, listeners, func(o hs.ObjectID) hs.ObjectID { return o }, "listener")
	return nil
}

func (d dartDetectors) subscriptionPiles(h *Heap) error {
	d.callbackPiles(h, d.withRole(h, hs.DartSubscription), d.OnData, "stream subscription")
	return nil
}

func (d dartDetectors) timerPiles(h *Heap) error {
	d.callbackPiles(h, d.withRole(h, hs.DartTimer), d.TimerCallback, "timer")
	return nil
}

func (d dartDetectors) suspendedCalls(h *Heap) error {
	if reason := d.Omissions().SuspendedCalls; reason != "" {
		h.Skip(reason)
	}
	suspended, err := d.Graph.Select(h.Ctx, d.withRole(h, hs.DartSuspendedCall), d.IsSuspended)
	reportPiles(h, suspended, d.FunctionOf, "suspended call")
	return err
}

func (d dartDetectors) bufferedEvents(h *Heap) error {
	for _, c := range h.Clusters(d.withRole(h, hs.DartEventQueue).All(), h.Tree.Retained) {
		var events []hs.ObjectID
		for _, queue := range c.Objects {
			// The count is bounded in case the list is a cycle.
			events = append(events, d.Events(queue, d.Graph.Len()-len(events))...)
		}
		h.ReportPile(c, events, "buffered event")
	}
	return nil
}
