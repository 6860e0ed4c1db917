package watch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/heapsh/heapsh/loader/internal/attach"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// Options says what to watch, and how.
type Options struct {
	// URL is that of a Dart VM's service or of V8's inspector, as a user pastes it.
	// Command stands in for it.
	URL string
	// Command is a dart, node or flutter command to start. It ends with the watch, at the latest.
	Command []string
	// Stdin is the command's input, and Output hears each line that it prints,
	// from another goroutine. Both may be nil.
	Stdin  *os.File
	Output func(line string)
	// Isolate is a name or number, whose heap is then the only one watched. Target is a
	// part of the title or URL of one of an inspector's targets.
	Isolate, Target string
	// Choose asks the user which of several apps or isolates is meant. It may be nil.
	Choose target.Choose
	// MayPause allows pausing V8, in a program that the watch did not start.
	MayPause bool
	// Force takes a snapshot of V8 even if the program may not survive it.
	Force bool

	// Trace has patterns for the classes whose allocations a Dart VM is to record.
	// FindClasses tells which those are, from the file of the first snapshot.
	Trace       []string
	FindClasses func(ctx context.Context, snapshot string) ([]Class, error)
	// SourceMap is the file that leads from compiled JavaScript to its sources, if any.
	SourceMap string
	// Packages names the program's own packages. If there are none, they are guessed.
	Packages []string

	Folder string
	// Replace allows deleting an earlier watch in Folder.
	Replace bool
	// Spike is the rise that calls for a snapshot, or 0 for a default that suits the heap.
	Spike int64
	// Duration ends the watch, unless it is 0.
	Duration time.Duration
	// Timeout is how long the program may be silent, or 0 for the default.
	Timeout time.Duration
	// MaxRequested is how many snapshots the user and the program may ask for, and
	// MaxDisk the bytes of all snapshots. A negative one is no limit.
	MaxRequested int
	MaxDisk      int64

	// Requests is what the user asks for meanwhile. It may be nil.
	Requests <-chan Request
	// OnEvent hears each event once the timeline has it. An error ends the watch.
	OnEvent func(Event, *Timeline) error
	// OnProgress hears of the snapshot that is being taken, from another goroutine.
	// The name is "" when it is over. It may be nil.
	OnProgress func(name string, bytes int64)

	inRounds bool
}

// Class is one of the program's, as a snapshot names it.
type Class = target.Class

// Request is something that the user asks of a running watch.
type Request uint8

// The requests. Quit and Interrupt end the watch after a last snapshot.
const (
	TakeSnapshot Request = iota
	AddMark
	Quit
	Interrupt
	// HotReload is for the flutter run that the watch started.
	HotReload
)

// Run watches a program until it ends, the time is over or the user has had
// enough. The end of ctx stops it at once, without a last snapshot.
//
// Once the watch has begun there is a timeline, also along with an error, and
// every snapshot that it lists is complete.
func Run(ctx context.Context, options Options) (*Timeline, error) {
	options.Timeout = cmp.Or(options.Timeout, target.DefaultTimeout)
	if err := checkFolder(options.Folder, options.Replace); err != nil {
		return nil, err
	}
	r := newRecorder(options)
	defer r.stopPrograms()
	live, err := r.connect(ctx)
	if err == nil {
		err = r.run(ctx, live)
	}
	if r.folder != nil {
		return r.timeline, err
	}
	return nil, r.explainEarlyEnd(ctx, err)
}

// connect starts the program first, if there is a command.
func (r *recorder) connect(ctx context.Context) (target.Target, error) {
	options := r.options
	if len(options.Command) > 0 {
		launch, err := attach.NewLaunch(options.Command, options.Timeout)
		if err != nil {
			return nil, err
		}
		started, err := startProgram(ctx, options, launch)
		if err != nil {
			return nil, err
		}
		options.URL = started.url
		if launch.IsTool() {
			r.tool = started
		} else {
			r.program = started
		}
	}
	return attach.To(ctx, options.URL, target.Options{
		Isolate: options.Isolate, Tab: options.Target, Timeout: options.Timeout, Started: r.program != nil, InRounds: options.inRounds,
		Choose: options.Choose, MayPause: options.MayPause, SourceMap: options.SourceMap, Warn: r.warnLater,
	})
}

// explainEarlyEnd blames a program that was started and has ended, since that says more than a failure to connect.
func (r *recorder) explainEarlyEnd(ctx context.Context, err error) error {
	if r.program != nil && ctx.Err() == nil && r.program.awaitExit() && !errors.Is(err, errCannotTrace) {
		return r.program.endedEarly()
	}
	return err
}

func (r *recorder) stopPrograms() {
	if started := cmp.Or(r.program, r.tool); started != nil {
		started.stop()
	}
}
