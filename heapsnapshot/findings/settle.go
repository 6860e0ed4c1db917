package findings

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
)

// detection is what a draft of a detector needs until its bytes are settled.
type detection struct {
	// worst is the object that stands for the others. Garbage has none.
	worst hs.ObjectID
	// shown, if set, is the object whose path is shown in place of the worst one's.
	shown hs.ObjectID
	// entries is set for an accumulation of like objects. Once its bytes are settled it selects and counts
	// those, as leaks does, and retainers has the objects that it was found at.
	entries, retainers []hs.ObjectID
	// keepers, if set, retain its bytes in place of the objects that it selects.
	keepers []hs.ObjectID
	// describe, if set, puts it into words, once it is known which bytes are left to it.
	describe func()
	// summary, if describe sets it, gives the message once Heap.describing is done.
	summary func() string
	// accumulates and encodes are those of its Detector.
	accumulates, encodes bool
	// isKnownShape says that an accumulation is a chain, or a pile that the runtime recognises.
	isKnownShape bool
	// isOneEntry says that a giant object is a small part of a collection that is a finding too.
	isOneEntry bool
}

func (h *Heap) newDraft(c *Cluster) *draft {
	d := &draft{
		Finding:   Finding{Kind: h.detector.Kind, Bytes: c.Bytes, Count: c.Count, Select: newSelector(h.Graph, c.Objects)},
		isLeak:    h.detector.Accumulates || h.detector.Kind == kindAccumulation,
		detection: detection{worst: c.Largest, accumulates: h.detector.Accumulates, encodes: h.detector.Encodes},
	}
	h.drafts = append(h.drafts, d)
	return d
}

// blame fills in who is at fault for a draft, which has its advice. The story is of its worst object, or of one below it.
func (h *Heap) blame(d *draft, story *wording.Story) {
	d.tell(story, cmp.Or(d.shown, d.worst), d.Count > 1 || d.shown != hs.None)
	trace := story.Trace
	d.holders = []growth.Holder{{Route: h.tracer.Routes.Of(d.worst)}}
	d.digests = h.tracer.DigestsOf(d.holders[0].Route, hs.Code{})
	// A series knows a leak by its entries, and it must have the same signature there.
	if d.isLeak && trace.Shape == leaktrace.Flat {
		d.digests = h.tracer.DigestsOfEntry(trace.Object)
	}
	if d.isLeak && trace.Rule.IsHoldersFault {
		d.digests = h.tracer.DigestsOfHolder(trace)
	}
	d.isSetApart = trace.IsSetApart() && trace.IsSetApartWith(h.Graph.Class(h.heaviestBelow(d.worst)).Kind, d.Bytes)
	if d.isSetApart {
		d.Advice = story.ApartAdvice()
	}
}

// storyOf is that of o, which is one of many that a draft is about.
func (h *Heap) storyOf(d *draft, o hs.ObjectID) *wording.Story {
	return wording.Tell(h.tracer, h.tracer.Trace(o), d.Select.Objects)
}

// storyOfWaste is that of a draft's worst object, which is too large by itself.
func (h *Heap) storyOfWaste(d *draft) *wording.Story {
	return wording.Tell(h.tracer, h.tracer.TraceWaste(d.worst), d.Select.Objects)
}

// retainedBy yields all that some objects retain, each once.
func (h *Heap) retainedBy(objects []hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		for top := range h.Tree.Outermost(h.Graph.NewSet(objects...)) {
			from, to := h.Tree.Span(top)
			for position := from; position < to; position++ {
				if o, _ := h.Tree.At(position); !yield(o) {
					return
				}
			}
		}
	}
}

// claimExplained keeps the detectors' findings from counting what the mistakes do, and
// what the runtime looks after by itself.
func (h *Heap) claimExplained() {
	h.claimed = h.Tree.NewPositions()
	for o := range h.leaked.Union(h.tracer.Upkeep().Intersect(h.Program)).All() {
		position, _ := h.Tree.Span(o)
		h.claimed.Add(position)
	}
}

// settle counts each byte in one finding, the most specific, and puts the drafts into words.
func (h *Heap) settle() {
	h.orderBySpecificity()
	h.describing = &errgroup.Group{}
	h.describing.SetLimit(1)
	var kept, leads []*draft
	for d, spans := range h.withTerritories {
		if d.isSettled() {
			kept = append(kept, d)
			continue
		}
		whole, free := h.measure(spans)
		d.Bytes = min(d.Bytes, whole)
		isCovered := free < whole/5 || free < whole && min(d.Bytes, free)+d.EstimatedBytes < h.MinBytes
		if isCovered {
			d.lead = h.leadOf(d, leads)
			// An accumulation that is better explained adds nothing, and nor does the effect of a mistake.
			if d.lead == nil || d.lead.Kind == d.Kind || d.lead.accumulates && d.Kind == kindAccumulation {
				h.dropped = append(h.dropped, d)
				continue
			}
		} else {
			d.Bytes = min(d.Bytes, free)
			leads = append(leads, d)
		}
		if d.describe != nil {
			d.describe()
		} else {
			h.blame(d, h.storyOfWaste(d))
		}
		h.setEngineApart(d, spans)
		if !isCovered {
			h.claim(spans)
		}
		kept = append(kept, d)
	}
	_ = h.describing.Wait() // Its tasks have no errors.
	h.drafts = kept
	for _, d := range kept {
		if d.summary != nil {
			d.Message = d.summary()
		}
		d.retainers = d.Select.Objects
		if d.entries != nil {
			d.Select = newSelector(h.Graph, d.entries)
			d.Count = int64(len(d.entries))
		}
	}
}

