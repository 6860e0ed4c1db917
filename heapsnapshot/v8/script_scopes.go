package v8

import (
	"cmp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// A bundle and a module are the body of a function that has run once. V8 has their variables in a
// context like any other, which each of their closures leads to. To a programmer they are statics.

// fewestSharers is how many functions must share a scope. With fewer, the one that keeps it is worth naming.
const fewestSharers = 16

// scriptScopes has the objects that hold such variables.
type scriptScopes struct {
	// functionIn has one of the functions of a scope, by its context and by the cells of its variables.
	functionIn map[hs.ObjectID]hs.ObjectID
	// wasmInstances is the instances of WebAssembly, and wasmGlobals the arrays in which those have their globals.
	wasmInstances, wasmGlobals map[hs.ObjectID]bool
}

// scriptVariable is a static in place of a link that reads one of those variables, or that leads to their scope.
func (r *runtime) scriptVariable(holder, target hs.ObjectID, link hs.Link) (static hs.Link, found bool) {
	switch scopes := r.scriptScopes(); {
	case link.Kind == hs.LinkCaptured && scopes.functionIn[holder] != hs.None:
		return hs.Link{Kind: hs.LinkStatic, App: true, OfScript: true, Name: link.Name, Scope: r.scopeName(scopes.functionIn[holder])}, true
	case r.roles[target] == roleContext && scopes.functionIn[target] != hs.None:
		return hs.Link{Kind: hs.LinkStatic, OfScript: true, Scope: r.scopeName(scopes.functionIn[target])}, true
	case r.roles[target] == roleWasmInstance && scopes.wasmInstances[target]:
		return hs.Link{Kind: hs.LinkStatic, OfScript: true, Scope: "a WebAssembly module"}, true
	case link.Kind == hs.LinkInternal && link.Name == "" && scopes.wasmGlobals[holder]:
		// A global has only a number, which changes with each build.
		return hs.Link{Kind: hs.LinkStatic, App: true, Name: "(" + r.Title(target) + ")"}, true
	}
	return static, false
}

// scopeName is like "main.dart.js". A script that is written into a page goes by the page's file, if that has a name.
func (r *runtime) scopeName(function hs.ObjectID) string {
	const longest = 60
	return cmp.Or(words.Clip(moduleName(r.scriptName(function)), longest), "the page")
}

// sharing tells which functions have one outermost context.
type sharing struct {
	example   hs.ObjectID
	functions int
	// isRepeated says that one of them also exists in another context, so that the code around it ran twice.
	isRepeated bool
}

func (r *runtime) findScriptScopes() scriptScopes {
	sharings := map[hs.ObjectID]*sharing{}
	// These go by V8's description of a function, of which its closures have one between them.
	homes := map[hs.ObjectID]hs.ObjectID{}
	functionsIn := map[hs.ObjectID]int{}
	callable := map[hs.ObjectID]bool{}
	for closure := range r.ownFunctions.All() {
		function, context := r.internal(closure, "shared"), r.outermostContext(closure)
		if home, isKnown := homes[function]; isKnown {
			sharings[home].isRepeated = sharings[home].isRepeated || home != context
			continue
		}
		homes[function] = context
		if sharings[context] == nil {
			sharings[context] = &sharing{example: closure}
		}
		sharings[context].functions++
		functionsIn[r.script(closure)]++
		if r.g.Value(closure).Text != "" {
			callable[r.internal(function, "name_or_scope_info")] = true
		}
	}

	removed := r.removedContexts()
	scopes := scriptScopes{functionIn: map[hs.ObjectID]hs.ObjectID{}, wasmInstances: map[hs.ObjectID]bool{}, wasmGlobals: map[hs.ObjectID]bool{}}
	for context, s := range sharings {
		isScripts := s.functions >= fewestSharers && s.functions > functionsIn[r.script(s.example)]/2
		ranOnce := !s.isRepeated && !callable[r.internal(context, "scope_info")]
		if context == hs.None || !isScripts || !ranOnce || removed[r.nativeContextOf(context)] {
			continue
		}
		scopes.functionIn[context] = s.example
		for _, ref := range r.g.Refs(context) {
			if r.roles[ref.Target()] == roleVariableCell {
				scopes.functionIn[ref.Target()] = s.example
			}
		}
	}
	for _, instance := range r.wasmInstances {
		if !removed[r.internal(instance, "native_context")] {
			scopes.wasmInstances[instance] = true
			scopes.wasmGlobals[r.internal(instance, "tagged_globals_buffer")] = true
		}
	}
	return scopes
}

// removedContexts is the native contexts of the removed frames. Nothing in those should last, so the way there is the leak.
func (r *runtime) removedContexts() map[hs.ObjectID]bool {
	removed := map[hs.ObjectID]bool{}
	for _, realm := range r.listRealms() {
		removed[realm.context] = realm.isRemoved
	}
	return removed
}

// outermostContext is the last of a closure's contexts before those of its realm, or None.
func (r *runtime) outermostContext(closure hs.ObjectID) hs.ObjectID {
	outermost := hs.None
	context := r.internal(closure, "context")
	for depth := 0; depth < maxNesting && r.roles[context] == roleContext; depth++ {
		outermost = context
		context = r.internal(context, "previous")
	}
	return outermost
}

// nativeContextOf is the context of the realm that an outermost one lies in.
func (r *runtime) nativeContextOf(outermost hs.ObjectID) hs.ObjectID {
	context := r.internal(outermost, "previous")
	if r.roles[context] == roleScriptContext {
		return r.internal(context, "previous")
	}
	return context
}
