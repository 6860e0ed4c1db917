// Package atomicfile writes a file so that its name never stands for half of it, and
// says which files a command may replace.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The modes of a new file, before the umask.
const (
	// Private is for a file that has text of a heap, which may be secret.
	Private fs.FileMode = 0o600
	// Public is for any other.
	Public fs.FileMode = 0o644
)

// WriteBytes is Write for contents that are at hand.
func WriteBytes(path string, mode fs.FileMode, data []byte) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write calls fill, and only if all goes well gives what it wrote the name path. A device or
// a pipe is written to directly. A file of that name is replaced and keeps its mode, except
// that others lose their access if mode is Private. Kind.CheckReplace says whether it may be.
func Write(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	replaces := err == nil
	if replaces && !old.Mode().IsRegular() {
		return writeStream(path, fill)
	}
	if replaces {
		mode = keptMode(old.Mode().Perm(), mode)
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	partial := filepath.Join(filepath.Dir(target), ".heapsh-"+rand.Text()[:8]+".partial")
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return CannotWrite(path, err)
	}
	if replaces {
		// This gives back what the umask took. It fails on a disk that has no modes.
		_ = file.Chmod(mode)
	}
	err = fillFile(file, path, fill)
	if err == nil {
		err = CannotWrite(path, file.Sync())
	}
	if closed := file.Close(); err == nil {
		err = CannotWrite(path, closed)
	}
	if err == nil {
		err = CannotWrite(path, os.Rename(partial, target))
	}
	if err != nil {
		_ = os.Remove(partial)
	}
	return err
}

// keptMode is the mode of a file that replaces one with the mode old.
func keptMode(old, wanted fs.FileMode) fs.FileMode {
	if wanted == Private {
		return old & Private
	}
	return old
}

func writeStream(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return CannotWrite(path, err)
	}
	err = fillFile(file, path, fill)
	if closed := file.Close(); err == nil {
		err = CannotWrite(path, closed)
	}
	return err
}

func fillFile(file *os.File, path string, fill func(io.Writer) error) error {
	out := bufio.NewWriterSize(&pathWriter{file, path}, 1<<16)
	if err := fill(out); err != nil {
		return err
	}
	return out.Flush()
}

// pathWriter blames the name that the user gave, not the temporary one.
type pathWriter struct {
	file *os.File
	path string
}

func (w *pathWriter) Write(b []byte) (int, error) {
	n, err := w.file.Write(b)
	return n, CannotWrite(w.path, err)
}

// CannotWrite words an error of package os so that it names path, and no other file. It passes nil on.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
