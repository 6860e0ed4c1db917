package rules

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// fitsClass tests all of a pattern that a class can answer.
func (h *Heap) fitsClass(p *Pattern, id hs.ClassID) bool {
	class := &h.g.Classes()[id]
	switch {
	case len(p.name) > 0 && !p.name.match(class.Name):
		return false
	case p.from == fromSDK && class.Origin == hs.OriginApp:
		return false
	case p.from != fromSDK && p.tellsClass() && class.Origin >= hs.OriginRuntime:
		// The runtime's own classes can have any name that a program uses, such as Context.
		return false
	case len(p.extends) > 0 && !slices.ContainsFunc(p.extends, func(name string) bool { return h.extends(id, name) }):
		return false
	case len(p.anyField) > 0 && !slices.ContainsFunc(p.anyField, func(name string) bool { return h.hasFields(id, []string{name}) }):
		return false
	}
	return h.hasFields(id, p.fields) && (len(p.function) > 0 || h.fitsLibrary(p, class.Library) || h.inheritsFields(p, id))
}

// inheritsFields reports whether a class has a pattern's fields from a class of the pattern's library.
func (h *Heap) inheritsFields(p *Pattern, class hs.ClassID) bool {
	if h.dart == nil || len(p.fields) == 0 || len(p.library) == 0 {
		return false
	}
	known, ok := h.bases.Load(p)
	if !ok {
		var bases []hs.ClassID
		for id, base := range h.g.Classes() {
			if h.fitsLibrary(p, base.Library) && h.dart.HasFields(hs.ClassID(id), p.fields...) {
				bases = append(bases, hs.ClassID(id))
			}
		}
		known, _ = h.bases.LoadOrStore(p, bases)
	}
	return slices.ContainsFunc(known.([]hs.ClassID), func(base hs.ClassID) bool { return h.dart.Inherits(class, base) })
}

func (h *Heap) fitsLibrary(p *Pattern, uri string) bool {
	if len(p.library) > 0 && !p.library.matchStart(uri) {
		return false
	}
	switch p.from {
	case fromFramework:
		return h.IsFramework(h.program.Library(uri).Package)
	case fromProgram:
		library := h.program.Library(uri)
		return !library.IsSDK && !library.IsDependency && !h.IsFramework(library.Package)
	}
	return true
}

// CleanupOf is the rule that says where the code of a closure undoes its registrations, or nil.
func (h *Heap) CleanupOf(closure hs.ObjectID) *Rule {
	code, isCode := h.program.Code(closure)
	if !isCode || h.dart == nil {
		return nil
	}
	class, isMember := h.dart.DeclarerOf(code)
	for _, rule := range h.rules {
		switch p := rule.madeIn; {
		case p == nil:
		case len(p.function) > 0 && h.Fits(p, closure), len(p.function) == 0 && isMember && h.fitsClass(p, class):
			return rule
		}
	}
	return nil
}

// extends is true of a class and its own name even in a snapshot that has no hierarchy.
func (h *Heap) extends(class hs.ClassID, name string) bool {
	below, ok := h.subtypes.Load(name)
	if !ok {
		set := map[hs.ClassID]bool{}
		classes, _ := h.g.Subtypes(name)
		for _, id := range classes {
			set[id] = true
		}
		below, _ = h.subtypes.LoadOrStore(name, set)
	}
	return below.(map[hs.ClassID]bool)[class] || h.g.Classes()[class].Name == name
}

func (h *Heap) hasFields(class hs.ClassID, names []string) bool {
	switch {
	case len(names) == 0:
		return true
	case h.dart != nil:
		return h.dart.HasFields(class, names...)
	}
	return slices.ContainsFunc(h.samples()[class], func(o hs.ObjectID) bool { return h.objectHas(o, names) })
}

// objectHas is hasFields where each object has fields of its own, as in JavaScript.
func (h *Heap) objectHas(o hs.ObjectID, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return h.g.Follow(o, name) == hs.None && !slices.Contains(h.g.Runtime().Values().OmittedNames(o), name)
	})
}

// findSamples takes several objects of each class, since the first can be its prototype.
func (h *Heap) findSamples() [][]hs.ObjectID {
	const perClass = 8
	samples := make([][]hs.ObjectID, len(h.g.Classes()))
	for o := hs.Root; int(o) <= h.g.Len(); o++ {
		if class := h.g.ClassID(o); len(samples[class]) < perClass {
			samples[class] = append(samples[class], o)
		}
	}
	return samples
}

// Fits reports whether an object is known to fit a pattern.
func (h *Heap) Fits(p *Pattern, o hs.ObjectID) bool {
	return o != hs.None && h.fitsClass(p, h.g.ClassID(o)) && h.fitsObject(p, o)
}

// fitsObject tests what fitsClass leaves.
func (h *Heap) fitsObject(p *Pattern, o hs.ObjectID) bool {
	if len(p.function) > 0 {
		code, ok := h.program.Code(o)
		isNamed := ok && p.function.match(strings.TrimPrefix(code.Class+"."+code.Member, "."))
		if !isNamed || !h.fitsLibrary(p, code.Library) || p.from == fromSDK && !h.program.Library(code.Library).IsSDK {
			return false
		}
	}
	return p.test == nil || h.evaluate(p.test, o, 0) == True
}

// MatchStep is the object at which a step of a path fits a pattern, or None. That is the step's
// owner if the pattern names a field, and else its target.
func (h *Heap) MatchStep(p *Pattern, owner hs.ObjectID, link hs.Link, target hs.ObjectID) hs.ObjectID {
	switch {
	case len(p.field) == 0 && h.Fits(p, target):
		return target
	case p.field.matchLink(link) && h.Fits(p, owner):
		return owner
	}
	return hs.None
}

// FitsCulprit reports whether a reference is in the class and the field of a registration, as far as that names them.
func (h *Heap) FitsCulprit(r *Rule, owner hs.ObjectID, link hs.Link) bool {
	if len(r.fields) > 0 && (!r.fields.matchLink(link) || link.Kind != hs.LinkField && link.Kind != hs.LinkStatic) {
		return false
	}
	return r.class == nil || h.Fits(r.class, owner) || link.Kind == hs.LinkStatic && len(r.fields) > 0 && r.fields.haveStatic()
}

// staticPrefix starts the name of a static, as it does on a path.
const staticPrefix = "static "

func staticName(class, name string) string {
	return staticPrefix + strings.TrimPrefix(class+"."+name, ".")
}

func isStatic(name string) bool { return strings.HasPrefix(name, staticPrefix) }

func (all globs) haveStatic() bool { return slices.ContainsFunc(all, isStatic) }

// matchField is match, but only a glob that says so matches a static.
func (all globs) matchField(name string) bool {
	return slices.ContainsFunc(all, func(glob string) bool {
		return isStatic(glob) == isStatic(name) && matchGlob(glob, name)
	})
}

func (all globs) matchLink(link hs.Link) bool {
	if link.Kind == hs.LinkStatic {
		return all.matchField(staticName(link.Scope, link.Name))
	}
	return link.Name != "" && !link.Kind.IsRoot() && all.matchField(link.Name)
}
