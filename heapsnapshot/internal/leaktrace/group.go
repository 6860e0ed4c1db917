package leaktrace

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// CulpritRoute is the route of the object that the culprit of a route leads to. All
// nodes of a list have the same, whichever end they are reached from.
func (t *Tracer) CulpritRoute(id route.ID) route.ID {
	for next := route.ID(len(t.culpritRoutes)); next <= id; next++ {
		culprit := next
		r := t.Routes.Route(next)
		if r.Parent > route.Rootless && !r.Kind().IsRoot() && t.IsPlumbing(t.Routes.Route(r.Parent).Example) && t.ExportOf(next) == "" && !t.leavesHost(r.Example) {
			culprit = t.culpritRoutes[r.Parent]
		}
		t.culpritRoutes = append(t.culpritRoutes, culprit)
	}
	return t.culpritRoutes[id]
}

// ByCulprit splits objects until one reference, and one function of the program, is behind all of a group.
func (t *Tracer) ByCulprit(objects []hs.ObjectID) [][]hs.ObjectID {
	type key struct {
		culprit  route.ID
		callback string
	}
	return bulk.Split(objects, func(o hs.ObjectID) (k key) {
		if t.cancel.Requested() {
			return k
		}
		k.culprit = t.CulpritRoute(t.Routes.Of(o))
		if _, isCode := t.known.Code(o); !isCode {
			k.callback = t.CallbackOf(o).Title
		}
		return k
	})
}
