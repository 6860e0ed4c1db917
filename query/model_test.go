package query_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

// model evaluates random expressions the slow and obvious way, as it makes them up.
type model struct {
	*heaptest.Heap
	random *rand.Rand
	live   heaptest.Objects
	edges  []heaptest.Edge
}

// modelPatterns is a list of patterns as the contract defines them.
type modelPatterns struct {
	text                  string
	classes, notClasses   []string
	fields, notFields     [][2]string
	hasClasses, hasFields bool
}

func (m *model) patterns() (p modelPatterns) {
	for range m.random.IntN(3) {
		class, field := string(rune('A'+m.random.IntN(3))), string(rune('x'+m.random.IntN(3)))
		switch m.random.IntN(5) {
		case 0:
			p.text, p.classes, p.hasClasses = p.text+` "`+class+`"`, append(p.classes, class), true
		case 1:
			p.text, p.notClasses = p.text+` ^"`+class+`"`, append(p.notClasses, class)
		case 2:
			p.text, p.fields, p.hasFields = p.text+` "`+class+`":"`+field+`"`, append(p.fields, [2]string{class, field}), true
		case 3:
			p.text, p.fields, p.hasFields = p.text+` :^`+field+`$`, append(p.fields, [2]string{"", field}), true
		default:
			p.text, p.notFields = p.text+` ^"`+class+`":`+field, append(p.notFields, [2]string{class, field})
		}
	}
	return p
}

func (p modelPatterns) class(name string) bool {
	return !slices.Contains(p.notClasses, name) && (!p.hasClasses || slices.Contains(p.classes, name))
}

func (p modelPatterns) field(class string, fields ...string) bool {
	matches := func(want [2]string) bool {
		return (want[0] == "" || want[0] == class) && slices.Contains(fields, want[1])
	}
	return !slices.ContainsFunc(p.notFields, matches) && (!p.hasFields || slices.ContainsFunc(p.fields, matches))
}

func (m *model) where(keep func(hs.ObjectID) bool) heaptest.Objects {
	set := heaptest.Objects{}
	for o := hs.Root; int(o) <= m.Len(); o++ {
		if keep(o) {
			set[o] = true
		}
	}
	return set
}

func (m *model) leaf() (string, heaptest.Objects) {
	switch o := hs.ObjectID(1 + m.random.IntN(m.Len())); m.random.IntN(6) {
	case 0:
		return "roots", heaptest.Objects{hs.Root: true}
	case 1:
		return "live", m.live
	case 2:
		return "dead", m.where(func(o hs.ObjectID) bool { return !m.live[o] })
	default:
		return fmt.Sprint("@", o), heaptest.Objects{o: true}
	}
}

func (m *model) expression(depth int) (string, heaptest.Objects) {
	if depth == 0 {
		return m.leaf()
	}
	a, in := m.expression(depth - 1)
	b, other := m.expression(m.random.IntN(depth))
	p := m.patterns()
	outward := func(e heaptest.Edge) bool {
		return p.field(m.ClassName(e.Holder), e.Field) && p.class(m.ClassName(e.Target))
	}
	inward := func(e heaptest.Edge) bool {
		return p.field(m.ClassName(e.Holder), e.Field) && p.class(m.ClassName(e.Holder)) && (m.live[e.Holder] || !m.live[e.Target])
	}
	byEdge := func(found func(e heaptest.Edge, o hs.ObjectID) bool) heaptest.Objects {
		return m.where(func(o hs.ObjectID) bool {
			return slices.ContainsFunc(m.edges, func(e heaptest.Edge) bool { return found(e, o) })
		})
	}
	text := func(operator, tail string) string { return "(" + operator + " " + a + tail + ")" }
	switch m.random.IntN(11) {
	case 0:
		return text("and", " "+b), m.where(func(o hs.ObjectID) bool { return in[o] && other[o] })
	case 1:
		return text("or", " "+b), m.where(func(o hs.ObjectID) bool { return in[o] || other[o] })
	case 2:
		return text("minus", " "+b), m.where(func(o hs.ObjectID) bool { return in[o] && !other[o] })
	case 3:
		return text("filter", p.text), m.where(func(o hs.ObjectID) bool {
			var fields []string
			if len(m.ClassName(o)) == 1 {
				fields = []string{"x", "y", "z"}
			}
			return in[o] && p.class(m.ClassName(o)) && p.field(m.ClassName(o), fields...)
		})
	case 4:
		return text("follow", p.text), byEdge(func(e heaptest.Edge, o hs.ObjectID) bool { return e.Target == o && in[e.Holder] && outward(e) })
	case 5:
		return text("users", p.text), byEdge(func(e heaptest.Edge, o hs.ObjectID) bool { return e.Holder == o && in[e.Target] && inward(e) })
	case 6:
		reached := maps.Clone(in)
		return text("closure", p.text), heaptest.Spread(reached, m.edges, func(e heaptest.Edge) bool {
			return !e.Weak && outward(e) && (e.Key == hs.None || m.live[e.Key] || reached[e.Key])
		})
	case 7:
		var reversed []heaptest.Edge
		for _, e := range m.edges {
			if !e.Weak && inward(e) && (e.Key == hs.None || m.live[e.Key] || !m.live[e.Holder]) {
				reversed = append(reversed, heaptest.Edge{Holder: e.Target, Target: e.Holder})
			}
		}
		return text("uclosure", p.text), heaptest.Spread(maps.Clone(in), reversed, func(heaptest.Edge) bool { return true })
	case 8:
		if in[hs.Root] {
			return text("retained", ""), m.live
		}
		return text("retained", ""), m.Freed(func(e heaptest.Edge) bool { return in[e.Target] })
	case 9:
		if p.text == "" {
			return a, in
		}
		return "(freed" + p.text + ")", m.Freed(outward)
	default:
		limit := int64(m.random.IntN(400))
		return text("where", fmt.Sprint(" retained>=", limit)), m.where(func(o hs.ObjectID) bool {
			if !m.live[o] {
				return in[o] && limit == 0
			}
			return in[o] && m.Bytes(m.Dominated(o)) >= limit
		})
	}
}

func TestOperatorsAgreeWithANaiveModel(t *testing.T) {
	used := map[string]int{}
	for seed := range uint64(120) {
		heap := heaptest.Random(seed, 30)
		m := &model{Heap: heap, random: rand.New(rand.NewPCG(seed, 1)), live: heap.Live(nil), edges: heap.Edges()}
		env := &query.Env{Graph: heap.Graph(t)}
		for range 25 {
			text, want := m.expression(1 + m.random.IntN(3))
			got, err := env.Query(t.Context(), text)
			require.NoError(t, err, "seed %d: %s", seed, text)
			require.Equal(t, want.Sorted(), slices.Collect(got.All()), "seed %d: %s", seed, text)
			require.Equal(t, heap.Bytes(want), env.Graph.Total(got).Bytes)
			if len(want) > 0 && text[0] == '(' {
				used[strings.Fields(text[1:])[0]]++
			}
		}
	}
	require.Len(t, used, 11, "every operator must have given answers that are not empty")
}
