package heapsnapshot

import "iter"

// Ropes reads text that is still in pieces, as in a rope or a StringBuffer.
type Ropes interface {
	// InPieces is those objects of a set whose text is.
	InPieces(set Set) Set
	// Pieces yields None for a step that leads to none, so that its work can be bounded.
	Pieces(o ObjectID) iter.Seq[ObjectID]
}

// TextsInPieces yields those objects of a set whose text has not been put together yet, such
// as a rope or a StringBuffer, each with its pieces in order. It passes over those that isWanted rejects.
func (g *Graph) TextsInPieces(set Set, isWanted func(ObjectID) bool) iter.Seq2[ObjectID, iter.Seq[Value]] {
	return func(yield func(ObjectID, iter.Seq[Value]) bool) {
		ropes := g.capabilities.Ropes
		if ropes == nil {
			return
		}
		// Texts can share their pieces, and have one many times over. A piece as a rule takes two objects or fewer.
		stepsLeft := 4 * g.Len()
		for o := range ropes.InPieces(set).All() {
			if !isWanted(o) {
				continue
			}
			pieces := func(yield func(Value) bool) {
				for piece := range ropes.Pieces(o) {
					stepsLeft--
					if stepsLeft < 0 || piece != None && !yield(g.Value(piece)) {
						return
					}
				}
			}
			if stepsLeft < 0 || !yield(o, pieces) {
				return
			}
		}
	}
}
