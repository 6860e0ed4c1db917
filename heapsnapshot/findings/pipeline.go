package findings

import (
	"cmp"
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
)

// pipeline turns the drafts about one snapshot into results. Suspects and leaks differ only
// in where their drafts come from. Both then sign, rank, accept and locate them here.
type pipeline struct {
	tracer *leaktrace.Tracer
	drafts []*draft
	// holders is set if the drafts are those of leaks.
	holders *growth.Holders
}

// draft is a finding that has no signature and no rank yet.
type draft struct {
	Finding
	// trace is what it is blamed by, and story the words for that. Garbage has neither.
	trace *leaktrace.Trace
	story *wording.Story
	// hasOtherCulprit says that its culprit is not that of the trace.
	hasOtherCulprit bool
	// A draft is about a mistake, or about the objects at some holders.
	mistake *leaktrace.Mistake
	holders []growth.Holder

	digests leaktrace.Digests
	// isLeak says that it is about objects that stay, and not about a wasteful form of data.
	isLeak bool
	// maySetUp says that the objects may have been made once, to stay.
	maySetUp bool
	// onlyLengthens says that they are strings or buffers which do not multiply.
	onlyLengthens bool
	// lead is the finding that it is folded into.
	lead                   *draft
	isSetApart, isAccepted bool

	detection
}

// newMistakeDraft has a mistake's figures, which are the same in suspects and in leaks.
func newMistakeDraft(g *hs.Graph, m *leaktrace.Mistake) *draft {
	return &draft{
		Finding: Finding{Kind: m.Kind, Count: int64(len(m.Objects)), Bytes: m.Bytes, EstimatedBytes: m.EstimatedBytes, Select: newSelector(g, m.Objects)},
		trace:   m.Trace, mistake: m, digests: m.Digests, isLeak: true, isSetApart: m.IsSetApart(),
	}
}

// addMistake adds the draft of a mistake, with its words.
func (p *pipeline) addMistake(m *leaktrace.Mistake) *draft {
	d := newMistakeDraft(p.tracer.Reader.Graph, m)
	d.tell(wording.TellMistake(p.tracer, m), m.Object, d.Count > 1)
	d.Message, d.Advice = d.story.Mistake(m)
	p.drafts = append(p.drafts, d)
	return d
}

// tell fills in who is at fault, and the path to o. A general path leaves out indices and keys.
func (d *draft) tell(story *wording.Story, o hs.ObjectID, general bool) {
	d.story = story
	d.trace = story.Trace
	d.Culprit = story.Culprit()
	d.Excuse = cmp.Or(d.Excuse, story.Excuse())
	d.Rule = d.trace.Rule.ID
	d.Subject = d.trace.Subject
	d.Library = d.trace.Library
	d.Path = story.Path(o, general)
	d.Holder = d.Path.String()
}

// blameOther names another culprit than the trace's.
func (d *draft) blameOther(culprit string) {
	d.Culprit = culprit
	d.hasOtherCulprit = true
}

// conclude takes drafts that are signed. below yields some objects and all that they keep.
func (p *pipeline) conclude(ctx context.Context, options Options, below func([]hs.ObjectID) iter.Seq[hs.ObjectID]) (*Results, error) {
	slices.SortStableFunc(p.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.tier(), b.tier()), cmp.Compare(b.urgency(), a.urgency()))
	})
	if err := p.accept(ctx, options.Accept); err != nil {
		return nil, err
	}
	results := &Results{Findings: []Finding{}, Framework: []Finding{}, Accepted: []Finding{}}
	p.adviseOnBuffers(below)
	p.locate(ctx, options, results)
	for _, d := range p.drafts {
		if d.story != nil {
			d.Allocated = p.tracer.Reader.Allocated(d.foundAt(), below(d.foundAt()))
		}
		if d.maySetUp && !d.isSetApart {
			d.Advice = wording.OrAccept(d.Kind, d.Signature, d.Advice)
		}
		if d.lead != nil {
			d.FoldedInto = d.lead.Signature
		}
		d.traits = p.traitsOf(d)
		list := &results.Findings
		switch lead := cmp.Or(d.lead, d); {
		case d.isAccepted || lead.isAccepted:
			list = &results.Accepted
		case lead.isSetApart:
			list = &results.Framework
		default:
			d.Fails = lead.Excuse == ""
		}
		*list = append(*list, d.Finding)
	}
	return results, ctx.Err()
}

// tier ranks before size does: nothing that a healthy program has goes above a mistake.
func (d *draft) tier() int {
	switch {
	case d.lead != nil:
		return 2
	case d.Excuse != "":
		return 1
	}
	return 0
}

// urgency is the weight, except that ways to make objects smaller come last. A string or a buffer
// that is longer each time may just be the latest value of something in use, so it counts a quarter.
func (d *draft) urgency() int64 {
	switch {
	case d.IsSlimming():
		return 0
	case d.onlyLengthens:
		return d.Weight() / 4
	}
	return d.Weight()
}
