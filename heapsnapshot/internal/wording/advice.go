package wording

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// ApartAdvice is for what is set apart.
func (s *Story) ApartAdvice() string {
	switch {
	case s.Trace.EffectRule != "":
		return "By the rule " + s.Trace.EffectRule + ", this only grows along with something else. Mend that, and this goes too."
	case s.Trace.IsBookkeeping:
		return "This is bookkeeping of a debug build, which a profile or release build does not have."
	}
	return "None of your code is on this path. If it matters, report it to the framework's authors."
}

// Advice is a rule's if one knows the case, and else what suits things that pile up.
func (s *Story) Advice() string {
	tr := s.Trace
	switch culprit := tr.CulpritStep().Link.Kind; {
	case s.known.Fix != "":
		return s.known.Fix
	case s.undoAdvice() != "":
		return s.undoAdvice()
	case tr.Shape == leaktrace.Chain:
		return s.chainAdvice()
	case culprit == hs.LinkEntry:
		return "An entry of a weak table lives as long as its key, and this key is still alive. Key it by something that lives less long, or clear the entry."
	case tr.IsInKeys():
		return "A key lives as long as its entry. Remove the entries that are done with, or use a key that holds only what identifies it."
	case tr.Callback != nil && tr.IsInCollection() && tr.Kept != tr.Object:
		return s.takeOut(nameCallback(tr.Callback))
	case culprit == hs.LinkHandle:
		return "Native code or the runtime holds them. Close or release what they were handed to."
	}
	return "Remove from " + s.container() + " what is done with. If it is a cache, give it a limit."
}

func (s *Story) takeOut(thing string) string {
	return "Take the " + thing + " out of " + s.container() + " " + s.when + "."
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
		return "Each holds the next, so none can go. Clear that link once it is not needed, or cut the chain at some length."
	case isClosure:
		return "Each wraps the one before it, which it keeps in the variable " + link.Name + ". Wrap only once, or put the old one back " + s.when + "."
	}
	return "Each holds the one before it through the variable " + link.Name + ", which a closure keeps even if only another closure of its scope uses it. " +
		"Clear the variable once it is not needed, or make the closure in a function of its own."
}

// endedAdvice is for a hold on an object whose life is over.
func (s *Story) endedAdvice(noun string) string {
	switch callback := s.Trace.Callback; {
	case s.known.Fix != "":
		return s.known.Fix
	case s.undoAdvice() != "":
		return s.undoAdvice()
	case !s.Trace.IsInCollection() && s.Trace.Culprit == s.tracer.CulpritFor(s.Trace.Steps, false):
		return "Clear " + s.holder.String() + " " + s.when + "."
	case callback == nil:
		return s.takeOut(noun)
	case callback.IsMethod:
		return s.takeOut(nameCallback(callback))
	default:
		return "The " + callback.Title + " captures the " + noun + ". Take it out of " + s.container() + " " + s.when + "."
	}
}
