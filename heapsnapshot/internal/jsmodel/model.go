// Package jsmodel is what the recognisers and the detectors for JavaScript ask of a heap, so
// that they know no decoder.
package jsmodel

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Role is what an object is to a programmer.
type Role uint8

// The roles.
const (
	Other Role = iota
	Promise
	// Node is one of the DOM, and Native anything else that the browser keeps.
	Node
	Native
	// FlatString has its own text, and a Slice shows a part of one.
	FlatString
	Slice
	TypedArray
)

// Source is a heapsnapshot.Runtime whose heap has the objects of JavaScript.
type Source interface {
	JavaScriptRole(o hs.ObjectID) Role
	// DetachedNodes is the nodes that are in no document. The set must not be changed.
	DetachedNodes() hs.Set
	// NodeName is like "<div>".
	NodeName(node hs.ObjectID) string
	// SliceOf is the string that a Slice was cut from. Unless isMeasured, the file does not tell the slice's length.
	SliceOf(slice hs.ObjectID) (whole hs.ObjectID, isMeasured bool)
	// BufferLength is that of the buffer behind a TypedArray.
	BufferLength(array hs.ObjectID) int64
	// MayBeWasmView reports whether WasmView can succeed for an object of a class.
	MayBeWasmView(class *hs.Class) bool
	// WasmView is the array behind a typed list of dart2wasm, and how many bytes of that it shows.
	WasmView(o hs.ObjectID) (array hs.ObjectID, shownBytes int64, ok bool)
	// Reaction reports whether something waits for a Promise, and whether that only resolves another.
	Reaction(promise hs.ObjectID) (isAwaited, resolvesAnother bool)
}

// Of is the JavaScript objects of a graph, or nil if it has none.
func Of(g *hs.Graph) Source {
	source, _ := g.Runtime().(Source)
	return source
}
