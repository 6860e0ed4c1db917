// Package values reads values off objects: a field, an element, a length, a type.
// It also groups and sorts a set by one. docs/language.md says what users write.
package values

import "slices"

// Attribute is something that heapsh knows of an object, as opposed to a field.
type Attribute string

// The attributes.
const (
	Bytes    Attribute = "bytes"
	Retained Attribute = "retained"
	Length   Attribute = "length"
	ID       Attribute = "id"
	Class    Attribute = "class"
	Library  Attribute = "library"
	Package  Attribute = "package"
	Type     Attribute = "type"
	Function Attribute = "function"
	Isolate  Attribute = "isolate"
)

// Attributes lists them all.
func Attributes() []Attribute {
	return []Attribute{Bytes, Retained, Length, ID, Class, Library, Package, Type, Function, Isolate}
}

// IsNumber reports whether the attribute is a number. The others are text.
func (a Attribute) IsNumber() bool { return a == Bytes || a == Retained || a == Length || a == ID }

// Term says which value to read: an Attribute of the object, or what Steps lead to.
type Term struct {
	// Text is the term as it was typed.
	Text      string
	Attribute Attribute
	Steps     []Step
	// Redact hides strings, numbers and booleans, as Datum.Redacted does.
	Redact bool
}

// Step leads from an object to one that it holds.
type Step struct {
	// Name is a field or a captured variable. Without it, the step is to the
	// element or the entry at Key.
	Name string
	Key  Datum
}

// Reads is what the term reads if it has no steps, or if the last of them
// names no field of its object. It is "" if there is no such attribute.
func (t Term) Reads() Attribute {
	if len(t.Steps) == 0 {
		return t.Attribute
	}
	last := Attribute(t.Steps[len(t.Steps)-1].Name)
	if slices.Contains(Attributes(), last) {
		return last
	}
	return ""
}
