package apptest

import hs "github.com/heapsh/heapsh/heapsnapshot"

// Navigator is a mounted Navigator with its Overlay.
type Navigator struct {
	app                     *App
	state, overlay, element hs.ObjectID
	history, entries        []hs.ObjectID
}

// Navigator mounts one without routes.
func (a *App) Navigator() *Navigator {
	n := &Navigator{app: a}
	widget := a.In(Framework, "Navigator", WidgetBytes)
	outer := a.Mount(a.Root, widget)
	n.state = a.In(Framework, "NavigatorState", StateBytes, F("_widget", widget), F("_element", outer), F("_history", a.List()), F("_overlayKey", widget))
	a.Set(outer, "_state", n.state)

	widget = a.In(Framework, "Overlay", WidgetBytes)
	n.element = a.Mount(outer, widget)
	n.overlay = a.In(Framework, "OverlayState", StateBytes, F("_widget", widget), F("_element", n.element), F("_entries", a.List()))
	a.Set(n.element, "_state", n.overlay)
	return n
}

// Insert adds an OverlayEntry, and returns it with the Element that shows it.
func (n *Navigator) Insert(builder hs.ObjectID) (entry, element hs.ObjectID) {
	a := n.app
	entry = a.In(Framework, "OverlayEntry", 48, F("builder", builder), F("_overlay", n.overlay), F("_maintainState", a.Bool(true)), F("_disposedByOwner", a.Bool(false)))
	n.entries = append(n.entries, entry)
	a.Set(n.overlay, "_entries", a.List(n.entries...))
	return entry, a.Mount(n.element, a.In(Framework, "_OverlayEntryWidget", WidgetBytes, F("entry", entry)))
}

// Push adds a route of some class that shows a page, and returns the page's Element.
func (n *Navigator) Push(class string, page hs.ObjectID) hs.ObjectID {
	a := n.app
	entry, element := n.Insert(a.Null)
	route := a.In(Framework, class, 128, F("_navigator", n.state), F("_popCompleter", a.Null), F("_overlayEntries", a.List(entry)))
	n.history = append(n.history, a.In(Framework, "_RouteEntry", 48, F("route", route)))
	a.Set(n.state, "_history", a.List(n.history...))
	return a.Mount(element, page)
}

// WrapHistory puts the list of routes into a notifier, as newer versions do. Call it after the last Push.
func (n *Navigator) WrapHistory() {
	a := n.app
	a.Set(n.state, "_history", a.In(Framework, "_History", 32, F("_value", a.List(n.history...))))
}
