package holds

import "github.com/heapsh/heapsh/heapsnapshot/internal/forest"

// Levels has the references of each step from the targets up to the cut.
func (h *Hold) Levels() (all [][]forest.Hop) {
	for i := range h.levels.len() {
		all = append(all, h.levels.at(i))
	}
	return all
}
