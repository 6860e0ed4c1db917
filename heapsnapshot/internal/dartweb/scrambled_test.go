package dartweb_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

// Whatever the references of Dart's objects lead to in a damaged file, reading it ends and does not panic.
func TestScrambledHeapsAreRead(t *testing.T) {
	for _, name := range []string{"dart2js", "wasm"} {
		data := heaptest.Read(t, heaptest.Testdata("web", name+".heapsnapshot.zst"))
		var file struct {
			Snapshot json.RawMessage `json:"snapshot"`
			Nodes    []int           `json:"nodes"`
			Edges    []int           `json:"edges"`
			Strings  json.RawMessage `json:"strings"`
		}
		require.NoError(t, json.Unmarshal(data, &file))
		// An edge has three numbers, and its target last.
		var targets []int
		whole := decode(t, data)
		for o := range whole.Everything().All() {
			for slot := range whole.AsCompiled().Refs(o) {
				if whole.Class(o).Library != whole.AsCompiled().Class(o).Library || whole.Class(o).Origin == hs.OriginApp {
					targets = append(targets, 3*(whole.AsCompiled().FirstRef(o)+slot)+2)
				}
			}
		}
		edges, stillDart := file.Edges, 0
		for seed := range uint64(6) {
			random := rand.New(rand.NewPCG(seed, 1))
			file.Edges = slices.Clone(edges)
			for range len(targets) >> seed {
				file.Edges[targets[random.IntN(len(targets))]] = edges[targets[random.IntN(len(targets))]]
			}
			scrambled, err := json.Marshal(file)
			require.NoError(t, err)
			g := decode(t, scrambled)
			if g.Info().WebBuild != nil {
				stillDart++
			}
			for o := range g.Everything().All() {
				g.Runtime().Title(o)
				g.Runtime().Length(o)
				g.Runtime().Values().Literal(o)
				for slot := range g.Refs(o) {
					g.Runtime().Link(o, o, slot)
				}
			}
			suspects(t, g, findings.Options{})
		}
		assert.Positive(t, stillDart, name)
	}
}

func decode(t *testing.T, data []byte) *hs.Graph {
	g, err := v8.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{SizeHint: int64(len(data))})
	require.NoError(t, err)
	return g
}
