package growth

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// withSameStart is those of some objects whose paths begin with the same step as the example's.
// Only they can have its route, and climbing to the start is much quicker than finding a route.
func withSameStart(routes *route.Exact, objects hs.Set, example hs.ObjectID) hs.Set {
	f := routes.Forest()
	g := f.Graph()
	roots := g.NewSet(hs.None, hs.Root)
	for m := range g.Members(hs.Root) {
		if m.Kind == hs.LinkPart {
			roots.Add(m.Ref.Target())
		}
	}
	stepTo := func(start hs.ObjectID) string { return routes.Identity(routes.Of(start), false) }
	start := example
	for !roots.Has(f.Parent(start)) {
		start = f.Parent(start)
	}
	wanted := stepTo(start)

	judged, alike := g.NewSet(), g.NewSet()
	var climbed []hs.ObjectID
	for o := range objects.All() {
		climbed = append(climbed[:0], o)
		for !judged.Has(o) && !roots.Has(f.Parent(o)) {
			o = f.Parent(o)
			climbed = append(climbed, o)
		}
		isAlike := alike.Has(o) || !judged.Has(o) && stepTo(o) == wanted
		for _, passed := range climbed {
			judged.Add(passed)
			if isAlike {
				alike.Add(passed)
			}
		}
	}
	return objects.Intersect(alike)
}
