package watch

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// More than floodEvents within muteTime turn the stream of collections off for that long.
	floodEvents = 3
	muteTime    = 500 * time.Millisecond
)

// collections counts the VM's collections. A busy program has hundreds a second,
// and reporting each would slow it down. So in a flood only a few are heard, and
// the running totals in those make up for the rest.
type collections struct {
	// flooded gets a signal when the stream should be turned off.
	flooded chan struct{}

	mu        sync.Mutex
	all, full int64
	last      vmservice.Event
	// heard counts the events since windowStart.
	heard                 int
	lastTime, windowStart time.Time
}

func (c *collections) hear(e vmservice.Event, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// After a longer gap, the difference would put old collections at the wrong time.
	if now.Sub(c.lastTime) < 2*muteTime {
		full := max(0, e.Old.Collections-c.last.Old.Collections)
		c.all, c.full = c.all+full+max(0, e.New.Collections-c.last.New.Collections), c.full+full
	} else if c.all++; strings.HasPrefix(e.GCType, "Mark") {
		c.full++
	}
	if c.last, c.lastTime = e, now; now.Sub(c.windowStart) > muteTime {
		c.heard, c.windowStart = 0, now
	}
	if c.heard++; c.heard == floodEvents+1 {
		select {
		case c.flooded <- struct{}{}:
		default:
		}
	}
}

// take returns the counts since it was last called.
func (c *collections) take() (all, full int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all, full, c.all, c.full = c.all, c.full, 0, 0
	return min(max(all, 0), maxFigure), min(max(full, 0), maxFigure)
}

// throttle runs until ctx ends. If one of its calls fails, so does the next poll, which tells.
func (l *link) throttle(ctx context.Context) {
	for {
		select {
		case <-l.collections.flooded:
		case <-ctx.Done():
			return
		}
		_ = l.client.Load().Ignore(ctx, "GC")
		select {
		case <-time.After(muteTime):
			_ = l.client.Load().Listen(ctx, "GC")
		case <-ctx.Done():
			return
		}
	}
}
