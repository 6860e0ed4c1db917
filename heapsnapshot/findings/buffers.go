package findings

import (
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Data has all sorts of lengths. Large buffers of one length at one field were more likely
// made that large in advance, and then it may be their size that is wrong, and not their number.

const (
	leastOversized  = 64 << 10
	fewestOversized = 3
)

// adviseOnBuffers adds to the advice for a collection whose bytes are nearly all in such buffers. If it has only a few
// entries, each with a few of them, their field becomes the culprit. Signatures stay those of the collection.
func (p *pipeline) adviseOnBuffers(below func([]hs.ObjectID) iter.Seq[hs.ObjectID]) {
	g := p.tracer.Reader.Graph
	for _, d := range p.drafts {
		isCollection := d.isLeak && d.mistake == nil && d.trace != nil && d.trace.IsInCollection() && d.trace.Callback == nil
		if !isCollection || d.trace.Rule.KnowsFix || d.hasOtherCulprit || d.isSetApart || d.lead != nil {
			continue
		}
		buffers := equalBuffers(g, below(d.foundAt()), d.Bytes)
		if len(buffers) < fewestOversized {
			continue
		}
		trace := p.tracer.TraceWaste(buffers[0])
		isAtField := trace.IsOwnCulprit() && trace.CulpritTarget() == buffers[0] && trace.CulpritStep().Link.Kind == hs.LinkField
		isElsewhere := func(o hs.ObjectID) bool { return p.tracer.Routes.Of(o) != p.tracer.Routes.Of(buffers[0]) }
		if !isAtField || slices.ContainsFunc(buffers, isElsewhere) {
			continue
		}
		story := wording.Tell(p.tracer, trace, buffers)
		length, _ := g.Runtime().Length(buffers[0])
		what := words.Count(int64(len(buffers)), "buffer") + " of " + words.Bytes(length) + " each"
		entries, _ := g.Runtime().Length(d.trace.CulpritTarget())
		if int64(len(buffers)) < fewestOversized*entries || !isFewOfFew(g, trace.Steps[min(d.trace.Culprit, len(trace.Steps)):]) {
			d.Advice += " If the entries are meant to stay: nearly all of this is " + what + " in " + story.Culprit() + ", which could be smaller or shared."
			continue
		}
		d.Message += ": " + what
		d.Advice = "Make " + story.Culprit() + " only as large as it needs to be, or share one buffer. " +
			"If the entries of " + d.Culprit + " are not meant to stay, remove them too."
		d.tell(story, buffers[0], true)
	}
}

// equalBuffers is the large buffers among some objects, if they are of one size and have nine tenths of the bytes.
func equalBuffers(g *hs.Graph, objects iter.Seq[hs.ObjectID], bytes int64) (buffers []hs.ObjectID) {
	if bytes < fewestOversized*leastOversized {
		return nil
	}
	var others int64
	for o := range objects {
		if g.Class(o).Kind == hs.KindBytes && g.Bytes(o) >= leastOversized && (buffers == nil || g.Bytes(o) == g.Bytes(buffers[0])) {
			buffers = append(buffers, o)
		} else if others += g.Bytes(o); others > bytes/10 {
			return nil
		}
	}
	return buffers
}

// isFewOfFew reports whether a buffer lies in a collection within the entry of another, and all of those are short.
// A long one may well be what grows by mistake.
func isFewOfFew(g *hs.Graph, steps []leaktrace.Step) bool {
	collections := 0
	for _, step := range steps {
		if !step.IsEntry {
			continue
		}
		if length, certainty := g.Runtime().Length(step.Owner); certainty < hs.Estimated || length >= leastPile {
			return false
		}
		collections++
	}
	return collections > 1
}
