package wording

// This file has the advice where no rule knows the hold. It never has the reader touch what a package keeps for itself.

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// packageAdvice is for a hold that lies in a package. For any other it is "".
func (s *Story) packageAdvice() string {
	t, tr := s.tracer, s.Trace
	who, isInPackage := s.keepingPackage()
	if !isInPackage {
		return ""
	}
	isOwn := t.AuthorOf(tr.Kept) == author.Own
	subject := tr.Object
	if isOwn {
		subject = tr.Kept
	}
	each := "each " + s.title(subject)
	cleanup := t.Knowledge().CleanupOf(subject)
	switch {
	case t.StatusOf(tr.Object).Reason == leaktrace.Orphaned && cleanup.IsFound && s.isOfPackage(cleanup.Declarer, who):
		return "Call " + cleanup.Call + " on " + each + " that is no longer needed. Until then " + who + " keeps it."
	case t.AuthorOf(tr.Closure) == author.Own:
		return s.takeBack(who)
	case !isOwn && s.isPublic(tr.CulpritStep()) && cleanup.Call != "":
		return "Call " + cleanup.Call + " on " + each + " that is no longer needed, and remove it from " + s.holder.String() + "."
	case !isOwn && s.isPublic(tr.CulpritStep()):
		return "Remove " + each + " from " + s.holder.String() + " when it is no longer needed. If only " + who + " can do that, use its API or report it there."
	case !isOwn && tr.Rule.Registration != "" && t.AuthorOf(tr.Kept) == author.Dependency && t.Knowledge().EndingOf(tr.Kept) != "":
		return "Call " + t.Knowledge().EndingOf(tr.Kept) + " on each " + s.title(tr.Kept) + " that is no longer needed, or share one."
	}
	advice := "Each " + s.title(subject) + " is kept by " + who + s.via() + ". "
	switch methods := s.undoingMethods(); {
	case s.unsetLimit() != "":
		return advice + s.unsetLimit()
	case methods != "":
		return advice + "Call " + methods + " for it " + s.when + "."
	case isOwn:
		return advice + "Undo the call that adds it " + s.when + ", or pass the package only the data that it needs."
	case t.AuthorOf(subject) == author.Dependency && cleanup.Call != "":
		return advice + "Call " + cleanup.Call + " on it " + s.when + "."
	case s.isInMap():
		return advice + "There is one for each key, so reuse a few keys, or have the package drop the old ones."
	}
	return advice + "Undo the call that adds it " + s.when + "."
}

// takeBack is for a callback of the program's that a package keeps. What undoes that can be told only
// from the names of methods and from how the callback is stored, so the advice may offer a choice.
func (s *Story) takeBack(who string) string {
	t, tr := s.tracer, s.Trace
	given, same := "a closure", "the same closure, kept in a field,"
	if tr.Callback.IsMethod {
		given = tr.Callback.Member
		same = given
	}
	advice := s.maker() + " has given " + given + " to " + who + s.via() + ". "
	// keeper refers to the callback itself.
	keeper := t.StepTo(tr.Closure)
	isPublicEntry := t.AuthorOf(keeper.Owner) == author.Dependency && keeper.Owner != tr.CulpritStep().Owner && !strings.HasPrefix(s.title(keeper.Owner), "_")
	call := " " + s.when + "."
	switch methods := s.undoingMethods(); {
	case keeper.Owner == tr.CulpritStep().Owner && !s.isEntryOfPackage(keeper.Owner):
		return advice + "Replace it in the same way with null, or with a function that captures nothing," + call
	case methods != "" && isPublicEntry:
		return advice + "Keep the " + s.title(keeper.Owner) + ", and pass it to " + methods + call
	case methods != "" && keeper.Link.Kind == hs.LinkValue:
		return advice + "Call " + methods + " with its key" + call
	case methods != "" && keeper.Link.Kind != hs.LinkField:
		return advice + "Call " + methods + " with " + same + call
	case methods != "":
		return advice + "Call " + methods + " with " + same + " or with what the first call returned," + call
	}
	advice += "Keep what that call returns, and end it" + call
	if ending := t.Knowledge().EndingOf(keeper.Owner); isPublicEntry && ending != "" {
		advice += " If that is the " + s.title(keeper.Owner) + ", call its " + ending + "."
	}
	return advice
}

// isEntryOfPackage reports whether a package's object may be one of many, and not one that the program has at hand.
func (s *Story) isEntryOfPackage(o hs.ObjectID) bool {
	above := s.tracer.Routes.Above(o)
	return s.Trace.Rule.Registration != "" || !s.tracer.StepTo(o).Link.Kind.IsRoot() && s.tracer.AuthorOfClass(above) != author.Own && s.Trace.OwnField == ""
}

