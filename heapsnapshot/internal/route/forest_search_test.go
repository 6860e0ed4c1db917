package route_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// fromStatics starts a search in which the reserved objects begin paths of their own.
func fromStatics(t *testing.T, g *hs.Graph, reserved hs.Set) *route.Search {
	s, err := route.NewSearch(t.Context(), g, nil)
	require.NoError(t, err)
	s.Reserve(reserved)
	s.FromReserved(slices.Collect(reserved.All()))
	s.From(slices.Concat(s.Roots(route.RankAppStatic), s.Roots(route.RankStatic)))
	return s
}

func finish(t *testing.T, s *route.Search) *route.Forest {
	s.From(slices.Concat(s.Roots(route.RankAppLocal), s.Roots(route.RankLocal), s.Roots(route.RankHandle)))
	s.FromTables()
	f, err := s.Finish()
	require.NoError(t, err)
	return f
}

func TestASearchThatIsLedEndsAsOneOnItsOwn(t *testing.T) {
	var reservedInAll, ledInAll int
	for seed := range uint64(200) {
		g := heaptest.Random(seed, 60).Graph(t)
		alone := finish(t, fromStatics(t, g, g.NewSet()))

		follower := fromStatics(t, g, g.NewSet())
		early := follower.Reached()
		reserved := g.NewSet()
		for o := range early.All() {
			if o%3 == 0 && alone.Parent(o) != hs.None && !g.Runtime().IsPart(hs.Root, o) {
				reserved.Add(o)
			}
		}
		leader := fromStatics(t, g, reserved)
		led := leader.Lead(follower)
		finish(t, leader)

		for o := range g.Everything().All() {
			require.Equal(t, alone.HopTo(o), led.HopTo(o), "seed %d", seed)
			require.Equal(t, alone.IsShared(o), led.IsShared(o), "seed %d, @%d", seed, o)
			require.Equal(t, alone.IsProgram(o), led.IsProgram(o), "seed %d, @%d", seed, o)
		}
		reservedInAll += reserved.Len()
		ledInAll += g.Everything().Minus(early).Len()
	}
	require.Greater(t, min(reservedInAll, ledInAll), 200)
}
