package findings

// A finding answers to more than the signature that it is printed with: to its other form, to those
// that it would have under other rules, and to those that earlier releases gave it.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/legacy"
)

// accept marks the drafts that some signatures cover. One that is a draft's own covers no other.
func (p *pipeline) accept(ctx context.Context, accepted Signatures) error {
	var others []stored
	for _, text := range slices.Sorted(maps.Keys(accepted)) {
		entry := parseStored(text)
		i := slices.IndexFunc(p.drafts, func(d *draft) bool { return d.Signature == entry.signature })
		if i < 0 {
			others = append(others, entry)
		} else if entry.allows(p.drafts[i]) {
			p.drafts[i].isAccepted = true
		}
	}
	open := slices.DeleteFunc(slices.Clone(p.drafts), func(d *draft) bool { return d.isAccepted || d.Select.Dead })
	if len(others) == 0 || len(open) == 0 {
		return nil
	}
	// acceptBy takes the digests of one version, and reports whether any draft is left.
	acceptBy := func(digestsOf func(*draft) []string, hasPrefix func(*draft, stored) bool) bool {
		open = slices.DeleteFunc(open, func(d *draft) bool {
			digests := digestsOf(d)
			i := slices.IndexFunc(others, func(entry stored) bool {
				return entry.allows(d) && hasPrefix(d, entry) && slices.Contains(digests, entry.digest)
			})
			if i >= 0 {
				d.isAccepted = true
				d.AcceptedAs = others[i].signature
			}
			return d.isAccepted
		})
		return len(open) > 0
	}
	if !acceptBy(p.currentDigests, hasCurrentPrefix) {
		return nil
	}
	version2, err := legacy.NewVersion2(ctx, p.tracer, p.holders)
	if err != nil {
		return err
	}
	defer version2.Close()
	for _, d := range p.drafts {
		if d.trace != nil {
			version2.Merge(p.forLegacy(d))
		}
	}
	if !acceptBy(func(d *draft) []string { return version2.Possible(p.forLegacy(d)) }, p.hasOldPrefix) {
		return nil
	}
	version1, err := legacy.NewVersion1(ctx, p.tracer.Reader.Graph, p.holders != nil)
	if err != nil {
		return err
	}
	defer version1.Close()
	acceptBy(func(d *draft) []string { return p.version1Digests(version1, d) }, p.hasOldPrefix)
	return nil
}

func (s stored) allows(d *draft) bool { return s.onlyKind == "" || s.onlyKind == d.Kind }

func hasCurrentPrefix(d *draft, s stored) bool { return s.prefix == d.prefix() }

// hasOldPrefix keeps an old signature to the command that printed it, so that accepting
// a large cache in suspects still does not accept its growth.
func (p *pipeline) hasOldPrefix(d *draft, s stored) bool {
	if p.holders != nil {
		return s.prefix == leakPrefix
	}
	return s.prefix == d.Kind || d.isLeak && legacy.IsPileKind(s.prefix)
}

// firstOwnStep is where the part of a draft's trace starts that leads to little else.
func (p *pipeline) firstOwnStep(d *draft) int {
	if d.mistake != nil {
		return p.tracer.FirstOwnStep(d.mistake)
	}
	return d.trace.Culprit
}

func (p *pipeline) currentDigests(d *draft) []string {
	digests := []string{d.digests.Short, d.digests.Long}
	if d.IsSlimming() {
		return digests
	}
	if d.mistake != nil {
		for _, m := range d.mistake.Joined {
			digests = append(digests, m.Short, m.Long)
		}
		if nearest := d.mistake.Nearest; nearest != nil {
			digests = append(digests, p.tracer.DigestsUnderOtherRules(nearest, len(nearest.Steps))...)
		}
		for _, trace := range d.mistake.Traces {
			digests = append(digests, p.tracer.DigestsUnderOtherRules(trace, len(trace.Steps))...)
		}
	}
	for _, holder := range d.holders {
		joined := p.tracer.DigestsOf(holder.Route, holder.Callback)
		digests = append(digests, joined.Short, joined.Long)
	}
	return append(digests, p.tracer.DigestsUnderOtherRules(d.trace, p.firstOwnStep(d))...)
}

// landmarks is the objects around a leak's own, at which a lesser diagnosis may have reported it.
func (p *pipeline) landmarks(d *draft) (objects []hs.ObjectID) {
	if !d.isLeak {
		return nil
	}
	for _, s := range slices.Concat(d.trace.Steps[p.firstOwnStep(d):], d.trace.Beyond) {
		objects = append(objects, s.Target)
	}
	if d.mistake != nil {
		for _, trace := range d.mistake.Traces {
			for _, s := range trace.FromCulprit() {
				objects = append(objects, s.Target)
			}
			objects = append(objects, p.linkedNodes(trace)...)
		}
	}
	return objects
}

// linkedNodes is those of a package's linked list on the way to the culprit, which has a node for each registration.
func (p *pipeline) linkedNodes(trace *leaktrace.Trace) (nodes []hs.ObjectID) {
	g := p.tracer.Reader.Graph
	for _, s := range trace.Steps[min(trace.Named, trace.Culprit):trace.Culprit] {
		if g.ClassID(s.Owner) == g.ClassID(s.Target) {
			nodes = append(nodes, s.Owner)
		}
	}
	return nodes
}

// forLegacy is for a draft that has a trace.
func (p *pipeline) forLegacy(d *draft) legacy.Finding {
	return legacy.Finding{
		Kind: d.Kind, Trace: d.trace, Mistake: d.mistake, Holders: d.holders, Example: cmp.Or(d.worst, d.trace.Object),
		Objects: d.foundAt(), Landmarks: p.landmarks(d), Multiplies: growth.Multiply(d.Series),
	}
}

func (p *pipeline) version1Digests(version1 *legacy.Version1, d *draft) []string {
	digests := map[string]bool{}
	for _, o := range slices.Concat(d.foundAt(), p.landmarks(d)) {
		digests[version1.Digest(o)] = true
	}
	for _, holder := range d.holders {
		digests[version1.Digest(p.tracer.Routes.Route(holder.Route).Example)] = true
	}
	delete(digests, "")
	return slices.Collect(maps.Keys(digests))
}
