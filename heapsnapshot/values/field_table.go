package values

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/clearing"
)

// fieldTable finds the row of a reference. It is not safe for concurrent use.
type fieldTable struct {
	g      *hs.Graph
	rows   []*Field
	byName map[fieldName]*Field
	// These two cache byName. Most field ids occur in one class only, and need no map.
	first  []classField
	others map[fieldPlace]*Field
	// visibility has, by FieldID, whether the programmer knows of it. It is nil if
	// that depends on the object.
	visibility []visibility
}

type fieldName struct{ class, field string }

type classField struct {
	class hs.ClassID
	row   *Field
}

type fieldPlace struct {
	class hs.ClassID
	field hs.FieldID
}

type visibility uint8

const (
	undecided visibility = iota
	hidden
	visible
)

func newFieldTable(g *hs.Graph) *fieldTable {
	t := &fieldTable{g: g, byName: map[fieldName]*Field{}, first: make([]classField, len(g.Fields())), others: map[fieldPlace]*Field{}}
	if !g.FieldsVary() {
		t.visibility = make([]visibility, len(g.Fields()))
	}
	return t
}

// namedRefs is the references of o that may have a name. It leaves out a long array's.
func (t *fieldTable) namedRefs(o hs.ObjectID) []hs.Ref {
	refs := t.g.Refs(o)
	if t.g.FieldsVary() {
		return refs
	}
	return refs[:min(len(refs), len(t.g.Class(o).Fields))]
}

// visibleAt is the row of a reference that the program's source has a name for, or nil.
// It adds the row if that is new.
func (t *fieldTable) visibleAt(o hs.ObjectID, slot int) *Field {
	g := t.g
	id := g.FieldID(o, slot)
	if id == 0 || !id.IsListed() {
		return nil
	}
	if t.visibility != nil && t.visibility[id] == visible {
		return t.at(g.ClassID(o), id)
	}
	if t.visibility != nil && t.visibility[id] == hidden {
		return nil
	}
	link := g.Runtime().Link(o, o, slot)
	isVisible := isNamed(link) && link.Name == g.Fields()[id].Name
	// A static may be set in one isolate and unset in another.
	if t.visibility != nil && g.Class(o).Origin != hs.OriginRuntime {
		t.visibility[id] = hidden
		if isVisible {
			t.visibility[id] = visible
		}
	}
	if !isVisible {
		return nil
	}
	return t.add(g.ClassID(o), id, link.Kind == hs.LinkStatic || g.Fields()[id].Declarer != "")
}

func (t *fieldTable) cached(class hs.ClassID, id hs.FieldID) (_ *Field, found bool) {
	if first := t.first[id]; first.class == class {
		return first.row, true
	}
	row, found := t.others[fieldPlace{class, id}]
	return row, found
}

func (t *fieldTable) cache(class hs.ClassID, id hs.FieldID, row *Field) {
	if first := t.first[id].class; first == 0 || first == class {
		t.first[id] = classField{class, row}
	} else {
		t.others[fieldPlace{class, id}] = row
	}
}

// at is the row whose pattern of freed matches a field of a class, or nil.
func (t *fieldTable) at(class hs.ClassID, id hs.FieldID) *Field {
	row, found := t.cached(class, id)
	if !found {
		row = t.byName[t.nameOf(class, t.g.Fields()[id])]
		t.cache(class, id, row)
	}
	return row
}

func (t *fieldTable) nameOf(class hs.ClassID, field hs.Field) fieldName {
	return fieldName{class: cmp.Or(field.Declarer, t.g.Classes()[class].Name), field: field.Name}
}

func (t *fieldTable) add(class hs.ClassID, id hs.FieldID, isStatic bool) *Field {
	row, _ := t.cached(class, id)
	if row == nil {
		row = t.named(class, t.g.Fields()[id], isStatic)
		t.cache(class, id, row)
	}
	return row
}

// named finds or adds a row without the caches.
func (t *fieldTable) named(classID hs.ClassID, field hs.Field, isStatic bool) *Field {
	class, name := &t.g.Classes()[classID], t.nameOf(classID, field)
	row := t.byName[name]
	if row == nil {
		row = &Field{Class: name.class, Library: class.Library, Name: name.field, Static: isStatic, label: clearing.Label(len(t.rows) + 1)}
		row.isTopLevel = isStatic && field.Declarer == ""
		if class.Origin == hs.OriginApp {
			row.inPackage = class.Package
		}
		t.rows = append(t.rows, row)
		t.byName[name] = row
	}
	if row.Library != class.Library {
		row.Library = ""
	}
	if !slices.Contains(row.holders, classID) {
		row.holders = append(row.holders, classID)
	}
	return row
}
