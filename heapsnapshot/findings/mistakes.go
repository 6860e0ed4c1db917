package findings

import (
	"cmp"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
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
		if (!m.IsSuspected || m.IsNotable) && (anySize || m.Bytes+m.EstimatedBytes >= options.MinBytes) {
			d := h.addMistake(m)
			d.Excuse = cmp.Or(d.Excuse, excuseFor(m))
		}
	}
	for _, u := range unowned {
		// Images of unknown size are worth showing where the program itself collects them.
		const several = 3
		isHoard := u.Bytes == 0 && len(u.Handles) >= several && !options.MinIsFirm && h.tracer.Trace(u.Handles[0]).IsOwnCulprit()
		if u.Bytes >= h.MinBytes || isHoard {
			h.draftUnowned(u)
		}
	}
	if !h.Graph.Info().NoValues && slices.ContainsFunc(unowned, func(u *leaktrace.Unowned) bool { return slices.Contains(u.Shares, 0) }) {
		h.skipped = append(h.skipped, Skipped{Kind: cause.KindImages, Reason: "the snapshot lacks the width and height of images"})
	}
	return nil
}

// excuseFor is "" unless one snapshot cannot tell the mistake from a healthy program.
func excuseFor(m *leaktrace.Mistake) string {
	switch {
	case m.OrphanClass != "" && m.IsGrave:
		return ""
	case m.OrphanClass != "":
		return wording.ExcuseOfOrphans
	case m.IsSuspected:
		return wording.ExcuseOfPile
	case len(m.Timers) > 0:
		return wording.ExcuseOfTimer
	}
	return ""
}

// chargeSuspected takes from a pile that may be meant the bytes that other findings count.
func (h *Heap) chargeSuspected() {
	drafts := map[*leaktrace.Mistake]*draft{}
	for _, d := range h.drafts {
		if d.mistake != nil && d.mistake.IsSuspected && d.Excuse != "" {
			drafts[d.mistake] = d
		}
	}
	for o := range h.tracer.RetainedBySuspected().All() {
		position, _ := h.Tree.Span(o)
		if d := drafts[h.tracer.MistakeOf(o)]; d != nil && h.claimed.Has(position) {
			d.Bytes -= h.Graph.Bytes(o)
		}
	}
	h.drafts = slices.DeleteFunc(h.drafts, func(d *draft) bool { return drafts[d.mistake] != nil && d.mistake.OrphanClass != "" && d.Bytes == 0 })
}

func (h *Heap) draftUnowned(u *leaktrace.Unowned) {
	h.detector = Detector{Kind: u.Kind}
	d := h.newDraft(h.Retaining(u.Handles))
	d.EstimatedBytes = u.Bytes
	d.isLeak = true
	if u.Bytes == 0 {
		d.Excuse = wording.ExcuseOfUnknownSize
	}
	d.describe = func() {
		story := h.storyOf(d, d.worst)
		h.blame(d, story)
		d.Message, d.Advice = story.Unowned(u)
		d.isSetApart = u.IsSetApart(story.Trace)
	}
}
