package heapsnapshot_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestSlotsAreTheMembersAndRanksTheirPlaces(t *testing.T) {
	g := heaptest.Decode(t, heaptest.RandomIsolates(1, 1000).Encode())
	for o := range g.Everything().All() {
		var want []hs.Slot
		targets := g.NewSet()
		for m := range g.Members(o) {
			want = append(want, hs.Slot{Kind: m.Kind, Holder: m.Holder, Slot: m.Slot, Ref: m.Ref})
			targets.Add(m.Ref.Target())
		}
		require.Equal(t, want, slices.Collect(g.Slots(o)))
		ranks := targets.Ranks()
		for place, target := range slices.Collect(targets.All()) {
			require.Equal(t, place, ranks.Of(target))
		}
	}
}
