package dart

import (
	"errors"
	"fmt"
	"io"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
)

const (
	maxVarint = 10
	maxString = 1 << 24
)

// input reads the format's numbers and strings. After the first fault it yields
// zeros, so that callers need to check ok only once per record.
type input struct {
	*window.Window
	section string
	err     error
	scratch []byte
	names   map[string]string
	// block has the names that were kept last.
	block strings.Builder
}

// uvarint decodes the ULEB128 number at pos. Unlike binary.Uvarint it is small
// enough to be inlined, and it accepts the ten-byte form of a negative number.
func uvarint(buf []byte, pos int) (value uint64, next int) {
	value = uint64(buf[pos])
	if value < 0x80 {
		return value, pos + 1
	}
	value &= 0x7f
	for shift := uint(7); ; shift += 7 {
		pos++
		b := buf[pos]
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 || shift == 63 {
			return value, pos + 1
		}
	}
}

// ok reports whether all is well so far, and makes a window.Margin readable.
func (in *input) ok() bool {
	if in.err == nil && !in.Fill() {
		in.cut()
	}
	return in.err == nil
}

func (in *input) cut() {
	if in.err != nil {
		return
	}
	in.err = in.Err()
	if in.err == nil || errors.Is(in.err, io.ErrUnexpectedEOF) {
		in.err = &hs.FormatError{Offset: in.Offset(), Cut: true, Problem: in.section}
	}
}

func (in *input) damaged(format string, args ...any) {
	// What looks like damage may be the zeros that stand in past the end.
	if in.Overrun() {
		in.cut()
	}
	if in.err == nil {
		in.err = &hs.FormatError{Offset: in.Offset(), Problem: fmt.Sprintf(format, args...)}
	}
}

func (in *input) number() (n uint64) {
	if in.ok() {
		n, in.Pos = uvarint(in.Buf, in.Pos)
	}
	return n
}

// bytes returns the next n bytes, which are valid until the next read.
func (in *input) bytes(n uint64) []byte {
	if n > maxString {
		in.damaged("a string is said to be %d bytes long", n)
	}
	if !in.ok() {
		return nil
	}
	if rest := in.Rest(); n <= uint64(len(rest)) {
		in.Pos += int(n)
		return rest[:n]
	}
	in.scratch = in.scratch[:0]
	for len(in.scratch) < int(n) {
		rest := in.Rest()
		if len(rest) == 0 {
			in.cut()
			return nil
		}
		rest = rest[:min(len(rest), int(n)-len(in.scratch))]
		in.scratch = append(in.scratch, rest...)
		in.Pos += len(rest)
	}
	return in.scratch
}

func (in *input) string() string { return string(in.bytes(in.number())) }

func (in *input) skipString() { in.bytes(in.number()) }

// name is string for text that comes again and again, as a field does in each subclass.
func (in *input) name() string {
	text := in.bytes(in.number())
	name, found := in.names[string(text)]
	if !found {
		name = in.keep(text)
		in.names[name] = name
	}
	return name
}

// keep copies a name next to the others. The collector follows the names of all classes and
// fields each time that it runs, which is much quicker if they lie in a few blocks.
func (in *input) keep(text []byte) string {
	const blockBytes = 64 << 10
	if in.block.Cap()-in.block.Len() < len(text) {
		in.block.Reset()
		in.block.Grow(max(blockBytes, len(text)))
	}
	start := in.block.Len()
	in.block.Write(text)
	return in.block.String()[start:]
}
