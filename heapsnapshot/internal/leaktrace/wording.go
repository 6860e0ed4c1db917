package leaktrace

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// holderName names a step, along with the fields of the nameless objects that it leads through.
func (tr *Trace) holderName(i int) string {
	t := tr.tracer
	link := tr.steps[i].Link
	if link.Kind == hs.LinkLocal {
		link.Scope = "" // Its callers are in the path.
	}
	link.Thread = ""
	name := t.Reader.Label(tr.steps[i].Owner, link, true)
	if link.Kind == hs.LinkStatic && link.Scope != "" && link.Name != "" {
		name = link.Scope + "." + link.Name
	}
	if link.Kind != hs.LinkField && link.Kind != hs.LinkStatic {
		return name
	}
	for _, s := range tr.steps[i+1:] {
		if s.Link.Kind != hs.LinkField || t.source.Plumbing(t.g.ClassID(s.Owner)) != cause.Anonymous {
			break
		}
		name += "." + s.Link.Name
	}
	return name
}

// threadName is like ", isolate #2", if the culprit is a root that belongs to one.
func (tr *Trace) threadName() string {
	t, s := tr.tracer, tr.steps[tr.culprit]
	plain := s.Link
	plain.Thread = ""
	return strings.TrimPrefix(t.Reader.Label(s.Owner, s.Link, true), t.Reader.Label(s.Owner, plain, true))
}

// ownerName is like " of static theme", if the culprit's class is not the program's
// and so does not tell which of its objects is meant.
func (tr *Trace) ownerName() string {
	const farthest = 2
	t := tr.tracer
	by := t.authorOfStep(tr.steps[tr.culprit])
	i := tr.culprit
	for range farthest {
		if i == 0 {
			break
		}
		i = t.climb(tr.steps, i-1, true)
		if t.authorOfStep(tr.steps[i]) > max(by, author.Framework) {
			return " of " + tr.holderName(i)
		}
	}
	return ""
}

// IsInKeys reports whether the traced object is or hangs from a key of the culprit's map.
func (tr *Trace) IsInKeys() bool {
	return len(tr.steps) > 0 && slices.ContainsFunc(tr.steps[tr.culprit:], func(s step) bool { return s.Link.Kind == hs.LinkKey })
}

func (tr *Trace) passesContainer() bool {
	return len(tr.steps) > 0 && slices.ContainsFunc(tr.steps[tr.culprit:], tr.tracer.isContainer)
}

// ApartAdvice is for what is set apart.
func (tr *Trace) ApartAdvice() string {
	if tr.IsDebugOnly {
		return "This is bookkeeping of a debug build, which a profile or release build does not have."
	}
	return "None of your code is on this path. If it matters, report it to the framework's authors."
}

// Advice is the runtime's if it knows the case, and else what suits things that pile up.
func (tr *Trace) Advice() string {
	switch {
	case tr.Fix != "":
		return tr.Fix
	case tr.IsChain:
		return tr.chainAdvice()
	case tr.IsInKeys():
		return "A key lives as long as its entry. Remove the entries that are done with, or use a key that holds only what identifies it."
	case tr.Callback != nil && tr.passesContainer() && tr.Kept != tr.last.Target:
		return "Take the " + tr.callbackName() + " out of " + tr.container() + " " + tr.when + "."
	case tr.isHeldFromOutside():
		return "Native code or the runtime holds them. Close or release what they were handed to."
	}
	return "Remove from " + tr.container() + " what is done with. If it is a cache, give it a limit."
}

func (tr *Trace) isHeldFromOutside() bool {
	return len(tr.steps) > 0 && tr.steps[tr.culprit].Link.Kind == hs.LinkHandle
}

// container names the culprit as something to take things out of.
func (tr *Trace) container() string {
	if len(tr.steps) == 0 {
		return tr.Holder
	}
	switch culprit := tr.steps[tr.culprit]; culprit.Link.Kind {
	case hs.LinkField, hs.LinkStatic:
		return strings.TrimPrefix(tr.Holder, "static ")
	default:
		return "the " + tr.tracer.Reader.BareTitle(culprit.Target) + " in " + tr.Holder
	}
}

