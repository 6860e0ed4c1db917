package syntax

import "strings"

// A quote has about this many bytes before and after its token at most. A bundle can be one line.
const (
	quotedBefore = 120
	quotedAfter  = 120
)

const ellipsis = "…"

// Quote is the code on the line of a token, without comments. If it is redacted, an ellipsis
// stands for each string and number, so that only names are left.
func (f *File) Quote(at Token, isRedacted bool) string {
	line, start := f.Line(at), f.tokens[at].start
	first, _ := f.tokenFrom(max(f.lines[line-1], start-quotedBefore))
	var quote strings.Builder
	if first > 0 && f.Line(first-1) == line {
		quote.WriteString(ellipsis + " ")
	}
	for t := first; f.All().Has(t) && f.Line(t) == line; t++ {
		if t > first && f.tokens[t-1].end < f.tokens[t].start {
			quote.WriteByte(' ')
		}
		if f.tokens[t].start > start+quotedAfter {
			quote.WriteString(ellipsis)
			break
		}
		quote.WriteString(f.quoteToken(t, isRedacted))
	}
	return quote.String()
}

func (f *File) quoteToken(t Token, isRedacted bool) string {
	text := f.Text(t)
	switch {
	case f.isKind(t, quotation) && (isRedacted || len(text) > quotedAfter || strings.Contains(text, "\n")):
		return "'" + ellipsis + "'"
	case f.isKind(t, number) && isRedacted, len(text) > quotedAfter:
		return ellipsis
	}
	return text
}
