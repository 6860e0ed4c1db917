package syntax

import (
	"slices"
	"strings"
)

// lexer splits normalized text into tokens.
type lexer struct {
	language Language
	text     string
	at       int
	// previous is the last token, which tells a regular expression from a division.
	previous token
	// nesting counts the strings that the lexer is in.
	nesting   int
	hasFailed bool
}

// deepestInterpolation bounds the recursion into strings within strings.
const deepestInterpolation = 100

// operators has the signs of several characters that matter here, the longer of two first.
// There is no >> among them, because that can close two lists of type arguments.
var operators = []string{
	"===", "!==", "??=", "||=", "&&=", "?..", "...",
	"=>", "==", "!=", "<=", "+=", "-=", "*=", "/=", "|=", "&=", "??", "?.", "..", "&&", "||", "++", "--",
}

func (l *lexer) all() (tokens []token) {
	if l.sees("#!") {
		l.skipLine()
	}
	for t, found := l.next(); found; t, found = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) sees(text string) bool { return strings.HasPrefix(l.text[l.at:], text) }

func (l *lexer) isAtEnd() bool { return l.at >= len(l.text) }

func (l *lexer) advance(bytes int) { l.at = min(l.at+bytes, len(l.text)) }

func (l *lexer) fail() {
	l.hasFailed = true
	l.at = len(l.text)
}

func (l *lexer) next() (_ token, found bool) {
	l.skipBlanks()
	if l.isAtEnd() {
		return token{}, false
	}
	t := token{start: l.at, partner: NoToken, parent: NoToken}
	switch c := l.text[l.at]; {
	case c == '\'' || c == '"' || c == '`':
		t.kind = quotation
		l.skipString(false)
	case l.language == Dart && (l.sees("r'") || l.sees(`r"`)):
		t.kind = quotation
		l.advance(1)
		l.skipString(true)
	case l.language == JavaScript && c == '/' && l.expectsOperand() && l.skipPattern():
		t.kind = quotation
	case isDigit(c):
		t.kind = number
		l.skipNumber()
	case isLetter(c) || c == '#' && l.language == JavaScript:
		t.kind = word
		l.advance(1)
		l.skipLetters()
	default:
		length := 1
		if i := slices.IndexFunc(operators, l.sees); i >= 0 {
			length = len(operators[i])
		}
		l.advance(length)
	}
	t.end = l.at
	l.previous = t
	return t, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isLetter takes all that is beyond ASCII for a letter.
func isLetter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$' || c >= 0x80
}

func (l *lexer) skipLetters() {
	for !l.isAtEnd() && (isLetter(l.text[l.at]) || isDigit(l.text[l.at])) {
		l.at++
	}
}

func (l *lexer) skipNumber() {
	l.skipLetters()
	if l.sees(".") && l.at+1 < len(l.text) && isDigit(l.text[l.at+1]) {
		l.at++
		l.skipLetters()
	}
}

func (l *lexer) skipLine() {
	for !l.isAtEnd() && l.text[l.at] != '\n' {
		l.at++
	}
}

func (l *lexer) skipBlanks() {
	for !l.isAtEnd() {
		switch {
		case l.text[l.at] <= ' ':
			l.at++
		case l.sees("//"):
			l.skipLine()
		case l.sees("/*"):
			l.skipComment()
		default:
			return
		}
	}
}

// skipComment passes a block comment. Those of Dart nest.
func (l *lexer) skipComment() {
	l.advance(2)
	for depth := 1; depth > 0; {
		switch {
		case l.isAtEnd():
			l.fail()
			return
		case l.sees("*/"):
			depth--
			l.advance(2)
		case l.language == Dart && l.sees("/*"):
			depth++
			l.advance(2)
		default:
			l.at++
		}
	}
}

func (l *lexer) skipString(isRaw bool) {
	quote := l.text[l.at : l.at+1]
	if triple := strings.Repeat(quote, 3); l.language == Dart && l.sees(triple) {
		quote = triple
	}
	spansLines := len(quote) > 1 || quote == "`"
	interpolates := !isRaw && (l.language == Dart || quote == "`")
	l.advance(len(quote))
	for !l.sees(quote) {
		switch {
		case l.isAtEnd() || l.sees("\n") && !spansLines:
			l.fail()
			return
		case l.sees(`\`) && !isRaw:
			l.advance(2)
		case l.sees("${") && interpolates:
			l.skipInterpolation()
		default:
			l.at++
		}
	}
	l.advance(len(quote))
}

func (l *lexer) skipInterpolation() {
	l.nesting++
	defer func() { l.nesting-- }()
	if l.nesting > deepestInterpolation {
		l.fail()
		return
	}
	l.advance(len("$"))
	depth := 0
	for t, found := l.next(); found; t, found = l.next() {
		switch l.text[t.start:t.end] {
		case "{":
			depth++
		case "}":
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

// expectsOperand reports whether a slash here would start a regular expression.
func (l *lexer) expectsOperand() bool {
	text := l.text[l.previous.start:l.previous.end]
	if l.previous.kind == punctuation {
		return !slices.Contains([]string{")", "]", "++", "--"}, text)
	}
	return slices.Contains(keywords[l.language], text)
}

// skipPattern passes a regular expression, if one ends on this line.
func (l *lexer) skipPattern() bool {
	isInClass := false
	for at := l.at + 1; at < len(l.text) && l.text[at] != '\n'; at++ {
		switch c := l.text[at]; {
		case c == '\\':
			at++
		case c == '[' || c == ']':
			isInClass = c == '['
		case c == '/' && !isInClass:
			l.at = at + 1
			l.skipLetters()
			return true
		}
	}
	return false
}
