package leaktrace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Mistake is one reference that keeps ended objects alive, or one pile.
type Mistake struct {
	*Trace
	Digests
	Kind string
	// Objects is what is held directly: the ended objects, or the pile's surplus.
	Objects []hs.ObjectID
	// Bytes is what is alive only through mistakes and is charged to this one. No
	// byte is charged twice.
	Bytes int64
	// EstimatedBytes is the memory outside the snapshot that it keeps. Estimate sets it.
	EstimatedBytes int64
	// Spared is how many more objects a pile has, which are not too many.
	Spared          int
	Message, Remedy string
	// IsGrave says that it is a mistake at any size, and IsDoubtful that it is one
	// only if it keeps growing.
	IsGrave, IsDoubtful bool
	// IsNotable says that a doubtful one is worth showing in a single snapshot too.
	IsNotable bool
	// Timers is set if nothing holds the objects but these timers, which are due soon.
	// It is then a mistake only if they are started again and again.
	Timers []hs.ObjectID

	// seeds is where its claim starts, and ownEnded the program's gravest ended object in it.
	seeds    []hs.ObjectID
	ownEnded hs.ObjectID
	// key is that of its hold. A pile has none.
	key holdKey
}

// Entries is the objects that there is one of for each of Objects, on the way to the first:
// those from the culprit's last collection on. A registration, such as a running Ticker,
// has them from its first collection on, which can lie before the step that stands for it.
func (m *Mistake) Entries() (entries []hs.ObjectID) {
	first := m.culprit
	for i, s := range m.steps {
		if m.tracer.isContainer(s) && m.ID != "" {
			first = i
			break
		}
		if m.tracer.isContainer(s) {
			first = max(first, i)
		}
	}
	for _, s := range m.steps[first:] {
		entries = append(entries, s.Target)
	}
	return entries
}

// MistakeOf is the mistake that is charged for o, or nil.
func (t *Tracer) MistakeOf(o hs.ObjectID) *Mistake {
	if !t.isClaimed(o) {
		return nil
	}
	return t.Mistakes[t.claims.at(o)-1]
}

func (t *Tracer) isClaimed(o hs.ObjectID) bool { return t.claims.at(o) != 0 }

// findMistakes charges each stranded object to one mistake. The holds that the
// program made come first. A hold of the framework's on what those are charged for is
// only their effect, as when a State that was not cleaned up stays in a registry too.
func (t *Tracer) findMistakes() {
	if len(t.crossings) == 0 && len(t.piles) == 0 {
		return
	}
	t.unclaimed = t.stranded.Union(t.inDoubt)
	var direct, others []*hold
	for _, h := range t.groupCrossings() {
		if h.isDirect() {
			direct = append(direct, h)
		} else {
			others = append(others, h)
		}
	}
	for _, h := range direct {
		t.add(h.mistake())
	}
	for _, pile := range t.piles {
		t.add(t.pileMistake(pile))
	}
	// All are seeded before any spreads, so that none takes what another holds directly.
	for i := range t.Mistakes {
		t.spread(i)
	}
	for _, h := range others {
		if !h.dropClaimed() {
			continue
		}
		m := h.mistake()
		// A registry's keys go along with its values.
		index := slices.IndexFunc(t.Mistakes, func(other *Mistake) bool {
			return h.key.maker == "" && h.key.isExpiring == other.key.isExpiring && other.key.culprit == h.key.culprit && other.key.root == h.key.root
		})
		if index < 0 {
			index = len(t.Mistakes)
			t.Mistakes = append(t.Mistakes, m)
		}
		t.seed(index, m.seeds)
		t.spread(index)
	}
	for _, m := range t.Mistakes {
		if m.Message == "" {
			t.describeEnded(m)
		}
	}
}

func (t *Tracer) add(m *Mistake) {
	t.Mistakes = append(t.Mistakes, m)
	t.seed(len(t.Mistakes)-1, m.seeds)
}

// seed charges a mistake for those of some objects that are still free, and makes them its seeds.
func (t *Tracer) seed(index int, objects []hs.ObjectID) {
	t.Mistakes[index].seeds = slices.DeleteFunc(objects, func(o hs.ObjectID) bool { return !t.charge(index, o) })
}

func (t *Tracer) charge(index int, o hs.ObjectID) bool {
	m := t.Mistakes[index]
	territory := t.stranded
	if m.IsDoubtful {
		territory = t.inDoubt
	}
	if !territory.Has(o) || t.isClaimed(o) {
		return false
	}
	t.unclaimed.Remove(o)
	t.claims.set(o, index+1)
	m.Bytes += t.g.Bytes(o)
	if m.ownEnded == hs.None && t.authors.OfObject(o) >= author.Dependency && t.lives.Ended.Has(o) && life.KindOf(t.g, o).Weight == life.Grave {
		m.ownEnded = o
	}
	return true
}

