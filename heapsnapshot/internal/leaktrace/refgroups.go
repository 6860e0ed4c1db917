package leaktrace

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// refGroup is the references to ended objects that one change to the program would undo.
type refGroup struct {
	tracer *Tracer
	key    groupKey
	// change is what a programmer would call the hold. The groups that have the same are joined into the first.
	change groupKey
	joined []*refGroup
	// classes is in the order of how much they tell.
	classes []*classRefs
}

type groupKey struct {
	// culprit is the reference, and maker the class that has made the hold or is held.
	culprit, maker string
	// root is the program's static that the culprit hangs from, if any.
	root string
	// isExpiring says that only timers that are due soon lead to the references.
	isExpiring bool
}

// classRefs is the references to ended objects of one class that have one route.
type classRefs struct {
	hops []route.Hop
	// atField counts those that are made in the same way on any route, since the ends of a list have routes of their own.
	atField int
	trace   *Trace
	// nearest has the culprit nearest to the ended object. Unlike that of trace, it does
	// not depend on how many objects there are, so signatures go by it.
	nearest *Trace
}

// groupRefs sorts the references to some objects by the mistake that they come from.
func (t *Tracer) groupRefs(refs []route.Hop, targets hs.Set) []*refGroup {
	type classKey struct {
		from  route.ID
		link  route.Key
		class hs.ClassID

		isExpiring bool
	}
	var classes bulk.Grouping[classKey, classRefs]
	for _, h := range refs {
		// What holds the surplus of a pile does so only because of the pile.
		if !targets.Has(h.Target) || t.cancel.Requested() {
			continue
		}
		s := t.stepOf(h)
		group, _ := classes.At(classKey{t.Routes.Of(s.Owner), t.Routes.KeyOfLink(s.Owner, t.UnredactedLink(s)), t.g.ClassID(h.Target), t.expiring.Has(h.Holder)})
		group.hops = append(group.hops, h)
	}
	fieldOf := func(s *classRefs) string {
		return t.stepIdentity(t.stepOf(s.hops[0])) + " " + t.nameOf(s.hops[0].Target)
	}
	atField := map[string]int{}
	for _, s := range classes.Groups {
		atField[fieldOf(s)] += len(s.hops)
	}
	var groups bulk.Grouping[groupKey, refGroup]
	for _, s := range classes.Groups {
		s.atField = atField[fieldOf(s)]
		t.traceClass(s)
		culprit := cmp.Or(s.nearest.Rule.Registration, t.stepIdentity(s.nearest.CulpritStep()))
		key := groupKey{culprit: culprit, maker: t.makerOf(s.trace), root: t.ownRoot(s.trace), isExpiring: t.expiring.Has(s.hops[0].Holder)}
		h, _ := groups.At(key)
		h.tracer = t
		h.key = key
		h.classes = append(h.classes, s)
	}
	for _, h := range groups.Groups {
		slices.SortStableFunc(h.classes, t.compareClasses)
	}
	slices.SortStableFunc(groups.Groups, func(a, b *refGroup) int {
		return cmp.Or(t.compareClasses(a.classes[0], b.classes[0]), cmp.Compare(a.key.culprit, b.key.culprit), cmp.Compare(a.key.root, b.key.root))
	})
	return t.joinByChange(groups.Groups)
}

// joinByChange makes one of the groups that one change undoes, such as the callbacks of one listener object.
func (t *Tracer) joinByChange(groups []*refGroup) (joined []*refGroup) {
	first := map[groupKey]*refGroup{}
	for _, h := range groups {
		trace := h.classes[0].trace
		h.change = h.key
		h.change.culprit = cmp.Or(trace.Rule.Registration, t.stepIdentity(trace.NamedStep()))
		if t.AuthorOf(trace.Closure) != author.Own && t.AuthorOf(trace.Kept) == author.Own {
			h.change.maker = t.nameOf(trace.Kept)
		}
		if lead := first[h.change]; lead != nil && h.change.maker != "" && !trace.IsBookkeeping {
			lead.classes = append(lead.classes, h.classes...)
			lead.joined = append(lead.joined, h)
		} else {
			first[h.change] = cmp.Or(lead, h)
			joined = append(joined, h)
		}
	}
	return joined
}

// reportOf is that of an ended object. An orphan may have no lifecycle.
func (t *Tracer) reportOf(o hs.ObjectID) rules.Report {
	if lifecycle := life.LifecycleOf(t.g, o); lifecycle != nil {
		return lifecycle.Report
	}
	return rules.Never
}

