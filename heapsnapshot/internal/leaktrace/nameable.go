package leaktrace

// This file finds what the program itself can reach of a hold: the last field on the way.

import (
	"cmp"
	"maps"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// isPrivate is also true of a label, since no advice can tell the program to use that field.
func isPrivate(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "#") || isLabel(name)
}

// isLabel is for what a web build has in place of a field's name, such as <Timer>.
func isLabel(name string) bool { return strings.HasPrefix(name, "<") }

// Foreign is the library of a dependency or a framework that declares the field which a step reads.
// That can be a private field that a class of the program inherits.
func (t *Tracer) Foreign(s Step) (library string, isForeign bool) {
	switch {
	case s.Link.Kind == hs.LinkStatic:
		library = t.known.RootLibrary(s.Hop.Holder, int(s.Hop.Slot))
	case s.Link.Kind != hs.LinkField:
		return "", false
	case s.Author == author.Own && isPrivate(s.Link.Name):
		for _, class := range t.known.FieldOwners(t.g.ClassID(s.Owner), s.Link.Name) {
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
	packageOf := func(library string) string { return t.known.Library(library).Package }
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
	if t.g.Capabilities().Dart == nil {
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
			if link.Kind == hs.LinkField && !t.isInherited(o, link) {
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
