// Package clearing works out, for all fields at once, what clearing each would free.
//
// Clearing a field frees an object if every path to it goes through that field. So an
// object depends on the fields that all its holders depend on, each counting the one
// that it holds the object by. That is a data-flow problem like that of dominators, and
// is solved like one: start from the first path found, and intersect until nothing changes.
package clearing

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Label stands for references that are cleared together. 0 stands for none.
type Label uint32

// Labels has those of one reference, such as its field in one class and in all classes.
type Labels [2]Label

// Problem says which references could be cleared.
type Problem struct {
	// Count is more than the highest label.
	Count int
	Of    func(holder hs.ObjectID, slot int) Labels
}

type solver struct {
	Problem
	g       *hs.Graph
	entries *reach.Entries
	sets    *sets
	// needs has, by object, the labels that all paths to it so far have in common.
	needs []setID
	// pending has the objects to visit, by the size of their sets. The smallest go
	// first, since they are the least likely to shrink and so to be visited again.
	pending  [][]hs.ObjectID
	smallest int
}

// Freed has, by label, what reach.Freed finds if the references with that label are cleared.
func Freed(ctx context.Context, g *hs.Graph, problem Problem) ([]hs.Total, error) {
	entries, err := reach.EntriesOf(ctx, g)
	if err != nil {
		return nil, err
	}
	// Each object has its set, and may wait in a queue.
	if err := g.CheckMemory(4+4, 0); err != nil {
		return nil, err
	}
	s := &solver{Problem: problem, g: g, entries: entries, sets: newSets(problem.Count), needs: bulk.Make[setID](g.Len() + 1)}
	defer bulk.Release(s.needs)
	s.needs[hs.None] = emptySet
	s.update(hs.Root, emptySet)
	const batch = 64
	var objects [batch]hs.ObjectID
	cancel := parallel.NewCancelCheck(ctx)
	for size, n := s.take(objects[:]); n > 0; size, n = s.take(objects[:]) {
		g.Prefetch(objects[:n])
		for _, o := range objects[:n] {
			if cancel.Requested() {
				return nil, cancel.Err()
			}
			// If its set has shrunk meanwhile, it was queued again.
			if s.sets.size(s.needs[o]) == size {
				s.visit(o)
			}
		}
	}
	return s.tally(), nil
}

// take moves pending objects, whose sets had one size, into a batch.
func (s *solver) take(batch []hs.ObjectID) (size, n int) {
	for ; s.smallest < len(s.pending); s.smallest++ {
		if queue := s.pending[s.smallest]; len(queue) > 0 {
			rest := max(0, len(queue)-len(batch))
			s.pending[s.smallest] = queue[:rest]
			return s.smallest, copy(batch, queue[rest:])
		}
	}
	return 0, 0
}

func (s *solver) update(o hs.ObjectID, needs setID) {
	s.needs[o] = needs
	size := s.sets.size(needs)
	for len(s.pending) <= size {
		s.pending = append(s.pending, nil)
	}
	s.pending[size] = append(s.pending[size], o)
	s.smallest = min(s.smallest, size)
}

func (s *solver) visit(o hs.ObjectID) {
	needs := s.needs[o]
	for slot, ref := range s.g.Refs(o) {
		switch have := s.needs[ref.Target()]; {
		case have == emptySet || have == needs || ref.IsWeak():
		case ref.IsStrong():
			s.cross(o, slot, needs)
		default:
			s.crossEphemeron(o, slot, s.g.EphemeronKey(o, slot))
		}
	}
	for _, entry := range s.entries.WithKey(o) {
		s.crossEphemeron(entry.Holder, entry.Slot, o)
	}
}

// crossEphemeron reaches a value that needs all that its holder and its key do.
func (s *solver) crossEphemeron(holder hs.ObjectID, slot int, key hs.ObjectID) {
	if s.needs[holder] != unreached && s.needs[key] != unreached {
		s.cross(holder, slot, s.sets.union(s.needs[holder], s.needs[key]))
	}
}

// cross takes note of the paths that have some labels, and then go through one reference.
func (s *solver) cross(holder hs.ObjectID, slot int, before setID) {
	target := s.g.Target(holder, slot)
	labels := s.Of(holder, slot)
	have := s.needs[target]
	if have == unreached {
		s.update(target, s.sets.with(s.sets.with(before, labels[0]), labels[1]))
	} else if common := s.sets.intersect(have, before, labels); common != have {
		s.update(target, common)
	}
}

func (s *solver) tally() []hs.Total {
	bySet := make([]hs.Total, len(s.sets.nodes))
	for o, needs := range s.needs {
		if needs > emptySet {
			bySet[needs].Add(s.g.Bytes(hs.ObjectID(o)))
		}
	}
	// A set comes after the one that it extends.
	freed := make([]hs.Total, s.Count)
	for id := setID(len(bySet) - 1); id > emptySet; id-- {
		node := s.sets.nodes[id]
		freed[node.label] = freed[node.label].Plus(bySet[id])
		bySet[node.rest] = bySet[node.rest].Plus(bySet[id])
	}
	return freed
}
