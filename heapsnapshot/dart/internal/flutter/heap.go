// Package flutter knows what the classes of the Flutter framework mean.
//
// A profile build has no class hierarchy, so a class is known by the private fields
// that it has or inherits. The tables are lifecycles, registries and wrappers: to
// teach heapsh another class, add a row.
package flutter

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// Dart is what this package needs to know about the language.
type Dart interface {
	IsNull(o hs.ObjectID) bool
	// Integer is the value of o, if it is an integer that the file reveals.
	Integer(o hs.ObjectID) (int64, bool)
	IsTrue(o hs.ObjectID, field string) bool
	HasFields(class *hs.Class, names ...string) bool
	IsCompleted(completer hs.ObjectID) bool
	Code(o hs.ObjectID) (cause.Code, bool)
}

// Heap reads the framework's objects in one snapshot.
type Heap struct {
	Dart
	g *hs.Graph
	// rows has the lifecycle of each class, or nil.
	rows []*lifecycle
}

// New sorts the classes of a heap.
func New(g *hs.Graph, dart Dart) *Heap {
	h := &Heap{Dart: dart, g: g, rows: make([]*lifecycle, len(g.Classes()))}
	for id := range g.Classes() {
		class := &g.Classes()[id]
		if class.Origin != hs.OriginApp && class.Library != engineLibrary {
			continue
		}
		i := slices.IndexFunc(lifecycles, func(row *lifecycle) bool {
			return strings.HasSuffix(strings.TrimSuffix(class.Library, ".dart"), row.library) && h.HasFields(class, row.fields...)
		})
		if i >= 0 {
			h.rows[id] = lifecycles[i]
		}
	}
	return h
}

const engineLibrary = "dart:ui"

// is reports whether a row of lifecycles is that of o's class.
func (h *Heap) is(o hs.ObjectID, row *lifecycle) bool { return h.rows[h.g.ClassID(o)] == row }

// get follows fields. It is None where one is missing or null.
func (h *Heap) get(o hs.ObjectID, fields ...string) hs.ObjectID {
	for _, field := range fields {
		o = h.g.Follow(o, field)
	}
	if h.IsNull(o) {
		return hs.None
	}
	return o
}

func (h *Heap) isNull(o hs.ObjectID, field string) bool { return h.IsNull(h.g.Follow(o, field)) }

// text is the string in a field, or "".
func (h *Heap) text(o hs.ObjectID, fields ...string) string {
	return h.g.Value(h.get(o, fields...)).Text
}

// elements lists what a list holds.
func (h *Heap) elements(list hs.ObjectID) (all []hs.ObjectID) {
	for m := range h.g.Members(list) {
		if m.Kind == hs.LinkElement && !h.IsNull(m.Ref.Target()) {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}
