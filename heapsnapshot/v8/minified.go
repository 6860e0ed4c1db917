package v8

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// dart compile js -O2 and above give classes, top-level functions and statics names of
// one to three letters, which the source map lists. Methods and fields are named
// apart from those, so only what is known to be one of the three is looked up.

// dartProgram is the output of one run of dart2js, as it stands in the heap.
type dartProgram struct {
	// scope has the variables of its script, and statics is the object whose properties are the static fields.
	scope, statics hs.ObjectID
	// globals is the constructors and the top-level and static functions.
	globals []hs.ObjectID
	// coreTypes is where the program keeps the real names of a few types, such as int, to print them.
	coreTypes hs.ObjectID
}

// restoreNames applies the source map, before anything is classified by its name.
func (m *interpreter) restoreNames() {
	programs := m.findDartPrograms()
	m.dartPrograms = programs
	m.minified = slices.ContainsFunc(programs, m.isMinified) || m.hasStrippedWasm()
	switch names := m.dartNames(); {
	case names == nil:
	case names.Build != nil && names.Build.Slots > 0 && m.hasDartWasm() && !m.fitModule(names.Build):
		names.Misfit("it is of another build: its module has other globals than the heap's")
	case names.Wasm != nil && len(names.Wasm) == 0 && m.hasDartWasm():
		// A build that is not minified has the names of its classes itself.
	case names.Wasm != nil:
		m.restoreWasm(names)
	case names.JavaScript == nil:
	case len(programs) == 0 && m.hasDartWasm():
		names.Misfit("this heap is of dart2wasm, and only the .wasm.map of a build with --minify names its classes")
	case len(programs) == 0:
		names.Misfit("this heap has no program of dart2js")
	case len(names.JavaScript) == 0 && names.Build != nil && !m.minified:
	case len(names.JavaScript) == 0:
		names.Misfit("it has no names of dart2js; give the map that the compiler wrote for the main file, such as main.dart.js.map")
	default:
		m.restoreJavaScript(names, programs)
	}
}

// holderName matches the variables whose properties are the globals.
var holderName = regexp.MustCompile(`^[A-Z]{1,3}$`)

func (m *interpreter) findDartPrograms() (programs []dartProgram) {
	// This spares most heaps the search.
	if !m.hasEdgeNamed(coreTypesProperty) {
		return nil
	}
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		if m.types[o] != nodeObject || !m.isContext(o) || !m.isDartContext(o) {
			continue
		}
		program := dartProgram{scope: o, statics: m.follow(o, edgeContext, dartStaticsVariable)}
		var holders []hs.Ref
		for slot, ref := range m.g.Refs(o) {
			kind, name := m.edge(o, slot)
			switch {
			case kind != edgeContext:
			case holderName.MatchString(name):
				holders = append(holders, ref)
			case name == "w" || name == "holders":
				// Each deferred part has its own, which may be only in this list.
				for index, listed := range m.g.Refs(ref.Target()) {
					if kind, _ := m.edge(ref.Target(), index); kind == edgeElement {
						holders = append(holders, listed)
					}
				}
			case name == "v" || name == "init":
				program.coreTypes = m.follow(ref.Target(), edgeProperty, coreTypesProperty)
			}
		}
		for i, holder := range holders {
			if !slices.Contains(holders[:i], holder) {
				program.globals = m.appendGlobals(program.globals, holder.Target())
			}
		}
		if program.coreTypes != hs.None {
			programs = append(programs, program)
			m.dartScopes = append(m.dartScopes, o)
		}
	}
	return programs
}

const coreTypesProperty = "mangledGlobalNames"

func (m *interpreter) hasEdgeNamed(name string) bool {
	return slices.ContainsFunc(m.g.Fields(), func(field hs.Field) bool { return field.Name == name })
}

func (m *interpreter) isContext(o hs.ObjectID) bool {
	return bytes.HasPrefix(m.name(o), []byte("system / Context"))
}

// appendGlobals leaves out the holder of constants, whose functions are named otherwise or not at all.
func (m *interpreter) appendGlobals(globals []hs.ObjectID, holder hs.ObjectID) []hs.ObjectID {
	for slot, ref := range m.g.Refs(holder) {
		kind, name := m.edge(holder, slot)
		if function := ref.Target(); kind == edgeProperty && m.types[function] == nodeClosure && string(m.name(function)) == name {
			globals = append(globals, function)
		}
	}
	return globals
}

func (m *interpreter) isMinified(program dartProgram) bool {
	return m.follow(program.coreTypes, edgeProperty, "int") == hs.None
}

