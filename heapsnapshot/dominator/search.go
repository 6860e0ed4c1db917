package dominator

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Step 1: number the objects depth first. Each edge that is not in the search
// tree is noted with its target right away, which saves building the reverse graph.
func (s *solver) search(entries *reach.Entries) {
	g, number := s.g, s.spare[0]
	s.count = 1
	s.object[1], number[hs.Root] = uint32(hs.Root), 1

	// An edge into an object that only the root dominates changes nothing. A third
	// of all references go to null and its like, which are such objects.
	settled := rootOwned(g)
	settled.Add(hs.None)
	settled.Add(hs.Root)
	seen := g.NewSet(hs.None, hs.Root)

	// The stack holds only how far each open vertex has got: parent leads back up.
	var resume []uint32
	v, next := vertex(1), 0
	for v != 0 && !s.pulse.Stopped() {
		o := hs.ObjectID(s.object[v])
		refs, hung := g.Refs(o), entries.WithKey(o)
		for next < len(refs)+len(hung) {
			var target hs.ObjectID
			if next >= len(refs) {
				target = hung[next-len(refs)].Value
			} else if refs[next].IsStrong() {
				target = refs[next].Target()
			}
			next++
			if seen.Has(target) {
				if !settled.Has(target) {
					s.edges.push(&s.semi[number[target]], v)
				}
				continue
			}
			seen.Add(target)
			s.count++
			s.object[s.count], s.parent[s.count], number[target] = uint32(target), v, s.count
			if settled.Has(target) {
				s.edges.push(&s.semi[s.count], 1)
			}
			resume = append(resume, uint32(next))
			v, next, o = s.count, 0, target
			refs, hung = g.Refs(o), entries.WithKey(o)
		}
		if v = s.parent[v]; v != 0 {
			next, resume = int(resume[len(resume)-1]), resume[:len(resume)-1]
		}
	}
}

// rootOwned finds some of the objects that only the root dominates: its direct
// targets, and whatever two different ones of those refer to.
func rootOwned(g *hs.Graph) hs.Set {
	owned := g.NewSet()
	for _, ref := range g.Refs(hs.Root) {
		if ref.IsStrong() {
			owned.Add(ref.Target())
		}
	}
	earlier := g.NewSet()
	for child := range owned.Clone().All() {
		for _, ref := range g.Refs(child) {
			if ref.IsStrong() && earlier.Has(ref.Target()) {
				owned.Add(ref.Target())
			}
		}
		for _, ref := range g.Refs(child) {
			if ref.IsStrong() {
				earlier.Add(ref.Target())
			}
		}
	}
	return owned
}

// edgeLists holds a linked list of predecessors for each vertex, in blocks, so
// that growing never copies. An entry is a vertex and the number of the next.
type edgeLists struct {
	blocks [][]uint64
	count  uint32
}

const (
	firstBlock = 1 << 12
	edgeBlock  = 1 << 20
)

func (e *edgeLists) push(head *uint32, from vertex) {
	e.count++
	block, i := e.count/edgeBlock, int(e.count%edgeBlock)
	if int(block) == len(e.blocks) || i == len(e.blocks[block]) {
		e.grow(block, i)
	}
	e.blocks[block][i] = uint64(from)<<32 | uint64(*head)
	*head = e.count
}

// grow lets the first block start small, for small heaps.
func (e *edgeLists) grow(block uint32, used int) {
	switch {
	case block > 0:
		e.blocks = append(e.blocks, bulk.Make[uint64](edgeBlock))
	case len(e.blocks) == 0:
		e.blocks = append(e.blocks, make([]uint64, firstBlock))
	default:
		e.blocks[0] = bulk.Grow(e.blocks[0], used, edgeBlock)[:2*used]
	}
}

func (e *edgeLists) at(i uint32) (from vertex, next uint32) {
	entry := e.blocks[i/edgeBlock][i%edgeBlock]
	return vertex(entry >> 32), uint32(entry)
}

func (e *edgeLists) release() {
	for _, block := range e.blocks {
		bulk.Release(block)
	}
	e.blocks = nil
}
