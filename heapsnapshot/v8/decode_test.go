package v8_test

import (
	"bytes"
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

func TestGraphAgreesWithEncodingJSON(t *testing.T) {
	for _, name := range []string{"dart2js", "wasm"} { // seven node fields, and six
		data := heaptest.Read(t, storedPath(name))
		var want struct {
			Snapshot struct {
				Meta struct {
					Fields []string `json:"node_fields"`
				}
			}
			Nodes, Edges []int
			Strings      []string
		}
		require.NoError(t, json.Unmarshal(data, &want))
		g, width := decode(t, data).AsCompiled(), len(want.Snapshot.Meta.Fields)
		require.Equal(t, len(want.Nodes)/width, g.Len())
		require.Equal(t, len(want.Edges)/3, g.RefCount())
		o, edges := hs.Root, want.Edges
		for n := range slices.Chunk(want.Nodes, width) {
			if int(g.PublicID(o)) != n[2] || int(g.Bytes(o)) != n[3] || len(g.Refs(o)) != n[4] ||
				heaptest.V8NodeTypes[n[0]] == "string" && g.Value(o).Type == hs.ValueString && g.Value(o).Text != want.Strings[n[1]] {
				t.Fatalf("%s: node %v differs", name, n)
			}
			for slot, ref := range g.Refs(o) {
				kind, field := heaptest.V8EdgeTypes[edges[0]], g.FieldName(o, slot)
				if int(ref.Target()) != edges[2]/width+1 || kind == "weak" && !ref.IsWeak() ||
					kind == "element" && field != strconv.Itoa(edges[1]) ||
					(kind == "property" || kind == "context") && (field != want.Strings[edges[1]] || !ref.IsStrong()) {
					t.Fatalf("%s: edge %v of node %v differs", name, edges[:3], n)
				}
				edges = edges[3:]
			}
			o++
		}
	}
}

func TestSpellingsOfOneSnapshot(t *testing.T) {
	plain, reordered := smallFile().String(), smallFile()
	reordered.NodeFields = []string{"edge_count", "self_size", "future", "id", "name", "type"}
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(plain), "", "\t"))
	for name, text := range map[string]string{
		"plain":        plain,
		"other fields": reordered.String(),
		"indented":     indented.String(),
		"CRLF":         strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n",
		"escapes":      strings.Replace(plain, "wörld", `\u0077\u00F6rld`, 1),
	} {
		assert.True(t, v8.Recognizes([]byte(text)), name)
		g, err := v8.Decode(t.Context(), iotest.OneByteReader(strings.NewReader(text)), hs.DecodeOptions{})
		require.NoError(t, err, name)
		h := heap{t, g}
		assert.Equal(t, hs.Value{Type: hs.ValueString, Text: "hello wörld\n", Int: 12}, g.Value(h.one("follow live :greeting")), name)
		assert.Equal(t, hs.Total{Count: 3, Bytes: 80}, g.Total(h.set("freed :greeting")), name)
	}
}

func TestSurrogates(t *testing.T) {
	g := decode(t, []byte(strings.Replace(smallFile().String(), "hello ", `\ud83d\ude00 \ud83d\u0041`, 1)))
	assert.Equal(t, hs.Value{Type: hs.ValueString, Text: "😀 \ufffdA", Int: 5}, g.Value(g.Lookup(7)))
}

func TestEveryCutIsNamed(t *testing.T) {
	text := smallFile().String()
	for size := range len(text) {
		_, err := v8.Decode(t.Context(), strings.NewReader(text[:size]), hs.DecodeOptions{})
		var fault *hs.FormatError
		require.ErrorAs(t, err, &fault, "cut at %d", size)
		require.True(t, fault.Cut, "cut at %d: %v", size, err)
		require.EqualValues(t, size, fault.Offset)
	}
}

