package findings

// Whatever was made in a frame leads to its window. So one function or object of a removed iframe keeps all of it alive.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
)

// heldFrame is a removed frame that a script keeps alive.
type heldFrame struct {
	hs.JSFrame
	// entry is the first of its objects on the path to it.
	entry hs.ObjectID
}

// findHeldFrames leaves out those that only the browser still has, which go by themselves.
func findHeldFrames(tracer *leaktrace.Tracer) (held []heldFrame) {
	g, forest := tracer.Reader.Graph, tracer.Rooted()
	js := g.Capabilities().JavaScript
	if js == nil {
		return nil
	}
	isScripts := func(h route.Hop) bool {
		return !js.JavaScriptRole(h.Target).IsHosts() && !g.Runtime().IsPart(hs.Root, h.Target) || tracer.StepTo(h.Target).Link.App
	}
	for _, frame := range js.RemovedFrames() {
		if !forest.IsProgram(frame.Document) {
			continue
		}
		hops := forest.HopsTo(frame.Document)
		first := slices.IndexFunc(hops, func(h route.Hop) bool { return js.DocumentOf(h.Target) == frame.Document })
		if first >= 0 && slices.ContainsFunc(hops[:first+1], isScripts) {
			held = append(held, heldFrame{JSFrame: frame, entry: hops[first].Target})
		}
	}
	return held
}

// detachedFrames is the detector.
func (d jsDetectors) detachedFrames(h *Heap) error {
	keepers := map[hs.ObjectID][]hs.ObjectID{}
	entries, left := d.g.NewSet(), d.g.NewSet()
	for _, frame := range findHeldFrames(h.tracer) {
		keepers[frame.entry] = append([]hs.ObjectID{d.recordOf(h, frame.entry)}, frame.Hubs...)
		entries.Add(frame.entry)
		if frame.WasLeft {
			left.Add(frame.entry)
		}
	}
	for _, c := range h.Clusters(entries.All(), func(entry hs.ObjectID) int64 { return h.Retaining(keepers[entry]).Bytes }) {
		found := h.newDraft(c)
		found.isLeak = true
		for _, entry := range c.Objects {
			found.keepers = append(found.keepers, keepers[entry]...)
		}
		found.describe = func() {
			story := wording.TellFrame(h.tracer, found.worst, left.Has(found.worst))
			found.Message = wording.CountFrames(found.Count, left.Has(found.worst)) + " still in memory, kept through " + story.OfFrame(found.Count)
			found.Advice = story.FrameAdvice()
			h.blame(found, story)
		}
	}
	return nil
}

// recordOf is the outermost of the browser's objects that are there only to keep o, as those of a listener are, or else o.
func (d jsDetectors) recordOf(h *Heap, o hs.ObjectID) hs.ObjectID {
	for above := h.Tree.Dominator(o); d.JavaScriptRole(above) == hs.JSNative; above = h.Tree.Dominator(o) {
		if h.Tree.Retained(above) > h.Tree.Retained(o)+d.g.Bytes(above) {
			break
		}
		o = above
	}
	return o
}

// tellOfFrames adds to each growth the removed frames that hang from its objects.
func (p *pipeline) tellOfFrames() {
	frames := findHeldFrames(p.tracer)
	if len(frames) == 0 {
		return
	}
	for _, d := range p.drafts {
		objects := p.tracer.Reader.Graph.NewSet(d.Select.Objects...)
		kept := slices.DeleteFunc(slices.Clone(frames), func(frame heldFrame) bool {
			return !slices.ContainsFunc(p.tracer.Rooted().HopsTo(frame.entry), func(h route.Hop) bool { return objects.Has(h.Target) })
		})
		if len(kept) == 0 || d.mistake != nil {
			continue
		}
		d.Message += ". That keeps " + wording.CountFrames(int64(len(kept)), kept[0].WasLeft) + " in memory"
		if story := wording.TellFrame(p.tracer, kept[0].entry, kept[0].WasLeft); story.Trace.CulpritStep().Hop == d.trace.CulpritStep().Hop {
			d.Advice = story.FrameAdvice()
		}
	}
}
