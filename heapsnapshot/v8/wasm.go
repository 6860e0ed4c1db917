package v8

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartweb"
)

// A release build of dart2wasm has no names, so V8 calls its types canon1, canon2 and
// so on, and one type serves all classes of the same layout. But an object has the
// number of its class in its first field, and the source map names each number.

const strippedPrefix = "$canon"

// hasDartWasm goes by the function that every module of dart2wasm exports.
func (m *interpreter) hasDartWasm() bool { return m.hasEdgeNamed("$invokeMain") }

func (m *interpreter) hasStrippedWasm() bool {
	if !m.hasDartWasm() {
		return false
	}
	// A build with names can have a few types without one.
	balance := 0
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		switch {
		case !m.isWasmObject(o):
		case bytes.HasPrefix(m.name(o), []byte(strippedPrefix)):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// moduleWithGlobals is V8's object for one that has so many that are references, or None. A word can have either size.
func (m *interpreter) moduleWithGlobals(count int) hs.ObjectID {
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		if bytes.HasSuffix(m.name(o), []byte("WasmTrustedInstanceData")) {
			words := int64(count + arrayHeader)
			if size := m.g.Bytes(m.internal(o, "tagged_globals_buffer")); size == 4*words || size == 8*words {
				return o
			}
		}
	}
	return hs.None
}

// fitModule finds the types of which a build knows that they have no class number. It reports whether the heap has its module.
func (m *interpreter) fitModule(build *hs.WebBuild) bool {
	module := m.moduleWithGlobals(build.Slots)
	byType := m.internal(module, "managed_object_maps")
	m.isNumberless = map[hs.ObjectID]bool{}
	for slot, ref := range m.g.Refs(byType) {
		if structType, isListed := m.g.FieldID(byType, slot).Slot(); isListed && build.IsNumberless(structType) {
			m.isNumberless[ref.Target()] = true
		}
	}
	return module != hs.None
}

func (m *interpreter) isWasmObject(o hs.ObjectID) bool {
	return m.types[o] == nodeWasm || m.types[o] == nodeObject && bytes.HasSuffix(m.name(o), []byte(wasmSuffix))
}

// hasClassNumber tells by a struct's shape whether it starts with one. The optimiser takes the number out of a type that is never tested
// or called through a supertype. Such a type has no supertype left, and its first field is just data.
func (m *interpreter) hasClassNumber(shape hs.ObjectID) bool {
	// The hidden edges of a type's description lead to its supertypes.
	description := m.internal(shape, "constructor")
	for slot, ref := range m.g.Refs(description) {
		if kind, _ := m.edge(description, slot); kind == edgeHidden && ref.Target() != shape {
			return !m.isNumberless[shape]
		}
	}
	return false
}

func (m *interpreter) restoreWasm(names *hs.Names) {
	if !m.hasDartWasm() {
		names.Misfit("it is of dart2wasm, and this heap has no such program")
		return
	}
	examples := m.wasmExamples()
	if len(examples) == 0 {
		names.Misfit("this snapshot lacks the numbers that tell each object's class; take it in Chrome, or in Node with exposeNumericValues")
		return
	}
	foreign, conflict := m.fitWasm(examples, names.Wasm)
	if conflict != "" {
		names.Misfit("it is of another build: " + conflict)
		return
	}
	m.minified = false
	m.renameWasm(names.Wasm, foreign)
}

// wasmKind is a type of struct, by the place of its name in the file, with a class number that it has.
type wasmKind struct {
	structType uint32
	number     string
}

// wasmKindOf is the type and the class number of o, if it has one. Those start from 1.
func (m *interpreter) wasmKindOf(o hs.ObjectID) (_ wasmKind, ok bool) {
	if !m.isWasmObject(o) || !m.hasClassNumber(m.internal(o, shapeEdge)) {
		return wasmKind{}, false
	}
	first := m.internal(o, "$field0")
	number := m.name(first)
	if m.types[first] != nodeString || len(number) == 0 || number[0] < '1' || number[0] > '9' {
		return wasmKind{}, false
	}
	return wasmKind{m.names[o], string(number)}, true
}

// wasmExamples has one object of each kind.
func (m *interpreter) wasmExamples() (examples []hs.ObjectID) {
	seen := map[wasmKind]bool{}
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		if kind, ok := m.wasmKindOf(o); ok && !seen[kind] {
			seen[kind] = true
			examples = append(examples, o)
		}
	}
	return examples
}

