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
		if r.Parent > route.Rootless && !r.Kind().IsRoot() && t.IsPlumbing(t.Routes.Route(r.Parent).Example) && t.ExportOf(next) == "" {
			culprit = t.culpritRoutes[r.Parent]
		}
		t.culpritRoutes = append(t.culpritRoutes, culprit)
	}
	return t.culpritRoutes[id]
}

// AlikeTo returns a test of whether an object has the same place in a structure as an example of
// its class: they have one route, or are nodes of one list.
func (t *Tracer) AlikeTo(example hs.ObjectID) func(hs.ObjectID) bool {
	theirs := t.Routes.Of(example)
	isNode := t.g.Class(example).Kind == hs.KindOther && t.Routes.Route(theirs).Kind() != hs.LinkCaptured
	// A structure can have millions of nodes, and this spares finding their routes.
	if _, isCode := t.source.Code(example); isNode && !isCode {
		return func(hs.ObjectID) bool { return true }
	}
	return func(o hs.ObjectID) bool {
		own := t.Routes.Of(o)
		return own == theirs || isNode && t.Routes.Route(own).Parent == t.Routes.Route(theirs).Parent
	}
}

// ByCulprit splits objects until one reference, and one function of the program, is behind all of a group.
func (t *Tracer) ByCulprit(objects []hs.ObjectID) (groups [][]hs.ObjectID) {
	type key struct {
		culprit  route.ID
		callback string
	}
	var table bulk.Grouping[key, []hs.ObjectID]
	for _, o := range objects {
		if t.cancel.Requested() {
			return nil
		}
		k := key{culprit: t.CulpritRoute(t.Routes.Of(o))}
		if _, isCode := t.source.Code(o); !isCode {
			k.callback = t.CallbackOf(o).Title
		}
		group, _ := table.At(k)
		*group = append(*group, o)
	}
	for _, group := range table.Groups {
		groups = append(groups, *group)
	}
	return groups
}
