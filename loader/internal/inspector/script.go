package inspector

import (
	"slices"
	"strings"

	"github.com/heapsh/heapsh/loader/internal/names"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// script is the text of some JavaScript. It is empty if that could not be had.
type script struct {
	text string
	// lines has the offset of each line.
	lines     []int
	sourceMap *names.Map
	// isDart says that dart2js wrote it, and isWasmGlue that dart2wasm did, to serve its module.
	isDart, isWasmGlue bool
	// bufferMakers has the answers of makesBuffer, which is asked for each tick.
	bufferMakers map[position]bool
}

func newScript(text string) *script {
	s := &script{text: text, lines: []int{0}, bufferMakers: map[position]bool{}}
	s.isDart = strings.Contains(text[:min(len(text), 4096)], "function dartProgram()")
	s.isWasmGlue = strings.Contains(text, "exports.$invokeMain(")
	for at, c := range []byte(text) {
		if c == '\n' {
			s.lines = append(s.lines, at+1)
		}
	}
	return s
}

func (s *script) positionOf(offset int) position {
	line, isStart := slices.BinarySearch(s.lines, offset)
	if !isStart {
		line = max(0, line-1)
	}
	return position{line, offset - s.lines[line]}
}

// offsetOf is -1 for a position outside the text.
func (s *script) offsetOf(at position) int {
	if at.line < 0 || at.line >= len(s.lines) || at.column < 0 || at.column >= len(s.text)-s.lines[at.line] {
		return -1
	}
	return s.lines[at.line] + at.column
}

// functionAt is the text of the function that starts at a position, and its offset. It is "" if there is none.
func (s *script) functionAt(start position) (text string, offset int) {
	switch offset = s.offsetOf(start); {
	case offset < 0:
		return "", 0
	case offset == 0:
		return s.text, 0 // the top level
	}
	return s.text[offset : offset+functionLength(s.text[offset:])], offset
}

// findCall is the offset of the call of callee in the function that starts at a position, or -1.
func (s *script) findCall(start position, callee string) int {
	text, offset := s.functionAt(start)
	if at := target.FindCall(text, callee); at >= 0 {
		return offset + at
	}
	return -1
}

// encloses reports whether one function is written inside another.
func (s *script) encloses(outer, inner position) bool {
	text, offset := s.functionAt(outer)
	within := s.offsetOf(inner) - offset
	return within > 0 && within < len(text)
}

// makesBuffer reports whether the function that starts at a position has code that does.
func (s *script) makesBuffer(start position) bool {
	if _, known := s.bufferMakers[start]; !known {
		text, _ := s.functionAt(start)
		s.bufferMakers[start] = bufferConstructor.MatchString(text)
	}
	return s.bufferMakers[start]
}

// functionLength measures a function from its parameters on. One that is an expression
// counts to the end of its line. A bracket in a regular expression can mislead it, and then
// the call is most likely not found, or found twice.
func functionLength(text string) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' || c == '\'' || c == '`':
			at += quotedLength(text[at:]) - 1
		case strings.HasPrefix(text[at:], "//"):
			at += lengthThrough(text[at:], "\n") - 2
		case strings.HasPrefix(text[at:], "/*"):
			at += lengthThrough(text[at:], "*/") - 1
		case c == '(' || c == '{':
			depth++
		case c == ')':
			depth--
		case c == '}':
			depth--
			if depth == 0 {
				return at + 1
			}
		case c == '\n' && depth == 0 && !strings.HasPrefix(strings.TrimSpace(text[at:]), "{"):
			return at
		}
		if depth < 0 {
			return at
		}
	}
	return len(text)
}

func lengthThrough(text, end string) int {
	if at := strings.Index(text[2:], end); at >= 0 {
		return 2 + at + len(end)
	}
	return len(text) + 1
}

func quotedLength(text string) int {
	for at := 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == text[0], c == '\n' && text[0] != '`':
			return at + 1
		}
	}
	return len(text)
}
