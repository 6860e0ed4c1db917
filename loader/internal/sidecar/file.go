package sidecar

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/internal/unpack"
)

const (
	// version goes up only when an older reader would misread a file. A new key needs none.
	version = 1
	// MaxBytes is the size of the largest file, unpacked.
	MaxBytes = 16 << 20
	// maxEntries bounds the JSON objects of a file. An empty one takes three bytes there,
	// and a hundred in memory.
	maxEntries = 500_000
)

var errTooLarge = fmt.Errorf("it is past the limit of %s or %s", words.Bytes(MaxBytes), words.Count(maxEntries, "entry"))

// File is the contents of a side file. docs/formats.md has its format.
type File struct {
	Version  int      `json:"heapsh_notes"`
	Snapshot Checksum `json:"snapshot"`
	dart.Notes
}

// Checksum binds notes to the bytes that the VM wrote, however those are compressed.
// Writing the snapshot to a zero Checksum computes it.
type Checksum struct {
	Bytes int64  `json:"bytes"`
	CRC32 uint32 `json:"crc32"`
}

func (c *Checksum) Write(data []byte) (int, error) {
	c.Bytes += int64(len(data))
	c.CRC32 = crc32.Update(c.CRC32, crc32.IEEETable, data)
	return len(data), nil
}

var opening = regexp.MustCompile(`^\s*\{\s*"heapsh_notes"`)

// Recognizes reports whether a file that starts with head is a side file.
func Recognizes(head []byte) bool { return opening.Match(head) }

// Write puts notes beside a snapshot, in a file that only its owner can read. What
// would take it past the limits is left out: first the allocations, then the lines.
func Write(snapshot string, sum Checksum, notes dart.Notes) error {
	file := File{Version: version, Snapshot: sum, Notes: notes}
	data := encode(&file)
	for isTooLarge(data) && len(file.Sites) > 0 {
		file.Sites = file.Sites[:len(file.Sites)/2]
		file.TracesLost = true
		data = encode(&file)
	}
	for isTooLarge(data) && len(file.Scripts) > 0 {
		file.Scripts = file.Scripts[:len(file.Scripts)/2]
		data = encode(&file)
	}
	if isTooLarge(data) {
		return fmt.Errorf("cannot write %s: %w", Path(snapshot), errTooLarge)
	}
	return atomicfile.WriteBytes(Path(snapshot), atomicfile.Private, data)
}

func encode(file *File) []byte {
	data, _ := json.Marshal(file) // Strings and numbers cannot fail.
	return append(data, '\n')
}

func isTooLarge(data []byte) bool {
	return len(data) > MaxBytes || bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("null")) > maxEntries
}

// Copy gives the copy of a snapshot the side file of the original, or none if that has none.
func Copy(snapshot, copied string) error {
	data, err := os.ReadFile(Path(snapshot))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	Remove(copied)
	if err != nil {
		return nil
	}
	return atomicfile.WriteBytes(Path(copied), atomicfile.Private, data)
}

// ReadFile reads a side file, which may be compressed. An error does not name it.
func ReadFile(path string) (*File, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 4)
	_, _ = file.ReadAt(head, 0) // A shorter file is not compressed.
	compression := unpack.CompressionOf(head)
	if compression == nil {
		return Read(file)
	}
	unpacked, err := compression.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unpacked.Close() }()
	return Read(unpacked)
}

// Read decodes a side file.
func Read(r io.Reader) (*File, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if isTooLarge(data) {
		return nil, errTooLarge
	}
	// A later version may give the other keys any type, so its number is read first.
	var marked struct {
		Version int `json:"heapsh_notes"`
	}
	if err := json.Unmarshal(data, &marked); err != nil {
		return nil, damage(err)
	}
	switch {
	case marked.Version < 1:
		return nil, errors.New("it is not the notes of a snapshot")
	case marked.Version > version:
		return nil, fmt.Errorf("it has version %d, and this heapsh reads version %d; use a newer one", marked.Version, version)
	}
	file := &File{}
	if err := json.Unmarshal(data, file); err != nil {
		return nil, damage(err)
	}
	return file, nil
}

func damage(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is damaged at byte %d: %w", syntax.Offset, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("it is damaged at byte %d: %s cannot be a JSON %.40s", mismatch.Offset, mismatch.Field, mismatch.Value)
	}
	return errors.New("it is not the notes of a snapshot")
}
