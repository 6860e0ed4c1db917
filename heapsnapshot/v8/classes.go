package v8

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// V8 has no classes, only a name on each node. For a string or a function that is
// its own text, and for many others it has a suffix that is.

// classKey is a class, and the role that its objects start with.
type classKey struct {
	name, library string
	kind          hs.Kind
	origin        hs.Origin
	role          role
}

func (m *interpreter) class(key classKey) hs.ClassID {
	id, known := m.classes[key]
	if !known {
		id = m.builder.AddClass(hs.Class{Name: key.name, Library: key.library, Package: packageOf(key), Kind: key.kind, Origin: key.origin})
		m.classes[key] = id
		m.classRoles = append(m.classRoles, key.role)
	}
	return id
}

func (m *interpreter) setClass(o hs.ObjectID, class hs.ClassID) {
	m.builder.SetClass(o, class)
	m.roles[o] = m.classRoles[class]
}

// classByType is the types whose nodes' names say nothing about their class.
var classByType = map[nodeType]classKey{
	nodeString:  {name: "(string)", kind: hs.KindString, origin: hs.OriginSDK, role: roleString},
	nodeRope:    {name: "(concatenated string)", kind: hs.KindString, origin: hs.OriginSDK, role: roleRope},
	nodeSlice:   {name: "(sliced string)", kind: hs.KindString, origin: hs.OriginSDK, role: roleSlice},
	nodeNumber:  {name: "(number)", kind: hs.KindScalar, origin: hs.OriginSDK, role: roleNumber},
	nodeBigInt:  {name: "BigInt", origin: hs.OriginSDK},
	nodeSymbol:  {name: "Symbol", origin: hs.OriginSDK},
	nodeRegExp:  {name: "RegExp", origin: hs.OriginSDK, role: roleObject},
	nodeClosure: {name: "Function", origin: hs.OriginSDK, role: roleClosure},
	nodeCode:    {name: "(compiled code)", origin: hs.OriginMetadata},
}

func (m *interpreter) classifyNodes() {
	g := m.g
	m.classes = map[classKey]hs.ClassID{}
	m.roles = bulk.Make[role](g.Len() + 1)
	m.class(classKey{origin: hs.OriginRuntime})
	type sort struct {
		kind      nodeType
		name      uint32
		prototype hs.ObjectID
	}
	var byType [nodeWasm + 1]hs.ClassID
	for kind := range byType {
		if key, ok := classByType[nodeType(kind)]; ok {
			byType[kind] = m.class(key)
		}
	}
	bySort := map[sort]hs.ClassID{}
	// ofPrototype is the class of a prototype that came first of its sort.
	ofPrototype := map[sort]hs.ClassID{}
	m.misread = map[hs.ObjectID]hs.ClassID{}
	prototypes := map[hs.ObjectID]ancestry{}
	m.setClass(hs.Root, m.class(classKey{name: "(root)", origin: hs.OriginRuntime, role: roleRootGroup}))
	for o := hs.Root + 1; int(o) <= g.Len(); o++ {
		s := sort{kind: m.types[o], name: m.names[o]}
		class := byType[s.kind]
		if s.kind == nodeObject || s.kind == nodeNative {
			s.prototype = m.follow(o, edgeProperty, "__proto__")
		}
		if s.kind == nodeObject && g.Bytes(o)%8 == 4 {
			m.compressed = true
		}
		if class == 0 {
			class = bySort[s]
			if class == 0 {
				key := m.classOf(o, m.ancestryOf(s.prototype, prototypes, 0))
				if key.role == roleView && ofPrototype[s] != 0 {
					key.role = roleObject // See isView.
				}
				class = m.class(key)
				// A subclass's prototype has the name and the prototype of its base class's
				// objects, but not their table or buffer. It must not decide their class.
				if m.follow(o, edgeProperty, "constructor") == hs.None {
					bySort[s] = class
				} else if ofPrototype[s] == 0 {
					ofPrototype[s] = class
				}
				if s.prototype != hs.None {
					m.prototypes[class] = append(m.prototypes[class], s.prototype)
				}
			}
			if former := ofPrototype[s]; former != 0 && former != class && m.classRoles[class].hasTable() {
				m.misread[o] = former
			}
		}
		m.setClass(o, class)
		m.describe(o)
	}
}

