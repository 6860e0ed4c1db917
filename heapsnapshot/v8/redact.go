package v8

import (
	"regexp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A property's name can be a field in the source, or data, as in sessions[token].
// The file does not say which. So a name counts as data unless there is evidence
// that the source has it.

// sourceNames is that evidence.
type sourceNames struct {
	// inLiteral has the keys of object literals, and inCode the other strings
	// that bytecode uses. V8 drops both along with code that has not run for a while.
	inLiteral, inCode map[string]bool
	// objects counts each class's objects, and holders those that have a property.
	objects []int
	holders map[classField]int
}

type classField struct {
	class hs.ClassID
	field hs.FieldID
}

var identifier = regexp.MustCompile(`^[\pL_$#][\pL\pN_$]*$`)

// NameMayBeData serves heapsnapshot.Graph.NameMayBeData.
func (r *runtime) NameMayBeData(holder hs.ObjectID, slot int) bool {
	role := r.roles[holder]
	kind, name := r.edge(holder, slot)
	switch {
	case kind == edgeElement:
		return role == roleObject && r.g.Class(holder).Library != wasmLibrary || role == roleDictionary
	case kind != edgeProperty || role == roleDartStatics || r.g.Class(holder).Library == wasmLibrary:
		return false
	case name == "__proto__" || name == "prototype" || name == "constructor":
		return false
	case role == roleGlobal && r.builtins.Has(r.g.Target(holder, slot)):
		return false
	case !identifier.MatchString(name):
		return true
	}
	evidence := r.sourceNames()
	if evidence.inLiteral[name] {
		return false
	}
	// For a plain object, code also has the key in cache["key"].
	if r.isPlain(holder) {
		return true
	}
	class := r.g.ClassID(holder)
	objects := evidence.objects[class]
	allHaveIt := objects > 1 && evidence.holders[classField{class, r.g.FieldID(holder, slot)}] == objects
	return !evidence.inCode[name] && !allHaveIt
}

// isPlain reports whether no constructor of the program made o.
func (r *runtime) isPlain(o hs.ObjectID) bool {
	return r.roles[o] == roleDictionary || r.roles[o] != roleGlobal && r.g.Class(o).Name == "Object"
}

func (r *runtime) findSourceNames() *sourceNames {
	g := r.g
	names := &sourceNames{
		inLiteral: map[string]bool{},
		inCode:    map[string]bool{},
		objects:   make([]int, len(g.Classes())),
		holders:   map[classField]int{},
	}
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if g.Class(o).Origin == hs.OriginMetadata && g.Value(o).Text == "(constant pool)" {
			r.readConstantPool(o, names)
		}
		if !r.roles[o].hasProperties() || r.isPlain(o) {
			continue
		}
		class := g.ClassID(o)
		names.objects[class]++
		for slot := range g.Refs(o) {
			if kind, _ := r.edge(o, slot); kind == edgeProperty {
				names.holders[classField{class, g.FieldID(o, slot)}]++
			}
		}
	}
	return names
}

func (r *runtime) readConstantPool(pool hs.ObjectID, names *sourceNames) {
	g := r.g
	for _, ref := range g.Refs(pool) {
		constant := ref.Target()
		value := g.Value(constant)
		if value.Type == hs.ValueString {
			names.inCode[value.Text] = true
		}
		// An older V8 gives the description of a literal no name.
		isLiteral := value.Text == "" || value.Text == "system / ObjectBoilerplateDescription"
		if !isLiteral || g.Class(constant).Origin != hs.OriginMetadata {
			continue
		}
		for _, key := range g.Refs(constant) {
			if text := g.Value(key.Target()); text.Type == hs.ValueString {
				names.inLiteral[text.Text] = true
			}
		}
	}
}
