package export

import (
	"testing"

	"github.com/stretchr/testify/assert"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

func TestSmallFramesCountForTheFrameAbove(t *testing.T) {
	frame := func(parent int, bytes int64) views.Frame {
		return views.Frame{Parent: parent, Total: hs.Total{Count: 1, Bytes: bytes}}
	}
	// The second is small itself, but leads to the largest.
	frames := []views.Frame{frame(-1, 1), frame(0, 1), frame(1, 100), frame(0, 5), frame(3, 5), frame(2, 2)}
	assert.Equal(t, []hs.Total{{Count: 3, Bytes: 11}, {Count: 1, Bytes: 1}, {Count: 2, Bytes: 102}, {}, {}, {}}, mergeSmallest(frames, 3))
}