// wasmString is the class that wraps a string of JavaScript.
const wasmString = "JSStringImpl"

// A large program has a few types that only look like those of classes. Up to one in foreignShare may contradict its map.
const foreignShare = 100

// fitWasm finds the structs that are no Dart objects, such as the state of an async function, whose
// first field is just a number. conflict is "" unless there are too many, so that the map is of another build.
// One class more or less shifts the numbers after it, and the SDK's classes lie among the program's.
func (m *interpreter) fitWasm(examples []hs.ObjectID, originals map[string]string) (foreign map[wasmKind]bool, conflict string) {
	foreign = map[wasmKind]bool{}
	types, contradictedTypes := map[uint32]bool{}, map[uint32]bool{}
	var hasText, hasString bool
	for _, o := range examples {
		kind, _ := m.wasmKindOf(o)
		class, known := originals["Class"+kind.number]
		held := m.heldByWasm(o)
		types[kind.structType] = true
		hasText = hasText || held.texts > 0
		switch {
		case !known:
			conflict = cmp.Or(conflict, "it has no class number "+kind.number)
		case !held.suits(class):
			conflict = cmp.Or(conflict, fmt.Sprintf("it calls class number %s %s, whose objects look different", kind.number, class))
		default:
			hasString = hasString || class == wasmString
			continue
		}
		foreign[kind] = true
		contradictedTypes[kind.structType] = true
	}
	switch {
	case len(contradictedTypes)*foreignShare > len(types):
		return nil, conflict
	case hasText && !hasString && slices.Contains(slices.Collect(maps.Values(originals)), wasmString):
		return nil, "it gives String another number than the heap does"
	}
	return foreign, ""
}

// wasmHeld counts what the fields of an object refer to.
type wasmHeld struct {
	// arrays includes objects that the optimiser has left without a field.
	texts, arrays, others int
}

func (m *interpreter) heldByWasm(o hs.ObjectID) (held wasmHeld) {
	for slot, ref := range m.g.Refs(o) {
		kind, _ := m.edge(o, slot)
		switch target := ref.Target(); {
		case kind != edgeProperty:
		case m.types[target] == nodeString || m.types[target] == nodeRope || m.types[target] == nodeSlice:
			held.texts++
		case m.isWasmObject(target) && m.internal(target, "$field0") == hs.None:
			held.arrays++
		default:
			held.others++
		}
	}
	return held
}

// suits allows for fields that the optimiser has dropped.
func (held wasmHeld) suits(class string) bool {
	switch _, _, isTypedList := dartweb.TypedList(class); {
	case class == wasmString:
		return held == wasmHeld{texts: 1}
	case class == "BoxedBool" || class == "BoxedInt" || class == "BoxedDouble":
		return held == wasmHeld{}
	case isTypedList:
		return held == wasmHeld{} || held == wasmHeld{arrays: 1}
	}
	// These are abstract: the application of a mixin, and the types of WebAssembly itself.
	return !strings.Contains(class, "&") && !wasmReference.MatchString(class)
}

var wasmReference = regexp.MustCompile(`^Wasm(Any|Eq|Struct|Array|Func|Extern)Ref$`)

func (m *interpreter) renameWasm(originals map[string]string, foreign map[wasmKind]bool) {
	// Objects of a class must share their string, or each would be classified anew.
	places := map[string]uint32{}
	setClass := func(o hs.ObjectID, class string) {
		if place, known := places[class]; known {
			m.names[o] = place
			return
		}
		m.setName(o, "$"+class+wasmSuffix)
		places[class] = m.names[o]
	}
	for o := hs.Root; int(o) <= m.g.Len(); o++ {
		kind, ok := m.wasmKindOf(o)
		if !ok || foreign[kind] {
			continue
		}
		class := originals["Class"+kind.number]
		setClass(o, class)
		if array, _, isTyped := dartweb.TypedList(class); isTyped {
			// The one reference of a typed list is its array, which gets the name that a plain build has for it.
			for slot, ref := range m.g.Refs(o) {
				if kind, _ := m.edge(o, slot); kind == edgeProperty && m.isWasmObject(ref.Target()) {
					setClass(ref.Target(), array)
				}
			}
		}
	}
}
