package v8

import (
	"unicode"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Subtypes is one of the Capabilities. It goes by prototype chains, as
// instanceof does.
func (r *runtime) Subtypes(name string) ([]hs.ClassID, bool) {
	return r.subtypes()[name], len(r.prototypes) > 0
}

// readSubtypes lists, for the name of each constructor, the classes that descend from it.
func (r *runtime) readSubtypes() map[string][]hs.ClassID {
	subtypes := map[string][]hs.ClassID{}
	for name := range r.constructors {
		subtypes[name] = []hs.ClassID{}
	}
	for i, class := range r.g.Classes() {
		id := hs.ClassID(i)
		prototypes := r.prototypes[id]
		chains := map[string]int{}
		for _, prototype := range prototypes {
			for name := range r.constructorsFrom(prototype) {
				chains[name]++
			}
		}
		delete(chains, class.Name)
		subtypes[class.Name] = append(subtypes[class.Name], id)
		for name, count := range chains {
			// A class without a script, such as Object, can have objects of many
			// chains. It descends only from what they all do.
			if class.Library != "" || count == len(prototypes) {
				subtypes[name] = append(subtypes[name], id)
			}
		}
	}
	return subtypes
}

// constructorsFrom is the names of the constructors of a prototype and of those above it.
func (r *runtime) constructorsFrom(prototype hs.ObjectID) map[string]bool {
	names := map[string]bool{}
	for depth := 0; prototype != hs.None && depth <= maxNesting; depth++ {
		constructor := r.follow(prototype, edgeProperty, "constructor")
		if name := r.g.Value(constructor); name.Type == hs.ValueName {
			names[name.Text] = true
		}
		prototype = r.follow(prototype, edgeProperty, "__proto__")
	}
	return names
}

// UnusedClasses is one of the Capabilities. A class without objects shows only
// as its constructor. A function that was never called with new has no prototype yet, so
// the program's own count by their capital letter.
func (r *runtime) UnusedClasses() (classes []hs.Class) {
	known := map[[2]string]bool{}
	add := func(class hs.Class) {
		if key := [2]string{class.Name, class.Library}; !known[key] {
			known[key] = true
			classes = append(classes, class)
		}
	}
	for function := range r.ownFunctions.All() {
		name := r.g.Value(function).Text
		first, _ := utf8.DecodeRuneInString(name)
		if unicode.IsUpper(first) || r.constructors[name] && r.follow(function, edgeProperty, "prototype") != hs.None {
			add(hs.Class{Name: name, Library: r.scriptName(function), Origin: hs.OriginApp})
		}
	}
	for name := range r.constructors {
		add(hs.Class{Name: name, Origin: hs.OriginSDK})
	}
	for _, node := range r.possibleNodes() {
		add(hs.Class{Name: node, Origin: hs.OriginSDK})
		add(hs.Class{Name: detachedPrefix + node, Origin: hs.OriginSDK})
	}
	return classes
}
