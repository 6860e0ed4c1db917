package findings

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/legacy"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// LookUpSuspect finds the objects of the suspect with a signature of any version, which
// was found with the given threshold. ok is false if there is no such finding.
func LookUpSuspect(ctx context.Context, r paths.Reader, signature string, minBytes int64) (_ Selector, ok bool, err error) {
	return lookUpSuspect(ctx, r, signature, minBytes, detectors(r.Graph))
}

func lookUpSuspect(ctx context.Context, r paths.Reader, signature string, minBytes int64, among []Detector) (_ Selector, ok bool, err error) {
	h, err := examine(ctx, r, Options{MinBytes: minBytes}, among)
	if err != nil {
		return Selector{}, false, err
	}
	defer h.close()
	if i := slices.IndexFunc(h.drafts, func(d *draft) bool { return d.Signature == signature }); i >= 0 {
		return h.drafts[i].Select, true, nil
	}
	wanted := parseStored(signature)
	// Other paths make other clusters, and a stored query must select the very objects that it did.
	if released := r.Graph.AsReleased(); released != r.Graph.Unredacted() && wanted.prefix != leakPrefix {
		former := r.Unredacted()
		former.Graph = released
		known := slices.DeleteFunc(detectors(released), func(d Detector) bool { return legacy.IsNewForV8(d.Kind) })
		if selector, ok, err := lookUpSuspect(ctx, former, signature, minBytes, known); ok || err != nil {
			return selector, ok, err
		}
	}
	drafts := slices.DeleteFunc(slices.Concat(h.drafts, h.dropped), func(d *draft) bool { return d.Select.Dead })
	objects, err := h.selectByVersion1(drafts, wanted)
	if err != nil || len(objects) > 0 {
		return Selector{Objects: objects}, true, err
	}
	version2, err := legacy.NewVersion2(ctx, h.tracer, nil)
	if err != nil {
		return Selector{}, false, err
	}
	defer version2.Close()
	switch d := h.findAlias(version2, drafts, wanted); {
	case d == nil:
		return Selector{}, false, nil
	case hasCurrentPrefix(d, wanted):
		return d.Select, true, nil
	default:
		return Selector{Objects: d.foundAt()}, true, nil
	}
}

// foundAt is the objects that earlier releases selected for a draft: an accumulation's holders, and not its entries.
func (d *draft) foundAt() []hs.ObjectID {
	if d.retainers != nil {
		return d.retainers
	}
	return d.Select.Objects
}

// selectByVersion1 is the objects for which the first release printed a signature. It told
// fewer holders apart, so they can lie in several of today's drafts, or beside them.
func (h *Heap) selectByVersion1(drafts []*draft, wanted stored) (objects []hs.ObjectID, err error) {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return d.Kind != wanted.prefix })
	if len(drafts) == 0 {
		return nil, nil
	}
	version1, err := legacy.NewVersion1(h.Ctx, h.Graph, false)
	if err != nil {
		return nil, err
	}
	defer version1.Close()
	isWanted := func(o hs.ObjectID) bool { return version1.Digest(o) == wanted.digest }
	for _, d := range drafts {
		if d.mistake != nil && slices.ContainsFunc(d.Select.Objects, isWanted) || d.mistake == nil && isWanted(d.worst) {
			objects = append(objects, d.foundAt()...)
		}
	}
	if scattered := h.topLevel().small; wanted.prefix == kindAccumulation && slices.ContainsFunc(objects, scattered.Has) {
		objects = slices.DeleteFunc(slices.Collect(scattered.All()), func(o hs.ObjectID) bool { return !isWanted(o) })
	}
	return objects, h.Ctx.Err()
}

// findAlias is the draft that answers to a signature of version 2 or 3 which is not its own,
// or nil. One that was printed with it goes before one that would have been under other rules.
func (p *pipeline) findAlias(version2 *legacy.Version2, drafts []*draft, wanted stored) *draft {
	has := func(digests ...string) bool { return slices.Contains(digests, wanted.digest) }
	var printed, possible []*draft
	for _, d := range drafts {
		isCurrent, isOld := hasCurrentPrefix(d, wanted), p.hasOldPrefix(d, wanted)
		switch {
		case d.trace == nil:
		case isCurrent && has(d.digests.Short, d.digests.Long),
			isOld && (p.holders != nil || d.Kind == wanted.prefix) && has(version2.Printed(p.forLegacy(d))...):
			printed = append(printed, d)
		case isCurrent && has(p.currentDigests(d)...), isOld && has(version2.Possible(p.forLegacy(d))...):
			possible = append(possible, d)
		}
	}
	if found := slices.Concat(printed, possible); len(found) >= wanted.number {
		return found[wanted.number-1]
	}
	return nil
}

// LookUpLeak is the objects of a snapshot at the holder that a leak's signature of any version stands for.
func LookUpLeak(ctx context.Context, r paths.Reader, signature string) (hs.Set, error) {
	g, wanted := r.Graph, parseStored(signature)
	if wanted.prefix != leakPrefix {
		return g.NewSet(), nil
	}
	tracer, err := leaktrace.New(ctx, r)
	if err != nil {
		return hs.Set{}, err
	}
	defer tracer.Close()
	p := &pipeline{tracer: tracer}
	mistakes := p.signedMistakes(map[string]int{})
	if i := slices.IndexFunc(mistakes, func(d *draft) bool { return d.Signature == signature }); i >= 0 {
		return g.NewSet(mistakes[i].Select.Objects...), nil
	}
	if isolates, err := idleIsolatesAt(ctx, tracer, wanted.digest); err != nil || len(isolates) > 0 {
		return g.NewSet(isolates...), err
	}
	if p.holders, err = growth.NewHolders(ctx, tracer); err != nil {
		return hs.Set{}, err
	}
	if objects := p.holders.At(wanted.digest); len(objects) > 0 {
		return g.NewSet(objects...), ctx.Err()
	}
	if objects, err := legacy.HeldInVersion1(ctx, g, wanted.digest); err != nil || objects.First() != hs.None {
		return objects, err
	}
	version2, err := legacy.NewVersion2(ctx, tracer, p.holders)
	if err != nil {
		return hs.Set{}, err
	}
	defer version2.Close()
	if objects := version2.Held(wanted.digest); len(objects) > 0 {
		return g.NewSet(objects...), ctx.Err()
	}
	if d := p.findAlias(version2, mistakes, wanted); d != nil {
		return g.NewSet(d.Select.Objects...), ctx.Err()
	}
	return g.NewSet(), ctx.Err()
}