// spread charges a mistake for all that its seeds lead to and that is still free.
func (t *Tracer) spread(index int) {
	queue := t.Mistakes[index].seeds
	t.Mistakes[index].seeds = nil
	const batch = 256
	for next, fetched := 0, 0; next < len(queue) && !t.cancel.Requested(); next++ {
		if next == fetched {
			fetched = min(next+batch, len(queue))
			t.g.Prefetch(queue[next:fetched])
		}
		o := queue[next]
		for _, ref := range t.g.Refs(o) {
			if t.unclaimed.Has(ref.Target()) && !ref.IsWeak() && t.charge(index, ref.Target()) {
				queue = bulk.Append(queue, ref.Target())
			}
		}
		for _, entry := range t.anchored.Entries().WithKey(o) {
			if t.charge(index, entry.Value) {
				queue = bulk.Append(queue, entry.Value)
			}
		}
	}
}

func (t *Tracer) pileMistake(pile cause.Pile) *Mistake {
	trace := t.start(t.hopInto(pile.Holder, pile.Surplus[0]))
	trace.culprit = t.climb(trace.steps, len(trace.steps)-1, true)
	trace.Cause = pile.Cause
	trace.Holder = pile.Culprit
	if code, isCode := t.source.Code(pile.Subject); isCode {
		trace.Callback = &code
		trace.callback = pile.Subject
	} else {
		trace.Kept = pile.Subject
	}
	trace.chooseSubject()
	short := digest(pile.ID, pile.Identity)
	return &Mistake{
		Trace: trace, Digests: Digests{Short: spellDigest(short), Long: spellDigest(short + 1)},
		Kind: pile.Kind, Objects: pile.Surplus, Spared: pile.Spared, Message: pile.Message, Remedy: pile.Fix,
		IsGrave: pile.IsTelling, IsDoubtful: !pile.IsTelling, IsNotable: pile.IsNotable,
		seeds: slices.Concat(pile.Surplus, pile.Attached),
	}
}

// describeEnded puts a mistake into words, once it is known what it is charged for.
func (t *Tracer) describeEnded(m *Mistake) {
	kind := life.KindOf(t.g, m.Objects[0])
	if m.ownEnded != hs.None && (m.Subject == "" || m.Callback == nil && t.AuthorOf(m.Kept) < author.Dependency) {
		m.Subject = t.Reader.BareTitle(m.ownEnded)
		m.Library = t.g.Class(m.ownEnded).Library
		m.IsFrameworks = false
	}
	m.IsGrave = kind.Weight == life.Grave || m.ownEnded != hs.None || m.isHoarded()
	verb := " were "
	rest := " but are still alive"
	if len(m.Objects) == 1 {
		verb = " was "
		rest = " but is still alive"
	}
	ending := kind.Verb
	if slices.ContainsFunc(m.Objects, t.lives.Detached.Has) {
		ending = kind.DetachedVerb
	}
	m.Message = t.nameEnded(m.Objects, kind) + verb + ending + rest
	if m.ownEnded != hs.None && !slices.Contains(m.Objects, m.ownEnded) {
		m.Message += ", and with that a " + life.KindOf(t.g, m.ownEnded).Verb + " " + t.Reader.BareTitle(m.ownEnded)
	}
	if other := t.MistakeOf(m.Objects[0]); other != nil && other != m {
		m.Message += " (counted under " + other.Culprit + ", which must let go too)"
	}
	noun := kind.Noun
	if kind.Weight != life.Grave && !kind.IsFaceless {
		noun = t.Reader.BareTitle(m.Objects[0])
	}
	m.Remedy = m.endedAdvice(noun)
	if kind.Burden != "" && !m.IsSetApart() {
		m.Remedy += " " + kind.Burden
	}
}

// isHoarded reports whether one collection has several of the ended objects, and either
// it or they are the program's own.
func (m *Mistake) isHoarded() bool {
	const several = 3
	t := m.tracer
	return len(m.Objects) >= several && m.passesContainer() && max(t.authorOfStep(m.steps[m.culprit]), t.AuthorOf(m.Kept)) == author.Own
}

// nameEnded is like "8 _PageState", "2 _PageState and 1 _MenuState" or "4 BuildContexts".
func (t *Tracer) nameEnded(objects []hs.ObjectID, kind *life.Kind) string {
	const mostClasses = 3
	counts := map[string]int64{}
	for _, o := range objects {
		counts[t.Reader.BareTitle(o)]++
	}
	if len(counts) > mostClasses || kind.IsFaceless && t.AuthorOf(objects[0]) < author.Dependency {
		return words.Count(int64(len(objects)), kind.Noun)
	}
	titles := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for i, title := range titles {
		titles[i] = words.Number(counts[title]) + " " + title
	}
	last := len(titles) - 1
	if last == 0 {
		return titles[0]
	}
	return strings.Join(titles[:last], ", ") + " and " + titles[last]
}
