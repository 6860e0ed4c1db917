// Package atomicfile writes a file so that its name never stands for half of it.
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

// Write calls fill, and only if all goes well gives what it wrote the name path.
// A file of that name is replaced; a device or a pipe is written to directly.
func Write(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	name := filepath.Join(filepath.Dir(target), ".heapsh-"+rand.Text()[:8]+".partial")
	flags := os.O_CREATE | os.O_EXCL
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		name = path
		target = path
		flags = 0
	}
	file, err := os.OpenFile(name, os.O_WRONLY|flags, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	out := bufio.NewWriterSize(&pathWriter{file, path}, 1<<16)
	err = fill(out)
	if err == nil {
		err = out.Flush()
	}
	if err == nil && name != target {
		err = cannotWrite(path, file.Sync())
	}
	if closed := file.Close(); err == nil {
		err = cannotWrite(path, closed)
	}
	if name == target {
		return err
	}
	if err == nil {
		err = cannotWrite(path, os.Rename(name, target))
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}

// pathWriter blames the name that the user gave, not the temporary one.
type pathWriter struct {
	file *os.File
	path string
}

func (w *pathWriter) Write(b []byte) (int, error) {
	n, err := w.file.Write(b)
	return n, cannotWrite(w.path, err)
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
