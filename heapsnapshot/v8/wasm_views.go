package v8

import (
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartweb"
)

// MayBeWasmView implements heapsnapshot.JSObjects.
func (r *runtime) MayBeWasmView(class *hs.Class) bool {
	_, _, isTyped := dartweb.TypedList(strings.TrimPrefix(class.Name, "_"))
	return isTyped
}

// WasmView implements heapsnapshot.JSObjects. Unlike a typed array of JavaScript, such a list has its length in a field.
func (r *runtime) WasmView(o hs.ObjectID) (array hs.ObjectID, shownBytes int64, ok bool) {
	class := r.g.Class(o)
	_, elementBytes, isTyped := dartweb.TypedList(strings.TrimPrefix(class.Name, "_"))
	if class.Library != wasmLibrary || !isTyped {
		return hs.None, 0, false
	}
	// Its array is followed by an offset and the length. A release build has no names for them,
	// and lacks an offset that is always 0.
	var length int64
	for slot, ref := range r.g.Refs(o) {
		_, name := r.edge(o, slot)
		if r.g.Class(ref.Target()).Kind == hs.KindBytes {
			array = ref.Target()
		} else if array != hs.None && strings.HasPrefix(name, "$") {
			length, _ = strconv.ParseInt(r.g.Value(ref.Target()).Text, 10, 32) // It is 0 without a number.
		}
	}
	return array, length * elementBytes, length > 0
}
