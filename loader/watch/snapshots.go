package watch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// candidateFile holds a new peak until it is known to be the highest.
const candidateFile = ".heapsh-peak.partial"

// attempt is how the taking of a snapshot went.
type attempt struct {
	vmservice.Capture
	name   string
	millis int64
	err    error
}

// request queues a snapshot that the user or the program asked for.
func (r *recorder) request(wantedName string) {
	switch limit := r.options.MaxRequested; {
	case r.ending != "" || r.gone:
		r.warn("a snapshot was asked for too late, when the watch was ending")
	case limit >= 0 && r.requested >= limit:
		r.warn(fmt.Sprintf("more than %s asked for, so further ones are not taken; raise --max-snapshots", words.Count(int64(limit), "snapshot")))
	default:
		r.requested++
		r.queue = append(r.queue, r.folder.claim(wantedName))
	}
}

// room is how many bytes the next snapshot may have. Those on request get half of
// the disk at most, so that they do not crowd out the peak.
func (r *recorder) room(name string) int64 {
	if r.options.MaxDisk < 0 {
		return math.MaxInt64
	}
	all := r.options.MaxDisk
	requested := r.options.MaxDisk / 2
	for _, shot := range r.timeline.Snapshots {
		if shot.File == "" {
			continue
		}
		all -= shot.FileBytes
		if !slices.Contains(ownNames, shot.Name) {
			requested -= shot.FileBytes
		}
	}
	if slices.Contains(ownNames, name) {
		return all
	}
	return min(all, requested)
}

// stallTimeout is how long a snapshot may send nothing, to judge by the earlier ones.
func (r *recorder) stallTimeout() time.Duration {
	var longest int64
	for _, shot := range r.timeline.Snapshots {
		longest = max(longest, shot.StoppedMillis)
	}
	return 3 * (time.Second + time.Duration(longest)*time.Millisecond)
}

// beginSnapshot starts on the first snapshot of the queue.
func (r *recorder) beginSnapshot(ctx context.Context) {
	name := r.queue[0]
	if r.ending != "" && name == After && r.peakAtEnd(ctx) {
		name = Peak
	} else {
		r.queue = r.queue[1:]
	}
	path := r.folder.file(name + snapshotSuffix)
	room := r.room(name)
	if name == Peak {
		path = r.folder.file(candidateFile)
	}
	progress := func(name string, bytes int64) {
		if r.options.OnProgress != nil {
			r.options.OnProgress(name, bytes)
		}
	}
	ctx, r.cancelSnapshot = context.WithCancel(ctx)
	outcome := attempt{name: name, millis: r.now().Milliseconds(), err: vmservice.ErrTooLarge}
	taken := make(chan attempt, 1)
	r.taken = taken
	go func() {
		if room > 0 {
			progress(name, 0)
			outcome.Capture, outcome.err = r.vm.client.Load().Capture(ctx, r.vm.isolate, path, vmservice.CaptureOptions{
				MaxBytes: room, Progress: func(done int64) {
					r.advanced.Store(true)
					progress(name, done)
				},
			})
			progress("", 0)
		}
		taken <- outcome
	}()
}

// peakAtEnd looks once more, because a program can spike and end between two polls.
func (r *recorder) peakAtEnd(ctx context.Context) bool {
	memory, err := r.vm.client.Load().Memory(ctx, r.vm.isolate)
	if err != nil {
		return false
	}
	r.observe(ctx, reading{Sample: sampleOf(memory, r.latest.RSS)})
	return r.trigger.peakDue(r.latest.Level())
}

// endSnapshot records the snapshot that has just been taken, or why it was not.
func (r *recorder) endSnapshot(ctx context.Context, outcome attempt) {
	r.cancelSnapshot()
	r.taken = nil
	if outcome.Foreign > 0 {
		r.warn("another client, such as DevTools, took a snapshot at the same time; that one was left out, but it stopped the app too")
	}
	switch err := outcome.err; {
	case err == nil:
		r.store(outcome)
	case errors.Is(err, context.Canceled):
	case errors.Is(err, vmservice.ErrTooLarge):
		r.warn(fmt.Sprintf("the snapshot %s was given up: it does not fit within the %s for all snapshots; raise --max-disk", outcome.name, words.Bytes(r.options.MaxDisk)))
	case errors.Is(err, vmservice.ErrExited):
		r.gone = true
		r.vm.noteExit()
	case errors.Is(err, vmservice.ErrClosed) && r.endedWell():
		r.gone = true
		r.warn("the program ended while the snapshot " + outcome.name + " was on its way")
	case errors.Is(err, vmservice.ErrClosed) && !r.warned[reconnected] && r.vm.isReachable(ctx):
		r.warn(reconnected)
		r.queue = slices.Insert(r.queue, 0, outcome.name)
		return
	case r.fault == nil:
		r.gone = errors.Is(err, vmservice.ErrClosed)
		r.fault = fmt.Errorf("snapshot %s: %w", outcome.name, err)
	}
	if outcome.name == Before && r.program != nil && r.fault == nil && !r.gone && ctx.Err() == nil {
		// The program can end before the reply is out.
		err := r.vm.client.Load().Resume(ctx, r.vm.isolate)
		r.gone = errors.Is(err, vmservice.ErrClosed)
		if !r.gone && ctx.Err() == nil {
			r.fault = err
		}
	}
}

const reconnected = "the connection broke in mid-snapshot, as it does when a debugger attaches, so the snapshot is taken again"

// store moves a complete snapshot to its file, and adds it to the timeline.
func (r *recorder) store(outcome attempt) {
	snapshot := &Snapshot{
		Name: outcome.name, File: outcome.name + snapshotSuffix, FileBytes: outcome.Bytes,
		HeapBytes: outcome.HeapBytes, StoppedMillis: outcome.Stopped.Milliseconds(),
	}
	if outcome.name == Peak {
		candidate := r.folder.file(candidateFile)
		path := r.folder.file(snapshot.File)
		defer func() { _ = os.Remove(candidate) }() // it is gone if all went well
		var err error
		if earlier := r.timeline.Kept(Peak); earlier != nil && earlier.HeapBytes > snapshot.HeapBytes {
			// A collection came between the poll and the snapshot.
			snapshot.File = ""
		} else if earlier != nil {
			snapshot.PreviousFile = Climb + snapshotSuffix
			err = os.Rename(path, r.folder.file(snapshot.PreviousFile))
		}
		if err == nil && snapshot.File != "" {
			err = os.Rename(candidate, path)
		}
		if err != nil {
			r.fault = cannotWrite(path, err)
			return
		}
	}
	r.emit(Event{Kind: KindSnapshot, Millis: outcome.millis, Snapshot: snapshot})
}
