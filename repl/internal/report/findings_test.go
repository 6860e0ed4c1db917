package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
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
