package v8

import (
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// wasmView reads a typed list of dart2wasm, which unlike a typed array of JavaScript has its
// length in a field. It returns the list's array, and how many bytes of that it shows.
func (r *runtime) wasmView(o hs.ObjectID) (array hs.ObjectID, shownBytes int64, ok bool) {
	class := r.g.Class(o)
	element := wasmTypedList.FindStringSubmatch(strings.TrimPrefix(class.Name, "_"))
	if class.Library != wasmLibrary || element == nil {
		return hs.None, 0, false
	}
	length := hs.None
	for slot, ref := range r.g.Refs(o) {
		// A release build numbers its fields.
		switch _, name := r.edge(o, slot); {
		case name == "$length" || name == "$field4":
			length = ref.Target()
		case r.g.Class(ref.Target()).Kind == hs.KindBytes:
			array = ref.Target()
		}
	}
	if array == hs.None || length == hs.None {
		return hs.None, 0, false
	}
	elements, err := strconv.ParseInt(r.g.Value(length).Text, 10, 32)
	bits, _ := strconv.ParseInt(element[2], 10, 64) // The pattern has only numbers there.
	return array, elements * bits / 8, err == nil
}
