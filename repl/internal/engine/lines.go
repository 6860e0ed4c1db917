package engine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// maxLine is the longest line of a script, in bytes.
const maxLine = 1 << 20

// decodeText reads UTF-8, or what a byte order mark names, as Notepad and PowerShell write
// one. It leaves bytes that are no UTF-8 as they are, for checkUTF8 to find.
func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// checkUTF8 is for what is left of a line without its comment, in which any bytes may stand.
func checkUTF8(line string) error {
	for offset, r := range line {
		if r == utf8.RuneError && !strings.HasPrefix(line[offset:], string(utf8.RuneError)) {
			return lex.Errorf(offset, "the byte 0x%02X is not UTF-8; the file may be in Windows-1252 (ANSI), so save it as UTF-8", line[offset])
		}
	}
	return nil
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

var errBinary = errors.New("this is binary data, not a script, or else UTF-16 without a byte order mark; save a script as UTF-8, and to open a snapshot, use load, or name it without -f")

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
