package watch

// This file records in rounds. The recorder's timeline and folder are those of a watch, but the
// only snapshots are those that end a round, and nothing is profiled.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Hunt is a recording in rounds. Its methods are for one goroutine, and End must come last.
type Hunt struct {
	recorder    *recorder
	readings    <-chan reading
	stopPolling func()
	// isPosted says that the program has posted the end of the round that is under way.
	isPosted bool
	// endedByPost says that such a post has ended the last wait.
	endedByPost bool
	// hasCommand says that only the end of a command ends a round.
	hasCommand    bool
	hasMadeFolder bool
}

// Round is how one ended.
type Round struct {
	Snapshot
	// Path is that of the snapshot's file.
	Path string
	target.Calm
}

// BeginHunt connects to a program, or starts it, and begins the first round. Without
// a Folder in the options, it makes one of a new name in the working folder.
func BeginHunt(ctx context.Context, options Options) (*Hunt, error) {
	options.Timeout = cmp.Or(options.Timeout, target.DefaultTimeout)
	options.inRounds = true
	if options.Folder != "" {
		if err := checkFolder(options.Folder, options.Replace, FindingsFile); err != nil {
			return nil, err
		}
	}
	h := &Hunt{recorder: newRecorder(options)}
	r := h.recorder
	live, err := r.connect(ctx)
	if err == nil {
		if err = h.begin(ctx, live); err != nil {
			_ = live.Close() // Nothing has been changed that would have to be put back.
		}
	}
	if err != nil {
		err = r.explainEarlyEnd(ctx, err)
		r.stopPrograms()
		return nil, err
	}
	h.readings, h.stopPolling = startPolling(context.WithoutCancel(ctx), live)
	return h, nil
}

func (h *Hunt) begin(ctx context.Context, live target.Target) (err error) {
	r := h.recorder
	r.target = live
	if r.signals, err = live.Follow(ctx); err != nil {
		return err
	}
	first, err := live.Sample(ctx)
	if err != nil {
		return err
	}
	if err := live.BeginRound(ctx); err != nil {
		return err
	}
	if r.options.Folder == "" {
		if r.options.Folder, err = makeFreshFolder(); err != nil {
			return err
		}
		h.hasMadeFolder = true
	}
	if r.folder, err = openFolder(r.options.Folder); err != nil {
		return err
	}
	r.beginTimeline(first)
	r.afterFirst(ctx, attempt{})
	return nil
}

// Folder is where the hunt writes.
func (h *Hunt) Folder() string { return h.recorder.options.Folder }

// Timeline goes on changing until End.
func (h *Hunt) Timeline() *Timeline { return h.recorder.timeline }

// CanPost reports whether the program has a way to say that a round has ended.
func (h *Hunt) CanPost() bool { return h.recorder.target.Runtime() == target.Dart }

// Press passes a key on to the tool that runs the app, and reports whether there is one.
func (h *Hunt) Press(key byte) bool { return h.recorder.tool.press(key) }

// Signal is what ends a wait.
type Signal uint8

// The signals.
const (
	nothing Signal = iota
	// Over says that the hunt cannot go on.
	Over
	Line
	NoMoreLines
	// Posted says that the program has ended the round.
	Posted
)

// Await records until a line comes, or the program posts that a round has ended.
func (h *Hunt) Await(ctx context.Context, lines <-chan string) (line string, _ Signal) {
	for h.goesOn(ctx) {
		if h.endedByPost = h.isPosted; h.isPosted {
			h.isPosted = false
			return "", Posted
		}
		if line, signal := h.recordNext(ctx, lines, nil); signal != nothing {
			return line, signal
		}
	}
	return "", Over
}

// recordUntil asks isDone after all that happens, and at the latest when wake is closed. It is false if the hunt cannot go on.
func (h *Hunt) recordUntil(ctx context.Context, wake <-chan struct{}, isDone func() bool) bool {
	for h.goesOn(ctx) {
		if isDone() {
			return true
		}
		h.recordNext(ctx, nil, wake)
	}
	return false
}

func (h *Hunt) goesOn(ctx context.Context) bool {
	r := h.recorder
	return r.fault == nil && !r.gone && ctx.Err() == nil && (!r.atExit || h.isPosted)
}

// recordNext waits for one thing to happen.
func (h *Hunt) recordNext(ctx context.Context, lines <-chan string, wake <-chan struct{}) (string, Signal) {
	r := h.recorder
	select {
	case line, isOpen := <-lines:
		if !isOpen {
			return "", NoMoreLines
		}
		return line, Line
	case next := <-h.readings:
		// One that was asked for before the last snapshot is old, and may have timed out behind that.
		if next.asked.After(r.released) && r.isSound(ctx, next) {
			r.noteSample(next)
		}
	case post := <-r.signals.Posts:
		h.onPost(post)
	case message := <-r.warnings:
		r.warn(message)
	case <-r.signals.AtEnd.Raised:
		// What it posted last came first, but waits in another queue.
		h.takePosts()
		r.atExit = true
	case <-r.signals.Exited.Raised:
		r.gone = true
	case <-wake:
	case <-ctx.Done():
	}
	return "", nothing
}

