package wording

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// The reasons why a healthy program can have a finding. One snapshot leaves more open than a series.
const (
	ExcuseOfPile          = "their arguments differ or are unknown, so the user may have gone that deep; leaks tells whether they multiply"
	ExcuseOfOrphans       = "they may be jobs that wait their turn; leaks tells whether they multiply"
	ExcuseOfUse           = "they are in use, and do not multiply"
	ExcuseOfUnknownSize   = "their size is not known; leaks tells whether they multiply"
	ExcuseOfTimerInSeries = "the timer is due within a minute"
	ExcuseOfTimer         = ExcuseOfTimerInSeries + "; leaks tells whether it is started again and again"
)

// TellMistake is Tell for a mistake.
func TellMistake(tracer *leaktrace.Tracer, m *leaktrace.Mistake) *Story {
	if m.Pile != nil {
		return &Story{Trace: m.Trace, tracer: tracer, known: m.Pile.Cause}
	}
	return Tell(tracer, m.Trace, nil)
}

// Mistake says what a mistake keeps, and how to mend it.
func (s *Story) Mistake(m *leaktrace.Mistake) (message, advice string) {
	if m.Pile != nil {
		return m.Pile.Message, m.Pile.Fix
	}
	if m.Ended == nil {
		return s.orphansMessage(m), s.orphansAdvice() + s.andRepeats(m)
	}
	if m.IsSetApart() {
		return s.endedMessage(m), s.ApartAdvice()
	}
	noun := m.Ended.Noun
	if m.Ended.Report != rules.Always && !m.Ended.GoesByNoun {
		noun = s.title(m.Objects[0])
	}
	advice = s.endedAdvice(noun) + s.andRepeats(m)
	if m.Ended.Note != "" {
		advice += " " + m.Ended.Note
	}
	return s.endedMessage(m), advice
}

func (s *Story) andRepeats(m *leaktrace.Mistake) string {
	if !m.HasRepeats {
		return ""
	}
	return " It was registered several times for one " + s.title(m.Objects[0]) + ", so undo each of those, or register it only once."
}

func (s *Story) endedMessage(m *leaktrace.Mistake) string {
	t := s.tracer
	ending := m.Ended.Verb
	if slices.ContainsFunc(m.Objects, func(o hs.ObjectID) bool { return t.StatusOf(o).Reason == leaktrace.Detached }) {
		ending = m.Ended.AbandonedVerb
	}
	message := s.countEnded(m) + " were " + ending + " but are still alive"
	if len(m.Objects) == 1 {
		message = s.countEnded(m) + " was " + ending + " but is still alive"
	}
	if m.OwnEnded != hs.None && !slices.Contains(m.Objects, m.OwnEnded) {
		message += ", along with " + words.A(life.LifecycleOf(t.Reader.Graph, m.OwnEnded).Verb) + " " + s.title(m.OwnEnded)
	}
	return message + s.withEstimate(m) + s.CountedElsewhere(m)
}

func (s *Story) withEstimate(m *leaktrace.Mistake) string {
	if m.EstimatedBytes <= m.Bytes {
		return ""
	}
	return withUncounted(m.EstimatedBytes)
}

func withUncounted(bytes int64) string {
	return ", with about " + words.Bytes(bytes) + " that the snapshot does not count"
}

// CountedElsewhere is the end of a mistake's message if another mistake has its bytes, and else "".
func (s *Story) CountedElsewhere(m *leaktrace.Mistake) string {
	if other := s.tracer.MistakeOf(m.Objects[0]); other != nil && other != m {
		return " (counted under " + TellMistake(s.tracer, other).Culprit() + ", which must let go too)"
	}
	return ""
}

func (s *Story) orphansMessage(m *leaktrace.Mistake) string {
	message := s.countEnded(m) + " are alive only through their own callbacks"
	if s.IsNeverEnded() {
		message = s.countEnded(m) + " were never " + life.LifecycleOf(s.tracer.Reader.Graph, m.Object).Verb + ", and only their own callbacks keep them alive"
	}
	return message + s.withEstimate(m) + s.CountedElsewhere(m)
}

