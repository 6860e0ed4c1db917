package loader_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/loader"
)

func TestALoadedGraphRefusesWhatNoMachineHas(t *testing.T) {
	const terabytePerObject = 1 << 40
	zoo := heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")
	guarded, err := loader.Load(t.Context(), zoo, loader.Options{})
	require.NoError(t, err)
	assert.NoError(t, guarded[0].Graph.CheckMemory(100, 10))
	assert.ErrorContains(t, guarded[0].Graph.CheckMemory(terabytePerObject, 0), "--force")

	forced, err := loader.Load(t.Context(), zoo, loader.Options{Force: true})
	require.NoError(t, err)
	assert.NoError(t, forced[0].Graph.CheckMemory(terabytePerObject, 0))
}

func TestALargeIndexAsksFirstAndCanBeBuiltLater(t *testing.T) {
	h := heaptest.New("run")
	h.Static("text", h.String("text"))
	g := h.Graph(t)
	ctx := t.Context()
	var answer error
	g.GuardMemory(func(int64) error { return answer })
	errNoRoom := errors.New("no room")

	for _, answer = range []error{errNoRoom, nil} {
		_, err := dominator.Of(ctx, g)
		assert.Equal(t, answer, err, "dominators")
		_, err = reach.ReferrersOf(ctx, g)
		assert.Equal(t, answer, err, "referrers")
		err = paths.Prepare(ctx, g)
		assert.Equal(t, answer, err, "paths")
		_, err = match.Pair(ctx, g, g, false)
		assert.Equal(t, answer, err, "pairing")
		_, err = census.CountContents(ctx, g, g.Everything(), 1, 0)
		assert.Equal(t, answer, err, "contents")
	}
}
