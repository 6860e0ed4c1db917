// Package dominator finds, for each live object, the nearest object through which
// every path from the roots to it leads, and from that the retained sizes. The
// value of a live ephemeron hangs from its key, unless only the runtime holds that:
// see reach.Entries.Anchor.
package dominator

import (
	"context"
	"iter"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// Tree is the dominator tree, laid out in preorder: an object and all that it
// dominates have consecutive positions. Root is at 1, and garbage has position 0.
type Tree struct {
	g        *hs.Graph
	position []uint32 // by object
	// The rest is by position.
	object []uint32
	end    []uint32
	parent []uint32
	// before is the bytes at all lower positions, so that a retained size is a
	// difference. It holds the low 32 bits; the rest changes rarely, at the carries.
	before  []uint32
	carries []carry
}

type carry struct {
	from uint32
	high int64
}

var treeIndex = hs.NewSharedIndex(build)

// Of returns the dominator tree of g.
func Of(ctx context.Context, g *hs.Graph) (*Tree, error) { return treeIndex.Of(ctx, g) }

// IsBuilt reports whether Of would return at once.
func IsBuilt(g *hs.Graph) bool { return treeIndex.IsBuilt(g) }

// Span is the positions [from, to) of o and all that it dominates. It is empty for garbage.
func (t *Tree) Span(o hs.ObjectID) (from, to int) {
	from = int(t.position[o])
	return from, int(t.end[from])
}

// At is the object at a position, and the end of its span.
func (t *Tree) At(position int) (o hs.ObjectID, end int) {
	return hs.ObjectID(t.object[position]), int(t.end[position])
}

// Prefetch gets the classes of the objects at the positions [from, to) into the processor's
// cache, for the reason that Graph.Prefetch gives.
func (t *Tree) Prefetch(from, to int) {
	var sum hs.ClassID
	for _, o := range t.object[from:to] {
		sum += t.g.ClassID(hs.ObjectID(o))
	}
	bulk.Consume(sum)
}

// Bytes is the size of the objects at the positions [from, to).
func (t *Tree) Bytes(from, to int) int64 {
	bytes := int64(t.before[to]) - int64(t.before[from])
	if len(t.carries) > 0 {
		bytes += t.carried(to) - t.carried(from)
	}
	return bytes
}

func (t *Tree) carried(position int) int64 {
	i := sort.Search(len(t.carries), func(i int) bool { return int(t.carries[i].from) > position })
	if i == 0 {
		return 0
	}
	return t.carries[i-1].high << 32
}

// Retained is the bytes of o and all that it dominates. It is 0 for garbage.
func (t *Tree) Retained(o hs.ObjectID) int64 { return t.Bytes(t.Span(o)) }

// Measure fills in, for each of some objects, the number and the bytes of itself and all that it
// dominates. In a tangled heap each read is a cache miss, and in short loops of their own those overlap.
func (t *Tree) Measure(objects []hs.ObjectID, totals []hs.Total) {
	const batch = 256
	var positions [batch]uint32
	for first := 0; first < len(objects); first += batch {
		some := objects[first:min(first+batch, len(objects))]
		for i, o := range some {
			positions[i] = t.position[o]
		}
		var sum uint32
		for _, from := range positions[:len(some)] {
			sum += t.end[from] + t.before[from]
		}
		bulk.Consume(sum)
		for i, from := range positions[:len(some)] {
			to := t.end[from]
			totals[first+i] = hs.Total{Count: int64(to - from), Bytes: t.Bytes(int(from), int(to))}
		}
	}
}

// Dominator is the immediate dominator of o. It is None for Root and for garbage.
func (t *Tree) Dominator(o hs.ObjectID) hs.ObjectID {
	return hs.ObjectID(t.object[t.parent[t.position[o]]])
}

// DominatorAt is Dominator for the object at a position.
func (t *Tree) DominatorAt(position int) hs.ObjectID {
	return hs.ObjectID(t.object[t.parent[position]])
}

// Dominates reports whether o is a, or can be reached only through a.
func (t *Tree) Dominates(a, o hs.ObjectID) bool {
	from, to := t.Span(a)
	return from <= int(t.position[o]) && int(t.position[o]) < to
}

// Children yields the objects whose immediate dominator is o.
func (t *Tree) Children(o hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		from, to := t.Span(o)
		for at := from + 1; at < to && yield(hs.ObjectID(t.object[at])); {
			at = int(t.end[at])
		}
	}
}

// Outermost yields the live objects of set that no other object of it dominates,
// in the order of their positions.
func (t *Tree) Outermost(set hs.Set) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		for from := range t.OutermostSpans(set) {
			if !yield(hs.ObjectID(t.object[from])) {
				return
			}
		}
	}
}

// InOrder yields the positions of the objects of a set, the lowest first. All garbage has the one position 0.
func (t *Tree) InOrder(set hs.Set) iter.Seq[int] {
	positions := t.NewPositions()
	for o := range set.All() {
		positions.Add(int(t.position[o]))
	}
	return positions.ascending()
}

// OutermostSpans yields the Span of each object of Outermost.
func (t *Tree) OutermostSpans(set hs.Set) iter.Seq2[int, int] {
	return t.outermostAt(t.InOrder(set))
}

// outermostAt yields the spans at some ascending positions, but for those that lie within an earlier one.
func (t *Tree) outermostAt(positions iter.Seq[int]) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		covered := 1 // Garbage has position 0.
		for position := range positions {
			if position >= covered {
				_, covered = t.At(position)
				if !yield(position, covered) {
					return
				}
			}
		}
	}
}

// Shares yields each live one of some objects with the bytes that it adds to what
// they retain together: 0 if another of them dominates it.
func (t *Tree) Shares(objects []hs.ObjectID) iter.Seq2[hs.ObjectID, int64] {
	return func(yield func(hs.ObjectID, int64) bool) {
		covered := 0
		for position := range t.positionsOf(objects) {
			o, end := t.At(position)
			var share int64
			if position >= covered {
				share = t.Bytes(position, end)
				covered = end
			}
			if o != hs.None && !yield(o, share) {
				return
			}
		}
	}
}

// Spans yields in order the spans of those of some objects that no other of them dominates.
func (t *Tree) Spans(objects []hs.ObjectID) iter.Seq2[int, int] {
	return t.outermostAt(t.positionsOf(objects))
}
