package engine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// maxLine is the longest line of a script, in bytes.
const maxLine = 1 << 20

// decodeText goes by the byte-order mark, which Notepad and PowerShell write.
func decodeText(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(2)
	if string(head) == "q\n" || string(head) == "h\n" {
		// On a pipe, BOMOverride would hold back these whole commands until a third byte came.
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(withoutMark(head).NewDecoder()))
}

// withoutMark is the encoding of a text that has no mark. Stored scripts may be in
// UTF-16 without one, which no library detects. Its first character has a zero byte.
func withoutMark(head []byte) encoding.Encoding {
	switch bytes.IndexByte(head, 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// splitLines is a bufio.SplitFunc for LF, CRLF and CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch i := bytes.IndexAny(data, "\r\n"); {
	case i < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i == len(data)-1 && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	default:
		return i + 1, data[:i], nil
	}
}

var errBinary = errors.New("this is binary data, not a script; to open a snapshot, use load, or name it without -f")

// readLines yields the lines of a text file as people save them. It ends at the
// first error, and when ctx does even if a read is waiting.
func readLines(ctx context.Context, r io.Reader) iter.Seq2[string, error] {
	type outcome struct {
		line string
		err  error
	}
	return func(yield func(string, error) bool) {
		reading, stop := context.WithCancel(ctx)
		defer stop()
		outcomes := make(chan outcome)
		go func() {
			defer close(outcomes)
			for line, err := range scanLines(r) {
				select {
				case outcomes <- outcome{line, err}:
				case <-reading.Done():
					return
				}
			}
		}()
		for {
			select {
			case next, more := <-outcomes:
				if !more {
					if ctx.Err() != nil {
						yield("", ctx.Err())
					}
					return
				}
				if !yield(next.line, next.err) || next.err != nil {
					return
				}
			case <-ctx.Done():
				yield("", ctx.Err())
				return
			}
		}
	}
}

func scanLines(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		scanner := bufio.NewScanner(decodeText(r))
		scanner.Buffer(nil, maxLine+2)
		scanner.Split(splitLines)
		for scanner.Scan() {
			// Ctrl-Z ends a file that DOS tools joined.
			line := bytes.TrimSuffix(scanner.Bytes(), []byte("\x1a"))
			if bytes.ContainsAny(line, "\x00\x1f") {
				yield("", errBinary)
				return
			}
			if !utf8.Valid(line) {
				// Stored scripts may also be in what Notepad calls ANSI.
				line, _ = charmap.Windows1252.NewDecoder().Bytes(line)
			}
			if !yield(string(line), nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield("", fmt.Errorf("the line is longer than the limit of %s", words.Bytes(maxLine)))
		} else if err != nil {
			yield("", err)
		}
	}
}
