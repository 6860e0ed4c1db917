package holds

import (
	"testing"

	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Levels has the references of each step from the targets up to the cut.
func (h *Hold) Levels() (all [][]route.Hop) {
	for i := range h.levels.len() {
		all = append(all, h.levels.at(i))
	}
	return all
}

// LimitEffort bounds what a search does before it turns to the dominator tree.
func LimitEffort(t *testing.T, stepsEach, steps, markings int) {
	usual := allowedEffort
	allowedEffort = func(int) effort { return effort{stepsEach: stepsEach, steps: steps, markings: markings} }
	t.Cleanup(func() { allowedEffort = usual })
}
