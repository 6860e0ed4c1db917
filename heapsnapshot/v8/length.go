package v8

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// arrayHeader is the words before the slots of an internal array.
const arrayHeader = 2

// Length implements heapsnapshot.Runtime. The file states no length but, in a
// recent V8, that of a string. It has sizes, and edges to all but small integers.
func (r *runtime) Length(o hs.ObjectID) (int64, hs.Certainty) {
	switch role := r.roles[o]; role {
	case roleString, roleRope, roleSlice:
		if r.unmeasured.Has(o) {
			return 0, hs.Unknown
		}
		if r.estimated.Has(o) {
			return r.g.Value(o).Int, hs.Estimated
		}
		return r.g.Value(o).Int, hs.Exact
	case roleArray:
		if r.isRedacted && r.sourceNames().sparse.Has(o) {
			return r.redactedLength(o), hs.Estimated
		}
		return r.arrayLength(o)
	case roleMap, roleSet:
		return r.tableLength(r.internal(o, "table"), role)
	case roleDartMap, roleDartSet:
		return r.dartLength(o), hs.Exact
	case roleBacking:
		return r.g.Bytes(o), hs.Exact
	case roleBuffer:
		if backing := r.internal(o, "backing_store"); backing != hs.None {
			return r.g.Bytes(backing), hs.Exact
		}
		return 0, hs.Unknown
	default:
		if r.isView(o) {
			return 0, hs.Unknown
		}
		return 0, hs.Absent
	}
}

// isView reports whether o is a typed array. One that comes after the prototype of a subclass
// in the file, as a Uint8Array does after Node's Buffer.prototype, lacks that role. Its link to
// its buffer then reads differently, and stored signatures digest that.
func (r *runtime) isView(o hs.ObjectID) bool {
	return r.roles[o] == roleView || r.roles[o] == roleObject && r.g.Class(o).Kind == hs.KindBytes && r.internal(o, "buffer") != hs.None
}

func (r *runtime) arrayLength(array hs.ObjectID) (int64, hs.Certainty) {
	var seen int64
	for slot := range r.g.Refs(array) {
		if index, ok := r.g.FieldID(array, slot).Element(); ok {
			seen = max(seen, int64(index)+1)
		}
	}
	slotSize := r.wordSize()
	if seen == 0 && r.holdsDoubles(array) {
		slotSize = 8
	}
	capacity := max(0, r.g.Bytes(r.internal(array, "elements"))-arrayHeader*r.wordSize()) / slotSize
	switch seen {
	case capacity:
		return seen, hs.Exact
	case 0:
		return capacity, hs.Estimated
	}
	return seen, hs.Estimated
}

// holdsDoubles reports whether an array without edges is one of floating-point
// numbers. Those take 8 bytes each, even where a small integer takes 4.
func (r *runtime) holdsDoubles(array hs.ObjectID) bool {
	kind := r.g.Value(r.internal(r.internal(array, shapeEdge), "elements_kind_name")).Text
	if kind != "" {
		return strings.Contains(kind, "DOUBLE")
	}
	// A file that has numbers but no such names has an edge to each small integer.
	return r.hasNumbers
}

// tableShape is the layout of an ordered hash table: three counts, the buckets,
// and two entries for each bucket. An entry is a key, in a Map a value, and a link.
type tableShape struct{ first, stride, capacity int }

func (r *runtime) tableShape(table hs.ObjectID, collection role) (_ tableShape, ok bool) {
	const counts = 3
	stride := 2
	if collection == roleMap {
		stride = 3
	}
	slots := int(min(r.g.Bytes(table)/r.wordSize(), hs.MaxFieldNumber)) - arrayHeader - counts
	buckets := slots / (1 + 2*stride)
	return tableShape{first: counts + buckets, stride: stride, capacity: 2 * buckets}, buckets > 0 && slots%(1+2*stride) == 0
}

func (r *runtime) tableLength(table hs.ObjectID, collection role) (int64, hs.Certainty) {
	shape, ok := r.tableShape(table, collection)
	if !ok {
		return 0, hs.Unknown
	}
	seen := 0
	last := -1
	for slot := range r.g.Refs(table) {
		if number, ok := r.g.FieldID(table, slot).Slot(); ok && number >= shape.first && (number-shape.first)/shape.stride != last {
			seen++
			last = (number - shape.first) / shape.stride
		}
	}
	const smallest = 4
	switch {
	case seen == shape.capacity:
		return int64(seen), hs.Exact
	case shape.capacity > smallest && seen < shape.capacity/4:
		// V8 shrinks a table that is this empty, so it must hold entries that the file leaves out.
		return int64(shape.capacity / 4 * 3), hs.Estimated
	}
	return int64(seen), hs.Estimated
}

// Filling is one of the Capabilities. It tells what Length does not.
// indexed counts the elements and the keys of a plain object. unlisted is the bytes of storage that is
// in use for all one can tell, though the file shows no entries there: it omits small integers.
func (r *runtime) Filling(o hs.ObjectID) (indexed, unlisted int64) {
	switch r.roles[o] {
	case roleMap, roleSet:
		table := r.internal(o, "table")
		if length, _ := r.tableLength(table, r.roles[o]); length > int64(len(r.g.Refs(table))) {
			return 0, r.g.Bytes(table)
		}
	case roleArray, roleObject, roleDictionary:
		elements := r.countElements(o)
		if elements == 0 {
			unlisted = r.g.Bytes(r.internal(o, "elements"))
		}
		if r.roles[o] != roleArray {
			indexed = elements + r.countKeys(o)
		}
	default:
	}
	return indexed, unlisted
}

// countKeys is the number of properties of an object without a class, which may serve as a map.
func (r *runtime) countKeys(o hs.ObjectID) (keys int64) {
	if r.g.Class(o).Name != "Object" {
		return 0
	}
	for slot := range r.g.Refs(o) {
		if kind, name := r.edge(o, slot); kind == edgeProperty && name != "__proto__" {
			keys++
		}
	}
	return keys
}
