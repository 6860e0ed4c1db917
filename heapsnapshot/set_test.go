package heapsnapshot_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestASlowSelectionEndsWithinItsRunOfObjects(t *testing.T) {
	const objects = 10_000
	h := heaptest.New("run")
	for range objects {
		h.Object("Item", 16)
	}
	g := h.Graph(t)
	ctx, interrupt := context.WithCancel(t.Context())
	var tested atomic.Int64
	_, err := g.Select(ctx, g.Everything(), func(hs.ObjectID) bool {
		interrupt()
		tested.Add(1)
		time.Sleep(time.Millisecond)
		return true
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, tested.Load(), int64(objects))
}