// restoreJavaScript restores the programs that the map fits. A page can have several.
func (m *interpreter) restoreJavaScript(names *hs.Names, programs []dartProgram) {
	var conflict string
	fits := false
	m.minified = false
	for _, program := range programs {
		found := m.conflictOf(program, names.JavaScript)
		conflict = cmp.Or(conflict, found)
		fits = fits || found == ""
		switch {
		case !m.isMinified(program):
		case found == "":
			m.restoreProgram(program, names.JavaScript)
		default:
			m.minified = true
		}
	}
	if !fits {
		names.Misfit("it is of another build: " + conflict)
	}
}

func (m *interpreter) restoreProgram(program dartProgram, originals map[string]string) {
	if m.restoredClasses == nil {
		m.restoredClasses = map[scriptName]string{}
	}
	m.originals = originals
	for _, function := range program.globals {
		name := string(m.name(function))
		// The function that stands for a class's unnamed constructor has no name in the map.
		original := originals[name]
		if original == "" {
			continue
		}
		if m.isDartClass(function) {
			script, _ := m.scriptOf(function)
			m.restoredClasses[scriptName{script, name}] = original
		}
		m.setName(function, original)
	}
	for slot := range m.g.Refs(program.statics) {
		if kind, name := m.edge(program.statics, slot); kind == edgeProperty && originals[name] != "" {
			m.rename(program.statics, slot, m.addField(edgeProperty, hs.Field{Name: originals[name], Alias: name}))
		}
	}
	m.restoredStatics = append(m.restoredStatics, program.statics)
}

// scriptName is the name of a class in the script that declares it.
type scriptName struct{ script, name string }

// setName changes what the file calls a node.
func (m *interpreter) setName(o hs.ObjectID, name string) {
	const longest = 1024
	m.names[o] = uint32(len(m.strings.places))
	m.strings.add([]byte(name[:min(len(name), longest)]))
}

// isDartClass tells a constructor from other functions: dart2js has it mark its prototype.
func (m *interpreter) isDartClass(function hs.ObjectID) bool {
	prototype := m.follow(function, edgeProperty, "prototype")
	return m.follow(prototype, edgeProperty, "$i"+string(m.name(function))) == function
}

// Fields are a, b, c and so on in every class, in the order of their declarations, and
// no map lists them. These are the SDK's that heapsh reads.
var (
	tableFields = map[string]string{"a": "_length", "b": "_strings", "c": "_nums", "d": "_rest", "e": "_first", "f": "_last"}
	cellFields  = map[string]map[string]string{
		"LinkedHashMapCell":  {"a": "hashMapCellKey", "b": "hashMapCellValue", "c": "_next", "d": "_previous"},
		"_LinkedHashSetCell": {"a": "_element", "b": "_next", "c": "_previous"},
	}
	enumFields = map[string]string{"a": "index", "b": "_name"}
)

// restoreSDKFields names the fields of the collections and enums whose classes were restored.
func (m *interpreter) restoreSDKFields() {
	if m.restoredClasses == nil {
		return
	}
	scripts := map[string]bool{}
	for class := range m.restoredClasses {
		scripts[class.script] = true
	}
	isEnum := m.findEnumsByPrototype()
	m.restoredFields = make([]map[string]string, len(m.g.Classes()))
	for id, class := range m.g.Classes() {
		switch role := m.classRoles[id]; {
		case !scripts[class.Library]:
		case role == roleDartMap || role == roleDartSet:
			m.restoredFields[id] = tableFields
		case role == roleDartCell:
			m.restoredFields[id] = cellFields[class.Name]
		case isEnum[hs.ClassID(id)]:
			m.restoredFields[id] = enumFields
		}
	}
	added := map[hs.Field]hs.FieldID{}
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		fields := m.restoredFields[m.g.ClassID(o)]
		if fields == nil {
			continue
		}
		for slot := range m.g.Refs(o) {
			kind, name := m.edge(o, slot)
			original := fields[name]
			if kind != edgeProperty || original == "" {
				continue
			}
			restored := hs.Field{Name: original, Alias: name}
			if added[restored] == 0 {
				added[restored] = m.addField(edgeProperty, restored)
			}
			m.rename(o, slot, added[restored])
		}
	}
}

func (m *interpreter) findEnumsByPrototype() map[hs.ClassID]bool {
	isEnum := map[hs.ClassID]bool{}
	for class, prototypes := range m.prototypes {
		isEnum[class] = m.constructorsFrom(prototypes[0])["_Enum"]
	}
	return isEnum
}

// restoreDeclared translates the names that the shape of o lists, as its edges were.
func (r *runtime) restoreDeclared(o hs.ObjectID, names []string) []string {
	var originals map[string]string
	if class := int(r.g.ClassID(o)); class < len(r.restoredFields) {
		originals = r.restoredFields[class]
	}
	if slices.Contains(r.restoredStatics, o) {
		originals = r.originals
	}
	if originals == nil {
		return names
	}
	restored := make([]string, len(names))
	for i, name := range names {
		restored[i] = cmp.Or(originals[name], name)
	}
	return restored
}
