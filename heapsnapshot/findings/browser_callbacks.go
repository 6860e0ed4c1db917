package findings

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// callbackPiles finds a function that was handed to the browser again and again. Those of all
// listeners, timers and observers lie side by side, so an accumulation would mix them.
func (d jsDetectors) callbackPiles(h *Heap) error {
	records := h.Instances(d.IsCallbackRecord)
	for _, group := range h.ByCulprit(slices.Collect(records.All())) {
		// One listener on each row of a long table is no pile.
		const fewestEach = 3
		if c := h.Retaining(group); c.Bytes >= h.MinBytes && len(group) >= fewestEach*h.countOwners(group) {
			h.ReportPile(c, c.Objects, "callback")
		}
	}
	return nil
}

// countOwners counts the objects that have the culprits of a group.
func (h *Heap) countOwners(group []hs.ObjectID) int {
	routes := h.tracer.Routes
	owners := map[hs.ObjectID]bool{}
	for _, o := range group {
		culprit := h.tracer.CulpritRoute(routes.Of(o))
		for steps := 0; steps < route.LongestCycle && o != hs.None && routes.Of(o) != culprit; steps++ {
			o = routes.Above(o)
		}
		owners[routes.Above(o)] = true
	}
	return len(owners)
}
