package result

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
)

// Passage is one sentence or row of a verdict, worded once for the terminal and the report.
// None has figures of two moments without naming both.
type Passage struct {
	Kind PassageKind
	// Figure stands in a column of its own. Code is calls, and Location a file and a line.
	Figure, Text, Code, Location string
	// Steps is the path of a HeldBy.
	Steps []string
}

// PassageKind says what a Passage is. It is also a class in the report's style sheet.
type PassageKind string

// The kinds. Those from Author on are the rows of a list.
const (
	Headline PassageKind = "headline"
	Lead     PassageKind = "lead"
	Sentence PassageKind = "sentence"
	Caution  PassageKind = "caution"
	Aside    PassageKind = "remark"
	Calls    PassageKind = "calls"
	Author   PassageKind = "author"
	Holder   PassageKind = "holder"
	Suspect  PassageKind = "suspect"
	Fix      PassageKind = "fix"
	HeldBy   PassageKind = "held"
	Detail   PassageKind = "detail"
)

// storyteller words a verdict.
type storyteller struct {
	*WatchVerdict
	chapters [][]Passage
	// told has the suspects and the notes that are in it already.
	told       []string
	hasToldRSS bool
}

// Story is how high the heap went, what ran, and what stayed and why, in chapters.
// It leaves out how the watch ended, and where its files are.
func (r *WatchVerdict) Story() [][]Passage {
	t := &storyteller{WatchVerdict: r}
	t.overview()
	if r.Climb != nil {
		t.climb()
	}
	t.spikes()
	t.afterwards()
	t.begin()
	for _, note := range r.Notes {
		t.note(note)
	}
	return slices.DeleteFunc(t.chapters, func(chapter []Passage) bool { return len(chapter) == 0 })
}

func (t *storyteller) begin() { t.chapters = append(t.chapters, nil) }

func (t *storyteller) add(passage Passage) {
	last := len(t.chapters) - 1
	t.chapters[last] = append(t.chapters[last], passage)
}

