package findings

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// foldAppendages folds a growth within the runtime into that of a known registry, if each of the
// registry's entries has one of its objects in a field. Node gives each AsyncLocalStorage a symbol,
// for one, to which the shortest path is through any promise.
func (p *pipeline) foldAppendages() {
	g := p.tracer.Reader.Graph
	for _, d := range p.drafts {
		if d.mistake != nil || d.lead != nil || d.Subject != "" || d.trace.Rule.KnowsFix {
			continue
		}
		for _, registry := range p.drafts {
			if registry.trace.Rule.KnowsFix && registry.lead == nil && registry.Count == d.Count && areHeldBy(g, d.Select.Objects, registry.Select.Objects) {
				d.lead = registry
				registry.Bytes += d.Bytes
				break
			}
		}
	}
}

func areHeldBy(g *hs.Graph, objects, holders []hs.ObjectID) bool {
	held := g.NewSet()
	for _, holder := range holders {
		for _, ref := range g.Refs(holder) {
			if !ref.IsWeak() && ref.Target() != hs.None {
				held.Add(ref.Target())
			}
		}
	}
	return !slices.ContainsFunc(objects, func(o hs.ObjectID) bool { return !held.Has(o) })
}
