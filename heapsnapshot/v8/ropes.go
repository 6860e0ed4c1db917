package v8

import (
	"iter"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

const (
	// shortestSlice is the least length for which V8 makes a slice, not a copy.
	shortestSlice = 13
	// ropePrefix is how many bytes of a rope's text are put together.
	ropePrefix = 256
)

func (r *runtime) halves(rope hs.ObjectID) (first, second hs.ObjectID) {
	return r.internal(rope, "first"), r.internal(rope, "second")
}

// isFlattened reports whether a rope has been copied into its first half.
func (r *runtime) isFlattened(rope hs.ObjectID) bool {
	first, second := r.halves(rope)
	return r.roles[first] != roleRope && r.roles[second] != roleRope && r.g.Value(second).Int == 0
}

// InPieces is the ropes of a set that the program can see, and has not read.
func (r *runtime) InPieces(set hs.Set) hs.Set {
	ropes := r.g.NewSet()
	for o := range set.All() {
		if r.roles[o] == roleRope && r.g.Value(o).Type == hs.ValueString && !r.isFlattened(o) {
			ropes.Add(o)
		}
	}
	return ropes
}

// Pieces yields the flat strings of a rope from left to right, and hs.None for each rope on the way.
func (r *runtime) Pieces(rope hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		for pending := []hs.ObjectID{rope}; len(pending) > 0; {
			piece := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if r.roles[piece] == roleRope {
				first, second := r.halves(piece)
				pending = append(pending, second, first)
				piece = hs.None
			}
			if !yield(piece) {
				return
			}
		}
	}
}

// readRopes works out what the file leaves out about concatenated and sliced
// strings. Only a rope that the program can see gets text: the inner ones
// outnumber those by far, and would all repeat it.
func (m *interpreter) readRopes() {
	g := m.g
	ropes := g.NewSet()
	for o := hs.Root; int(o) <= g.Len(); o++ {
		switch m.roles[o] {
		case roleRope:
			ropes.Add(o)
		case roleSlice:
			length, stated := m.statedLength(o)
			if !stated {
				length = shortestSlice
				m.unmeasured.Add(o)
			}
			m.builder.SetNumber(o, hs.ValueLength, length)
		default:
		}
	}
	if ropes.First() == hs.None {
		return
	}
	starts := m.measureRopes(ropes)
	visible := g.NewSet()
	for o := hs.Root; int(o) <= g.Len(); o++ {
		for _, ref := range g.Refs(o) {
			if ropes.Has(ref.Target()) && !ropes.Has(o) {
				visible.Add(ref.Target())
			}
		}
	}
	var text []byte
	for rope := range visible.All() {
		start := rope
		if below, ok := starts[rope]; ok {
			start = below
		}
		var whole bool
		text, whole = m.prefix(text[:0], start)
		length := g.Value(rope).Int
		m.builder.SetString(rope, text, length, !whole || start != rope && g.Value(start).Int < length)
	}
}

// measureRopes sets the length of every rope, halves first. For a long one it
// returns the smallest rope at its start that has all of its prefix.
func (m *interpreter) measureRopes(ropes hs.Set) map[hs.ObjectID]hs.ObjectID {
	g := m.g
	starts := map[hs.ObjectID]hs.ObjectID{}
	opened := g.NewSet()
	var stack []hs.ObjectID
	for top := range ropes.All() {
		if opened.Has(top) {
			continue
		}
		opened.Add(top)
		for stack = append(stack, top); len(stack) > 0; {
			rope := stack[len(stack)-1]
			first, second := m.halves(rope)
			next := second
			if ropes.Has(first) && !opened.Has(first) {
				next = first
			}
			if ropes.Has(next) && !opened.Has(next) {
				opened.Add(next)
				stack = append(stack, next)
				continue
			}
			stack = stack[:len(stack)-1]
			m.measureRope(rope, first, second)
			if start, ok := starts[first]; ok {
				starts[rope] = start
			} else if ropes.Has(first) && g.Value(first).Int >= ropePrefix {
				starts[rope] = first
			}
		}
	}
	return starts
}

func (m *interpreter) measureRope(rope, first, second hs.ObjectID) {
	length, stated := m.statedLength(rope)
	if !stated {
		length = 0
		for _, half := range [...]hs.ObjectID{first, second} {
			if m.roles[half].isString() {
				length += m.g.Value(half).Int
			}
			if m.estimated.Has(half) {
				m.estimated.Add(rope)
			}
			if m.unmeasured.Has(half) {
				m.unmeasured.Add(rope)
			}
		}
	}
	m.builder.SetNumber(rope, hs.ValueLength, min(length, maxLength))
}

// prefix appends the start of a rope's text, and reports whether that is all of it.
func (m *interpreter) prefix(text []byte, rope hs.ObjectID) (_ []byte, whole bool) {
	pending := append(make([]hs.ObjectID, 0, 16), rope)
	// Each piece has a character or more, unless the file is damaged.
	for steps := 0; len(pending) > 0 && steps < 4*ropePrefix; steps++ {
		piece := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch m.roles[piece] {
		case roleRope:
			first, second := m.halves(piece)
			pending = append(pending, second, first)
		case roleString:
			value := m.g.Value(piece)
			if room := ropePrefix - len(text); len(value.Text) > room {
				for room > 0 && !utf8.RuneStart(value.Text[room]) {
					room--
				}
				return append(text, value.Text[:room]...), false
			}
			text = append(text, value.Text...)
			if value.Truncated {
				return text, false
			}
		case roleSlice:
			return text, false // the file does not say where in its parent it starts
		default:
		}
	}
	return text, len(pending) == 0
}
