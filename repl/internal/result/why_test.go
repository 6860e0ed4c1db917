package result_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var objectID = regexp.MustCompile(`@\d+`)

// whyText is what why prints, with @id for each id.
func whyText(t *testing.T, g *hs.Graph, expression string) string {
	t.Helper()
	set, err := (&query.Env{Graph: g}).Query(t.Context(), expression)
	require.NoError(t, err)
	explanation, err := paths.Why(t.Context(), paths.Reader{Graph: g}, set, paths.WhyOptions{Groups: -1, Holds: 5})
	require.NoError(t, err)
	page := &render.Page{}
	(&result.Why{Explanation: explanation}).Draw(page)
	return "\n" + objectID.ReplaceAllString(page.String(), "@id")
}

// whyCase runs a program of testdata/cases, which states its right answer at the top.
func whyCase(t *testing.T, name string) *hs.Graph {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	t.Parallel()
	folder := t.TempDir()
	heaptest.RunDart(t, "cases/"+name+".dart", folder)
	return heaptest.Load(t, filepath.Join(folder, "r3.heapsnapshot"))
}

func TestWhyFindsTheHoldThatComesThroughACycle(t *testing.T) {
	assert.Equal(t, `
Node @id, 32 B
  1. static first → Node.next → Node.next
  2. static other → Box.v ×4 → Box.v → Node.next
  Both holds must go to free 48 B.
`, whyText(t, whyCase(t, "two_holds"), "users (filter live Marker)"))
}

func TestWhyNamesTheExpandoOfAConstantKey(t *testing.T) {
	assert.Equal(t, `
Payload @id, 16 B
  1. static extras → [Mode.night @id] (while that key lives)
     the program cannot free that key: clear the entry, or let go of the table
  That is the only hold: letting go frees 1.9 MiB.
`, whyText(t, whyCase(t, "expando_constant_key"), "filter live Payload"))
}

func TestWhyKnowsAConstantAndPassesOverWeakReferences(t *testing.T) {
	g := whyCase(t, "weak_and_const")
	assert.Equal(t, `
Service @id, 16 B
  1. static app → Shell.page → Page.buttons → [0] → Button.onTap → variable service of the closure in register()
  That is the only hold: letting go frees 2.9 MiB.
`, whyText(t, g, "filter live Service"))
	assert.Equal(t, `
Settings @id, 16 B
  Constant: the program's code keeps it alive, and nothing frees it. That is no leak.
`, whyText(t, g, "filter live Settings"))
}

func TestWhyKeepsTheKeyOfAMapInTwoSlots(t *testing.T) {
	assert.Contains(t, whyText(t, whyCase(t, "map_in_a_local"), "dfilter (filter live String) ==5000000"), `
  1. a local in send() ← main(), isolate main → ["body"]
  That is the only hold: letting go frees 4.8 MiB.
`)
}

func TestWhyKeepsIsolatesApart(t *testing.T) {
	// Three rounds of 40 buffers, and a steady 20.
	assert.Equal(t, `
120 objects, 11.4 MiB, such as Uint8List @id, 97.7 KiB, 100,000 elements
  1. static Cache.items, isolate #3 → [*]
  That is the only hold: letting go frees 11.4 MiB.

20 objects, 1.9 MiB, such as Uint8List @id, 97.7 KiB, 100,000 elements
  1. static Cache.items, isolate #2 → [*]
  That is the only hold: letting go frees 1.9 MiB.
`, whyText(t, whyCase(t, "two_isolates"), "dfilter (filter live Uint8List) ==100000"))
}

func TestWhySaysWhichHoldsKeepMostOfAGroup(t *testing.T) {
	h := heaptest.New("run")
	var pages []hs.ObjectID
	for range 100 {
		pages = append(pages, h.Object("Page", 10))
	}
	h.Static("history", h.Array(pages...))
	h.Static("tabs", h.Object("Tabs", 8, heaptest.F("current", pages[0])))
	assert.Equal(t, `
100 objects, 1000 B, such as Page @id, 10 B
  1. static history → [*]
     keeps 1000 B
  2. static tabs → Tabs.current
     keeps 10 B
  Both holds must go to free 1000 B. The first alone frees 990 B (99%).
`, whyText(t, h.Graph(t), "filter live Page"))
}

func TestWhyOffersTheTableOfAnEntry(t *testing.T) {
	h := heaptest.New("run")
	key := h.Static("key", h.Object("Key", 8))
	h.Static("table", h.Object("Table", 8, heaptest.F("entry", h.Ephemeron(key, h.Object("Value", 8)))))
	assert.Equal(t, `
Value @id, 8 B
  1. static key → its entry in the _WeakProperty
     or let go of the _WeakProperty itself, which is held by static table → Table.entry
  That is the only hold: letting go frees 8 B.
`, whyText(t, h.Graph(t), "filter live Value"))
}

func TestWhyTellsEqualStepsApart(t *testing.T) {
	h := heaptest.New("run")
	last := h.Object("Node", 8, heaptest.F("next", h.Object("Marker", 8)))
	h.Static("first", h.Object("Node", 8, heaptest.F("next", last)))
	h.Static("other", last)
	assert.Contains(t, whyText(t, h.Graph(t), "filter live Marker"), "Or clear the last step (Node.next in @id) alone.")
}

