package dart

import (
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// StoredDetectors finds ended States and Elements by class, as the first release did.
// They serve only to look up the signatures that it printed, so they must not change.
func (r *runtime) StoredDetectors() []findings.Detector {
	return []findings.Detector{
		{Kind: "unmounted-state", Find: r.unmountedStates},
		{Kind: "unmounted-element", NeedsValues: true, Find: r.unmountedElements},
	}
}

func (r *runtime) unmountedStates(h *findings.Heap) error {
	r.unmounted(h, []string{"_widget", "_element"}, func(o hs.ObjectID) bool {
		// One that has never been mounted has no widget yet.
		return r.isNull(r.g.Follow(o, "_element")) && !r.isNull(r.g.Follow(o, "_widget"))
	})
	return nil
}

func (r *runtime) unmountedElements(h *findings.Heap) error {
	r.unmounted(h, []string{"_lifecycleState"}, func(o hs.ObjectID) bool {
		return r.g.Value(r.g.Follow(r.g.Follow(o, "_lifecycleState"), "_name")).Text == "defunct"
	})
	return nil
}

func (r *runtime) unmounted(h *findings.Heap, fields []string, isUnmounted func(hs.ObjectID) bool) {
	g := r.g
	candidates := h.InstancesByID(func(c hs.ClassID) bool {
		return g.Classes()[c].Origin == hs.OriginApp && dartmodel.Of(g).HasFields(c, fields...)
	})
	byClass := map[hs.ClassID][]hs.ObjectID{}
	for o := range candidates.All() {
		if isUnmounted(o) {
			byClass[g.ClassID(o)] = append(byClass[g.ClassID(o)], o)
		}
	}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		if c := h.Retaining(byClass[class]); c.Bytes >= h.MinBytes {
			h.Report(c, "", "")
		}
	}
}
