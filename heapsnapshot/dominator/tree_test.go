package dominator_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

func TestTreeAgreesWithRemovingEachObject(t *testing.T) {
	past32Bits := 0
	for seed := range uint64(300) {
		heap := heaptest.Random(seed, 10+int(seed%60))
		g := heap.Graph(t)
		tree, err := dominator.Of(t.Context(), g)
		require.NoError(t, err)
		live := heap.Live(nil)
		for o := hs.Root; int(o) <= heap.Len(); o++ {
			want := heaptest.Objects{}
			if live[o] {
				want = heap.Dominated(o)
			}
			got := heaptest.Objects{}
			for other := hs.Root; int(other) <= heap.Len(); other++ {
				for above := other; above != hs.None && live[other]; above = tree.Dominator(above) {
					if above == o {
						got[other] = true
					}
				}
				require.Equal(t, want[other], tree.Dominates(o, other), "seed %d, objects %d and %d", seed, o, other)
			}
			require.Equal(t, want.Sorted(), got.Sorted(), "seed %d, object %d", seed, o)
			require.Equal(t, heap.Bytes(want), tree.Retained(o), "seed %d, object %d", seed, o)
			marked, err := reach.Dominated(t.Context(), g, o)
			require.NoError(t, err)
			require.Equal(t, want.Sorted(), slices.Collect(marked.All()), "seed %d, object %d", seed, o)
			for child := range tree.Children(o) {
				require.Equal(t, o, tree.Dominator(child))
			}
			if tree.Retained(o) > 1<<32 {
				past32Bits++
			}
		}
	}
	require.Positive(t, past32Bits)
}

func TestACancelledBuildCanBeRepeated(t *testing.T) {
	heap := heaptest.Random(1, 50)
	g := heap.Graph(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := dominator.Of(cancelled, g)
	require.ErrorIs(t, err, context.Canceled)
	tree, err := dominator.Of(t.Context(), g)
	require.NoError(t, err)
	require.Equal(t, heap.Bytes(heap.Live(nil)), tree.Retained(hs.Root))
	require.Equal(t, []hs.ObjectID{hs.Root}, slices.Collect(tree.Outermost(g.Everything())))
}
