package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// WidgetTree is the culprit for objects that are known to be needed.
const WidgetTree = "the widget tree"

// Trace is what there is to say about why one object is alive.
type Trace struct {
	// Cause always has its Culprit. The rest is set only if the runtime knows the case.
	cause.Cause
	// Holder names the reference to undo, even where Culprit describes a registration.
	Holder string
	// Subject is the program's class or function that is kept or that made the hold,
	// and Library where that is declared. Both can be empty.
	Subject, Library string
	// Callback is the program's function that the hold passes, if any.
	Callback *cause.Code
	// Kept is the object of the program's classes at or behind the traced one, or None.
	Kept hs.ObjectID
	// Plumbing is what the traced object, if it is plumbing itself, passes its hold on through.
	Plumbing []hs.ObjectID
	// IsChain says that the object is held by one of its own kind, and so on up. If
	// they branch, IsTree is set instead.
	IsChain, IsTree bool
	// IsFrameworks says that nothing of the program or its dependencies is involved,
	// and IsDebugOnly that the hold does not exist in a release build.
	IsFrameworks, IsDebugOnly bool

	tracer *Tracer
	last   route.Hop
	// steps ends at the traced object, and steps[culprit] is the reference to undo.
	steps   []step
	culprit int
	when    string
	// callback is the closure or call that Callback describes, or None.
	callback hs.ObjectID
	// isVariableVague says that the culprit stands for several locals.
	isVariableVague bool
}

// Trace explains an object that is one of many.
func (t *Tracer) Trace(o hs.ObjectID) *Trace { return t.trace(o, false) }

// TraceWaste explains an object that is too large by itself. A variable that holds
// it is then the culprit, and not what holds that variable's closure.
func (t *Tracer) TraceWaste(o hs.ObjectID) *Trace { return t.trace(o, true) }

func (t *Tracer) trace(o hs.ObjectID, isContainer bool) *Trace {
	trace := t.start(t.anchored.HopTo(o))
	trace.culprit = t.climb(trace.steps, len(trace.steps)-1, isContainer)
	found := behind{kept: o}
	if _, isCode := t.source.Code(o); isCode || t.AuthorOf(o) != author.Own {
		found = t.lookThrough(o)
		if isCode && t.AuthorOf(o) >= max(author.Dependency, t.AuthorOf(found.callback)) {
			found.callback = o
			found.steps = nil
		}
	}
	trace.explain(found, nil)
	return trace
}

func (t *Tracer) start(last route.Hop) *Trace {
	return &Trace{tracer: t, last: last, steps: t.stepsTo(last)}
}

// explain fills in a trace whose culprit is chosen. ended is the kind of the traced
// object, if its life is over.
func (tr *Trace) explain(found behind, ended *life.Kind) {
	t := tr.tracer
	tr.Kept = found.kept
	if len(tr.steps) == 0 {
		tr.Holder = WidgetTree
		tr.Culprit = tr.Holder
		tr.chooseSubject()
		tr.IsFrameworks = tr.Subject == ""
		return
	}
	tr.Holder = tr.holderName(tr.culprit)
	culprit := tr.steps[tr.culprit]
	tr.isVariableVague = t.g.Variable(culprit.Link).HasRivals && !t.isSoleVariable(culprit.hop)
	tr.Callback = tr.findCallback(found)
	if top := tr.topOfKind(); ended == nil && top != hs.None {
		tr.IsTree = t.branches(top)
		tr.IsChain = !tr.IsTree
	}
	tr.chooseSubject()
	tr.when = tr.chooseWhen()

	further := found.steps
	if end := slices.IndexFunc(further, func(s step) bool { return !t.IsPlumbing(s.Owner) }); end >= 0 {
		further = further[:end]
	}
	for _, s := range further {
		tr.Plumbing = append(tr.Plumbing, s.Owner)
	}
	tr.Cause, _ = t.source.Recognize(tr.asCase(further, ended))
	if tr.Culprit == "" {
		tr.Culprit = tr.Holder + tr.threadName()
		if owner := tr.ownerName(); owner != "" {
			tr.Culprit += " of " + owner
		}
	}
	tr.IsDebugOnly = slices.ContainsFunc(tr.steps, func(s step) bool { return t.isDebugOnly(s.hop) })
	tr.IsFrameworks = tr.Subject == "" && tr.ID == "" && tr.mostOwnStep() == author.Framework
}

// asCase shows the runtime the steps from the program's last object before the
// culprit, and on through the plumbing behind the traced one.
func (tr *Trace) asCase(further []step, ended *life.Kind) *cause.Case {
	t := tr.tracer
	first := tr.culprit
	for first > 0 && t.authorOfStep(tr.steps[first]) < author.Dependency {
		first--
	}
	c := &cause.Case{Culprit: tr.culprit - first, Holder: tr.Holder, Callback: tr.Callback, Kept: tr.Kept, Ended: ended, When: tr.when}
	c.Nesting = func(test func(hs.ObjectID) bool) int { return t.nesting(tr.CulpritTarget(), test) }
	for _, s := range slices.Concat(tr.steps[first:], further) {
		c.Steps = append(c.Steps, s.Step)
	}
	return c
}

func (tr *Trace) mostOwnStep() (most author.Author) {
	for _, s := range tr.steps {
		most = max(most, tr.tracer.authorOfStep(s))
	}
	return most
}

