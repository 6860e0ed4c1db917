package leaktrace

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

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
	case len(tr.steps) > 0 && tr.steps[tr.culprit].Link.Kind == hs.LinkEntry:
		return "An entry of a weak table lives as long as its key, and this key is still alive. Key it by something that lives less long, or clear the entry."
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
	culprit := tr.steps[tr.culprit]
	// The program cannot reach into the private field of a class that is not its own.
	if owner := tr.ownerName(); owner != "" && strings.HasPrefix(culprit.Link.Name, "_") {
		return "the " + tr.tracer.Reader.BareTitle(culprit.Owner) + " in " + strings.TrimPrefix(owner, "static ")
	}
	switch culprit.Link.Kind {
	case hs.LinkField, hs.LinkStatic:
		return strings.TrimPrefix(tr.Holder, "static ")
	default:
		return "the " + tr.tracer.Reader.BareTitle(culprit.Target) + " in " + tr.Holder
	}
}

func (tr *Trace) chainAdvice() string {
	links := tr.steps[tr.culprit:]
	if slices.ContainsFunc(links, func(s step) bool { return s.Link.Idle }) {
		return "Each holds the one before it through a variable that its closure does not use, since closures of one scope share their variables. " +
			"Make the closure in a function of its own."
	}
	link := links[len(links)-1]
	_, isClosure := tr.tracer.source.Code(link.Target)
	switch {
	case link.Link.Kind != hs.LinkCaptured || link.Link.Name == "":
		return "Each holds the next, so none can go. Clear that link once it is not needed, or cut the chain at some length."
	case isClosure:
		return "Each wraps the one before it, which it keeps in the variable " + link.Link.Name + ". Wrap only once, or put the old one back " + tr.when + "."
	}
	return "Each holds the one before it through the variable " + link.Link.Name + ", which a closure keeps even if only another closure of its scope uses it. " +
		"Clear the variable once it is not needed, or make the closure in a function of its own."
}

// PinAdvice finds a view on the path from top down to o that pins far more than it
// shows. It is None and "" if there is none.
func (t *Tracer) PinAdvice(top, o hs.ObjectID) (view hs.ObjectID, advice string) {
	if o == top {
		return hs.None, ""
	}
	view = t.Routes.Above(o)
	if advice = t.source.CopyAdvice(view); advice == "" {
		return hs.None, ""
	}
	return view, advice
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

// chooseWhen says where the hold should be undone.
func (tr *Trace) chooseWhen() string {
	t := tr.tracer
	if tr.Kept == hs.None {
		return "when it is no longer needed"
	}
	kind := life.KindOf(t.g, tr.Kept)
	title := t.Reader.BareTitle(tr.Kept)
	switch {
	case kind != nil && kind.Reruns != "" && t.lives.Needed.Has(tr.Kept):
		return "before making another: the " + title + " is still in use, and its " + kind.Reruns + " run many times"
	case kind != nil && kind.Cleanup != "" && t.AuthorOf(tr.Kept) >= author.Dependency:
		return tr.inCleanup(kind, title)
	case kind != nil && kind.Ending != "":
		return "when " + kind.Ending
	case tr.Callback != nil && t.anchored.Parent(tr.Kept) != hs.None && t.AuthorOf(tr.Kept) == author.Own && tr.isBelow(tr.Kept):
		return "when the " + title + " is done with"
	}
	return "when it is no longer needed"
}

// inCleanup is like "in PageState.dispose()". title is that of the object that is kept.
func (tr *Trace) inCleanup(kind *life.Kind, title string) string {
	when := "in " + title + "." + kind.Cleanup
	// A State's base class or mixin should undo what it has done itself.
	isReceiver := tr.steps[len(tr.steps)-1].Link.Name == "this"
	if isReceiver && tr.Callback != nil && tr.Callback.Class != "" {
		when = "in " + tr.Callback.Declarer() + "." + kind.Cleanup
	}
	if !tr.tracer.over.Has(tr.Kept) {
		when += ", and make sure that this gets called"
	}
	return when
}
