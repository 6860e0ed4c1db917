package loader

import (
	"errors"
	"fmt"
	"io"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
)

var errNotes = errors.New("these are the notes that a capture wrote beside a snapshot, with its names and lines; " +
	"load the snapshot, and they are read along with it")

// maxArchivedNotes bounds what the notes of one archive take together while they wait for their snapshots.
const maxArchivedNotes = 8 * sidecar.MaxBytes

// archivedNotes is a file of an archive. Its snapshot may come before or after it.
type archivedNotes struct {
	name  string
	file  *sidecar.File
	bytes int64
}

// decodeDart takes the checksum on the way, if there can be notes to compare it with.
// The decoder reads ahead on another goroutine, so that takes none of its time.
func (r *reader) decodeDart(in input) (*hs.Graph, error) {
	options := r.decodeOptions(in, dartCost)
	if len(r.beside) == 0 && len(r.archived) == 0 && in.archives == 0 {
		return dart.Decode(r.ctx, in.Reader, options)
	}
	var sum sidecar.Checksum
	graph, err := dart.Decode(r.ctx, io.TeeReader(in.Reader, &sum), options)
	if err != nil {
		return nil, err
	}
	if r.unnoted == nil {
		r.unnoted = map[sidecar.Checksum][]*hs.Graph{}
	}
	r.unnoted[sum] = append(r.unnoted[sum], graph)
	return graph, nil
}

// keepNotes reads the notes in an archive. It always returns errNotes, since they are no snapshot.
func (r *reader) keepNotes(in input) error {
	if in.archives == 0 {
		return errNotes
	}
	var kept int64
	for _, notes := range r.archived {
		kept += notes.bytes
	}
	if kept > maxArchivedNotes || len(r.archived) >= maxArchived {
		r.ignoreNotes(in.name, errors.New("the archive has too many notes"))
		return errNotes
	}
	counted := &progressReader{Reader: in.Reader, report: func(int64, int64) {}}
	file, err := sidecar.Read(counted)
	if err != nil {
		r.ignoreNotes(in.name, err)
		return errNotes
	}
	r.archived = append(r.archived, archivedNotes{name: in.name, file: file, bytes: counted.done})
	return errNotes
}

// addNotes gives each heap the notes that have its checksum.
func (r *reader) addNotes() {
	added := map[sidecar.Checksum]bool{}
	add := func(file *sidecar.File) error {
		for _, graph := range r.unnoted[file.Snapshot] {
			dart.AddNotes(graph, &file.Notes)
			added[file.Snapshot] = true
		}
		delete(r.unnoted, file.Snapshot)
		if !added[file.Snapshot] {
			return errors.New("it belongs to another snapshot")
		}
		return nil
	}
	for _, notes := range r.archived {
		if err := add(notes.file); err != nil {
			r.ignoreNotes(notes.name, err)
		}
	}

	faults := make([]error, len(r.beside))
	for i, candidate := range r.beside {
		file, err := sidecar.ReadFile(candidate.Path)
		if err == nil {
			err = add(file)
		}
		if err == nil {
			return
		}
		faults[i] = err
	}
	for i, candidate := range r.beside {
		if !candidate.IsTaken {
			r.ignoreNotes(candidate.Path, faults[i])
		}
	}
}

func (r *reader) ignoreNotes(name string, why error) {
	r.warn(fmt.Sprintf("ignored %s: %v", words.Printable(name), why))
}

// WithoutNotes drops the notes from a list of files, such as a shell makes of dir/*.
// A list of nothing but notes stays, so that loading it says what they are.
func WithoutNotes(paths []string) []string {
	if others := slices.DeleteFunc(slices.Clone(paths), sidecar.IsNamedSo); len(others) > 0 {
		return others
	}
	return paths
}

// CopyNotes gives the copy of a snapshot the notes of the original. If that has none,
// the copy is left with none.
func CopyNotes(snapshot, copied string) error { return sidecar.Copy(snapshot, copied) }