// describe keeps what a node's name says beyond its class.
func (m *interpreter) describe(o hs.ObjectID) {
	switch kind, name := m.types[o], m.name(o); {
	case m.roles[o] == roleExternal || m.roles[o] == roleBacking:
		m.builder.MarkExternal(o)
	case kind == nodeClosure && string(name) == "native_bind":
		m.builder.SetName(o, append([]byte("bound "), m.name(m.internal(o, "bound_function"))...))
	case m.roles[o] == roleOddball:
		m.describeOddball(o)
	case len(name) > 0 && (kind == nodeClosure || kind == nodeRegExp || kind == nodeCode):
		m.builder.SetName(o, name)
	case m.roles[o] == roleDOM && strings.Contains(string(name), "="):
		_, attributes, _ := strings.Cut(strings.TrimPrefix(string(name), detachedPrefix), " ")
		m.builder.SetName(o, []byte(strings.TrimSuffix(attributes, ">")))
	case kind == nodeSymbol:
		if text := m.name(m.internal(o, "name")); len(text) > 0 {
			m.builder.SetName(o, text)
		}
	}
}

// describeOddball tells null, true and their like apart. An older V8 names them
// only through the first of their strings.
func (m *interpreter) describeOddball(o hs.ObjectID) {
	name := m.name(o)
	if slot := slices.IndexFunc(m.g.Refs(o), func(ref hs.Ref) bool { return m.types[ref.Target()] == nodeString }); slot >= 0 {
		name = m.name(m.g.Target(o, slot))
	}
	switch string(name) {
	case "null":
		m.builder.SetNumber(o, hs.ValueNull, 0)
	case "true":
		m.builder.SetNumber(o, hs.ValueBool, 1)
	case "false":
		m.builder.SetNumber(o, hs.ValueBool, 0)
	default:
		m.builder.SetName(o, name)
	}
}

func (m *interpreter) classOf(o hs.ObjectID, a ancestry) classKey {
	kind := m.types[o]
	name := string(m.name(o))
	if rest, ok := strings.CutPrefix(name, "system / "); ok {
		return systemClass(rest, kind)
	}
	switch {
	case kind == nodeObject && strings.HasSuffix(name, wasmSuffix) || kind == nodeWasm:
		return wasmClass(name)
	case kind == nodeObject:
		return m.objectClass(o, name, a)
	case kind == nodeArray:
		return classKey{name: cmp.Or(name, "(internal array)"), origin: hs.OriginRuntime}
	case kind == nodeShape:
		return classKey{name: cmp.Or(name, "(object shape)"), origin: hs.OriginMetadata}
	case kind == nodeSynthetic && m.g.Bytes(o) == 0 && !strings.HasPrefix(name, "Node / "):
		return classKey{name: cmp.Or(name, "(roots)"), origin: hs.OriginRuntime, role: roleRootGroup}
	case name == "null" || name == "undefined" || name == "true" || name == "false":
		return systemClass("Oddball", kind)
	case kind == nodeNative || kind == nodeSynthetic:
		return nativeClass(name)
	}
	return classKey{name: cmp.Or(name, "(system)"), origin: hs.OriginRuntime}
}

var systemRoles = map[string]role{
	"Context": roleContext, "NativeContext": roleNativeContext, "ScriptContextTable": roleScriptTable,
	"PropertyCell": rolePropertyCell, "ContextCell": roleVariableCell, "PromiseReaction": roleReaction,
	"JSArrayBufferData": roleBacking, "ExternalStringData": roleExternal, "Oddball": roleOddball,
	"WasmTrustedInstanceData": roleWasmInstance,
}

