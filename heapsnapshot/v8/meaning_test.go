package v8_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
)

// What is expected here comes from the programs in testdata/web.

func (h heap) payload(label string) hs.ObjectID {
	h.t.Helper()
	return h.one(`filter (users (dfilter (filter live String) '^` + label + `$') :label) "Payload"`)
}

func (h heap) inZoo(field string) hs.ObjectID {
	h.t.Helper()
	return h.one(`follow (follow live :"zoo") :"` + field + `"`)
}

func (h heap) assertLength(o hs.ObjectID, length int64, certainty hs.Certainty) {
	h.t.Helper()
	got, sure := h.Runtime().Length(o)
	assert.Equal(h.t, length, got)
	assert.Equal(h.t, certainty, sure)
}

func checkZoo(t *testing.T, h heap) {
	for label, path := range map[string]string{
		"third":         "Object.list → [2]",
		"sparse":        "Object.sparse → [5000000]",
		"by name":       `Object.map → ["name"]`,
		"by number":     "Object.map → […]",
		"key":           "Object.map → a key of the Map",
		"member":        "Object.set → a member of the Set",
		"in dictionary": "Object.dictionary → Object.kept",
		"weak target":   "Object.weakTarget",
		"weak value":    "Object.key → its entry in the WeakMap",
		"inner":         "Object.counter → variable inner of the function counter",
		"outer":         "Object.counter → variable outer of the function counter",
		"receiver":      "Object.bound → its bound this",
		"argument":      "Object.bound → a bound argument",
		"suspended":     "Object.gate → awaited by waitForever() → a local in suspended waitForever()",
	} {
		assert.Equal(t, []string{"static globalThis.zoo → " + path}, h.holds(h.payload(label)))
	}
	assert.Equal(t, 18, h.set(`app filter live "Payload"`).Len())

	for patterns, label := range map[string]string{
		`:"kept"`: "in dictionary", `List:"2"`: "third", `:"5000000"`: "sparse", `:"inner"`: "inner", `Registry:instance`: "static",
		`:"weakTarget"`: "weak target", `:"weakMap"`: "weak value",
	} {
		assert.Equal(t, h.payload(label), h.one(`filter (freed `+patterns+`) "Payload"`), patterns)
	}
	assert.True(t, h.set(`freed Object:"key"`).Has(h.payload("weak value")))
	assert.True(t, h.set(`freed :"zoo"`).Has(h.payload("first")))
	assert.True(t, h.set("statics").Has(h.one(`follow live :"zoo"`)))

	for field, kind := range map[string]string{"list": "List", "map": "Map", "set": "Set", "view": "Bytes", "rope": "String", "slice": "String"} {
		assert.True(t, h.set("filter live "+kind).Has(h.inZoo(field)), field)
	}
	assert.False(t, h.set("filter live Map").Has(h.inZoo("weakMap")))
	backing := h.one("largest filter live Bytes")
	assert.EqualValues(t, 3_000_000, h.ExternalBytes(backing))
	h.assertLength(h.Follow(h.inZoo("view"), "buffer"), 3_000_000, hs.Exact)
	h.assertLength(h.inZoo("list"), 3, hs.Exact)
	h.assertLength(h.inZoo("numbers"), 1000, hs.Estimated)
	h.assertLength(h.inZoo("map"), 4, hs.Estimated)
	h.assertLength(h.inZoo("set"), 2, hs.Estimated)
	assert.Contains(t, h.Value(h.inZoo("greeting")).Text, "Hello from the other side, é€")
	assert.Equal(t, hs.Value{Type: hs.ValueString, Text: strings.Repeat("abcdefghijklmnop", 16), Truncated: true, Int: h.Value(h.inZoo("rope")).Int}, h.Value(h.inZoo("rope")))

	pinned := h.suspects("pinned-string")
	require.Len(t, pinned, 1)
	assert.InDelta(t, 2_000_000, pinned[0].Bytes, 100)
	assert.Contains(t, pinned[0].Holder, "Object.slice")
}

func TestNode(t *testing.T) {
	storedAndFresh(t, "node", func(t *testing.T, h heap) {
		checkZoo(t, h)
		h.assertLength(h.inZoo("rope"), 40_000, hs.Exact)
		ropes := h.suspects("unflattened-rope")
		require.Len(t, ropes, 1)
		assert.Equal(t, []hs.ObjectID{h.inZoo("rope")}, ropes[0].Select.Objects)
	})
}

func TestChromium(t *testing.T) {
	storedAndFresh(t, "page", func(t *testing.T, h heap) {
		checkZoo(t, h)
		h.assertLength(h.inZoo("rope"), 400, hs.Exact)
		assert.Empty(t, h.suspects("unflattened-rope"))
		// Of two equal tables, one is still in the document.
		assert.Equal(t, 500, h.set(`filter live "Detached <td>"`).Len())
		assert.Equal(t, 500, h.set(`filter live "<td>"`).Len())
		trees := h.suspects("detached-dom")
		require.Len(t, trees, 1)
		assert.Equal(t, `1 detached DOM tree with 1,502 nodes, held at <table id="closed">`, trees[0].Message)
		assert.Equal(t, "static closedDialogs → [0] → Object.content", trees[0].Holder)
	})
}

