package match

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// SameHeap reports whether two graphs were read from the same bytes. Two real snapshots of
// a steady program can have the same shape, but not the same identities and values too.
func SameHeap(a, b *hs.Graph) bool {
	if a == b {
		return true
	}
	if a.Len() != b.Len() || a.TotalBytes() != b.TotalBytes() || !slices.Equal(a.Info().Run, b.Info().Run) {
		return false
	}
	end := hs.ObjectID(a.Len() + 1)
	if !slices.Equal(a.RefsOfRange(hs.Root, end), b.RefsOfRange(hs.Root, end)) {
		return false
	}
	for o := hs.Root; o < end; o++ {
		if a.Identity(o) != b.Identity(o) || a.Bytes(o) != b.Bytes(o) || !isSameValue(a.Value(o), b.Value(o)) {
			return false
		}
	}
	return true
}

// isSameValue leaves out names, which a source map or notes can have given to one copy only.
func isSameValue(a, b hs.Value) bool {
	return a.Type == hs.ValueName || a.Text == b.Text && a.Int == b.Int
}
