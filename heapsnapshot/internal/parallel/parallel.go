// Package parallel spreads a scan over all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// chunk is a multiple of 64, so that two workers never write one word of a set.
const chunk = 1 << 15

// Workers is the number of workers that Ranges uses for n items.
func Workers(n int) int {
	return max(1, min(runtime.GOMAXPROCS(0), n/chunk))
}

// Ranges calls work on consecutive ranges that cover [0, n), from the given
// number of workers, and stops early when ctx ends.
func Ranges(ctx context.Context, n, workers int, work func(worker, from, to int)) error {
	var next atomic.Int64
	run := func(worker int) {
		for ctx.Err() == nil {
			from := int(next.Add(chunk)) - chunk
			if from >= n {
				return
			}
			work(worker, from, min(from+chunk, n))
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
	return ctx.Err()
}

// Each is Ranges for work that keeps no state per worker.
func Each(ctx context.Context, n int, work func(from, to int)) error {
	return Ranges(ctx, n, Workers(n), func(_, from, to int) { work(from, to) })
}

// Pulse lets a long sequential loop notice cancellation cheaply.
type Pulse struct {
	ctx   context.Context
	beats uint32
	err   error
}

// NewPulse returns a Pulse that watches ctx.
func NewPulse(ctx context.Context) *Pulse { return &Pulse{ctx: ctx, err: ctx.Err()} }

// Stopped reports whether the loop should end. It asks the context only now and then.
func (p *Pulse) Stopped() bool {
	if p.beats++; p.beats%(1<<14) == 0 {
		p.err = p.ctx.Err()
	}
	return p.err != nil
}

// Err is the reason why Stopped was true, or nil.
func (p *Pulse) Err() error { return p.err }
