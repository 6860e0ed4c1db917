package views_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

func shapeWithTarget(t testing.TB, shape string, n int) (*hs.Graph, hs.Set) {
	g := heaptest.Shapes[shape](n).Graph(t)
	target, err := g.SelectClasses(t.Context(), g.Everything(), func(c *hs.Class) bool { return c.Name == "Target" })
	require.NoError(t, err)
	return g, target
}

func TestADiagramWithoutALimitJoinsEveryBoxToARoot(t *testing.T) {
	// The ladder is long enough that its later paths are no longer folded.
	g, target := shapeWithTarget(t, "ladder", 8000)
	diagram, _ := spellArrows(t, g, target, views.Options{Rows: 8, Budget: -1})
	assert.Greater(t, len(diagram.Boxes), 4000)
	held := map[int]bool{}
	for _, arrow := range diagram.Arrows {
		held[arrow.To] = true
		from, to := diagram.Boxes[arrow.From], diagram.Boxes[arrow.To]
		if field, ok := map[string]string{"Rung.a": "a", "Rung.b": "b"}[arrow.Label]; ok {
			require.Equal(t, to.Object, g.Follow(from.Object, field))
		}
	}
	for i, box := range diagram.Boxes {
		require.Equal(t, box.Label == "", held[i], "only a root has no arrow to it")
	}
}

// lateCancel is a context that ends when it has been asked a number of times.
type lateCancel struct {
	context.Context
	left int
}

func (c *lateCancel) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestADiagramCanBeCancelledAtEveryBox(t *testing.T) {
	g, target := shapeWithTarget(t, "ladder", 400)
	options := views.Options{Rows: 8, Budget: -1}
	diagram, _ := spellArrows(t, g, target, options)
	_, err := views.Retaining(&lateCancel{t.Context(), len(diagram.Boxes)}, paths.Reader{Graph: g}, target, options)
	assert.ErrorIs(t, err, context.Canceled)
}

// The time is to grow as the size does.
func BenchmarkDiagramWithoutALimit(b *testing.B) {
	for _, n := range []int{50_000, 100_000, 200_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			g, target := shapeWithTarget(b, "ladder", n)
			for b.Loop() {
				_, err := views.Retaining(b.Context(), paths.Reader{Graph: g}, target, views.Options{Rows: 8, Budget: -1})
				require.NoError(b, err)
			}
		})
	}
}
