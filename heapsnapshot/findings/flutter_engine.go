package findings

// Every Flutter web app has its renderer's memory, its fonts and its code, and they are larger than most leaks.

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Above these the app has had a hand in it. DevTools with a trace loaded has 64 MiB for its renderer, and 11 MiB of code.
const (
	usualRendererBytes = 256 << 20
	usualBytes         = 32 << 20
)

// setEngineApart is for a draft that has been put into words. spans is its territory.
func (h *Heap) setEngineApart(d *draft, spans []span) {
	if !h.Graph.Info().FlutterWeb || d.Kind != kindGiant && d.Kind != kindAccumulation {
		return
	}
	upkeep, err := reach.Upkeep(h.Ctx, h.Graph)
	if err != nil {
		return // Only a cancellation makes it fail.
	}
	isRenderer := !slices.ContainsFunc(d.Select.Objects, func(o hs.ObjectID) bool { return !upkeep.Renderer.Has(o) })
	switch {
	case isRenderer && d.Bytes > usualRendererBytes:
		d.Advice = "This is the renderer's memory, which never shrinks. It grows with the images and pictures that are alive at one time: " +
			"dispose each ui.Image and Picture that you make, and decode images at the size that you show (cacheWidth)."
	case isRenderer:
		d.setApart("This is the memory of Flutter's renderer, which every app has.")
	case d.Bytes > usualBytes:
	case h.isBelowAny(upkeep.Fonts, d.worst):
		d.setApart("These are the fonts that Flutter's engine has loaded. They stay until the page is closed.")
	case d.Kind == kindAccumulation && !d.trace.Rule.KnowsFix && h.isCode(d.worst, spans):
		d.setApart("This is the program's code, and what V8 keeps to run it.")
	}
}

func (d *draft) setApart(advice string) {
	d.isSetApart = true
	d.Advice = advice
}

// isBelowAny reports whether o is one of some objects, or is retained by one.
func (h *Heap) isBelowAny(tops hs.Set, o hs.ObjectID) bool {
	for ; o != hs.None; o = h.Tree.Dominator(o) {
		if tops.Has(o) {
			return true
		}
	}
	return false
}

// isCode reports whether an accumulation is one of V8's tables for a module of WebAssembly, or mostly compiled code and shapes.
func (h *Heap) isCode(top hs.ObjectID, spans []span) bool {
	isOfModule := func(o hs.ObjectID) bool { return strings.HasPrefix(h.Graph.Class(o).Name, "system / Wasm") }
	if isOfModule(top) || h.Graph.Class(top).Origin == hs.OriginRuntime && isOfModule(h.Tree.Dominator(top)) {
		return true
	}
	var all, code int64
	for _, s := range spans {
		for position := int(s.from); position < int(s.to); position++ {
			o, _ := h.Tree.At(position)
			all += h.Graph.Bytes(o)
			if h.Graph.Class(o).Origin == hs.OriginMetadata {
				code += h.Graph.Bytes(o)
			}
		}
	}
	return code > all/2
}
