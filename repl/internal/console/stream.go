package console

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/heapsh/heapsh/repl/internal/render"
)

// Stream is standard output or standard error.
type Stream struct {
	io.Writer
	// terminal is set if it is one that understands escape sequences.
	terminal *os.File
}

func newStream(w io.Writer) Stream {
	if w == nil {
		return Stream{Writer: io.Discard}
	}
	s := Stream{Writer: w}
	file, isFile := w.(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file) {
		s.terminal = file
	}
	return s
}

// IsTerminal reports whether the stream is a terminal that understands escape sequences.
func (s Stream) IsTerminal() bool { return s.terminal != nil }

// Size is 0 by 0 if the stream is no terminal.
func (s Stream) Size() (width, height int) {
	if s.terminal != nil {
		width, height, _ = term.GetSize(int(s.terminal.Fd()))
	}
	return width, height
}

// Page starts a page that suits the stream.
func (s Stream) Page() *render.Page {
	width, _ := s.Size()
	return &render.Page{Width: width, Colour: s.terminal != nil && os.Getenv("NO_COLOR") == ""}
}

// HasKeyboard reports whether the process's standard input is a terminal.
func HasKeyboard() bool { return term.IsTerminal(int(os.Stdin.Fd())) }
