package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Kind is a kind of file that a command writes, such as a report. The command may replace
// such a file unasked, as go build -o replaces a program but never a source file.
type Kind struct {
	// Name completes "is not …", as in "a heap snapshot".
	Name string
	// Recognizes reports whether the contents are those of a file of this kind.
	Recognizes func(contents io.Reader) bool
}

// CheckReplace fails if writing to path would destroy a file that is neither empty nor of
// this kind. A command calls it before its work, unless it was given --force.
func (k Kind) CheckReplace(path string) error {
	// A device or a pipe is not replaced, and what is wrong with a path is for Write to say.
	info, err := os.Stat(path)
	if hasContents := err == nil && info.Mode().IsRegular() && info.Size() > 0; !hasContents {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s exists and cannot be read (%w); choose another name, or replace it with --force", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	if !k.Recognizes(file) {
		return fmt.Errorf("%s exists and is not %s; choose another name, or replace it with --force", path, k.Name)
	}
	return nil
}

// Head reads the start of a file, by which most kinds are recognized. It is shorter than
// size if the file is, or if the rest cannot be read.
func Head(contents io.Reader, size int) []byte {
	head := make([]byte, size)
	n, _ := io.ReadFull(contents, head)
	return head[:n]
}
