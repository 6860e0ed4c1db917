package leaktrace

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// hold is the references to ended objects that one change to the program would undo.
type hold struct {
	tracer *Tracer
	key    holdKey
	// strands is in the order of how much they tell.
	strands []*strand
}

type holdKey struct {
	// culprit is the reference, and maker the class that has made the hold or is held.
	culprit, maker string
	// root is the program's static that the culprit hangs from, if any.
	root string
	// isExpiring says that only timers that are due soon lead to the references.
	isExpiring bool
}

// strand is the references to ended objects of one class that have one route.
type strand struct {
	hops  []route.Hop
	trace *Trace
	// identity is that of the culprit nearest to the ended object. Unlike the trace's
	// own, it does not depend on how many objects there are.
	identity string
}

// groupCrossings sorts the references to ended objects by the mistake that they come from.
func (t *Tracer) groupCrossings() []*hold {
	type strandKey struct {
		from  route.ID
		link  route.Key
		class hs.ClassID

		isExpiring bool
	}
	var strands bulk.Grouping[strandKey, strand]
	for _, h := range t.crossings {
		// What holds the surplus of a pile does so only because of the pile.
		if !t.over.Has(h.Target) || t.cancel.Requested() {
			continue
		}
		s := t.stepOf(h)
		group, _ := strands.At(strandKey{t.Routes.Of(s.Owner), t.Routes.KeyOfLink(s.Owner, t.signedLink(s)), t.g.ClassID(h.Target), t.expiring.Has(h.Holder)})
		group.hops = append(group.hops, h)
	}
	var holds bulk.Grouping[holdKey, hold]
	for _, s := range strands.Groups {
		t.traceStrand(s)
		key := holdKey{culprit: s.identity, maker: s.trace.maker(), root: s.trace.ownRoot(), isExpiring: t.expiring.Has(s.hops[0].Holder)}
		h, _ := holds.At(key)
		h.tracer = t
		h.key = key
		h.strands = append(h.strands, s)
	}
	for _, h := range holds.Groups {
		slices.SortStableFunc(h.strands, t.compareStrands)
	}
	slices.SortStableFunc(holds.Groups, func(a, b *hold) int {
		return cmp.Or(t.compareStrands(a.strands[0], b.strands[0]), cmp.Compare(a.key.culprit, b.key.culprit), cmp.Compare(a.key.root, b.key.root))
	})
	return holds.Groups
}

// compareStrands puts first what the program's authors will know best.
func (t *Tracer) compareStrands(a, b *strand) int {
	rank := func(s *strand) []int {
		target := s.hops[0].Target
		return []int{
			rankOf(!s.trace.IsDebugOnly), rankOf(!s.trace.isPassing()), rankOf(!t.expiring.Has(s.hops[0].Holder)),
			int(life.KindOf(t.g, target).Weight),
			int(t.authors.OfObject(target)), rankOf(s.trace.Callback != nil), len(s.hops),
		}
	}
	return slices.Compare(rank(b), rank(a))
}

func rankOf(isBetter bool) int {
	if isBetter {
		return 1
	}
	return 0
}

func (t *Tracer) traceStrand(s *strand) {
	target := s.hops[0].Target
	ended := life.KindOf(t.g, target)
	trace := t.start(s.hops[0])
	trace.culprit = t.climb(trace.steps, len(trace.steps)-1, false)
	trace.explain(behind{kept: target}, ended)
	s.trace = trace
	s.identity = trace.culpritIdentity()
	if trace.ID != "" || trace.culprit == 0 || trace.passesContainer() {
		return
	}
	// If the culprit's owner is itself one of many in a collection, each of which holds
	// one ended object, then it is an entry that should have been removed.
	above := t.climb(trace.steps, trace.culprit-1, false)
	isInContainer := func() bool { return slices.ContainsFunc(trace.steps[above:trace.culprit], t.isContainer) }
	// An entry of the framework's can be several of its objects deep, as a SnackBar's action is.
	for above > 0 && !isInContainer() && t.authorOfStep(trace.steps[above]) == author.Framework {
		above = t.climb(trace.steps, above-1, false)
	}
	isEntry := isInContainer()
	// The program's own entry can as well be meant to stay, and so can a framework's
	// that holds nothing of the program's.
	const fewestOwnEntries = 3
	switch t.authorOfStep(trace.steps[trace.culprit]) {
	case author.Own:
		isEntry = isEntry && len(s.hops) >= fewestOwnEntries
	case author.Framework:
		isEntry = isEntry && s.trace.maker() != ""
	default:
	}
	if isEntry {
		s.trace = t.start(s.hops[0])
		s.trace.culprit = above
		s.trace.explain(behind{kept: target}, ended)
	}
}

