package v8

import (
	"strconv"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var annotation = classKey{name: "(annotation)", origin: hs.OriginMetadata}

// readNumbers reads the values that a recent V8 attaches to numbers as strings.
func (m *interpreter) readNumbers() {
	g := m.g
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if m.roles[o] != roleNumber {
			continue
		}
		spelling := m.internal(o, "value")
		if m.types[spelling] != nodeString {
			continue
		}
		text := string(m.name(spelling))
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			m.builder.SetNumber(o, hs.ValueInt, n)
		} else if f, err := strconv.ParseFloat(text, 64); err == nil {
			m.builder.SetFloat(o, f)
		} else if text == "true" {
			m.builder.SetNumber(o, hs.ValueBool, 1)
		} else if text == "false" {
			m.builder.SetNumber(o, hs.ValueBool, 0)
		}
		m.hasNumbers = true
		// V8 makes up these nodes for the file, so they must not count as the program's strings or numbers.
		if g.Bytes(spelling) == 0 && len(g.Refs(spelling)) == 0 {
			m.setClass(spelling, m.class(annotation))
		}
		if name := string(m.name(o)); g.Bytes(o) == 0 && (name == "int" || name == "bool") {
			m.setClass(o, m.class(annotation))
		}
	}
}

// maxLength is beyond any string that V8 can make, and keeps sums from overflowing.
const maxLength = 1 << 32

// statedLength is the length of a string, if the file gives it.
func (m *interpreter) statedLength(o hs.ObjectID) (int64, bool) {
	if !m.hasNumbers {
		return 0, false
	}
	v := m.g.Value(m.internal(o, "length"))
	return v.Int, v.Type == hs.ValueInt && v.Int >= 0 && v.Int <= maxLength
}

const (
	// textLimit is how many characters of a string V8 writes by default.
	textLimit = 1024
	// largestHandle is the most that a string takes whose text lies elsewhere.
	largestHandle = 64
)

// readStrings gives each flat string its text and its length.
func (m *interpreter) readStrings() {
	g := m.g
	m.estimated = g.NewSet()
	m.unmeasured = g.NewSet()
	header := m.wordSize() + 8
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if m.roles[o] != roleString {
			continue
		}
		text := m.name(o)
		room := g.Bytes(o) - header
		shown, width := measure(text)
		length, stated := m.statedLength(o)
		truncated := shown == textLimit || g.Bytes(o) > largestHandle && room/2 > shown+8
		switch {
		case stated:
			// A character beyond 16 bits counts twice, but V8 writes it as one.
			truncated = length > shown && (length > 2*shown || m.internal(o, "truncated") != hs.None)
		case !truncated:
			length = shown
		case g.Bytes(o) <= largestHandle:
			length = shown
			m.unmeasured.Add(o)
		default:
			length = max(shown, min(room/width, maxLength))
			m.estimated.Add(o)
		}
		m.builder.SetString(o, text, length, truncated)
	}
}

// measure counts the UTF-16 units of a text, and the bytes that V8 needs for each.
func measure(text []byte) (units, width int64) {
	width = 1
	for i := 0; i < len(text); units++ {
		if text[i] < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		i += size
		if r > 0xff {
			width = 2
		}
		if r > 0xffff {
			units++
		}
	}
	return units, width
}
