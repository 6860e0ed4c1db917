package flutter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// registry is a field in which the framework keeps what a program registers.
type registry struct {
	field string
	// beside is another field of the same class, where the name alone says too little.
	beside string
	// mixin declares the field, where the class of its object says less.
	mixin string
	noun  string
	// undo is the call that takes it out again, with %s for the callback.
	undo string
	// advice stands in for undo where there is no such call.
	advice string
}

// registries is searched in order.
var registries = []registry{
	{field: "_observers", beside: "_buildOwner", mixin: "WidgetsBinding", noun: "observer", undo: "WidgetsBinding.instance.removeObserver(this)"},
	{
		field: "_persistentCallbacks", mixin: "SchedulerBinding", noun: "frame callback",
		advice: "A persistent frame callback can never be removed. Add one for the whole app, or use a Ticker and dispose it.",
	},
	{
		field: "_postFrameCallbacks", mixin: "SchedulerBinding", noun: "post-frame callback",
		advice: "A post-frame callback stays until the next frame. If it adds itself again, stop doing so once its owner is disposed.",
	},
	{field: "_transientCallbacks", mixin: "SchedulerBinding", noun: "frame callback", undo: "SchedulerBinding.instance.cancelFrameCallbackWithId(id)"},
	{field: "_timingsCallbacks", mixin: "SchedulerBinding", noun: "timings callback", undo: "SchedulerBinding.instance.removeTimingsCallback(%s)"},
	{field: "_globalRoutes", noun: "pointer route", undo: "pointerRouter.removeGlobalRoute(%s)"},
	{field: "_handlers", beside: "_pressedKeys", noun: "key handler", undo: "HardwareKeyboard.instance.removeHandler(%s)"},
	{field: "_listeners", beside: "_keysPressed", noun: "key listener", undo: "RawKeyboard.instance.removeListener(%s)"},
	{field: "_listeners", beside: "_highlightMode", noun: "listener", undo: "FocusManager.instance.removeHighlightModeListener(%s)"},
	{field: "_listeners", beside: "_currentImage", noun: "image listener", undo: "removeListener on the ImageStream"},
	{field: "_listeners", beside: "_notificationCallStackDepth", noun: "listener", undo: "removeListener(%s)"},
	{field: "_listeners", beside: "_statusListeners", noun: "listener", undo: "removeListener(%s)"},
	{field: "_statusListeners", noun: "status listener", undo: "removeStatusListener(%s)"},
	{field: "_systemFontsCallbacks", noun: "listener", undo: "systemFonts.removeListener(%s)"},
	{
		field: "_snackBars", noun: "SnackBar",
		advice: "A SnackBar waits in a queue until those before it have gone, and holds its action. Call clearSnackBars() on the ScaffoldMessenger before you show another, and when its page goes.",
	},
	{field: "_materialBanners", noun: "MaterialBanner", undo: "clearMaterialBanners() on the ScaffoldMessenger"},
	{field: "_willPopCallbacks", noun: "callback", undo: "removeScopedWillPopCallback(%s)"},
}

// routeObserver has no other field, so it goes by what its _listeners is.
var routeObserver = registry{field: "_listeners", noun: "route subscriber", undo: "unsubscribe(this) on the RouteObserver"}

// Recognize is cause.Source.Recognize for the framework's registrations.
func (h *Heap) Recognize(c *cause.Case) (cause.Cause, bool) {
	if found, ok := h.recognizeTicker(c); ok {
		return found, true
	}
	if found, ok := h.recognizeChannel(c); ok {
		return found, true
	}
	step := c.Steps[c.Culprit]
	row, ok := h.registryAt(step)
	if !ok {
		return cause.Cause{}, false
	}
	found := cause.Cause{Noun: row.noun, Fix: cmp.Or(row.advice, undoAdvice(row, c))}
	if adder := h.adderOf(c); adder != "" && row.advice == "" {
		found.Remark = "of " + adder + " objects"
		found.Fix = "Each " + adder + " adds one. Make it once and not in build(), and dispose it when it is done with."
	}
	if row.mixin != "" {
		found.Culprit = row.mixin + "." + row.field
	}
	return found, true
}

