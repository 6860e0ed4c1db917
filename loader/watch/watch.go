package watch

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

// Options says what to watch, and how.
type Options struct {
	// Address is the VM's, unless Command is set.
	Address vmservice.Address
	// Command is a dart command to start. It ends with the watch, at the latest.
	Command []string
	// Stdin is the command's input, and Output hears each line that it prints,
	// from another goroutine. Both may be nil.
	Stdin  *os.File
	Output func(line string)
	// Isolate is a name or number, or "" for the main one.
	Isolate string

	Folder string
	// Replace allows deleting an earlier watch in Folder.
	Replace bool
	// Spike is the rise that calls for a snapshot, or 0 for a default that suits the heap.
	Spike int64
	// Duration ends the watch, unless it is 0.
	Duration time.Duration
	// Timeout is how long the VM may be silent, or 0 for the default.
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
}

// Request is something that the user asks of a running watch.
type Request uint8

// The requests. Quit and Interrupt end the watch after a last snapshot.
const (
	TakeSnapshot Request = iota
	AddMark
	Quit
	Interrupt
)

// Run watches a program until it ends, the time is over or the user has had
// enough. The end of ctx stops it at once, without a last snapshot.
//
// Once the watch has begun there is a timeline, also along with an error, and
// every snapshot that it lists is complete.
func Run(ctx context.Context, options Options) (*Timeline, error) {
	options.Timeout = cmp.Or(options.Timeout, vmservice.DefaultTimeout)
	if err := checkFolder(options.Folder, options.Replace); err != nil {
		return nil, err
	}
	r := &recorder{options: options, timeline: newTimeline(), warned: map[string]bool{}}
	address := options.Address
	var err error
	if len(options.Command) > 0 {
		if r.program, err = startProgram(ctx, options); err != nil {
			return nil, err
		}
		defer r.program.stop()
		address = r.program.address
	}
	var first Sample
	r.vm, err = openConnection(ctx, address, options)
	if err == nil {
		defer r.vm.close()
		first, err = r.vm.sample(ctx)
	}
	if err != nil {
		if r.program != nil && ctx.Err() == nil && r.program.awaitExit() {
			err = r.program.endedEarly()
		}
		return nil, err
	}
	if r.folder, err = openFolder(options.Folder); err != nil {
		return nil, err
	}
	defer r.folder.close()
	return r.timeline, r.record(ctx, first)
}
