package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Complete lists what could stand for the last, unfinished word of an expression,
// which it returns too. It works from tokens, since half a line has no syntax tree.
// env.Graph may be nil.
func (env *Env) Complete(text string, snapshots []string) (word string, candidates []string) {
	start := strings.LastIndexFunc(text, func(r rune) bool { return r < 0x80 && lex.IsBlank(r) || strings.ContainsRune("()=", r) }) + 1
	word = text[start:]
	sets := slices.Collect(maps.Keys(env.Sets))
	next, operand := expected(text[:start], sets)
	switch next {
	case tailSets:
		return word, append(OperatorNames(), sets...)
	case tailPatterns:
		return completePattern(env.Graph, word)
	case tailComparisons:
		return env.completeComparison(operand, text)
	case tailSnapshot:
		return word, snapshots
	default:
		return word, nil
	}
}

// CompletePattern is Complete for a list of patterns.
func (env *Env) CompletePattern(text string) (word string, candidates []string) {
	return completePattern(env.Graph, text[strings.LastIndexByte(text, ' ')+1:])
}

// expected says what may follow text; tailSets stands for any expression. operand
// is the text of the operand that such a tail belongs to.
func expected(text string, sets []string) (next tail, operand string) {
	// One entry for each operator or group that is still open, the innermost last.
	type open struct {
		operands int
		tail     tail
		group    bool
		// The operands are text[from:to].
		from, to int
	}
	stack := []open{{operands: 1, group: true}}
	top := func() *open { return &stack[len(stack)-1] }
	// finished closes the operators that the end of an operand completes.
	finished := func() {
		for top().operands = max(0, top().operands-1); top().operands == 0 && top().tail == tailNone && !top().group; {
			stack = stack[:len(stack)-1]
			top().operands = max(0, top().operands-1)
		}
	}
	s := scanner{text: text}
	for {
		if top().operands == 0 && top().to < top().from {
			top().to = s.at
		}
		token, err := s.Next()
		wantsSet := top().operands > 0 || top().tail == tailSets
		switch op := LookupOperator(token.Value); {
		case token.Type == lexer.EOF && wantsSet:
			return tailSets, ""
		case token.Type == lexer.EOF || err != nil:
			return top().tail, text[top().from:max(top().from, top().to)]
		case token.Type == tokenOpen && wantsSet:
			stack = append(stack, open{operands: 1, group: true})
		case token.Type == tokenOpen:
			stack = append(stack, open{tail: top().tail, group: true})
		case token.Type == tokenClose:
			for !top().group {
				stack = stack[:len(stack)-1]
			}
			stack = stack[:len(stack)-1]
			finished()
		case token.Type == tokenAssign || !wantsSet || IsAssignment(text[token.Pos.Offset:]):
		case op != nil && !slices.Contains(sets, token.Value) && (op.operands > 0 || op.tail != tailNone):
			stack = append(stack, open{operands: op.operands, tail: op.tail, from: s.at})
		default:
			finished()
		}
	}
}

func completePattern(g *hs.Graph, word string) (string, []string) {
	word = strings.TrimLeft(word, `^"'`)
	if g == nil {
		return word, nil
	}
	colon := fieldColon(word + "_")
	if base, found := strings.CutPrefix(word, "+"); found && colon < 0 {
		return base, baseNames(g, base)
	}
	if colon < 0 {
		names := slices.Collect(maps.Keys(kinds))
		for _, class := range g.Classes() {
			// Mixin applications have long made-up names and no instances. With nothing
			// typed, the SDK's thousand classes would crowd out the program's.
			if !strings.ContainsAny(class.Name, "& ") && (word != "" || class.Origin == hs.OriginApp) {
				names = append(names, class.Name, class.Library)
			}
		}
		for _, field := range g.Fields() {
			if word != "" {
				names = append(names, field.Declarer)
			}
		}
		return word, names
	}
	p, err := parsePattern(Word{Text: word[:colon] + ":."})
	if err != nil {
		return word, nil
	}
	p.bind(g)
	var names []string
	for _, field := range g.Fields() {
		if g.FieldsVary() || p.matchesDeclarer(field) {
			names = append(names, field.Name)
		}
	}
	for i := range g.Classes() {
		if class := &g.Classes()[i]; p.matchesClass(class) {
			for _, field := range class.Fields {
				names = append(names, g.Fields()[field].Name)
			}
		}
	}
	return word[colon+1:], names
}

// baseNames lists the classes that could follow "+", which takes no library and no kind.
func baseNames(g *hs.Graph, typed string) (names []string) {
	for _, class := range g.Classes() {
		if !strings.ContainsAny(class.Name, "& ") && (typed != "" || class.Origin == hs.OriginApp) {
			names = append(names, class.Name)
		}
	}
	return names
}
