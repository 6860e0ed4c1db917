package flutter

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// TopPages is the title of the topmost route's page in each Navigator, sorted.
func (h *Heap) TopPages(lives life.Sets, authors *author.Table) (titles []string) {
	t := h.readTree(lives, authors)
	for _, navigator := range t.navigators {
		for _, pushed := range slices.Backward(t.readRoutes(t.history(navigator))) {
			// A route that is on its way out is no longer idle.
			if phase := t.Text(pushed.entry, "currentState", "_name"); phase != "idle" && phase != "pushing" && phase != "" {
				continue
			}
			shown := pushed.page
			if shown == hs.None {
				shown = pushed.route
			}
			titles = append(titles, t.g.Runtime().Title(shown))
			break
		}
	}
	slices.Sort(titles)
	return slices.Compact(titles)
}
