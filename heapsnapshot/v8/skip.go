package v8

import (
	"encoding/json"
	"errors"
	"io"
)

const (
	// maxDepth bounds the nesting of what is skipped. An allocation trace has two
	// levels or fewer for each frame.
	maxDepth = 10_000
	// maxHeader is far more than V8 writes, and has room for the largest Stamp.
	maxHeader = 32 << 20
)

// isCut reports whether a decompressor ran out of input.
func isCut(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) }

// skipValue checks the next value and keeps nothing of it.
func (in *input) skipValue(depth int) {
	switch c := in.peek(); {
	case depth > maxDepth:
		in.damaged("the JSON is nested more than %d deep", maxDepth)
	case c == '"':
		in.string(nil)
	case c == '[':
		in.Pos++
		for first := true; in.more(']', first); first = false {
			in.skipValue(depth + 1)
			in.skipIntegers()
		}
	case c == '{':
		in.Pos++
		for first := true; in.more('}', first); first = false {
			in.string(nil)
			in.expect(':')
			in.skipValue(depth + 1)
		}
	case in.err == nil:
		in.skipLiteral()
	}
}

// skipIntegers is a fast path for the plain integers that follow an item of an array.
func (in *input) skipIntegers() {
	const longest = 20
	buf := in.Buf
	pos := in.Pos
	for in.err == nil && pos <= in.Safe {
		start := pos
		if buf[start] == '\n' {
			start++
		}
		end := start + 1
		for isDigit(buf[end]) && end < start+longest {
			end++
		}
		if buf[start] != ',' || end == start+1 || buf[end] != ',' && buf[end] != '\n' {
			break
		}
		pos = end
	}
	in.Pos = pos
}

func (in *input) skipLiteral() {
	const longest = 64
	rest := in.rest()
	n := 0
	for n < min(len(rest), longest) && rest[n] != ',' && rest[n] != ']' && rest[n] != '}' && !isSpace(rest[n]) {
		n++
	}
	if n < len(rest) && !json.Valid(rest[:n]) {
		in.unexpected("a value")
		return
	}
	in.Pos += n
}

// rawObject returns the text of the next object, unchecked.
func (in *input) rawObject() []byte {
	in.expect('{')
	text := []byte{'{'}
	quoted := false
	for depth := 1; depth > 0 && in.err == nil; {
		c := in.next()
		text = append(text, c)
		switch {
		case len(text) > maxHeader:
			in.damaged("%s does not end", in.section)
		case c == '"':
			quoted = !quoted
		case c == '\\':
			text = append(text, in.next())
		case c == '{' && !quoted:
			depth++
		case c == '}' && !quoted:
			depth--
		}
	}
	return text
}
