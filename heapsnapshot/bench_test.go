package heapsnapshot_test

import (
	"cmp"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

func errorOf[T any](_ T, err error) error { return err }

// BenchmarkIndexes times decoding, and the building of each index, on the snapshot
// in $HEAPSH_BENCH or else on the export's peak.
func BenchmarkIndexes(b *testing.B) {
	data := heaptest.Read(b, cmp.Or(os.Getenv("HEAPSH_BENCH"), heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst")))
	ctx, other := b.Context(), heaptest.Decode(b, data)
	b.Run("decode", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			heaptest.Decode(b, data)
		}
	})
	for _, index := range []struct {
		name  string
		build func(*hs.Graph) error
	}{
		{"live", func(g *hs.Graph) error { return errorOf(reach.Live(ctx, g)) }},
		{"dominators", func(g *hs.Graph) error { return errorOf(dominator.Of(ctx, g)) }},
		{"paths", func(g *hs.Graph) error { return paths.Prepare(ctx, g) }},
		{"referrers", func(g *hs.Graph) error { return errorOf(reach.ReferrersOf(ctx, g)) }},
		{"match", func(g *hs.Graph) error { return errorOf(match.Pair(ctx, other, g, false)) }},
	} {
		b.Run(index.name, func(b *testing.B) {
			for b.Loop() {
				// An index is built once, so each round needs a graph of its own.
				b.StopTimer()
				g := heaptest.Decode(b, data)
				if index.name != "live" {
					require.NoError(b, errorOf(reach.Live(ctx, g)))
				}
				b.StartTimer()
				require.NoError(b, index.build(g))
			}
		})
	}
}

func TestMemoryPerObjectIsBounded(t *testing.T) {
	const objects = 300_000
	data := heaptest.Shapes["doubly-linked"](objects).Encode()
	var g *hs.Graph
	const buffers = 4 << 20
	assert.Less(t, heaptest.Allocated(func() { g = heaptest.Decode(t, data) }), uint64(objects*32+buffers))
	assert.Less(t, heaptest.Allocated(func() { g.Everything() }), uint64(objects/6))
	assert.Less(t, heaptest.Allocated(func() { require.NoError(t, errorOf(dominator.Of(t.Context(), g))) }), uint64(objects*48+buffers))
}
