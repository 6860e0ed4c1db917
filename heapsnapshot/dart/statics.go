package dart

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// declarations is the Field objects that may be those of one static.
type declarations struct {
	last  hs.ObjectID
	count int32
}

// nameStatics finds the class of each static field. Names repeat, so a Field
// object counts if it has the slot for its id or, in a file without integers,
// if no other has its name.
func (r *runtime) nameStatics(statics []hs.FieldID, fieldObjects []hs.ObjectID) {
	g := r.g
	byID, byName := make([]declarations, len(statics)), map[string]declarations{}
	for _, o := range fieldObjects {
		id, hasID := r.intField(o, "host_offset_or_field_id_")
		hasID = hasID && id != -1
		// Most are instance fields, whose number is an offset and has nothing to do with a slot.
		if hasID && (uint64(id) >= uint64(len(statics)) || g.Fields()[statics[id]].Name != r.memberName(o)) {
			continue
		}
		switch {
		case r.role(g.Follow(o, "owner_")) == roleField:
			// It is the optimising compiler's copy of another.
		case hasID:
			byID[id] = declarations{o, byID[id].count + 1}
		default:
			name := r.memberName(o)
			byName[name] = declarations{o, byName[name].count + 1}
		}
	}
	r.sdkStatics = make([]bool, len(statics))
	found := make([]hs.ObjectID, len(statics))
	for slot, id := range statics {
		field := &g.Fields()[id]
		candidates := byID[slot]
		if candidates.count == 0 {
			candidates = byName[field.Name]
		}
		if id == 0 || candidates.count != 1 {
			continue
		}
		found[slot] = candidates.last
		class, app := r.declarer(found[slot])
		field.Declarer = class
		r.sdkStatics[slot] = !app
	}
	r.staticFields = found
	r.correctSharedNames(statics, found, fieldObjects)
}

// correctSharedNames mends the first slots. The statics that all isolates share
// are numbered in a table of their own, but the file writes their names over
// those of an isolate's statics with the same numbers.
//
// A class's statics are numbered in a row. So the class of the first slot that is
// beyond doubt also owns the slots before it, as far back as it has fields with
// those numbers. Before that, only a name of the program's can be trusted, because
// shared statics are the SDK's. The others are dropped.
func (r *runtime) correctSharedNames(statics []hs.FieldID, found, fieldObjects []hs.ObjectID) {
	g := r.g
	shared := min(r.countSharedStatics(len(statics)), len(statics))
	var row map[int64]hs.ObjectID
	if shared > 0 && shared < len(found) {
		row = r.fieldsOf(g.Follow(found[shared], "owner_"), fieldObjects)
	}
	r.misnamed = map[int]hs.Field{}
	for slot := shared - 1; slot >= 0; slot-- {
		own := row[int64(slot)]
		if own == hs.None {
			row = nil
		}
		isApp := found[slot] != hs.None && !r.sdkStatics[slot]
		if statics[slot] == 0 || own == hs.None && isApp {
			continue
		}
		field := &g.Fields()[statics[slot]]
		r.misnamed[slot] = *field
		*field = hs.Field{}
		if own != hs.None {
			field.Name = r.memberName(own)
			field.Declarer, _ = r.declarer(own)
		}
	}
}

// fieldsOf lists the Field objects of a class by their ids.
func (r *runtime) fieldsOf(class hs.ObjectID, fieldObjects []hs.ObjectID) map[int64]hs.ObjectID {
	byID := map[int64]hs.ObjectID{}
	for _, o := range fieldObjects {
		if r.g.Follow(o, "owner_") != class {
			continue
		}
		if id, ok := r.intField(o, "host_offset_or_field_id_"); ok {
			byID[id] = o
		}
	}
	return byID
}

// countSharedStatics is the size of the table of shared statics, or 0.
func (r *runtime) countSharedStatics(statics int) int {
	g := r.g
	size := func(slot int) int {
		slice := g.Target(hs.Root, slot)
		if r.role(slice) != roleRootSlice {
			return -1
		}
		return len(g.Refs(slice))
	}
	for slot, ref := range g.Refs(hs.Root) {
		if r.role(ref.Target()) != roleRootSlice {
			continue
		}
		name := g.Value(ref.Target()).Text
		if name == "shared field table" {
			return size(slot)
		}
		// DevTools drops the names. There it is the second of two equal tables
		// that follow the two large ones of an isolate's initial values.
		followsLarge := size(slot-3) >= statics && size(slot-2) > size(slot)
		if name == "" && followsLarge && size(slot) > 0 && size(slot-1) == size(slot) {
			return size(slot)
		}
	}
	return 0
}

func (r *runtime) isSDKStatic(slot int) bool { return slot < len(r.sdkStatics) && r.sdkStatics[slot] }