func (t *storyteller) say(kind PassageKind, format string, args ...any) {
	t.add(Passage{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

func (t *storyteller) note(text string) {
	if text != "" && !slices.Contains(t.told, text) {
		t.told = append(t.told, text)
		t.add(Passage{Kind: Caution, Text: text})
	}
}

func (t *storyteller) overview() {
	t.begin()
	if len(t.Spikes) > 1 {
		number := 1 + slices.IndexFunc(t.Spikes, func(s SpikeAccount) bool { return s.IsHighest })
		t.say(Sentence, "There were %s spikes, and number %d was the highest.", words.Number(int64(len(t.Spikes))), number)
	}
	if len(t.Spikes) == 0 && t.Climb == nil {
		t.say(Headline, "The heap %s.", rise(t.LowBytes, t.LowMillis, t.HighBytes, t.HighMillis))
		switch {
		case t.lastSilence != "":
			t.note(t.lastSilence)
		case t.After != nil && t.After.Added.Bytes+max(0, t.After.UnownedExternalDelta) >= t.SpikeBytes:
			t.say(Sentence, "But the readings missed a rise, which the last snapshot shows.")
		case t.HighBytes-t.LowBytes < t.SpikeBytes:
			t.say(Sentence, "That is no spike: one takes a rise of %s, which --spike changes.", words.Bytes(t.SpikeBytes))
		default:
			t.say(Sentence, "That is no spike, since no one heap was seen to rise by %s.", words.Bytes(t.SpikeBytes))
		}
	}
	if len(t.chapters[0]) > 0 {
		t.rss()
	}
}

// rss follows the first sentence, whichever that is.
func (t *storyteller) rss() {
	if t.HighRSS == 0 || t.hasToldRSS {
		return
	}
	t.hasToldRSS = true
	// V8 takes several times the heap for a snapshot, and keeps much of that.
	followsSnapshot := slices.ContainsFunc(t.Snapshots, func(s watch.Shot) bool { return s.Millis <= t.HighRSSMillis })
	var remark string
	if t.isV8 && followsSnapshot {
		remark = ", which includes what V8 took for snapshots"
	}
	t.say(Sentence, "RSS was highest at %s, with %s%s.", clock(t.HighRSSMillis), words.Bytes(t.HighRSS), remark)
}

func rise(low, lowMillis, high, highMillis int64) string {
	return fmt.Sprintf("rose by %s, from %s to %s, between %s and %s", words.Bytes(high-low), words.Bytes(low), words.Bytes(high), clock(lowMillis), clock(highMillis))
}

func heapName(isolate string) string {
	if isolate == "" {
		return "the heap"
	}
	return "the heap of the isolate " + isolate
}

func (t *storyteller) climb() {
	c := t.Climb
	t.begin()
	t.say(Headline, "The heap made a slow, steady climb of %s/s, from %s at %s to %s at %s.",
		words.Bytes(c.BytesPerSecond), words.Bytes(c.FromBytes), clock(c.FromMillis), words.Bytes(c.ToBytes), clock(c.ToMillis))
	t.rss()
	t.authors(c.Authors)
	switch {
	case c.Grown == nil:
		t.say(Sentence, "There is no snapshot of it, so what grows is not known.")
	case c.Grown.Heap == "":
		t.moment(c.Grown, "What grows:", "of it is")
	default:
		t.moment(c.Grown, "What grows in the isolate "+c.Grown.Heap+":", "of it is")
	}
	t.unknownAuthors(c.Authors, true)
}

func (t *storyteller) spikes() {
	const mostBrief = 10
	var brief []string
	for i := range t.Spikes {
		s := &t.Spikes[i]
		line := fmt.Sprintf("Spike %d, at %s, was %s.", i+1, clock(s.LowMillis), describeRise(s.Account))
		switch {
		case s.IsGarbage:
			brief = append(brief, line+" It was mostly garbage.")
		case s.Peak == nil && !s.IsHighest && !t.isNewCause(s.Cause):
			brief = append(brief, line+" It has no snapshot.")
		case len(t.Spikes) == 1:
			t.spike(s, capital(heapName(s.Heap)))
		default:
			t.spike(s, fmt.Sprintf("Spike %d: %s", i+1, heapName(s.Heap)))
		}
	}
	t.begin()
	for _, line := range brief[:min(len(brief), mostBrief)] {
		t.add(Passage{Kind: Sentence, Text: line})
	}
	if more := len(brief) - mostBrief; more > 0 {
		t.say(Aside, "… and %s (--format json lists all)", words.Count(int64(more), "more spike"))
	}
	if len(t.Swings) > 0 {
		t.say(Aside, "Left out as garbage: %s, the first at %s.", words.Count(int64(len(t.Swings)), "lower rise"), clock(t.Swings[0].LowMillis))
	}
}

func (t *storyteller) spike(s *SpikeAccount, title string) {
	t.begin()
	wasUnseen := s.Rise() < t.SpikeBytes && len(s.Stalls) > 0
	switch {
	case s.IsTurnover:
		t.say(Headline, "%s filled anew after %s, and had %s at %s.", title, clock(s.LowMillis), words.Bytes(s.HighBytes), clock(s.HighMillis))
		t.say(Sentence, "What it held before was collected only as this came, so the chart shows little or no fall between the two.")
	case wasUnseen:
		t.say(Headline, "%s could not be measured at its peak. It had %s at %s, and %s at %s.",
			title, words.Bytes(s.LowBytes), clock(s.LowMillis), words.Bytes(s.HighBytes), clock(s.HighMillis))
	case s.InOneCall:
		t.say(Headline, "%s %s, within one call.", title, rise(s.LowBytes, s.LowMillis, s.HighBytes, s.HighMillis))
	default:
		t.say(Headline, "%s %s.", title, rise(s.LowBytes, s.LowMillis, s.HighBytes, s.HighMillis))
	}
	t.rss()
	t.authors(s.Authors)
	t.cause(s)
	t.peak(s, wasUnseen)
	t.unknownAuthors(s.Authors, false)
	t.blobs(s.MadeBlob)
}

// peak tells what the spike's snapshot holds, or why there is none.
func (t *storyteller) peak(s *SpikeAccount, wasUnseen bool) {
	t.stalls(s)
	if s.Peak == nil {
		t.say(Sentence, "%s", whyNoSnapshot(s))
		return
	}
	t.running(s)
	when := map[watch.Timing]string{watch.OnTheWayUp: "On the way up,", watch.AtThePeak: "At the peak,", watch.AfterThePeak: "After the peak,"}[s.Timing()]
	if wasUnseen {
		when = "After the call,"
	}
	t.moment(s.Peak, when, "of it is")
	t.note(t.shortfall(s))
}

func whyNoSnapshot(s *SpikeAccount) string {
	left := words.Bytes(max(0, s.CollectedBytes-s.LowBytes))
	switch {
	case s.Cause != nil && s.Cause.List != nil:
		return "heapsh read that from the paused stack, so it took no snapshot of the peak."
	case s.CollectedBytes > 0 && (s.InOneCall || len(s.Stalls) > 0):
		return fmt.Sprintf("When the call had returned, a collection left %s of the rise, so this spike has no snapshot.", left)
	case s.CollectedBytes > 0:
		return fmt.Sprintf("It was garbage by the time of its snapshot: a collection left %s of the rise.", left)
	}
	return "This spike has no snapshot."
}

// stalls tells of a call that kept heapsh from looking.
func (t *storyteller) stalls(s *SpikeAccount) {
	if len(s.Stalls) == 0 || s.Pause != nil || s.InOneCall && s.Peak == nil {
		return
	}
	// A long collection can look the same, so a small part of the rise is not worth a word.
	largest := slices.MaxFunc(s.Stalls, func(a, b watch.Stall) int { return cmp.Compare(a.AllocatedBytes, b.AllocatedBytes) })
	if largest.AllocatedBytes >= s.Rise()/4 {
		t.say(Caution, "A synchronous call let no snapshot through for %s from %s on, and allocated about %s. No snapshot has what it held only meanwhile.",
			stop(largest.ToMillis-largest.FromMillis), clock(largest.FromMillis), words.Bytes(largest.AllocatedBytes))
	}
}

// shortfall explains a snapshot that has much less than its spike had, and is else "".
func (r *WatchVerdict) shortfall(s *SpikeAccount) string {
	if !s.FallsShort() {
		return ""
	}
	reason := "was collected before the app stopped"
	if s.Peak.Millis < s.HighMillis {
		reason = "came later"
	} else if r.isV8 {
		reason = "was garbage, which V8 collects first, or lived only within a synchronous call"
	}
	return fmt.Sprintf("The snapshot at %s caught only a part of the %s at %s: the rest %s.",
		clock(s.Peak.Millis), words.Bytes(s.HighBytes), clock(s.HighMillis), reason)
}

// blobs says once where the bytes of a Blob are.
func (t *storyteller) blobs(mayMatter bool) {
	if mayMatter {
		t.note("The program made a Blob. Its bytes lie outside the heap, so no figure here has them; they stay for as long as the Blob does, or a URL of it that has not been revoked.")
	}
}
