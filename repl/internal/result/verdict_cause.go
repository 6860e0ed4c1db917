package result

import (
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
)

// This file words the part of a verdict that rests on the stack alone: a cause, and the locals of a pause.

// isNewCause is false for nil, and for a cause that the story has told already.
func (t *storyteller) isNewCause(cause *watch.Cause) bool {
	return cause != nil && !slices.Contains(t.told, string(cause.Kind))
}

func (t *storyteller) cause(s *SpikeAccount) {
	if s.Cause != nil {
		t.told = append(t.told, string(s.Cause.Kind))
	}
	// A snapshot that has the text tells more than samples do.
	isSuspected := s.Peak != nil && slices.ContainsFunc(s.Peak.Suspects, func(f Finding) bool { return f.Kind == string(watch.BytesAsJSON) })
	switch {
	case s.Cause != nil && s.Cause.List != nil:
		t.bytesAsJSON(s.Cause)
	case s.Cause != nil && !isSuspected:
		t.listAsJSON(s)
	case s.Pause != nil && s.Peak == nil:
		t.pause(s.Pause)
	}
}

func (t *storyteller) bytesAsJSON(cause *watch.Cause) {
	list := cause.List
	var key string
	if list.Key != "" {
		key = ", under the key " + strconv.Quote(list.Key) + ","
	}
	t.say(Lead, "It was encoding a %s of %s%s as a JSON array of numbers.", list.Type, words.Bytes(list.Length), key)
	t.add(Passage{Kind: Fix, Figure: "fix", Text: "Encode the bytes as base64, which would take " + words.Bytes(cause.Base64Bytes) + ", or keep them out of the JSON."})
	if pinsBuffer(*list) {
		t.say(Sentence, "That list is a view of a buffer of %s, as BytesBuilder.takeBytes returns one. Allocate the exact size if it is known.", words.Bytes(list.BufferBytes))
	}
}

func pinsBuffer(view watch.Local) bool { return view.Bytes > 0 && view.Bytes <= view.BufferBytes/2 }

func (t *storyteller) listAsJSON(s *SpikeAccount) {
	t.say(Lead, "Most of it went to encoding a long list as JSON, one element at a time.")
	advice := "If that list is bytes, such as a Uint8List, encode them as base64, or keep them out of the JSON."
	if t.isV8 && s.Pause == nil {
		advice += " A watch with --pause shows which list it is."
	}
	t.add(Passage{Kind: Fix, Figure: "fix", Text: advice})
}

// pause tells what a stack had where no snapshot does.
func (t *storyteller) pause(pause *watch.Pause) {
	frames := make([]hs.Frame, len(pause.Stack))
	for i, frame := range pause.Stack {
		frames[i] = hs.Frame{Function: frame.Function, App: frame.Own}
	}
	t.add(Passage{Kind: Calls, Text: "Running when it was paused:", Code: spellStack(frames)})
	for _, local := range pause.Locals {
		unit := "element"
		if local.Type == "String" {
			unit = "char"
		}
		text := local.Type + " of " + words.Count(local.Length, unit)
		if pinsBuffer(local) {
			text += ", which is a view of " + words.Bytes(local.Bytes) + " on a buffer of " + words.Bytes(local.BufferBytes)
		}
		t.add(Passage{Kind: Holder, Figure: "local", Text: text + ", in " + pause.Stack[local.Call].Function})
	}
}
