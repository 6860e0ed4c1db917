package findings

// This file looks for an earlier finding at any size.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// search has the snapshots of a run, in which earlier findings are looked for.
type search struct {
	ctx         context.Context
	options     Options
	results     *Results
	run         run
	snapshots   []*searched
	first, last *searched
	// smallSuspects is the findings at the lowest threshold, once they are needed.
	smallSuspects *Results
}

// searched is one snapshot of a search. Its pipeline has no drafts.
type searched struct {
	pipeline
	// held remembers objectsOf, by signature.
	held map[string][]hs.ObjectID
}

func newSearch(ctx context.Context, readers []paths.Reader, options Options, results *Results) (_ *search, err error) {
	s := &search{ctx: ctx, options: options, results: results}
	if s.run, err = readRun(ctx, readers); err != nil {
		return nil, err
	}
	for _, r := range readers {
		p := &searched{held: map[string][]hs.ObjectID{}}
		if p.tracer, err = leaktrace.New(ctx, r); err == nil {
			s.snapshots = append(s.snapshots, p)
			p.holders, err = growth.NewHolders(ctx, p.tracer)
		}
		if err != nil {
			s.close()
			return nil, err
		}
	}
	s.first = s.snapshots[0]
	s.last = s.snapshots[len(readers)-1]
	return s, nil
}

func (s *search) close() {
	for _, p := range s.snapshots {
		p.tracer.Close()
	}
}

func (s *search) isSeries() bool { return len(s.snapshots) > 1 }

func formOf(earlier Earlier) Form {
	switch {
	case parseStored(earlier.Signature).prefix != leakPrefix:
		return FormWaste
	case earlier.Witness == nil:
		return FormHeld
	}
	return earlier.Witness.Form
}

// findRemnant is what is left of a finding, or nil.
func (s *search) findRemnant(earlier Earlier) (*Finding, error) {
	form := formOf(earlier)
	if form == FormWaste || form == FormHeld {
		if small, err := s.findSmallSuspect(earlier); small != nil || err != nil || form == FormWaste {
			return small, err
		}
	}
	if m := s.last.mistakeFor(earlier); m != nil {
		return s.tellMistake(m, earlier)
	}
	objects := s.last.objectsOf(earlier)
	if len(objects) == 0 {
		return nil, nil
	}
	hasGrown, err := s.hasGrown(earlier)
	if err != nil || form != FormHeld && !hasGrown {
		return nil, err
	}
	return s.tellHolder(objects, earlier)
}

func (s *search) findSmallSuspect(earlier Earlier) (_ *Finding, err error) {
	if s.isSeries() {
		return nil, nil
	}
	if s.smallSuspects == nil {
		options := s.options
		options.MinBytes = LowestMinBytes
		options.Accept = nil
		if s.smallSuspects, err = Find(s.ctx, s.last.tracer.Reader, options); err != nil {
			return nil, err
		}
	}
	for _, f := range slices.Concat(s.smallSuspects.Findings, s.smallSuspects.Framework) {
		if hasSignature(&f, earlier) || hasAlias(&f, earlier) {
			f.Select.MinBytes = LowestMinBytes
			return &f, nil
		}
	}
	return nil, nil
}

// mistakeFor is the one that answers to an earlier finding, or nil. A mistake's Short is shared by
// those with other roots, and one of these that is a finding of its own is not the one.
func (p *searched) mistakeFor(earlier Earlier) *draft {
	wanted := parseStored(earlier.Signature).digest
	mistakes := p.signedMistakes(map[string]int{})
	for _, isSame := range []func(*draft) bool{
		func(d *draft) bool { return d.Signature == earlier.Signature },
		func(d *draft) bool { return slices.Contains(p.currentDigests(d), wanted) },
	} {
		if i := slices.IndexFunc(mistakes, isSame); i >= 0 {
			return mistakes[i]
		}
	}
	return nil
}

// objectsOf is what a snapshot has at the holder of an earlier finding, of the type that had leaked. A
// digest covers all that the culprit holds, and so also the collection that stays when the leak is mended.
func (p *searched) objectsOf(earlier Earlier) []hs.ObjectID {
	if earlier.Witness == nil {
		return nil
	}
	if objects, isKnown := p.held[earlier.Signature]; isKnown {
		return objects
	}
	w := earlier.Witness
	wanted := []string{parseStored(earlier.Signature).digest, w.Holder}
	objects := p.holders.Select(func(holder growth.Holder) bool {
		example := p.tracer.Routes.Route(holder.Route).Example
		if p.tracer.Reader.BareTitle(example) != w.Title {
			return false
		}
		if digests := p.holders.Digests(holder); slices.Contains(wanted, digests.Short) || slices.Contains(wanted, digests.Long) {
			return true
		}
		if !w.goesByVia() {
			return false
		}
		_, via := p.lastNamed(p.tracer.Trace(example).Steps)
		return via == w.Via
	})
	objects = slices.DeleteFunc(objects, func(o hs.ObjectID) bool { return p.tracer.Reader.BareTitle(o) != w.Title })
	p.held[earlier.Signature] = objects
	return objects
}

