package dart

import (
	"context"
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// InPieces is the StringBuffers of a set.
func (r *runtime) InPieces(set hs.Set) hs.Set {
	isBuffer := func(c *hs.Class) bool { return c.Origin == hs.OriginSDK && c.Name == "StringBuffer" }
	buffers, _ := r.g.SelectClasses(context.Background(), set, isBuffer) // Only the end of its context could fail it.
	return buffers
}

// Pieces yields the strings that have been written to a StringBuffer.
func (r *runtime) Pieces(buffer hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		parts := r.g.Follow(buffer, "_parts")
		if parts == hs.None || r.isNull(parts) {
			return
		}
		for _, ref := range r.elements(r.store(parts)) {
			if r.g.Class(ref.Target()).Kind == hs.KindString && !yield(ref.Target()) {
				return
			}
		}
	}
}
