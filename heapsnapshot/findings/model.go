package findings

import (
	"cmp"
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// prices is what clearing each numerous field of the program's classes would free.
type prices struct {
	fields   []*values.Field
	families []*values.Family
}

var pricesIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (p prices, err error) {
	const fewestHolders = 100
	live, err := reach.Live(ctx, g)
	if err != nil {
		return p, err
	}
	records, err := g.SelectClasses(ctx, live, func(c *hs.Class) bool { return c.Origin == hs.OriginApp })
	if err != nil {
		return p, err
	}
	fields, err := values.CountFields(ctx, g, records)
	if err != nil {
		return p, err
	}
	p.families, err = fields.Price(ctx, fewestHolders)
	p.fields = fields.Ranked(values.ByFreed)
	return p, err
})

// adviseIfModel replaces the advice for an accumulation that looks like the program's
// whole model, which nobody can cap. If memory is too short for that, the advice stays.
func (h *Heap) adviseIfModel(d *draft) {
	if d.isKnownShape {
		return
	}
	inside, isModel := h.modelBelow(d.worst)
	if !isModel {
		return
	}
	// Another core can work out the prices while this one runs the other detectors.
	go func() { _, _ = pricesIndex.Of(h.Ctx, h.Graph) }()
	describe := d.describe
	d.describe = func() {
		describe()
		p, err := pricesIndex.Of(h.Ctx, h.Graph)
		if costliest := p.costliest(inside, h.Tree.Retained(d.worst)); err == nil && len(costliest) > 0 && !d.isSetApart {
			d.Advice = "This looks like the program's model, so make it smaller. Clearing one of these fields would free the most: " +
				strings.Join(costliest, ", ") + ". Run fields for more, and leaks to see whether it grows."
		}
	}
}

// modelBelow reports whether top retains much of the program's memory, in objects of many
// of its classes. What piles up by mistake is, as a rule, many of a few.
// inside has the names of the classes that lie mostly below top.
func (h *Heap) modelBelow(top hs.ObjectID) (inside map[string]bool, isModel bool) {
	g, bytes := h.Graph, h.Tree.Retained(top)
	var program int64
	for _, total := range h.perClass {
		program += total.Bytes
	}
	from, to := h.Tree.Span(top)
	if bytes < program/5 || to-from < fewestAlike {
		return nil, false
	}
	perClass := make([]hs.Total, len(h.perClass))
	var own int64
	for position := from; position < to; position++ {
		if o, _ := h.Tree.At(position); h.tracer.AuthorOfClass(o) >= author.Dependency {
			perClass[g.ClassID(o)].Add(g.Bytes(o))
			own += g.Bytes(o)
		}
	}
	inside = map[string]bool{}
	classes := 0
	for class, total := range perClass {
		if total.Bytes > own/2 {
			return nil, false
		}
		if total.Bytes > own/100 {
			classes++
		}
		if total.Count > h.perClass[class].Count/2 {
			inside[g.Classes()[class].Name] = true
		}
	}
	// A collection is the likelier to be a pile, and so needs more.
	fewestClasses := 5
	if g.Class(top).Kind.IsCollection() {
		fewestClasses = 10
	}
	return inside, classes >= fewestClasses && own >= bytes/10
}

// costliest spells the fields of some classes that free the most. Those that free over
// half of the whole model are left out, for they are the structure itself.
func (p prices) costliest(inside map[string]bool, whole int64) (named []string) {
	const mostNamed = 6
	type cost struct {
		title string
		bytes int64
	}
	isWorthNaming := func(bytes int64) bool { return bytes >= whole/50 && bytes <= whole/2 }
	var costs []cost
	inFamily := map[string]bool{}
	for _, f := range p.families {
		isInside := slices.ContainsFunc(f.Classes, func(class string) bool { return inside[class] })
		if isInside && f.IsTelling() && isWorthNaming(f.FreedBytes) {
			costs = append(costs, cost{f.Name + " in " + words.Count(int64(len(f.Classes)), "class"), f.FreedBytes})
			for _, class := range f.Classes {
				inFamily[class+"."+f.Name] = true
			}
		}
	}
	for _, f := range p.fields {
		if inside[f.Class] && isWorthNaming(f.FreedBytes) && !inFamily[f.Title()] {
			costs = append(costs, cost{f.Title(), f.FreedBytes})
		}
	}
	slices.SortStableFunc(costs, func(a, b cost) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, c := range costs[:min(len(costs), mostNamed)] {
		named = append(named, c.title+" ("+words.Bytes(c.bytes)+")")
	}
	return named
}
