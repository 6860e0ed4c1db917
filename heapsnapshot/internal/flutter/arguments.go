package flutter

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// Arguments are compared by content as far as this, and by identity beyond it.
const (
	deepestArgument = 4
	mostArguments   = 200
)

// incidental are the fields of a widget that differ between two pushes of the same page.
var incidental = []string{"key", "_location"}

// argumentsOf spells what a route shows: its name and arguments, its page's fields, and what
// its builder has captured. Two routes with the same spelling show the same. It is false if
// the snapshot lacks a value, as that of a profile build lacks unboxed numbers.
func (t *tree) argumentsOf(pushed pushedRoute) (_ string, isKnown bool) {
	s := &spelling{tree: t, budget: mostArguments, isKnown: true}
	s.WriteString(t.Text(pushed.route, "_settings", "name"))
	s.value(t.Get(pushed.route, "_settings", "arguments"), 0)
	s.members(pushed.page, 0)
	if builder := t.builder(pushed.route); builder != pushed.page && t.authorOfCode(builder) == author.Own {
		s.members(builder, 0)
	}
	return s.String(), s.isKnown
}

// spelling is the content of some objects as text, to be compared and never shown.
type spelling struct {
	*tree
	strings.Builder
	budget  int
	isKnown bool
}

func (s *spelling) value(o hs.ObjectID, depth int) {
	s.budget--
	value := s.g.Value(o)
	_, isCode := s.Code(o)
	switch {
	case o == hs.None || s.Is(o, hs.DartNull):
		s.WriteString(" null")
	case isCode || s.lifecycleOf(s.g.ClassID(o)) != "" && s.g.Class(o).Origin == hs.OriginApp:
		// Callbacks, contexts and controllers are made anew for each push, and identify nothing.
		s.WriteString(" " + s.g.Runtime().Title(o))
	case value.Type != hs.ValueNone && !value.Truncated && !s.g.Class(o).Kind.IsCollection() && s.g.Class(o).Kind != hs.KindBytes:
		fmt.Fprintf(s, " %#v", value)
	case depth >= deepestArgument || s.budget < 0 || s.g.Class(o).Origin != hs.OriginApp && !s.g.Class(o).Kind.IsCollection() || s.hasUnboxed(o):
		fmt.Fprintf(s, " @%d", o)
	default:
		s.WriteString(" " + s.g.Class(o).Name + "(")
		s.members(o, depth+1)
		s.WriteString(")")
	}
}

func (s *spelling) members(o hs.ObjectID, depth int) {
	if s.hasUnboxed(o) {
		s.isKnown = false
	}
	for m := range s.g.Members(o) {
		isIncidental := m.Kind == hs.LinkField && slices.Contains(incidental, m.Name) && s.g.Follow(o, "key") != hs.None && depth == 0
		if m.Kind.IsVisible() && !m.Idle && !isIncidental {
			s.value(m.Ref.Target(), depth)
		}
	}
}

// hasUnboxed reports whether o has a field whose value is not in the snapshot.
func (s *spelling) hasUnboxed(o hs.ObjectID) bool {
	return s.g.Class(o).Origin == hs.OriginApp && slices.ContainsFunc(s.g.Refs(o), func(ref hs.Ref) bool { return ref.Target() == hs.None })
}
