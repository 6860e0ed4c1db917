package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// This file words the part of a verdict that tells what a snapshot holds.

func (t *storyteller) afterwards() {
	if t.After == nil {
		t.begin()
		t.say(Sentence, "There is no snapshot from afterwards, so what stayed in memory is not known. The heap had %s at the start, and %s when it was last measured.",
			words.Bytes(t.firstBytes), words.Bytes(t.lastBytes))
	}
	for _, m := range append([]*Moment{t.After}, t.AfterElsewhere...) {
		if m == nil || t.Climb != nil && m == t.Climb.Grown {
			continue
		}
		when := "Afterwards,"
		if m.Heap != "" {
			when += " in the isolate " + m.Heap + ","
		}
		t.begin()
		t.moment(m, when, "is still held that is")
	}
}

func (m *Moment) since() string {
	if m.Since == nil || m.Since.IsStart {
		return "the start"
	}
	return fmt.Sprintf("%s (snapshot %s)", clock(m.Since.Millis), m.Since.Snapshot)
}

// moment puts link between the size of what was added and "new since".
func (t *storyteller) moment(m *Moment, when, link string) {
	state := words.Bytes(m.Live.Bytes) + " was live"
	if !t.isV8 {
		state += " and " + words.Bytes(m.Garbage.Bytes) + " was garbage"
	}
	t.say(Lead, "%s at %s (snapshot %s), %s.", when, clock(m.Millis), m.Snapshot, state)
	added := fmt.Sprintf("%s %s new since %s", words.Bytes(m.Added.Bytes), link, m.since())
	if m.Since == nil {
		added = words.Bytes(m.Added.Bytes) + " of it is held by the program"
	}
	// A runtime adds about that much by itself, as it loads its libraries.
	isLittle := m.Added.Bytes < min(1<<20, t.SpikeBytes/8)
	switch {
	case isLittle:
		t.say(Sentence, "%s.", added)
	case len(m.Holders) == 0:
		t.say(Sentence, "%s, and no one holder has much of it.", added)
	default:
		t.say(Sentence, "%s:", added)
		t.holders(m)
	}
	if m.UnownedExternalBytes > 0 {
		t.say(Lead, "Another %s was native memory on no object (%s since %s).",
			words.Bytes(m.UnownedExternalBytes), words.Signed(m.UnownedExternalDelta, words.Bytes), m.since())
	}
	t.blobs(m.NewBlobs > 0)
	for _, f := range m.Suspects {
		if !slices.Contains(t.told, f.Message) && (f.Subject != "" || !isLittle && f.Bytes >= m.Added.Bytes/20) {
			t.told = append(t.told, f.Message)
			t.add(Passage{Kind: Suspect, Figure: "suspect", Text: f.Message})
			t.add(Passage{Kind: Detail, Text: "Culprit: " + f.Culprit + ". " + f.Advice})
			location := cmp.Or(f.CulpritLocation, f.Location)
			if f.IsOnItsLine() {
				location = f.Location
			}
			if location != "" {
				t.add(Passage{Kind: Detail, Location: location})
			}
		}
	}
}

func (t *storyteller) holders(m *Moment) {
	for _, reason := range m.Holders {
		what := reason.Object.Full(headingWidth)
		if reason.Count > 1 {
			what = words.Count(reason.Count, "object") + ", such as " + what
		}
		t.add(Passage{Kind: Holder, Figure: words.Bytes(reason.Bytes), Text: what})
		var shown []string
		for _, hold := range reason.Holds {
			steps := withoutMiddle(texts(hold.Steps))
			if path := strings.Join(steps, " → "); !slices.Contains(shown, path) {
				shown = append(shown, path)
				t.add(Passage{Kind: HeldBy, Text: "held by", Code: path, Steps: steps})
			}
		}
		if reason.MoreHolds > 0 {
			t.say(Detail, "… and %s", words.Count(int64(reason.MoreHolds), "more hold"))
		}
		for _, remark := range WordAllocated(reason.Allocated) {
			t.add(Passage{Kind: Detail, Text: remark.Text, Location: remark.Location})
		}
	}
	if m.Rest.Bytes > 0 {
		t.add(Passage{Kind: Holder, Figure: words.Bytes(m.Rest.Bytes), Text: "the rest"})
	}
}

// withoutMiddle shortens a long path to its root and its holder. why has all of it.
func withoutMiddle(steps []string) []string {
	const longest, kept = 8, 4
	if len(steps) <= longest {
		return steps
	}
	return slices.Concat(steps[:1], []string{"…"}, steps[len(steps)-kept:])
}
