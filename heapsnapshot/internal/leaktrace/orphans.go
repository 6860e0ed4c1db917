package leaktrace

// This file finds orphans: objects of the program that nothing keeps alive but callbacks of their own.
// Nobody can reach such an object any more to end it. One is often meant, as a service that
// listens for good is, so it takes several of a class.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// KindOrphans is the kind of such a Mistake.
const KindOrphans = "kept-by-callback"

const (
	// fewestOrphans of a class are followed through a series, and fewestNotable show in one snapshot.
	fewestOrphans, fewestNotable = 2, 3
	// mostOrphanSearches bounds the work on a heap with very many such classes.
	mostOrphanSearches = 100
)

// selfHolds has, for each object, the closures, scopes and suspended calls that have it as their this.
type selfHolds map[hs.ObjectID][]hs.ObjectID

// findOrphans sets orphans, and orphanCounts, which also has the classes with just one.
func (l *layout) findOrphans(ctx context.Context) error {
	l.orphans = l.g.NewSet()
	holds, err := l.findSelfHolds(ctx)
	if err != nil || len(holds) == 0 {
		return err
	}
	selves := l.g.NewSet(slices.Collect(maps.Keys(holds))...)
	mayCross := func(holder hs.ObjectID, _ int, target hs.ObjectID) bool {
		return !l.finished.Has(holder) && (!selves.Has(target) || !slices.Contains(holds[target], holder))
	}
	// Starting from all of the runtime's own objects spares the search for them, and they are most of a heap.
	ofRuntime, err := reach.Runtime(ctx, l.g)
	if err != nil {
		return err
	}
	reached, err := reach.Closure(ctx, l.g, ofRuntime, mayCross)
	l.orphanCounts = map[string]int64{}
	// The rarest go first. A server that only its own socket keeps may well own its sessions.
	for searches := 0; searches < mostOrphanSearches && err == nil; searches++ {
		rarest := l.rarestUnreached(selves.Minus(reached), holds, reached)
		if len(rarest) == 0 {
			break
		}
		found := l.g.NewSet(rarest...)
		l.orphanCounts[l.g.Class(rarest[0]).Name] += int64(len(rarest))
		if len(rarest) >= fewestOrphans {
			l.orphans.AddAll(found)
		}
		found, err = reach.Closure(ctx, l.g, found, func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
			return !reached.Has(target) && mayCross(holder, slot, target)
		})
		if err == nil {
			reached.AddAll(found)
		}
	}
	return err
}

// rarestUnreached is the objects of one class whose callbacks have been reached.
func (l *layout) rarestUnreached(unreached hs.Set, holds selfHolds, reached hs.Set) []hs.ObjectID {
	byClass := map[hs.ClassID][]hs.ObjectID{}
	for o := range unreached.All() {
		if slices.ContainsFunc(holds[o], reached.Has) {
			byClass[l.g.ClassID(o)] = append(byClass[l.g.ClassID(o)], o)
		}
	}
	if len(byClass) == 0 {
		return nil
	}
	return slices.MinFunc(slices.Collect(maps.Values(byClass)), func(a, b []hs.ObjectID) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(l.g.Class(a[0]).Name, l.g.Class(b[0]).Name), cmp.Compare(a[0], b[0]))
	})
}

func (l *layout) findSelfHolds(ctx context.Context) (selfHolds, error) {
	dart := dartmodel.Of(l.g)
	if dart == nil {
		return nil, nil
	}
	// A widget is a description that is made anew all the time, and has no life to end.
	isOwn := func(class hs.ClassID) bool {
		return l.authors.OfClass(class) == author.Own && !l.known.IsWidget(class, l.authors)
	}
	isCode := func(class hs.ClassID) bool {
		return dart.RoleOf(class) == hs.DartClosure || dart.RoleOf(class) == hs.DartSuspendedCall
	}
	live, err := reach.Live(ctx, l.g)
	if err != nil {
		return nil, err
	}
	own, err := l.g.SelectByClassID(ctx, live, isOwn)
	if err != nil {
		return nil, err
	}
	callbacks, err := l.g.SelectByClassID(ctx, live, isCode)
	if err != nil {
		return nil, err
	}
	own = own.Minus(l.finished).Minus(l.lives.Needed)
	holds := selfHolds{}
	// There can be millions of closures, but they have few functions.
	var isInClass bulk.Grouping[hs.ObjectID, bool]
	for callback := range callbacks.All() {
		mayHaveThis, isNew := isInClass.At(dart.FunctionOf(callback))
		if isNew {
			code, _ := l.known.Code(callback)
			*mayHaveThis = code.Class != "" || code.Member == ""
		}
		if !*mayHaveThis {
			continue
		}
		for m := range l.g.MembersIn(callback, own) {
			if self := m.Ref.Target(); l.isThis(callback, m) && !slices.Contains(holds[self], m.Holder) && len(holds[self]) < mostSelfHolds {
				holds[self] = append(holds[self], m.Holder)
			}
		}
	}
	return holds, ctx.Err()
}