func TestExportCompiledToJavaScript(t *testing.T) {
	storedAndFresh(t, "dart2js", func(t *testing.T, h heap) {
		trace := h.holds(h.one("largest filter live String"))
		assert.Equal(t, `static Exporter.pending → ["trace.json"] → Download.content`, strings.TrimSuffix(trace[0], " → its characters"))
		assert.Equal(t, []string{
			"a local on the stack → Uint8List.buffer → its storage",
			`a local on the stack → ["traceBinary"] → Uint8List.buffer → its storage`,
		}, h.holds(h.one("largest filter live Bytes")))
		assert.Len(t, h.suspects("bytes-as-json"), 1)
		h.assertLength(h.one("follow live :Exporter_pending Map"), 1, hs.Exact)
	})
}

func TestExportCompiledToWasm(t *testing.T) {
	storedAndFresh(t, "wasm", func(t *testing.T, h heap) {
		found := h.suspects("bytes-as-json")
		require.Len(t, found, 1)
		assert.Equal(t, `static <Map> → ["trace.json"] → Download.content → its text → its characters`, found[0].Holder)
		assert.Equal(t, 36, h.set("where (filter live Bytes) bytes>=64k").Len(), "the ring's chunks")
	})
}

func TestNearMissesStayQuiet(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "quiet.js", "idle.heapsnapshot", "idle")
	assert.Empty(t, heap{t, decode(t, w.read("idle"))}.suspects(""))
	w.run("node", "quiet.js", "quiet.heapsnapshot")
	found := heap{t, decode(t, w.read("quiet"))}.suspects("")
	require.Len(t, found, 2)
	for _, finding := range found {
		assert.Equal(t, "giant-object", finding.Kind)
	}
}

func TestSnapshotsMatchByID(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "rounds.js", "300", "a")
	w.run("node", "rounds.js", "0", "b")
	first, second := decode(t, w.read("a1")), heap{t, decode(t, w.read("a2"))}
	pairing, err := match.Pair(t.Context(), first, second.Graph, false)
	require.NoError(t, err)
	require.True(t, pairing.SameRun)
	sessions, requests := second.set(`filter live "Session"`), second.set(`filter live "Request"`)
	assert.Equal(t, 300, sessions.Intersect(pairing.Added).Len())
	assert.Equal(t, 300, sessions.Intersect(pairing.Kept).Len())
	assert.Equal(t, 3000, requests.Intersect(pairing.Added).Len())

	pairing, err = match.Pair(t.Context(), decode(t, w.read("b1")), second.Graph, false)
	require.NoError(t, err)
	assert.False(t, pairing.SameRun)
}

func TestANodeThatIsDetachedIsKept(t *testing.T) {
	f := heaptest.NewV8File()
	div := f.Static("dialog", f.Add("native", `<div id="a">`, 100))
	for range 100 {
		f.Static("other", f.Add("object", "Object", 16))
	}
	before := decode(t, []byte(f.String()))
	f.Nodes[div].Detachedness = 2
	after := heap{t, decode(t, []byte(f.String()))}
	pairing, err := match.Pair(t.Context(), before, after.Graph, false)
	require.NoError(t, err)
	assert.True(t, pairing.Kept.Has(after.one(`filter live "Detached <div>"`)))
}

func TestAnOlderChromeNamesDetachedNodes(t *testing.T) {
	f := heaptest.NewV8File()
	f.NodeFields = f.NodeFields[:6]
	f.Link(f.Static("dialog", f.Add("native", "Detached HTMLDivElement", 100)), "property", "model", f.Add("object", "Model", 2_000_000))
	assert.Len(t, heap{t, decode(t, []byte(f.String()))}.suspects("detached-dom"), 1)
}

func TestASliceOfMostOfItsStringPinsNothing(t *testing.T) {
	for length, findings := range map[string]int{"40": 1, "1900000": 0} {
		f := heaptest.NewV8File()
		slice, number := f.Static("slice", f.Add("sliced string", "", 32)), f.Add("number", "int", 0)
		f.Link(slice, "internal", "parent", f.Add("string", strings.Repeat("x", 1024), 2_000_016))
		f.Link(f.Link(slice, "internal", "length", number), "internal", "value", f.Add("string", length, 0))
		assert.Len(t, heap{t, decode(t, []byte(f.String()))}.suspects("pinned-string"), findings)
	}
}

func TestALargeObjectReadsAsAMap(t *testing.T) {
	f := heaptest.NewV8File()
	cache := f.Static("cache", f.Add("object", "Object", 24))
	store := f.Link(cache, "internal", "properties", f.Add("array", "(object properties)", 8000))
	for i := range 200 {
		key, entry := "key"+strconv.Itoa(i), f.Add("object", "Entry", 32)
		f.Link(store, "internal", strconv.Itoa(3*i), f.Add("string", key, 24))
		f.Link(store, "internal", strconv.Itoa(3*i+1), f.Link(cache, "property", key, entry))
	}
	h := heap{t, decode(t, []byte(f.String()))}
	assert.Equal(t, []string{`static globalThis.cache → ["key7"]`}, h.holds(h.one(`freed :"key7"`)))
}

// An array that two owners share must keep its elements alive by itself.
func TestSharedElementsStayStrong(t *testing.T) {
	f := heaptest.NewV8File()
	array, elements, word := f.Static("a", f.Add("object", "Array", 32)), f.Add("array", "(object elements)", 24), f.Add("string", "word", 24)
	f.Link(array, "element", "0", word)
	f.Link(f.Link(array, "internal", "elements", elements), "internal", "0", word)
	f.Link(f.Static("literal", f.Add("hidden", "system / Boilerplate", 16)), "hidden", "0", elements)
	h := heap{t, decode(t, []byte(f.String()))}
	assert.Equal(t, hs.Total{Count: 1, Bytes: 32}, h.Total(h.set(`freed :"a"`)))
}
