package dominator

import (
	"context"
	"math"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// vertex is an object's number in depth-first order. The root is 1, and 0 is none.
type vertex = uint32

// solver runs Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and
// Related Problems", 2005). It needs just five arrays, because each step takes
// over those that the step before is done with, and they end up as the Tree.
type solver struct {
	g      *hs.Graph
	cancel *parallel.CancelCheck
	// count is the highest vertex.
	count  vertex
	object []uint32
	// parent is the depth-first tree at first, and the dominator tree in the end.
	parent []vertex
	semi   []vertex
	spare  [2][]uint32
}

// Building takes five arrays and a stack, and twelve bytes for each of the references that lead backward, about one in four.
const bytesPerObject, bytesPerReference = 5*4 + 4, 12 / 4

// BuildAhead has another core build the tree, if the memory is there for that and for so many bytes more for
// each object. It reports whether it has begun. Any error is left to Of.
func BuildAhead(ctx context.Context, g *hs.Graph, otherBytes int64) bool {
	if g.CheckMemory(bytesPerObject+otherBytes, bytesPerReference) != nil {
		return false
	}
	go func() { _, _ = Of(ctx, g) }()
	return true
}

func build(ctx context.Context, g *hs.Graph) (*Tree, error) {
	entries, err := reach.EntriesOf(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := g.CheckMemory(bytesPerObject, bytesPerReference); err != nil {
		return nil, err
	}
	s := &solver{g: g, cancel: parallel.NewCancelCheck(ctx)}
	for _, array := range []*[]uint32{&s.object, &s.parent, &s.semi, &s.spare[0], &s.spare[1]} {
		*array = bulk.Make[uint32](g.Len() + 2)
	}
	predecessors, err := s.search(ctx, entries)
	if err != nil {
		return nil, err
	}
	s.findSemidominators(predecessors)
	bulk.Release(predecessors)
	s.findDominators()
	if s.cancel.Err() != nil {
		return nil, s.cancel.Err()
	}
	return s.layOut(ctx)
}

// Step 2: for each vertex w from last to first, its semidominator is the lowest
// vertex from which a path leads to w through higher vertices only. semi starts
// as the lowest direct predecessor, and the higher ones come from the search.
func (s *solver) findSemidominators(predecessors []vertex) {
	// The forest of finished vertices, with compressed paths. lowest[v] is the
	// least semidominator between v and ancestor[v]. Until v is finished, it says
	// where its predecessors start.
	ancestor, lowest := s.spare[0], s.spare[1]
	// dips holds the finished vertices whose semidominator is below that of all
	// lower ones. No predecessor before the nearest dip can improve on what w has,
	// and skipping those saves most of the walks, each of which misses the cache.
	var path, dips []vertex
	for w := s.count; w > 1 && !s.cancel.Requested(); w-- {
		semi, first := s.semi[w], lowest[w]
		for i := first; ; i++ {
			for len(dips) > 0 && s.semi[dips[len(dips)-1]] >= semi {
				dips = dips[:len(dips)-1]
			}
			if int(i) == len(predecessors) || len(dips) == 0 {
				break
			}
			v := predecessors[i]
			if v < dips[len(dips)-1] {
				continue
			}
			for ; ancestor[v] > w; v = ancestor[v] {
				path = append(path, v)
			}
			top, least := ancestor[v], lowest[v]
			for _, below := range slices.Backward(path) {
				least = min(least, lowest[below])
				ancestor[below] = top
				lowest[below] = least
			}
			semi = min(semi, least)
			path = path[:0]
		}
		s.semi[w] = semi
		lowest[w] = semi
		ancestor[w] = s.parent[w]
		dips = append(dips, w)
		predecessors = predecessors[:first]
	}
}

// Step 3: the dominator of w is the nearest ancestor of its parent, in the
// dominator tree so far, that is no higher than its semidominator. Climbing there
// one by one is quadratic on some graphs, so each vertex also gets a longer
// jump, in the skew-binary scheme that reaches any ancestor in O(log n).
func (s *solver) findDominators() {
	idom, jump, depth := s.parent, s.spare[0], s.spare[1]
	jump[1] = 1
	depth[1] = 0
	for w := vertex(2); w <= s.count && !s.cancel.Requested(); w++ {
		d, semi := idom[w], s.semi[w]
		if semi == 1 {
			d = 1
		}
		for d > semi {
			if jump[d] >= semi {
				d = jump[d]
			} else {
				d = idom[d]
			}
		}
		idom[w] = d
		jump[w] = d
		depth[w] = depth[d] + 1
		if far := jump[d]; depth[d]-depth[far] == depth[far]-depth[jump[far]] {
			jump[w] = jump[far]
		}
	}
}

// Step 4: renumber the vertices in the preorder of the dominator tree.
func (s *solver) layOut(ctx context.Context) (*Tree, error) {
	idom, size, position := s.parent, s.semi, s.spare[0]
	clear(size[:s.count+1])
	for v := s.count; v >= 1; v-- {
		size[v]++
		size[idom[v]] += size[v]
	}
	// next[v] is the first free position below v, and in the end where its span ends.
	next := size
	next[0] = 1
	for v := vertex(1); v <= s.count; v++ {
		position[v] = next[idom[v]]
		next[idom[v]] += size[v]
		next[v] = position[v] + 1
	}
	position[0] = 0

	// Each permutation frees the array that the next one writes to.
	count, t := int(s.count), &Tree{g: s.g, object: s.spare[1], end: s.object, parent: next, position: idom, before: position}
	for _, move := range []func(from, to int){
		func(from, to int) { permute(t.object, s.object[from:to], position[from:to]) },
		func(from, to int) { permute(t.end, next[from:to], position[from:to]) },
		func(from, to int) {
			for v := from; v < to; v++ {
				t.parent[position[v]] = position[idom[v]]
			}
		},
	} {
		if err := parallel.Each(ctx, count+1, move); err != nil {
			return nil, err
		}
	}
	t.object[0] = 0
	t.end[0] = 0
	t.parent[0] = 0
	err := parallel.Each(ctx, len(t.position), func(from, to int) { clear(t.position[from:to]) })
	if err != nil {
		return nil, err
	}
	return t, t.placeObjects(ctx, count)
}

func permute(into, values, positions []uint32) {
	for i, value := range values {
		into[positions[i]] = value
	}
}

// Step 5: note each object's position, and sum up the sizes. The cores first fetch
// the sizes, which lie all over the graph. Adding them up in order is then quick.
func (t *Tree) placeObjects(ctx context.Context, count int) error {
	err := parallel.Each(ctx, count, func(from, to int) {
		for p := from + 1; p <= to; p++ {
			o := t.object[p]
			t.position[o] = uint32(p)
			t.before[p] = uint32(min(t.g.Bytes(hs.ObjectID(o)), math.MaxUint32))
		}
	})
	if err != nil {
		return err
	}
	var bytes int64
	for p := 1; p <= count; p++ {
		size := int64(t.before[p])
		if size == math.MaxUint32 {
			size = t.g.Bytes(hs.ObjectID(t.object[p]))
		}
		t.before[p] = uint32(bytes)
		sum := bytes + size
		if sum>>32 != bytes>>32 {
			t.carries = append(t.carries, carry{from: uint32(p + 1), high: sum >> 32})
		}
		bytes = sum
	}
	t.before[count+1] = uint32(bytes)
	return nil
}
