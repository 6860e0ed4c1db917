package result

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
)

// This file words the part of a verdict that tells which code ran.

// authors lists the functions that the evidence supports, if any.
func (t *storyteller) authors(a watch.Authors) {
	for _, evidence := range a.Evidence {
		if evidence.LacksIsolate {
			t.say(Caution, "An isolate exited before its samples could be fetched, as those of Isolate.run and compute do. It may be the one that allocated.")
		}
		isListed := func(one watch.Allocation) bool { return one.Basis == evidence.Basis }
		if slices.ContainsFunc(a.Allocations, isListed) {
			t.say(Sentence, "Who allocated it, %s:", describeEvidence(evidence))
		}
		for _, one := range a.Allocations {
			if isListed(one) {
				t.add(authorPassage(one))
			}
		}
	}
}

// unknownAuthors follows what holds the memory, which is then the best that is known.
func (t *storyteller) unknownAuthors(a watch.Authors, isSlow bool) {
	switch {
	case len(a.Allocations) > 0:
	case slices.ContainsFunc(a.Evidence, func(e watch.Evidence) bool { return e.MostlyGarbage }):
		t.say(Sentence, "Who allocated it is not known: several functions allocated meanwhile, mostly garbage, and the samples do not tell whose objects stayed.")
	case t.isV8:
		t.say(Sentence, "Who allocated it is not known: the samples cover too little of the rise. V8 takes none of buffers and other memory outside its heap.")
	case isSlow:
		t.say(Sentence, "Who allocated it is not known: no sample caught the program allocating. Watch again with --trace and a class that grows.")
	default:
		t.say(Sentence, "Who allocated it is not known: too few samples caught the program allocating. --trace and a class tells where its objects are made.")
	}
}

func authorPassage(a watch.Allocation) Passage {
	passage := Passage{Kind: Author, Figure: percent(a.Share), Code: a.Function, Location: a.Location}
	if a.Calls != "" {
		passage.Code += " calls " + a.Calls
	}
	for _, caller := range a.Callers {
		passage.Code += " ← " + caller
	}
	if a.Foreign {
		passage.Text = ", with none of the program's code on the stack"
	}
	return passage
}

func percent(share float64) string {
	if share < 0.01 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

func describeEvidence(e watch.Evidence) string {
	var text string
	switch e.Basis {
	case watch.Bytes:
		text = "going by samples of the " + words.Bytes(e.Amount) + " allocated around the rise, garbage included"
	case watch.Objects:
		text = "going by " + words.Count(e.Amount, "traced object")
	default:
		text = "going by " + words.Count(e.Amount, "CPU sample") + " that caught it allocating"
	}
	if e.Incomplete {
		text += " (others fell out of the VM's buffer)"
	}
	return text
}

func (t *storyteller) running(s *SpikeAccount) {
	if t.NoStack && !t.isV8 && s.IsHighest {
		t.say(Aside, "This VM writes no stack into a snapshot, so what only locals held counts as garbage.")
	}
	for _, stack := range s.Running {
		lead := "Running at " + clock(s.RunningMillis)
		if len(s.Running) > 1 {
			lead += " in isolate " + stack.Thread
		}
		if slices.ContainsFunc(stack.Frames, func(f hs.Frame) bool { return f.App }) {
			t.add(Passage{Kind: Calls, Text: lead + ":", Code: spellStack(stack.Frames)})
		}
	}
}

// spellStack keeps the innermost call, the program's own, and those that the program made.
func spellStack(frames []hs.Frame) string {
	const most = 8
	var names []string
	for i, f := range frames {
		name := f.Function
		if i > 0 && !f.App && (i+1 == len(frames) || !frames[i+1].App) {
			name = "…"
		}
		names = append(names, name)
	}
	names = slices.Compact(names)
	if len(names) > most {
		names = append(names[:most], "…")
	} else if len(names) > 2 && names[len(names)-1] == "…" {
		names = names[:len(names)-1]
	}
	return strings.Join(slices.Compact(names), " ← ")
}
