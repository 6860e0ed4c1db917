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
	// maxStacks is how many isolates of a group are asked for their stacks.
	maxStacks = 16
	// maxFrames is the deepest stack that is read.
	maxFrames = 2000
	// maxHandles keeps getStack from an isolate with a backlog. Its answer describes each
	// unread message in 1.6 KB, and a message with an object in it takes a handle.
	maxHandles = 10_000
)

// handlesMark precedes the number of the VM's persistent handles in a snapshot.
var handlesMark = []byte("\x08\x09api state")

// isolateStack is an isolate, and what it was doing.
type isolateStack struct {
	vmservice.Isolate
	answered bool
	frames   []stackFrame
}

// stackReading asks for the stacks of a group while its snapshot is being written. The VM
// then answers as soon as that is done, as a rule before the program has taken another step.
// Asking earlier would put the debugger's holds into the snapshot.
type stackReading struct {
	client *vmservice.Client
	zones  *zones
	spared *sync.Map
	cancel context.CancelFunc
	// begun is closed when the stacks may be asked for.
	begun   chan struct{}
	isBegun bool
	// tail is the end of the last piece, and isPast says that the mark has been seen.
	tail   []byte
	isPast bool
	// group is complete when done is closed.
	group []isolateStack
	done  chan struct{}
	// listed is closed when the members of the group are known.
	listed chan struct{}
}

// prepareStacks returns as soon as the isolate is ready for the question, or has had its time.
func (d *Describer) prepareStacks(ctx context.Context, isolate vmservice.Isolate) *stackReading {
	s := &stackReading{client: d.client, zones: &d.zones, spared: &d.spared, begun: make(chan struct{}), done: make(chan struct{}), listed: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(ctx)
	ready := make(chan struct{})
	go s.readGroup(ctx, isolate, func() { close(ready) })
	select {
	case <-ready:
	case <-time.After(zoneWait):
	}
	return s
}

func (s *stackReading) readGroup(ctx context.Context, isolate vmservice.Isolate, onReady func()) {
	defer close(s.done)
	var reading sync.WaitGroup
	first := isolateStack{Isolate: isolate}
	reading.Go(func() { s.readStack(ctx, &first, onReady) })
	others := s.othersOf(ctx, isolate)
	close(s.listed)
	for i := range others[:min(len(others), maxStacks-1)] {
		reading.Go(func() { s.readStack(ctx, &others[i], func() {}) })
	}
	reading.Wait()
	s.group = append([]isolateStack{first}, others...)
}

// othersOf lists the isolates that may share a heap with one. Dart 2 does not tell the
// groups, but a name for a port that the snapshot lacks does no harm.
func (s *stackReading) othersOf(ctx context.Context, isolate vmservice.Isolate) (others []isolateStack) {
	running, err := listIsolates(ctx, s.client)
	if err != nil {
		return nil
	}
	for _, other := range running {
		if other.ID != isolate.ID && (other.Group == isolate.Group || other.Group == "") {
			others = append(others, isolateStack{Isolate: other})
		}
	}
	return others
}

func (s *stackReading) readStack(ctx context.Context, stack *isolateStack, onReady func()) {
	// With this policy, variables that hold the same object get the same id. In a borrowed zone
	// they do not, and so stay without a name.
	zone, err := s.zones.open(ctx, stack.Isolate, "ReuseExisting")
	defer zone.release(ctx)
	onReady()
	if err != nil || zone.id == "" {
		return
	}
	// An answer past the limit ends its connection, which must not be the caller's.
	client, err := s.client.Another(ctx)
	if err != nil {
		return
	}
	select {
	case <-s.begun:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		client.Close()
		return
	}
	answers := make(chan *stackAnswer, 1)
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
	case answer := <-answers:
		stack.answered = answer != nil
		// Frames are paired with the snapshot's from the outermost on.
		if answer != nil && !answer.Truncated {
			stack.frames = answer.Frames
		}
	case <-ctx.Done():
	}
}

type stackAnswer struct {
	Frames    []stackFrame `json:"frames"`
	Truncated bool         `json:"truncated"`
	Messages  []struct{}   `json:"messages"`
}

// ask returns nil if there is no answer. An isolate is spared from then on, unless it answers
// without a backlog: messages that are bare numbers take no handles, so only this shows them.
func (s *stackReading) ask(ctx context.Context, client *vmservice.Client, zone idZone) *stackAnswer {
	if _, isSpared := s.spared.LoadOrStore(zone.isolate.ID, true); isSpared {
		return nil
	}
	answer := &stackAnswer{}
	if client.Call(ctx, "getStack", objectParams{Isolate: zone.isolate.ID, Zone: zone.id, Limit: maxFrames}, answer) != nil {
		return nil
	}
	if len(answer.Messages) <= maxHandles {
		s.spared.Delete(zone.isolate.ID)
	}
	return answer
}

// follow looks at the start of the snapshot for the number of handles, and lets the
// questions go if that is small.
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

// finish waits for the answers, for a time, and returns when all zones are released.
func (s *stackReading) finish(wait time.Duration) []isolateStack {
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
	return s.group
}
