package lex

import "strings"

// ReadQuote returns what the quotation at i holds, and the index after it, or -1.
// A doubled quote stands for itself. So does one after a backslash, unless it could
// be the closing one: a Windows folder ends in a backslash.
func ReadQuote(text string, i int) (content string, end int) {
	var out strings.Builder
	quote := text[i]
	isQuote := func(at int) bool { return at < len(text) && text[at] == quote }
	for i++; i < len(text); i++ {
		switch {
		case isQuote(i) && !isQuote(i+1):
			return out.String(), i + 1
		case isQuote(i), text[i] == '\\' && isQuote(i+1) && !isQuote(i+2) && !BlankAt(text, i+2) && text[i+2] != ')':
			i++
		}
		out.WriteByte(text[i])
	}
	return "", -1
}

// QuoteEnd is the index after the quotation at i, or -1 if that is never closed.
func QuoteEnd(text string, i int) int {
	_, end := ReadQuote(text, i)
	return end
}

// Unquote returns what is in word, and its quote, if all of word is one quotation.
func Unquote(word string) (text string, quote byte) {
	if strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'") {
		if content, end := ReadQuote(word, 0); end == len(word) {
			return content, word[0]
		}
	}
	return word, 0
}

// Quote spells text as a literal: one word that stands for exactly that text.
func Quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
