package loader

import (
	"bufio"
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
)

// asText is the start of a file in UTF-8, if it has a byte order mark, and else as it is.
func asText(head []byte) []byte {
	// This cannot fail: what is no character becomes U+FFFD.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), head)
	return text
}

func hasByteOrderMark(head []byte) bool { return !bytes.Equal(asText(head), head) }

func isJSON(head []byte) bool {
	text := bytes.TrimSpace(asText(head))
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// readJSON reads V8's snapshots, DevTools' saved data and notes.
func (r *reader) readJSON(in input, head []byte) ([]Snapshot, error) {
	// Any other file goes without the transformer, which would copy every byte.
	if hasByteOrderMark(head) {
		in.Reader = transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop))
	}
	switch text := asText(head); {
	case sidecar.Recognizes(text):
		return nil, r.keepNotes(in)
	case v8.Recognizes(text):
		graph, err := v8.Decode(r.ctx, in.Reader, r.decodeOptions(in, v8Cost))
		if err != nil {
			return nil, err
		}
		return []Snapshot{{Name: in.name, Graph: graph}}, nil
	}
	in.exact = false
	return readDevTools(r.ctx, bufio.NewReaderSize(in.Reader, sniffSize), in.name, r.decodeOptions(in, dartCost))
}
