// Package flutter has what heapsh knows of Flutter that is too much for a rule: the tree of
// Elements, piles of routes and overlay entries, and the pixels behind images. It knows the
// framework's classes by their lifecycles in rules/builtin/flutter.yaml.
package flutter

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// The ids of the lifecycles that this package goes by.
const (
	state        = "state"
	element      = "element"
	renderObject = "render-object"
	overlayEntry = "overlay-entry"
	image        = "image"
)

// Heap reads the framework's objects in one snapshot.
type Heap struct {
	*dartmodel.Heap
	g     *hs.Graph
	rules *rules.Heap
}

// New looks at the objects of a Dart program, which need not have the framework.
func New(dart *dartmodel.Heap) *Heap {
	return &Heap{Heap: dart, g: dart.Graph, rules: rules.Of(dart.Graph)}
}

// lifecycleOf is the id of a class's lifecycle, or "".
func (h *Heap) lifecycleOf(class hs.ClassID) string {
	if rule := h.rules.Lifecycles()[class]; rule != nil {
		return rule.ID
	}
	return ""
}

func (h *Heap) is(o hs.ObjectID, lifecycle string) bool {
	return h.lifecycleOf(h.g.ClassID(o)) == lifecycle
}

// WidgetOf reports whether o is an Element, and gives the widget that it shows. A
// defunct Element has none.
func (h *Heap) WidgetOf(o hs.ObjectID) (widget hs.ObjectID, isElement bool) {
	if !h.is(o, element) || h.g.Class(h.Get(o, "_lifecycleState")).Name != "_ElementLifecycle" {
		return hs.None, false
	}
	return h.Get(o, "_widget"), true
}

// IsRenderObject reports whether o is a node of the render tree.
func (h *Heap) IsRenderObject(o hs.ObjectID) bool { return h.is(o, renderObject) }

// CreationStack is where a ui.Image was made, innermost first. Only a debug build keeps that.
func (h *Heap) CreationStack(o hs.ObjectID) []hs.Code {
	if h.Layout == nil {
		return nil
	}
	return h.Layout.Frames(h.Get(o, "_debugStack"))
}
