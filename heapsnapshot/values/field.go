package values

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/clearing"
)

// Field is one field of one class, over the objects of a set.
type Field struct {
	// Class is a name, as in a pattern of freed, so classes that share it share a row.
	// Library is empty then.
	Class   string `json:"class"`
	Library string `json:"library"`
	Name    string `json:"field"`
	Static  bool   `json:"static"`
	// Count is the objects that have the field. In Nulls it is null, in Empties an
	// empty collection, and in Unknown the file does not hold it.
	Count   int64 `json:"count"`
	Nulls   int64 `json:"null_count"`
	Empties int64 `json:"empty_count"`
	Unknown int64 `json:"unknown_count"`
	// EmptiesEstimated says that some of those may have contents that the file leaves out.
	EmptiesEstimated bool `json:"empty_estimated"`
	// Distinct counts the known values as Group does, null among them. See Fields.CountDistinct.
	Distinct int64 `json:"distinct"`
	// Constant is the value as text if two or more objects have the field, and all that value.
	Constant *string `json:"constant"`
	// FreedBytes and FreedCount are what would be collected if it were cleared. See Fields.Price.
	FreedBytes int64 `json:"freed_bytes"`
	FreedCount int64 `json:"freed_count"`
	// WastedBytes is the slots that hold null or the constant, and the empty collections
	// that no other object holds.
	WastedBytes int64 `json:"wasted_bytes"`
	// Value is Constant as a datum.
	Value Datum `json:"-"`

	// holders is the classes of the objects that have it. A static's is not the one that declares it.
	holders []hs.ClassID
	label   clearing.Label
	// family is the label of its Family, or 0.
	family clearing.Label
	// inPackage is the package of a class of the program, and otherwise "".
	inPackage  string
	isTopLevel bool
	isMixed    bool
	emptyBytes int64
}

// Title is the field as a path shows it, such as "Order.note" or "static cache".
func (f *Field) Title() string {
	switch {
	case f.isTopLevel:
		return "static " + f.Name
	case f.Static:
		return "static " + f.Class + "." + f.Name
	}
	return f.Class + "." + f.Name
}

// Family is the fields of one name in several classes of one package. As a rule they are
// one inherited field, and clearing it in all can free far more than the sum of its rows.
type Family struct {
	Name       string   `json:"field"`
	Package    string   `json:"package"`
	Classes    []string `json:"classes"`
	Count      int64    `json:"count"`
	FreedBytes int64    `json:"freed_bytes"`
	FreedCount int64    `json:"freed_count"`
	// LargestBytes is the most that clearing it in one class would free.
	LargestBytes int64 `json:"-"`

	label clearing.Label
}

// IsTelling reports whether the family frees much more than any of its rows.
func (f *Family) IsTelling() bool { return f.FreedBytes > f.LargestBytes+f.LargestBytes/4 }

// FieldOrder is a way to rank fields.
type FieldOrder string

// The orders, each with the largest first.
const (
	ByFreed  FieldOrder = "freed"
	ByWasted FieldOrder = "wasted"
	ByCount  FieldOrder = "count"
)

func (order FieldOrder) figure(f *Field) int64 {
	switch order {
	case ByWasted:
		return f.WastedBytes
	case ByCount:
		return f.Count
	default:
		return f.FreedBytes
	}
}

// Ranked lists all fields in an order.
func (all *Fields) Ranked(order FieldOrder) []*Field {
	ranked := append([]*Field{}, all.rows...)
	slices.SortFunc(ranked, func(a, b *Field) int {
		return cmp.Or(cmp.Compare(order.figure(b), order.figure(a)), cmp.Compare(b.FreedBytes, a.FreedBytes),
			cmp.Compare(b.Count, a.Count), cmp.Compare(a.Class, b.Class), cmp.Compare(a.label, b.label))
	})
	return ranked
}
