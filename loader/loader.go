// Package loader gets from a path to a graph. It goes by content, not by name:
// it undoes gzip and zstd, looks into zip and tar archives, tells Dart's snapshots
// from V8's, and reads what Flutter DevTools exports.
package loader

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/unpack"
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
	// Force reads a snapshot, and lets analyses of it start, even if they clearly cannot fit into memory.
	Force bool
	// Names, if set, restores the names of a release build. Warn hears if it does not fit.
	Names *Names
	// Sources, if set, finds the files by which the fields of a web build of Dart get their names.
	Sources hs.Sources
	// Rules, if set, is what the analyses of the snapshots go by, in place of the built-in ones.
	Rules *rules.Set
}

// Load reads the snapshots in a file. There is at least one, and only archives and
// DevTools' saved data can have more. They do not depend on the file afterwards.
// The notes that a capture wrote beside the file are read too.
func Load(ctx context.Context, path string, options Options) ([]Snapshot, error) {
	snapshots, err := load(ctx, path, options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, words.InFile(path, err)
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
	r := &reader{Options: options, ctx: ctx, beside: sidecar.Find(path)}
	return r.readAll(file, nameOf(path), info.Size())
}

// Read is Load for a stream. size is its length, or 0 if that is unknown. It finds
// notes only inside an archive.
func Read(ctx context.Context, r io.Reader, name string, size int64, options Options) ([]Snapshot, error) {
	return (&reader{Options: options, ctx: ctx}).readAll(r, name, size)
}

func (r *reader) readAll(stream io.Reader, name string, size int64) ([]Snapshot, error) {
	options := r.Options
	in := input{Reader: stream, name: name, size: size, exact: size > 0}
	if random, ok := stream.(io.ReaderAt); ok && size > 0 {
		in.random = random
	}
	if options.Progress != nil {
		progress := &progressReader{Reader: stream, random: in.random, total: size, report: options.Progress}
		in.Reader = progress
		if in.random != nil {
			in.random = progress
		}
	}
	snapshots, err := r.read(in)
	if err == nil {
		r.addNotes()
	}
	for _, snapshot := range snapshots {
		options.guardMemory(snapshot.Graph)
		rules.Use(snapshot.Graph, options.Rules)
		r.checkNames(snapshot.Graph)
	}
	obfuscated := slices.ContainsFunc(snapshots, func(s Snapshot) bool { return s.Graph.Info().Obfuscated })
	if obfuscated && !r.namesMisfit {
		r.warn(obfuscationWarning)
	}
	return snapshots, err
}

// sniffSize is how much is looked at to tell the format.
const sniffSize = 4096

// maxLayers allows for a file that was compressed again on its way.
const maxLayers = 3

// compressionRatio is a generous guess. Past it, the columns have to grow and copy.
const compressionRatio = 16

// input is a file, or what lies inside one.
type input struct {
	io.Reader
	// random is the same data, if it can be read in any order.
	random io.ReaderAt
	name   string
	// size is about how many bytes there are, or 0. exact says that it is no guess.
	size  int64
	exact bool
	// layers and archives count the compressions and the archives around the data.
	layers, archives int
	// meter is set once the data is known to be kept in memory.
	meter *meter
}

// reader is the state of one load.
type reader struct {
	Options
	ctx context.Context
	// unpacked and found count the bytes and the snapshots that came out of archives.
	unpacked int64
	found    int
	// beside is the files that may have the notes of this one, and archived the notes
	// that came out of archives. unnoted is the Dart heaps that have none yet.
	beside   []sidecar.Candidate
	archived []archivedNotes
	unnoted  map[sidecar.Checksum][]*hs.Graph
	// namesMisfit says that the user has been told that the map does not fit.
	namesMisfit bool
	// isMemoryShort says that the user has been warned of that.
	isMemoryShort bool
}

func (r *reader) warn(message string) {
	if r.Warn != nil {
		r.Warn(message)
	}
}

func (r *reader) read(in input) ([]Snapshot, error) {
	buffered := bufio.NewReaderSize(in.Reader, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) && (len(head) == 0 || !errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, err
	}
	// Reading on overwrites the buffer.
	head = bytes.Clone(head)
	in.Reader = buffered
	switch compression := unpack.CompressionOf(head); {
	// A tar archive starts with a file's name, which could be anything.
	case isTar(head) && in.archives < maxArchives:
		return r.readTar(in)
	case isZip(head) && in.archives < maxArchives:
		return r.readZip(in)
	case compression != nil && in.layers < maxLayers:
		return r.readCompressed(in, compression)
	case isDart(head, in):
		graph, err := r.decodeDart(r.metered(in))
		if err != nil {
			return nil, explainDamage(head, err)
		}
		return []Snapshot{{Name: in.name, Graph: graph}}, nil
	case isJSON(head):
		return r.readJSON(r.metered(in), head)
	}
	return nil, noSnapshot{foreignError(head)}
}

// isDart also takes a file that ends within the magic, unless it is one among others.
func isDart(head []byte, in input) bool {
	if len(head) < len(dart.Magic) {
		return len(head) > 0 && in.archives == 0 && string(head) == dart.Magic[:len(head)]
	}
	return bytes.HasPrefix(head, []byte(dart.Magic))
}

func (r *reader) readCompressed(in input, c *unpack.Compression) ([]Snapshot, error) {
	unpacked, err := c.Open(in.Reader)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unpacked.Close() }()
	inner := input{Reader: unpacked, name: in.name, size: in.size, layers: in.layers + 1, archives: in.archives}
	if in.layers == 0 {
		inner.size *= compressionRatio
	}
	return r.read(inner)
}

func (r *reader) decodeOptions(in input, c cost) hs.DecodeOptions {
	return hs.DecodeOptions{SizeHint: in.size, Names: r.namesForDecoder(), Sources: r.Sources, OnCounts: func(objects, references int64) error {
		// A count that the file has no room for is damage, which the decoder will name.
		if in.exact && objects > in.size {
			return nil
		}
		if in.meter != nil {
			in.meter.announced.Add(c.of(objects, references))
		}
		return r.checkMemory(c, objects, references)
	}}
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

var archiveSuffixes = []string{".zip", ".tar", ".tgz"}

// LooksLikeSnapshot reports whether a file is named as snapshots, or archives of
// them, usually are.
func LooksLikeSnapshot(path string) bool {
	return nameOf(path) != filepath.Base(path) || slices.Contains(archiveSuffixes, filepath.Ext(path))
}

type progressReader struct {
	io.Reader
	random      io.ReaderAt
	done, total int64
	report      func(done, total int64)
}

func (p *progressReader) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.count(n)
	return n, err
}

func (p *progressReader) ReadAt(b []byte, offset int64) (int, error) {
	n, err := p.random.ReadAt(b, offset)
	p.count(n)
	return n, err
}

func (p *progressReader) count(n int) {
	p.done += int64(n)
	// Some parts of a zip archive are read twice.
	if p.random != nil {
		p.done = min(p.done, p.total)
	}
	p.report(p.done, p.total)
}
