package watch

import (
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// hiddenText stands for text that may be the program's data.
const hiddenText = "…"

// Redacted is a copy without the program's data: the labels of marks, the keys of locals,
// and the title and the addresses of a tab.
func (t *Timeline) Redacted() *Timeline {
	redacted := t.Clone()
	redacted.Marks = slices.Clone(t.Marks)
	for i := range redacted.Marks {
		redacted.Marks[i].Text = hiddenText
	}
	if t.Runtime == target.Chrome {
		redacted.Isolate = hiddenText
	}
	if t.IsV8() {
		redacted.Profiles = slices.Clone(t.Profiles)
		for i := range redacted.Profiles {
			redacted.Profiles[i].Frames = redactFrames(t.Profiles[i].Frames)
		}
	}
	redacted.Pauses = slices.Clone(t.Pauses)
	for i := range redacted.Pauses {
		pause := &redacted.Pauses[i]
		pause.Stack = redactFrames(pause.Stack)
		pause.Locals = slices.Clone(pause.Locals)
		for j := range pause.Locals {
			pause.Locals[j].Key = ""
		}
	}
	return redacted
}

func redactFrames(frames []Frame) []Frame {
	redacted := slices.Clone(frames)
	for i := range redacted {
		redacted[i].File = words.RedactedScript(redacted[i].File)
	}
	return redacted
}
