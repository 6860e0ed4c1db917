package dominator

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Step 1: number the objects depth first, and find the predecessors of each
// vertex. It returns the higher ones, by vertex, and puts the lowest into semi.
//
// The search misses the cache at every step, so it does as little as it can:
// it only logs the edges that are not in its tree, for another core to sort out.
func (s *solver) search(ctx context.Context, entries *reach.Entries) ([]vertex, error) {
	log := newEdgeLog(s)
	rootOwned := s.walk(entries, log)
	log.close()
	if s.cancel.Err() != nil {
		return nil, s.cancel.Err()
	}
	for o := range rootOwned.All() {
		s.semi[s.spare[0][o]] = 1
	}
	return log.sort(ctx)
}

// walk also returns some of the objects that only the root dominates: those that
// two of its subtrees lead to. Further edges into them change nothing, and half of
// all edges go to null, types and their like, which are such objects.
func (s *solver) walk(entries *reach.Entries, log *edgeLog) (rootOwned hs.Set) {
	g, number := s.g, s.spare[0]
	rootOwned = g.NewSet()
	anchors := newAnchors(g, entries)
	// finished is what the earlier subtrees of the root hold.
	seen, finished, finishedUntil := g.NewSet(hs.None), g.NewSet(hs.None, hs.Root), vertex(1)
	// All edges of an object go on the stack at once. Coming back for them one by
	// one would fetch the object from memory again.
	stack := []edge{newEdge(0, hs.Root)}
	for len(stack) > 0 && !s.cancel.Requested() {
		e := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		parent, o := vertex(e), hs.ObjectID(e>>32)
		if seen.Has(o) {
			log.add(e)
			continue
		}
		for ; parent == 1 && finishedUntil < s.count; finishedUntil++ {
			finished.Add(hs.ObjectID(s.object[finishedUntil+1]))
		}
		seen.Add(o)
		s.count++
		v := s.count
		s.object[v] = uint32(o)
		s.parent[v] = parent
		s.semi[v] = parent
		number[o] = v

		refs, values := g.Refs(o), anchors.valuesOf(o)
		if room := len(refs) + len(values); len(stack)+room > cap(stack) {
			stack = bulk.Grow(stack, room, 0)
		}
		for _, value := range values {
			stack = append(stack, newEdge(v, value))
		}
		for _, ref := range slices.Backward(refs) {
			switch target := ref.Target(); {
			case !ref.IsStrong():
			case !seen.Has(target):
				stack = append(stack, newEdge(v, target))
			case !finished.Has(target):
				log.add(newEdge(v, target))
			case !rootOwned.Has(target):
				rootOwned.Add(target)
			}
		}
	}
	bulk.Release(stack)
	return rootOwned
}

// anchors has the values of the live ephemerons, by the object that each hangs from.
type anchors struct {
	objects hs.Set
	values  map[hs.ObjectID][]hs.ObjectID
}

func newAnchors(g *hs.Graph, entries *reach.Entries) anchors {
	a := anchors{objects: g.NewSet(), values: map[hs.ObjectID][]hs.ObjectID{}}
	keys := g.NewSet()
	for _, e := range g.Ephemerons() {
		if keys.Has(e.Key) {
			continue
		}
		keys.Add(e.Key)
		for _, entry := range entries.WithKey(e.Key) {
			anchor := entries.Anchor(entry)
			a.objects.Add(anchor)
			a.values[anchor] = append(a.values[anchor], entry.Value)
		}
	}
	return a
}

func (a *anchors) valuesOf(o hs.ObjectID) []hs.ObjectID {
	if !a.objects.Has(o) {
		return nil
	}
	return a.values[o]
}
