package v8

import (
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// MayBeWasmView implements jsmodel.Source.
func (r *runtime) MayBeWasmView(class *hs.Class) bool {
	return class.Library == wasmLibrary && strings.HasSuffix(class.Name, "List")
}

// WasmView implements jsmodel.Source. Unlike a typed array of JavaScript, such a list has its length in a field.
func (r *runtime) WasmView(o hs.ObjectID) (array hs.ObjectID, shownBytes int64, ok bool) {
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
