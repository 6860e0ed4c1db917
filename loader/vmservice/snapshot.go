package vmservice

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/snapfile"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// Capture streams a snapshot of an isolate's group to a file that only its owner
// can read, compressed if the name ends in .gz or .zst. The name never stands for
// a part of one.
func (c *Client) Capture(ctx context.Context, isolate Isolate, path string, options target.CaptureOptions) (target.Capture, error) {
	t := &transfer{isolate: isolate, options: options}
	err := snapfile.Write(path, options.Out, func(file io.Writer) error {
		t.out = file
		return t.run(ctx, c)
	})
	switch {
	case errors.Is(err, target.ErrClosed):
		err = fmt.Errorf("%w in mid-snapshot, after %s, and no file was written. It has ended, or was killed for lack of memory: "+
			"the VM needs room for the snapshot beside the heap, so take it earlier or give the app more", err, words.Bytes(t.Bytes))
	case errors.Is(err, target.ErrExited):
		err = fmt.Errorf("%w, so its heap is gone; keep it with --pause-isolates-on-exit, or start the program with heapsh watch --out DIR -- dart app.dart", err)
	}
	return t.Capture, err
}

// transfer picks one snapshot out of the chunks that a VM sends to all who listen.
type transfer struct {
	target.Capture
	isolate Isolate
	options target.CaptureOptions
	out     io.Writer

	asked time.Time
	// head is the start of the snapshot, and firstStamp the VM's time for it.
	head       []byte
	firstStamp int64
	// others holds the isolates whose snapshots are passing by.
	others map[string]bool
}

type chunk struct {
	Event
	payload []byte
}

// run opens a connection of its own, so that it receives no snapshots at other times,
// delays no other call, and can be cancelled by closing that connection.
func (t *transfer) run(ctx context.Context, control *Client) error {
	// The reader waits while a chunk is written, so that one buffer serves for all.
	chunks := make(chan chunk)
	written := make(chan struct{})
	done := make(chan struct{})
	if t.options.GC {
		if err := control.do(ctx, "getAllocationProfile", params{Isolate: t.isolate.ID, GC: true}); err != nil {
			return err
		}
	}
	c, err := open(ctx, control.address, control.timeout, func(event Event, payload []byte) {
		select {
		case chunks <- chunk{event, payload}:
			<-written
		case <-done:
		}
	})
	if err != nil {
		return control.explain(ctx, err)
	}
	c.turn = control.turn
	defer c.Close()
	defer close(done)

	subscribed := make(chan error, 1)
	go func() { subscribed <- c.Listen(ctx, "Isolate", "HeapSnapshot") }()
	var requested <-chan frame
	// Listen has its own timeout, so this one starts after it.
	silence := time.NewTimer(c.timeout)
	silence.Stop()
	defer silence.Stop()
	for complete := false; !complete && err == nil; {
		select {
		case err = <-subscribed:
			if err == nil {
				t.asked = time.Now()
				requested = c.send("requestHeapSnapshot", params{Isolate: t.isolate.ID}).Reply
				silence.Reset(c.timeout)
			}
		case f := <-requested:
			err = f.failure("requestHeapSnapshot")
		case next := <-chunks:
			complete, err = t.take(next)
			if len(next.payload) > 0 {
				silence.Reset(c.timeout)
			}
			written <- struct{}{}
		case <-c.conn.Closed():
			err = c.conn.Err()
		case <-silence.C:
			err = c.silent()
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// explain reports that the app is gone, if it is, because that says more than a failure to connect.
func (c *Client) explain(ctx context.Context, err error) error {
	if lost := c.do(ctx, "getVersion", params{}); errors.Is(lost, target.ErrClosed) {
		return lost
	}
	return err
}

// headSize is enough for the header of a snapshot.
const headSize = 1024

// take writes a chunk if it is part of the snapshot that was asked for.
func (t *transfer) take(next chunk) (complete bool, err error) {
	isOurs := next.Isolate.ID == t.isolate.ID
	if next.Kind == "IsolateExit" && isOurs && t.Bytes == 0 {
		return false, target.ErrExited
	} else if next.Kind != "HeapSnapshot" {
		return false, nil
	}
	// One that was under way before the request is someone else's, even of the same isolate.
	starts := !t.asked.IsZero() && bytes.HasPrefix(next.payload, []byte(dart.Magic))
	if passing := t.others[next.Isolate.ID]; passing || !isOurs || t.Bytes == 0 && !starts {
		if t.others == nil {
			t.others = map[string]bool{}
		}
		t.others[next.Isolate.ID] = !next.Last
		if !passing {
			t.Foreign++
		}
		return false, nil
	}
	if t.Bytes == 0 {
		t.Stopped = time.Since(t.asked)
		t.firstStamp = next.Timestamp
	}
	t.head = append(t.head, next.payload[:min(len(next.payload), headSize-len(t.head))]...)
	t.Bytes += int64(len(next.payload))
	if t.options.MaxBytes > 0 && t.Bytes > t.options.MaxBytes {
		return false, target.ErrTooLarge
	}
	if t.options.OnData != nil {
		t.options.OnData(next.payload)
	}
	if _, err := t.out.Write(next.payload); err != nil {
		return false, err
	}
	if t.options.Progress != nil {
		t.options.Progress(t.Bytes)
	}
	if next.Last {
		// The VM stamps each chunk as it is made, so a slow network or disk does not count.
		waited := time.Since(t.asked)
		making := min(max(0, next.Timestamp-t.firstStamp), waited.Milliseconds()+1)
		t.Stopped = min(waited, t.Stopped+time.Duration(making)*time.Millisecond)
		t.HeapBytes = heapBytes(t.head)
	}
	return next.Last, nil
}

// heapBytes reads the used and the external size from the header of a snapshot, or is 0.
func heapBytes(head []byte) int64 {
	r := bytes.NewReader(head[min(len(head), len(dart.Magic)):])
	number := func() int64 {
		n, err := binary.ReadUvarint(r)
		if err != nil || n >= 1<<56 {
			return 0
		}
		return int64(n)
	}
	number()                                // flags
	_, _ = r.Seek(number(), io.SeekCurrent) // the isolate's name
	used := number()
	number() // the capacity
	external := number()
	return used + external
}
