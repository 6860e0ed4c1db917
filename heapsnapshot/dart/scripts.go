package dart

import (
	"maps"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// Scripts implements heapsnapshot.Scripts.
func (r *runtime) Scripts(isWanted func(uri string) bool) []hs.Script {
	g := r.g
	members := map[string]map[string][]string{}
	folders := map[string]string{}
	for _, class := range r.classObjects {
		library := g.Value(g.Follow(class, "library_")).Text
		if library == "" || dartmodel.IsSDK(library) || !isWanted(library) {
			continue
		}
		if members[library] == nil {
			members[library] = map[string][]string{}
		}
		name, declared := g.Value(class).Text, r.sourceNames(g.Follow(class, "fields_"))
		// The functions of a class are no use, for they include some that it only inherits.
		if name == "::" {
			name, declared = "", append(declared, r.sourceNames(g.Follow(class, "functions_"))...)
		}
		members[library][name] = declared
		if script := g.Follow(class, "script_"); r.folderOf(script) != "" {
			folders[dartmodel.PackageOf(g.Value(script).Text)] = r.folderOf(script)
		}
	}
	var scripts []hs.Script
	for _, library := range slices.Sorted(maps.Keys(members)) {
		script := hs.Script{URI: library, Members: members[library]}
		if name := dartmodel.PackageOf(library); name == "" {
			script.Origin = library
		} else if folders[name] != "" {
			script.Origin = folders[name] + strings.TrimPrefix(library, "package:"+name)
		}
		scripts = append(scripts, script)
	}
	return scripts
}

// folderOf is the URL of the lib folder of a script's package, or "". A snapshot cuts a long
// URL, but tells its length, and the folder is only the start of it.
func (r *runtime) folderOf(script hs.ObjectID) string {
	uri, resolved := r.g.Value(script).Text, r.g.Value(r.g.Follow(script, "resolved_url_"))
	name := dartmodel.PackageOf(uri)
	if name == "" || !strings.HasPrefix(resolved.Text, "file:") {
		return ""
	}
	within := strings.TrimPrefix(uri, "package:"+name)
	length := int(resolved.Int) - len(within)
	if length < 0 || length > len(resolved.Text) || !strings.HasPrefix(within, resolved.Text[length:]) {
		return ""
	}
	return resolved.Text[:length]
}

// sourceNames is the names in an array of strings or of fields or functions, without those that the compiler has made up.
func (r *runtime) sourceNames(array hs.ObjectID) (names []string) {
	for _, element := range r.elements(array) {
		if name, isInSource := sourceName(r.g.Value(element.Target()).Text); isInSource {
			names = append(names, name)
		}
	}
	return names
}

// sourceName takes the key of its library off a private name.
func sourceName(name string) (_ string, isInSource bool) {
	name, _, _ = strings.Cut(name, "@")
	return name, name != "" && name != "this" && !strings.ContainsAny(name, ":#|")
}

// OutlineOf implements heapsnapshot.Scripts.
func (r *runtime) OutlineOf(o hs.ObjectID) hs.Outline {
	g := r.g
	function := r.FunctionOf(o)
	outline := hs.Outline{IsSuspended: r.role(o) == roleSuspendState, Parameters: r.sourceNames(g.Follow(function, "positional_parameter_names_"))}
	scope := r.functionScope(function)
	shape, isKnown := r.shapeOf(scope)
	for first := 0; isKnown && first < len(g.Refs(scope)); first += shape.size {
		if name, isInSource := sourceName(g.Value(g.Target(scope, first+scopeName)).Text); isInSource {
			outline.Captured = append(outline.Captured, name)
		}
	}
	// A tear-off has its method for a parent, and is no deeper than that.
	if r.functionNames(function).code.IsMethod {
		return outline
	}
	for outermost := r.outermostFunction(function); function != outermost; function = g.Follow(g.Follow(function, "data_"), "parent_function_") {
		outline.Depth++
	}
	return outline
}
