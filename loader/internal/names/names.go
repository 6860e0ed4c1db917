// Package names reads the files that say what a release build's names were: source
// maps, those of dart2js and dart2wasm among them, and the obfuscation map of an AOT build.
package names

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/unpack"
)

// maxBytes is far above the source map of a large app, which has tens of megabytes.
const maxBytes = 512 << 20

// Kind is the sort of build that a map describes.
type Kind int

// The kinds of map.
const (
	// JavaScript is a source map of dart2js, or of any other compiler to JavaScript.
	JavaScript Kind = iota
	// Wasm is a source map of dart2wasm.
	Wasm
	// Obfuscation is what --save-obfuscation-map writes.
	Obfuscation
)

// Map is one file of names. It is safe for concurrent use.
type Map struct {
	Kind Kind
	// Originals gives the name in the source for a name in the build. A source map has
	// those of classes, statics and top-level functions, and none unless it is Dart's.
	Originals map[string]string

	// IsDart says that it is a source map which one of Dart's compilers wrote.
	IsDart bool

	// sections is in the order of the compiled code. An obfuscation map has none.
	sections []section
	inlining []stretch
	// mappings and names are as the file has them. Only a map of Dart keeps them.
	mappings string
	names    []string
}

// Read reads a map, plain or compressed. Its errors start with the path.
func Read(path string) (*Map, error) {
	m, err := read(path)
	if err != nil {
		return nil, words.InFile(path, err)
	}
	return m, nil
}

func read(path string) (*Map, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, errors.New("this is a folder; name the source map or the obfuscation map in it")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return Parse(file, folder)
}

// Parse reads a map whose relative sources start from folder, which is "" if it is not on this machine.
func Parse(r io.Reader, folder string) (*Map, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	// A server may put this line before a source map, so that no page can run it as a script.
	if bytes.HasPrefix(text, []byte(")]}")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("{")):
		return parseSourceMap(text, folder)
	case bytes.HasPrefix(start, []byte("[")):
		return parseObfuscationMap(text)
	}
	return nil, foreignError(text)
}

// readText unpacks a file, and converts it to UTF-8 as its byte order mark says.
func readText(r io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	// An error comes again with the next read.
	head, _ := buffered.Peek(sniffSize)
	if compression := unpack.CompressionOf(head); compression != nil {
		unpacked, err := compression.Open(buffered)
		if err != nil {
			return nil, err
		}
		defer func() { _ = unpacked.Close() }()
		r = unpacked
	}
	r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(text) > maxBytes {
		return nil, fmt.Errorf("it has over %s, which is too much for a map of names", words.Bytes(maxBytes))
	}
	return text, err
}

const sniffSize = 4
