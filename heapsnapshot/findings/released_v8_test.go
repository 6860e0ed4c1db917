package findings_test

// The signatures in this file are those that the second release printed for these heaps.

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

func readV8(t *testing.T, f *heaptest.V8File) paths.Reader {
	t.Helper()
	g, err := v8.Decode(t.Context(), strings.NewReader(f.String()), hs.DecodeOptions{})
	require.NoError(t, err)
	return paths.Reader{Graph: g}
}

func culprits(list []findings.Finding) (names []string) {
	for _, f := range list {
		names = append(names, f.Culprit)
	}
	return names
}

func TestTheOldSignatureOfALongStringInAWeakMap(t *testing.T) {
	const bareName, old = "1 / part of key (%s @%u) -> value (%s @%u) pair in WeakMap (table @%u)", "giant-object-8322679f"
	f := heaptest.NewV8File()
	text := f.Add("string", "text", 2_000_000)
	table := f.Link(f.Static("cache", f.Add("object", "WeakMap", 32)), "internal", "table", f.Add("array", "", 64))
	key := f.Link(f.Static("keys", f.Add("object", "Array", 32)), "element", "0", f.Add("object", "Key", 16))
	f.Link(table, "weak", "3", key)
	f.Link(table, "internal", bareName, text)
	f.Link(key, "internal", bareName, text)
	f.Static("other", f.Add("string", "other text", 3_000_000))
	r := readV8(t, f)

	results, err := findings.Find(t.Context(), r, findings.Options{MinBytes: findings.DefaultMinBytes, Accept: findings.Signatures{old: true}})
	require.NoError(t, err)
	assert.Equal(t, []string{"globalThis.keys"}, culprits(results.Accepted))
	assert.Equal(t, []string{"globalThis.other"}, culprits(results.Findings))

	selected, _, err := findings.LookUpSuspect(t.Context(), r, old, findings.DefaultMinBytes)
	require.NoError(t, err)
	assert.Equal(t, []hs.ObjectID{r.Graph.Lookup(uint32(2*text + 1))}, selected.Objects)
}

// pageAfter has a function that knows the document. Each round leaves a listener there, one on
// the window, and an entry in a list.
func pageAfter(rounds int) *heaptest.V8File {
	f := heaptest.NewV8File()
	native := func(from int, name string) int {
		return f.Link(from, "element", strconv.Itoa(len(f.Nodes[from].Edges)+1), f.Add("native", name, 64))
	}
	script := f.Add("code", "file:///app/main.js", 64)
	capturing := func(function, variable string, value int) int {
		closure := f.Add("closure", function, 32)
		f.Link(f.Link(closure, "internal", "shared", f.Add("code", function, 32)), "internal", "script", script)
		f.Link(f.Link(closure, "internal", "context", f.Add("object", "system / Context", 32)), "context", variable, value)
		return closure
	}
	document := f.Add("native", "HTMLDocument", 64)
	f.Static("work", capturing("work", "main", document))
	window := native(document, "Window")
	f.Link(f.Global, "internal", "global_proxy", window)
	f.Static("<symbol Window#DocumentCachedAccessor>", document)
	onDocument, onWindow := native(document, "blink::EventTargetData"), native(window, "blink::EventTargetData")
	list := f.Static("list", f.Add("object", "Array", 32))
	for i := range rounds {
		f.Link(native(onDocument, "V8EventListener"), "element", "1", capturing("onKey", "rows", f.Add("string", "rows", 200_000)))
		f.Link(native(onWindow, "V8EventListener"), "element", "1", capturing("onResize", "rows", f.Add("string", "rows", 400_000)))
		f.Link(list, "element", strconv.Itoa(i), f.Add("object", "Entry", 300_000))
	}
	return f
}

func TestAnOldSignatureSilencesAllThatItsFindingCounted(t *testing.T) {
	series := []paths.Reader{readV8(t, pageAfter(1)), readV8(t, pageAfter(2)), readV8(t, pageAfter(3))}
	results := findLeaks(t, series, findings.Options{Accept: findings.Signatures{"leak-f969724d": true}})
	assert.Len(t, results.Accepted, 2, "the release had one finding for both kinds of listener")
	assert.Equal(t, []string{"globalThis.list"}, culprits(results.Findings))
}

func TestTheOldSignatureOfAMapThatCameAfterASubclass(t *testing.T) {
	const old = "accumulation-b1ce520e"
	f := heaptest.NewV8File()
	base := f.Add("object", "Object", 16)
	subclass := f.Static("prototypeOfCache", f.Add("object", "Map", 16))
	f.Link(subclass, "property", "__proto__", base)
	f.Link(subclass, "property", "constructor", f.Add("closure", "Cache", 32))
	for _, name := range []string{"users", "orders"} {
		plain := f.Static(name, f.Add("object", "Map", 32))
		f.Link(plain, "property", "__proto__", base)
		table := f.Link(plain, "internal", "table", f.Add("array", "", 64))
		for i := range 10 {
			f.Link(table, "internal", strconv.Itoa(10+3*i), f.Add("string", "key", 16))
			f.Link(table, "internal", strconv.Itoa(11+3*i), f.Add("object", "Entry", 300_000))
		}
	}
	results, err := findings.Find(t.Context(), readV8(t, f), findings.Options{MinBytes: findings.DefaultMinBytes, Accept: findings.Signatures{old: true}})
	require.NoError(t, err)
	assert.Equal(t, []string{"globalThis.users"}, culprits(results.Accepted))
	assert.Equal(t, []string{"globalThis.orders"}, culprits(results.Findings))
}