// mostSelfHolds is more callbacks than an orphan has. An object with more counts as held by the others.
const mostSelfHolds = 64

// isThis reports whether a variable of a callback is the object whose method has made it.
// Where it has no name, as in a profile build, its class tells.
func (l *layout) isThis(callback hs.ObjectID, m hs.Member) bool {
	if m.Kind != hs.LinkCaptured && m.Kind != hs.LinkSuspended {
		return false
	}
	if m.Kind == hs.LinkCaptured && m.Name != "" {
		return m.Name == "this"
	}
	code, _ := l.known.Code(callback)
	return code.Class != "" && slices.ContainsFunc(l.known.Lineage(l.g.ClassID(m.Ref.Target())), func(class hs.ClassID) bool {
		return l.g.Classes()[class].Name == code.Class
	})
}

// OrphansLike counts the objects of a class that only their own callbacks keep, however few they are.
func (t *Tracer) OrphansLike(class string) int64 { return t.orphanCounts[class] }

// orphanMistakes has one for each registry that keeps orphans.
func (t *Tracer) orphanMistakes() (mistakes []*Mistake) {
	atWork := t.g.NewSet()
	for _, group := range t.groupRefs(t.suspectedRefs, t.orphans) {
		m := group.mistake()
		hasEndedToo := slices.ContainsFunc(t.Mistakes, func(other *Mistake) bool { return other.change == m.change })
		switch {
		case m.IsSetApart(), hasEndedToo:
		case group.isRegistry():
			mistakes = append(mistakes, m)
		default:
			atWork.AddAll(t.g.NewSet(m.Objects...))
		}
	}
	for _, m := range mistakes {
		m.IsSuspected = true
		m.OrphanClass = t.g.Class(m.Object).Name
		m.IsNotable = t.g.NewSet(m.Objects...).Minus(atWork).Len() >= fewestNotable
		// A list of callbacks can as well be a queue of jobs, unless they have a life to end.
		m.IsGrave = m.IsNotable && (m.Rule.KnowsFix || t.known.CleanupOf(m.Kept).Call != "" || m.Rule.KnowsPile)
	}
	return mistakes
}

// isRegistry reports whether one lasting thing has all of the callbacks. If each has a holder of
// its own, such as a socket or an entry of a cache, the question is why those are there.
func (h *refGroup) isRegistry() bool {
	trace := h.classes[0].trace
	switch {
	case trace.Rule.EndsByItself, trace.isPassing():
		return false
	case trace.Rule.Registration != "":
		return true
	}
	var holders []hs.ObjectID
	for _, class := range h.classes {
		for _, hop := range class.hops {
			holders = append(holders, hop.Holder)
		}
	}
	named := trace.NamedStep()
	if named.Link.Kind == hs.LinkField {
		return h.tracer.AllPass(holders, named.Owner)
	}
	return h.tracer.AllPass(holders, named.Target)
}

// RetainedByMistakes is RetainedByLeaks and what the orphans keep that one snapshot shows to be a mistake.
func (t *Tracer) RetainedByMistakes() hs.Set {
	if !slices.ContainsFunc(t.Mistakes, (*Mistake).isGraveOrphans) {
		return t.retainedByLeaks
	}
	retained := t.retainedByLeaks.Clone()
	for o := range t.retainedBySuspected.All() {
		if m := t.MistakeOf(o); m != nil && m.isGraveOrphans() {
			retained.Add(o)
		}
	}
	return retained
}

func (m *Mistake) isGraveOrphans() bool { return m.OrphanClass != "" && m.IsGrave }
