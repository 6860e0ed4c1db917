package leaktrace

// This file finds the fields through which the kept object can undo a hold itself.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// handlesOf lists the fields of the kept object that have a helper, and then those that lead to its
// own callback, and not by way of the registry.
func (t *Tracer) handlesOf(tr *Trace) (handles []cause.Handle) {
	dart := t.g.Capabilities().Dart
	if t.authors.OfObject(tr.Kept) != author.Own || dart == nil {
		return nil
	}
	var shared []hs.ObjectID
	for _, s := range tr.Steps[:tr.Culprit+1] {
		if s.Author != author.Dependency || s.Hop == tr.CulpritStep().Hop && tr.IsInCollection() {
			shared = append(shared, s.Owner, s.Target)
		}
	}
	distance := map[string]int{}
	for m := range t.g.Members(tr.Kept) {
		value := m.Ref.Target()
		if m.Kind != hs.LinkField || isLabel(m.Name) || value == hs.None || t.isInherited(tr.Kept, m.Link) {
			continue
		}
		if t.isHelper(tr, value) || t.hasTimer(tr, value) {
			distance[m.Name] = -1
			handles = append(handles, cause.Handle{Field: m.Name, Object: value, IsHelper: true})
			continue
		}
		if slices.ContainsFunc(tr.FromCulprit(), func(s Step) bool { return dart.TimerHandle(s.Owner) == value }) {
			handles = append(handles, cause.Handle{Field: m.Name, Object: value})
			continue
		}
		// What others hold too, such as a second stream that the callback listens to, is not this object's to end.
		isItsOwn := t.anchored.Parent(value) == tr.Kept || t.HangsFrom(tr.Closure, value)
		if tr.Closure == hs.None || !isItsOwn || slices.Contains(shared, value) {
			continue
		}
		for _, o := range t.elementsOrItself(value) {
			if hops, found := t.hopsBetween(o, tr.Closure, append(shared, tr.Kept)); found {
				distance[m.Name] = hops
				handles = append(handles, cause.Handle{Field: m.Name, Object: o, IsCallback: value == tr.Closure, IsElement: o != value})
				break
			}
		}
	}
	slices.SortStableFunc(handles, func(a, b cause.Handle) int { return distance[a.Field] - distance[b.Field] })
	return handles
}

// isInherited reports whether an object of the program has a field from a package or a framework.
func (t *Tracer) isInherited(o hs.ObjectID, field hs.Link) bool {
	_, isForeign := t.Foreign(Step{Step: cause.Step{Owner: o, Link: field}, Author: author.Own})
	return isForeign
}

// elementsOrItself is the first few elements or values of a collection. Any other object stands for itself.
func (t *Tracer) elementsOrItself(o hs.ObjectID) (all []hs.ObjectID) {
	const most = 32
	if !t.g.Class(o).Kind.IsCollection() {
		return []hs.ObjectID{o}
	}
	for m := range t.g.Members(o) {
		if len(all) == most {
			break
		}
		if m.Kind == hs.LinkElement || m.Kind == hs.LinkMember || m.Kind == hs.LinkValue {
			all = append(all, m.Ref.Target())
		}
	}
	return all
}

// isHelper reports whether the hold passes an object that serves only the kept one, as a page's player
// does: it is an entry, or a callback keeps it, and no other of the kept one's class hangs from it.
func (t *Tracer) isHelper(tr *Trace, o hs.ObjectID) bool {
	_, isCode := t.known.Code(o)
	if isCode || o == tr.Kept || t.authors.OfObject(o) < author.Dependency || t.lives.Needed.Has(o) || t.finished.Has(o) || !t.HangsFrom(tr.Kept, o) {
		return false
	}
	_, isKeptByCallback := t.known.Code(t.Routes.Above(o))
	if isEntry := t.g.Class(t.Routes.Above(o)).Kind.IsCollection() && o != tr.CulpritStep().Owner; !isKeptByCallback && !isEntry {
		return false
	}
	for queue, i := []hs.ObjectID{o}, 0; i < len(queue); i++ {
		for child := range t.anchored.Children(queue[i]) {
			switch {
			case child == tr.Kept:
			case t.g.ClassID(child) == t.g.ClassID(tr.Kept), len(queue) == mostVisits:
				return false
			default:
				queue = append(queue, child)
			}
		}
	}
	return true
}

// hasTimer reports whether o is an object of the program's that only the kept one has, and that has the timer which holds that, as a debouncer does.
func (t *Tracer) hasTimer(tr *Trace, o hs.ObjectID) bool {
	if t.authors.OfObject(o) != author.Own || t.IsCallback(o) || !t.HangsFrom(o, tr.Kept) {
		return false
	}
	return slices.ContainsFunc(tr.Steps, func(s Step) bool { return t.known.HasTimer(o, s.Owner) })
}

// RivalHandle names a field of the kept object that has another timer or subscription than the one that
// holds it. Assigning to such a field twice loses the first. It is "" if there is none.
func (t *Tracer) RivalHandle(tr *Trace) string {
	if len(tr.Handles) > 0 || t.authors.OfObject(tr.Kept) != author.Own {
		return ""
	}
	for m := range t.g.Members(tr.Kept) {
		isItsLike := func(s Step) bool { return t.known.MayBeRenewalOf(m.Ref.Target(), s.Target) }
		if m.Kind == hs.LinkField && slices.ContainsFunc(tr.FromCulprit(), isItsLike) && !t.isInherited(tr.Kept, m.Link) {
			return m.Name
		}
	}
	return ""
}

// hopsBetween searches the near surroundings of an object for another, without passing those that are barred.
func (t *Tracer) hopsBetween(from, to hs.ObjectID, barred []hs.ObjectID) (hops int, found bool) {
	const mostHops, mostVisits = 8, 300
	seen := map[hs.ObjectID]bool{from: true}
	for _, o := range barred {
		seen[o] = true
	}
	for level := []hs.ObjectID{from}; hops <= mostHops; hops++ {
		if slices.Contains(level, to) {
			return hops, true
		}
		var next []hs.ObjectID
		for _, o := range level {
			refs := t.g.Refs(o)
			for _, ref := range refs[:min(len(refs), mostVisits)] {
				if target := ref.Target(); ref.IsStrong() && t.program.Has(target) && !seen[target] && len(seen) < mostVisits && !t.lives.Needed.Has(target) {
					seen[target] = true
					next = append(next, target)
				}
			}
		}
		level = next
	}
	return 0, false
}
