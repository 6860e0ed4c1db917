package v8

import (
	"context"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// export is what a module offers: the one object of Node's require, or one name of an ES module.
type export struct {
	// spelling is like `require("cart.js")` or `import("cart.mjs").items`.
	spelling string
	script   string
	// field is the reference that leads to the value.
	field string
}

// ExportLink is one of the Capabilities.
func (r *runtime) ExportLink(owner hs.ObjectID, link hs.Link) (static hs.Link, found bool) {
	switch link.Name {
	case "process", "internalBinding":
		// Node hands these to each of its own modules.
		return hs.Link{Kind: hs.LinkStatic, Name: link.Name}, link.Kind == hs.LinkCaptured && r.engineFunctions.Has(owner)
	case "exports", "value":
		e, found := r.exports()[owner]
		return hs.Link{Kind: hs.LinkStatic, Name: e.spelling, App: isAppScript(e.script)}, found && link.Name == e.field
	}
	return static, false
}

// findExports has each export by the object that refers to its value.
func (r *runtime) findExports() map[hs.ObjectID]export {
	exports := map[hs.ObjectID]export{}
	// Without a context to cancel it, this cannot fail.
	modules, _ := r.g.SelectClasses(context.Background(), r.g.Everything(), func(class *hs.Class) bool {
		return class.Origin != hs.OriginApp && (class.Name == "BuiltinModule" || class.Name == "Module" || class.Name == "system / SourceTextModule")
	})
	cached := r.requireCache()
	for module := range modules.All() {
		switch r.g.Class(module).Name {
		case "BuiltinModule":
			addRequired(exports, module, "node:"+r.g.Value(r.follow(module, edgeProperty, "id")).Text)
		case "Module":
			// One that was taken out of the cache should have gone, and the way to it is the leak.
			if cached.Has(module) {
				addRequired(exports, module, r.g.Value(r.follow(module, edgeProperty, "filename")).Text)
			}
		default:
			r.addImportable(exports, module)
		}
	}
	return exports
}

func addRequired(exports map[hs.ObjectID]export, module hs.ObjectID, script string) {
	exports[module] = export{spelling: `require("` + moduleName(script) + `")`, script: script, field: "exports"}
}

// requireCache is the modules in require.cache.
func (r *runtime) requireCache() hs.Set {
	cached := r.g.NewSet()
	for function := range r.engineFunctions.All() {
		if r.g.Value(function).Text != "Module" {
			continue
		}
		for _, ref := range r.g.Refs(r.follow(function, edgeProperty, "_cache")) {
			cached.Add(ref.Target())
		}
	}
	return cached
}

// addImportable reads the table of an ES module, in which each name is followed by the cell with its value.
func (r *runtime) addImportable(exports map[hs.ObjectID]export, module hs.ObjectID) {
	var script string
	for _, ref := range r.g.Refs(module) {
		if r.roles[ref.Target()] == roleGenerator {
			script = r.scriptName(r.internal(ref.Target(), "function"))
		}
	}
	for _, table := range r.g.Refs(module) {
		refs := r.g.Refs(table.Target())
		for slot := 1; slot < len(refs) && script != ""; slot++ {
			name, cell := r.g.Value(refs[slot-1].Target()), refs[slot].Target()
			if name.Type != hs.ValueString || r.g.Class(cell).Name != "system / Cell" {
				continue
			}
			// Another module can export the same cell again. The choice must not depend on their order in memory.
			spelling := `import("` + moduleName(script) + `").` + name.Text
			if earlier, isKnown := exports[cell]; !isKnown || spelling < earlier.spelling {
				exports[cell] = export{spelling: spelling, script: script, field: "value"}
			}
		}
	}
}

// moduleName is the same on every machine: a file without its folder, unless the name alone says nothing.
func moduleName(script string) string {
	if strings.HasPrefix(script, "node:") {
		return script
	}
	script, _, _ = strings.Cut(strings.ReplaceAll(script, `\`, "/"), "?")
	if i := strings.LastIndex(script, packagesFolder); i >= 0 {
		return script[i+len(packagesFolder):]
	}
	parts := strings.Split(script, "/")
	kept := 1
	if len(parts) > 1 && strings.HasPrefix(parts[len(parts)-1], "index.") {
		kept = 2
	}
	return strings.Join(parts[len(parts)-kept:], "/")
}
