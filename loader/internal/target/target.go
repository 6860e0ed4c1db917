// Package target says what a live program offers, whatever runs it: measurements,
// snapshots and the stacks of its allocations. The Dart VM's service and V8's inspector
// implement it, and the recorder of watch knows nothing else of either.
package target

import (
	"context"
	"errors"
	"time"
)

// DefaultTimeout is how long a program may be silent when it owes an answer.
const DefaultTimeout = 30 * time.Second

// The ways in which a call fails that a caller can act on.
var (
	ErrClosed = errors.New("the connection to the app was lost")
	ErrSilent = errors.New("the app does not answer")
	ErrExited = errors.New("the isolate has exited")
	// ErrBusy says that the program is in a call which lets nothing through. It may answer later.
	ErrBusy = errors.New("the program is busy in a synchronous call, or is suspended")
)

// Runtime is what runs a program.
type Runtime string

// The runtimes.
const (
	Dart   Runtime = "dart"
	Node   Runtime = "node"
	Chrome Runtime = "chrome"
)

// Options sets up a connection.
type Options struct {
	// Isolate picks one isolate of a Dart VM, whose heap is then the only one. Tab picks
	// one of an inspector's targets.
	Isolate, Tab string
	// Timeout is how long the program may be silent when it owes an answer.
	Timeout time.Duration
	// Started says that heapsh started the program, which waits before its first line.
	Started bool
	// InRounds says that it is followed for a hunt, which needs no samples of stacks.
	InRounds bool
	// Choose is nil where nobody can be asked.
	Choose Choose
	// MayPause allows pausing a program that lets no snapshot through while it runs.
	MayPause bool
	// SourceMap is the file that leads from compiled JavaScript to its sources, if any.
	SourceMap string
	// Warn hears of what could not be done. It is called from any goroutine, and must not block.
	Warn func(message string)
}

// Target is a connection to a live program. Sample, Capture and Allocations may run
// side by side, but none beside itself.
type Target interface {
	Runtime() Runtime
	// Main is the heap that the user chose, or else the program's first.
	Main() Heap
	// Capture writes a snapshot of a heap to a file.
	Capture(ctx context.Context, heap Heap, path string, options CaptureOptions) (Capture, error)

	// BeginRound and EndRound bracket some work of the program's, after which a snapshot is to be
	// taken. That then tells which code has run. EndRound waits a bounded time for the program to come to rest.
	// isPosted says that the program has ended the round itself, and so is likely to be waiting for the next.
	BeginRound(ctx context.Context) error
	EndRound(ctx context.Context, isPosted bool) (Calm, error)

	// Follow prepares all that is below. A single snapshot does not need it.
	Follow(ctx context.Context) (*Signals, error)
	// Sample measures the memory.
	Sample(ctx context.Context) (Reading, error)
	// Allocations tells which code ran or allocated in some spans of time, which are
	// in order. It tells of each moment only once.
	Allocations(ctx context.Context, heap Heap, spans []Span) ([]Profile, error)
	// Trace records each allocation of some classes from now on. patterns is what the user called them.
	Trace(ctx context.Context, patterns []string, classes []Class) error
	// Resume lets a program run on that was Started, and waits before its first line or after its last.
	Resume(ctx context.Context) error
	// Reconnect reports whether the program is still there after ErrClosed.
	Reconnect(ctx context.Context) bool

	// Close puts back what was changed in the program, and hangs up. Its error says what
	// could not be put back. It may be called again.
	Close() error
}

// Heap is memory that one snapshot covers. A Dart program has one for each isolate group.
type Heap struct {
	ID string
	// Name is that of its first isolate, or the title of a tab.
	Name string
}

// Class is one of the program's, as a snapshot names it.
type Class struct{ Name, Library string }

// Reading is the memory at one moment, in bytes.
type Reading struct {
	// Heaps has the main one first.
	Heaps []Usage
	// RSS is 0 if it is unknown.
	RSS int64
	// Collections counts those since the reading before, FullCollections among them.
	Collections, FullCollections int64
	// AllocatedBytes is an estimate for the same time, where the runtime gives one.
	AllocatedBytes int64
	// Stalls is those that have ended since the reading before.
	Stalls []Stall
	// InCall says that the program is in the middle of a long synchronous call.
	InCall bool
	// OwesStall says that one has ended, and will be among the Stalls of a later reading.
	OwesStall bool
}

// Usage is the size of one heap.
type Usage struct {
	Heap
	Used, Capacity, External int64
}

// Span is a stretch of time.
type Span struct {
	From, To time.Time
	// Lag is for a span that begins with a reading: how long that took to come. The
	// heap was measured at some time in between, so the span may have begun that much sooner.
	Lag time.Duration
}

// Duration is negative if the span ends before it starts.
func (s Span) Duration() time.Duration { return s.To.Sub(s.From) }

// Overlaps reports whether two spans share a moment.
func (s Span) Overlaps(other Span) bool { return s.From.Before(other.To) && other.From.Before(s.To) }

// Stall is a time in which the program let no snapshot through.
type Stall struct {
	Span
	// AllocatedBytes is an estimate from samples.
	AllocatedBytes int64
}