func TestWhyPutsTheProgramBeforeAPassingStaticOfTheSDK(t *testing.T) {
	g := whyProgram(t, "passing.dart")
	text := whyText(t, g, "filter live Payload")
	assert.Contains(t, text, "1. a local in main(), isolate main → Owner.payload\n")
	assert.Contains(t, text, "2. static _nextCallback → ")
	assert.Contains(t, whyText(t, g, `filter live "Detail"`), "1. a local in main(), isolate main → Parent.detail\n")

	// With room for one hold, it is still the program's.
	detail, err := (&query.Env{Graph: g}).Query(t.Context(), `filter live "Detail"`)
	require.NoError(t, err)
	why, err := paths.Why(t.Context(), paths.Reader{Graph: g}, detail, paths.WhyOptions{Groups: 1, Holds: 1})
	require.NoError(t, err)
	require.Len(t, why.Groups[0].Holds, 1)
	assert.Equal(t, "a local in main(), isolate main → Parent.detail", why.Groups[0].Holds[0].Path)
	assert.Positive(t, why.Groups[0].MoreHolds)
}

func TestWhyPutsTheProgramBeforeAStaticOfTheFramework(t *testing.T) {
	g := whyProgram(t, "authors/main.dart")
	assert.Contains(t, whyText(t, g, "filter live Payload"), `
  1. a local in main(), isolate main
  2. static Binding.instance → Binding.lastEvent → [0]
`)
	assert.Contains(t, whyText(t, g, `filter live "Item"`), "1. static Binding.instance → Binding.root → [0] → [0] → Page.item\n")
}

func TestWhyOffersNoStepThatCannotBeCleared(t *testing.T) {
	g := whyProgram(t, "unbreakable.dart")
	popular := whyText(t, g, `filter live "Popular"`)
	assert.Contains(t, popular, "… and 2 more holds (--holds 7 lists all)\n")
	assert.Contains(t, popular, "All 7 holds must go to free 16 B.\n")
	assert.NotContains(t, popular, "break it at")
	assert.Contains(t, whyText(t, g, `filter live "Listener"`), "Both holds must go to free 16 B. Or clear Model.listeners alone.\n")

	ofType := whyText(t, g, `follow live Isolate:"type"`)
	assert.Contains(t, ofType, "1. static type\n")
	assert.Contains(t, ofType, "this hold is the runtime's own, and no program can undo it\n")
	assert.NotContains(t, ofType, "break it at")
	ofScripts := whyText(t, g, `largest (filter live "Script")`)
	assert.Regexp(t, "runtime's own.* no program can undo", ofScripts)
	assert.NotContains(t, ofScripts, "let go")
}

// addState adds a State of Flutter's, which is disposed once it has lost its Element.
func addState(h *heaptest.Heap, size int64, isDisposed bool, data hs.ObjectID) hs.ObjectID {
	element := h.Null
	if !isDisposed {
		element = h.Object("Context", 0)
	}
	return h.Object("PageState", size, heaptest.F("_widget", h.Object("Page", 0)), heaptest.F("_element", element), heaptest.F("data", data))
}

func TestWhyMarksOnlyWhatHasEndedForAllOfAGroup(t *testing.T) {
	h := heaptest.New("run")
	// The largest of a group is its example, and here that is one of those that have ended.
	h.Static("states", h.Array(
		addState(h, 30, true, h.Object("Data", 3)),
		addState(h, 20, true, h.Object("Data", 2)),
		addState(h, 10, false, h.Object("Data", 1)),
	))
	g := h.Graph(t)
	assert.Equal(t, `
2 objects, 50 B, such as PageState @id, 30 B
  1. static states → [*] [PageState: ended]
  That is the only hold: letting go frees 55 B.

PageState @id, 10 B
  1. static states → [2]
  That is the only hold: letting go frees 11 B.
`, whyText(t, g, "filter live PageState"))
	assert.Contains(t, whyText(t, g, "filter live Data"), "1. static states → [*] → PageState.data\n")
	assert.Contains(t, whyText(t, g, "largest (filter live Data) 2"), "1. static states → [*] [PageState: ended] → PageState.data\n")

	for expression, want := range map[string]string{"filter live Data": "unknown", "largest (filter live Data) 2": "ended"} {
		set, err := (&query.Env{Graph: g}).Query(t.Context(), expression)
		require.NoError(t, err)
		retained, _, err := paths.Retainers(t.Context(), paths.Reader{Graph: g}, set, paths.RetainerOptions{Paths: -1})
		require.NoError(t, err)
		assert.Equal(t, want, retained[0].Steps[1].State, expression)
	}
}

func whyProgram(t *testing.T, name string) *hs.Graph {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	t.Parallel()
	file := filepath.Join(t.TempDir(), "out.heapsnapshot")
	heaptest.RunDart(t, "programs/"+name, file)
	return heaptest.Load(t, file)
}

func TestWhyLeadsWithTheStepThatManyHoldsShare(t *testing.T) {
	h := heaptest.New("run")
	model := h.Object("Model", 8, heaptest.F("listener", h.Object("Page", 8)))
	for _, name := range []string{"a", "b", "c", "d"} {
		h.Static(name, model)
	}
	assert.Contains(t, whyText(t, h.Graph(t), "filter live Page"), "8 B\n  Every hold passes through Model.listener, so that is the place to let go.\n  1. static a")
}
