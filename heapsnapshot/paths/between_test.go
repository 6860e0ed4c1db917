package paths_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// distances is how many strong references lie between start and each object that it reaches.
func distances(h *heaptest.Heap, start hs.ObjectID) map[hs.ObjectID]int {
	found := map[hs.ObjectID]int{start: 0}
	for range h.Len() {
		for _, e := range h.Edges() {
			before, isReached := found[e.Holder]
			if known, ok := found[e.Target]; isReached && !e.Weak && (!ok || before+1 < known) {
				found[e.Target] = before + 1
			}
		}
	}
	return found
}

func TestBetweenFindsAShortestPath(t *testing.T) {
	longest := 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		h := heaptest.New("run")
		// Each has a class of its own, so that no steps fold into a loop.
		var objects []hs.ObjectID
		for i := range 20 {
			objects = append(objects, h.Object(string(rune('A'+i)), 24, heaptest.F("x", h.Null), heaptest.F("y", h.Null)))
		}
		for _, o := range objects {
			h.Set(o, "x", objects[random.IntN(len(objects))])
			second := objects[random.IntN(len(objects))]
			if random.IntN(3) == 0 {
				second = h.Weak(second)
			}
			h.Set(o, "y", second)
		}
		g := h.Graph(t)
		want := distances(h, objects[0])
		for _, end := range objects {
			found, err := paths.Between(t.Context(), paths.Reader{Graph: g}, g.NewSet(objects[0]), g.NewSet(end))
			require.NoError(t, err)
			distance, isReached := want[end]
			require.Equal(t, isReached, found != nil, "seed %d", seed)
			if isReached {
				require.Len(t, found.Steps, distance, "seed %d", seed)
				longest = max(longest, distance)
			}
		}
	}
	require.Greater(t, longest, 5)
}
