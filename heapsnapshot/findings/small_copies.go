package findings

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/equal"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// duplicateObjects finds many small values that are equal for sure. It is narrower than
// the command duplicates: what two objects do not own must be the very same in both. So
// the nodes of a graph, which are equal only in that nothing tells them apart, are no finding.
func duplicateObjects(h *Heap) error {
	g := h.Graph
	sample, err := h.sample()
	if err != nil {
		return err
	}
	repeats, err := h.copiesAmong(sample)
	if err != nil {
		return err
	}
	byClass := make([]hs.Total, len(h.perClass))
	for o := range repeats.All() {
		byClass[g.ClassID(o)].Add(h.Tree.Retained(o))
	}
	copies, err := h.copiesAmong(h.recordsOf(func(class hs.ClassID) bool {
		const fewestRepeats = 8
		repeated := byClass[class]
		return repeated.Count >= fewestRepeats && repeated.Bytes/repeated.Count*h.perClass[class].Count >= h.MinBytes
	}))
	if err != nil {
		return err
	}
	var classes bulk.Grouping[hs.ClassID, Cluster]
	for o := range h.Tree.Outermost(copies) {
		c, _ := classes.At(g.ClassID(o))
		c.Add(o, h.Tree.Retained(o))
	}
	for _, c := range classes.Groups {
		if class := g.Class(c.Largest).Name; c.Bytes >= h.MinBytes {
			message := words.Count(c.Count, "duplicate "+class+" object") + ", each equal to another in every field"
			h.reportSlimming(c, h.signedClass(c.Largest), message, "If they never change, share one of each, through constants or a lookup table.",
				func(d *draft) { h.blameClass(d, c.Largest) })
		}
	}
	return nil
}

// copiesAmong is the small objects of a set that equal another of it, but for one of each group.
func (h *Heap) copiesAmong(set hs.Set) (hs.Set, error) {
	const largest = 4096
	g := h.Graph
	small, err := g.Select(h.Ctx, set, func(o hs.ObjectID) bool { return h.Tree.Retained(o) <= largest })
	if err != nil || small.First() == hs.None {
		return small, err
	}
	owned := g.NewSet()
	for o := range h.Tree.Outermost(small) {
		for position, end := h.Tree.Span(o); position < end; position++ {
			below, _ := h.Tree.At(position)
			owned.Add(below)
		}
	}
	groups, err := equal.Find(h.Ctx, g, small, owned)
	if err != nil {
		return small, err
	}
	defer groups.Close()
	doubts, err := groups.Doubts()
	seen, copies := g.NewSet(), g.NewSet()
	for o := range small.All() {
		leader := groups.Leader(o)
		if seen.Has(leader) && !doubts.Prefix.Has(leader) && !doubts.Missing.Has(leader) {
			copies.Add(o)
		}
		seen.Add(leader)
	}
	return copies, err
}
