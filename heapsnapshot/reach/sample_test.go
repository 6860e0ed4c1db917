package reach_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// sample is this heap, in which ⇢ is weak and entry(k, v) is an ephemeron:
//
//	static a → a → b ⇄ c → shared     static table → table → entry(c, value)
//	static d → d → shared                                  ↘ entry(lost, orphan)
//	static weak → weak ⇢ lost         junk → b, junk → lost
type sample struct {
	*testing.T
	g   *hs.Graph
	ids map[string]hs.ObjectID
}

func newSample(t *testing.T) sample {
	h := heaptest.New("run")
	ids := map[string]hs.ObjectID{}
	for _, name := range []string{"a", "b", "c", "d", "shared", "table", "value", "lost", "orphan", "junk"} {
		ids[name] = h.Object("Node", 8, heaptest.F("x", hs.None), heaptest.F("y", hs.None))
	}
	ids["weak"] = h.Weak(ids["lost"])
	ids["entry"] = h.Ephemeron(ids["c"], ids["value"])
	ids["stale"] = h.Ephemeron(ids["lost"], ids["orphan"])
	for _, ref := range [][3]string{
		{"a", "x", "b"},
		{"b", "x", "c"},
		{"c", "x", "b"},
		{"c", "y", "shared"},
		{"d", "y", "shared"},
		{"table", "x", "entry"},
		{"table", "y", "stale"},
		{"junk", "x", "b"},
		{"junk", "y", "lost"},
	} {
		h.Set(ids[ref[0]], ref[1], ids[ref[2]])
	}
	for _, name := range []string{"a", "d", "weak", "table"} {
		h.Static(name, ids[name])
	}
	return sample{t, h.Graph(t), ids}
}

func (s sample) set(names ...string) hs.Set {
	set := s.g.NewSet()
	for _, name := range names {
		set.Add(s.ids[name])
	}
	return set
}

// names lists the named objects of a result in alphabetical order.
func (s sample) names(set hs.Set, err error) (names []string) {
	require.NoError(s, err)
	for name, o := range s.ids {
		if set.Has(o) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// field selects the references of the Nodes' field with a name.
func (s sample) field(name string) reach.Rule {
	return func(holder hs.ObjectID, slot int, _ hs.ObjectID) bool { return s.g.FieldName(holder, slot) == name }
}

func TestWeakReferencesAndEntriesOfDeadKeysKeepNothing(t *testing.T) {
	s := newSample(t)
	live := []string{"a", "b", "c", "d", "entry", "shared", "stale", "table", "value", "weak"}
	assert.Equal(t, live, s.names(reach.Live(t.Context(), s.g)))
	assert.Equal(t, live, s.names(reach.Program(t.Context(), s.g)))
	assert.Equal(t, live, s.names(reach.HeldBy(t.Context(), s.g, hs.LinkStatic)))
	assert.Empty(t, s.names(reach.HeldBy(t.Context(), s.g, hs.LinkLocal)))
	assert.Equal(t, []string{"junk", "lost", "orphan"}, s.names(reach.Dead(t.Context(), s.g)))
	assert.Equal(t, []string{"a", "d", "table", "weak"}, s.names(reach.Roots(s.g, hs.LinkStatic), nil))
}

func TestRetainedIsWhatWouldGo(t *testing.T) {
	s := newSample(t)
	retained := func(names ...string) []string { return s.names(reach.Retained(t.Context(), s.g, s.set(names...))) }
	assert.Equal(t, []string{"a", "b", "c", "value"}, retained("a"), "a cycle goes, and a value with its key")
	assert.Equal(t, []string{"entry", "stale", "table", "value"}, retained("table"), "a value also goes with its table")
	assert.Equal(t, []string{"d"}, retained("d"))
	assert.Equal(t, []string{"c", "d", "shared", "value"}, retained("c", "d"), "two retain what neither does alone")
	assert.Empty(t, retained("junk"))
}

func TestFreedIsWhatClearingAFieldWouldFree(t *testing.T) {
	s := newSample(t)
	assert.Equal(t, []string{"shared", "stale"}, s.names(reach.Freed(t.Context(), s.g, s.field("y"))))
	assert.Equal(t, []string{"b", "c", "entry", "value"}, s.names(reach.Freed(t.Context(), s.g, s.field("x"))))
}

func TestClosuresGoBothWays(t *testing.T) {
	s := newSample(t)
	down := func(rule reach.Rule, names ...string) []string {
		return s.names(reach.Closure(t.Context(), s.g, s.set(names...), rule))
	}
	assert.Equal(t, []string{"a", "b", "c", "shared"}, down(nil, "a"))
	assert.Equal(t, []string{"a", "b", "c"}, down(s.field("x"), "a"))
	assert.Equal(t, []string{"weak"}, down(nil, "weak"))
	assert.Equal(t, []string{"entry", "stale", "table", "value"}, down(nil, "table"))
	assert.Equal(t, []string{"lost", "orphan", "stale"}, down(nil, "stale", "lost"), "a key in the set counts as alive")

	up := func(name string) []string { return s.names(reach.UserClosure(t.Context(), s.g, s.set(name), nil)) }
	assert.Equal(t, []string{"a", "b", "c", "d", "shared"}, up("shared"), "garbage keeps nothing alive")
	assert.Equal(t, []string{"junk", "lost"}, up("lost"))
}

func TestOneHopTakesWeakReferencesToo(t *testing.T) {
	s := newSample(t)
	assert.Equal(t, []string{"b", "lost", "shared"}, s.names(reach.Follow(t.Context(), s.g, s.set("c", "weak"), nil)))
	assert.Equal(t, []string{"shared"}, s.names(reach.Follow(t.Context(), s.g, s.set("c"), s.field("y"))))
	assert.Equal(t, []string{"a", "c"}, s.names(reach.Users(t.Context(), s.g, s.set("b"), nil)))
	assert.Equal(t, []string{"junk", "stale", "weak"}, s.names(reach.Users(t.Context(), s.g, s.set("lost"), nil)))
}

func TestReferrersKnowTheirSlots(t *testing.T) {
	s := newSample(t)
	referrers, err := reach.ReferrersOf(t.Context(), s.g)
	require.NoError(t, err)
	strong, asKey := reach.Edge{Holder: s.ids["b"], Slot: 0}, reach.Edge{Holder: s.ids["entry"], Slot: 0}
	assert.Equal(t, []reach.Edge{strong, asKey}, slices.Collect(referrers.To(s.ids["c"])))
	assert.Equal(t, 2, referrers.Count(s.ids["b"]), "junk is left out")
	assert.True(t, referrers.Keeps(strong))
	assert.False(t, referrers.Keeps(asKey))
	assert.True(t, referrers.Keeps(reach.Edge{Holder: s.ids["entry"], Slot: 1}))
	assert.False(t, referrers.Keeps(reach.Edge{Holder: s.ids["stale"], Slot: 1}))
}

func TestEntriesAreThoseWithLiveKeys(t *testing.T) {
	s := newSample(t)
	entries, err := reach.EntriesOf(t.Context(), s.g)
	require.NoError(t, err)
	entry := hs.Ephemeron{Holder: s.ids["entry"], Slot: 1, Key: s.ids["c"], Value: s.ids["value"]}
	assert.Equal(t, []hs.Ephemeron{entry}, entries.WithKey(s.ids["c"]))
	assert.Equal(t, []hs.Ephemeron{entry}, entries.WithValue(s.ids["value"]))
	assert.Empty(t, entries.WithKey(s.ids["lost"]))
	assert.Equal(t, s.ids["c"], entries.Anchor(entry))
}
