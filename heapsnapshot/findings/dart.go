package findings

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// dartDetectors finds the waste that is particular to Dart.
type dartDetectors struct{ *dartmodel.Heap }

// list has the more specific diagnosis first.
func (d dartDetectors) list() (all []Detector) {
	if d.Layout != nil {
		all = []Detector{
			{Kind: "unused-capture", NeedsValues: true, Find: d.unusedCaptures},
			{Kind: "pinned-buffer", NeedsValues: true, Find: d.pinnedBuffers},
			{Kind: "bytes-as-ints", NeedsValues: true, Encodes: true, Find: d.bytesAsInts},
			{Kind: "spare-capacity", NeedsValues: true, Encodes: true, Find: d.spareCapacity},
		}
	}
	all = append(all,
		Detector{Kind: kindIdleIsolates, Accumulates: true, Find: idleIsolatePiles},
		Detector{Kind: "string-buffer", Accumulates: true, Find: d.stringBuffers},
		Detector{Kind: "buffered-events", Accumulates: true, Find: d.bufferedEvents},
		Detector{Kind: "suspended-calls", Accumulates: true, Find: d.suspendedCalls},
		Detector{Kind: "subscription-pile", Accumulates: true, Find: d.subscriptionPiles},
		Detector{Kind: "timer-pile", Accumulates: true, Find: d.timerPiles},
	)
	if d.Layout != nil {
		all = append(all, Detector{Kind: "listener-pile", Accumulates: true, Find: d.listenerPiles})
	}
	return all
}

// withRole is the program's objects that have one of the roles.
func (d dartDetectors) withRole(h *Heap, roles ...hs.DartRole) hs.Set {
	return h.InstancesByID(func(class hs.ClassID) bool { return slices.Contains(roles, d.RoleOf(class)) })
}

// lacksIntegers skips the current check if the file leaves small integers out.
func (d dartDetectors) lacksIntegers(h *Heap) bool {
	reason := d.Omissions().Integers
	if reason != "" {
		h.Skip(reason)
	}
	return reason != ""
}