func (tr *Trace) chainAdvice() string {
	if slices.ContainsFunc(tr.steps[tr.culprit:], func(s step) bool { return s.Link.Idle }) {
		return "Each holds the one before it through a variable that its closure does not use, since closures of one scope share their variables. " +
			"Make the closure in a function of its own."
	}
	return "Each holds the next, so none can go. Clear that link once it is not needed, or cut the chain at some length."
}

func (tr *Trace) callbackName() string {
	if tr.Callback.IsMethod {
		return "callback " + tr.Callback.Member
	}
	return tr.Callback.Title
}

// endedAdvice is for a hold on an object whose life is over.
func (tr *Trace) endedAdvice(noun string) string {
	isClosure := tr.Callback != nil && !tr.Callback.IsMethod
	switch {
	case tr.IsSetApart():
		return tr.ApartAdvice()
	case tr.Fix != "":
		return tr.Fix
	case isClosure && tr.passesContainer():
		return "The " + tr.Callback.Title + " captures the " + noun + ". Take it out of " + tr.container() + " " + tr.when + "."
	case tr.Callback != nil && tr.passesContainer():
		return "Take the " + tr.callbackName() + " out of " + tr.container() + " " + tr.when + "."
	case tr.passesContainer():
		return "Take the " + noun + " out of " + tr.container() + " " + tr.when + "."
	}
	return "Clear " + tr.Holder + " " + tr.when + "."
}

// Pile describes count things like the traced one, which are called noun unless the
// runtime knows better.
func (tr *Trace) Pile(count int64, noun string) string {
	message := words.Count(count, cmp.Or(tr.Noun, noun))
	if tr.Remark != "" {
		message += " " + tr.Remark
	}
	if tr.Callback != nil && tr.Callback.Member != "" && !tr.IsChain {
		message += " (" + tr.Callback.Title + ")"
	}
	return message
}

// Things is Pile for objects that a detector has not named.
func (tr *Trace) Things(count int64) string {
	t := tr.tracer
	things := tr.Pile(count, t.Reader.BareTitle(tr.last.Target)+" object")
	if code, isCode := t.source.Code(tr.last.Target); isCode && tr.Noun == "" {
		things = words.Number(count) + " × " + code.Title
	}
	switch {
	case tr.IsChain:
		things += " in a chain"
	case tr.IsInKeys():
		things += " as keys"
	}
	return things
}

// Burden is like ", with memory in Panel.pixels", or "". heaviest is where most bytes
// below the traced object lie.
func (tr *Trace) Burden(heaviest hs.ObjectID) string {
	if through := tr.Through(heaviest); through != "" && !tr.IsChain {
		return ", with memory in " + through
	}
	if tr.Kept != tr.last.Target && tr.isBelow(tr.Kept) {
		return ", with " + tr.tracer.Reader.BareTitle(tr.Kept) + " objects behind them"
	}
	return ""
}

// Through is like "ResizeKey.inner → MemoryImage.bytes": the program's fields between
// the traced object and one that hangs from it.
func (tr *Trace) Through(below hs.ObjectID) string {
	const mostSteps = 4
	t := tr.tracer
	var labels []string
	for o := t.Routes.Whole(below); o != tr.last.Target; o = t.Routes.Above(o) {
		if t.anchored.Parent(o) == hs.None {
			return ""
		}
		if s := t.stepOf(t.anchored.HopTo(o)); s.Link.Kind == hs.LinkField && !t.IsPlumbing(s.Owner) {
			labels = append(labels, t.Reader.Label(s.Owner, s.Link, true))
		}
		if len(labels) > mostSteps {
			return ""
		}
	}
	slices.Reverse(labels)
	return strings.Join(labels, " → ")
}
