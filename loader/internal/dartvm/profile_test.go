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
	functions := func(intervals ...interval) [][]string {
		bySpan := make([][]string, len(intervals))
		for _, s := range assignTicks(ticks, intervals) {
			bySpan[s.Span] = append(bySpan[s.Span], s.Stack[0].Function)
		}
		return bySpan
	}
	assert.Equal(t, [][]string{{"quick"}}, functions(interval{from: 100, to: 200, lag: 20}))
	assert.Equal(t, [][]string{{"earlier", "quick"}, {"quick"}}, functions(interval{to: 100}, interval{from: 100, to: 200, lag: 20}))
	assert.Equal(t, [][]string{nil}, functions(interval{from: 100, to: 200, lag: 5}), "what ran before the heap was asked is a bystander")
	assert.Equal(t, [][]string{{"later"}}, functions(interval{from: 100, to: 300, lag: 20}), "a step's own ticks are the better evidence")
}
