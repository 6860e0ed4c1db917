package findings

import (
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
)

// foldAppendages folds a leak into another if its objects are only parts of that one's entries, and
// none of the program's code has to do with them. Undoing their hold alone would leave the entries.
func (p *pipeline) foldAppendages() {
	leaks := slices.DeleteFunc(slices.Clone(p.drafts), func(d *draft) bool {
		return !d.isLeak || d.mistake != nil || d.lead != nil || d.maySetUp || len(d.Select.Objects) < 2
	})
	for _, lead := range leaks {
		parts := sync.OnceValue(func() hs.Set { return p.partsOfAnEntry(lead) })
		for _, d := range leaks {
			if lead.lead == nil && d.lead == nil && p.mayBeAppendage(d, lead) && slices.ContainsFunc(d.Select.Objects, parts().Has) {
				d.foldInto(lead)
			}
		}
	}
}

func (p *pipeline) mayBeAppendage(d, lead *draft) bool {
	isPackagesEntry := func(d *draft) bool {
		tr := d.trace
		return tr.CulpritStep().Author == author.Dependency && tr.IsInCollection() && (!tr.Rule.KnowsPile || tr.Rule.IsEntry)
	}
	// What the program holds itself is a mistake of its own, whoever else has the objects.
	if d.trace.NamedStep().Author == author.Own || p.tracer.AuthorOf(d.trace.Closure) == author.Own {
		return false
	}
	// Each session in a package's set can have a port, for one.
	if isPackagesEntry(lead) {
		return !isPackagesEntry(d)
	}
	// Node gives each AsyncLocalStorage a symbol, to which the shortest path is through any promise.
	return lead.trace.Rule.KnowsFix && !d.trace.Rule.KnowsFix && d.Subject == "" && d.Count == lead.Count
}

// partsOfAnEntry is the nearest objects that one of a leak's entries leads to, and another does not.
func (p *pipeline) partsOfAnEntry(d *draft) hs.Set {
	const most = 500
	g, entries := p.tracer.Reader.Graph, d.Select.Objects
	barred := g.NewSet(entries...)
	for _, step := range d.trace.Steps {
		barred.Add(step.Owner)
		barred.Add(step.Target)
	}
	around := func(entry hs.ObjectID) hs.Set {
		near := g.NewSet()
		for queue, i := []hs.ObjectID{entry}, 0; i < len(queue); i++ {
			for _, ref := range g.Refs(queue[i]) {
				next := ref.Target()
				if ref.IsStrong() && !barred.Has(next) && !near.Has(next) && g.Class(next).Origin != hs.OriginMetadata && len(queue) < most {
					near.Add(next)
					queue = append(queue, next)
				}
			}
		}
		return near
	}
	return around(entries[len(entries)/2]).Minus(around(entries[0]))
}

func (d *draft) foldInto(lead *draft) {
	d.lead = lead
	lead.Bytes += d.Bytes
	for i := range lead.Series {
		lead.Series[i].Bytes += d.Series[i].Bytes
	}
	if tr := d.trace; d.Culprit != lead.Culprit && (tr.Rule.Registration != "" || tr.CulpritStep().Owner == lead.trace.CulpritStep().Owner) {
		lead.Advice = wording.AndUndo(lead.Advice, d.Culprit)
	}
}
