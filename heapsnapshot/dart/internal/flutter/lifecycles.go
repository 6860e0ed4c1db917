package flutter

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// lifecycle says how to tell whether objects of one family of classes are in use.
type lifecycle struct {
	// fields is what a class must have to belong to the family.
	fields []string
	// library, if set, is how the name of its library must end, where fields say too little.
	library string
	kind    life.Kind
	// ended and needed may be nil. Either must be proof: when in doubt, both are false.
	ended, needed func(h *Heap, o hs.ObjectID) bool
	// detached may be nil. It is the most that can be said where ended has no proof.
	detached func(h *Heap, o hs.ObjectID) bool
}

const kindDisposed = "disposed-object"

// lifecycles is searched in order, so a subclass stands before its superclass.
var lifecycles = []*lifecycle{
	state,
	binding,
	element,
	route,
	overlayEntry,
	image,
	renderObject,
	animationController,
	{
		fields: []string{"_activity", "isScrollingNotifier"},
		kind:   life.Kind{Noun: "ScrollPosition", Verb: "disposed"},
		ended:  nullField("_activity"),
	},
	{
		fields: []string{"_refCount", "_engineLayer", "_debugDisposed"},
		kind:   life.Kind{Noun: "Layer", Verb: "disposed"},
		ended:  trueField("_debugDisposed"),
	},
	notifier,
}

var state = &lifecycle{
	fields: []string{"_widget", "_element"},
	kind: life.Kind{
		Finding: "unmounted-state", Noun: "State", Verb: "disposed", Weight: life.Grave, Cleanup: "dispose()", Ending: "the State is disposed",
		Reruns: "build(), didUpdateWidget() and didChangeDependencies()",
	},
	ended: func(h *Heap, o hs.ObjectID) bool {
		// If dispose() throws, the State keeps its Element, which is defunct by then.
		if element := h.get(o, "_element"); element != hs.None {
			return h.isDefunct(element)
		}
		// One that has never been mounted has no widget yet.
		return h.isNull(o, "_element") && !h.isNull(o, "_widget")
	},
	needed: func(h *Heap, o hs.ObjectID) bool { return h.isActive(h.get(o, "_element")) },
}

// The binding has a _lifecycleState too, so it stands before element.
var binding = &lifecycle{
	fields: []string{"_transientCallbacks", "_persistentCallbacks"},
	kind:   life.Kind{Noun: "binding"},
	needed: func(*Heap, hs.ObjectID) bool { return true },
}

var element = &lifecycle{
	fields: []string{"_lifecycleState"},
	kind: life.Kind{
		Finding: "unmounted-element", Noun: "BuildContext", Verb: "unmounted", Weight: life.Grave, IsFaceless: true, IsTreeNode: true,
		Ending: "its widget leaves the tree", Burden: "One BuildContext can keep its whole page.",
	},
	ended:  (*Heap).isDefunct,
	needed: (*Heap).isActive,
}

var route = &lifecycle{
	fields: []string{"_navigator", "_popCompleter"},
	kind:   life.Kind{Finding: kindDisposed, Noun: "Route", Verb: "disposed", Weight: life.Major},
	// A route that waits to be pushed has no navigator either.
	ended: func(h *Heap, o hs.ObjectID) bool {
		wasDisposed := h.IsCompleted(h.get(o, "_disposeCompleter")) || h.IsCompleted(h.get(o, "_transitionCompleter"))
		return wasDisposed && h.isNull(o, "_navigator")
	},
	needed: func(h *Heap, o hs.ObjectID) bool { return h.get(o, "_navigator") != hs.None },
}

// An entry without an overlay may just as well wait to be inserted.
var overlayEntry = &lifecycle{
	fields: []string{"builder", "_overlay", "_maintainState"},
	kind:   life.Kind{Noun: "OverlayEntry", Verb: "disposed"},
	ended:  trueField("_disposedByOwner"),
}

var image = &lifecycle{
	fields:  []string{"_image", "_disposed"},
	library: "ui",
	kind:    life.Kind{Noun: "Image", Verb: "disposed"},
	ended:   trueField("_disposed"),
}

// Without asserts, _debugDisposed is always false, and nothing else is proof.
var renderObject = &lifecycle{
	fields: []string{"parentData", "_needsLayout", "_owner"},
	kind:   life.Kind{Finding: kindDisposed, Noun: "RenderObject", Verb: "disposed", Weight: life.Major, Cleanup: "detach()"},
	ended:  trueField("_debugDisposed"),
	needed: func(h *Heap, o hs.ObjectID) bool { return h.get(o, "_owner") != hs.None },
	// One that has constraints has been laid out, and so was attached once.
	detached: func(h *Heap, o hs.ObjectID) bool { return h.isNull(o, "_owner") && h.get(o, "_constraints") != hs.None },
}

var animationController = &lifecycle{
	fields: []string{"_ticker", "_simulation", "_lastElapsedDuration"},
	kind:   life.Kind{Noun: "AnimationController", Verb: "disposed"},
	ended:  nullField("_ticker"),
}

// notifier is ChangeNotifier, and with it focus nodes and most controllers.
var notifier = &lifecycle{
	fields: []string{"_listeners", "_notificationCallStackDepth"},
	kind:   life.Kind{Finding: kindDisposed, Noun: "ChangeNotifier", Verb: "disposed", Weight: life.Major, Cleanup: "dispose()"},
	ended:  trueField("_debugDisposed"),
}

func nullField(name string) func(*Heap, hs.ObjectID) bool {
	return func(h *Heap, o hs.ObjectID) bool { return h.isNull(o, name) }
}

func trueField(name string) func(*Heap, hs.ObjectID) bool {
	return func(h *Heap, o hs.ObjectID) bool { return h.IsTrue(o, name) }
}

// phase is the name of an Element's _ElementLifecycle, or "".
func (h *Heap) phase(element hs.ObjectID) string {
	value := h.get(element, "_lifecycleState")
	switch {
	case h.g.Class(value).Name != "_ElementLifecycle":
		return ""
	case !h.g.Info().NoValues:
		return h.text(value, "_name")
	case h.isNull(element, "_widget"):
		// An export of DevTools has no text, but unmounting also clears the widget.
		return "defunct"
	}
	return "active"
}

func (h *Heap) isDefunct(element hs.ObjectID) bool {
	phase := h.phase(element)
	return phase == "defunct" || phase == "failed"
}

func (h *Heap) isActive(element hs.ObjectID) bool { return h.phase(element) == "active" }

// LifeKinds is life.Source.LifeKinds for the framework's classes.
func (h *Heap) LifeKinds() []*life.Kind {
	byRow := map[*lifecycle]*life.Kind{}
	for _, row := range lifecycles {
		kind := row.kind
		kind.StateOf = func(o hs.ObjectID) life.State {
			switch {
			case row.ended != nil && row.ended(h, o):
				return life.Ended
			case row.needed != nil && row.needed(h, o):
				return life.Needed
			}
			return life.Unknown
		}
		if row.detached != nil {
			kind.IsDetached = func(o hs.ObjectID) bool { return row.detached(h, o) }
		}
		byRow[row] = &kind
	}
	kinds := make([]*life.Kind, len(h.rows))
	for class, row := range h.rows {
		kinds[class] = byRow[row]
	}
	return kinds
}

// WidgetOf reports whether o is an Element, and gives the widget that it shows. A
// defunct Element has none.
func (h *Heap) WidgetOf(o hs.ObjectID) (widget hs.ObjectID, isElement bool) {
	if !h.is(o, element) || h.phase(o) == "" {
		return hs.None, false
	}
	return h.get(o, "_widget"), true
}
