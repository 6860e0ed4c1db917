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

// undoAdvice is for a hold that the program has a handle for, or that lies in a package. Else it is "".
func (s *Story) undoAdvice() string {
	t, tr := s.tracer, s.Trace
	if call := t.Knowledge().EndAnyHandle(tr.Handles); call != "" {
		return "Call " + call + " " + s.when + "."
	}
	who, isInPackage := s.keeper()
	if !isInPackage {
		return ""
	}
	var advice string
	subject := tr.Object
	if t.AuthorOf(tr.Kept) == author.Own {
		subject = tr.Kept
	}
	switch cleanup := t.Knowledge().CleanupOf(subject); {
	case t.StatusOf(tr.Object).Reason == leaktrace.Orphaned && cleanup.IsFound && s.isOfPackage(cleanup.Declarer, who):
		return "Call " + cleanup.Call + " on each " + s.title(tr.Kept) + " that is done with. Until then " + who + " keeps it."
	case t.AuthorOf(tr.Closure) == author.Own:
		return s.takeBack(who)
	case t.AuthorOf(tr.Kept) == author.Own:
		advice = "Each " + s.title(tr.Kept) + " stays with " + who + s.via() + " until it is taken back. Undo the call that adds it " + s.when
	case s.isPublic(tr.CulpritStep()) && cleanup.Call != "":
		return "Call " + cleanup.Call + " on each that is done with, and remove it from " + s.holder.String() + "."
	case s.isPublic(tr.CulpritStep()):
		return "Remove each from " + s.holder.String() + " when it is done with. If only " + who + " can, use its call for that, or report it there."
	default:
		advice = "They stay with " + who + s.via() + " until each is closed and removed. Undo the call that adds one " + s.when
	}
	if methods := s.undoingMethods(); methods != "" && t.AuthorOf(tr.Kept) == author.Own {
		advice += ", as with " + methods
	}
	return advice + "."
}

// takeBack is for a callback of the program's that a package keeps.
func (s *Story) takeBack(who string) string {
	given, same := "a closure", "the same closure"
	if callback := s.Trace.Callback; callback.IsMethod {
		given = callback.Member
		same = callback.Member
	}
	advice := s.maker() + " has given " + given + " to " + who + strings.TrimSuffix(s.via(), ",") + ". "
	if methods := s.undoingMethods(); methods != "" {
		return advice + "Call " + methods + " with " + same + " " + s.when + ". If adding it returns a handle, keep and end that instead."
	}
	return advice + "Keep what that call returns, and end it " + s.when + "."
}

// keeper names the package whose own business the hold is, if it is any's.
func (s *Story) keeper() (who string, found bool) {
	t, tr := s.tracer, s.Trace
	culprit := tr.CulpritStep()
	library, isForeign := t.Foreign(culprit)
	// A public field of a framework, such as a callback, is meant to be set.
	if isForeign && (t.IsHidden(culprit) || culprit.Author == author.Dependency && (tr.IsInCollection() || t.AuthorOf(tr.Kept) != author.Own || t.IsBehindHidden(tr)) && !t.Reader.Graph.FieldsVary()) {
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

// via is like ", through Session.user", if the program can name the way into the package.
func (s *Story) via() string {
	named := s.Trace.NamedStep()
	if _, isForeign := s.tracer.Foreign(named); !isForeign && named.Author == author.Own || s.Trace.OwnField != "" || !s.tracer.IsHidden(named) && named.Author == author.Framework {
		return ", through " + s.holder.String() + ","
	}
	if owner, found := s.owner(); found {
		return ", through " + owner.String() + ","
	}
	return ""
}

// undoingMethods is like "remove() or off()": those of the package's object that the program has at hand.
func (s *Story) undoingMethods() string {
	const most = 3
	tr, known := s.Trace, s.tracer.Knowledge()
	var calls []string
	if library, isForeign := s.tracer.Foreign(tr.CulpritStep()); isForeign && tr.CulpritStep().Link.Kind == hs.LinkStatic {
		calls = known.UndoingMethodsOf(tr.CulpritStep().Link.Scope, library)
	}
	for _, o := range []hs.ObjectID{tr.NamedStep().Target, tr.NamedStep().Owner, tr.CulpritStep().Owner} {
		if s.tracer.AuthorOfClass(o) == author.SDK || s.tracer.AuthorOfClass(o) == author.Own && o != tr.CulpritStep().Owner {
			continue
		}
		if len(calls) == 0 {
			calls = known.UndoingMethods(o)
		}
	}
	if len(calls) == 0 {
		return ""
	}
	return joinWith("or", calls[:min(len(calls), most)])
}