// The stages in which drafts claim their bytes. Within one, they keep the order of the detectors.
const (
	stageSpecific = iota
	// Of nested piles, the outer one has the registration to undo.
	stagePile
	stageKnownShape
	stageWaste
	// Of nested accumulations, the inner one says more.
	stageAccumulation
	// Many giant objects are better told as the accumulation that they are.
	stageManyGiants
	stageSlimming
)

// rank is the stage of a draft, and its place within that.
func (d *draft) rank() []int64 {
	const many = 3
	switch {
	case d.IsSlimming():
		return []int64{stageSlimming, -d.Bytes}
	case d.Kind == kindGiant && (d.Count >= many || d.isOneEntry):
		return []int64{stageManyGiants}
	case d.isKnownShape:
		return []int64{stageKnownShape, d.Bytes}
	case d.Kind == kindAccumulation:
		return []int64{stageAccumulation, d.Bytes}
	case d.Kind == kindGiant, d.Kind == kindDuplicates, d.encodes && d.Count >= many:
		return []int64{stageWaste}
	case d.accumulates:
		return []int64{stagePile, -d.Bytes}
	}
	return []int64{stageSpecific}
}

func (h *Heap) orderBySpecificity() {
	collections := slices.DeleteFunc(slices.Clone(h.drafts), func(d *draft) bool {
		return d.Kind != kindAccumulation || !h.Graph.Class(d.worst).Kind.IsCollection()
	})
	for _, d := range h.drafts {
		d.isOneEntry = d.Kind == kindGiant && slices.ContainsFunc(collections, func(c *draft) bool {
			return d.Bytes < c.Bytes/3 && h.Tree.Dominates(c.worst, d.worst)
		})
	}
	slices.SortStableFunc(h.drafts, func(a, b *draft) int { return slices.Compare(a.rank(), b.rank()) })
}

// span is the positions [from, to) of the dominator tree.
type span struct{ from, to int32 }

// appendSpan joins a span to the last if they touch, as those of millions of siblings do.
func appendSpan(spans []span, from, to int) []span {
	next := span{int32(from), int32(to)}
	if last := len(spans) - 1; last >= 0 && spans[last].to == next.from {
		spans[last].to = next.to
		return spans
	}
	return bulk.Append(spans, next)
}

// withTerritories yields each draft with its territory, if it needs one, until the context
// ends. Another core works out that of the next meanwhile.
func (h *Heap) withTerritories(yield func(*draft, []span) bool) {
	begin := func(i int) func() []span {
		if i == len(h.drafts) || h.drafts[i].isSettled() {
			return func() []span { return nil }
		}
		d := h.drafts[i]
		territory := sync.OnceValue(func() []span { return h.territory(d) })
		go territory()
		return territory
	}
	next := begin(0)
	for i, d := range h.drafts {
		spans := next()
		if h.Ctx.Err() != nil {
			return
		}
		next = begin(i + 1)
		if !yield(d, spans) {
			return
		}
	}
}

// isSettled is true of a mistake and of garbage, whose bytes no other finding can have.
func (d *draft) isSettled() bool { return d.mistake != nil || d.Select.Dead }

// territory is what a finding is about: all that its objects retain or, if it wastes
// only a small part of that, the objects and their storage.
func (h *Heap) territory(d *draft) (spans []span) {
	var retained int64
	keepers := d.keepers
	if keepers == nil {
		keepers = d.Select.Objects
	}
	for from, to := range h.Tree.Spans(keepers) {
		if bytes := h.Tree.Bytes(from, to); bytes > 0 {
			spans = appendSpan(spans, from, to)
			retained += bytes
		}
	}
	if d.Bytes >= retained/2 {
		return spans
	}
	spans = spans[:0]
	add := func(o hs.ObjectID) {
		from, _ := h.Tree.Span(o)
		spans = appendSpan(spans, from, from+1)
	}
	for _, o := range d.Select.Objects {
		add(o)
		for child := range h.Tree.Children(o) {
			if h.IsPart(o, child) {
				add(child)
			}
		}
	}
	return spans
}

// measure is the bytes of some spans, and those of them that count in no finding yet.
func (h *Heap) measure(spans []span) (whole, free int64) {
	var taken int64
	for _, s := range spans {
		whole += h.Tree.Bytes(int(s.from), int(s.to))
		for from, to := range h.claimed.RunsBetween(int(s.from), int(s.to)) {
			taken += h.Tree.Bytes(from, to)
		}
	}
	return whole, whole - taken
}

func (h *Heap) claim(spans []span) {
	for _, s := range spans {
		h.claimed.AddRange(int(s.from), int(s.to))
	}
}

// leadOf is the largest finding with objects above or below the worst of d, or nil.
func (h *Heap) leadOf(d *draft, leads []*draft) (lead *draft) {
	// A lead can have millions of objects, and a set is quicker to ask than the tree.
	above := h.Graph.NewSet()
	for o := h.Tree.Dominator(d.worst); o != hs.None; o = h.Tree.Dominator(o) {
		above.Add(o)
	}
	overlaps := func(o hs.ObjectID) bool { return above.Has(o) || h.Tree.Dominates(d.worst, o) }
	for _, other := range leads {
		if (lead == nil || other.Bytes > lead.Bytes) && slices.ContainsFunc(other.Select.Objects, overlaps) {
			lead = other
		}
	}
	return lead
}
