package inspector

// This file cuts a script into statements, and gives them the counts of V8's coverage. The cuts go by the
// text alone, so that a statement has the same key whether or not it has run. They need not follow the grammar.

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/chromedp/cdproto/profiler"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

// coveredScript is one of the program's own.
type coveredScript struct {
	url        string
	firstLine  int
	length     int
	statements []statement
	// byStart has the functions that have run, by the offset at which they start.
	byStart map[int64]*coveredFunction
}

type coveredFunction struct {
	name string
	// isCounted says that the runs of its blocks were counted in some round.
	isCounted bool
}

type statement struct {
	v8.RanStatement
	// from and to count UTF-16 units, as V8 does.
	from, to int
	// function is nil until that has run.
	function *coveredFunction
}

var (
	literalOrComment = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`(?:\\\\.|[^`\\\\\\n])*`" + `|//.*|/\*(?s:.*?)\*/`)
	// A statement takes the brace that opens a block along, and so has run only if the block has.
	statementForm = regexp.MustCompile(`(?m)[^\s;{}][^\n;{}]*?(?:=>|\{|[;}]|$)`)
	nameForm      = regexp.MustCompile(`[#A-Za-z_$][\w$]*`)
)

// inUnits has one byte for each UTF-16 unit of a text.
func inUnits(text string) string {
	var units strings.Builder
	for _, r := range text {
		if r < 0x80 {
			units.WriteRune(r)
		} else {
			units.WriteString(strings.Repeat("_", utf16.RuneLen(r)))
		}
	}
	return units.String()
}

func (s *coveredScript) split(source string) {
	text := inUnits(source)
	// In code, comments are blank and literals are all quotes.
	code := literalOrComment.ReplaceAllStringFunc(text, func(found string) string {
		return strings.Map(func(r rune) rune {
			switch {
			case r == '\n':
				return r
			case found[0] == '/':
				return ' '
			}
			return '"'
		}, found)
	})
	s.length = len(text)
	s.byStart = map[int64]*coveredFunction{}
	// heads has the lines that the current one is indented under. The nearest tells like statements apart.
	type head struct {
		indent int
		text   string
	}
	heads := []head{{indent: -1}}
	start, number := 0, s.firstLine
	for line := range strings.Lines(code) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if end := len(strings.TrimRight(line, " \t\r\n")); indent < end {
			for heads[len(heads)-1].indent >= indent {
				heads = heads[:len(heads)-1]
			}
			s.splitLine(text, line[:end], start, number, heads[len(heads)-1].text)
			const longestHead = 200
			heads = append(heads, head{indent, text[start+indent : start+min(end, indent+longestHead)]})
		}
		start += len(line)
		number++
	}
}

// splitLine takes the code of the line that starts at an offset of the text.
func (s *coveredScript) splitLine(text, line string, start, number int, context string) {
	const mostNames = 12
	for _, span := range statementForm.FindAllStringIndex(line, -1) {
		code := strings.TrimRight(line[span[0]:span[1]], " \t;}")
		names := nameForm.FindAllString(code, mostNames)
		if len(names) == 0 {
			continue
		}
		from := start + span[0]
		to := from + len(code)
		ran := v8.RanStatement{Key: hs.StatementKey(context, text[from:to]), Line: number, Names: strings.Join(names, " ")}
		s.statements = append(s.statements, statement{RanStatement: ran, from: from, to: to})
	}
}

// place is what a round's coverage says of one unit of a script.
type place struct {
	function *profiler.FunctionCoverage
	count    int64
}

// add takes the coverage of one round.
func (s *coveredScript) add(functions []*profiler.FunctionCoverage) {
	// V8 lists what is outside before what lies in it, so the innermost has the last word.
	places := make([]place, s.length)
	for _, function := range functions {
		if function == nil || slices.Contains(function.Ranges, nil) {
			continue
		}
		for _, block := range function.Ranges {
			for at := max(0, block.StartOffset); at < min(block.EndOffset, int64(s.length)); at++ {
				places[at] = place{function, block.Count}
			}
		}
	}
	for i := range s.statements {
		s.count(&s.statements[i], places)
	}
}

func (s *coveredScript) count(st *statement, places []place) {
	function := places[st.from].function
	if function == nil || function.Ranges[0].Count == 0 {
		return
	}
	start := function.Ranges[0].StartOffset
	if s.byStart[start] == nil {
		s.byStart[start] = &coveredFunction{name: function.FunctionName}
	}
	st.function = s.byStart[start]
	runs := places[st.from].count
	for _, p := range places[st.from:st.to] {
		if p.function == function {
			runs = min(runs, p.count)
		}
	}
	switch {
	case function.IsBlockCoverage:
		st.function.isCounted = true
		st.Runs += runs
	case st.Runs > 0:
		// Each round does the same work, so a call is taken to go the ways that it went in the first.
		st.Runs += runs
	}
}

func (s *coveredScript) functions() (functions []v8.RanFunction) {
	indexes := map[*coveredFunction]int{}
	for _, st := range s.statements {
		i, isListed := indexes[st.function]
		if !isListed {
			i = len(functions)
			indexes[st.function] = i
			function := v8.RanFunction{Script: s.url, IsIdle: st.function == nil}
			if st.function != nil {
				function.Name = st.function.name
				function.IsUncounted = !st.function.isCounted
			}
			functions = append(functions, function)
		}
		if st.function == nil {
			st.Names = ""
		}
		functions[i].Statements = append(functions[i].Statements, st.RanStatement)
	}
	return functions
}
