package leaktrace

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// culpritRoute is the route of the object that the culprit of a route leads to. All
// nodes of a list have the same, whichever end they are reached from.
func (t *Tracer) culpritRoute(id route.ID) route.ID {
	for {
		parent := t.Routes.Route(id).Parent
		if parent <= route.Garbage || t.Routes.Route(id).Kind().IsRoot() || !t.IsPlumbing(t.Routes.Route(parent).Example) {
			return id
		}
		id = parent
	}
}

// AreAlike reports whether two objects of one class have the same place in a structure:
// they have one route, or are nodes of one list.
func (t *Tracer) AreAlike(a, b hs.ObjectID) bool {
	x, y := t.Routes.Of(a), t.Routes.Of(b)
	if x == y {
		return true
	}
	isNode := t.g.Class(a).Kind == hs.KindOther && t.Routes.Route(x).Kind() != hs.LinkCaptured
	_, isCode := t.source.Code(a)
	return isNode && (!isCode || t.Routes.Route(x).Parent == t.Routes.Route(y).Parent)
}

// ByCulprit splits objects until one reference, and one function of the program, is behind all of a group.
func (t *Tracer) ByCulprit(objects []hs.ObjectID) (groups [][]hs.ObjectID) {
	type key struct {
		culprit  route.ID
		callback string
	}
	var table holder.Table[key, []hs.ObjectID]
	for _, o := range objects {
		if t.cancel.Requested() {
			return nil
		}
		k := key{culprit: t.culpritRoute(t.Routes.Of(o))}
		if _, isCode := t.source.Code(o); !isCode {
			k.callback = t.CallbackOf(o)
		}
		group, _ := table.At(k)
		*group = append(*group, o)
	}
	for _, group := range table.Groups {
		groups = append(groups, *group)
	}
	return groups
}
