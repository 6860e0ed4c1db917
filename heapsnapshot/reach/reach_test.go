package reach_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Each object of the program has a class of its own:
//
//	static a → A → Shared ← B ← static b        Garbage → Shared
//	           A ⇄ Ring
//	static weak → a WeakReference to Weakly
//	static table → the entries B: ByB, ByB: ByValue and Weakly: ByDead
func TestWalks(t *testing.T) {
	h := heaptest.New("run")
	shared := h.Object("Shared", 16)
	ring := h.Object("Ring", 16, heaptest.F("back", h.Null))
	a := h.Static("a", h.Object("A", 16, heaptest.F("shared", shared), heaptest.F("ring", ring)))
	h.Set(ring, "back", a)
	b := h.Static("b", h.Object("B", 16, heaptest.F("shared", shared)))
	h.Object("Garbage", 16, heaptest.F("shared", shared))
	weakly := h.Object("Weakly", 16)
	h.Static("weak", h.Weak(weakly))
	byB := h.Object("ByB", 16)
	h.Static("table", h.Array(
		h.Ephemeron(byB, h.Object("ByValue", 16)),
		h.Ephemeron(b, byB),
		h.Ephemeron(weakly, h.Object("ByDead", 16)),
	))
	g := h.Graph(t)
	ctx := t.Context()
	classes := func(set hs.Set, err error) (names []string) {
		require.NoError(t, err)
		for o := range set.All() {
			if class := g.Classes()[g.ClassID(o)]; class.Library == heaptest.AppLibrary {
				names = append(names, class.Name)
			}
		}
		slices.Sort(names)
		return names
	}
	toShared := func(_ hs.ObjectID, _ int, target hs.ObjectID) bool { return target == shared }

	assert.Equal(t, []string{"A", "B", "ByB", "ByValue", "Ring", "Shared"}, classes(reach.Live(ctx, g)))
	assert.Equal(t, []string{"ByDead", "Garbage", "Weakly"}, classes(reach.Dead(ctx, g)))
	assert.Equal(t, []string{"A", "B"}, classes(reach.Roots(g, hs.LinkStatic), nil))

	assert.Equal(t, []string{"Ring", "Shared"}, classes(reach.Follow(ctx, g, g.NewSet(a), nil)))
	assert.Equal(t, []string{"Shared"}, classes(reach.Follow(ctx, g, g.NewSet(a), toShared)))
	assert.Equal(t, []string{"A", "Ring", "Shared"}, classes(reach.Closure(ctx, g, g.NewSet(ring), nil)))
	assert.Equal(t, []string{"A", "B"}, classes(reach.Users(ctx, g, g.NewSet(shared), nil)), "garbage uses no live object")
	assert.Equal(t, []string{"A", "B", "Ring", "Shared"}, classes(reach.UserClosure(ctx, g, g.NewSet(shared), nil)))

	assert.Equal(t, []string{"A", "Ring"}, classes(reach.Retained(ctx, g, g.NewSet(a))))
	assert.Equal(t, []string{"B", "ByB", "ByValue"}, classes(reach.Retained(ctx, g, g.NewSet(b))), "a value goes with its key")
	assert.Contains(t, classes(reach.Retained(ctx, g, g.NewSet(a, b))), "Shared", "two objects retain what neither does alone")
	assert.Equal(t, []string{"Shared"}, classes(reach.Freed(ctx, g, toShared)))
}
