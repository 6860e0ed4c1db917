package v8

import hs "github.com/heapsh/heapsh/heapsnapshot"

// namespaces are the standard globals that are no functions.
var namespaces = []string{"Atomics", "Intl", "JSON", "Math", "Reflect", "Temporal", "WebAssembly"}

// noteAuthor sorts a function by whether one of the program's scripts declares it.
func (m *interpreter) noteAuthor(closure hs.ObjectID) {
	script, _ := m.scriptOf(closure)
	switch {
	case script == "(eval)" || m.internal(closure, "bound_function") != hs.None:
		// The engine and the program both make such functions.
	case isAppScript(script):
		m.ownFunctions.Add(closure)
	default:
		m.engineFunctions.Add(closure)
	}
}

// BuiltIns tells the engine's objects from the program's, where their classes do not.
// The engine's are its functions and Node's, with their prototypes and variables, the
// standard globals, and what a realm keeps at hand. The program's are its functions and its DOM.
func (r *runtime) BuiltIns() (builtIn, own hs.Set) {
	builtIn = r.builtins.Union(r.engineFunctions)
	for function := range r.engineFunctions.All() {
		builtIn.Add(r.follow(function, edgeProperty, "prototype"))
		context := r.internal(function, "context")
		builtIn.Add(context)
		// Node keeps copies of the standard functions in this variable.
		builtIn.Add(r.follow(context, edgeContext, "primordials"))
	}
	own = r.ownFunctions.Clone()
	for o := hs.Root; int(o) <= r.g.Len(); o++ {
		if r.roles[o] == roleDOM {
			own.Add(o)
		}
		if r.roles[o] == roleNativeContext {
			for _, ref := range r.g.Refs(o) {
				builtIn.Add(ref.Target())
			}
		}
		if r.roles[o] == roleGlobal {
			for _, name := range namespaces {
				builtIn.Add(r.follow(o, edgeProperty, name))
			}
		}
		if r.IsPart(hs.Root, o) && r.roles[o] != roleVariableCell {
			builtIn.Add(o)
		}
	}
	return builtIn.Minus(own), own
}
