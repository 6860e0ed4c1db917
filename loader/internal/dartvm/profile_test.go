package dartvm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/loader/internal/target"
)

func TestAStepWithoutTicksGetsThoseOfItsLateReading(t *testing.T) {
	ticks := []tick{
		{micros: 50, stack: []target.Frame{{Function: "earlier"}}},
		{micros: 90, stack: []target.Frame{{Function: "quick"}}},
		{micros: 250, stack: []target.Frame{{Function: "later"}}},
	}
	span := func(from, to, lag int64) clockedSpan {
		return clockedSpan{interval{from, to}, interval{from - lag, from}}
	}
	functions := func(spans ...clockedSpan) [][]string {
		bySpan := make([][]string, len(spans))
		for _, s := range assignTicks(ticks, spans) {
			bySpan[s.Span] = append(bySpan[s.Span], s.Stack[0].Function)
		}
		return bySpan
	}
	assert.Equal(t, [][]string{{"quick"}}, functions(span(100, 200, 20)))
	assert.Equal(t, [][]string{{"earlier", "quick"}, {"quick"}}, functions(span(0, 100, 0), span(100, 200, 20)))
	assert.Equal(t, [][]string{nil}, functions(span(100, 200, 5)), "what ran before the heap was asked is a bystander")
	assert.Equal(t, [][]string{{"later"}}, functions(span(100, 300, 20)), "a step's own ticks are the better evidence")
}
