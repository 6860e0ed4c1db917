package values_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// model is a made-up program's values, beside the heap that stands for them.
type model struct {
	*heaptest.Heap
	random *rand.Rand
	// label is all that can be seen of a value without following its members.
	label   map[hs.ObjectID]string
	members map[hs.ObjectID][]hs.ObjectID
	// isOpaque says that the file lacks some of the value.
	isOpaque map[hs.ObjectID]bool
	records  []hs.ObjectID
}

func (m *model) note(o hs.ObjectID, label string, members ...hs.ObjectID) hs.ObjectID {
	m.label[o] = label
	m.members[o] = members
	return o
}

func (m *model) record(class string) hs.ObjectID {
	o := m.note(m.Object(class, 32, heaptest.F("0", m.Null), heaptest.F("1", m.Null)), class, m.Null, m.Null)
	m.records = append(m.records, o)
	return o
}

func (m *model) link(o hs.ObjectID, slot int, target hs.ObjectID) {
	m.Set(o, fmt.Sprint(slot), target)
	m.members[o][slot] = target
}

func (m *model) value() hs.ObjectID {
	switch kind := m.random.IntN(16); kind {
	case 0, 1:
		return m.note(m.String(fmt.Sprint(kind)), fmt.Sprint("string ", kind))
	case 2:
		o := m.note(m.String(strings.Repeat("x", 200)), "long")
		m.isOpaque[o] = true
		return o
	case 3:
		o := m.note(m.Buffer(8, false), "buffer")
		m.isOpaque[o] = true
		return o
	case 4:
		element := m.value()
		return m.note(m.List(element), "list", element)
	case 5:
		key, value := m.value(), m.value()
		return m.note(m.Map(key, value), "map", key, value)
	case 6, 7, 8, 9, 10:
		return m.records[m.random.IntN(len(m.records))]
	}
	return m.Null
}

// newModel has a tangle of records, and doubly linked lists and rings that differ late or never.
func newModel(seed uint64) *model {
	m := &model{
		Heap: heaptest.New("run"), random: rand.New(rand.NewPCG(seed, 3)),
		label: map[hs.ObjectID]string{}, members: map[hs.ObjectID][]hs.ObjectID{}, isOpaque: map[hs.ObjectID]bool{},
	}
	m.note(m.Null, "null")
	for range 30 {
		m.record(string(rune('A' + m.random.IntN(2))))
	}
	for _, o := range m.records {
		for slot := range 1 + m.random.IntN(2) {
			m.link(o, slot, m.value())
		}
	}
	for range m.random.IntN(5) {
		first := m.record("Link")
		last := first
		for range 24 + m.random.IntN(2) {
			next := m.record("Link")
			m.link(last, 0, next)
			m.link(next, 1, last)
			last = next
		}
		if m.link(last, 0, m.value()); m.random.IntN(3) == 0 {
			m.link(last, 0, first)
			m.link(first, 1, last)
		}
	}
	m.Static("all", m.Array(m.records...))
	return m
}

// groups numbers the equal values, by splitting until nothing changes. If strict, an opaque
// value equals only itself.
func (m *model) groups(strict bool) map[hs.ObjectID]int {
	group := map[hs.ObjectID]int{}
	for before := -1; ; {
		numbers, next := map[string]int{}, map[hs.ObjectID]int{}
		for o, label := range m.label {
			key := fmt.Sprint(label, " ", group[o])
			if strict && m.isOpaque[o] {
				key += fmt.Sprint(" @", o)
			}
			for _, member := range m.members[o] {
				key += fmt.Sprint(" ", group[member])
			}
			if numbers[key] == 0 {
				numbers[key] = len(numbers) + 1
			}
			next[o] = numbers[key]
		}
		if len(numbers) == before {
			return next
		}
		before = len(numbers)
		group = next
	}
}

func (m *model) copies(class string, group map[hs.ObjectID]int) (copies int64) {
	seen := map[int]bool{}
	for _, o := range m.records {
		if m.label[o] == class && seen[group[o]] {
			copies++
		}
		seen[group[o]] = true
	}
	return copies
}

func TestDuplicatesAgreeWithANaiveModel(t *testing.T) {
	var sureRows, doubtedRows, linkRows int
	for seed := range uint64(120) {
		m := newModel(seed)
		g := m.Graph(t)
		found, err := values.FindDuplicates(t.Context(), g, g.NewSet(m.records...))
		require.NoError(t, err)
		rows := map[string]values.Duplicate{}
		for _, row := range found.Rows {
			rows[row.Class] = row
		}
		lenient, strict := m.groups(false), m.groups(true)
		for _, class := range []string{"A", "B", "Link"} {
			row := rows[class]
			require.Equal(t, m.copies(class, lenient), row.Copies, "seed %d: %s", seed, class)
			require.Equal(t, row.Count-row.Copies, row.Distinct)
			require.GreaterOrEqual(t, row.WastedBytes, 32*row.Copies)
			isDoubted := row.OnPrefix+row.OnMissing > 0
			require.Equal(t, m.copies(class, strict) < row.Copies, isDoubted, "seed %d: %s", seed, class)
			switch {
			case isDoubted:
				doubtedRows++
			case row.Copies > 0:
				sureRows++
			}
		}
		if rows["Link"].Copies > 0 {
			linkRows++
		}
	}
	assert.Greater(t, min(sureRows, doubtedRows, linkRows), 10)
}

func TestWasteIsWhatOnlyTheCopiesHold(t *testing.T) {
	h := heaptest.New("run")
	shared, text := h.Buffer(1000, false), h.String("same")
	nodes := []hs.ObjectID{h.Object("Node", 32, heaptest.F("text", text), heaptest.F("image", shared), heaptest.F("child", h.Null))}
	leaf := func() hs.ObjectID {
		o := h.Object("Node", 32, heaptest.F("text", h.String("same")), heaptest.F("image", shared), heaptest.F("child", h.Null))
		nodes = append(nodes, o)
		return o
	}
	var trees []hs.ObjectID
	for range 3 {
		trees = append(trees, h.Object("Node", 32, heaptest.F("text", h.Null), heaptest.F("image", shared), heaptest.F("child", leaf())))
	}
	h.Static("trees", h.Array(trees...))
	g := h.Graph(t)
	found, err := values.FindDuplicates(t.Context(), g, g.NewSet(append(nodes, trees...)...))
	require.NoError(t, err)
	// Two of the three trees go, each with its leaf and that one's string. The first node is
	// garbage, and counts with its own bytes.
	want := 2*(32+32+g.Bytes(text)) + 32
	assert.Equal(t, values.Waste{Copies: 5, WastedBytes: want, SureBytes: want}, found.Waste)
}
