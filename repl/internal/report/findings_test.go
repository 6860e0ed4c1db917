package report

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func TestWhatIsUnderlinedIsWhatTheFindingCallsItsCulprit(t *testing.T) {
	inObjects := paths.Path{{Text: "static globalThis.zoo", Culprit: true}, {Text: "Object.view", Field: "view"}, {Text: "Uint8Array.buffer", Field: "buffer"}}
	inTimers := paths.Path{{Text: "static _Timer._heap", Culprit: true}, {Text: "_TimerHeap._list", Field: "_list"}, {Text: "[*]"}}
	for _, test := range []struct {
		culprit string
		path    paths.Path
		want    []string
	}{
		{"globalThis.zoo.view", inObjects, []string{"static globalThis.zoo", "Object.view"}},
		{"globalThis.zoo.viewer", inObjects, []string{"static globalThis.zoo"}},
		{"a periodic Timer", inTimers, []string{"static _Timer._heap"}},
	} {
		var f finding
		f.Culprit, f.Path = test.culprit, test.path
		var underlined []string
		for _, step := range f.Trace() {
			if step.Culprit {
				underlined = append(underlined, step.Text)
			}
		}
		assert.Equal(t, test.want, underlined, test.culprit)
	}
}

// What the layout allocates stands in for its time, and does not depend on the machine.
func TestManyFindingsTakeLinearWork(t *testing.T) {
	work := func(count int) uint64 {
		answer := &result.Findings{Findings: make([]result.Finding, count), Framework: make([]result.Finding, count)}
		for i := range count {
			answer.Findings[i].Signature = "leak-" + strconv.Itoa(i)
			answer.Framework[i].Signature = "garbage-" + strconv.Itoa(i)
		}
		return heaptest.Allocated(func() {
			list := page{Contents: &Contents{}}.List(&Findings{Findings: answer})
			assert.EqualValues(t, count-mostFindings, list.Pruned)
		})
	}
	assert.Less(t, work(800), 6*work(200))
}
