package inspector

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chromedp/cdproto/profiler"
	"github.com/stretchr/testify/assert"
)

const handler = `// 😀; a comment { is no statement
function handle(path) {
  if (path === "/a;b") {
    cache.push(path); done();
  } else {
    done();
  }
}
`

// block is the range of V8's that starts at some code, and ends with the next of another.
func block(source, from, to string, count int64) *profiler.CoverageRange {
	start := strings.Index(source, from)
	end := start + strings.Index(source[start:], to) + len(to)
	units := func(text string) int64 { return int64(len(utf16.Encode([]rune(text)))) }
	return &profiler.CoverageRange{StartOffset: units(source[:start]), EndOffset: units(source[:end]), Count: count}
}

func splitScript(source string) *coveredScript {
	script := &coveredScript{firstLine: 1}
	script.split(source)
	return script
}

func TestAStatementHasTheCountOfItsBlock(t *testing.T) {
	script := splitScript(handler)
	whole := block(handler, "function", "\n}", 2)
	script.add([]*profiler.FunctionCoverage{{FunctionName: "handle", IsBlockCoverage: true, Ranges: []*profiler.CoverageRange{whole, block(handler, "{\n    cache", "}", 0)}}})
	// In a later round V8 counts only the calls.
	script.add([]*profiler.FunctionCoverage{{FunctionName: "handle", Ranges: []*profiler.CoverageRange{whole}}})

	type counted struct {
		line  int
		names string
		runs  int64
	}
	var got []counted
	for _, s := range script.functions()[0].Statements {
		got = append(got, counted{s.Line, s.Names, s.Runs})
	}
	assert.Equal(t, []counted{{2, "function handle path", 4}, {3, "if path", 0}, {4, "cache push path", 0}, {4, "done", 0}, {5, "else", 4}, {6, "done", 4}}, got)
}

func TestAKeyOutlastsMovedLinesAndTellsBranchesApart(t *testing.T) {
	keys := func(source string) (keys []string) {
		for _, s := range splitScript(source).statements {
			keys = append(keys, s.Key)
		}
		return keys
	}
	original := keys(handler)
	assert.Equal(t, original, keys("\n\n"+strings.ReplaceAll(handler, "\n", "\r\n")))
	assert.NotEqual(t, original[3], original[5], "both are done()")
}

// The ranges are those of V8, which may be of another text than the one that heapsh has.
func FuzzStatements(f *testing.F) {
	f.Add(handler, uint16(36), uint16(150), uint16(80), uint16(120))
	f.Add("`${/*`\n'\\\xff=>", uint16(9), uint16(2), uint16(0), uint16(999))
	f.Fuzz(func(t *testing.T, source string, from, to, blockFrom, blockTo uint16) {
		script := splitScript(source)
		script.add([]*profiler.FunctionCoverage{{FunctionName: "f", IsBlockCoverage: true, Ranges: []*profiler.CoverageRange{
			{StartOffset: int64(from), EndOffset: int64(to), Count: 2}, {StartOffset: int64(blockFrom), EndOffset: int64(blockTo)},
		}}})
		for _, function := range script.functions() {
			for _, s := range function.Statements {
				assert.Positive(t, s.Line)
				assert.LessOrEqual(t, s.Runs, int64(2))
			}
		}
	})
}
