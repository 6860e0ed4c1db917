package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Trace explains an object that is one of many.
func (t *Tracer) Trace(o hs.ObjectID) *Trace { return t.trace(o, false) }

// TraceWaste explains an object that is too large by itself. A variable that holds
// it is then the culprit, and not what holds that variable's closure.
func (t *Tracer) TraceWaste(o hs.ObjectID) *Trace { return t.trace(o, true) }

func (t *Tracer) trace(o hs.ObjectID, isContainer bool) *Trace {
	trace := t.newTrace(t.anchored.HopTo(o), isContainer)
	found := behind{kept: o}
	if _, isCode := t.known.Code(o); isCode || t.AuthorOf(o) != author.Own {
		found = t.lookThrough(o)
		if isCode && t.AuthorOf(o) >= max(author.Dependency, t.AuthorOf(found.callback)) {
			found.callback = o
			found.steps = nil
		}
		// A package's entry is the thing to remove, whatever callbacks of that package lie in it.
		if !isCode && t.authors.OfObject(o) == author.Dependency && t.AuthorOf(found.callback) != author.Own && (!t.IsPlumbing(o) || t.wraps(o, found.kept)) {
			found = behind{kept: found.kept}
			if !t.HangsFrom(found.kept, o) {
				found.kept = o
			}
		}
	}
	t.explain(trace, found)
	return trace
}

// newTrace has the steps up to the end of a hop, and the nearest culprit.
func (t *Tracer) newTrace(last route.Hop, isContainer bool) *Trace {
	steps := t.stepsTo(last)
	culprit := t.CulpritFor(steps, isContainer)
	// A WeakMap lets go by itself. If its key is an entry of a collection, that is what keeps the value.
	if isContainer && culprit > 0 && steps[culprit].Hop.IsFromKey() && steps[culprit-1].IsEntry {
		culprit = t.CulpritFor(steps[:culprit], true)
	}
	return &Trace{Object: last.Target, Steps: steps, Culprit: culprit, Named: culprit}
}

// explain fills in a trace whose culprit is chosen.
func (t *Tracer) explain(tr *Trace, found behind) {
	tr.Kept = found.kept
	if len(tr.Steps) == 0 {
		t.chooseSubject(tr)
		tr.IsFrameworks = tr.Subject == ""
		return
	}
	if t.RemovedEntry(tr) < 0 {
		t.chooseCallback(tr, found.callback)
	}
	t.chooseSubject(tr)
	tr.Handles = t.handlesOf(tr)
	if tr.Ended == nil && !t.orphans.Has(tr.Object) {
		tr.Shape = t.shapeOf(tr)
	}
	tr.Beyond = found.steps
	if end := slices.IndexFunc(tr.Beyond, func(s Step) bool { return !t.IsPlumbing(s.Owner) }); end >= 0 {
		tr.Beyond = tr.Beyond[:end]
	}
	// Whether a rule applies does not depend on the words that it is given.
	tr.Rule = ruleOf(t.Recognize(tr, "the holder", "in time"))
	t.findNameable(tr)
	if i := slices.IndexFunc(tr.Steps, func(s Step) bool { return t.isBookkeeping(s.Hop) }); i >= 0 {
		tr.IsBookkeeping = true
		hop := tr.Steps[i].Hop
		if rule := t.rules.SetAside(hop.Holder, int(hop.Slot)); rule.Kind == rules.KindEffect {
			tr.EffectRule = rule.ID
		}
	}
	tr.IsFrameworks = t.isFrameworks(tr)
}

// isFrameworks reports whether only a framework's authors could undo a hold. A package's class
// on the way to the framework's registry changes nothing, if what it has is the framework's too.
func (t *Tracer) isFrameworks(tr *Trace) bool {
	mostOwnIn := func(steps []Step) (by author.Author) {
		for _, s := range steps {
			by = max(by, s.Author)
		}
		return by
	}
	if tr.Rule.Registration != "" && !tr.Rule.EndsByItself {
		return false
	}
	if tr.Subject == "" {
		return mostOwnIn(tr.Steps) == author.Framework
	}
	// A package's widget that the entry merely refers to lives by itself.
	keepsNobodys := t.AuthorOf(tr.Kept) < author.Dependency || t.AuthorOf(tr.Kept) == author.Dependency && !t.HangsFrom(tr.Kept, tr.Object)
	isEntryFrameworks := tr.Callback == nil && keepsNobodys && mostOwnIn(tr.FromCulprit()) == author.Framework
	return isEntryFrameworks && mostOwnIn(tr.Steps) < author.Own && isPrivate(tr.CulpritStep().Link.Name) && !tr.Rule.KnowsFix
}

