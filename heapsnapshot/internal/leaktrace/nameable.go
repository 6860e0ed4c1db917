package leaktrace

// This file finds what the program itself can reach of a hold: the last field on the way, and the handle that undoes it.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "#") }

// Foreign is the library of a dependency or a framework that declares the field which a step reads.
// That can be a private field that a class of the program inherits.
func (t *Tracer) Foreign(s Step) (library string, isForeign bool) {
	switch {
	case s.Link.Kind == hs.LinkStatic:
		library = t.source.RootLibrary(s.Hop.Holder, int(s.Hop.Slot))
	case s.Link.Kind != hs.LinkField:
		return "", false
	case s.Author == author.Own && isPrivate(s.Link.Name):
		for _, class := range t.source.FieldOwners(t.g.ClassID(s.Owner), s.Link.Name) {
			if by := t.authors.OfClass(class); by == author.Dependency || by == author.Framework {
				return t.g.Classes()[class].Library, true
			}
		}
	default:
		library = t.g.Class(s.Owner).Library
	}
	return library, s.Author == author.Dependency || s.Author == author.Framework
}

// IsHidden reports whether a step reads a private field, or one of a private class.
func (t *Tracer) IsHidden(s Step) bool {
	return isPrivate(s.Link.Name) || s.Link.Kind == hs.LinkField && isPrivate(t.g.Class(s.Owner).Name)
}

// IsBehindHidden reports whether the culprit is the field of an object that its package keeps for itself.
func (t *Tracer) IsBehindHidden(tr *Trace) bool {
	if tr.Culprit == 0 {
		return false
	}
	before := tr.Steps[t.CulpritFor(tr.Steps[:tr.Culprit], false)]
	library, _ := t.Foreign(before)
	packageOf := func(library string) string { return t.source.Library(library).Package }
	return before.Author == author.Dependency && t.IsHidden(before) && packageOf(library) == packageOf(t.g.Class(tr.CulpritStep().Owner).Library)
}

// findNameable looks for the program's own field before a culprit that is hidden in a package's
// plumbing. One that leads to a whole collection of services says too little.
func (t *Tracer) findNameable(tr *Trace) {
	tr.Named = tr.Culprit
	culprit := tr.CulpritStep()
	hasOwnCallback := t.AuthorOf(tr.Closure) == author.Own
	if culprit.Author != author.Dependency || tr.Rule.NamesField || !t.IsHidden(culprit) && (!hasOwnCallback || !t.IsBehindHidden(tr)) {
		return
	}
	var ownField string
	for i := tr.Culprit; i >= 0; i-- {
		s := tr.Steps[i]
		if s.Author == author.Own && (s.Link.Kind == hs.LinkField || s.Link.Kind == hs.LinkStatic) {
			tr.Named = i
			return
		}
		if s.Author == author.Own || t.g.Class(s.Owner).Kind.IsCollection() || t.IsCallback(s.Owner) && !hasOwnCallback || t.lives.Needed.Has(s.Owner) {
			break
		}
		ownField = cmp.Or(ownField, t.ownFields()[s.Owner])
	}
	tr.OwnField = ownField
}

// findOwnFields names, for objects of dependencies, a field of the program's that has them.
func (t *Tracer) findOwnFields() map[hs.ObjectID]string {
	names := map[hs.ObjectID]string{}
	if t.g.FieldsVary() {
		return names
	}
	for o := range t.program.Minus(t.retainedByLeaks).Minus(t.retainedBySuspected).All() {
		if t.authors.OfObject(o) != author.Own {
			continue
		}
		for slot, ref := range t.g.Refs(o) {
			if t.authors.OfObject(ref.Target()) != author.Dependency {
				continue
			}
			link := t.g.Runtime().Link(o, o, slot)
			if _, isInherited := t.Foreign(Step{Step: cause.Step{Owner: o, Link: link}, Author: author.Own}); link.Kind == hs.LinkField && !isInherited {
				name := t.nameOf(o) + "." + link.Name
				names[ref.Target()] = min(cmp.Or(names[ref.Target()], name), name)
			}
		}
	}
	// A package's object often has its registry in a second one.
	direct := maps.Clone(names)
	for o, name := range direct {
		for _, ref := range t.g.Refs(o) {
			if inner := ref.Target(); t.authors.OfObject(inner) == author.Dependency && direct[inner] == "" && !t.lives.Needed.Has(o) {
				names[inner] = min(cmp.Or(names[inner], name), name)
			}
		}
	}
	return names
}

// CulpritIdentity names the reference to undo by its class and field.
func (t *Tracer) CulpritIdentity(tr *Trace) string {
	if len(tr.Steps) == 0 {
		return ""
	}
	return t.stepIdentity(tr.CulpritStep())
}

// handlesOf lists the fields of the kept object that lead to its own callback, and not by way of the registry.
func (t *Tracer) handlesOf(tr *Trace) (handles []cause.Handle) {
	if tr.Closure == hs.None || t.authors.OfObject(tr.Kept) != author.Own || t.g.FieldsVary() {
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
		// What others hold too, such as a second stream that the callback listens to, is not this object's to end.
		isItsOwn := t.anchored.Parent(value) == tr.Kept || t.HangsFrom(tr.Closure, value)
		if m.Kind != hs.LinkField || value == hs.None || !isItsOwn || slices.Contains(shared, value) {
			continue
		}
		if _, isInherited := t.Foreign(Step{Step: cause.Step{Owner: tr.Kept, Link: m.Link}, Author: author.Own}); isInherited {
			continue
		}
		if hops, found := t.hopsBetween(value, tr.Closure, append(shared, tr.Kept)); found {
			distance[m.Name] = hops
			handles = append(handles, cause.Handle{Field: m.Name, Object: value, IsCallback: value == tr.Closure})
		}
	}
	slices.SortStableFunc(handles, func(a, b cause.Handle) int { return distance[a.Field] - distance[b.Field] })
	return handles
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
