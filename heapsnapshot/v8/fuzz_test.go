package v8_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// FuzzDecode damages the text of snapshots.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(smallFile().String()))
	cyclic := smallFile()
	rope, context := len(cyclic.Nodes), len(cyclic.Nodes)+1
	cyclic.Static("rope", addRope(cyclic, rope, rope))
	cyclic.Link(cyclic.Add("object", "system / Context", 32), "internal", "previous", context)
	cyclic.Link(cyclic.Static("closure", cyclic.Add("closure", "f", 64)), "internal", "context", context)
	f.Add([]byte(cyclic.String()))
	for seed := range uint64(3) {
		f.Add([]byte(tangle(randomBytes(seed)).String()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if g, err := v8.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{SizeHint: int64(len(data))}); err == nil {
			exercise(t, g)
		}
	})
}

// FuzzMeaning joins the things that the runtime knows of in ways that V8 never would.
func FuzzMeaning(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(randomBytes(seed))
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		exercise(t, decode(t, []byte(tangle(choices[:min(len(choices), 2000)]).String())))
	})
}

func randomBytes(seed uint64) []byte {
	data := make([]byte, 600)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return data
}

var knownNodes = []heaptest.V8Node{
	{Kind: "string", Name: "text"},
	{Kind: "string", Name: "7"},
	{Kind: "concatenated string"},
	{Kind: "sliced string"},
	{Kind: "number", Name: "int"},
	{Kind: "array"},
	{Kind: "closure", Name: "f"},
	{Kind: "closure", Name: "native_bind"},
	{Kind: "code", Name: "app.js"},
	{Kind: "symbol"},
	{Kind: "synthetic", Name: "(Stack roots)"},
	{Kind: "object", Name: "Object"},
	{Kind: "object", Name: "Array"},
	{Kind: "object", Name: "Map"},
	{Kind: "object", Name: "Set"},
	{Kind: "object", Name: "WeakMap"},
	{Kind: "object", Name: "Promise"},
	{Kind: "object", Name: "ArrayBuffer"},
	{Kind: "object", Name: "JsLinkedHashMap"},
	{Kind: "object", Name: "LinkedHashMapCell"},
	{Kind: "object", Name: "system / Context"},
	{Kind: "hidden", Name: "system / NativeContext"},
	{Kind: "hidden", Name: "system / ScriptContextTable"},
	{Kind: "hidden", Name: "system / PropertyCell"},
	{Kind: "hidden", Name: "system / ContextCell"},
	{Kind: "hidden", Name: "system / PromiseReaction"},
	{Kind: "hidden", Name: "system / Oddball"},
	{Kind: "native", Name: "system / JSArrayBufferData"},
	{Kind: "native", Name: "blink::HeapVectorBacking"},
	{Kind: "native", Name: "<p>", Detachedness: 2},
	{Kind: "native", Name: "<p>"},
	{Kind: "native", Name: "InternalNode"},
}

var knownEdges = func() (edges []heaptest.V8Edge) {
	for kind, names := range [][]string{
		{"$", "A", "J", "x"},
		{"0", "4000000000"},
		{"__proto__", "constructor", "_strings", "hashMapCellKey", "hashMapCellValue", "x"},
		{
			"first", "second", "parent", "actual", "length", "value", "table", "elements", "properties", "context", "previous",
			"extension", "global_object", "shared", "script", "buffer", "backing_store", "bindings", "parameters_and_registers",
			"7", "8", "1 / part of key (a) -> value (b) pair in WeakMap (table @7)",
		},
		{"0"},
		{"1"},
		{"target"},
	} {
		for _, name := range names {
			edges = append(edges, heaptest.V8Edge{Kind: heaptest.V8EdgeTypes[kind], Name: name})
		}
	}
	return edges
}()

func tangle(choices []byte) *heaptest.V8File {
	const nodes = 24
	f, split := heaptest.NewV8File(), min(len(choices), nodes)
	for _, choice := range choices[:split] {
		n := knownNodes[int(choice)%len(knownNodes)]
		n.Size = []int{0, 20, 32, 264, 120, 4000, 70_000, 3_000_000}[choice>>5]
		f.Nodes = append(f.Nodes, n)
	}
	for c := range slices.Chunk(choices[split:], 3) {
		if len(c) == 3 {
			e := knownEdges[int(c[1])%len(knownEdges)]
			f.Link(int(c[0])%len(f.Nodes), e.Kind, e.Name, int(c[2])%len(f.Nodes))
		}
	}
	return f
}

// exercise runs all that the commands rest on.
func exercise(t *testing.T, g *hs.Graph) {
	ctx, all, r := t.Context(), g.Everything(), paths.Reader{Graph: g}
	for o := range all.All() {
		r.Object(o)
		views.Examine(r, all, o, -1)
	}
	check := func(err error) { require.NoError(t, err) }
	_, err := paths.Why(ctx, r, all, paths.WhyOptions{Groups: 20, Holds: 5})
	check(err)
	_, _, err = paths.Retainers(ctx, r, all, paths.RetainerOptions{Paths: 20})
	check(err)
	_, err = findings.Find(ctx, r, findings.Options{MinBytes: findings.LowestMinBytes})
	check(err)
	_, err = census.Summarize(ctx, g, 5)
	check(err)
	for _, options := range []views.Options{{Rows: 5, Depth: 4}, {Rows: 5, Depth: 4, App: true}} {
		_, err = views.Tree(ctx, r, all, options)
		check(err)
		_, err = views.Dominators(ctx, r, all, options)
		check(err)
		_, err = views.FlatDominators(ctx, r, all, options)
		check(err)
		_, err = views.Refs(ctx, r, all, options)
		check(err)
		_, err = views.Types(ctx, r, all, census.ByPackage, options)
		check(err)
	}
	heap{t, g}.set(`or (freed :x :0) (dfilter live >3 text) (uclosure (largest live) ^:first)`)
}
