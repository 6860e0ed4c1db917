package match_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
)

func TestHeapsOfOneShapeAreNotTheSameHeap(t *testing.T) {
	copies := moments(t, 2, func(h *heaptest.Heap, _ int) { h.Static("all", h.List(items(h, 0, 3)...)) })
	assert.True(t, match.SameHeap(copies[0], copies[1]))

	replaced := moments(t, 2, func(h *heaptest.Heap, now int) { h.Static("all", h.List(items(h, 3*now, 3)...)) })
	assert.False(t, match.SameHeap(replaced[0], replaced[1]))

	counted := moments(t, 2, func(h *heaptest.Heap, now int) { h.Static("count", h.Int(int64(1000+now))) })
	assert.False(t, match.SameHeap(counted[0], counted[1]))
}
