package v8

import (
	"cmp"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Scripts implements heapsnapshot.Scripts. It leaves out a name under which several
// different texts were compiled, as after a module was changed and loaded again.
func (r *runtime) Scripts(func(string) bool) []hs.Script {
	positions := map[hs.ObjectID]map[hs.Position]bool{}
	examples := map[hs.ObjectID]hs.ObjectID{}
	for _, l := range r.sortedLines() {
		script := r.script(l.function)
		if positions[script] == nil {
			positions[script] = map[hs.Position]bool{}
			examples[script] = l.function
		}
		positions[script][l.position()] = true
	}
	byName := map[string]hs.Script{}
	texts := map[string]hs.Value{}
	var ambiguous []string
	for script, function := range examples {
		name, text := r.scriptName(function), r.g.Value(r.internal(script, "source"))
		if other, isTaken := texts[name]; isTaken && other != text || !isAppScript(name) {
			ambiguous = append(ambiguous, name)
		}
		texts[name] = text
		byName[name] = hs.Script{URI: name, Origin: name, Start: text.Text, Functions: slices.AppendSeq(byName[name].Functions, maps.Keys(positions[script]))}
	}
	for _, name := range ambiguous {
		delete(byName, name)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b hs.Script) int { return cmp.Compare(a.URI, b.URI) })
}

// OutlineOf implements heapsnapshot.Scripts.
func (r *runtime) OutlineOf(o hs.ObjectID) hs.Outline {
	if r.roles[o] == roleGenerator {
		return hs.Outline{Position: r.positionOf(r.internal(o, "function")), IsSuspended: true}
	}
	return hs.Outline{Position: r.positionOf(o)}
}
