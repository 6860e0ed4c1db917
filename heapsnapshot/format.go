package heapsnapshot

import "fmt"

// MaxUnparsedBytes is the most input that may wait in memory, where a format cannot be read
// as it comes. It is also the longest string that Chrome and Node can make.
const MaxUnparsedBytes = 512 << 20

// DecodeOptions is what every decoder is told about its input.
type DecodeOptions struct {
	// SizeHint is about how many bytes the input has, or 0 if that is unknown.
	// It bounds what is allocated on the strength of the input's own counts.
	SizeHint int64
	// OnCounts, if set, hears the counts that the input states, before the
	// objects are read. An error from it ends the decoding.
	OnCounts func(objects, references int64) error
	// Names, if set, restores the names of a release build.
	Names *Names
	// Sources, if set, finds the files that name the fields of a web build of Dart.
	Sources Sources
}

// Names gives the name in the source for a name in a release build. One of its
// maps is set, and a decoder looks only at those for its runtime.
type Names struct {
	JavaScript, Wasm, Obfuscation map[string]string
	// Build comes with the map of one of Dart's compilers.
	Build *WebBuild
	// Misfit hears why the map cannot be that of the heap, which then keeps its own names.
	Misfit func(reason string)
}

// FormatError says why a file is no valid snapshot.
type FormatError struct {
	// Offset is the position in the uncompressed data.
	Offset int64
	// Cut says that the data ends too early; Problem is then the part being read.
	Cut     bool
	Problem string
}

func (e *FormatError) Error() string {
	if e.Cut {
		return fmt.Sprintf("the snapshot is cut short: it ends at byte %d, in %s (is it still being written?)", e.Offset, e.Problem)
	}
	return fmt.Sprintf("the snapshot is damaged at byte %d: %s", e.Offset, e.Problem)
}
