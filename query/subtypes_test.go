package query_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
)

// classesOf returns the sorted classes of an expression's objects, and its warnings.
func classesOf(t *testing.T, g *hs.Graph, text string) (classes, warnings string) {
	env := query.Env{Graph: g, Warn: func(message string) { warnings += message }}
	set, err := env.Query(t.Context(), text)
	require.NoError(t, err, text)
	var names []string
	for o := range set.All() {
		names = append(names, g.Class(o).Name)
	}
	slices.Sort(names)
	return strings.Join(names, " "), warnings
}

func TestSubtypesOnTheRealVM(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	path := filepath.Join(t.TempDir(), "r3.heapsnapshot")
	heaptest.RunDart(t, "cases/base_class.dart", filepath.Dir(path))
	g := heaptest.Load(t, path)
	classes, warnings := classesOf(t, g, `filter live "Screen"`)
	assert.Empty(t, classes)
	assert.Equal(t, `"Screen" leaves out 1 object of its subtype HomeScreen; +Screen includes subtypes`, warnings)
	for _, text := range []string{"filter live +Screen", "filter live Screen"} {
		classes, warnings = classesOf(t, g, text)
		assert.Equal(t, "HomeScreen", classes)
		assert.Empty(t, warnings)
	}

	heaptest.RunDart(t, "programs/subtypes.dart", path)
	g = heaptest.Load(t, path)
	for text, want := range map[string]string{
		"filter live +Screen":               "Both Deep Fake Home SubFake",
		"filter live +Mix":                  "Alias Both Mixed",
		"filter live +Screen ^+Home":        "Fake SubFake",
		"filter live +Fake:title":           "Fake SubFake",
		`filter live "Home" "Deep" ^Both`:   "Deep Home",
		`filter (filter live +Fake) "Home"`: "",
	} {
		classes, warnings := classesOf(t, g, text)
		assert.Equal(t, want, classes, text)
		assert.Empty(t, warnings, text)
	}
	classes, _ = classesOf(t, g, "filter (app live) +Object ^+Screen ^+Mix")
	assert.Equal(t, "Other", classes)
	for _, text := range []string{"filter live Screen", `follow live "Screen"`} {
		_, warnings = classesOf(t, g, text)
		assert.Contains(t, warnings, "leaves out 5 objects", text)
	}

	env := query.Env{Graph: g}
	matches, err := env.Describe(t.Context(), "+Fake")
	require.NoError(t, err)
	require.Len(t, matches, 2)
	assert.Equal(t, "SubFake", matches[1].Class)
	word, candidates := env.Complete("filter live ^+Scr", nil)
	assert.Equal(t, "Scr", word)
	assert.Contains(t, candidates, "Screen")
	_, candidates = env.Complete("follow live +Screen:", nil)
	assert.Contains(t, candidates, "title")
}

// DevTools exported the same heap without the names of its Class objects.
func TestSubtypesInEachKindOfFile(t *testing.T) {
	const text = "filter (filter live dart:collection dart:_compact_hash) +Map"
	want, _ := classesOf(t, heaptest.Load(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")), text)
	require.Contains(t, want, "_ConstMap")
	require.NotContains(t, want, "_Set")
	got, warnings := classesOf(t, heaptest.Load(t, heaptest.Testdata("zoo", "devtools.data.gz")), text)
	assert.Equal(t, want, got)
	assert.Empty(t, warnings)
	got, _ = classesOf(t, heaptest.Load(t, heaptest.Testdata("zoo", "dart-2.18.heapsnapshot.gz")), text)
	assert.Contains(t, got, "_InternalLinkedHashMap")
}

func TestSubtypesWithoutAHierarchy(t *testing.T) {
	h := heaptest.New("run")
	widget, element := heaptest.F("_widget", h.Null), heaptest.F("_element", h.Null)
	h.Static("all", h.Array(
		h.Object("State", 16, widget, element),
		h.Object("PageState", 24, widget, element, heaptest.F("own", h.Null)),
		h.Object("Other", 16, element, widget),
		h.Object("Screen", 8),
	))
	g := h.Graph(t)
	classes, warnings := classesOf(t, g, "filter live +State")
	assert.Equal(t, "PageState State", classes)
	assert.Contains(t, warnings, "no class hierarchy, so +State is only that class and those whose fields")
	classes, warnings = classesOf(t, g, "filter live +Screen")
	assert.Equal(t, "Screen", classes)
	assert.Contains(t, warnings, "this snapshot has no class hierarchy, so +Screen is only that class; use a debug build")
	_, warnings = classesOf(t, g, `filter dead "Screen"`)
	assert.Contains(t, warnings, "no class hierarchy to tell whether any is of a subtype")
	_, warnings = classesOf(t, g, `filter live "Screen"`)
	assert.Empty(t, warnings)
}

func TestWhatLooksLikeABound(t *testing.T) {
	env, _, _ := fixture(t)
	// The fixture's strings have 3, 3, 3, 3, 5, 6 and 2,008 characters.
	for condition, want := range map[string]int{
		"!=3": 3, "!=0": 7, ">=2,008": 1, ">2_008": 0, "<1,000,000": 7, ">=5.5": 2, "<5.5": 5, ">5.5": 2, "<=5.0": 5,
		"<1kb foo": 1, `"=5"`: 0, "<div": 0, "size=20": 0,
	} {
		set, err := env.Query(t.Context(), "dfilter (filter live String) "+condition)
		require.NoError(t, err, condition)
		assert.Equal(t, want, set.Len(), condition)
	}
	const start = "dfilter live "
	for condition, offset := range map[string]int{
		"=5": 0, "=>5": 0, "=<5": 0, "<>5": 0, "===5": 0, "≥5": 0, "^==0": 0, "length>5": 0, "bytes>=1k": 0,
		">= 1k": 0, "= 5": 0, ">=1 MB": 0, ">=1 000": 0,
		">=1,5": 2, ">=1e6": 2, ">-1": 1, "==1.5": 2, ">1.000": 1, ">=1kk": 2,
	} {
		_, err := env.Query(t.Context(), start+condition)
		fault, ok := errors.AsType[*lex.Error](err)
		require.True(t, ok, condition)
		assert.Equal(t, len(start)+offset, fault.Offset, condition)
	}
	set, err := env.Query(t.Context(), "where live bytes>=5,000")
	require.NoError(t, err)
	assert.Equal(t, 1, set.Len())
	for _, bound := range []string{"bytes=5", "bytes=>5", "bytes>= 5", "bytes>=1 MB", "bytes>1,5"} {
		_, err := env.Query(t.Context(), "where live "+bound)
		assert.Error(t, err, bound)
	}
}

func TestCancellingBetweenPatterns(t *testing.T) {
	env, _, _ := fixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	warnings := 0
	env.Warn = func(string) {
		warnings++
		cancel()
	}
	_, err := env.Query(ctx, "filter live Missing1 Missing2 Missing3")
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, warnings)
}
