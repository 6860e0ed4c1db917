package dominator

import (
	"math/rand/v2"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"github.com/stretchr/testify/require"
)

func TestRangesOfPositionsAreThoseOfSinglePositions(t *testing.T) {
	const size = 256
	random := rand.New(rand.NewPCG(1, 2))
	someRange := func() (from, to int) {
		from = random.IntN(size + 1)
		return from, from + random.IntN(size-from+1)>>random.IntN(6)
	}
	for range 500 {
		set := Positions{bitset.New(size)}
		var isIn, want, got [size]bool
		for range random.IntN(6) {
			from, to := someRange()
			set.AddRange(from, to)
			for position := from; position < to; position++ {
				isIn[position] = true
			}
		}
		from, to := someRange()
		copy(want[from:to], isIn[from:to])
		for start, end := range set.RunsBetween(from, to) {
			for position := start; position < end; position++ {
				require.False(t, got[position])
				got[position] = true
			}
		}
		require.Equal(t, want, got)
	}
}
