// Package loader gets from a path to a graph. It goes by content, not by name:
// it undoes gzip and zstd, tells Dart's snapshots from V8's, and reads what
// Flutter DevTools exports.
package loader

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

// Snapshot is one heap out of a file.
type Snapshot struct {
	// Name comes from the file's name or, if it holds several snapshots, from the file.
	Name  string
	Graph *hs.Graph
}

// Options is how a caller follows a load. The zero value is fine.
type Options struct {
	// Progress hears how many bytes of the file are read, from another goroutine.
	// The total is 0 if it is unknown.
	Progress func(done, total int64)
	// Warn hears of trouble ahead, such as too little memory.
	Warn func(message string)
}

// Load reads the snapshots in a file. There is at least one, and only DevTools'
// saved data can have more. They do not depend on the file afterwards.
func Load(ctx context.Context, path string, options Options) ([]Snapshot, error) {
	snapshots, err := load(ctx, path, options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return snapshots, nil
}

func load(ctx context.Context, path string, options Options) ([]Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// Closing is the one way to wake a read that waits on a pipe.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, folderError(path)
	}
	return Read(ctx, file, nameOf(path), info.Size(), options)
}

// Read is Load for a stream. size is its length, or 0 if that is unknown.
func Read(ctx context.Context, r io.Reader, name string, size int64, options Options) ([]Snapshot, error) {
	if options.Progress != nil {
		r = &progressReader{Reader: r, total: size, report: options.Progress}
	}
	snapshots, err := read(ctx, r, name, hs.DecodeOptions{SizeHint: size, OnCounts: options.checkMemory}, 0)
	obfuscated := slices.ContainsFunc(snapshots, func(s Snapshot) bool { return s.Graph.Info().Obfuscated })
	if obfuscated && options.Warn != nil {
		options.Warn(obfuscationWarning)
	}
	return snapshots, err
}

const obfuscationWarning = "this heap is obfuscated, so patterns do not match the names in the source, and the checks for " +
	"timers, stream subscriptions, buffered events, string buffers and Flutter's States and Elements cannot run"

// sniffSize is how much is looked at to tell the format.
const sniffSize = 4096

// maxLayers allows for a file that was compressed again on its way.
const maxLayers = 3

func read(ctx context.Context, r io.Reader, name string, options hs.DecodeOptions, layers int) ([]Snapshot, error) {
	buffered := bufio.NewReaderSize(r, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) && (len(head) == 0 || !errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, err
	}
	var graph *hs.Graph
	switch compression := compressionOf(head); {
	case compression != nil && layers < maxLayers:
		unpacked, err := compression.open(buffered)
		if err != nil {
			return nil, err
		}
		defer unpacked.close()
		if layers == 0 {
			options.SizeHint *= compressionRatio
		}
		return read(ctx, unpacked, name, options, layers+1)
	case len(head) > 0 && bytes.HasPrefix(head, []byte(dart.Magic[:min(len(head), len(dart.Magic))])):
		if graph, err = dart.Decode(ctx, buffered, options); err != nil {
			return nil, explainDamage(head, err)
		}
	case v8.Recognizes(head):
		if graph, err = v8.Decode(ctx, buffered, options); err != nil {
			return nil, err
		}
	case isJSON(head):
		return readDevTools(ctx, buffered, name, options)
	default:
		return nil, foreignError(head)
	}
	return []Snapshot{{Name: name, Graph: graph}}, nil
}

// nameOf is the name of the snapshot in a file: "peak" for "a/peak.heapsnapshot.gz".
func nameOf(path string) string {
	name := filepath.Base(path)
	for _, suffixes := range [][]string{{".gz", ".zst"}, snapshotSuffixes} {
		for _, suffix := range suffixes {
			if stem, ok := strings.CutSuffix(name, suffix); ok && stem != "" {
				name = stem
				break
			}
		}
	}
	return name
}

var snapshotSuffixes = []string{".heapsnapshot", ".data", ".json"}

// LooksLikeSnapshot reports whether a file is named as snapshots usually are.
func LooksLikeSnapshot(path string) bool { return nameOf(path) != filepath.Base(path) }

type progressReader struct {
	io.Reader
	done, total int64
	report      func(done, total int64)
}

func (p *progressReader) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.done += int64(n)
	p.report(p.done, p.total)
	return n, err
}
