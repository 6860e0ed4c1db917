package loader

import (
	"bytes"
	"io"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/internal/unpack"
)

// SnapshotKind is what a capture writes: one Dart or V8 snapshot, plain or compressed. An
// archive and the data that DevTools saves can be loaded too, but hold more than that.
var SnapshotKind = atomicfile.Kind{Name: "a heap snapshot", Recognizes: isOneSnapshot}

func isOneSnapshot(contents io.Reader) bool {
	head := atomicfile.Head(contents, sniffSize)
	if compression := unpack.CompressionOf(head); compression != nil {
		unpacked, err := compression.Open(io.MultiReader(bytes.NewReader(head), contents))
		if err != nil {
			return false
		}
		defer func() { _ = unpacked.Close() }()
		head = atomicfile.Head(unpacked, sniffSize)
	}
	return !isTar(head) && (bytes.HasPrefix(head, []byte(dart.Magic)) || v8.Recognizes(asText(head)))
}
