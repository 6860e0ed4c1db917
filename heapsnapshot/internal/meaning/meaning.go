// Package meaning has what a runtime can tell of the values in its objects.
package meaning

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

// Source is a heapsnapshot.Runtime that knows the values of its objects.
type Source interface {
	// Literal is o as the program would write it: null, a boolean, a number, a string
	// or, as a ValueName, a value of an enum. That is Truncated if its name is not in
	// the file. Any other object has no value.
	Literal(o hs.ObjectID) hs.Value
	// Function names the function of a closure or a suspended call. ok is false for
	// any other object, and name is "" if the file does not tell.
	Function(o hs.ObjectID) (name string, ok bool)
	// HasNamedMembers reports whether Members can name more in the objects of a class
	// than their own references do, such as captured variables.
	HasNamedMembers(class hs.ClassID) bool
	// SharedCode is an object that a closure shares with those that capture the same names.
	// It is None for any other object.
	SharedCode(closure hs.ObjectID) hs.ObjectID
	// OmittedNames lists the fields and captured variables that o has, although the
	// file has no reference for them. They hold numbers.
	OmittedNames(o hs.ObjectID) []string
	// OmitsContents reports whether o itself may hold data that is not in the file.
	OmitsContents(o hs.ObjectID) bool
	// Contents is what two objects must agree in to be equal. It is not asked of a string
	// or a number whose value the file has.
	Contents(o hs.ObjectID, scratch *Scratch) Contents
	// Isolates names the objects that have the roots of each isolate.
	Isolates() map[hs.ObjectID]string
	// SlotBytes is the size of one field.
	SlotBytes() int64
}

// Contents is an object as far as equality goes.
type Contents struct {
	// Shape digests all that must be the same, such as the class and the names of the fields.
	Shape uint64
	// Refs leads to objects that must be equal in turn. It may lie in the Scratch.
	Refs []hs.Ref
	// IsUnique says that it equals no other object.
	IsUnique bool
}

// Unique is the contents of an object that equals no other.
var Unique = Contents{IsUnique: true}

// Scratch is memory that calls of Source.Contents reuse.
type Scratch struct {
	Refs  []hs.Ref
	Slots []int
}

// Of is the runtime of g or, if that is no Source, what the graph alone can tell.
func Of(g *hs.Graph) Source {
	if source, ok := g.Runtime().(Source); ok {
		return source
	}
	return plain{g}
}

type plain struct{ g *hs.Graph }

func (p plain) Literal(o hs.ObjectID) hs.Value {
	if value := p.g.Value(o); value.Type <= hs.ValueString {
		return value
	}
	return hs.Value{}
}

func (p plain) OmitsContents(o hs.ObjectID) bool { return p.g.Class(o).Kind == hs.KindBytes }

func (p plain) Contents(o hs.ObjectID, _ *Scratch) Contents {
	if p.g.Class(o).Origin >= hs.OriginRuntime {
		return Unique
	}
	shape := digest.Mix(uint64(p.g.ClassID(o)), uint64(p.g.Value(o).Int))
	for slot := range p.g.Refs(o) {
		shape = digest.Mix(shape, uint64(p.g.FieldID(o, slot)))
	}
	return Contents{Shape: shape, Refs: p.g.Refs(o)}
}

func (plain) Function(hs.ObjectID) (string, bool) { return "", false }
func (plain) HasNamedMembers(hs.ClassID) bool     { return true }
func (plain) SharedCode(hs.ObjectID) hs.ObjectID  { return hs.None }
func (plain) OmittedNames(hs.ObjectID) []string   { return nil }
func (plain) Isolates() map[hs.ObjectID]string    { return nil }
func (plain) SlotBytes() int64                    { return 8 }
