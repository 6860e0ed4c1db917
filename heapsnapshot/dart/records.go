package dart

import (
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A record has its shape, its positional fields, and then the named ones. Above its low
// 16 bits, the shape is an index into the VM's table of the lists of names.

// namesIndex is where that table has the names of a record's fields. It is 0 for a record without named fields, and where the file has no integers.
func (r *runtime) namesIndex(record hs.ObjectID) int {
	shape, _ := r.integer(r.g.Target(record, 0))
	return int(shape >> 16)
}

// findRecordNames is that table, or None.
func (r *runtime) findRecordNames() hs.ObjectID {
	for _, ref := range r.g.Refs(hs.Root) {
		if r.role(ref.Target()) == roleRootSlice && r.g.Class(ref.Target()).Name == "ObjectStore" {
			return r.g.Follow(ref.Target(), "record_field_names_")
		}
	}
	return hs.None
}

// recordField names a slot from 1 on, like "$1" or "width".
func (r *runtime) recordField(record hs.ObjectID, slot int) string {
	index := r.namesIndex(record)
	if index == 0 {
		return "$" + strconv.Itoa(slot)
	}
	names := r.elements(r.g.Target(r.recordNames(), firstElement+index))
	firstNamed := len(r.g.Refs(record)) - len(names)
	switch {
	case len(names) == 0 || firstNamed < 1:
		return numberedField(slot)
	case slot < firstNamed:
		return "$" + strconv.Itoa(slot)
	}
	if name := r.g.Value(names[slot-firstNamed].Target()); name.HasText() {
		return name.Text
	}
	return numberedField(slot)
}

// numberedField is like "(field 2)", for a field that may have a name, which the file does not tell.
func numberedField(slot int) string { return "(field " + strconv.Itoa(slot) + ")" }