// hasGrown reports whether the holder of an earlier finding has more in the last snapshot than in the first.
func (s *search) hasGrown(earlier Earlier) (bool, error) {
	before, after := s.first.objectsOf(earlier), s.last.objectsOf(earlier)
	if len(after) > len(before) {
		return true, nil
	}
	if formOf(earlier) != FormLarger {
		return false, nil
	}
	from, err := s.first.total(s.ctx, before)
	if err != nil {
		return false, err
	}
	to, err := s.last.total(s.ctx, after)
	return to.Bytes > from.Bytes || s.last.lengthOf(after) > s.first.lengthOf(before), err
}

// total is the number of some objects, and what they retain.
func (p *searched) total(ctx context.Context, objects []hs.ObjectID) (hs.Total, error) {
	total := hs.Total{Count: int64(len(objects))}
	tree, err := dominator.Of(ctx, p.tracer.Reader.Graph)
	if err != nil {
		return total, err
	}
	for _, share := range tree.Shares(objects) {
		total.Bytes += share
	}
	return total, nil
}

func (p *searched) lengthOf(objects []hs.ObjectID) (sum int64) {
	for _, o := range objects {
		length, _ := p.tracer.Reader.Graph.Runtime().Length(o)
		sum += length
	}
	return sum
}

func (s *search) tellMistake(signed *draft, earlier Earlier) (*Finding, error) {
	p := &pipeline{tracer: s.last.tracer}
	d := p.addMistake(signed.mistake)
	d.Signature = signed.Signature
	if len(signed.mistake.Timers) > 0 {
		d.Excuse = excuseFor(signed.mistake)
	}
	if s.isSeries() {
		for _, at := range s.snapshots {
			var step hs.Total
			if m := at.mistakeFor(earlier); m != nil {
				step = hs.Total{Count: m.Count, Bytes: m.Bytes}
			}
			d.Series = append(d.Series, step)
		}
		d.Kind = kindInSeries(d.Series)
	}
	return s.finish(p)
}

func (s *search) tellHolder(objects []hs.ObjectID, earlier Earlier) (*Finding, error) {
	tracer := s.last.tracer
	g := tracer.Reader.Graph
	d := &draft{Finding: Finding{Kind: earlier.Kind, Signature: earlier.Signature, Select: newSelector(g, objects)}, isLeak: true}
	for _, at := range s.snapshots {
		step, err := at.total(s.ctx, at.objectsOf(earlier))
		if err != nil {
			return nil, err
		}
		d.Count = step.Count
		d.Bytes = step.Bytes
		if s.isSeries() {
			d.Series = append(d.Series, step)
			d.Lengths = append(d.Lengths, at.lengthOf(at.objectsOf(earlier)))
		}
	}
	if formOf(earlier) != FormLarger || len(slices.Compact(slices.Clone(d.Lengths))) == 1 {
		d.Lengths = nil
	}
	d.Select.Holder = leakPrefix + "-" + cmp.Or(earlier.Witness.Holder, parseStored(earlier.Signature).digest)
	trace := tracer.Trace(objects[0])
	if formOf(earlier) == FormLarger {
		trace = tracer.TraceWaste(objects[0])
	}
	d.tell(wording.Tell(tracer, trace, objects), objects[0], len(objects) > 1)
	d.Message = fmt.Sprintf("The holder still has %s", words.Count(d.Count, tracer.Reader.BareTitle(objects[0])+" object"))
	d.Advice = d.story.Advice()
	if s.isSeries() {
		d.Kind = kindInSeries(d.Series)
	}
	return s.finish(&pipeline{tracer: tracer, drafts: []*draft{d}})
}

func kindInSeries(steps []hs.Total) string {
	for i := 1; i < len(steps); i++ {
		if cmp.Or(cmp.Compare(steps[i].Count, steps[i-1].Count), cmp.Compare(steps[i].Bytes, steps[i-1].Bytes)) <= 0 {
			return growth.KindSurvivor
		}
	}
	return KindGrowth
}

// finish takes the one draft of a pipeline through what all findings go through.
func (s *search) finish(p *pipeline) (*Finding, error) {
	options := s.options
	options.Accept = nil
	p.drafts[0].isSetApart = false
	results, err := p.conclude(s.ctx, options, slices.Values[[]hs.ObjectID])
	if err != nil {
		return nil, err
	}
	return &results.Findings[0], nil
}
