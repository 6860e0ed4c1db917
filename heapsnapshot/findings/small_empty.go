package findings

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const emptyAdvice = "Share one constant empty collection, or leave the field null until the first write."

// emptiesAt is the empty collections of one class at one field. Those in other
// collections, or that several objects share, have a field without a name.
type emptiesAt struct {
	Cluster
	// field is like "Row.tags". shownField is the same, without what the reader redacts.
	field, shownField string
}

type emptiesKey struct {
	collection, holder hs.ClassID
	field              hs.FieldID
}

func emptyCollections(h *Heap) error {
	// A larger one is a matter of spare capacity.
	const largest = 1024
	g := h.Graph
	collections := h.recordsOf(func(class hs.ClassID) bool {
		return g.Classes()[class].Kind.IsCollection() && h.perClass[class].Count >= fewestAlike
	})
	empties, err := g.Select(h.Ctx, collections, func(o hs.ObjectID) bool {
		if h.Tree.Retained(o) > largest {
			return false
		}
		length, certainty := g.Runtime().Length(o)
		return length == 0 && certainty >= hs.Estimated
	})
	if err != nil {
		return err
	}
	var fields bulk.Grouping[emptiesKey, emptiesAt]
	for o := range empties.All() {
		key, counts := h.placeOf(o)
		if !counts || h.cancel.Requested() {
			continue
		}
		at, isNew := fields.At(key)
		if isNew && key.field != 0 {
			owner, name := h.Tree.Dominator(o), g.Field(key.field).Name
			at.field = h.signedClass(owner) + "." + name
			at.shownField = g.Class(owner).Name + "." + h.fieldName(owner, name)
		}
		at.Add(o, h.Tree.Retained(o))
	}
	for _, ofClass := range bulk.Split(fields.Groups, func(at *emptiesAt) hs.ClassID { return g.ClassID(at.Largest) }) {
		h.reportEmpties(ofClass)
	}
	return nil
}

// placeOf finds the field that alone holds a collection. One of a framework's does not count.
func (h *Heap) placeOf(o hs.ObjectID) (key emptiesKey, counts bool) {
	const mostFields = 256
	g, owner := h.Graph, h.Tree.Dominator(o)
	key.collection = g.ClassID(o)
	if !h.isRecord(owner) {
		return key, h.tracer.AuthorOfClass(owner) != author.Framework && !h.IsPart(owner, o)
	}
	refs := g.Refs(owner)
	slot := slices.Index(refs[:min(len(refs), mostFields)], hs.StrongRef(o))
	if slot >= 0 && g.FieldID(owner, slot).IsListed() {
		key.holder = g.ClassID(owner)
		key.field = g.FieldID(owner, slot)
	}
	return key, true
}

// reportEmpties takes those of one class. It reports field by field if a few fields have most of them.
func (h *Heap) reportEmpties(fields []*emptiesAt) {
	slices.SortStableFunc(fields, func(a, b *emptiesAt) int { return cmp.Compare(b.Bytes, a.Bytes) })
	all := &Cluster{Largest: fields[0].Largest}
	var large []*emptiesAt
	var largeBytes int64
	for _, at := range fields {
		all.Total = all.Plus(at.Total)
		if at.field != "" && at.Bytes >= h.MinBytes {
			large = append(large, at)
			largeBytes += at.Bytes
		}
	}
	if all.Bytes < h.MinBytes {
		return
	}
	class := h.signedClass(all.Largest)
	if all.Bytes-largeBytes < h.MinBytes {
		for _, at := range large {
			h.reportSlimming(&at.Cluster, class+" "+at.field, h.countEmpties(&at.Cluster)+" at "+at.shownField+h.doubtOfEmpties(at.Largest), emptyAdvice, func(d *draft) {
				d.Culprit = at.shownField
				d.hasOtherCulprit = len(d.trace.FromCulprit()) != 1
				h.blameClass(d, h.Tree.Dominator(at.Largest))
			})
		}
		return
	}
	const mostNamed = 3
	var named []string
	for _, at := range fields {
		all.Objects = append(all.Objects, at.Objects...)
		if at.field != "" && len(named) < mostNamed {
			named = append(named, words.Number(at.Count)+" at "+at.shownField)
		}
	}
	message := h.countEmpties(all) + " (" + h.Graph.Class(all.Largest).Name + ")"
	if len(named) > 0 {
		message += ", among them " + strings.Join(named, ", ")
	}
	h.reportSlimming(all, class, message+h.doubtOfEmpties(all.Largest), emptyAdvice, func(*draft) {})
}

func (h *Heap) countEmpties(c *Cluster) string {
	nouns := map[hs.Kind]string{hs.KindList: "empty list", hs.KindMap: "empty map", hs.KindSet: "empty set"}
	return words.Count(c.Count, nouns[h.Graph.Class(c.Largest).Kind])
}

func (h *Heap) doubtOfEmpties(example hs.ObjectID) string {
	if _, certainty := h.Graph.Runtime().Length(example); certainty != hs.Exact {
		return "; they may have entries that the snapshot leaves out"
	}
	return ""
}