// unsetLimit is the advice for a collection whose owner has a limit that is not set, or "".
func (s *Story) unsetLimit() string {
	owner := s.Trace.CulpritStep().Owner
	if limit := s.tracer.Knowledge().UnsetLimit(owner); limit != "" && s.Trace.IsInCollection() {
		return "The " + limit + " of the " + s.title(owner) + " is null. Set it, so that old entries are dropped."
	}
	return ""
}

func (s *Story) isInMap() bool {
	return s.tracer.Reader.Graph.Class(s.Trace.CulpritTarget()).Kind == hs.KindMap && s.Trace.Rule.Registration == ""
}

// keepingPackage names the package whose own business the hold is, if it is any's.
func (s *Story) keepingPackage() (who string, found bool) {
	t, tr := s.tracer, s.Trace
	culprit := tr.CulpritStep()
	library, isForeign := t.Foreign(culprit)
	// A public field of a framework, such as a callback, is meant to be set.
	if isForeign && (t.IsHidden(culprit) || culprit.Author == author.Dependency && (tr.IsInCollection() || t.AuthorOf(tr.Kept) != author.Own || t.IsBehindHidden(tr)) && t.Reader.Graph.Capabilities().Dart != nil) {
		return s.packageOf(library), true
	}
	// The program's field can lead to a package's plumbing, or to a subscription that a package has made.
	for _, step := range slices.Concat(tr.FromCulprit(), tr.Beyond) {
		code, isCode := t.CodeOf(step.Target)
		switch {
		case t.AuthorOf(step.Target) != author.Dependency || tr.Callback == nil:
		case isCode && tr.Rule.KnowsPile:
			return s.packageOf(code.Library), true
		case !isCode && t.IsPlumbing(step.Target):
			return s.packageOf(t.Reader.Graph.Class(step.Target).Library), true
		}
	}
	return "", false
}

// isPublic reports whether a step reads a field that its package offers. What lies under src is by convention its own.
func (s *Story) isPublic(step leaktrace.Step) bool {
	library, _ := s.tracer.Foreign(step)
	return !s.tracer.IsHidden(step) && !strings.Contains(library, "/src/")
}

func (s *Story) packageOf(library string) string {
	name := s.tracer.Knowledge().Library(library).Package
	if strings.HasPrefix(library, "package:") {
		return "package:" + name
	}
	return cmp.Or(name, "a dependency")
}

func (s *Story) isOfPackage(class hs.ClassID, who string) bool {
	return s.packageOf(s.tracer.Reader.Graph.Classes()[class].Library) == who
}

// maker names the program's function or class that has registered the callback.
func (s *Story) maker() string {
	switch callback := s.Trace.Callback; {
	case callback.Member == "":
		return "Your code"
	case callback.IsMethod && callback.Class != "":
		return callback.Class
	default:
		return callback.Function()
	}
}

// via is like " through Session.user", if the program can name the way into the package.
func (s *Story) via() string {
	named := s.Trace.NamedStep()
	if _, isForeign := s.tracer.Foreign(named); !isForeign && named.Author == author.Own || s.Trace.OwnField != "" || !s.tracer.IsHidden(named) && named.Author == author.Framework {
		return " through " + s.holder.String()
	}
	if owner, found := s.owner(); found {
		return " through " + owner.String()
	}
	return ""
}

// undoingMethods is like "remove() or off()": those of the registry, or of an object that the program reaches it through.
func (s *Story) undoingMethods() string {
	const most = 2
	t, tr, culprit := s.tracer, s.Trace, s.Trace.CulpritStep()
	if culprit.Author == author.SDK {
		return ""
	}
	var classes []hs.ClassID
	if class, found := t.Knowledge().ClassOfStatic(culprit.Link, t.Knowledge().RootLibrary(culprit.Hop.Holder, int(culprit.Hop.Slot))); found && culprit.Link.Kind == hs.LinkStatic {
		classes = append(classes, class)
	}
	for _, o := range []hs.ObjectID{tr.NamedStep().Target, tr.NamedStep().Owner, culprit.Owner} {
		if by := t.AuthorOfClass(o); by != author.SDK && (by != author.Own || o == culprit.Owner) {
			classes = append(classes, t.Reader.Graph.ClassID(o))
		}
	}
	for _, class := range classes {
		if calls := t.Knowledge().UndoingMethods(class, culprit.Link.Name); len(calls) > 0 {
			return joinWith("or", calls[:min(len(calls), most)])
		}
	}
	return ""
}
