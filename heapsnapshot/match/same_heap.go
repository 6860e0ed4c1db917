package match

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// SameHeap reports whether two graphs were read from the same bytes. Between two real
// snapshots, writing the first has made garbage at least.
func SameHeap(a, b *hs.Graph) bool {
	if a.Len() != b.Len() || a.TotalBytes() != b.TotalBytes() || !slices.Equal(a.Info().Run, b.Info().Run) {
		return false
	}
	end := hs.ObjectID(a.Len() + 1)
	return slices.Equal(a.RefsOfRange(hs.Root, end), b.RefsOfRange(hs.Root, end))
}
