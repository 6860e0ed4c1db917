package findings

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// KindGrowth is the kind of leak that has more at every step.
const KindGrowth = growth.KindGrowth

// The least bytes of a leak, unless the user sets them: of steady growth that involves
// nothing of the program's own, and of uneven growth.
const (
	QuietBytes = growth.QuietBytes
	LateBytes  = growth.LateBytes
)

// LeakResults is the findings of a series. Their objects are in its last snapshot.
type LeakResults struct {
	*Results
	// SameRun is false if the snapshots are not of one run, so that only growth can be found.
	SameRun bool
	// Doubts is what is wrong with the series.
	Doubts []growth.Doubt
	// Uncounted names the program's large collections whose entries the snapshots do not
	// list. They have not outgrown their storage, but may have grown within it.
	Uncounted []string
}

// FindLeaks looks at two or more snapshots, in the order in which they were taken.
func FindLeaks(ctx context.Context, readers []paths.Reader, options Options) (*LeakResults, error) {
	series, err := growth.NewSeries(ctx, readers, options.MinBytes, options.MinIsFirm)
	if err != nil {
		return nil, err
	}
	defer series.Close()
	p := &pipeline{tracer: series.Last().Tracer, holders: series.Last()}
	for _, course := range series.Mistakes() {
		if course.Bytes+course.EstimatedBytes < options.MinBytes {
			continue
		}
		d := p.addMistake(course.Mistake)
		d.Kind = course.Kind
		d.Series = course.Steps
		if course.WillExpire {
			d.Excuse = wording.ExcuseOfTimerInSeries
		}
	}
	upkeep, err := reach.Upkeep(ctx, p.tracer.Reader.Graph)
	if err != nil {
		return nil, err
	}
	for _, g := range series.Growths() {
		if g.Bytes+g.EstimatedBytes >= options.MinBytes {
			p.addGrowth(g, upkeep)
		}
	}
	if err := p.addIdleIsolates(ctx, series.Tracers(), options.MinBytes); err != nil {
		return nil, err
	}
	p.foldAppendages()
	p.tellOfFrames()
	p.sign()

	leaks := &LeakResults{SameRun: series.IsOneRun(), Doubts: series.Doubts()}
	for _, trace := range series.Uncounted() {
		leaks.Uncounted = append(leaks.Uncounted, wording.Tell(p.tracer, trace, nil).Culprit())
	}
	if leaks.Results, err = p.conclude(ctx, options, series.Below); err != nil {
		return nil, err
	}
	leaks.Skipped = skippedInSeries(readers, leaks.SameRun)
	return leaks, nil
}

func (p *pipeline) addGrowth(g *growth.Growth, upkeep hs.Upkeep) {
	d := &draft{
		Finding: Finding{Kind: g.Kind, Count: int64(len(g.Objects)), Bytes: g.Bytes, EstimatedBytes: g.EstimatedBytes, Series: g.Steps, Lengths: g.Lengths},
		holders: g.Holders, digests: p.holders.Digests(g.Holders[0]), isLeak: true, maySetUp: g.Kind != KindGrowth, isSetApart: g.IsSetApart,
	}
	if g.Trace.Rule.IsHoldersFault {
		d.digests = p.tracer.DigestsOfHolder(g.Trace)
	}
	d.Select = Selector{
		Objects: g.Objects, Holder: leakPrefix + "-" + p.holders.DigestFor(g.Holders[0]),
		Survivors: g.Selection == growth.Survivors, Added: g.Selection == growth.Added,
	}
	d.tell(wording.Tell(p.tracer, g.Trace, g.Objects), g.Trace.Object, true)
	d.Message, d.Advice = d.story.Growth(g)
	if g.IsTree {
		d.blameOther(wording.WidgetTree)
	} else if g.View != hs.None {
		d.blameOther(wording.Tell(p.tracer, p.tracer.TraceWaste(g.View), g.Objects).Culprit())
	}
	kind := p.tracer.Reader.Graph.Class(g.Heaviest).Kind
	d.onlyLengthens = g.Manner != growth.Multiplies && g.Selection == growth.All && (kind == hs.KindString || kind == hs.KindBytes)
	if p.isBrowsersHold(d) && p.isBrowsers(g.Heaviest) {
		d.setApart(browsersAdvice)
	}
	if upkeep.Renderer.Has(g.Heaviest) {
		d.adviseOnRenderer(g.Steps[len(g.Steps)-1].Bytes)
	}
	if g.IsInUse {
		d.Excuse = wording.ExcuseOfUse
		d.maySetUp = false
	}
	p.drafts = append(p.drafts, d)
}
