package loader

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/maruel/natural"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/unpack"
)

const (
	// maxArchives allows for a tar archive that a CI service has put into a zip.
	maxArchives = 2
	// maxArchived is the most snapshots in one archive.
	maxArchived = 1000
)

var errTooManySnapshots = fmt.Errorf("the archive is past the limit of %s", words.Count(maxArchived, "snapshot"))

// isZip goes by the mark of the first file or, in an empty archive, of the end.
func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTar(head []byte) bool {
	const magicAt = 257
	magic := head[min(len(head), magicAt):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

// archive gathers the snapshots among the files of a zip or tar archive. Each is
// decoded as it is unpacked, so nothing is written to disk.
type archive struct {
	*reader
	outer   input
	kind    string
	members []member
	// rejected is why a file that is named like a snapshot is none, for each such file.
	rejected []string
}

type member struct {
	path      string
	snapshots []Snapshot
}

func (r *reader) readTar(in input) ([]Snapshot, error) {
	a := &archive{reader: r, outer: in, kind: "tar"}
	files := tar.NewReader(&limitedUnpacking{Reader: in.Reader, load: r})
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, a.damaged(err)
		}
		if header.Typeflag != tar.TypeReg || isMacMetadata(header.Name) {
			continue
		}
		if err := a.add(header.Name, files, header.Size, in.size); err != nil {
			return nil, err
		}
	}
	// Reading to the very end makes a decompressor check its checksum.
	if _, err := io.Copy(io.Discard, &limitedUnpacking{Reader: in.Reader, load: r}); err != nil {
		return nil, err
	}
	return a.snapshots()
}

func (r *reader) readZip(in input) ([]Snapshot, error) {
	a := &archive{reader: r, outer: in, kind: "zip"}
	if in.random == nil {
		// The directory is at the end, so all before it has to wait in memory.
		data, err := io.ReadAll(io.LimitReader(&limitedUnpacking{Reader: r.metered(in), load: r}, hs.MaxUnparsedBytes+1))
		if err != nil {
			return nil, err
		}
		if len(data) > hs.MaxUnparsedBytes {
			return nil, fmt.Errorf("a zip archive that is not a file of its own is past the limit of %s", words.Bytes(hs.MaxUnparsedBytes))
		}
		in.random = bytes.NewReader(data)
		in.size = int64(len(data))
	}
	files, err := zip.NewReader(in.random, in.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, a.damaged(err)
	}
	members := slices.DeleteFunc(files.File, func(file *zip.File) bool { return !file.Mode().IsRegular() || isMacMetadata(file.Name) })
	named := 0
	for _, file := range members {
		if isNamedAsSnapshot(file.Name) && !sidecar.IsNamedSo(file.Name) {
			named++
		}
	}
	if named > maxArchived {
		return nil, errTooManySnapshots
	}
	for _, file := range members {
		if err := a.addZipped(file, in.size); err != nil {
			return nil, err
		}
	}
	return a.snapshots()
}

func (a *archive) addZipped(file *zip.File, archiveSize int64) error {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return errors.New("this zip archive has a password; unpack it first")
	}
	data, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return errors.New("this zip archive is compressed with another method than Deflate; unpack it first")
	}
	if err != nil {
		return a.damaged(err)
	}
	defer func() { _ = data.Close() }()
	size := int64(min(file.UncompressedSize64, unpack.MaxBytes))
	return a.add(file.Name, &limitedUnpacking{Reader: data, load: a.reader}, size, archiveSize*compressionRatio)
}

func isNamedAsSnapshot(name string) bool { return strings.Contains(path.Base(name), ".heapsnapshot") }

// isMacMetadata reports whether a file is one of those that macOS adds for each real one.
func isMacMetadata(name string) bool {
	return strings.HasPrefix(name, "__MACOSX/") || strings.HasPrefix(path.Base(name), "._")
}

// add reads one file. The size in its header may be false, so no more than backed of it is believed.
func (a *archive) add(name string, data io.Reader, size, backed int64) error {
	// Some tools on Windows write their own separator.
	name = words.Printable(strings.ReplaceAll(name, `\`, "/"))
	in := input{Reader: data, name: nameOf(path.Base(name)), size: min(size, backed), archives: a.outer.archives + 1}
	snapshots, err := a.read(in)
	if a.ctx.Err() != nil {
		return a.ctx.Err()
	}
	if errors.Is(err, errNotes) {
		return nil
	}
	if _, isOther := errors.AsType[noSnapshot](err); isOther {
		if isNamedAsSnapshot(name) {
			a.rejected = append(a.rejected, fmt.Sprintf("%s: %v", name, withoutQuotation(err)))
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	a.members = append(a.members, member{path: name, snapshots: snapshots})
	a.found++
	if a.found > maxArchived {
		return errTooManySnapshots
	}
	return nil
}

// withoutQuotation is for a reason that becomes a warning, which any front end passes on as it is.
func withoutQuotation(err error) string {
	if quoting, ok := errors.AsType[*words.QuotingError](err); ok {
		return quoting.Unquoted
	}
	return err.Error()
}

func (a *archive) damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("the %s archive is cut short or damaged (is it still being written?)", a.kind)
	}
	return fmt.Errorf("the %s archive cannot be read: %w", a.kind, err)
}

// snapshots lists what was found, in the natural order of the paths.
func (a *archive) snapshots() ([]Snapshot, error) {
	if len(a.members) == 0 && len(a.rejected) > 0 {
		return nil, errors.New(a.rejected[0])
	}
	if len(a.members) == 0 {
		return nil, noSnapshot{fmt.Errorf("this %s archive has no heap snapshot", a.kind)}
	}
	for _, reason := range a.rejected {
		a.warn("left out " + reason)
	}
	slices.SortStableFunc(a.members, func(x, y member) int { return natural.Compare(x.path, y.path) })
	uses := map[string]int{}
	for _, m := range a.members {
		for _, s := range m.snapshots {
			uses[s.Name]++
		}
	}
	var all []Snapshot
	for _, m := range a.members {
		for _, s := range m.snapshots {
			// The folders tell before/heap from after/heap.
			if folder := path.Dir(m.path); uses[s.Name] > 1 && folder != "." {
				s.Name = path.Base(folder) + "-" + s.Name
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// limitedUnpacking holds all files of a load to one limit together, and stops when
// the load is cancelled, also while a file is only being skipped.
type limitedUnpacking struct {
	io.Reader
	load *reader
}

func (l *limitedUnpacking) Read(b []byte) (int, error) {
	if err := l.load.ctx.Err(); err != nil {
		return 0, err
	}
	if l.load.unpacked > unpack.MaxBytes {
		return 0, fmt.Errorf("it unpacks to more than the limit of %s", words.Bytes(unpack.MaxBytes))
	}
	n, err := l.Reader.Read(b)
	l.load.unpacked += int64(n)
	return n, err
}
