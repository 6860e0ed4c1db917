package dart

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// hierarchy is what a JIT compiler keeps to know when a call has one target. A
// mixin application is a class that implements its mixin.
type hierarchy struct {
	byName map[string][]hs.ClassID
	// below has each class's direct subclasses and implementors.
	below [][]hs.ClassID
	// above is the reverse, and described has each class's Class object.
	above     [][]hs.ClassID
	described []hs.ObjectID
}

// Declaration implements heapsnapshot.DartObjects.
func (r *runtime) Declaration(class hs.ClassID) (d hs.DartDeclaration) {
	h := r.hierarchy()
	if h == nil {
		return d
	}
	d.Supertypes = h.above[class]
	constructor := r.g.Classes()[class].Name + "."
	for _, ref := range r.elements(r.g.Follow(h.described[class], "functions_")) {
		switch name := r.g.Value(ref.Target()).Text; {
		case strings.HasPrefix(name, constructor):
			// A precompiler drops the functions that nothing looks up, and constructors are among them.
			d.ListsMethods = true
		case name != "" && !strings.Contains(name, ":"):
			d.Methods = append(d.Methods, name)
		}
	}
	return d
}

// Subtypes is one of the Capabilities.
func (r *runtime) Subtypes(name string) ([]hs.ClassID, bool) {
	h := r.hierarchy()
	if h == nil {
		return nil, false
	}
	found := slices.Clone(h.byName[name])
	seen := map[hs.ClassID]bool{}
	for _, class := range found {
		seen[class] = true
	}
	for next := 0; next < len(found); next++ {
		for _, class := range h.below[found[next]] {
			if !seen[class] {
				seen[class] = true
				found = append(found, class)
			}
		}
	}
	return found, true
}

func (r *runtime) readHierarchy() *hierarchy {
	g := r.g
	ids := r.classesByName()
	if len(ids) == 0 {
		ids = r.classesByPlace()
	}
	count := len(g.Classes())
	h := &hierarchy{
		byName: make(map[string][]hs.ClassID, count), below: make([][]hs.ClassID, count),
		above: make([][]hs.ClassID, count), described: make([]hs.ObjectID, count),
	}
	for _, o := range r.classObjects {
		class, known := ids[o]
		if !known {
			continue
		}
		h.described[class] = o
		for _, field := range []string{"direct_subclasses_", "direct_implementors_"} {
			for _, ref := range r.elements(r.store(g.Follow(o, field))) {
				if subtype, known := ids[ref.Target()]; known {
					h.below[class] = append(h.below[class], subtype)
					h.above[subtype] = append(h.above[subtype], class)
				}
			}
		}
	}
	if !slices.ContainsFunc(h.below, func(subtypes []hs.ClassID) bool { return len(subtypes) > 0 }) {
		return nil
	}
	var dartClasses []hs.ClassID
	for id, class := range g.Classes() {
		h.byName[class.Name] = append(h.byName[class.Name], hs.ClassID(id))
		if class.Library != "" && r.layouts[id].role != roleNull {
			dartClasses = append(dartClasses, hs.ClassID(id))
		}
	}
	// The VM does not list the subclasses of Object.
	for _, class := range h.byName["Object"] {
		if g.Classes()[class].Library == "dart:core" {
			h.below[class] = dartClasses
		}
	}
	return h
}

// classesByName finds the class that each Class object describes, if the file has their names.
func (r *runtime) classesByName() map[hs.ObjectID]hs.ClassID {
	g := r.g
	type qualified struct{ name, library string }
	declared := make(map[qualified]hs.ClassID, len(g.Classes()))
	for id, class := range g.Classes() {
		if class.Library != "" {
			declared[qualified{class.Name, class.Library}] = hs.ClassID(id)
		}
	}
	ids := make(map[hs.ObjectID]hs.ClassID, len(r.classObjects))
	for _, o := range r.classObjects {
		library := g.Value(g.Follow(o, "library_")).Text
		if id, found := declared[qualified{g.Value(o).Text, library}]; found {
			ids[o] = id
		}
	}
	return ids
}

// classesByPlace does the same for a DevTools export. The first slice of the root
// that has Class objects is the VM's class table. It is in the order of the file's
// classes, and its first Class describes FreeListElement.
func (r *runtime) classesByPlace() map[hs.ObjectID]hs.ClassID {
	g := r.g
	firstID := slices.IndexFunc(g.Classes(), func(c hs.Class) bool { return c.Name == "FreeListElement" && c.Library == "" })
	if firstID < 0 {
		return nil
	}
	isClass := func(ref hs.Ref) bool { return r.role(ref.Target()) == roleClass }
	for _, slice := range g.Refs(hs.Root) {
		table := g.Refs(slice.Target())
		first := slices.IndexFunc(table, isClass)
		if r.role(slice.Target()) != roleRootSlice || first < 0 || len(table)-first < len(g.Classes())-firstID {
			continue
		}
		ids := map[hs.ObjectID]hs.ClassID{}
		for id := firstID; id < len(g.Classes()); id++ {
			if ref := table[first+id-firstID]; isClass(ref) {
				ids[ref.Target()] = hs.ClassID(id)
			}
		}
		return ids
	}
	return nil
}