func (h *Hunt) takePosts() {
	for len(h.recorder.signals.Posts) > 0 {
		h.onPost(<-h.recorder.signals.Posts)
	}
}

func (h *Hunt) onPost(post target.Post) {
	switch post.Kind {
	case target.RoundEnd:
		h.isPosted = !h.hasCommand
	case target.Snapshot:
		h.recorder.warn("the program posted heapsh.snapshot, which is for watch; a hunt takes its snapshots on heapsh.round")
	default:
		h.recorder.onPost(post)
	}
}

// awaitStart waits until the heap of a program that was just started stands still, as it does when
// a server has come to listen. It is false if the hunt cannot go on.
func (h *Hunt) awaitStart(ctx context.Context) bool {
	const longest, still, noise = 5 * time.Second, 300 * time.Millisecond, 128 << 10
	r := h.recorder
	began := time.Now()
	moved, level := began, r.latest.Level()
	return h.recordUntil(ctx, nil, func() bool {
		if distance(r.latest.Level(), level) > noise {
			moved = time.Now()
			level = r.latest.Level()
		}
		return time.Since(moved) > still || time.Since(began) > longest
	})
}

// EndRound waits for calm, collects the garbage and takes a snapshot, under a name like the
// one wanted. Unless it is the last, the next round then begins. It is false if the hunt cannot go on.
func (h *Hunt) EndRound(ctx context.Context, wantedName string, isLast bool) (Round, bool) {
	r := h.recorder
	r.mark(wantedName)
	name := r.folder.claim(wantedName)
	round, err := h.capture(ctx, name)
	if errors.Is(err, target.ErrClosed) && r.target.Reconnect(ctx) {
		r.warn(reconnected)
		round, err = h.capture(ctx, name)
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return round, false
	case errors.Is(err, target.ErrExited):
		r.signals.Exited.Raise()
		r.gone = true
		return round, false
	case errors.Is(err, target.ErrClosed):
		r.warn("the app went away while the snapshot " + name + " was on its way")
		r.gone = true
		return round, false
	default:
		r.fault = fmt.Errorf("snapshot %s: %w", name, err)
		return round, false
	}
	r.released = time.Now()
	r.emit(Event{Kind: KindSnapshot, Millis: r.now().Milliseconds(), Snapshot: &round.Snapshot})
	h.takePosts()
	if h.isPosted && !isLast {
		r.warn("the program posted heapsh.round again before the snapshot was taken, so two rounds count as one; let it wait longer after each")
	}
	h.isPosted = false
	if !isLast && !r.atExit {
		_ = r.target.BeginRound(ctx) // If the program is in trouble, the next reading reports it.
	}
	return round, true
}

func (h *Hunt) capture(ctx context.Context, name string) (round Round, err error) {
	r := h.recorder
	if round.Calm, err = r.target.EndRound(ctx, h.endedByPost); err != nil {
		return round, err
	}
	round.Path = r.folder.file(name + snapshotSuffix)
	options := target.CaptureOptions{GC: true, Force: r.options.Force}
	if r.options.OnProgress != nil {
		options.Progress = func(done int64) { r.options.OnProgress(name, done) }
	}
	taken, err := r.target.Capture(ctx, r.target.Main(), round.Path, options)
	r.warnOfCapture(taken)
	round.Snapshot = Snapshot{
		Name: name, File: name + snapshotSuffix, FileBytes: taken.Bytes, HeapBytes: inRange(taken.HeapBytes), StoppedMillis: taken.Stopped.Milliseconds(),
	}
	return round, err
}

// Fail ends the hunt for a reason of the caller's.
func (h *Hunt) Fail(err error) { h.recorder.fault = cmp.Or(h.recorder.fault, err) }

// End hangs up, and stops a program that the hunt started. The ending counts unless the program has
// brought about another. Every snapshot that the timeline lists is complete, also along with an error.
func (h *Hunt) End(ctx context.Context, ending Ending, message string) error {
	r := h.recorder
	h.stopPolling()
	r.atExit = r.signals.AtEnd.IsRaised()
	if r.atExit && ending != EndedByRounds {
		r.finish(EndedByExit, "The program reached its end.")
	} else if !r.gone {
		r.finish(ending, message)
	}
	r.conclude(context.WithoutCancel(ctx))
	_ = r.target.Close() // conclude has told of a failure
	r.stopPrograms()
	r.folder.close()
	// A hunt that was given up at once should not use up a name.
	if h.hasMadeFolder && len(r.timeline.Snapshots) == 0 && os.Remove(r.folder.file(TimelineFile)) == nil {
		_ = os.Remove(r.folder.path) // It stays if anything else is in it.
	}
	return r.fault
}
