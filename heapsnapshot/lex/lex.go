// Package lex reads the small pieces that queries, commands and rules all spell alike:
// quotations, sizes and patterns for text. A fault in one is an *Error.
package lex

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error is a fault at one place of a line.
type Error struct {
	// Offset counts bytes from the start of the text that was parsed.
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(offset int, format string, args ...any) *Error {
	return &Error{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// IsBlank reports whether r is a space, or what editors and web pages put in for one.
func IsBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// SkipBlanks is the index of the first character from i on that is no blank.
func SkipBlanks(text string, i int) int {
	return len(text) - len(strings.TrimLeftFunc(text[i:], IsBlank))
}

// BlankAt reports whether text ends at i, or has a blank there.
func BlankAt(text string, i int) bool {
	r, _ := utf8.DecodeRuneInString(text[i:])
	return i == len(text) || IsBlank(r)
}
