// Package knowledge answers what a leak trace asks about a heap: what is only plumbing, and what
// a path through it means. Most answers come from the rules. The files dart*.go and javascript.go
// have the recognisers that are too much for a rule, and package flutter has the widget tree.
package knowledge

import (
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/flutter"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Heap is what is known of one graph. It is safe for concurrent use.
type Heap struct {
	hs.Program
	g     *hs.Graph
	rules *rules.Heap
	// dart and flutter are nil unless the heap has Dart's objects, and js unless it has JavaScript's.
	dart    *dartmodel.Heap
	flutter *flutter.Heap
	js      hs.JSObjects
	// recognizers is by the name under which a rule's code calls them.
	recognizers map[string]recognizer
	// statics names the objects that a static variable holds.
	statics func() map[hs.ObjectID]Name
}

// UsualCacheBytes is how much memory outside the heap a framework may keep in a healthy program. Flutter's image cache holds this much by default.
const UsualCacheBytes = 100 << 20

type recognizer func(*cause.Case) (cause.Cause, bool)

var index = hs.NewIndex(func(_ context.Context, g *hs.Graph) (*Heap, error) {
	h := &Heap{Program: g.Runtime().Program(), g: g, rules: rules.Of(g), dart: dartmodel.Of(g), js: g.Capabilities().JavaScript}
	h.statics = sync.OnceValue(h.findStatics)
	if h.dart != nil {
		h.flutter = flutter.New(h.dart)
	}
	// A file's language keeps its rules from heaps without the model.
	dart, js := dartCauses{h.dart}, jsCauses{h.js}
	h.recognizers = map[string]recognizer{
		"finalizer-token": dart.finalizerToken, "nested-zones": dart.nestedZones, "unread-messages": dart.unreadMessages,
		"queued-events": dart.queuedEvents, "http-connection": dart.httpClient, "subscription": h.subscription,
		"future-callback": dart.waitingCallback, "open-port": dart.openPort,
		"promise-callback": js.reaction, "document-nodes": js.nodes,
		"isolate-entry": dart.isolateEntry,
	}
	return h, nil
})

// Of is what is known of a graph.
func Of(g *hs.Graph) *Heap {
	return index.Must(g)
}

// Plumbing says what a class is to the programmer.
func (h *Heap) Plumbing(id hs.ClassID) cause.Plumbing {
	switch class := &h.g.Classes()[id]; {
	case class.Origin == hs.OriginApp && !class.Kind.IsCollection() && !h.rules.IsPlumbing(id):
		return cause.NoPlumbing
	case h.dart != nil && h.dart.RoleOf(id) == hs.DartRecord, h.js != nil && class.Name == "Object":
		return cause.Anonymous
	}
	return cause.Wrapper
}

// Piles finds the subtrees that a framework keeps needed until it is told to drop them, so that
// no object in them ever ends.
func (h *Heap) Piles(lives life.Sets, authors *author.Table) []cause.Pile {
	if h.flutter == nil || lives.Needed.First() == hs.None {
		return nil
	}
	piles := h.flutter.Piles(lives, authors)
	for i := range piles {
		h.adviseByManager(&piles[i])
	}
	return piles
}

// adviseByManager gives a pile of a router's pages the advice of that router's rule.
func (h *Heap) adviseByManager(pile *cause.Pile) {
	title := h.g.Runtime().Title
	for _, rule := range h.rules.Rules() {
		if rule.Navigator != nil && h.rules.Fits(rule.Navigator, pile.Manager) {
			blanks := rules.Blanks{Kept: title(pile.Subject), Maker: title(pile.Pusher), Class: title(pile.Manager), Object: pile.Manager}
			pile.Rule = rule.ID
			pile.Fix = h.rules.Fill(rule.Fix, blanks, title)
			return
		}
	}
}

// OpenFix is the advice of o's lifecycle for when nobody ends such objects, or "".
func (h *Heap) OpenFix(o hs.ObjectID) string {
	title := h.g.Runtime().Title
	return h.rules.Fill(life.LifecycleOf(h.g, o).OpenFix, rules.Blanks{Kept: title(o), Class: title(o), Object: o}, title)
}

// WhenToUndo is where the code of a closure is to undo its registrations, if a rule says so.
func (h *Heap) WhenToUndo(closure hs.ObjectID) string {
	if rule := h.rules.CleanupOf(closure); rule != nil {
		return rule.When
	}
	return ""
}

// HasWidgets reports whether WidgetOf can succeed.
func (h *Heap) HasWidgets() bool { return h.flutter != nil }

// WidgetOf reports whether o is a node of a widget tree, and gives its widget if it still has one.
func (h *Heap) WidgetOf(o hs.ObjectID) (widget hs.ObjectID, isElement bool) {
	if h.flutter == nil {
		return hs.None, false
	}
	return h.flutter.WidgetOf(o)
}

// IsWidget reports whether the objects of a class describe a part of a user interface.
func (h *Heap) IsWidget(class hs.ClassID, authors *author.Table) bool {
	return h.flutter != nil && h.flutter.IsWidget(class, authors)
}

// IsRenderObject reports whether o is a node of a render tree.
func (h *Heap) IsRenderObject(o hs.ObjectID) bool {
	return h.flutter != nil && h.flutter.IsRenderObject(o)
}

// CreationStack is where an object was made, innermost first. Few objects remember that.
func (h *Heap) CreationStack(o hs.ObjectID) []hs.Code {
	if h.flutter == nil {
		return nil
	}
	return h.flutter.CreationStack(o)
}

// Estimates lists the memory that some objects own and that the snapshot does not count.
func (h *Heap) Estimates(ctx context.Context, among hs.Set) ([]cause.Estimate, error) {
	if h.dart == nil {
		return nil, nil
	}
	estimates, err := h.flutter.Pixels(ctx, among)
	if err != nil || h.dart.Layout == nil {
		return estimates, err
	}
	err = h.dart.Layout.NativeMemory(ctx, among, func(o hs.ObjectID, bytes int64) {
		if among.Has(o) && bytes > 0 {
			estimates = append(estimates, cause.Estimate{Kind: cause.KindNative, Handles: []hs.ObjectID{o}, Bytes: bytes})
		}
	})
	return estimates, err
}

// CopyAdvice says how to let go of what o pins. It is "" unless o is a view that may show only a small part of that.
func (h *Heap) CopyAdvice(o hs.ObjectID) string {
	g := h.g
	if h.dart != nil && h.dart.Layout != nil && h.dart.Is(o, hs.DartView) && h.dart.Omissions().Integers == "" {
		if buffer, shown := h.dart.Layout.View(o); shown <= g.Bytes(buffer)/2 {
			return "A view keeps its whole buffer. Copy the bytes out with sublist."
		}
	}
	if h.js != nil && h.js.JavaScriptRole(o) == hs.JSSlice {
		if whole, isMeasured := h.js.SliceOf(o); !isMeasured || g.Value(o).Int <= g.Value(whole).Int/2 {
			return "A slice keeps the whole string that it was cut from. Copy what you keep, as structuredClone does."
		}
	}
	return ""
}
