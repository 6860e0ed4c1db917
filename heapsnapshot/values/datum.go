package values

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/big"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

// Kind says which fields of a Datum are set.
type Kind uint8

// The kinds of datum. Those from Null on are known.
const (
	// Missing means that the object has no such value.
	Missing Kind = iota
	// Unknown means that the file does not tell the value, which may be anything.
	Unknown
	// NotNull means that the file tells no more than that, as of an unboxed number. If it
	// is redacted instead, Text says so.
	NotNull
	// Null has "undefined" in Text if that is what it is, and "unset" for a late variable without a value.
	Null
	// Bool is 0 or 1 in Int.
	Bool
	Int
	// Estimate is a length that the file does not state, in Int.
	Estimate
	// Float has its bits in Int.
	Float
	// String is a string of the program, in Text.
	String
	// Prefix is the start of a long string in Text, and its whole length in Int.
	Prefix
	// Name is the name of an enum's value, or an attribute such as a class, in Text.
	Name
	// Reference is any other object.
	Reference
)

var kindNames = [...]string{"missing", "unknown", "unknown", "null", "boolean", "number", "number", "number", "string", "prefix", "name", "object"}

func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether data of the kind are numbers.
func (k Kind) IsNumber() bool { return k >= Int && k <= Float }

// isText reports whether data of the kind are text.
func (k Kind) isText() bool { return k >= String && k <= Name }

// Datum is the value of a Term for one object. A fifth field would keep the
// compiler from holding it in registers.
type Datum struct {
	Kind Kind
	// Object is what has the value, unless that is an attribute or left out of the file.
	Object hs.ObjectID
	Int    int64
	Text   string
}

// numberDatum makes a datum of f, which is an Int if f is whole.
func numberDatum(f float64) Datum {
	if f == math.Trunc(f) && f >= math.MinInt64 && f < math.MaxInt64 {
		return Datum{Kind: Int, Int: int64(f)}
	}
	return Datum{Kind: Float, Int: int64(math.Float64bits(f))}
}

// Float is any number as a float.
func (d Datum) Float() float64 {
	if d.Kind == Float {
		return math.Float64frombits(uint64(d.Int))
	}
	return float64(d.Int)
}

// compareNumber orders two numbers exactly. NaN is less than any other.
func (d Datum) compareNumber(other Datum) int {
	if d.Kind != Float && other.Kind != Float {
		return cmp.Compare(d.Int, other.Int)
	}
	order := cmp.Compare(d.Float(), other.Float())
	if order != 0 || d.Kind == other.Kind {
		return order
	}
	// Only an integer that a float cannot hold gets here.
	return d.exact().Cmp(other.exact())
}

func (d Datum) exact() *big.Float {
	if d.Kind == Float {
		return big.NewFloat(d.Float())
	}
	return new(big.Float).SetInt64(d.Int)
}

var seed = maphash.MakeSeed()

// fingerprint is the same for equal data. Strings and numbers are equal by their
// contents, and other objects only to themselves.
func (d Datum) fingerprint() uint64 {
	switch d.Kind {
	case Estimate:
		return digest.Mix(uint64(Int), uint64(d.Int))
	case NotNull:
		return digest.Mix(uint64(Unknown), 0)
	case Reference:
		return digest.Mix(uint64(Reference), uint64(d.Object))
	default:
	}
	number := digest.Mix(uint64(d.Kind), uint64(d.Int))
	if d.Text == "" {
		return number
	}
	return number ^ maphash.String(seed, d.Text)
}

// Spell is the datum as plain text, with no quotes around a string.
func (d Datum) Spell(g *hs.Graph) string {
	switch d.Kind {
	case Missing:
		return "(none)"
	case Unknown, NotNull:
		return cmp.Or(d.Text, "(not in the file)")
	case Null:
		return cmp.Or(d.Text, "null")
	case Bool:
		return strconv.FormatBool(d.Int != 0)
	case Int, Estimate:
		return strconv.FormatInt(d.Int, 10)
	case Float:
		return strconv.FormatFloat(d.Float(), 'g', -1, 64)
	case Prefix:
		return d.Text + "…"
	case Reference:
		return g.TypeOf(d.Object) + " @" + strconv.FormatUint(uint64(g.PublicID(d.Object)), 10)
	default:
		return d.Text
	}
}

// The sorts of data that can be compared with each other, in the order of a table.
const (
	sortNumber = iota
	sortText
	sortBool
	sortReference
	sortNull
	sortUnknown
	sortMissing
)

func (d Datum) sort() int {
	switch {
	case d.Kind.IsNumber():
		return sortNumber
	case d.Kind.isText():
		return sortText
	case d.Kind == Bool:
		return sortBool
	case d.Kind == Reference:
		return sortReference
	case d.Kind == Null:
		return sortNull
	case d.Kind == Missing:
		return sortMissing
	}
	return sortUnknown
}

// Compare orders any two data, ascending: numbers, text, booleans, objects, null,
// and then what is not known.
func (d Datum) Compare(other Datum) int {
	if order := cmp.Compare(d.sort(), other.sort()); order != 0 {
		return order
	}
	switch d.sort() {
	case sortNumber:
		return d.compareNumber(other)
	case sortReference:
		return cmp.Compare(d.Object, other.Object)
	case sortUnknown:
		return 0
	}
	return cmp.Or(strings.Compare(d.Text, other.Text), cmp.Compare(d.Int, other.Int), cmp.Compare(d.Kind, other.Kind))
}

// Gaps counts the objects by how well a value could be read off them.
type Gaps struct {
	// Known includes Estimated and Prefixes.
	Known, Missing, Unknown int64
	Estimated, Prefixes     int64
}

// Count takes note of one datum.
func (g *Gaps) Count(d Datum) {
	switch d.Kind {
	case Missing:
		g.Missing++
		return
	case Unknown, NotNull:
		g.Unknown++
		return
	case Estimate:
		g.Estimated++
	case Prefix:
		g.Prefixes++
	default:
	}
	g.Known++
}

func (g *Gaps) add(other Gaps) {
	g.Known += other.Known
	g.Missing += other.Missing
	g.Unknown += other.Unknown
	g.Estimated += other.Estimated
	g.Prefixes += other.Prefixes
}
