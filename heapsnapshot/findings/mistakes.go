package findings

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// draftMistakes makes findings of the holds on ended objects, of piles, and of the
// memory that the snapshot does not count.
func (h *Heap) draftMistakes(options Options) error {
	unowned, err := h.tracer.Estimate(h.Ctx)
	if err != nil {
		return err
	}
	for _, m := range h.tracer.Mistakes {
		anySize := (m.IsGrave || m.IsNotable || m.IsSetApart()) && !options.MinIsFirm
		if (!m.IsDoubtful || m.IsNotable) && (anySize || m.Bytes+m.EstimatedBytes >= options.MinBytes) {
			h.draftMistake(m)
		}
	}
	for _, u := range unowned {
		if u.Bytes >= h.MinBytes {
			h.draftUnowned(u)
		}
	}
	if !h.Graph.Info().NoValues && slices.ContainsFunc(unowned, func(u *leaktrace.Unowned) bool { return slices.Contains(u.Shares, 0) }) {
		h.skipped = append(h.skipped, Skipped{Kind: cause.KindImages, Reason: "the snapshot lacks the width and height of images"})
	}
	return nil
}

func (h *Heap) draftMistake(m *leaktrace.Mistake) {
	path := m.Path(len(m.Objects) > 1)
	h.drafts = append(h.drafts, &draft{
		Finding: Finding{
			Kind: m.Kind, Bytes: m.Bytes, EstimatedBytes: m.EstimatedBytes, Count: int64(len(m.Objects)),
			Message: m.Message, Advice: m.Remedy, Culprit: m.Culprit, Subject: m.Subject, Library: m.Library,
			Path: path, Holder: path.String(), Select: newSelector(h.Graph, m.Objects), Excuse: excuseFor(m),
		},
		worst: m.Objects[0], mistake: m, trace: m.Trace, digests: m.Digests, isSetApart: m.IsSetApart(),
	})
}

// excuseFor is "" unless one snapshot cannot tell the mistake from a healthy program.
func excuseFor(m *leaktrace.Mistake) string {
	switch {
	case m.IsDoubtful:
		return "their arguments differ or are unknown, so the user may have gone that deep; leaks tells whether they multiply"
	case len(m.Timers) > 0:
		return "the timer is due within a minute; leaks tells whether it is started again and again"
	}
	return ""
}

// chargeDoubtful takes from a pile that may be meant the bytes that other findings count.
func (h *Heap) chargeDoubtful() {
	drafts := map[*leaktrace.Mistake]*draft{}
	for _, d := range h.drafts {
		if d.mistake != nil && d.mistake.IsDoubtful {
			drafts[d.mistake] = d
		}
	}
	for o := range h.tracer.InDoubt().All() {
		position, _ := h.Tree.Span(o)
		if d := drafts[h.tracer.MistakeOf(o)]; d != nil && h.claimed.Has(hs.ObjectID(position)) {
			d.Bytes -= h.Graph.Bytes(o)
		}
	}
}

func (h *Heap) draftUnowned(u *leaktrace.Unowned) {
	h.detector = Detector{Kind: u.Kind}
	d := h.newDraft(h.Retaining(u.Handles))
	d.EstimatedBytes = u.Bytes
	d.describe = func() {
		trace := h.tracer.Trace(d.worst)
		h.blame(d, trace)
		d.Message = u.Message(trace)
		d.Advice = u.Advice(trace)
		d.isSetApart = u.IsSetApart(trace)
	}
}