// systemMetadata describes the program, and holds nothing of its data.
var systemMetadata = []string{
	"Map", "DescriptorArray", "TransitionArray", "PrototypeInfo", "EnumCache", "ClassPositions", "Hole",
	"FunctionTemplateInfo", "FunctionTemplateRareData", "ObjectTemplateInfo", "CallHandlerInfo", "AccessorInfo",
	"InterceptorInfo", "AccessCheckInfo", "DebugScriptScopeInfo",
}

func systemClass(name string, kind nodeType) classKey {
	name, _, _ = strings.Cut(name, " / ")
	key := classKey{name: "system / " + name, origin: hs.OriginRuntime, role: systemRoles[name]}
	switch {
	case key.role == roleBacking:
		key.kind = hs.KindBytes
		key.origin = hs.OriginSDK
	case key.role == roleOddball:
		key.kind = hs.KindScalar
		key.origin = hs.OriginSDK
	case kind == nodeShape || slices.Contains(systemMetadata, name):
		key.origin = hs.OriginMetadata
	}
	return key
}

func (m *interpreter) objectClass(o hs.ObjectID, name string, a ancestry) classKey {
	name, _, _ = strings.Cut(name, " / ")
	name = cmp.Or(m.restoredClasses[scriptName{a.script, name}], name)
	key := classKey{name: cmp.Or(name, "(anonymous)"), library: a.script, origin: hs.OriginSDK, role: roleObject}
	if isAppScript(a.script) {
		key.origin = hs.OriginApp
	}
	// Node's own collections have no built-in ancestor, but are named after one.
	family := cmp.Or(a.builtin, name)
	switch hasTable := m.internal(o, "table") != hs.None; {
	case hasTable && strings.Contains(family, "Weak"):
		key.role = roleWeakMap
	case hasTable && strings.HasSuffix(family, "Map"):
		key.kind = hs.KindMap
		key.role = roleMap
	case hasTable && strings.HasSuffix(family, "Set"):
		key.kind = hs.KindSet
		key.role = roleSet
	case family == "Array":
		key.kind = hs.KindList
		key.role = roleArray
	case family == "ArrayBuffer" || family == "SharedArrayBuffer" || m.internal(o, "backing_store") != hs.None:
		key.kind = hs.KindBytes
		key.role = roleBuffer
	case m.internal(o, "buffer") != hs.None:
		key.kind = hs.KindBytes
		key.role = roleView
	case family == "Promise":
		key.role = rolePromise
	case m.internal(o, "parameters_and_registers") != hs.None:
		key.role = roleGenerator
	case a.script != "":
		key.kind, key.role = dartClass(name)
	}
	return key
}

const (
	wasmSuffix  = " (wasm)"
	wasmLibrary = "wasm"
)

// wasmNumbers is how dart compile wasm names the arrays behind typed data.
var wasmNumbers = regexp.MustCompile(`^Array<Wasm[IF]\d+>$`)

func wasmClass(name string) classKey {
	key := classKey{name: strings.TrimPrefix(strings.TrimSuffix(name, wasmSuffix), "$"), library: wasmLibrary, role: roleObject}
	if wasmNumbers.MatchString(key.name) {
		key.kind = hs.KindBytes
		key.origin = hs.OriginSDK
	}
	return key
}

// nativeClass is the class of an object of the browser or of Node.
func nativeClass(name string) classKey {
	key := classKey{name: cmp.Or(name, "(native)"), origin: hs.OriginRuntime, role: roleNative}
	switch {
	case strings.HasPrefix(name, "Node / "):
	case strings.Contains(name, "::") && name[0] != '<':
		// The arguments of a C++ template run to hundreds of characters.
		key.name, _, _ = strings.Cut(name, "<")
		if strings.Contains(key.name, "Heap") && (strings.Contains(key.name, "Vector") || strings.Contains(key.name, "Hash")) {
			key.role = roleNativeStore
		}
	case name != "InternalNode" && name != "":
		key.name, _, _ = strings.Cut(name, " / ")
		key.origin = hs.OriginSDK
		if node, ok := domName(key.name); ok {
			key.name = node
			key.role = roleDOM
		}
	}
	return key
}
