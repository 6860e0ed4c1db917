package loader

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/loader/internal/attach"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// DefaultTimeout is how long a live program may be silent when it owes an answer.
const DefaultTimeout = target.DefaultTimeout

// ConnectOptions sets up a connection to a live program. The zero value is fine.
type ConnectOptions struct {
	// Isolate is the name or number of one in a Dart VM. Target is a part of the title or
	// URL of one of an inspector's targets.
	Isolate, Target string
	// Timeout is how long the program may be silent, or 0 for the default.
	Timeout time.Duration
	// MayPause allows pausing V8, where a busy loop lets no snapshot through.
	MayPause bool
}

// Program is a running Dart VM, Node process or Chrome tab.
type Program struct{ target target.Target }

// Connect finds out what answers at a URL, as a user pastes it. No error holds the URL's secret.
// choose asks which of several apps or isolates is meant, and may be nil.
func Connect(ctx context.Context, url string, options ConnectOptions, choose Choose) (*Program, error) {
	live, err := attach.To(ctx, url, target.Options{
		Isolate: options.Isolate, Tab: options.Target, Timeout: cmp.Or(options.Timeout, DefaultTimeout),
		Choose: choose, MayPause: options.MayPause, Warn: func(string) {},
	})
	if err != nil {
		return nil, err
	}
	return &Program{target: live}, nil
}

// Name is that of the isolate, or the title of the target.
func (p *Program) Name() string { return p.target.Main().Name }

// Runtime is what runs a program.
type Runtime = target.Runtime

// The runtimes. In Node and Chrome, objects keep their ids only from one snapshot of a connection to the next.
const (
	Dart   = target.Dart
	Node   = target.Node
	Chrome = target.Chrome
)

// Runtime is what runs the program.
func (p *Program) Runtime() Runtime { return p.target.Runtime() }

// CaptureOptions sets up one snapshot.
type CaptureOptions = target.CaptureOptions

// Capture describes a snapshot that was taken.
type Capture = target.Capture

// Capture writes a snapshot to a file that only its owner can read, compressed if the name
// ends in .gz or .zst. For a Dart VM it also writes the notes beside it.
func (p *Program) Capture(ctx context.Context, path string, options CaptureOptions) (Capture, error) {
	return p.target.Capture(ctx, p.target.Main(), path, options)
}

// Load is Capture and then Load, with memory in place of the files.
func (p *Program) Load(ctx context.Context, capture CaptureOptions, options Options) ([]Snapshot, Capture, error) {
	// The program should not have to wait for the decoder, so all of it is received first.
	var received bytes.Buffer
	r := &reader{Options: options, ctx: ctx}
	capture.Out = &received
	capture.OnNotes = func(notes dart.Notes) {
		file := &sidecar.File{Notes: notes}
		_, _ = file.Snapshot.Write(received.Bytes()) // A checksum cannot fail.
		r.archived = append(r.archived, archivedNotes{name: "the notes", file: file})
	}
	taken, err := p.Capture(ctx, "", capture)
	if err != nil {
		return nil, taken, err
	}
	snapshots, err := r.readAll(&received, string(p.Runtime()), int64(received.Len()))
	return snapshots, taken, err
}

// Calm is how the wait at the end of a round went.
type Calm = target.Calm

// BeginRound and EndRound bracket some work of the program's, so that the next snapshot tells which code has run.
func (p *Program) BeginRound(ctx context.Context) error { return p.target.BeginRound(ctx) }

// EndRound waits a bounded time for transitions and short timers to end.
func (p *Program) EndRound(ctx context.Context) (Calm, error) { return p.target.EndRound(ctx, false) }

// IsConnected reports whether the connection still stands.
func (p *Program) IsConnected(ctx context.Context) bool { return p.target.Reconnect(ctx) }

// Close hangs up.
func (p *Program) Close() {
	_ = p.target.Close() // a snapshot changes nothing that would have to be put back
}
