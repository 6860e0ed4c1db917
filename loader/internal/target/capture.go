package target

import (
	"errors"
	"io"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
)

// The reasons for which a snapshot is not taken, or not finished, though the program is well.
var (
	// ErrTooLarge says that it went past CaptureOptions.MaxBytes.
	ErrTooLarge = errors.New("the snapshot is larger than the room that is left for it")
	// ErrTooDear says that the program may not have survived it. It ends the sentence that tells why.
	ErrTooDear = errors.New("--force tries anyway")
	// ErrFallen says that less than CaptureOptions.LeastBytes was live.
	ErrFallen = errors.New("the rise was garbage")
	// ErrSpared says that it was not worth its stop.
	ErrSpared = errors.New("the program was spared the snapshot")
)

// CaptureOptions sets up one snapshot. The zero value is fine.
type CaptureOptions struct {
	// MaxBytes limits its size before compression, unless it is 0.
	MaxBytes int64
	// Hurry says that the heap is in a spike, so that little time should go to anything else.
	Hurry bool
	// Progress hears how many bytes have come.
	Progress func(done int64)
	// Out, if set, gets the snapshot, and then no file is written.
	Out io.Writer

	// The next three are for the Dart VM.

	// GC collects the garbage first, as V8 always does.
	GC bool
	// OnData hears each piece of the snapshot, before compression. It must not keep it.
	OnData func(piece []byte)
	// OnNotes gets what goes beside the file.
	OnNotes func(dart.Notes)

	// The rest is for V8, whose snapshots are dear.

	// Force takes it whatever it may cost the program.
	Force bool
	// MaxObjects spares the program a snapshot that may have more, unless it is 0.
	MaxObjects int64
	// LeastBytes is the level below which it is of no use, once the garbage is collected.
	LeastBytes int64
	// OnPause hears what the program was doing, if it was paused in the middle of a call.
	// It reports whether the snapshot is still wanted. It may be nil.
	OnPause func(Pause) bool
	// OnlyPause says that no snapshot is wanted, whatever comes of the pause.
	OnlyPause bool
}

// Capture describes a snapshot that was taken.
type Capture struct {
	// Bytes is its size before compression, and HeapBytes that of the heap in it, with
	// garbage and external memory. Along with ErrFallen, HeapBytes is what was live.
	Bytes, HeapBytes int64
	// Delay is how long the program made it wait. Stopped is at least as long as the program stood still for it.
	Delay, Stopped time.Duration
	// Foreign counts the snapshots of other clients that came meanwhile, and were left out.
	Foreign int
	// NotesFailure is why the notes could not be written beside it. The snapshot works alone.
	NotesFailure error
}
