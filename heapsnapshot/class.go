package heapsnapshot

import "strconv"

// ClassID is an index into Graph.Classes.
type ClassID uint32

// FieldID is an index into Graph.Fields or, so that a long array needs no names,
// a number of its own. The zero FieldID is a slot without a name.
type FieldID uint32

// MaxFieldNumber is the highest number that a FieldID can hold.
const MaxFieldNumber = 1<<30 - 1

const (
	elementField FieldID = 2 << 30
	slotField    FieldID = 3 << 30
)

// ElementField is the field whose name is an array index.
func ElementField(index int) FieldID { return elementField | FieldID(index) }

// SlotField is a field without a name, whose number only the runtime knows of.
func SlotField(number int) FieldID { return slotField | FieldID(number) }

// IsListed reports whether f is an index into Graph.Fields.
func (f FieldID) IsListed() bool { return f < elementField }

// Element undoes ElementField.
func (f FieldID) Element() (index int, ok bool) {
	return int(f & MaxFieldNumber), f&^MaxFieldNumber == elementField
}

// Slot undoes SlotField.
func (f FieldID) Slot() (number int, ok bool) {
	return int(f & MaxFieldNumber), f&^MaxFieldNumber == slotField
}

// Class is what objects of one type share.
type Class struct {
	Name string
	// Library is the URI of the code that declares the class. It is empty for
	// the runtime's own.
	Library string
	// Package is the unit that Library ships in, such as "package:flutter".
	Package string
	Kind    Kind
	Origin  Origin
	// Fields names the first references of each instance, by slot.
	Fields []FieldID
}

// Field is the name of a reference.
type Field struct {
	Name string
	// Alias is a second name that the file gives to the same slot.
	Alias string
	// Declarer is the class that declares a static field.
	Declarer string
}

// Kind is what a class is to a programmer, whatever the runtime calls it.
type Kind uint8

// The kinds of class.
const (
	KindOther Kind = iota
	KindString
	KindList
	KindMap
	KindSet
	// KindBytes is typed data, its views and its backing stores.
	KindBytes
	// KindScalar is null, the booleans and the numbers.
	KindScalar
)

// IsCollection reports whether objects of the kind hold elements or entries.
func (k Kind) IsCollection() bool { return k == KindList || k == KindMap || k == KindSet }

// Origin is who declared a class.
type Origin uint8

// The origins of a class.
const (
	// OriginApp is the program and the packages that it uses.
	OriginApp Origin = iota
	// OriginSDK is the language's standard library.
	OriginSDK
	// OriginRuntime is plumbing that holds the program's data, such as roots and contexts.
	OriginRuntime
	// OriginMetadata is the runtime's description of the program: code, classes and types.
	OriginMetadata
)

// Fields lists the names of references by FieldID.
func (g *Graph) Fields() []Field { return g.fields }

// Field looks up any FieldID, listed or not.
func (g *Graph) Field(id FieldID) Field {
	if id.IsListed() {
		return g.fields[id]
	}
	if index, ok := id.Element(); ok {
		return Field{Name: strconv.Itoa(index)}
	}
	return Field{}
}

// FieldsVary reports whether objects of one class can differ in their fields,
// so that Class.Fields says nothing and each reference has its own name.
func (g *Graph) FieldsVary() bool { return g.refFields != nil }

// FieldID identifies the name of one reference of o.
func (g *Graph) FieldID(o ObjectID, slot int) FieldID {
	if g.refFields != nil {
		return g.refFields[int(g.firstRef[o])+slot]
	}
	if fields := g.Class(o).Fields; slot < len(fields) {
		return fields[slot]
	}
	return 0
}

// FieldName is the name of one reference of o, or "".
func (g *Graph) FieldName(o ObjectID, slot int) string {
	id := g.FieldID(o, slot)
	if id.IsListed() {
		return g.fields[id].Name // without copying the whole Field
	}
	return g.Field(id).Name
}

// Follow is what the named field of o points to, or None.
func (g *Graph) Follow(o ObjectID, field string) ObjectID {
	refs := g.Refs(o)
	ids := g.Class(o).Fields
	if g.refFields != nil {
		ids = g.refFields[g.firstRef[o]:]
	}
	for slot, id := range ids[:min(len(ids), len(refs))] {
		if id.IsListed() && g.fields[id].Name == field || !id.IsListed() && g.Field(id).Name == field {
			return refs[slot].Target()
		}
	}
	return None
}

// Subtypes lists the classes with a name, and all that extend one of those, mix it
// in or implement it. classes is nil if the program declares no such class. known is
// false if the file has no class hierarchy.
func (g *Graph) Subtypes(name string) (classes []ClassID, known bool) {
	if g.capabilities.Subtypes == nil {
		return nil, false
	}
	return g.capabilities.Subtypes(name)
}

// UnusedClasses lists the classes that the program can have objects of, but that Classes
// lacks, as it does in a file that knows a class only by its objects.
func (g *Graph) UnusedClasses() []Class {
	if g.capabilities.UnusedClasses == nil {
		return nil
	}
	return g.capabilities.UnusedClasses()
}

// NameMayBeData reports whether the name or index of a reference could be the
// program's data, as a key is, and not a word of its source.
func (g *Graph) NameMayBeData(holder ObjectID, slot int) bool {
	return g.capabilities.NameMayBeData != nil && g.capabilities.NameMayBeData(holder, slot)
}

// CountBlobs counts the objects of a set that stand for bytes which the host keeps outside
// the heap, and of which the file has no size.
func (g *Graph) CountBlobs(set Set) (count int64) {
	if g.capabilities.IsBlob == nil {
		return 0
	}
	for o := range set.All() {
		if g.capabilities.IsBlob(o) {
			count++
		}
	}
	return count
}
