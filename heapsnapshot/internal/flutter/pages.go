package flutter

import (
	"cmp"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// TopPages is the title of the topmost route's page in each Navigator, sorted.
func (h *Heap) TopPages(lives life.Sets, authors *author.Table) (titles []string) {
	t := h.readTree(lives, authors)
	for _, navigator := range t.navigators {
		for _, pushed := range slices.Backward(t.readRoutes(t.history(navigator))) {
			if !pushed.isLeaving {
				titles = append(titles, t.g.Runtime().Title(cmp.Or(pushed.page, pushed.route)))
				break
			}
		}
	}
	slices.Sort(titles)
	return slices.Compact(titles)
}