// chooseSubject takes the first candidate of those that are closest to the user.
func (tr *Trace) chooseSubject() {
	t := tr.tracer
	best := author.Framework
	offer := func(by author.Author, name, library string) {
		if by > best && name != "" {
			best = by
			tr.Subject = name
			tr.Library = library
		}
	}
	offerObject := func(o hs.ObjectID) {
		if code, isCode := t.codeOf(o); isCode {
			offer(t.AuthorOf(o), code.Declarer(), code.Library)
		} else if o != hs.None {
			offer(t.AuthorOf(o), t.Reader.BareTitle(o), t.g.Class(o).Library)
		}
	}
	if tr.Kept == tr.last.Target {
		offerObject(tr.Kept)
	}
	if tr.Callback != nil && tr.Callback.Class != "" {
		offer(t.authors.OfLibrary(tr.Callback.Library), tr.Callback.Class, tr.Callback.Library)
	}
	offerObject(tr.Kept)
	if tr.Callback != nil {
		offer(t.authors.OfLibrary(tr.Callback.Library), tr.Callback.Declarer(), tr.Callback.Library)
	}
	for _, s := range slices.Backward(tr.steps) {
		library := t.source.RootLibrary(s.hop.Holder, int(s.hop.Slot))
		switch s.Link.Kind {
		case hs.LinkStatic:
			offer(t.authorOfStep(s), s.Link.Scope, library)
		case hs.LinkLocal:
			offer(t.authorOfStep(s), s.Link.Name, library)
		default:
			offerObject(s.Owner)
		}
	}
}

// isBelow reports whether o hangs from the traced object, and is not just referred to by it.
func (tr *Trace) isBelow(o hs.ObjectID) bool {
	const farthest = 64
	for range farthest {
		if o == tr.last.Target {
			return true
		}
		o = tr.tracer.anchored.Parent(o)
	}
	return false
}

// CulpritTarget is the object that the culprit leads to.
func (tr *Trace) CulpritTarget() hs.ObjectID {
	if len(tr.steps) == 0 {
		return tr.last.Target
	}
	return tr.steps[tr.culprit].Target
}

// CallbackDeclarer is the class or function that the Callback belongs to, or "".
func (tr *Trace) CallbackDeclarer() string {
	if tr.Callback == nil {
		return ""
	}
	return tr.Callback.Declarer()
}

// IsOwnCulprit reports whether the reference to undo is a field or a variable of the program's.
func (tr *Trace) IsOwnCulprit() bool {
	return len(tr.steps) > 0 && tr.tracer.authorOfStep(tr.steps[tr.culprit]) == author.Own
}

// IsDeepInRuntime reports whether the traced object lies in what one of the runtime's
// objects keeps for another, where the program cannot put things, and in no known pile.
func (tr *Trace) IsDeepInRuntime() bool {
	t := tr.tracer
	depth := 0
	for _, s := range slices.Backward(tr.steps) {
		if s.Link.Kind.IsRoot() || t.authorOfStep(s) > author.SDK {
			break
		}
		if t.isMachinery(s.Owner) {
			depth++
		}
	}
	return depth > 1 && tr.Fix == ""
}

// isMachinery reports whether an object of the runtime has fields that only the runtime
// fills. The program fills collections, records and the DOM, whose nodes have no library.
func (t *Tracer) isMachinery(o hs.ObjectID) bool {
	class := t.g.Class(o)
	if _, isCode := t.source.Code(o); isCode {
		return true
	}
	isRecord := t.source.Plumbing(t.g.ClassID(o)) == cause.Anonymous
	return class.Kind == hs.KindOther && !isRecord && (class.Library != "" || class.Origin == hs.OriginRuntime)
}

// IsSetApart reports whether the program's authors can do nothing about the hold.
func (tr *Trace) IsSetApart() bool { return tr.IsFrameworks || tr.IsDebugOnly }

// IsSetApartWith is IsSetApart for some bytes that lie mostly in objects like heaviest.
// Large buffers and texts in a framework's cache are there because the program put them there.
func (tr *Trace) IsSetApartWith(heaviest hs.ObjectID, bytes int64) bool {
	const large = 1_000_000
	kind := tr.tracer.g.Class(heaviest).Kind
	isPayload := (kind == hs.KindBytes || kind == hs.KindString) && bytes >= large
	return tr.IsDebugOnly || tr.IsFrameworks && !isPayload
}

// Path is the whole path to the traced object, with the culprit marked. A general
// one leaves out indices and keys.
func (tr *Trace) Path(general bool) paths.Path { return tr.pathTo(tr.last, general) }

// PathTo is Path for another object, which lies on the way to the traced one.
func (tr *Trace) PathTo(o hs.ObjectID, general bool) paths.Path {
	return tr.pathTo(tr.tracer.anchored.HopTo(o), general)
}

func (tr *Trace) pathTo(last route.Hop, general bool) paths.Path {
	t := tr.tracer
	hops := t.wholePath(last)
	culprit := -1
	if len(tr.steps) > 0 {
		culprit = slices.Index(hops, tr.steps[tr.culprit].hop)
	}
	chain := chainWithCulprit{Chain: t.rooted.Chain(t.Reader, hops, last.Target), culprit: culprit}
	path := paths.Spell(t.Reader, chain, func(i int) bool { return general && !t.isSoleVariable(hops[i]) })
	for i := range path {
		source := path[i].Source()
		if source.Last < 0 {
			continue
		}
		path[i].Culprit = source.First <= culprit && culprit <= source.Last
		own := t.authorOfStep(step{Step: cause.Step{Owner: source.Owner, Link: source.Link}, hop: hops[source.Last]})
		path[i].Mine = path[i].Mine || own == author.Own
	}
	return path
}

// chainWithCulprit keeps paths.Spell from leaving the culprit out of a very long path.
type chainWithCulprit struct {
	*route.Chain
	culprit int
}

func (c chainWithCulprit) Culprit() int { return c.culprit }
