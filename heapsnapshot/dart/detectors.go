package dart

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// Detectors implements findings.Source. The more specific diagnosis comes first.
func (r *runtime) Detectors() []findings.Detector {
	return []findings.Detector{
		{Kind: "unused-capture", NeedsValues: true, Find: r.unusedCaptures},
		{Kind: "pinned-buffer", NeedsValues: true, Find: r.pinnedBuffers},
		{Kind: "bytes-as-ints", NeedsValues: true, Encodes: true, Find: r.bytesAsInts},
		{Kind: "spare-capacity", NeedsValues: true, Encodes: true, Find: r.spareCapacity},
		{Kind: "string-buffer", Accumulates: true, Find: r.stringBuffers},
		{Kind: "buffered-events", Accumulates: true, Find: r.bufferedEvents},
		{Kind: "suspended-calls", Accumulates: true, Find: r.suspendedCalls},
		{Kind: "subscription-pile", Accumulates: true, Find: r.subscriptionPiles},
		{Kind: "timer-pile", Accumulates: true, Find: r.timerPiles},
		{Kind: "listener-pile", Accumulates: true, Find: r.listenerPiles},
	}
}

// ChecksByName serves leaktrace.ChecksByName.
func (r *runtime) ChecksByName() []string {
	return []string{
		"unmounted-state", "unmounted-element", "disposed-object", "route-pile", "overlay-pile", cause.KindImages,
		"string-buffer", "buffered-events", "subscription-pile", "timer-pile",
	}
}

// withRole is the program's objects that have one of the roles.
func (r *runtime) withRole(h *findings.Heap, roles ...role) hs.Set {
	return h.InstancesByID(func(class hs.ClassID) bool { return slices.Contains(roles, r.layouts[class].role) })
}

// named is the program's objects of the SDK's classes with one of the names.
func named(h *findings.Heap, names ...string) hs.Set {
	return h.Instances(func(c *hs.Class) bool { return c.Origin == hs.OriginSDK && slices.Contains(names, c.Name) })
}

// lacksIntegers skips the current check if the file leaves small integers out.
func (r *runtime) lacksIntegers(h *findings.Heap) bool {
	if r.omitsIntegers {
		h.Skip("Dart 2 leaves small integers out of its snapshots")
	}
	return r.omitsIntegers
}
