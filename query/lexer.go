package query

import (
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// maxNesting is how deep parentheses and operators may nest.
const maxNesting = 200

const (
	tokenWord lexer.TokenType = -(iota + 2)
	tokenOpen
	tokenClose
	tokenAssign
)

// definition splits a line into words, parentheses and "=". It does not decide
// whether a parenthesis groups an expression or belongs to a pattern: the parser
// glues touching tokens together again where it wants a pattern.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": tokenWord, "Open": tokenOpen, "Close": tokenClose, "Assign": tokenAssign}
}

func (definition) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	return &scanner{text: string(text)}, err
}

type scanner struct {
	text string
	at   int
	// open holds the offsets of the parentheses that are not closed yet.
	open []int
}

func (s *scanner) Next() (lexer.Token, error) {
	start := lex.SkipBlanks(s.text, s.at)
	token := lexer.Token{Pos: lexer.Position{Offset: start}}
	s.at = start + 1
	switch rest := s.text[start:]; {
	case rest == "":
		s.at = start
		token.Type = lexer.EOF
		if len(s.open) > 0 {
			return token, lex.Errorf(s.open[len(s.open)-1], `this "(" is never closed`)
		}
	case rest[0] == '(':
		s.open = append(s.open, start)
		token.Type = tokenOpen
		if len(s.open) > maxNesting {
			return token, lex.Errorf(start, "parentheses nest deeper than the limit of %d", maxNesting)
		}
	case rest[0] == ')':
		if len(s.open) == 0 {
			return token, lex.Errorf(start, `this ")" closes nothing`)
		}
		s.open = s.open[:len(s.open)-1]
		token.Type = tokenClose
	case rest[0] == '=' && !strings.HasPrefix(rest, "=="):
		token.Type = tokenAssign
	default:
		token.Type = tokenWord
		if err := s.scanWord(start); err != nil {
			return token, err
		}
	}
	token.Value = s.text[start:s.at]
	return token, nil
}

func (s *scanner) scanWord(start int) error {
	text := s.text
	for s.at = start; !lex.BlankAt(text, s.at); {
		rest := text[s.at:]
		switch {
		case opensQuote(text, s.at) && lex.QuoteEnd(text, s.at) > 0:
			s.at = lex.QuoteEnd(text, s.at)
		case s.at == start && opensQuote(text, s.at):
			return lex.Errorf(start, "this quote is never closed")
		case rest[0] == '\\' && !lex.BlankAt(rest, 1), len(rest) > 1 && rest[1] == '=' && strings.ContainsRune("=<>!", rune(rest[0])):
			s.at += 2
		case rest[0] == '[' && len(rest) > 1 && opensQuote(text, s.at+1):
			s.at++ // It starts a key, and the quotation is next.
		case rest[0] == '[':
			s.at += bracketLength(rest)
		case strings.ContainsRune("()=", rune(rest[0])):
			return nil
		default:
			s.at++
		}
	}
	return nil
}

// bracketLength is the size of the character class that text starts with, in
// which a parenthesis is just a character. It is 1 if the class is not closed.
func bracketLength(text string) int {
	const longest = 1000
	for i := 1; i < longest && !lex.BlankAt(text, min(i, len(text))); i++ {
		switch text[i] {
		case '\\':
			i++
		case ']':
			return i + 1
		}
	}
	return 1
}
