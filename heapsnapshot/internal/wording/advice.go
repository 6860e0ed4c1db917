package wording

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// ApartAdvice says why a finding is set apart, in place of a fix.
func (s *Story) ApartAdvice() string {
	switch {
	case s.Trace.EffectRule != "":
		return "By the rule " + s.Trace.EffectRule + ", this only grows along with something else. Fix that, and this goes away too."
	case s.Trace.IsBookkeeping:
		return "This is bookkeeping of a debug build, which a profile or release build does not have."
	}
	return "None of your code is on this path. If it matters, report it to the framework's authors."
}

// undoAdvice is what a rule, a field of the kept object or a package tells of how to undo the hold, or "".
func (s *Story) undoAdvice() string {
	t, tr := s.tracer, s.Trace
	if advice := s.helperAdvice(); advice != "" {
		return advice
	}
	if field := t.RivalHandle(tr); field != "" && s.known.Fix != "" && !s.known.GoesByKept {
		return s.known.Fix + " If " + field + " is meant for that, it was overwritten: cancel the old one before you assign a new one."
	}
	if s.known.Fix != "" {
		return s.known.Fix
	}
	if node := t.RemovedEntry(tr); node >= 0 {
		return s.takeOut(s.title(tr.Steps[node].Target))
	}
	if call := t.Knowledge().EndAnyHandle(tr.Handles); call != "" {
		return "Call " + call + " " + s.when + "."
	}
	return s.packageAdvice()
}

// helperAdvice is to end the object through which the kept one is held, if it has such a helper. Else it is "".
func (s *Story) helperAdvice() string {
	handles := s.Trace.Handles
	if len(handles) == 0 || !handles[0].IsHelper || s.known.GoesByKept || s.known.IsUsers && s.known.Fix != "" {
		return ""
	}
	helper := handles[0].Object
	ending := s.tracer.Knowledge().EndingOf(helper)
	if ending == "" {
		return ""
	}
	advice := "Call " + ending + " on " + handles[0].Field + " " + s.when + "."
	if s.tracer.AuthorOf(helper) == author.Own {
		task := "removes it from " + s.holder.String()
		if s.known.Noun != "" {
			task = "ends its " + s.known.Noun
		}
		advice += " Make sure that " + s.title(helper) + "." + ending + " " + task + "."
	}
	return advice
}

// Advice says how to keep things like the traced one from piling up.
func (s *Story) Advice() string {
	tr := s.Trace
	switch undo, culprit := s.undoAdvice(), tr.CulpritStep().Link.Kind; {
	case undo != "":
		return undo
	case tr.Shape == leaktrace.Chain:
		return s.chainAdvice()
	case culprit == hs.LinkEntry:
		return "An entry of a weak table lives as long as its key, and this key is still alive. Use a key with a shorter life, or clear the entry."
	case tr.IsInKeys():
		return "A key lives as long as its entry. Remove the entries that are no longer needed, or use a key that holds only what identifies it."
	case tr.Callback != nil && tr.IsInCollection() && tr.Kept != tr.Object:
		return s.takeOut(nameCallback(tr.Callback))
	case culprit == hs.LinkHandle:
		return "Native code or the runtime holds them. Close or release whatever they were passed to."
	}
	return "Remove entries from " + s.container() + " when they are no longer needed. " + cmp.Or(s.unsetLimit(), "If it is a cache, give it a limit.")
}

func (s *Story) clearHolder() string { return "Clear " + s.holder.String() + " " + s.when + "." }

func (s *Story) takeOut(thing string) string {
	advice := "Remove the " + thing + " from " + s.container() + " " + s.when
	if methods := s.undoingMethods(); methods != "" {
		advice += ", for example with " + methods
	}
	return advice + "."
}

func nameCallback(code *hs.Code) string {
	if code.IsMethod {
		return "callback " + code.Member
	}
	return code.Title
}

// container names the culprit as something to take things out of.
func (s *Story) container() string {
	culprit := s.Trace.NamedStep()
	owner, hasOwner := s.owner()
	switch {
	case hasOwner && strings.HasPrefix(culprit.Link.Name, "_"):
		// The program cannot reach into the private field of a class that is not its own.
		return "the " + s.title(culprit.Owner) + " in " + owner.name
	case len(s.Trace.Steps) == 0, culprit.Link.Kind == hs.LinkField, culprit.Link.Kind == hs.LinkStatic:
		return s.holder.name
	}
	return "the " + s.title(culprit.Target) + " in " + s.holder.name
}

func (s *Story) chainAdvice() string {
	steps := s.Trace.FromCulprit()
	if slices.ContainsFunc(steps, func(step leaktrace.Step) bool { return step.Link.Idle }) {
		return "Each holds the one before it through a variable that its closure does not use, since closures of one scope share their variables. " +
			"Make the closure in a function of its own."
	}
	link := steps[len(steps)-1].Link
	_, isClosure := s.tracer.CodeOf(s.Trace.Object)
	switch {
	case link.Kind != hs.LinkCaptured || link.Name == "":
		return "Each holds the next, so none can go. Clear that link when it is no longer needed, or limit the length of the chain."
	case isClosure:
		return "Each wraps the one before it, which it keeps in the variable " + link.Name + ". Wrap only once, or put the old one back " + s.when + "."
	}
	return "Each holds the one before it through the variable " + link.Name + ", which a closure keeps even if only another closure of its scope uses it. " +
		"Clear the variable when it is no longer needed, or make the closure in a function of its own."
}

// endedAdvice is for a hold on an object whose life is over.
func (s *Story) endedAdvice(noun string) string {
	tr := s.Trace
	switch undo := s.undoAdvice(); {
	case undo != "":
		return undo
	case !tr.IsInCollection() && tr.Culprit == s.tracer.CulpritFor(tr.Steps, false):
		return s.clearHolder()
	case tr.Callback != nil && tr.Callback.IsMethod:
		return s.takeOut(nameCallback(tr.Callback))
	case tr.Callback != nil:
		return "The " + tr.Callback.Title + " captures the " + noun + ". " + s.takeOut("closure")
	}
	if last := tr.Steps[len(tr.Steps)-1]; len(tr.FromCulprit()) > 1 && !s.tracer.IsPlumbing(last.Owner) {
		return s.takeOut(s.title(last.Owner) + " that holds it")
	}
	return s.takeOut(noun)
}
