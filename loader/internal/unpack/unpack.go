// Package unpack undoes gzip and zstd, and words their faults for the user.
package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const (
	// MaxBytes is the most that a compressed file may unpack to.
	MaxBytes      = 16 << 30
	maxZstdWindow = 1 << 28
)

// Compression is one way to compress a file.
type Compression struct {
	name   string
	magic  string
	unpack func(io.Reader) (io.ReadCloser, error)
}

var compressions = []Compression{
	{"gzip", "\x1f\x8b", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(bufio.NewReaderSize(r, 1<<18)) }},
	{"zstd", "\x28\xb5\x2f\xfd", func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
}

// CompressionOf tells the compression of a file that starts with head, or nil if it has none.
func CompressionOf(head []byte) *Compression {
	for i, c := range compressions {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return &compressions[i]
		}
	}
	return nil
}

type unpacker struct {
	name   string
	stream io.ReadCloser
	size   int64
	err    error
}

// Open returns the unpacked data of r.
func (c *Compression) Open(r io.Reader) (io.ReadCloser, error) {
	u := &unpacker{name: c.name}
	var err error
	if u.stream, err = c.unpack(r); err != nil {
		return nil, u.explain(err)
	}
	return u, nil
}

func (u *unpacker) Read(b []byte) (n int, err error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err = u.stream.Read(b)
	u.size += int64(n)
	u.err = err
	if u.size > MaxBytes {
		u.err = fmt.Errorf("it unpacks to more than the limit of %s", words.Bytes(MaxBytes))
	} else if err != nil && !errors.Is(err, io.EOF) {
		u.err = u.explain(err)
	}
	return n, u.err
}

func (u *unpacker) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %s data is cut short: it unpacks only to byte %d (is it still being written?)", u.name, u.size)
	}
	return fmt.Errorf("the %s data is damaged at unpacked byte %d (%v)", u.name, u.size, err) //nolint:errorlint // the cause must not pass for the end of the input
}

func (u *unpacker) Close() error { return u.stream.Close() }
