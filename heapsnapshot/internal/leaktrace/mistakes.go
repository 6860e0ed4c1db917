package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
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
	// Pile is set if the objects have not ended, but are too many.
	Pile *cause.Pile
	// OrphanClass is set if the objects have not ended either, but only their own callbacks keep them.
	OrphanClass string
	// OwnEnded is one of the program's objects in Bytes that has ended and is a mistake at any size, or None.
	OwnEnded hs.ObjectID
	// Unless it is a pile, its Digests are made of the culprit of Nearest, the class
	// or function at fault, and the static or isolate that it hangs from.
	Nearest     *Trace
	Maker, Root string
	// Traces has one for each of the routes by which its objects are held. A pile has none.
	Traces []*Trace
	// Joined has the holds that go with the same change. They have only their traces and signatures.
	Joined []*Mistake
	// HasRepeats says that one of the objects is held by several callbacks of one function.
	HasRepeats bool
	// IsGrave says that it is a mistake at any size, and IsSuspected that it is one
	// only if it keeps growing.
	IsGrave, IsSuspected bool
	// IsNotable says that a suspected one is worth showing in a single snapshot too.
	IsNotable bool
	// Timers is set if nothing holds the objects but these timers, which are due soon.
	// It is then a mistake only if they are started again and again.
	Timers []hs.ObjectID

	// seeds is where its claim starts.
	seeds []hs.ObjectID
	// otherHolder holds another of the objects as the traced one is held, or is None.
	otherHolder hs.ObjectID
	// holders has the objects that refer to its own.
	holders []hs.ObjectID
	// key and change are those of its refGroup. A pile has none.
	key, change groupKey
}

// FirstOwnStep is the index of the first step that leads to little but a mistake's objects. That is
// the culprit, unless each object has one of its own: then it is the reference that they all hang from.
// A registration, such as a running Ticker, starts at the collection that has it.
func (t *Tracer) FirstOwnStep(m *Mistake) int {
	first := m.Culprit
	if entry := slices.IndexFunc(m.Steps[:first], func(s Step) bool { return s.IsEntry }); entry >= 0 && m.Rule.Registration != "" {
		first = t.CulpritFor(m.Steps[:entry+1], false)
	}
	for m.otherHolder != hs.None && first > 0 && !t.AllPass([]hs.ObjectID{m.otherHolder}, m.Steps[first].Owner) {
		first = t.CulpritFor(m.Steps[:first], false)
	}
	return first
}

// EndedParts lists the ended objects of a dependency that hang closely from a mistake's traced one, and that make no finding themselves.
func (t *Tracer) EndedParts(m *Mistake) (parts []hs.ObjectID) {
	const most = 100
	for queue, i := []hs.ObjectID{m.Object}, 0; i < len(queue); i++ {
		for child := range t.anchored.Children(queue[i]) {
			if len(queue) == most || t.authors.OfObject(child) != author.Dependency {
				continue
			}
			queue = append(queue, child)
			if t.lives.Ended.Has(child) && t.reportOf(child) == rules.Never {
				parts = append(parts, child)
			}
		}
	}
	return parts
}

// MistakeOf is the mistake that is charged for o, or nil.
func (t *Tracer) MistakeOf(o hs.ObjectID) *Mistake {
	if !t.isClaimed(o) {
		return nil
	}
	return t.Mistakes[t.claims.at(o)-1]
}

func (t *Tracer) isClaimed(o hs.ObjectID) bool { return t.claims.at(o) != 0 }

// findMistakes charges each object that leaks retain to one mistake. The holds that the
// program made come first. A hold of the framework's on what those are charged for is
// only their effect, as when a State that was not cleaned up stays in a registry too.
func (t *Tracer) findMistakes() {
	if len(t.leakingRefs) == 0 && len(t.suspectedRefs) == 0 && len(t.piles) == 0 {
		return
	}
	t.unclaimed = t.retainedByLeaks.Union(t.retainedBySuspected)
	var direct, others []*refGroup
	for _, h := range t.groupRefs(t.leakingRefs, t.finished) {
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
	for _, m := range t.orphanMistakes() {
		t.add(m)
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
		if m.Ended != nil {
			t.weigh(m)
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
	territory := t.retainedByLeaks
	if m.IsSuspected {
		territory = t.retainedBySuspected
	}
	// What has ended within an orphan, and has no mistake of its own, goes with that.
	isPartOfOrphan := m.isGraveOrphans() && t.retainedByLeaks.Has(o)
	if !territory.Has(o) && !isPartOfOrphan || t.isClaimed(o) {
		return false
	}
	t.unclaimed.Remove(o)
	t.claims.set(o, index+1)
	m.Bytes += t.g.Bytes(o)
	if m.OwnEnded == hs.None && t.authors.OfObject(o) >= author.Dependency && t.lives.Ended.Has(o) && life.LifecycleOf(t.g, o).Report == rules.Always {
		m.OwnEnded = o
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
	trace := t.newTrace(t.hopInto(pile.Holder, pile.Surplus[0]), true)
	trace.Rule = ruleOf(pile.Cause)
	for i, step := range trace.Steps {
		if pile.Field != "" && step.Link.Name == pile.Field {
			trace.Named = i
		}
	}
	if len(pile.Joined) > 0 {
		trace.Pusher = pile.Pusher
	}
	identity := pile.Identity
	if code, isCode := t.known.Code(pile.Subject); isCode {
		identity = functionIdentity(code)
		trace.Callback = &code
		trace.Closure = pile.Subject
	} else {
		trace.Kept = pile.Subject
	}
	t.chooseSubject(trace)
	digest := Digest(pile.ID, identity)
	var joined []*Mistake
	for _, identity := range pile.Joined {
		inner := pile
		inner.Identity = identity
		digest := Digest(pile.ID, identity)
		joined = append(joined, &Mistake{Trace: trace, Digests: Digests{Short: digest, Long: digest}, Pile: &inner})
	}
	return &Mistake{
		Joined: joined,
		Trace:  trace, Digests: Digests{Short: digest, Long: digest}, Kind: pile.Kind, Objects: pile.Surplus, Pile: &pile,
		IsGrave: pile.IsTelling, IsSuspected: !pile.IsTelling, IsNotable: pile.IsNotable,
		seeds: slices.Concat(pile.Surplus, pile.Attached),
	}
}

// weigh says whose a hold on ended objects is and how grave, once it is known what it is charged for.
func (t *Tracer) weigh(m *Mistake) {
	if m.OwnEnded != hs.None && (m.Subject == "" || m.Callback == nil && t.AuthorOf(m.Kept) < author.Dependency) {
		m.Subject = t.Reader.BareTitle(m.OwnEnded)
		m.Library = t.g.Class(m.OwnEnded).Library
		m.IsFrameworks = false
	}
	// One collection has several of them, and either it or they are the program's own.
	const several = 3
	isHoarded := len(m.Objects) >= several && m.IsInCollection() && max(m.CulpritStep().Author, t.AuthorOf(m.Kept), t.AuthorOf(m.Closure)) == author.Own
	isRegistry := m.Rule.KnowsPile || m.CulpritStep().Author == author.Dependency
	// One is enough if it is the program's, has ended for sure, and is still registered.
	isStillRegistered := t.AuthorOf(m.Kept) == author.Own && t.lives.Ended.Has(m.Kept) && m.Callback != nil && isRegistry && !m.Rule.EndsByItself
	m.IsGrave = m.Ended.Report == rules.Always || m.OwnEnded != hs.None || isHoarded || isStillRegistered
}
