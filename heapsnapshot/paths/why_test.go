package paths_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

var f = heaptest.F

func why(t *testing.T, g *hs.Graph, objects ...hs.ObjectID) []paths.Reason {
	t.Helper()
	answer, err := paths.Why(t.Context(), paths.Reader{Graph: g}, g.NewSet(objects...), paths.WhyOptions{Groups: -1, Holds: -1})
	require.NoError(t, err)
	return answer.Groups
}

func holdPaths(reason paths.Reason) (all []string) {
	for _, hold := range reason.Holds {
		all = append(all, hold.Path)
	}
	return all
}

func instances(t *testing.T, g *hs.Graph, class string) []hs.ObjectID {
	set, err := g.SelectClasses(t.Context(), g.Everything(), func(c *hs.Class) bool { return c.Name == class })
	require.NoError(t, err)
	return slices.Collect(set.All())
}

func TestCuttingWhatWhyNamesFreesTheObject(t *testing.T) {
	forked := 0
	for seed := range uint64(400) {
		heap, random := heaptest.Random(seed, 10+int(seed%40)), rand.New(rand.NewPCG(seed, 2))
		g := heap.Graph(t)
		for _, o := range heap.Live(nil).Sorted() {
			if len(heap.ClassName(o)) > 1 {
				continue
			}
			reason := why(t, g, o)[0]
			require.Equal(t, heap.Bytes(heap.Freed(func(e heaptest.Edge) bool { return e.Target == o })), reason.FreedBytes, "seed %d, object %d", seed, o)

			var cut []reach.Edge
			for _, hold := range reason.Holds {
				cut = append(cut, hold.Cut...)
			}
			isCut := func(e heaptest.Edge) bool { return slices.Contains(cut, reach.Edge{Holder: e.Holder, Slot: e.Slot}) }
			require.False(t, heap.Live(isCut)[o], "seed %d, object %d", seed, o)

			// Any later step does as well. Raw steps that are not folded say which reference they are.
			raw, err := paths.Why(t.Context(), paths.Reader{Graph: g, Raw: true}, g.NewSet(o), paths.WhyOptions{Groups: 1, Holds: -1})
			require.NoError(t, err)
			cut = nil
			for _, hold := range raw.Groups[0].Holds {
				cut = append(cut, laterCut(g, hold, random)...)
			}
			require.False(t, heap.Live(isCut)[o], "seed %d, object %d, cut later", seed, o)
			if reason.Shortcut != "" {
				forked++
			}
		}
	}
	require.Greater(t, forked, 50, "the heaps must have holds that fork")
}

func laterCut(g *hs.Graph, hold paths.Hold, random *rand.Rand) []reach.Edge {
	i := hold.CutFrom + random.IntN(len(hold.Steps)-hold.CutFrom)
	if step := hold.Steps[i]; i > hold.CutFrom && step.Repeat == 0 && step.Field != "" && !strings.Contains(hold.Path, "*") && len(hold.Cut) == 1 && hold.References == 1 {
		holder := hs.ObjectID(hold.Steps[i-1].ID)
		for slot := range g.Refs(holder) {
			if g.FieldName(holder, slot) == step.Field {
				return []reach.Edge{{Holder: holder, Slot: slot}}
			}
		}
	}
	return hold.Cut
}

func TestCuttingFreesWholeGroups(t *testing.T) {
	for seed := range uint64(300) {
		heap := heaptest.Random(seed, 40)
		g := heap.Graph(t)
		var cut []reach.Edge
		objects := instances(t, g, "A")
		for _, reason := range why(t, g, objects...) {
			for _, hold := range reason.Holds {
				cut = append(cut, hold.Cut...)
			}
		}
		live := heap.Live(func(e heaptest.Edge) bool { return slices.Contains(cut, reach.Edge{Holder: e.Holder, Slot: e.Slot}) })
		require.False(t, slices.ContainsFunc(objects, func(o hs.ObjectID) bool { return live[o] }), "seed %d", seed)
	}
}

func TestPathsReadLikeTheSource(t *testing.T) {
	h := heaptest.New("run")
	inMap, asKey, inList, last, value := h.Object("A", 8), h.Object("B", 8), h.Object("C", 8), h.Object("D", 8), h.Object("E", 8)
	h.Static("table", h.Map(h.String("k"), inMap, asKey, h.Null))
	h.Static("list", h.List(h.Null, h.Null, inList))
	link := h.Object("Link", 8, f("next", last))
	for range 10_000 {
		link = h.Object("Link", 8, f("next", link))
	}
	h.Static("chain", link)
	h.Static("entry", h.Ephemeron(h.Static("key", h.Object("Key", 8)), value))
	g := h.Graph(t)
	for o, want := range map[hs.ObjectID]string{
		inMap:  `static table → ["k"]`,
		asKey:  "static table → a key of the Map",
		inList: "static list → [2]",
		last:   "static chain → Link.next ×10,000 → Link.next",
		value:  "static key → its entry in the _WeakProperty",
	} {
		assert.Equal(t, []string{want}, holdPaths(why(t, g, o)[0]))
	}
}

