package v8

import (
	"cmp"
	"strings"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// role is how an object reads. It starts as that of its class, but V8's internal
// arrays all look alike, so theirs come from what refers to them.
type role uint8

const (
	roleNone role = iota
	roleNumber
	roleOddball
	roleString
	roleRope
	roleSlice
	// roleExternal is the text of a string, kept by the browser.
	roleExternal
	roleBacking

	// roleStore repeats the properties or the elements of an object.
	roleStore
	// roleTable has the entries of a Map, a Set or a WeakMap.
	roleTable
	// roleFrame has the locals of a suspended function, or the arguments of a bound one.
	roleFrame
	roleContext
	roleVariableCell
	roleReaction
	// An await leaves two callbacks on a promise, which share a context.
	roleAwaitCallback
	roleAwaitContext
	roleNativeStore
	roleDartBuckets
	roleDartCell
	// roleWasmInstance has the globals, the tables and the code of an instance of WebAssembly.
	roleWasmInstance

	// The parts of the root.
	roleRootGroup
	roleNativeContext
	roleScriptTable
	roleScriptContext
	roleGlobalStore
	rolePropertyCell
	roleGlobal

	// From here on, and for roleGlobal, objects can have properties.
	roleObject
	// roleDictionary is an object that serves as a map from strings.
	roleDictionary
	roleClosure
	roleArray
	roleMap
	roleSet
	roleWeakMap
	roleBuffer
	roleView
	rolePromise
	roleGenerator
	roleNative
	roleDOM
	roleDartStatics
	roleDartMap
	roleDartSet
)

func (r role) hasProperties() bool { return r >= roleGlobal }

func (r role) hasTable() bool { return r == roleMap || r == roleSet || r == roleWeakMap }

func (r role) isString() bool { return r >= roleString && r <= roleSlice }

// runtime implements heapsnapshot.Runtime. It trusts no layout: an edge that is
// missing leads to None, which has no role, no value and no references.
type runtime struct {
	g          *hs.Graph
	roles      []role
	classRoles []role
	// edgeKinds is by listed FieldID.
	edgeKinds  []edgeType
	entryField hs.FieldID
	// compressed says that a pointer takes 4 bytes, as in Chrome.
	compressed bool
	// hasNumbers says that the file has small integers and the lengths of strings.
	hasNumbers bool
	// Of these strings the length is an estimate, or no more than a lower bound.
	estimated, unmeasured hs.Set
	// builtins is the functions and objects that a global has before the program runs.
	builtins hs.Set
	// ownFunctions come from the program's scripts, and engineFunctions from V8 or its host.
	ownFunctions, engineFunctions hs.Set
	detached                      hs.Set
	nativeContexts, wasmInstances []hs.ObjectID
	dartScopes                    []hs.ObjectID
	// keys has the string behind each property of a dictionary.
	keys map[hs.FieldID]hs.ObjectID
	// suspendedIn names the function of each generator.
	suspendedIn map[hs.ObjectID]string
	// prototypes has, for each class, those that its objects have.
	prototypes map[hs.ClassID][]hs.ObjectID
	// constructors has the names of the functions that have a prototype of their own.
	constructors map[string]bool
	// originals is the source map's names, which the objects in restoredStatics have got.
	originals       map[string]string
	restoredStatics []hs.ObjectID
	// restoredFields has, by class, what its minified fields are now called.
	restoredFields []map[string]string
	// misread has the maps and sets that the releases took for plain objects, with the class that they gave each.
	misread map[hs.ObjectID]hs.ClassID
	// ran is that of the file's Stamp.
	ran []RanFunction
	// These are worked out on first use.
	subtypes     func() map[string][]hs.ClassID
	sourceNames  func() *sourceNames
	isDartEnum   func() []bool
	sortedLines  func() []functionLine
	exports      func() map[hs.ObjectID]export
	host         func() *host
	definitions  func() hs.Set
	scriptScopes func() scriptScopes
	// declared maps a shape or a ScopeInfo to the names that it lists.
	declared *sync.Map
	// isRedacted says that g is the graph that Redact describes.
	isRedacted bool
}

func (r *runtime) wordSize() int64 {
	if r.compressed {
		return 4
	}
	return 8
}

// IsPart implements heapsnapshot.Runtime.
func (r *runtime) IsPart(owner, o hs.ObjectID) bool {
	whole, part := r.roles[owner], r.roles[o]
	if owner == hs.Root {
		return part >= roleRootGroup && part <= roleGlobal || part == roleVariableCell
	}
	switch part {
	case roleString, roleRope, roleSlice:
		return whole == roleRope || whole == roleString && part == roleString && r.g.Bytes(owner) > 0 && r.isThin(owner, o)
	case roleExternal:
		return whole.isString()
	case roleBacking:
		return whole == roleBuffer
	case roleStore:
		return whole.hasProperties()
	case roleGlobalStore, rolePropertyCell:
		return whole == roleGlobal
	case roleTable:
		return whole.hasTable()
	case roleFrame:
		return whole == roleGenerator || whole == roleClosure
	case roleContext:
		return whole == roleClosure || whole == roleContext || whole == roleGenerator
	case roleVariableCell:
		return whole == roleClosure || whole == roleContext || whole == roleGenerator || whole == roleScriptContext
	case roleReaction, roleAwaitCallback, roleAwaitContext:
		return whole == rolePromise
	case roleNativeStore:
		return whole == roleNative || whole == roleDOM
	case roleDartBuckets, roleDartCell:
		return whole == roleDartMap || whole == roleDartSet
	default:
		return false
	}
}

// isThin reports whether a string has been replaced by a pointer to its equal.
func (r *runtime) isThin(o, actual hs.ObjectID) bool {
	const mostEdges = 8
	return len(r.g.Refs(o)) <= mostEdges && r.internal(o, "actual") == actual
}

// Title implements heapsnapshot.Runtime.
func (r *runtime) Title(o hs.ObjectID) string {
	switch name := r.g.Class(o).Name; r.roles[o] {
	case roleString, roleRope:
		return "String"
	case roleSlice:
		return "String slice"
	case roleNumber:
		return "Number"
	case roleOddball:
		return cmp.Or(r.g.Value(o).Text, "Oddball")
	case roleClosure:
		if function := r.g.Value(o).Text; function != "" {
			return "function " + function
		}
		return "anonymous function"
	case roleBacking:
		return "ArrayBuffer data"
	case roleContext, roleScriptContext:
		return "Context"
	case roleDartStatics:
		return "Dart statics"
	case roleDOM:
		if node, ok := strings.CutPrefix(name, detachedPrefix); ok {
			return node + " (detached)"
		}
		return name
	default:
		if name == "system / Map" {
			return "(object shape)" // nothing to do with the program's maps
		}
		return strings.TrimPrefix(name, "system / ")
	}
}
