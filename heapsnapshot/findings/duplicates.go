package findings

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const kindDuplicates = "duplicate-strings"

const shareStrings = "Share one instance of each string, through a constant, an enum or a lookup table."

func (h *Heap) countStrings() (*census.Contents, error) {
	strings := h.Instances(func(c *hs.Class) bool { return c.Kind == hs.KindString })
	return census.CountContents(h.Ctx, h.graph, strings, 0, census.MostWaste)
}

func duplicateStrings(h *Heap) error {
	g := h.Graph
	contents, err := h.stringContents()
	if err != nil || contents.Wasted < h.MinBytes {
		return err
	}
	var scattered []*Cluster
	for _, c := range h.allClusters(contents.Copies.All(), g.Bytes) {
		if c.Bytes < h.MinBytes {
			scattered = append(scattered, c)
		} else if err := h.reportCopies(c); err != nil {
			return err
		}
	}
	return h.reportScattered(scattered)
}

func (h *Heap) reportCopies(c *Cluster) error {
	example, err := h.commonest(c)
	if err == nil {
		c.Largest = example.First
		h.Report(c, words.Count(c.Count, "duplicate string")+h.suchAs(example, c), shareStrings)
	}
	return err
}

// reportScattered makes one finding of copies that are too few in each place, and blames
// the field or variable that has most of them, on however many routes.
func (h *Heap) reportScattered(places []*Cluster) error {
	all := &Cluster{}
	for _, place := range places {
		all.Merge(place)
	}
	if all.Bytes < h.MinBytes {
		return nil
	}
	var byHolder bulk.Grouping[string, Cluster]
	for _, place := range places {
		holder, _ := byHolder.At(h.tracer.DigestsOf(h.tracer.Routes.Of(place.Largest), hs.Code{}).Short)
		holder.Merge(place)
	}
	most := slices.MaxFunc(byHolder.Groups, func(a, b *Cluster) int { return cmp.Compare(a.Count, b.Count) })
	example, err := h.commonest(most)
	if err != nil {
		return err
	}
	// Earlier releases signed it by the holder of the commonest string.
	signedBy, err := h.commonest(all)
	if err != nil {
		return err
	}
	all.Largest = example.First
	d := h.newDraft(all)
	d.Advice = shareStrings
	d.describe = func() {
		h.blame(d, h.storyOfWaste(d))
		d.holders = append(d.holders, growth.Holder{Route: h.tracer.Routes.Of(signedBy.First)})
		d.Message = words.Count(all.Count, "duplicate string") + " in many places, " + words.Number(most.Count) + " of them in " + d.Culprit + h.suchAs(example, all)
	}
	return nil
}

// commonest is the text whose copies in a cluster take the most bytes.
func (h *Heap) commonest(c *Cluster) (census.Content, error) {
	contents, err := census.CountContents(h.Ctx, h.Graph, h.Graph.NewSet(c.Objects...), 1, census.MostBytes)
	if err != nil || len(contents.Rows) == 0 {
		return census.Content{}, err
	}
	return contents.Rows[0], nil
}

func (h *Heap) suchAs(example census.Content, among *Cluster) string {
	copies := "a copy"
	if example.Count > 1 {
		copies = words.Number(example.Count) + " copies"
	}
	text := ", such as " + copies + " of " + words.A(h.Brief(example.First))
	if slices.ContainsFunc(among.Objects, func(o hs.ObjectID) bool { return h.Graph.Value(o).Truncated }) {
		text += "; of the long ones only the length and a prefix are known, so they may differ"
	}
	return text
}