func TestWhyListsTheHoldsOnAnOwnerToo(t *testing.T) {
	h := heaptest.New("run")
	content := h.String("text")
	download := h.Object("Download", 16, f("content", content))
	h.Static("pending", h.List(download))
	h.Static("last", download)
	reason := why(t, h.Graph(t), content)[0]
	assert.ElementsMatch(t, []string{"static last → Download.content", "static pending → [0] → Download.content"}, holdPaths(reason))
	assert.Equal(t, "Download.content", reason.Shortcut)
}

func TestWhyOfGarbageShowsWhatItWasPartOf(t *testing.T) {
	h := heaptest.New("run")
	part := h.String("fragment")
	h.Object("Encoder", 16, f("parts", h.List(part)))
	reason := why(t, h.Graph(t), part)[0]
	assert.True(t, reason.Dead)
	assert.Equal(t, "a dead Encoder → Encoder.parts → [0]", reason.Structure.String())
}

func TestRetainersMergeAndRankByBytes(t *testing.T) {
	h := heaptest.New("run")
	var small []hs.ObjectID
	for range 5 {
		small = append(small, h.Buffer(10, false))
	}
	giant := h.Buffer(1000, true)
	h.Static("many", h.List(small...))
	h.Static("again", h.Object("Holder", 8, f("first", h.Object("Inner", 8, f("buffer", small[0])))))
	h.Static("one", giant)
	g := h.Graph(t)
	retainers := func(options paths.RetainerOptions) (lines []string) {
		found, _, err := paths.Retainers(t.Context(), paths.Reader{Graph: g}, g.NewSet(append(small, giant)...), options)
		require.NoError(t, err)
		for _, path := range found {
			line := path.Steps.String()
			if *path.Steps[len(path.Steps)-1].Only {
				line += " only"
			}
			lines = append(lines, line)
		}
		return lines
	}
	assert.Equal(t, []string{"static one only", "static many → [*]"}, retainers(paths.RetainerOptions{Paths: -1}))
	assert.Equal(t, []string{"[*]"}, retainers(paths.RetainerOptions{Paths: 1, Depth: 1, ByCount: true}))
}

func TestWhyOnARealHeap(t *testing.T) {
	for file, wants := range map[string]map[string]string{
		"dart-3.12.heapsnapshot.gz": {
			"InClassStatic":  "static Holder.classStatic",
			"Captured":       "static zoo → Zoo.closure → variable captured of the closure in makeClosure()",
			"Holder":         "static zoo → Zoo.tearOff → variable this of the tear-off Holder.method()",
			"InAsync":        "static never → _AsyncCompleter.future → awaited by suspendedFn() → a local in suspended suspendedFn()",
			"ExpandoValue":   "static zoo → Zoo.key → its entry in the Expando<Object>",
			"OnStack":        "a local in holdOnStack() ← main(), isolate main",
			"OnWorkerStack":  "a local in worker(), isolate #2",
			"InWorkerStatic": "static workerStatic, isolate #2",
		},
		"dart-2.17.heapsnapshot.gz": {
			"InClassStatic": "static Holder.classStatic",
			"Captured":      "static zoo → Zoo.closure → a variable captured by the closure in makeClosure()",
		},
		"devtools.data.gz": {
			"InClassStatic": "static classStatic",
			"OnStack":       "a local on the stack, isolate main",
			"Captured":      "static zoo → Zoo.closure → a variable captured by the closure",
		},
	} {
		g := heaptest.Load(t, heaptest.Testdata("zoo", file))
		for class, want := range wants {
			assert.Equal(t, []string{want}, holdPaths(why(t, g, instances(t, g, class)...)[0]), file)
		}
	}
}

// The program clears the holds that it is given, by the paths that why prints, and
// reports through a WeakReference whether the VM then collects the object.
func TestTheVMAgreesWithWhy(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	run := func(holds ...string) (collected bool, reasons []paths.Reason) {
		file := filepath.Join(t.TempDir(), "out.heapsnapshot")
		verdict := heaptest.RunDart(t, "programs/holds.dart", append([]string{file}, holds...)...)
		g := heaptest.Load(t, file)
		return verdict == "collected", why(t, g, instances(t, g, "Payload")...)
	}
	collected, reasons := run()
	require.False(t, collected)
	holds := holdPaths(reasons[0])
	require.Len(t, holds, 2)
	for i := range holds {
		collected, reasons = run(holds[i])
		assert.False(t, collected)
		assert.Equal(t, []string{holds[1-i]}, holdPaths(reasons[0]))
	}
	collected, reasons = run(holds...)
	assert.True(t, collected)
	assert.False(t, slices.ContainsFunc(reasons, func(r paths.Reason) bool { return !r.Dead }))
}
