package flutter

import hs "github.com/heapsh/heapsh/heapsnapshot"

// CreationOf is where a widget, or that of a State, was constructed. Only a build that tracks widget
// creation knows, as a debug build does by default. The URL is cut if it is long.
func (h *Heap) CreationOf(o hs.ObjectID) (url string, line int, isTracked bool) {
	if h.is(o, state) {
		o = h.Get(o, "_widget")
	}
	location := h.Get(o, "_location")
	number, hasLine := h.Integer(location, "line")
	url = h.Text(location, "file")
	return url, int(number), hasLine && url != ""
}