// maker is the class whose code is at fault: that of the callback, or else that of the ended object.
func (tr *Trace) maker() string {
	switch {
	case tr.Callback != nil:
		return tr.Callback.Declarer()
	case tr.tracer.AuthorOf(tr.Kept) >= author.Dependency:
		return tr.tracer.Reader.BareTitle(tr.Kept)
	}
	return ""
}

// ownRoot tells apart the holds that hang from different statics or isolates.
func (tr *Trace) ownRoot() string {
	root := tr.steps[0]
	// An isolate's name depends on the notes, and this goes into signatures.
	thread := route.ThreadIdentity(tr.tracer.g, root.Link.Thread, false)
	if root.Link.Kind != hs.LinkStatic || tr.tracer.authorOfStep(root) < author.Dependency || tr.ID != "" {
		return thread
	}
	return tr.stepIdentity(0) + " " + thread
}

// isPassing reports whether the hold is a running call's, which ends by itself.
func (tr *Trace) isPassing() bool {
	kind := tr.steps[tr.culprit].Link.Kind
	return (kind == hs.LinkLocal || kind == hs.LinkHandle) && !tr.passesContainer()
}

// isDirect reports whether the program or a dependency made the hold, so that it
// must be undone whatever else holds the same objects.
func (h *hold) isDirect() bool {
	t, trace := h.tracer, h.strands[0].trace
	switch {
	case trace.IsDebugOnly || trace.isPassing() || h.key.isExpiring:
		return false
	case trace.Callback != nil || trace.ID != "" && trace.Subject != "":
		return true
	case t.authorOfStep(trace.steps[trace.culprit]) >= author.Dependency && trace.Fix == "":
		return true
	}
	// A registry has the program's object itself, and not a callback of the framework's.
	holdsCode := slices.ContainsFunc(trace.steps[trace.culprit:], func(s step) bool {
		_, isCode := t.source.Code(s.Target)
		return isCode
	})
	return trace.Fix != "" && !holdsCode && t.AuthorOf(trace.Kept) >= author.Dependency
}

// dropClaimed forgets the objects that another mistake is charged for, and reports whether any are left.
func (h *hold) dropClaimed() bool {
	for _, s := range h.strands {
		s.hops = slices.DeleteFunc(s.hops, func(hop route.Hop) bool { return h.tracer.isClaimed(hop.Target) })
	}
	h.strands = slices.DeleteFunc(h.strands, func(s *strand) bool { return len(s.hops) == 0 })
	return len(h.strands) > 0
}

// mistake counts the ended objects of the most telling kind. A closure that has
// captured both a State and its context is one mistake, and about the State.
func (h *hold) mistake() *Mistake {
	t, first := h.tracer, h.strands[0]
	kind := life.KindOf(t.g, first.hops[0].Target)
	m := &Mistake{Trace: first.trace, Kind: kind.Finding, key: h.key, Digests: Digests{
		Short: spellDigest(digest(h.key.culprit, h.key.maker)),
		Long:  spellDigest(digest(h.key.culprit, h.key.maker, h.key.root)),
	}}
	for _, s := range h.strands {
		for _, hop := range s.hops {
			m.seeds = append(m.seeds, hop.Target)
			if h.key.isExpiring {
				m.Timers = append(m.Timers, t.timerAbove(hop.Holder))
			}
			if life.KindOf(t.g, hop.Target) == kind {
				m.Objects = append(m.Objects, hop.Target)
			}
		}
	}
	slices.Sort(m.Objects)
	m.Objects = slices.Compact(m.Objects)
	isOther := func(o hs.ObjectID) bool { return t.g.ClassID(o) != t.g.ClassID(m.Kept) }
	if m.Callback != nil && slices.ContainsFunc(m.Objects, isOther) {
		m.Subject = m.Callback.Declarer()
		m.Library = m.Callback.Library
	}
	return m
}

// timerAbove is the short timer that an expiring object hangs from.
func (t *Tracer) timerAbove(o hs.ObjectID) hs.ObjectID {
	for o != hs.None && !t.upkeep.ShortTimers.Has(o) {
		o = t.anchored.Parent(o)
	}
	return o
}

// hopInto is the reference from a collection to one of its members.
func (t *Tracer) hopInto(collection, member hs.ObjectID) route.Hop {
	for m := range t.g.Members(collection) {
		if m.Ref.Target() == member {
			return route.Hop{Holder: m.Holder, Slot: uint32(m.Slot), Target: member}
		}
	}
	return t.anchored.HopTo(member)
}
