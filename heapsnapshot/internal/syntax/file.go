// Package syntax reads just enough of Dart and JavaScript to find a declaration, a function
// literal or a call in a file: its tokens and how its brackets nest. It knows no types, and
// rejects only a file whose strings, comments or brackets do not close.
package syntax

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
)

// Language is that of a file.
type Language uint8

// The languages.
const (
	Dart Language = iota
	JavaScript
)

// File is the tokens of a source file. Comments are none, and a whole string is one.
type File struct {
	Language Language
	// text is normalized, and lines has the offset at which each of its lines starts.
	text   string
	lines  []int
	tokens []token
	// words has the places of each word, in order. Named makes it on first use.
	words map[string][]Token
}

// Token is the index of a token in its file. Any number can be asked about: where there is no token, the text is "".
type Token int

// NoToken is what a search gives that finds nothing.
const NoToken Token = -1

type tokenKind uint8

const (
	punctuation tokenKind = iota
	// A word is a name or a keyword.
	word
	number
	// A quotation is a string or a regular expression.
	quotation
)

type token struct {
	kind       tokenKind
	start, end int
	// partner is the other bracket of a pair, and parent the bracket that opens the enclosing pair.
	partner, parent Token
}

// Span is the tokens from First to Last, both included.
type Span struct{ First, Last Token }

// Has reports whether a token lies in the span.
func (s Span) Has(t Token) bool { return s.First <= t && t <= s.Last }

// Tokens yields all of the span.
func (s Span) Tokens() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := s.First; t <= s.Last; t++ {
			if !yield(t) {
				return
			}
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normalize takes out what differs between two checkouts of one file: a byte order mark, and the kind of line ends.
func Normalize(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\uFEFF")) }

// Parse reads a file, and reports whether it is well formed.
func Parse(language Language, text string) (_ *File, isWellFormed bool) {
	f := &File{Language: language, text: Normalize(text), lines: []int{0}}
	for i := range len(f.text) {
		if f.text[i] == '\n' {
			f.lines = append(f.lines, i+1)
		}
	}
	l := lexer{language: language, text: f.text}
	f.tokens = l.all()
	if l.hasFailed || !f.pairBrackets() {
		return nil, false
	}
	return f, true
}

// All is the whole file.
func (f *File) All() Span { return Span{0, Token(len(f.tokens) - 1)} }

// Text is a token as it is written.
func (f *File) Text(t Token) string {
	if !f.All().Has(t) {
		return ""
	}
	return f.text[f.tokens[t].start:f.tokens[t].end]
}

// Is reports whether a token is one of some words or signs.
func (f *File) Is(t Token, texts ...string) bool { return slices.Contains(texts, f.Text(t)) }

func (f *File) isKind(t Token, kind tokenKind) bool {
	return f.All().Has(t) && f.tokens[t].kind == kind
}

// keywords are those that can stand before a bracket or an expression, and so must not be taken for a name.
var keywords = [...][]string{
	Dart:       append(strings.Fields("as assert final is"), commonKeywords...),
	JavaScript: append(strings.Fields("function instanceof let typeof"), commonKeywords...),
}

var commonKeywords = strings.Fields("async await case catch const do else for if in new return switch throw var void while with yield")

// IsName reports whether a token names something. After a dot, a keyword does too.
func (f *File) IsName(t Token) bool {
	return f.isKind(t, word) && (f.IsQualified(t) || !f.Is(t, keywords[f.Language]...))
}

// IsQualified reports whether a name is that of a member of whatever stands before it.
func (f *File) IsQualified(name Token) bool { return f.Is(name-1, ".", "?.", "..", "?..") }

// Named lists the words of a span that are a given one.
func (f *File) Named(in Span, name string) []Token {
	if f.words == nil {
		f.words = map[string][]Token{}
		for t := range f.All().Tokens() {
			if f.isKind(t, word) {
				f.words[f.Text(t)] = append(f.words[f.Text(t)], t)
			}
		}
	}
	all := f.words[name]
	from, _ := slices.BinarySearch(all, in.First)
	count, _ := slices.BinarySearch(all[from:], in.Last+1)
	return append([]Token(nil), all[from:from+count]...)
}

// MaySpell reports whether a span has a name, or a string into which it may be interpolated.
func (f *File) MaySpell(in Span, name string) bool {
	for t := range in.Tokens() {
		text := f.Text(t)
		if text == name || f.isKind(t, quotation) && strings.Contains(text, "$") && strings.Contains(text, name) {
			return true
		}
	}
	return false
}

// Line is that of a token, and counts from 1.
func (f *File) Line(t Token) int {
	line, _ := slices.BinarySearch(f.lines, f.tokens[t].start+1)
	return line
}

// TokenAt is the token that starts at a position, as V8 counts: both from 1, and the column in UTF-16.
func (f *File) TokenAt(line, column int) Token {
	if line < 1 || line > len(f.lines) {
		return NoToken
	}
	start := f.lines[line-1]
	for offset, r := range f.text[start:] {
		if column == 1 {
			if t, found := f.tokenFrom(start + offset); found {
				return t
			}
		}
		if column <= 1 || r == '\n' {
			break
		}
		column -= utf16.RuneLen(r)
	}
	return NoToken
}

// tokenFrom is the first token at or after an offset, and whether it starts right there.
func (f *File) tokenFrom(offset int) (_ Token, startsThere bool) {
	i, startsThere := slices.BinarySearchFunc(f.tokens, offset, func(t token, offset int) int { return t.start - offset })
	return Token(i), startsThere
}

// Source is the normalized text of the file.
func (f *File) Source() string { return f.text }
