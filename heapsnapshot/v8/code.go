package v8

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Definitions implements heapsnapshot.JSObjects.
func (r *runtime) Definitions() hs.Set { return r.definitions() }

func (r *runtime) findDefinitions() hs.Set {
	found := r.g.NewSet()
	// A method is a definition too, unlike any other value that a class or a prototype has.
	add := func(o hs.ObjectID) {
		r.addWithStores(found, o)
		for slot, ref := range r.g.Refs(o) {
			if kind, _ := r.edge(o, slot); kind == edgeProperty && r.roles[ref.Target()] == roleClosure {
				found.Add(ref.Target())
			}
		}
	}
	for function := range r.ownFunctions.Union(r.engineFunctions).All() {
		if prototype := r.follow(function, edgeProperty, "prototype"); r.follow(prototype, edgeProperty, "constructor") == function {
			add(function)
			add(prototype)
		}
	}
	// The scope of a program of dart2js has its classes and functions.
	for _, scope := range r.dartScopes {
		found.Add(scope)
	}
	found.Remove(hs.None)
	return found
}

// IsOfWasmModule implements heapsnapshot.JSObjects.
func (r *runtime) IsOfWasmModule(o hs.ObjectID) bool {
	return strings.HasPrefix(r.g.Class(o).Name, "system / Wasm")
}
