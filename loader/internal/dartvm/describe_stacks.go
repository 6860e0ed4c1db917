package dartvm

import (
	"bytes"
	"context"
	"encoding/binary"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// maxFrames is the deepest stack that is read.
	maxFrames = 2000
	// maxHandles keeps getStack from an isolate with a backlog. Its answer describes each
	// unread message in 1.6 KB, and a message with an object in it takes a handle.
	maxHandles = 10_000
)

// handlesMark precedes the number of the VM's persistent handles in a snapshot.
var handlesMark = []byte("\x08\x09api state")

// groupStack is what an isolate was doing, and who shares its heap.
type groupStack struct {
	frames []stackFrame
	others []vmservice.Isolate
}

// stackReading asks for the stack of an isolate while its snapshot is being written. The VM
// then answers as soon as that is done, as a rule before the program has taken another step.
// Asking earlier would put the debugger's holds into the snapshot.
//
// Only an isolate that is alone in its group is asked. The VM runs Dart code to describe
// unread messages, with their queue locked. If that code must wait for the group to stop, as
// it does to be compiled, while another isolate sends a message, the program hangs for good.
type stackReading struct {
	client *vmservice.Client
	zones  *zones
	spared *sync.Map
	cancel context.CancelFunc
	// begun is closed when the stack may be asked for.
	begun   chan struct{}
	isBegun bool
	// tail is the end of the last piece, and isPast says that the mark has been seen.
	tail   []byte
	isPast bool
	// stack is complete when done is closed.
	stack groupStack
	done  chan struct{}
	// listed is closed when the members of the group are known.
	listed chan struct{}
}

// prepareStack returns as soon as the isolate is ready for the question, or has had its time.
func (d *Describer) prepareStack(ctx context.Context, isolate vmservice.Isolate) *stackReading {
	s := &stackReading{client: d.client, zones: &d.zones, spared: &d.spared, begun: make(chan struct{}), done: make(chan struct{}), listed: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(ctx)
	ready := make(chan struct{})
	go s.read(ctx, isolate, func() { close(ready) })
	select {
	case <-ready:
	case <-time.After(zoneWait):
	}
	return s
}

func (s *stackReading) read(ctx context.Context, isolate vmservice.Isolate, onReady func()) {
	defer close(s.done)
	others, err := othersOf(ctx, s.client, isolate)
	s.stack.others = others
	close(s.listed)
	if err != nil || len(others) > 0 {
		onReady()
		return
	}
	// With this policy, variables that hold the same object get the same id. In a borrowed zone
	// they do not, and so stay without a name.
	zone, err := s.zones.open(ctx, isolate, "ReuseExisting")
	defer zone.release(ctx)
	onReady()
	if err == nil && zone.id != "" {
		s.stack.frames = s.awaitFrames(ctx, zone)
	}
}

// othersOf lists the isolates that may share a heap with one. Dart 2 does not tell the
// groups, but a name for a port that the snapshot lacks does no harm.
func othersOf(ctx context.Context, client *vmservice.Client, isolate vmservice.Isolate) (others []vmservice.Isolate, _ error) {
	running, err := listIsolates(ctx, client)
	for _, other := range running {
		if other.ID != isolate.ID && (other.Group == isolate.Group || other.Group == "") {
			others = append(others, other)
		}
	}
	return others, err
}

// awaitFrames asks once the snapshot has begun, and returns nil if no whole stack comes in time.
func (s *stackReading) awaitFrames(ctx context.Context, zone idZone) []stackFrame {
	// An answer past the limit ends its connection, which must not be the caller's.
	client, err := s.client.Another(ctx)
	if err != nil {
		return nil
	}
	select {
	case <-s.begun:
	case <-ctx.Done():
	}
	// The program may have started a worker since the group was listed.
	if others, err := othersOf(ctx, client, zone.isolate); err != nil || len(others) > 0 || ctx.Err() != nil {
		client.Close()
		return nil
	}
	answers := make(chan []stackFrame, 1)
	// A late answer is of no use to this snapshot, but it tells whether to ask again.
	go func() {
		defer client.Close()
		answers <- s.ask(context.WithoutCancel(ctx), client, zone)
		// A borrowed zone stays open, so a late answer has filled it again.
		if ctx.Err() != nil && zone.id == defaultZone {
			zone.release(ctx)
		}
	}()
	select {
	case frames := <-answers:
		return frames
	case <-ctx.Done():
		return nil
	}
}

// ask returns the frames, if it gets them all. An isolate is spared from then on, unless it answers
// without a backlog: messages that are bare numbers take no handles, so only this shows them.
func (s *stackReading) ask(ctx context.Context, client *vmservice.Client, zone idZone) []stackFrame {
	if _, isSpared := s.spared.LoadOrStore(zone.isolate.ID, true); isSpared {
		return nil
	}
	var answer struct {
		Frames    []stackFrame `json:"frames"`
		Truncated bool         `json:"truncated"`
		Messages  []struct{}   `json:"messages"`
	}
	if client.Call(ctx, "getStack", objectParams{Isolate: zone.isolate.ID, Zone: zone.id, Limit: maxFrames}, &answer) != nil {
		return nil
	}
	if len(answer.Messages) <= maxHandles {
		s.spared.Delete(zone.isolate.ID)
	}
	// Frames are paired with the snapshot's from the outermost on.
	if answer.Truncated {
		return nil
	}
	return answer.Frames
}

// follow looks at the start of the snapshot for the number of handles, and lets the
// question go if that is small.
func (s *stackReading) follow(piece []byte) {
	if s.isPast {
		return
	}
	data := append(s.tail, piece...) //nolint:gocritic // The tail is replaced below.
	_, after, _ := bytes.Cut(data, handlesMark)
	handles, size := binary.Uvarint(after)
	if size == 0 {
		s.tail = bytes.Clone(data[max(0, len(data)-len(handlesMark)-binary.MaxVarintLen64):])
		return
	}
	s.isPast = true
	if handles <= maxHandles {
		s.isBegun = true
		close(s.begun)
	}
}

// finish waits for the answer, for a time, and returns when the zone is released.
func (s *stackReading) finish(wait time.Duration) groupStack {
	awaited := s.listed
	if s.isBegun {
		awaited = s.done
	}
	select {
	case <-awaited:
	case <-time.After(wait):
	}
	s.cancel()
	<-s.done
	return s.stack
}
