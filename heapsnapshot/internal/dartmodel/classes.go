package dartmodel

// This file tells what a class inherits, and which methods it has.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Lineage is a class and then its supertypes, the nearest first. Without a hierarchy,
// those are the classes whose fields it starts with.
func (h *Heap) Lineage(class hs.ClassID) []hs.ClassID {
	if known, ok := h.lineages.Load(class); ok {
		return known.([]hs.ClassID)
	}
	lineage := []hs.ClassID{class}
	for i := 0; i < len(lineage); i++ {
		for _, super := range h.Declaration(lineage[i]).Supertypes {
			if !slices.Contains(lineage, super) {
				lineage = append(lineage, super)
			}
		}
	}
	// No class has an empty name, so this only asks whether there is a hierarchy.
	if _, hasHierarchy := h.Graph.Subtypes(""); !hasHierarchy {
		lineage = append(lineage, h.likelyBases(class)...)
	}
	h.lineages.Store(class, lineage)
	return lineage
}

func (h *Heap) likelyBases(class hs.ClassID) (bases []hs.ClassID) {
	// Many unrelated classes start with the same one field, such as _value.
	const fewestFields = 2
	for id, base := range h.Graph.Classes() {
		if hs.ClassID(id) != class && base.Origin == hs.OriginApp && len(base.Fields) >= fewestFields && h.Inherits(class, hs.ClassID(id)) {
			bases = append(bases, hs.ClassID(id))
		}
	}
	return bases
}

// Method is one that a class declares or inherits.
type Method struct {
	Name     string
	Declarer hs.ClassID
}

// Methods lists those of a class, the nearest first. isComplete is false if the snapshot may lack some.
func (h *Heap) Methods(class hs.ClassID) (methods []Method, isComplete bool) {
	for _, declarer := range h.Lineage(class) {
		for _, name := range h.Declaration(declarer).Methods {
			methods = append(methods, Method{name, declarer})
		}
	}
	return methods, h.Declaration(class).ListsMethods
}

// DeclarerOf is the class that a function is a member of, if the snapshot has that class.
func (h *Heap) DeclarerOf(code hs.Code) (_ hs.ClassID, found bool) {
	if code.Class == "" {
		return 0, false
	}
	// A part of a library has its own URI in a function, and the library's in a class.
	i := slices.IndexFunc(h.Graph.Classes(), func(class hs.Class) bool {
		return class.Name == code.Class && (class.Library == code.Library || PackageOf(code.Library) != "" && PackageOf(class.Library) == PackageOf(code.Library))
	})
	return hs.ClassID(max(i, 0)), i >= 0
}