func TestDamageIsNamed(t *testing.T) {
	text := smallFile().String()
	for _, c := range []struct{ old, new, want string }{
		{`"node_count":6`, `"node_count":7`, "the nodes end after 6, but node_count is 7"},
		{`"node_count":6`, `"node_count":5`, "more nodes than the 5 of node_count"},
		{`"node_count":6`, `"node_count":0`, "no root"},
		{`"node_count":6`, `"node_count":-6`, "node_count cannot be a JSON number"},
		{`"node_count":6`, `"node_count":2000000000`, "past the limit"},
		{`"node_count":6,`, ``, "no node_count"},
		{`"node_count":6`, `"node_count":six`, "the header is no JSON"},
		{`"edge_count":5`, `"edge_count":6`, "the nodes have 5 edges, but edge_count is 6"},
		{`"edge_count":5`, `"edge_count":4`, "have 5 edges, but edge_count is 4"},
		{`"self_size",`, `"size",`, `node_fields lack "self_size"`},
		{`"node_types":[[`, `"node_types":[7,[`, "node_types do not name the types"},
		{`"nodes":[9,`, `"nodes":[99,`, "node @1 has type 99"},
		{`"nodes":[9,0,`, `"nodes":[9,500,`, "a name is string 500"},
		{`"nodes":[9,0,1,`, `"nodes":[9,0,4294967296,`, "past 32 bits"},
		{`"nodes":[9,0,1,0`, `"nodes":[9,0,1,-1`, `found "-" in the nodes`},
		{`"nodes":[9,0,1,0`, `"nodes":[9,0,1,0.5`, `found "." in the nodes`},
		{`"nodes":[9,0,1,0`, `"nodes":[9,0,1,12345678901234567890`, "too large"},
		{`"edges":[5,1,7`, `"edges":[5,1,8`, "points to place 8"},
		{`"edges":[5,1,7`, `"edges":[5,1,42`, "points to place 42"},
		{`"edges":[5,1,7`, `"edges":[7,1,7`, "an edge has type 7"},
		{`"edges":[5,1,7`, `"edges":[5,600,7`, "a name is string 600"},
		{`"edges":[5,1,7`, `"edges":[5,1,7,5,1,7`, "more edges than the 5"},
		{"\"edges\":[5,1,7\n,", `"edges":[`, "the edges end after 4"},
		{`"edges"`, `"nodes"`, `it has "nodes" twice`},
		{`"strings"`, `"texts"`, `it has no "strings"`},
		{`null`, `nil`, "where a value belongs"},
		{`[2,[]]`, strings.Repeat("[", 20000), "nested more than"},
		{`hello`, `\x`, "unknown escape"},
		{`hello`, `\u12g4`, `after \u`},
		{`hello`, "\x00", "control character"},
		{`"second"]}`, `"second"]}{}`, "more data follows"},
	} {
		require.Contains(t, text, c.old)
		damaged := strings.Replace(text, c.old, c.new, 1)
		_, err := v8.Decode(t.Context(), strings.NewReader(damaged), hs.DecodeOptions{})
		var fault *hs.FormatError
		if assert.ErrorAs(t, err, &fault, c.want) {
			assert.Contains(t, fault.Problem, c.want)
			assert.True(t, fault.Offset > 0 && fault.Offset <= int64(len(damaged)), "%v", err)
		}
	}
}

func TestClaimedCountsAllocateNothing(t *testing.T) {
	text := smallFile().String()
	manyEdges := strings.NewReplacer(`"edge_count":5`, `"edge_count":4000000004`, `[9,0,1,0,1,`, `[9,0,1,0,4000000000,`)
	for _, claim := range []string{strings.Replace(text, `"node_count":6`, `"node_count":1000000000`, 1), manyEdges.Replace(text)} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := v8.Decode(t.Context(), strings.NewReader(claim), hs.DecodeOptions{SizeHint: int64(len(claim))})
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, "end after")
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20))
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := v8.Decode(ctx, strings.NewReader(smallFile().String()), hs.DecodeOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestTheBrowsersExtraBytesAreOnNoObject(t *testing.T) {
	file := smallFile().String()
	plain := decode(t, []byte(file))
	g := decode(t, []byte(strings.Replace(file, `"node_count"`, `"extra_native_bytes":319744,"node_count"`, 1)))
	assert.EqualValues(t, 319_744, g.Info().UnownedExternalBytes)
	assert.Equal(t, plain.Total(plain.Everything()), g.Total(g.Everything()))
}
