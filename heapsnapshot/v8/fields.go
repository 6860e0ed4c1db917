package v8

import (
	"bytes"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// shapeEdge renames V8's "map", or a pattern for a property of that name would match every object.
const shapeEdge = "(shape)"

func (m *interpreter) addField(kind edgeType, field hs.Field) hs.FieldID {
	m.edgeKinds = append(m.edgeKinds, kind)
	return m.builder.AddField(field)
}

// nameEdges turns each edge's type and name into a FieldID. The commonest name
// is an array's slot, which the file spells as a string.
func (m *interpreter) nameEdges() {
	m.edgeKinds = []edgeType{edgeHidden}
	m.entryField = m.addField(edgeInternal, hs.Field{Name: "(WeakMap entry)"})
	// The fields of one string form a chain, with one link for each type of edge.
	latest := bulk.Make[hs.FieldID](len(m.strings.places))
	earlier := map[hs.FieldID]hs.FieldID{}
	named := func(kind edgeType, index uint32) hs.FieldID {
		for id := latest[index]; id != 0; id = earlier[id] {
			if m.edgeKinds[id] == kind {
				return id
			}
		}
		name := m.strings.at(index)
		if number, ok := slotNumber(name); ok && kind != edgeProperty {
			return hs.SlotField(number)
		}
		if kind == edgeInternal && bytes.Contains(name, entryMark) {
			return m.entryField
		}
		field := hs.Field{Name: string(name)}
		if kind == edgeInternal && field.Name == "map" {
			field.Name = shapeEdge
		}
		id := m.addField(kind, field)
		if latest[index] != 0 {
			earlier[id] = latest[index]
		}
		latest[index] = id
		return id
	}
	for place, kind := range m.edgeTypes {
		switch name := uint32(m.fields[place]); {
		case kind < edgeElement:
			m.fields[place] = named(kind, name)
			if m.fields[place] == m.entryField {
				m.entryEdges = append(m.entryEdges, entryEdge{place: place, name: name})
			}
		case kind == edgeHidden:
			m.fields[place] = hs.SlotField(int(min(name, hs.MaxFieldNumber)))
		case name <= hs.MaxFieldNumber:
			m.fields[place] = hs.ElementField(int(name))
		default:
			m.fields[place] = m.addField(edgeProperty, hs.Field{Name: strconv.FormatUint(uint64(name), 10)})
		}
	}
	bulk.Release(latest)
	bulk.Release(m.edgeTypes)
}

func slotNumber(name []byte) (n int, ok bool) {
	const digitsThatFit = 9
	if len(name) == 0 || len(name) > digitsThatFit {
		return 0, false
	}
	for _, c := range name {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return n, true
}

// edge is the type and the name of a reference. A numbered one has no name.
func (r *runtime) edge(holder hs.ObjectID, slot int) (edgeType, string) {
	id := r.g.FieldID(holder, slot)
	if id.IsListed() {
		return r.edgeKinds[id], r.g.Fields()[id].Name
	}
	if _, ok := id.Element(); ok {
		return edgeElement, ""
	}
	return edgeHidden, ""
}

// follow is the target of an edge, or None. The type matters, because a program
// may give a property any name that V8 uses.
func (r *runtime) follow(o hs.ObjectID, kind edgeType, name string) hs.ObjectID {
	fields := r.g.Fields()
	for slot, ref := range r.g.Refs(o) {
		if id := r.g.FieldID(o, slot); id.IsListed() && r.edgeKinds[id] == kind && fields[id].Name == name {
			return ref.Target()
		}
	}
	return hs.None
}

func (r *runtime) internal(o hs.ObjectID, name string) hs.ObjectID {
	return r.follow(o, edgeInternal, name)
}

// rename gives a reference another field.
func (m *interpreter) rename(holder hs.ObjectID, slot int, field hs.FieldID) {
	m.fields[m.g.FirstRef(holder)+slot] = field
}
