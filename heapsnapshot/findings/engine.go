package findings

// Every page has its code and the browser's own objects, and a Flutter app also its renderer's memory
// and its fonts. They are nobody's mistake, and larger than most leaks.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Above these the app has had a hand in it. DevTools with a trace loaded has 64 MiB for its renderer, and 11 MiB of code.
const (
	usualRendererBytes = 256 << 20
	usualBytes         = 32 << 20
)

// wasmPageBytes is the least by which the renderer's memory grows.
const wasmPageBytes = 64 << 10

// setEngineApart is for a draft that has been put into words. spans is its territory.
func (h *Heap) setEngineApart(d *draft, spans []span) {
	js := h.Graph.Capabilities().JavaScript
	if js == nil || d.Kind != kindGiant && d.Kind != kindAccumulation {
		return
	}
	upkeep, err := reach.Upkeep(h.Ctx, h.Graph)
	if err != nil {
		return // Only a cancellation makes it fail.
	}
	isRenderer := !slices.ContainsFunc(d.Select.Objects, func(o hs.ObjectID) bool { return !upkeep.Renderer.Has(o) })
	switch {
	case isRenderer:
		d.adviseOnRenderer(d.Bytes)
	case d.Bytes > usualBytes:
	case h.isBelowAny(upkeep.Fonts, d.worst):
		d.setApart("These are the fonts that Flutter's engine has loaded. They stay until the page is closed.")
	case d.Kind != kindAccumulation:
	case h.isBrowsersHold(d) && h.isMostly(spans, h.isBrowsers):
		d.setApart(browsersAdvice)
	case !d.trace.Rule.KnowsFix && h.isCode(js, d.worst, spans):
		h.blame(d, h.storyOfWaste(d)) // No one of its classes is at fault.
		d.setApart("This is the program's code, and what V8 keeps to run it.")
	}
}

// adviseOnRenderer is for a draft about the renderer's memory, which has so many bytes.
func (d *draft) adviseOnRenderer(bytes int64) {
	if bytes <= usualRendererBytes && !d.gainsPagesAtEveryStep() {
		d.setApart("This is the memory of Flutter's renderer, which every app has.")
		return
	}
	d.Advice = "This is the renderer's memory, which never shrinks. It grows with the images and pictures that are alive at one time: " +
		"dispose each ui.Image and Picture that you make, and decode images at the size that you show (cacheWidth)."
}

// gainsPagesAtEveryStep is all that a series shows of leaked images. A rise that stops is the app reaching its usual size.
func (d *draft) gainsPagesAtEveryStep() bool {
	for i := 1; i < len(d.Series); i++ {
		if d.Series[i].Bytes-d.Series[i-1].Bytes < wasmPageBytes {
			return false
		}
	}
	return len(d.Series) > 0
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

// isCode reports whether an accumulation is one of V8's tables for a module of WebAssembly, or mostly compiled
// code, shapes and classes. A collection of such things is the program's doing, as a cache of templates is.
func (h *Heap) isCode(js hs.JSObjects, top hs.ObjectID, spans []span) bool {
	switch class := h.Graph.Class(top); {
	case js.IsOfWasmModule(top), class.Origin == hs.OriginRuntime && js.IsOfWasmModule(h.Tree.Dominator(top)):
		return true
	case class.Origin == hs.OriginRuntime && js.Definitions().Has(top):
		return true
	case class.Kind.IsCollection():
		return false
	}
	definitions := js.Definitions()
	return h.isMostly(spans, func(o hs.ObjectID) bool { return h.Graph.Class(o).Origin == hs.OriginMetadata || definitions.Has(o) })
}

const browsersAdvice = "The browser keeps this for itself, as it does styles and layout. It grows and shrinks with the page."

// isBrowsers reports whether o is one of the browser's objects that no script can see, as it can a PerformanceMark.
func (p *pipeline) isBrowsers(o hs.ObjectID) bool {
	js := p.tracer.Reader.Graph.Capabilities().JavaScript
	return js != nil && js.IsBrowsersOwn(o)
}

// isBrowsersHold reports whether a draft is about such objects, and neither a rule nor the program has a part in it.
func (p *pipeline) isBrowsersHold(d *draft) bool {
	isPrograms := func(s leaktrace.Step) bool { return s.Author != author.SDK }
	return p.isBrowsers(d.trace.Object) && !d.trace.Rule.KnowsFix && d.Subject == "" && !slices.ContainsFunc(d.trace.Steps, isPrograms)
}

// isMostly reports whether the objects that pass a test have more than half the bytes of some spans.
func (h *Heap) isMostly(spans []span, test func(hs.ObjectID) bool) bool {
	var all, passed int64
	for _, s := range spans {
		for position := int(s.from); position < int(s.to); position++ {
			o, _ := h.Tree.At(position)
			all += h.Graph.Bytes(o)
			if test(o) {
				passed += h.Graph.Bytes(o)
			}
		}
	}
	return passed > all/2
}
