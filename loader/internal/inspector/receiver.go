package inspector

import (
	"io"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// receiver writes the chunks of a snapshot as the session reads them.
type receiver struct {
	// abandoned is a snapshot that was given up. V8 sends it all the same.
	abandoned *pendingCall[cdp.Empty]

	mu sync.Mutex
	// out is nil unless a snapshot is wanted.
	out     io.Writer
	options target.CaptureOptions
	// stamp goes into the header, which says how many objects there are.
	stamp   v8.Stamp
	objects int64
	bytes   int64
	err     error
	// signs counts the chunks and the reports of progress, and heard is when the last came.
	signs int
	heard time.Time
	// last is when V8 worked on the latest snapshot. Its end is zero until it is over.
	last target.Span
}

// take gets "" for a report of progress. lastReply is when V8 last did anything else.
func (r *receiver) take(chunk string, lastReply time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.out == nil || r.err != nil {
		return
	}
	if r.last.From.IsZero() {
		r.last.From = lastReply
	}
	if r.bytes == 0 {
		chunk, r.objects = r.stamp.AddTo(chunk)
	}
	r.signs++
	r.bytes += int64(len(chunk))
	if r.options.MaxBytes > 0 && r.bytes > r.options.MaxBytes {
		r.err = target.ErrTooLarge
		return
	}
	_, r.err = io.WriteString(r.out, chunk)
	r.heard = time.Now()
	if r.options.Progress != nil {
		r.options.Progress(r.bytes)
	}
}

func (r *receiver) begin(out io.Writer, options target.CaptureOptions, stamp v8.Stamp) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out = out
	r.options = options
	r.stamp = stamp
	r.bytes = 0
	r.signs = 0
	r.err = nil
	r.heard = time.Now()
	r.last = target.Span{}
}

func (r *receiver) end() (bytes, objects int64, worked target.Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.out = nil
	r.last.To = time.Now()
	if r.last.From.IsZero() {
		r.last.From = r.last.To
	}
	return r.bytes, r.objects, r.last
}

func (r *receiver) isActive() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out != nil
}

// hasBegun reports whether any sign of the latest snapshot has come.
func (r *receiver) hasBegun() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.signs > 0
}

// state says how long nothing has come, and why the snapshot has failed, if it has.
func (r *receiver) state() (silence time.Duration, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.heard), r.err
}

// withoutSnapshot is the part of a span before V8 began to work on the latest snapshot.
func (r *receiver) withoutSnapshot(span target.Span) target.Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	isOver := !r.last.To.IsZero() && r.last.To.Before(span.From)
	if !r.last.From.IsZero() && !isOver && r.last.From.Before(span.To) {
		span.To = r.last.From
	}
	return span
}