// orphansAdvice blames whoever should have ended them, if it is known that nobody has.
func (s *Story) orphansAdvice() string {
	known, o := s.tracer.Knowledge(), s.Trace.Object
	undo := s.endedAdvice(s.title(o))
	cleanup := known.CleanupOf(o)
	if !s.IsNeverEnded() || cleanup.Call == "" {
		return undo
	}
	advice := cmp.Or(known.OpenFix(o), "Call "+cleanup.Call+" on each "+s.title(o)+" when its owner no longer needs it.")
	_, isInPackage := s.keepingPackage()
	switch {
	case cleanup.IsFound && s.tracer.IsOwnClass(cleanup.Declarer), isInPackage && len(s.Trace.Handles) == 0:
		return advice
	case cleanup.IsFound:
		return advice + " It has no " + cleanup.Call + " of its own yet. " + undo
	}
	return advice + " Its " + cleanup.Call + " must undo the hold too. " + undo
}

// AndWhereMade adds to the advice for objects that nobody ends the line at which to change that.
func AndWhereMade(advice, location string) string {
	return advice + " They are made at " + location + "."
}

// AndUndoneAlready adds to the advice to take back a callback, where the cleanup has that call. removal and additions are locations.
func AndUndoneAlready(advice, cleanup, removal string, additions []string) string {
	return advice + " There is such a call already, at " + removal + ". So check that it runs every time, also from an override of " + cleanup +
		", and that each addition, at " + joinWith("and", additions) + ", gets a removal of its own from the very same object. " +
		"If that line is newer than these objects, restart the app."
}

// AndMayComeLate adds to the advice for a registration that is made after an await, and so maybe after the cleanup.
func (s *Story) AndMayComeLate(advice string) string {
	return advice + " It is registered after an await, so check there that the " + s.title(s.Trace.Object) + " has not been " + s.Trace.Ended.Verb + " already."
}

// countEnded is like "8 _PageState", "2 _PageState and 1 _MenuState" or "4 BuildContexts".
func (s *Story) countEnded(m *leaktrace.Mistake) string {
	const mostClasses = 3
	counts := map[string]int64{}
	for _, o := range m.Objects {
		counts[s.title(o)]++
	}
	if len(counts) > mostClasses && m.Ended == nil {
		return words.Count(int64(len(m.Objects)), "object")
	}
	if len(counts) > mostClasses || m.Ended != nil && m.Ended.GoesByNoun && s.tracer.AuthorOf(m.Objects[0]) < author.Dependency {
		return words.Count(int64(len(m.Objects)), m.Ended.Noun)
	}
	titles := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for i, title := range titles {
		titles[i] = words.Number(counts[title]) + " " + title
	}
	return joinWith("and", titles)
}

// joinWith is like "a, b and c".
func joinWith(conjunction string, items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Unowned describes memory that the snapshot does not count, and says how to free it.
// The story is that of its handles.
func (s *Story) Unowned(u *leaktrace.Unowned) (message, advice string) {
	count := int64(len(u.Handles))
	if u.Kind != cause.KindImages {
		message = "Native memory that the snapshot charges to no object, likely behind " + words.Count(count, s.title(u.Handles[0])+" object")
		return message, "It is freed only with its owner. Remove the owners from " + s.container() + " when they are no longer needed, or free it yourself."
	}
	message = words.Count(count, "decoded image") + s.madeIn() + ", whose pixels the snapshot does not count"
	if u.Bytes == 0 {
		message += ", and whose size it lacks"
	}
	if s.Trace.IsFrameworks {
		return message, "They are on screen or in the image cache. Decode them at the size shown, with cacheWidth or ResizeImage, or lower imageCache.maximumSizeBytes."
	}
	return message, "Call dispose() on each Image that is no longer needed, and remove it from " + s.container() + "."
}
