package dartvm

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// zoneWait is how long a snapshot is held back, so that the question for the stack
	// can follow it at once. A VM on the same machine takes a millisecond or two.
	zoneWait = 100 * time.Millisecond
	// stackWait and linesWait bound the time after a snapshot. An isolate that is blocked
	// in native code answers nothing, and a large program has too many classes.
	stackWait = time.Second
	linesWait = 2 * time.Second
	// hurriedWait is for the lines in the middle of a spike. Most are known by then.
	hurriedWait = 300 * time.Millisecond
)

// Describer takes snapshots, and writes beside each what only the live VM knows.
// It is safe for concurrent use.
type Describer struct {
	client *vmservice.Client
	zones  zones
	files  sourceFiles
	// spared has the ids of the isolates that must not be asked for their stacks now.
	spared sync.Map

	// mu guards the caches. tokenLines is by the id of a script.
	mu         sync.Mutex
	libraries  map[libraryKey]*libraryLines
	tokenLines map[string]map[int]int
}

// NewDescriber returns a Describer for all snapshots of one connection.
func NewDescriber(client *vmservice.Client) *Describer {
	return &Describer{client: client, zones: zones{client: client}, libraries: map[libraryKey]*libraryLines{}, tokenLines: map[string]map[int]int{}}
}

// Capture is vmservice.Client.Capture with a side file. traces may be nil, and is
// called after the snapshot. What cannot be described is left out, and is no error.
func (d *Describer) Capture(ctx context.Context, isolate vmservice.Isolate, path string, options target.CaptureOptions, traces func() *sidecar.Traces) (target.Capture, error) {
	// A device or a pipe has nothing beside it.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return d.client.Capture(ctx, isolate, path, options)
	}
	reading := d.prepareStack(ctx, isolate)
	var sum sidecar.Checksum
	onData := options.OnData
	options.OnData = func(piece []byte) {
		reading.follow(piece)
		_, _ = sum.Write(piece)
		if onData != nil {
			onData(piece)
		}
	}
	taken, err := d.client.Capture(ctx, isolate, path, options)
	if err != nil {
		reading.finish(0)
		return taken, err
	}
	stack := reading.finish(stackWait)

	var notes dart.Notes
	// The VM's buffer of allocations is being overwritten, while the lines stay.
	if traces != nil {
		if traced := traces(); traced != nil {
			traced.AddTo(&notes)
		}
	}
	wait := linesWait
	if options.Hurry {
		wait = hurriedWait
	}
	describing, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	d.describe(describing, isolate, stack, &notes)
	// The header has the name of an isolate that is alone.
	if len(notes.Isolates) == 1 && len(notes.Isolates[0].Stack)+len(notes.Scripts)+len(notes.Traced) == 0 {
		return taken, nil
	}
	if options.OnNotes != nil {
		options.OnNotes(notes)
	}
	if options.Out != nil {
		return taken, nil
	}
	// The snapshot is complete and works alone, so a full disk must not fail it now.
	if err := sidecar.Write(path, sum, notes); err != nil {
		taken.NotesFailure = fmt.Errorf("the snapshot is complete, but will lack lines and the names of locals: %w", err)
	}
	return taken, nil
}

// describe adds the isolates and the lines.
func (d *Describer) describe(ctx context.Context, isolate vmservice.Isolate, stack groupStack, notes *dart.Notes) {
	for _, member := range append([]vmservice.Isolate{isolate}, stack.others...) {
		notes.Isolates = append(notes.Isolates, dart.NotedIsolate{Port: member.Number, Name: vmservice.Hide(member.Name)})
	}
	notes.Isolates[0].Stack = d.noteStack(ctx, isolate, stack.frames)
	notes.Scripts = d.noteScripts(ctx, isolate)
}
