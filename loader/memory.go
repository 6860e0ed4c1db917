package loader

import (
	"fmt"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// What the graph and all of its indexes take; see docs/performance.md.
const (
	bytesPerObject    = 56
	bytesPerReference = 8
)

func (o Options) checkMemory(objects, references int64) error {
	need := objects*bytesPerObject + references*bytesPerReference
	// Asking the system costs more than loading a small snapshot should.
	if o.Warn == nil || need < 64<<20 {
		return nil
	}
	if available := availableMemory(); available > 0 && need > available {
		o.Warn(fmt.Sprintf("this snapshot has %s and needs about %s of memory, but only %s is available",
			words.Count(objects, "object"), words.Bytes(need), words.Bytes(available)))
	}
	return nil
}
