package findings

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// wastedFields finds the numerous classes with fields that are nearly always null, or always the same.
func wastedFields(h *Heap) error {
	g := h.Graph
	sample, err := h.sample()
	if err != nil || sample.First() == hs.None {
		return err
	}
	// The sample is held to looser limits, since it may be a little off.
	sampled, err := h.idleFields(sample, 85)
	if err != nil {
		return err
	}
	objects, picks := map[string]int64{}, map[string]int64{}
	for class, total := range h.perClass {
		objects[g.Classes()[class].Name] += total.Count
	}
	for o := range sample.All() {
		picks[g.Class(o).Name]++
	}
	slotBytes := g.Runtime().Values().SlotBytes()
	isLikely := map[string]bool{}
	for _, fields := range sampled {
		class := fields[0].Class
		isLikely[class] = idleSlots(fields)*objects[class]/picks[class]*slotBytes >= h.MinBytes/4*3
	}
	likely, err := g.Select(h.Ctx, h.recordsOf(func(class hs.ClassID) bool { return isLikely[g.Classes()[class].Name] }), h.isRecord)
	if err != nil || likely.First() == hs.None {
		return err
	}
	// A field is idle if it is null in 95% of the objects of its class, or always the same.
	counted, err := h.idleFields(likely, 95)
	for _, fields := range counted {
		if bytes := idleSlots(fields) * slotBytes; bytes >= h.MinBytes {
			h.reportIdle(likely, fields, bytes)
		}
	}
	return err
}

// idleFields lists, class by class, the fields that are constant or null in some percent of objects.
func (h *Heap) idleFields(objects hs.Set, percent int64) ([][]*values.Field, error) {
	fields, err := values.CountFields(h.Ctx, h.Graph, objects)
	if err != nil {
		return nil, err
	}
	idle := slices.DeleteFunc(fields.Ranked(values.ByWasted), func(f *values.Field) bool {
		// Where fields vary, a few objects may have one of their own, which says nothing.
		const fewest = 50
		return f.Static || f.Count < fewest || f.Constant == nil && 100*f.Nulls < percent*f.Count
	})
	return bulk.Split(idle, func(f *values.Field) string { return f.Class }), nil
}

func idleSlots(fields []*values.Field) (slots int64) {
	for _, f := range fields {
		if f.Constant != nil {
			slots += f.Count
		} else {
			slots += f.Nulls
		}
	}
	return slots
}

// reportIdle takes the fields of one class, and a set that has its objects.
func (h *Heap) reportIdle(objects hs.Set, fields []*values.Field, bytes int64) {
	const mostNamed = 4
	g, first := h.Graph, fields[0]
	c := &Cluster{}
	for o := range objects.All() {
		if g.Class(o).Name == first.Class && (!g.FieldsVary() || g.Follow(o, first.Name) != hs.None) {
			c.Add(o, 0)
		}
	}
	c.Bytes = bytes
	var parts []string
	for _, f := range fields[:min(len(fields), mostNamed)] {
		parts = append(parts, h.fieldName(c.Largest, f.Name)+" is "+idleValue(f))
	}
	if more := len(fields) - len(parts); more > 0 {
		parts = append(parts, "and "+words.Number(int64(more))+" more like them")
	}
	advice := "Make a field that never varies a constant or a getter."
	if slices.ContainsFunc(fields, func(f *values.Field) bool { return f.Nulls > 0 }) {
		advice = "Move a field that is seldom set to a subclass or a side table, and drop one that never varies."
	}
	message := "In " + words.Count(c.Count, first.Class+" object") + ", " + strings.Join(parts, ", ")
	h.reportSlimming(c, h.signedClass(c.Largest), message, advice, func(d *draft) {
		d.blameOther(first.Class + "." + h.fieldName(c.Largest, first.Name))
		h.blameClass(d, c.Largest)
	})
}

// idleValue does not quote a string or a number, which a redacted report must not have.
func idleValue(f *values.Field) string {
	switch {
	case f.Nulls == f.Count:
		return "always null"
	case f.Constant != nil && f.Value.Kind == values.Bool:
		return "always " + *f.Constant
	case f.Constant != nil:
		return "always the same"
	}
	return "null in all but " + words.Number(f.Count-f.Nulls)
}
