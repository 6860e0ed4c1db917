package v8

import (
	"iter"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// findParts gives V8's internal objects the roles that their holders imply.
func (m *interpreter) findParts() {
	g := m.g
	m.builtins = g.NewSet()
	m.suspendedIn = map[hs.ObjectID]string{}
	m.keys = map[hs.FieldID]hs.ObjectID{}
	m.ownFunctions = g.NewSet()
	m.engineFunctions = g.NewSet()
	statics := map[hs.Field]hs.FieldID{}
	for o := hs.Root; int(o) <= g.Len(); o++ {
		switch m.roles[o] {
		case roleNativeContext:
			m.nativeContexts = append(m.nativeContexts, o)
			m.findGlobal(o)
		case roleWasmInstance:
			m.wasmInstances = append(m.wasmInstances, o)
		case roleScriptTable:
			for _, ref := range g.Refs(o) {
				m.recast(ref.Target(), roleContext, roleScriptContext)
			}
		case roleContext, roleScriptContext:
			m.readContext(o)
		case roleMap, roleSet, roleWeakMap:
			m.recast(m.internal(o, "table"), roleNone, roleTable)
		case roleGenerator:
			m.recast(m.internal(o, "parameters_and_registers"), roleNone, roleFrame)
			m.suspendedIn[o] = string(m.name(m.internal(o, "function")))
		case roleClosure:
			m.recast(m.internal(o, "bindings"), roleNone, roleFrame)
			m.nameStatics(o, statics)
			m.findPrototype(o)
			m.noteAuthor(o)
		case roleDartMap, roleDartSet:
			m.findDartBuckets(o)
		default:
		}
		for store := range m.storesOf(o) {
			m.recast(store, roleNone, roleStore)
		}
	}
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if m.roles[o] == roleClosure && m.roles[m.internal(o, "context")] == roleAwaitContext {
			m.roles[o] = roleAwaitCallback
		} else if m.roles[o] == roleObject && len(g.Refs(o)) > mostFields {
			m.findKeys(o)
		}
	}
}

// mostFields is how many properties an object can have before they count as keys.
// As fields, each would make a path of its own, and a growing cache no pattern.
const mostFields = 100

func (m *interpreter) findKeys(dictionary hs.ObjectID) {
	refs := m.g.Refs(m.internal(dictionary, "properties"))
	byText := make(map[string]hs.ObjectID, len(refs)/2)
	for _, ref := range refs {
		if value := m.g.Value(ref.Target()); value.Type == hs.ValueString {
			byText[value.Text] = ref.Target()
		}
	}
	for slot := range m.g.Refs(dictionary) {
		if kind, name := m.edge(dictionary, slot); kind == edgeProperty && byText[name] != hs.None {
			m.keys[m.g.FieldID(dictionary, slot)] = byText[name]
			m.roles[dictionary] = roleDictionary
		}
	}
}

func (m *interpreter) recast(o hs.ObjectID, from, to role) {
	if o > hs.Root && m.roles[o] == from {
		m.roles[o] = to
	}
}

// storesOf yields the arrays in which an object keeps properties and elements.
func (m *interpreter) storesOf(o hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		if part := m.roles[o]; !part.hasProperties() && part != roleDartBuckets && part != roleDartCell {
			return
		}
		for slot, ref := range m.g.Refs(o) {
			if kind, name := m.edge(o, slot); kind == edgeInternal && (name == "elements" || name == "properties") && !yield(ref.Target()) {
				return
			}
		}
	}
}

// readContext names the value in a variable's cell after the variable, and knows
// the contexts that an await and that dart2js make.
func (m *interpreter) readContext(context hs.ObjectID) {
	for slot, ref := range m.g.Refs(context) {
		switch kind, name := m.edge(context, slot); {
		case kind == edgeInternal && name == "extension" && m.roles[ref.Target()] == roleGenerator:
			m.recast(context, roleContext, roleAwaitContext)
		case kind != edgeContext:
		case m.roles[ref.Target()] == roleVariableCell:
			cell := ref.Target()
			for inner := range min(len(m.g.Refs(cell)), cellEdges) {
				if m.g.FieldID(cell, inner) == hs.SlotField(0) {
					m.rename(cell, inner, m.g.FieldID(context, slot))
				}
			}
		case name == dartStaticsVariable:
			m.findDartStatics(context, ref.Target())
		}
	}
}

// cellEdges is more edges than any cell has.
const cellEdges = 8

// nameStatics lets Owner:name select the static fields of the program's classes.
func (m *interpreter) nameStatics(closure hs.ObjectID, known map[hs.Field]hs.FieldID) {
	if len(m.name(closure)) == 0 {
		return
	}
	var owner string
	for slot := range m.g.Refs(closure) {
		kind, name := m.edge(closure, slot)
		if kind != edgeProperty || name == "__proto__" || name == "prototype" {
			continue
		}
		if owner == "" {
			if script, _ := m.scriptOf(closure); !isAppScript(script) {
				return
			}
			owner = string(m.name(closure))
		}
		field := hs.Field{Name: name, Declarer: owner}
		if known[field] == 0 {
			known[field] = m.addField(edgeProperty, field)
		}
		m.rename(closure, slot, known[field])
	}
}

// findPrototype takes the prototype of a subclass out of the class that it
// extends, where it would count as an instance that never goes away.
func (m *interpreter) findPrototype(constructor hs.ObjectID) {
	prototype := m.follow(constructor, edgeProperty, "prototype")
	if m.follow(prototype, edgeProperty, "constructor") != constructor {
		return
	}
	m.constructors[m.g.Value(constructor).Text] = true
	if m.g.Class(prototype).Origin == hs.OriginApp {
		m.setClass(prototype, m.class(classKey{name: "(prototype)", origin: hs.OriginSDK, role: roleObject}))
		m.builder.SetName(prototype, m.name(constructor))
	}
}

// hostGlobals are the objects that Node and browsers put on the global object.
var hostGlobals = []string{"process", "console", "performance", "document", "chrome", "global", "globalThis", "__proto__"}

// isHostGlobal includes the symbols under which Chrome keeps the machinery of its extensions.
func isHostGlobal(name string) bool {
	return slices.Contains(hostGlobals, name) || strings.HasPrefix(name, "<symbol extensions::") || name == "<symbol modules>" || name == "<symbol module_system>"
}

// findGlobal makes the global object of a realm a part of the root.
func (m *interpreter) findGlobal(nativeContext hs.ObjectID) {
	global := m.globalOf(nativeContext)
	if m.roles[global] != roleObject && m.roles[global] != roleNative {
		return
	}
	m.roles[global] = roleGlobal
	if store := m.internal(global, "properties"); m.roles[store] == roleStore {
		m.roles[store] = roleGlobalStore
	} else {
		m.recast(store, roleNone, roleGlobalStore)
	}
	for slot, ref := range m.g.Refs(global) {
		kind, name := m.edge(global, slot)
		target := ref.Target()
		script, _ := m.scriptOf(target)
		if kind != edgeProperty || isHostGlobal(name) || m.g.Class(target).Origin >= hs.OriginRuntime ||
			m.types[target] == nodeClosure && !isAppScript(script) {
			m.builtins.Add(target)
		}
	}
}
