package flutter

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// IsWidget reports whether a class is a subtype of Widget.
func (h *Heap) IsWidget(class hs.ClassID, authors *author.Table) bool {
	lineage := h.Lineage(class)
	if slices.ContainsFunc(lineage, func(id hs.ClassID) bool { return h.g.Classes()[id].Name == "Widget" }) {
		return true
	}
	// Without a whole hierarchy, it shows only in its first field.
	fields := h.g.Classes()[class].Fields
	if len(fields) == 0 || h.g.Field(fields[0]).Name != "key" {
		return false
	}
	return len(lineage) == 1 || slices.ContainsFunc(lineage, func(id hs.ClassID) bool { return authors.OfClass(id) == author.Framework })
}
