package v8

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// ancestry is what a prototype says about its objects.
type ancestry struct {
	// script declares the constructor. It is "" for a built-in one.
	script string
	// builtin is the nearest built-in constructor up the chain.
	builtin string
}

// maxNesting bounds walks up prototypes and contexts, which a damaged file can make cyclic.
const maxNesting = 64

func (m *interpreter) ancestryOf(prototype hs.ObjectID, known map[hs.ObjectID]ancestry, depth int) ancestry {
	a, ok := known[prototype]
	if ok || prototype == hs.None || depth > maxNesting {
		return a
	}
	constructor := m.follow(prototype, edgeProperty, "constructor")
	script, scripted := m.scriptOf(constructor)
	if m.types[constructor] == nodeClosure && !scripted {
		a.builtin = string(m.name(constructor))
	} else {
		a = m.ancestryOf(m.follow(prototype, edgeProperty, "__proto__"), known, depth+1)
		a.script = cmp.Or(script, a.script)
	}
	known[prototype] = a
	return a
}

// scriptOf is the file or the URL that a function comes from.
func (m *interpreter) scriptOf(closure hs.ObjectID) (name string, ok bool) {
	if m.types[closure] != nodeClosure {
		return "", false
	}
	script := m.script(closure)
	if m.types[script] != nodeCode {
		return "", false
	}
	name = strings.TrimPrefix(strings.TrimPrefix(string(m.name(script)), "system / Script"), " / ")
	return cmp.Or(name, "(eval)"), true
}

// script is the Script node of a function, or None.
func (r *runtime) script(closure hs.ObjectID) hs.ObjectID {
	shared := r.internal(closure, "shared")
	script := cmp.Or(r.internal(shared, "script"), r.internal(shared, "script_or_debug_info"))
	if script == hs.None || r.isScript(script) {
		return script
	}
	// A function that a debugger has paused in has one more object in between. Node 20 does not name its edges.
	for _, ref := range r.g.Refs(script) {
		if r.isScript(ref.Target()) {
			return ref.Target()
		}
	}
	return script
}

func (r *runtime) isScript(o hs.ObjectID) bool { return r.internal(o, "source") != hs.None }

func isAppScript(script string) bool {
	return script != "" && !strings.HasPrefix(script, "node:") && !strings.HasPrefix(script, "extensions::") && script != "v8/LoadTimes"
}

const packagesFolder = "node_modules/"

func packageOf(class classKey) string {
	script := strings.ReplaceAll(class.library, `\`, "/")
	if i := strings.LastIndex(script, packagesFolder); i >= 0 {
		first, rest, _ := strings.Cut(script[i+len(packagesFolder):], "/")
		if second, _, _ := strings.Cut(rest, "/"); strings.HasPrefix(first, "@") {
			return first + "/" + second
		}
		return first
	}
	switch {
	case strings.HasPrefix(script, "node:"):
		return "Node"
	case script != "":
		return script
	case class.origin == hs.OriginSDK:
		return "JavaScript"
	}
	return "the engine"
}
