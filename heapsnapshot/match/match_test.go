package match_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

func pair(t *testing.T, before, after *hs.Graph) *match.Pairing {
	pairing, err := match.Pair(t.Context(), before, after, false)
	require.NoError(t, err)
	return pairing
}

// texts lists the strings of a set, and the classes of its other objects that take up memory.
func texts(g *hs.Graph, set hs.Set) (all []string) {
	for o := range set.All() {
		if g.Class(o).Kind == hs.KindString {
			all = append(all, g.Value(o).Text)
		} else if g.Bytes(o) > 0 {
			all = append(all, g.Class(o).Name)
		}
	}
	slices.Sort(all)
	return all
}

func TestACopyOfASnapshotAddsNothing(t *testing.T) {
	files := [][]byte{
		heaptest.Read(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")),
		heaptest.Read(t, heaptest.Testdata("zoo", "dart-2.17.heapsnapshot.gz")),
		heaptest.Read(t, heaptest.Testdata("zoo", "devtools.data.gz")),
	}
	for seed := range uint64(100) {
		files = append(files, heaptest.Random(seed, 60).Encode())
	}
	for i, data := range files {
		a, b := heaptest.Decode(t, data), heaptest.Decode(t, data)
		pairing := pair(t, a, b)
		require.True(t, pairing.SameRun)
		require.Zero(t, pairing.Added.Len(), "file %d: %v", i, texts(b, pairing.Added))
		require.Zero(t, pairing.Removed.Len(), "file %d", i)
	}
}

func TestAddedAndKeptPartitionLiveOneToOne(t *testing.T) {
	for seed := range uint64(200) {
		a, b := heaptest.Random(seed, 50).Graph(t), heaptest.Random(seed+1, 50).Graph(t)
		pairing := pair(t, a, b)
		liveA, _ := reach.Live(t.Context(), a)
		liveB, _ := reach.Live(t.Context(), b)
		require.True(t, pairing.Added.Union(pairing.Kept).Equal(liveB))
		require.Zero(t, pairing.Added.Intersect(pairing.Kept).Len())
		require.Equal(t, liveA.Len()-pairing.Removed.Len(), pairing.Kept.Len())
		require.Equal(t, int64(pairing.Kept.Len()), pairing.ByIdentity+pairing.ByStructure)
	}
}

func TestMatchingSurvivesChange(t *testing.T) {
	list := func(h *heaptest.Heap, items string, item func(string) hs.ObjectID) hs.ObjectID {
		var elements []hs.ObjectID
		for text := range strings.FieldsSeq(items) {
			elements = append(elements, item(text))
		}
		return h.List(elements...)
	}
	builders := map[string]func(h *heaptest.Heap, items string){
		"strings": func(h *heaptest.Heap, items string) { h.Static("s", list(h, items, h.String)) },
		"lists": func(h *heaptest.Heap, items string) {
			h.Static("s", list(h, items, func(row string) hs.ObjectID { return list(h, strings.ReplaceAll(row, ",", " "), h.String) }))
		},
		"map": func(h *heaptest.Heap, items string) {
			var pairs []hs.ObjectID
			for entry := range strings.FieldsSeq(items) {
				key, value, _ := strings.Cut(entry, "=")
				pairs = append(pairs, h.String(key), h.List(h.String(value)))
			}
			h.Static("s", h.Map(pairs...))
		},
		"colliding": func(h *heaptest.Heap, items string) {
			for name := range strings.FieldsSeq(items) {
				h.Static(name, h.Identify(h.Object("Twin", 8, heaptest.F("name", h.String(name))), 7))
			}
		},
		"moving": func(h *heaptest.Heap, items string) {
			h.Static("s", h.Identify(h.Object("Owner", 8, heaptest.F("rows", list(h, "p q", h.String))), uint32(len(items))))
		},
	}
	var many []string
	for i := range 40 {
		many = append(many, fmt.Sprint("n", i))
	}
	for _, c := range []struct{ builder, before, after, added, removed string }{
		{"strings", "a b", "a b c", "c", ""},
		{"strings", "a b c", "x a c", "x", "b"},
		{"strings", "a a", "a a a", "a", ""},
		{"strings", strings.Join(many, " "), "x " + strings.Join(slices.Concat(many[20:], many[1:20]), " "), "x", "n0"},
		{"lists", "a,b c,d", "x,y a,b c,d,e", "_GrowableList _List e x y", ""},
		{"lists", "a b", "b x", "_GrowableList _List x", "_GrowableList _List a"},
		{"lists", "a b c", "a x c", "x", "b"},
		{"map", "a=1 b=2", "c=3 b=9 a=1", "3 9 _GrowableList _List c", "2"},
		{"colliding", "p q", "p q r", "Twin r", ""},
		{"moving", "old", "newer", "Owner", "Owner"},
	} {
		build := func(items string) *hs.Graph {
			h := heaptest.New("run")
			builders[c.builder](h, items)
			return h.Graph(t)
		}
		before, after := build(c.before), build(c.after)
		pairing := pair(t, before, after)
		assert.Equal(t, c.added, strings.Join(texts(after, pairing.Added), " "), "added: %v", c)
		assert.Equal(t, c.removed, strings.Join(texts(before, pairing.Removed), " "), "removed: %v", c)
	}
}

func TestDifferentRunsShareNothing(t *testing.T) {
	load := func(name string) *hs.Graph { return heaptest.Load(t, heaptest.Testdata(strings.Split(name, "/")...)) }
	fixed := load("export/fixed-before.heapsnapshot.zst")
	pairing := pair(t, load("export/unfixed-before.heapsnapshot.zst"), fixed)
	assert.False(t, pairing.SameRun)
	assert.Zero(t, pairing.Kept.Len())

	// An export of DevTools has no port numbers, so its hashes have to tell.
	export := load("zoo/devtools.data.gz")
	assert.False(t, pair(t, export, fixed).SameRun)
	assert.True(t, pair(t, export, load("zoo/dart-3.12.heapsnapshot.gz")).SameRun)
}
