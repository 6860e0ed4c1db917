package match

import (
	"context"
	"slices"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// leastGap is how far apart the times of two files must be to count. A checkout or a
// copy writes its files within a moment, in the order of their names.
const leastGap = time.Second

// Chronological lists the indices of some snapshots of one run, from the oldest to the newest.
//
// Their objects decide, as far as they can. Then the times at which their files were written
// do, of which any may be zero. What is still open keeps the given order.
func Chronological(ctx context.Context, graphs []*hs.Graph, written []time.Time) ([]int, error) {
	c, err := readChronology(ctx, graphs)
	if err != nil {
		return nil, err
	}
	c.assumeTimes(written)
	return c.complete(), nil
}

// Precedes reports whether the objects of two snapshots of one run show that a is the older.
func Precedes(ctx context.Context, a, b *hs.Graph) (bool, error) {
	c, err := readChronology(ctx, []*hs.Graph{a, b})
	return err == nil && c.precedes[0][1], err
}

// chronology is what is known of the order of some snapshots. Its tables are by two of their indices.
type chronology struct {
	graphs   []*hs.Graph
	precedes [][]bool
	shared   [][]overlap
}

func square[T any](n int) [][]T {
	rows := make([][]T, n)
	for i := range rows {
		rows[i] = make([]T, n)
	}
	return rows
}

func readChronology(ctx context.Context, graphs []*hs.Graph) (*chronology, error) {
	all, err := gatherClues(ctx, graphs)
	if err != nil {
		return nil, err
	}
	c := &chronology{graphs: graphs, precedes: square[bool](len(all)), shared: square[overlap](len(all))}
	var known [][2]int
	for b := range all {
		for a := range b {
			c.shared[a][b] = overlapOf(all[a], all[b])
			c.shared[b][a] = c.shared[a][b]
			switch order := compareClues(all[a], all[b]); {
			case order < 0:
				known = append(known, [2]int{a, b})
			case order > 0:
				known = append(known, [2]int{b, a})
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	for _, pair := range known {
		c.assume(pair[0], pair[1])
	}
	return c, nil
}

func (c *chronology) clone() *chronology {
	clone := &chronology{graphs: c.graphs, shared: c.shared}
	for _, row := range c.precedes {
		clone.precedes = append(clone.precedes, slices.Clone(row))
	}
	return clone
}

// assume notes that a precedes b, and all that follows from it, unless their order is known.
func (c *chronology) assume(a, b int) {
	for pending := [][2]int{{a, b}}; len(pending) > 0; pending = pending[1:] {
		first, second := pending[0][0], pending[0][1]
		if c.precedes[first][second] || c.precedes[second][first] {
			continue
		}
		c.precedes[first][second] = true
		for third := range c.precedes {
			if third != first && third != second {
				pending = append(pending, c.place(third, first, second)...)
			}
		}
	}
}

// place is the pairs whose order follows from where x can lie: before a, between a and b, or after b.
func (c *chronology) place(x, a, b int) (pairs [][2]int) {
	before, between, after := c.allows(x, a, b), c.allows(a, x, b), c.allows(a, b, x)
	if before && !between && !after {
		pairs = append(pairs, [2]int{x, a})
	}
	if (before || between) && !after {
		pairs = append(pairs, [2]int{x, b})
	}
	if !before && (between || after) {
		pairs = append(pairs, [2]int{a, x})
	}
	if !before && !between && after {
		pairs = append(pairs, [2]int{b, x})
	}
	return pairs
}

// allows reports whether three snapshots can have been taken in this order. An object that
// is in the first and the last is in the middle one too, so the outer two share the fewest.
func (c *chronology) allows(first, middle, last int) bool {
	if c.precedes[middle][first] || c.precedes[last][middle] || c.precedes[last][first] {
		return false
	}
	return c.shared[first][last].least <= min(c.shared[first][middle].most, c.shared[middle][last].most)
}

// assumeTimes trusts none of the times if the heaps contradict one.
func (c *chronology) assumeTimes(written []time.Time) {
	dated := c.clone()
	for a := range written {
		for b := range written {
			if written[a].IsZero() || written[b].Sub(written[a]) < leastGap {
				continue
			}
			if dated.precedes[b][a] {
				return
			}
			dated.assume(a, b)
		}
	}
	*c = *dated
}

// complete assumes the given order wherever none is known. It starts with the pairs that are
// likeliest to be right, so that one swap does not turn the whole series around: those that
// are far apart, and in which the heap grows.
func (c *chronology) complete() (order []int) {
	n := len(c.precedes)
	for _, mustGrow := range []bool{true, false} {
		for distance := n - 1; distance > 0; distance-- {
			for a := range n - distance {
				if b := a + distance; !mustGrow || c.graphs[a].Len() < c.graphs[b].Len() {
					c.assume(a, b)
				}
			}
		}
	}
	later := make([]int, n)
	for a, row := range c.precedes {
		order = append(order, a)
		for _, precedes := range row {
			later[a] += count(precedes)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return later[b] - later[a] })
	return order
}
