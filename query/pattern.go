package query

import (
	"regexp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// kinds are the patterns that stand for all of a runtime's classes of one kind.
var kinds = map[string]hs.Kind{"String": hs.KindString, "List": hs.KindList, "Map": hs.KindMap, "Set": hs.KindSet, "Bytes": hs.KindBytes}

// pattern selects classes or, if it has a field, references.
type pattern struct {
	Word
	negated bool
	kind    hs.Kind
	class   lex.Pattern
	// exact says that class is a literal, which is not tried on libraries.
	exact bool
	field *lex.Pattern
	// base is the name after "+". Its subtypes are known once the pattern is bound to a graph.
	base     string
	subtypes map[*hs.Class]bool
	// warned says that the user has been told what to write instead.
	warned bool
}

func equal(text, literal string) bool { return text == literal }

func parsePattern(word Word) (p pattern, err error) {
	p.Word = word
	class, negated := strings.CutPrefix(word.Text, "^")
	p.negated = negated
	if class == "" {
		return p, lex.Errorf(word.Offset, "a pattern is missing after ^")
	}
	if colon := fieldColon(class); colon >= 0 {
		field, err := lex.ParsePattern(class[colon+1:], word.End-len(class)+colon+1, equal)
		if err != nil {
			return p, err
		}
		class = class[:colon]
		p.field = &field
	}
	if base, found := strings.CutPrefix(class, "+"); found {
		return p, p.parseBase(base)
	}
	_, quote := lex.Unquote(class)
	p.kind = kinds[class]
	p.exact = quote == '"'
	p.class, err = lex.ParsePattern(class, word.Offset, equal)
	return p, err
}

var scheme = regexp.MustCompile(`(^|\|)(dart|package|file|node|https?|org-dartlang-[a-z]+)$`)

// fieldColon finds the colon between a class and a field. That of a URI, or one
// in quotes, brackets or parentheses, is none.
func fieldColon(text string) int {
	depth := 0
	for i := 0; i < len(text)-1; i++ {
		switch c := text[i]; {
		case i == 0 && opensQuote(text, i):
			i = max(i, lex.QuoteEnd(text, i)-1)
		case c == '\\':
			i++
		case c == '[':
			i += bracketLength(text[i:]) - 1
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ':' && depth == 0 && text[i+1] != '/' && !scheme.MatchString(text[max(0, i-32):i]):
			return i
		}
	}
	return -1
}

func (p *pattern) matchesClass(class *hs.Class) bool {
	if p.base != "" {
		return p.subtypes[class]
	}
	if p.kind != hs.KindOther {
		return class.Kind == p.kind
	}
	return p.class.Matches(class.Name) || !p.exact && p.class.Matches(class.Library)
}

func (p *pattern) matchesField(field hs.Field) bool {
	return field.Name != "" && p.field.Matches(field.Name) || field.Alias != "" && p.field.Matches(field.Alias)
}

// matchesDeclarer reports whether the class part names the class that declares a static.
func (p *pattern) matchesDeclarer(field hs.Field) bool {
	return field.Declarer != "" && p.kind == hs.KindOther && p.class.Matches(field.Declarer)
}

// check reports a match that was abandoned.
func (p *pattern) check() error {
	if err := p.class.Check(p.Offset); err != nil || p.field == nil {
		return err
	}
	return p.field.Check(p.Offset)
}
