package dart

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// The bytes before the contents, on a 64-bit VM.
const (
	stringHeader    = 16
	typedDataHeader = 24
)

// Length implements heapsnapshot.Runtime.
func (r *runtime) Length(o hs.ObjectID) (int64, hs.Certainty) {
	l := r.layout(o)
	value := r.g.Value(o)
	switch l.role {
	case roleOneByteString, roleTwoByteString:
		switch {
		case value.Type == hs.ValueString && value.Truncated && r.lengthsLost:
			return value.Int, hs.Estimated
		case value.Type == hs.ValueString:
			return value.Int, hs.Exact
		case r.g.Bytes(o) == 0:
			return 0, hs.Unknown // in the VM's read-only pages
		}
		return stringCapacity(l.role, r.g.Bytes(o)), hs.Estimated
	case roleArray:
		return r.capacity(o), hs.Exact
	case roleGrowable, roleLinked:
		return r.entries(o)
	case roleHashed, roleSplay, roleQueue:
		return r.countMembers(o), hs.Exact
	case roleView, roleTypedData:
		if value.Type == hs.ValueLength {
			return value.Int, hs.Exact
		}
		if n, ok := r.integer(r.g.Target(o, viewLength)); ok {
			return n, hs.Exact
		}
		// External data of a few bytes may be a handle to any amount.
		if size := r.g.Bytes(o); l.role == roleTypedData && size > 2*typedDataHeader {
			return (size - typedDataHeader) / l.width, hs.Estimated
		}
		return 0, hs.Unknown
	default:
		if value.Type == hs.ValueLength {
			return value.Int, hs.Exact
		}
		return 0, hs.Absent
	}
}

// stringCapacity is the longest string that fits an object of the given size.
func stringCapacity(encoding role, size int64) int64 {
	if encoding == roleTwoByteString {
		return max(0, size-stringHeader) / 2
	}
	return max(0, size-stringHeader)
}

// usedSlots is how much of its array a list or a linked hash table has filled,
// deleted entries included.
func (r *runtime) usedSlots(o hs.ObjectID) (int64, bool) {
	if v := r.g.Value(o); v.Type == hs.ValueLength {
		return v.Int, true
	}
	for _, field := range [...]string{"length_", "used_data_", "_usedData"} {
		if n, ok := r.intField(o, field); ok {
			return n, true
		}
	}
	return 0, false
}

// firstSlots cuts an array's slots to a count from the file, which may be damaged.
func firstSlots(slots []hs.Ref, count int64) []hs.Ref {
	return slots[:max(0, min(count, int64(len(slots))))]
}

// entries is the length of a growable list or a linked hash table.
func (r *runtime) entries(o hs.ObjectID) (int64, hs.Certainty) {
	l := r.layout(o)
	array := r.store(o)
	used, known := r.usedSlots(o)
	if known && l.role == roleGrowable {
		return used, hs.Exact
	}
	slots := r.elements(array)
	certainty := hs.Exact
	if known {
		slots = firstSlots(slots, used)
	} else {
		// Nulls at the end could be elements as well as spare capacity.
		for certainty = hs.Estimated; len(slots) > 0 && r.isNull(slots[len(slots)-1].Target()); {
			slots = slots[:len(slots)-1]
		}
	}
	stride := 1
	if l.kind == hs.KindMap {
		stride = 2
	}
	var n int64
	for i := 0; i < len(slots); i += stride {
		if slots[i].Target() != array {
			n++
		}
	}
	return n, certainty
}

func (r *runtime) countMembers(o hs.ObjectID) (n int64) {
	for _, field := range [...]string{"_elementCount", "_count"} {
		if n, ok := r.intField(o, field); ok {
			return n
		}
	}
	for m := range r.g.Members(o) {
		if m.Kind == hs.LinkKey || m.Kind == hs.LinkMember || m.Kind == hs.LinkElement {
			n++
		}
	}
	return n
}
