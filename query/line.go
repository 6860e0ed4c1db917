package query

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// opensQuote reports whether text[i] starts a quotation. In the middle of a word,
// as in don't or {"key", a quote is just a character.
func opensQuote(text string, i int) bool {
	if text[i] != '"' && text[i] != '\'' {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	switch before {
	case '[':
		end := lex.QuoteEnd(text, i)
		return end > 0 && strings.HasPrefix(text[end:], "]")
	case '~', '<', '>':
		const enough = 100
		return endsWithValue.MatchString(text[max(0, i-enough) : i-1])
	}
	return i == 0 || lex.IsBlank(before) || strings.ContainsRune("(^:=", before)
}

// endsWithValue matches the end of a value, as before the comparator of .name~"a b".
var endsWithValue = regexp.MustCompile(`(\.[\p{L}\p{N}_$#]*|\]|\b(` + strings.Join(values.AttributeNames(), "|") + `))$`)

// QuoteIfNeeded spells a path or a name as one word of a command.
func QuoteIfNeeded(text string) string {
	if text == "" || strings.ContainsFunc(text, lex.IsBlank) || strings.ContainsAny(text, `"'#=`) || text[0] == '-' {
		return lex.Quote(text)
	}
	return text
}

// Word is one blank-separated word of a command.
type Word struct {
	// Text is without its quotes.
	Text   string
	Quoted bool
	// Offset and End are its place in the line.
	Offset, End int
}

// wordEnd is where the blank-separated word at i ends.
func wordEnd(line string, i int) int {
	for !lex.BlankAt(line, i) {
		if end := 0; opensQuote(line, i) {
			end = lex.QuoteEnd(line, i)
			if end > 0 {
				i = end
				continue
			}
		}
		i++
	}
	return i
}

// Words splits a line at blanks outside quotes. Backslashes and parentheses mean
// nothing here, so that any path is a word.
func Words(line string) (words []Word) {
	for i := lex.SkipBlanks(line, 0); i < len(line); i = lex.SkipBlanks(line, i) {
		end := wordEnd(line, i)
		text, quote := lex.Unquote(line[i:end])
		words = append(words, Word{Text: text, Quoted: quote != 0, Offset: i, End: end})
		i = end
	}
	return words
}

var variable = regexp.MustCompile(`\$\{([^{}\s]*)\}`)

// Clean takes the comment off a line and puts in the value of each ${NAME}.
func Clean(line string, variables map[string]string) (string, error) {
	var out strings.Builder
	copied := 0
	for i, word := range Words(line) {
		raw := line[word.Offset:word.End]
		if raw == "#" || i == 0 && raw[0] == '#' {
			line = line[:word.Offset]
			break
		}
		expanded, err := expand(raw, variables)
		if err != nil {
			err.Offset += word.Offset
			return "", err
		}
		out.WriteString(line[copied:word.Offset] + expanded)
		copied = word.End
	}
	return strings.TrimRightFunc(out.String()+line[copied:], lex.IsBlank), nil
}

// expand fills in the variables of one word, and keeps it one word.
func expand(word string, variables map[string]string) (string, *lex.Error) {
	var out strings.Builder
	copied := 0
	needsQuotes := false
	for _, at := range variable.FindAllStringSubmatchIndex(word, -1) {
		name := word[at[2]:at[3]]
		value, isSet := variables[name]
		if !isSet {
			return "", lex.Errorf(at[0], "${%s} is not set; pass --set %s=VALUE%s", name, name, lex.Suggest(name, slices.Collect(maps.Keys(variables))))
		}
		if quote := quoteAround(word, at[0]); quote != "" {
			value = strings.ReplaceAll(value, quote, quote+quote)
		} else if value == "" && len(strings.TrimRight(word, ")")) == at[1]-at[0] || value == "#" || strings.ContainsFunc(value, lex.IsBlank) || strings.ContainsAny(value, `"'`) {
			needsQuotes = true
		}
		out.WriteString(word[copied:at[0]] + value)
		copied = at[1]
	}
	expanded := out.String() + word[copied:]
	if !needsQuotes {
		return expanded, nil
	}
	// Parentheses that close an expression, and the name of an option, stay outside.
	closing := word[max(copied, len(strings.TrimRight(word, ")"))):]
	option := optionName.FindString(word)
	inner := expanded[len(option) : len(expanded)-len(closing)]
	return option + "'" + strings.ReplaceAll(inner, "'", "''") + "'" + closing, nil
}

var optionName = regexp.MustCompile(`^--[a-z-]+=`)

// quoteAround is the quote that word[at] lies within, or "".
func quoteAround(word string, at int) string {
	for i := 0; i < at; i++ {
		if opensQuote(word, i) {
			end := lex.QuoteEnd(word, i)
			if end > at {
				return word[i : i+1]
			}
			i = max(i, end-1)
		}
	}
	return ""
}
