// Package legacy computes the signatures that earlier releases printed, so that those
// which users have stored still silence today's findings and select their objects.
// Nothing here may change what it computes.
package legacy

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// Finding is one of today's, with the objects at which a release may have reported it.
type Finding struct {
	Kind  string
	Trace *leaktrace.Trace
	// It is about a Mistake, or about the objects at some Holders.
	Mistake *leaktrace.Mistake
	Holders []growth.Holder
	// Example stands for the Objects, and lies at the first holder.
	Example hs.ObjectID
	Objects []hs.ObjectID
	// Landmarks is the objects around a leak's own, at which a lesser diagnosis may have stopped. Other waste has none.
	Landmarks []hs.ObjectID
	// Multiplies says that a series has more of its objects at every step.
	Multiplies bool
}

// IsPileKind reports whether the signatures that start with a kind were those of a leak in one
// snapshot. A better diagnosis of the same objects can have another of these kinds.
func IsPileKind(kind string) bool {
	return slices.Contains([]string{
		"accumulation", "buffered-events", "suspended-calls", "subscription-pile", "timer-pile", "listener-pile",
		"unmounted-state", "unmounted-element", "disposed-object", "route-pile", "overlay-pile", "decoded-images", "native-memory",
	}, kind)
}

// IsNewForV8 reports whether the releases had no detector of a kind for V8 heaps.
func IsNewForV8(kind string) bool { return kind == "detached-iframe" || kind == "listener-pile" }
