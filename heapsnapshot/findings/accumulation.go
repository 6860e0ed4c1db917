package findings

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const kindAccumulation = "accumulation"

// repeats reports whether an accumulation is about much the same bytes as another finding.
func (h *Heap) repeats(accumulation, other Finding) bool {
	a, b := accumulation.Select.Objects[0], other.Select.Objects[0]
	return other.Bytes >= accumulation.Bytes/5*4 && (h.Tree.Dominates(a, b) || h.Tree.Dominates(b, a))
}

// accumulations finds where many objects hang from one: it goes down the
// dominator tree for as long as single children explain the bytes.
func accumulations(h *Heap) error {
	spread := map[hs.ObjectID]int64{}
	var points, small []hs.ObjectID
	var descend func(o hs.ObjectID, above []hs.ClassID)
	descend = func(o hs.ObjectID, above []hs.ClassID) {
		retained, count := h.Tree.Retained(o), 0
		above = append(above, h.Graph.ClassID(o))
		for child := range h.visibleChildren(o) {
			if bytes := h.Tree.Retained(child); h.standsAlone(child, o, above) {
				descend(child, above)
			} else if bytes > 0 {
				from, to := h.Tree.Span(child)
				spread[o], count = spread[o]+bytes, count+to-from
			}
		}
		const fewest = 3
		if spread[o] >= h.MinBytes && spread[o] >= retained/4 && count >= fewest {
			points = append(points, o)
		}
	}
	perClass := make([]int64, len(h.Graph.Classes()))
	for o := range h.visibleChildren(hs.Root) {
		if bytes := h.Tree.Retained(o); h.Program.Has(o) && bytes >= h.MinBytes {
			descend(o, nil)
		} else if h.Program.Has(o) {
			small, perClass[h.Graph.ClassID(o)] = append(small, o), perClass[h.Graph.ClassID(o)]+bytes
		}
	}
	for _, c := range h.Clusters(slices.Values(points), h.Tree.Retained) {
		h.Report(c, "One "+h.Brief(c.Worst)+c.Others()+" retains "+h.contents(c.Worst),
			"If it grows without bound, remove what is done with, or cap it.")
	}

	// What two structures share belongs to neither, and lies right below the root.
	for _, c := range h.Clusters(slices.Values(small), func(o hs.ObjectID) int64 {
		if perClass[h.Graph.ClassID(o)] < h.MinBytes {
			return 0
		}
		return h.Tree.Retained(o)
	}) {
		h.Report(c, fmt.Sprintf("%s %s objects, each held from several places", words.Number(c.Count()), h.BareTitle(c.Worst)),
			"Ask why for all of their holds: every one must let go.")
	}
	return nil
}

// standsAlone reports whether child explains its bytes better than its owner does.
func (h *Heap) standsAlone(child, owner hs.ObjectID, above []hs.ClassID) bool {
	const deepest = 64
	g, bytes := h.Graph, h.Tree.Retained(child)
	switch {
	case bytes < h.MinBytes || len(above) > deepest:
		return false
	case !g.Class(child).Kind.IsCollection() && slices.Contains(above, g.ClassID(child)):
		return false // the next node of a chain or a tree
	case g.Class(owner).Kind.IsCollection():
		return bytes >= h.Tree.Retained(owner)/3*2
	}
	return bytes >= h.Tree.Retained(owner)/20
}

// visibleChildren yields what o, or a part of it, immediately dominates.
func (h *Heap) visibleChildren(o hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		from, to := h.Tree.Span(o)
		for at := from + 1; at < to; {
			if child, end := h.Tree.At(at); h.IsPart(o, child) {
				at++
			} else if at = end; !yield(child) {
				return
			}
		}
	}
}

// contents is like "1,200 objects: 600 Event (3.0 MiB), 600 String (1.0 MiB)".
func (h *Heap) contents(o hs.ObjectID) string {
	g := h.Graph
	totals, example := make([]hs.Total, len(g.Classes())), make([]hs.ObjectID, len(g.Classes()))
	from, to := h.Tree.Span(o)
	var count int64
	for at := from + 1; at < to; at++ {
		below, _ := h.Tree.At(at)
		// The storage of a map counts for the map.
		switch owner := h.Tree.Owner(below); {
		case h.IsPart(o, below) || g.Bytes(below) == 0:
		case h.IsPart(owner, below):
			totals[g.ClassID(owner)].Bytes += g.Bytes(below)
		default:
			totals[g.ClassID(below)].Add(g.Bytes(below))
			example[g.ClassID(below)], count = below, count+1
		}
	}
	return words.Count(count, "object") + ", " + h.mostly(totals, example)
}

// mostly names the few classes that make up most of some totals.
func (h *Heap) mostly(totals []hs.Total, example []hs.ObjectID) string {
	var names []string
	var sum int64
	byName := map[string]hs.Total{}
	for class, total := range totals {
		if total.Bytes > 0 && total.Count > 0 {
			name := h.BareTitle(example[class])
			if _, known := byName[name]; !known {
				names = append(names, name)
			}
			byName[name], sum = byName[name].Plus(total), sum+total.Bytes
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return census.Order(byName[a], byName[b], false) })
	var parts []string
	var named int64
	for i, name := range top.Cut(names, 3) {
		if total := byName[name]; i == 0 || total.Bytes >= sum/20 {
			parts, named = append(parts, fmt.Sprintf("%s %s (%s)", words.Number(total.Count), name, words.Bytes(total.Bytes))), named+total.Bytes
		}
	}
	if named < sum/2 {
		return "among them " + strings.Join(parts, ", ")
	}
	return "mostly " + strings.Join(parts, ", ")
}