// adderOf is the framework's class whose method is registered, if no callback of the program is.
func (h *Heap) adderOf(c *cause.Case) string {
	closure := c.Find(func(o hs.ObjectID) bool { return h.receiver(o) != hs.None })
	code, _ := h.Code(closure)
	// A State of the framework's is nothing that the program makes or disposes.
	if c.Callback != nil || c.Ended != nil || !code.IsMethod || h.rows[h.g.ClassID(h.receiver(closure))] != nil {
		return ""
	}
	return code.Class
}

// recognizeChannel finds the handler of a platform channel, which the engine holds.
func (h *Heap) recognizeChannel(c *cause.Case) (cause.Cause, bool) {
	for _, step := range c.Suspect() {
		code, _ := h.Code(step.Target)
		if strings.HasSuffix(code.Class, "Channel") && (code.Member == "setMethodCallHandler" || code.Member == "setMessageHandler") {
			return cause.Cause{
				ID: "channel", Culprit: "the handler of a " + code.Class, Noun: "channel handler",
				Fix: "Call " + code.Member + "(null) on the " + code.Class + " " + c.When + ".",
			}, true
		}
	}
	return cause.Cause{}, false
}

func (h *Heap) registryAt(step cause.Step) (registry, bool) {
	if step.Link.Kind != hs.LinkField {
		return registry{}, false
	}
	class := h.g.Class(step.Owner)
	for _, row := range registries {
		if row.field == step.Link.Name && (row.beside == "" || h.HasFields(class, row.beside)) {
			return row, true
		}
	}
	isObserver := step.Link.Name == routeObserver.field && strings.Contains(h.g.Runtime().Title(step.Target), "RouteAware")
	return routeObserver, isObserver
}

func undoAdvice(row registry, c *cause.Case) string {
	switch {
	case !strings.Contains(row.undo, "%s"):
		return fmt.Sprintf("Call %s %s.", row.undo, c.When)
	case c.Callback == nil:
		return fmt.Sprintf("Dispose what added each %s, or call %s, %s.", row.noun, fmt.Sprintf(row.undo, "…"), c.When)
	case c.Callback.IsMethod:
		return fmt.Sprintf("Call %s %s.", fmt.Sprintf(row.undo, c.Callback.Member), c.When)
	}
	// An equal closure that is written out again would remove nothing.
	return fmt.Sprintf("Keep the closure that %s adds in a field, and call %s with it %s.", c.Maker(), fmt.Sprintf(row.undo, "…"), c.When)
}

// recognizeTicker finds a Ticker that the scheduler holds. Whatever that leads to,
// the mistake is that it still runs.
func (h *Heap) recognizeTicker(c *cause.Case) (cause.Cause, bool) {
	scheduled := slices.IndexFunc(c.Steps, func(s cause.Step) bool { return s.Link.Name == "_transientCallbacks" })
	if scheduled < 0 {
		return cause.Cause{}, false
	}
	entry := slices.IndexFunc(c.Steps[scheduled:], func(s cause.Step) bool { return h.get(s.Target, "callback") != hs.None })
	if entry < 0 {
		return cause.Cause{}, false
	}
	ticker := h.receiver(h.get(c.Steps[scheduled+entry].Target, "callback"))
	onTick := h.get(ticker, "_onTick")
	switch {
	case onTick == hs.None:
		return cause.Cause{}, false
	case h.is(h.receiver(onTick), animationController):
		return cause.Cause{
			ID: "animation", Culprit: "the Ticker of a running AnimationController", Noun: "running AnimationController",
			Fix: "Dispose the AnimationController " + c.When + ". While it runs, the scheduler holds it and its listeners.",
		}, true
	}
	return cause.Cause{ID: "ticker", Culprit: "a running Ticker", Noun: "running Ticker", Fix: "Dispose the Ticker " + c.When + "."}, true
}

// receiver is the object that a tear-off was torn from, or None.
func (h *Heap) receiver(closure hs.ObjectID) hs.ObjectID {
	for m := range h.g.Members(closure) {
		if m.Kind == hs.LinkCaptured && m.Name == "this" {
			return m.Ref.Target()
		}
	}
	return hs.None
}
