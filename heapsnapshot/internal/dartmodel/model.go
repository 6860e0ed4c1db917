// Package dartmodel reads the objects of a Dart program in the terms of its source, whatever
// compiled it. The rules, the recognisers and the detectors for Dart stand on it, and so know no decoder.
//
// A decoder gives fields their source names in the graph, lists subtypes through Graph.Subtypes and
// what collections hold through Graph.Members, and offers heapsnapshot.DartObjects for the rest.
// What only some heaps show is in heapsnapshot.DartLayout.
package dartmodel

import (
	"context"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var sdkRoles = map[string]hs.DartRole{
	"_Timer": hs.DartTimer, "_PendingEvents": hs.DartEventQueue, "_StreamImplEvents": hs.DartEventQueue,
	"StringBuffer": hs.DartStringBuffer, "_CopyingBytesBuilder": hs.DartBytesBuilder,
}

// Heap is the Dart objects of one graph. It is safe for concurrent use.
type Heap struct {
	hs.DartObjects
	// Layout is nil if the heap does not show it.
	Layout hs.DartLayout
	Graph  *hs.Graph

	roles []hs.DartRole
	// lineages maps a class to its Lineage.
	lineages sync.Map
}

var index = hs.NewIndex(func(_ context.Context, g *hs.Graph) (*Heap, error) {
	source := g.Capabilities().Dart
	if source == nil {
		return nil, nil
	}
	h := &Heap{DartObjects: source, Layout: g.Capabilities().DartLayout, Graph: g, roles: make([]hs.DartRole, len(g.Classes()))}
	for i, class := range g.Classes() {
		switch id := hs.ClassID(i); {
		case source.DartRole(id) != hs.DartOther || class.Origin != hs.OriginSDK:
			h.roles[id] = source.DartRole(id)
		case source.HasField(id, "_cancelFuture"):
			h.roles[id] = hs.DartSubscription
		default:
			h.roles[id] = sdkRoles[class.Name]
		}
	}
	return h, nil
})

// Of is the Dart objects of a graph, or nil if it has none.
func Of(g *hs.Graph) *Heap {
	return index.Must(g)
}

// RoleOf is the role of a class.
func (h *Heap) RoleOf(class hs.ClassID) hs.DartRole { return h.roles[class] }

// Is reports whether o has a role.
func (h *Heap) Is(o hs.ObjectID, role hs.DartRole) bool { return h.roles[h.Graph.ClassID(o)] == role }

// IsOfSDK reports whether o is of one of some classes of the SDK.
func (h *Heap) IsOfSDK(o hs.ObjectID, names ...string) bool {
	class := h.Graph.Class(o)
	return class.Origin == hs.OriginSDK && slices.Contains(names, class.Name)
}

// HasFields reports whether a class has all of some fields.
func (h *Heap) HasFields(class hs.ClassID, names ...string) bool {
	for _, name := range names {
		if !h.HasField(class, name) {
			return false
		}
	}
	return true
}

// Get follows fields. It is None where one is missing or null.
func (h *Heap) Get(o hs.ObjectID, fields ...string) hs.ObjectID {
	for _, field := range fields {
		o = h.Graph.Follow(o, field)
	}
	if h.Is(o, hs.DartNull) {
		return hs.None
	}
	return o
}

// Text is the string that some fields lead to, or "".
func (h *Heap) Text(o hs.ObjectID, fields ...string) string {
	return h.Literal(h.Get(o, fields...)).Text
}

// Integer is the integer that some fields lead to, if the snapshot reveals it.
func (h *Heap) Integer(o hs.ObjectID, fields ...string) (_ int64, isKnown bool) {
	value := h.Literal(h.Get(o, fields...))
	return value.Int, value.Type == hs.ValueInt
}

// IsTrue reports whether a field is known to be true.
func (h *Heap) IsTrue(o hs.ObjectID, field string) bool {
	value := h.Literal(h.Get(o, field))
	return value.Type == hs.ValueBool && value.Int != 0
}

// Elements lists what a list holds, without its nulls.
func (h *Heap) Elements(list hs.ObjectID) (all []hs.ObjectID) {
	for m := range h.Graph.Members(list) {
		if m.Kind == hs.LinkElement && !h.Is(m.Ref.Target(), hs.DartNull) {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}

// Captured lists the values of the variables that a closure holds.
func (h *Heap) Captured(closure hs.ObjectID) (all []hs.ObjectID) {
	for m := range h.Graph.Members(closure) {
		if m.Kind == hs.LinkCaptured {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}
