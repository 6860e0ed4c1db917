package engine

import (
	"context"
	"sync"

	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// mostObjectsToIndexAhead is the largest heap whose indexes are built before they are
// asked for. Beyond it they take gigabytes that the user may need.
const mostObjectsToIndexAhead = 30_000_000

// indexing is the building of one snapshot's indexes in the background.
type indexing struct {
	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
}

func newIndexing() *indexing {
	ctx, stop := context.WithCancel(context.Background())
	return &indexing{ctx: ctx, stop: stop}
}

// IndexAhead starts to build the current snapshot's indexes, for a front end that is
// waiting for its user. That ends when the snapshot is unloaded or the engine closed.
func (e *Engine) IndexAhead() {
	if current := e.session().current; current != nil {
		current.indexAhead()
	}
}

func (s *snapshot) indexAhead() {
	if s.graph.Len() > mostObjectsToIndexAhead {
		return
	}
	ctx := s.indexing.ctx
	s.indexing.once.Do(func() {
		go func() {
			// An index that is cancelled or cannot fit is left to the command that needs it.
			_, _ = dominator.Of(ctx, s.graph)
			_, _ = reach.Program(ctx, s.graph)
			_ = paths.Prepare(ctx, s.graph)
			_, _ = reach.ReferrersOf(ctx, s.graph)
		}()
	})
}

// markAhead starts to find what is alive in a new snapshot. Nearly every command asks for
// that, and a core is free for it while the next file is being opened.
func (s *snapshot) markAhead() {
	if s.graph.Len() <= mostObjectsToIndexAhead {
		go func() { _, _ = reach.Live(s.indexing.ctx, s.graph) }()
	}
}