// Recognize tries the rules on a trace with steps. It shows those from the
// program's last object before the culprit, and on through the plumbing behind the traced
// one. holder and when are for the sentences of the answer: see cause.Case.
func (t *Tracer) Recognize(tr *Trace, holder, when string) cause.Cause {
	first := tr.Culprit
	for first > 0 && tr.Steps[first].Author < author.Dependency {
		first--
	}
	c := &cause.Case{Culprit: tr.Culprit - first, Holder: holder, Callback: tr.Callback, Kept: tr.Kept, Ended: tr.Ended, When: when}
	c.Traced = tr.Object
	c.Handles = tr.Handles
	c.Authors = t.authors
	c.UndoesInPlace = t.WhenToUndo(tr) != ""
	c.Nesting = func(test func(hs.ObjectID) bool) int { return t.nesting(tr.CulpritTarget(), test) }
	for _, s := range slices.Concat(tr.Steps[first:], tr.Beyond) {
		c.Steps = append(c.Steps, s.Step)
	}
	if node := t.RemovedEntry(tr); node >= 0 {
		c.Steps = c.Steps[:node+1-first]
	}
	found, _ := t.known.Recognize(c)
	return found
}

// StatusOf says what is known of an object's life.
func (t *Tracer) StatusOf(o hs.ObjectID) Status {
	switch {
	case t.lives.Ended.Has(o):
		return Status{State: life.Ended, Reason: HasEnded, Rule: life.LifecycleOf(t.g, o).ID}
	case t.lives.Detached.Has(o):
		return Status{State: life.Unknown, Reason: Detached, Rule: life.LifecycleOf(t.g, o).ID}
	case t.orphans.Has(o):
		return Status{State: life.Unknown, Reason: Orphaned}
	case t.leaking.Has(o), t.suspected.Has(o):
		return Status{State: life.StateOf(t.g, o), Reason: Surplus}
	case t.lives.Needed.Has(o):
		return Status{State: life.Needed, Reason: InUse, Rule: life.LifecycleOf(t.g, o).ID}
	case t.IsPlumbing(o):
		return Status{State: life.Unknown, Reason: Plumbing}
	}
	return Status{State: life.Unknown}
}

// chooseSubject takes the first candidate of those that are closest to the user.
func (t *Tracer) chooseSubject(tr *Trace) {
	best := author.Framework
	offer := func(by author.Author, name, library string) {
		if by > best && name != "" {
			best = by
			tr.Subject = name
			tr.Library = library
		}
	}
	offerObject := func(o hs.ObjectID) {
		if name, isNamed := t.known.NameOf(o, t.authors); isNamed {
			offer(author.Own, name.Text, name.Library)
		} else if code, isCode := t.CodeOf(o); isCode {
			offer(t.AuthorOf(o), code.Declarer(), code.Library)
		} else if o != hs.None {
			offer(t.AuthorOf(o), t.Reader.BareTitle(o), t.g.Class(o).Library)
		}
	}
	if tr.Kept == tr.Object {
		offerObject(tr.Kept)
	}
	if tr.Callback != nil && tr.Callback.Class != "" {
		offer(t.authors.OfLibrary(tr.Callback.Library), tr.Callback.Class, tr.Callback.Library)
	}
	offerObject(tr.Kept)
	if tr.Callback != nil {
		offer(t.authors.OfLibrary(tr.Callback.Library), tr.Callback.Declarer(), tr.Callback.Library)
	}
	for _, s := range slices.Backward(tr.Steps) {
		library := t.known.RootLibrary(s.Hop.Holder, int(s.Hop.Slot))
		switch s.Link.Kind {
		case hs.LinkStatic:
			offer(s.Author, s.Link.Scope, library)
		case hs.LinkLocal:
			offer(s.Author, s.Link.Name, library)
		default:
			offerObject(s.Owner)
		}
	}
}

// IsDeepInRuntime reports whether a traced object lies in what one of the runtime's
// objects keeps for another, where the program cannot put things, and in no known pile.
func (t *Tracer) IsDeepInRuntime(tr *Trace) bool {
	depth := 0
	for _, s := range slices.Backward(tr.Steps) {
		if s.Link.Kind.IsRoot() || s.Author > author.SDK {
			break
		}
		if t.isMachinery(s.Owner) {
			depth++
		}
	}
	return depth > 1 && !tr.Rule.KnowsFix
}

// isMachinery reports whether an object of the runtime has fields that only the runtime
// fills. The program fills collections, records and the DOM, whose nodes have no library.
func (t *Tracer) isMachinery(o hs.ObjectID) bool {
	class := t.g.Class(o)
	if _, isCode := t.known.Code(o); isCode {
		return true
	}
	return class.Kind == hs.KindOther && !t.IsAnonymous(o) && (class.Library != "" || class.Origin == hs.OriginRuntime)
}
