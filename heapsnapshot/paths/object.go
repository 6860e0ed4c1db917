package paths

import (
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Object is one object, put into words.
type Object struct {
	ID      uint32 `json:"id"`
	Class   string `json:"class"`
	Library string `json:"library"`
	// Title is the type as the source spells it.
	Title string `json:"title"`
	Bytes int64  `json:"bytes"`
	// Length counts Unit, if the object has a length that the file reveals.
	Length    *int64 `json:"length,omitempty"`
	Unit      string `json:"unit,omitempty"`
	Estimated bool   `json:"length_estimated,omitempty"`
	// Value is a string in quotes, a number, a boolean, null, or the name of a
	// function or the like.
	Value string `json:"value,omitempty"`

	scalar bool
}

// valueWidth is the most that is shown of a string.
const valueWidth = 128

// Object describes o.
func (r Reader) Object(o hs.ObjectID) Object {
	g := r.Graph
	if o == hs.None {
		return Object{Title: "(a number, not in the file)", scalar: true}
	}
	class := g.Class(o)
	object := Object{ID: g.PublicID(o), Class: class.Name, Library: class.Library, Title: r.Title(o), Bytes: g.Bytes(o), scalar: class.Kind == hs.KindScalar}
	if length, certainty := g.Runtime().Length(o); certainty >= hs.Estimated {
		object.Length = &length
		object.Unit = unitOf(class.Kind)
		object.Estimated = certainty == hs.Estimated
	}
	switch value := g.Value(o); {
	case r.Redact:
		// A name can be data too: a pattern, a symbol, an element's attributes.
	case value.Type == hs.ValueName && g.Runtime().Values().Literal(o).Type == hs.ValueNull:
		// A runtime's mark for a variable without a value reads as in conditions.
		object.Value = g.Runtime().Values().Literal(o).Text
		object.scalar = true
	case value.Type == hs.ValueName:
		object.Value = value.Text
	default:
		object.Value = r.literal(o, valueWidth)
	}
	return object
}

func unitOf(kind hs.Kind) string {
	switch kind {
	case hs.KindString:
		return "char"
	case hs.KindMap:
		return "entry"
	default:
		return "element"
	}
}

// Ref is the object's id as it is typed in a query.
func (o Object) Ref() string { return "@" + strconv.FormatUint(uint64(o.ID), 10) }

// IsScalar reports whether the object is null, a boolean or a number.
func (o Object) IsScalar() bool { return o.scalar }

// Extent is like "1,200 entries", or "".
func (o Object) Extent() string {
	switch {
	case o.Length == nil:
		return ""
	case o.Estimated:
		return "about " + words.Count(*o.Length, o.Unit)
	}
	return words.Count(*o.Length, o.Unit)
}

// Detail is what tells the object from others of its type: `"text"`, `42` or
// `3 elements`. It shows at most width characters of a string.
func (o Object) Detail(width int) string {
	value := words.Clip(o.Value, width+2)
	switch whole := value == o.Value && !strings.HasSuffix(value, `…"`); {
	case value == "":
		return o.Extent()
	case whole || o.Length == nil:
		return value
	}
	return o.Extent() + ": " + value
}

// Brief is a literal, or the type and the Detail.
func (o Object) Brief(width int) string {
	detail := o.Detail(width)
	switch {
	case detail == "":
		return o.Title
	case o.scalar || detail[0] == '"':
		return detail
	}
	return o.Title + ", " + detail
}

// Full is the type, the id, the size and the Detail.
func (o Object) Full(width int) string {
	return strings.TrimSuffix(o.Title+" "+o.Ref()+", "+words.Bytes(o.Bytes)+", "+o.Detail(width), ", ")
}