// compareClasses puts first what the program's authors will know best.
func (t *Tracer) compareClasses(a, b *classRefs) int {
	rank := func(s *classRefs) []int {
		target := s.hops[0].Target
		return []int{
			rankOf(!s.trace.IsBookkeeping), rankOf(!s.trace.isPassing()), rankOf(!t.expiring.Has(s.hops[0].Holder)),
			int(t.reportOf(target)),
			int(t.authors.OfObject(target)), rankOf(s.trace.Callback != nil), rankOf(t.AuthorOf(s.trace.Closure) == author.Own), len(s.hops),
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

// makerOf is the class whose code is at fault: that of the callback, or else that of the ended object.
func (t *Tracer) makerOf(tr *Trace) string {
	switch {
	case tr.Callback != nil:
		return tr.Callback.Declarer()
	case t.AuthorOf(tr.Kept) >= author.Dependency:
		if name, isNamed := t.known.NameOf(tr.Kept, t.authors); isNamed {
			return name.Text
		}
		return t.nameOf(tr.Kept)
	}
	return ""
}

// ownRoot tells apart the holds that hang from different statics or isolates.
func (t *Tracer) ownRoot(tr *Trace) string {
	root := tr.Steps[0]
	if root.Link.Kind != hs.LinkStatic || root.Author < author.Dependency || tr.Rule.Registration != "" {
		return t.threadIdentity(root)
	}
	return t.stepIdentity(root) + " " + t.threadIdentity(root)
}

// isPassing reports whether the hold is a running call's, which ends by itself.
func (tr *Trace) isPassing() bool {
	kind := tr.CulpritStep().Link.Kind
	return (kind == hs.LinkLocal || kind == hs.LinkHandle) && !tr.IsInCollection()
}

// isDirect reports whether the program or a dependency made the hold, so that it
// must be undone whatever else holds the same objects.
func (h *refGroup) isDirect() bool {
	t, trace := h.tracer, h.classes[0].trace
	switch {
	case trace.IsBookkeeping || trace.isPassing() || h.key.isExpiring:
		return false
	case trace.Callback == nil && trace.CulpritStep().Author == author.Dependency && t.AuthorOf(trace.Kept) != author.Own && !trace.IsInCollection():
		return false // a package's object with a part of its own
	case trace.Callback != nil || trace.Rule.Registration != "" && trace.Subject != "":
		return true
	case trace.Steps[trace.Culprit].Author >= author.Dependency && !trace.Rule.KnowsFix:
		return true
	}
	// A registry has the program's object itself, and not a callback of the framework's.
	holdsCode := slices.ContainsFunc(trace.FromCulprit(), func(s Step) bool {
		_, isCode := t.known.Code(s.Target)
		return isCode
	})
	return trace.Rule.KnowsFix && !holdsCode && t.AuthorOf(trace.Kept) >= author.Dependency
}

// dropClaimed forgets the objects that another mistake is charged for, and reports whether any are left.
func (h *refGroup) dropClaimed() bool {
	for _, s := range h.classes {
		s.hops = slices.DeleteFunc(s.hops, func(hop route.Hop) bool { return h.tracer.isClaimed(hop.Target) })
	}
	h.classes = slices.DeleteFunc(h.classes, func(s *classRefs) bool { return len(s.hops) == 0 })
	return len(h.classes) > 0
}

// mistake counts the ended objects of the most telling kind. A closure that has
// captured both a State and its context is one mistake, and about the State.
func (h *refGroup) mistake() *Mistake {
	t, first := h.tracer, h.classes[0]
	lifecycle := life.LifecycleOf(t.g, first.hops[0].Target)
	m := h.identify()
	for _, other := range h.joined {
		m.Joined = append(m.Joined, other.identify())
	}
	if len(first.hops) > 1 {
		m.otherHolder = first.hops[len(first.hops)-1].Holder
	}
	m.HasRepeats = m.Callback != nil && hasRepeats(first.hops)
	for _, s := range h.classes {
		m.Traces = append(m.Traces, s.trace)
		for _, hop := range s.hops {
			m.seeds = append(m.seeds, hop.Target)
			m.holders = append(m.holders, hop.Holder)
			if h.key.isExpiring {
				m.Timers = append(m.Timers, t.timerAbove(hop.Holder))
			}
			if life.LifecycleOf(t.g, hop.Target) == lifecycle {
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

func hasRepeats(hops []route.Hop) bool {
	targets := map[hs.ObjectID]bool{}
	for _, hop := range hops {
		targets[hop.Target] = true
	}
	return len(targets) < len(hops)
}

// identify is a Mistake that has only its trace and what its signatures are made of.
func (h *refGroup) identify() *Mistake {
	first := h.classes[0]
	m := &Mistake{Trace: first.trace, Kind: KindOrphans, Nearest: first.nearest, Maker: h.key.maker, Root: h.key.root, key: h.key, change: h.change}
	m.Digests = Digests{Short: Digest(h.key.culprit, m.Maker), Long: Digest(h.key.culprit, m.Maker, m.Root)}
	if m.Ended != nil {
		m.Kind = m.Ended.Finding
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
