package findings

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/fold"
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
	var points []hs.ObjectID
	var descend func(o hs.ObjectID, above []hs.ClassID)
	descend = func(o hs.ObjectID, above []hs.ClassID) {
		var rest hs.Total
		above = append(above, h.Graph.ClassID(o))
		for child, below := range h.visibleChildren(o) {
			if below.Bytes >= h.MinBytes && h.standsAlone(child, o, above) {
				descend(child, above)
			} else if below.Bytes > 0 {
				rest = rest.Plus(below)
			}
		}
		const fewest = 3
		if rest.Bytes >= h.MinBytes && rest.Bytes >= h.Tree.Retained(o)/4 && rest.Count >= fewest {
			points = append(points, o)
		}
	}
	isSmall := h.Graph.NewSet()
	for o, below := range h.visibleChildren(hs.Root) {
		if h.Program.Has(o) && below.Bytes >= h.MinBytes {
			descend(o, nil)
		} else if h.Program.Has(o) {
			isSmall.Add(o)
		}
	}
	for _, c := range h.Clusters(slices.Values(points), h.Tree.Retained) {
		h.Report(c, "One "+h.Brief(c.Worst)+c.Others()+" retains "+h.contents(c.Worst),
			"If it grows without bound, remove what is done with, or cap it.")
	}

	// What two structures share belongs to neither, and lies right below the root.
	// They are taken in the order of their ids, which is that of the columns.
	for _, c := range h.Clusters(isSmall.All(), h.Tree.Retained) {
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
	case len(above) > deepest:
		return false
	case fold.Nests(g.Class(child)) && slices.Contains(above, g.ClassID(child)):
		return false // the next node of a chain or a tree
	case g.Class(owner).Kind.IsCollection():
		return bytes >= h.Tree.Retained(owner)/3*2
	}
	return bytes >= h.Tree.Retained(owner)/20
}

// visibleChildren yields what o, or a part of it, immediately dominates, each with
// all that it dominates in turn.
func (h *Heap) visibleChildren(o hs.ObjectID) iter.Seq2[hs.ObjectID, hs.Total] {
	return func(yield func(hs.ObjectID, hs.Total) bool) {
		walk := domwalk.Below(h.Tree, o, o, h.cancel)
		for walk.Next() {
			if h.IsPart(o, walk.Object()) {
				continue
			}
			from, to := walk.Span()
			if !yield(walk.Object(), hs.Total{Count: int64(to - from), Bytes: walk.Retained()}) {
				return
			}
			walk.Skip()
		}
	}
}

// contents is like "1,200 objects, mostly 600 Event (3.0 MiB), 600 String (1.0 MiB)".
func (h *Heap) contents(o hs.ObjectID) string {
	g := h.Graph
	totals := make([]hs.Total, len(g.Classes()))
	example := make([]hs.ObjectID, len(g.Classes()))
	var count int64
	walk := domwalk.Below(h.Tree, o, o, h.cancel)
	for walk.Next() {
		owner, below, bytes := walk.Above(), walk.Object(), walk.Bytes()
		// The storage of a map counts for the map.
		if bytes == 0 || h.IsPart(owner, below) {
			if owner != o {
				totals[g.ClassID(owner)].Bytes += bytes
			}
			continue
		}
		totals[g.ClassID(below)].Add(bytes)
		example[g.ClassID(below)] = below
		count++
		walk.Enter(below)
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
