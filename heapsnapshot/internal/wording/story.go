// Package wording puts leak traces, mistakes and growth into English. It chooses the advice where no rule
// gives any. No signature digests its sentences, so any of them can be improved freely.
package wording

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// WidgetTree is the culprit for objects that are known to be needed.
const WidgetTree = "the widget tree"

// Story is the words for one trace.
type Story struct {
	Trace  *leaktrace.Trace
	tracer *leaktrace.Tracer
	// group is the objects that the trace stands for, or nil if they are not known.
	group []hs.ObjectID

	// holder is the reference to undo, and when the moment to undo it.
	holder reference
	when   string
	// known is what a rule says of the hold. Its empty fields are left to this package.
	known cause.Cause
}

// Tell is the story of a trace that stands for a group of objects. It names a local
// variable only if all of them are held through that.
func Tell(tracer *leaktrace.Tracer, trace *leaktrace.Trace, group []hs.ObjectID) *Story {
	s := &Story{Trace: trace, tracer: tracer, group: group, holder: reference{name: WidgetTree}}
	if len(trace.Steps) > 0 {
		s.holder = s.nameStep(trace.Steps, trace.Named)
		if trace.OwnField != "" {
			s.holder = reference{name: trace.OwnField}
		}
		s.when = s.chooseWhen()
		s.known = tracer.Recognize(trace, s.holder.String(), s.when)
	}
	return s
}

// title is what the program calls o. It knows a private class of the SDK only by what that implements.
func (s *Story) title(o hs.ObjectID) string {
	title := s.tracer.Title(o)
	if lifecycle := life.LifecycleOf(s.tracer.Reader.Graph, o); lifecycle != nil && strings.HasPrefix(title, "_") && s.tracer.AuthorOf(o) == author.SDK {
		return lifecycle.Noun
	}
	return title
}

// Excuse is why a healthy program can have the hold, if a rule says so.
func (s *Story) Excuse() string { return s.known.Excuse }

// Culprit names the reference or the registration to undo.
func (s *Story) Culprit() string {
	if s.known.Culprit != "" {
		return s.known.Culprit
	}
	culprit := s.holder.String()
	if thread := s.Trace.CulpritStep().Link.Thread; thread != "" {
		culprit += ", isolate " + thread
	}
	if owner, found := s.owner(); found {
		culprit += " of " + owner.String()
	}
	return culprit
}

// reference is the name of a field or a variable.
type reference struct {
	name string
	// isBareStatic says that no class stands before the name, which alone could be any word.
	isBareStatic bool
}

func (r reference) String() string {
	if r.isBareStatic {
		return "static " + r.name
	}
	return r.name
}

// nameStep names steps[i], along with the fields of the nameless objects that it leads through.
func (s *Story) nameStep(steps []leaktrace.Step, i int) reference {
	step, link := steps[i], steps[i].Link
	code, _ := s.tracer.CodeOf(step.Owner)
	link.Thread = ""
	if link.Kind == hs.LinkLocal {
		link.Scope = "" // Its callers are in the path.
	}
	var fields string
	if link.Kind == hs.LinkField || link.Kind == hs.LinkStatic && link.Name != "" {
		for _, next := range steps[i+1:] {
			if next.Link.Kind != hs.LinkField || !s.tracer.IsAnonymous(next.Owner) {
				break
			}
			fields += "." + next.Link.Name
		}
	}
	var named reference
	switch {
	case link.Kind == hs.LinkCaptured && link.Name != "" && code.Member == "":
		named.name = "variable " + link.Name // A function without a name adds nothing.
	case link.Kind == hs.LinkPhrase && i > 0 && s.isBrowsers(step.Owner):
		named.name = s.nameHost(steps[i-1], step)
	case step.Hop.IsFromKey():
		named.name = "the entry for " + words.A(s.title(step.Owner)) + " in " + s.nameWeakTable(step)
	case link.OfWindow || link.OfScript:
		link.Name += fields
		return reference{name: s.tracer.Reader.Label(step.Owner, link, true)}
	case link.Kind == hs.LinkStatic && link.Name != "" && link.Scope != "":
		named.name = link.Scope + "." + link.Name
	case link.Kind == hs.LinkStatic && link.Scope == "":
		named = reference{name: cmp.Or(link.Name, "(unnamed)"), isBareStatic: true}
	case s.tracer.IsStaticField(step) && code.Member != "":
		named.name = code.Member + "." + link.Name
	default:
		named.name = s.tracer.Reader.Label(step.Owner, link, !s.isSoleVariable(step.Hop))
	}
	named.name += fields
	return named
}

func (s *Story) isBrowsers(o hs.ObjectID) bool {
	js := s.tracer.Reader.Graph.Capabilities().JavaScript
	return js != nil && js.JavaScriptRole(o).IsHosts()
}

// nameHost is for a step of the browser's, whose own name means nothing to a programmer. before leads to its owner.
func (s *Story) nameHost(before, step leaktrace.Step) string {
	switch {
	case before.Link.OfWindow:
		return s.tracer.Reader.Label(before.Owner, before.Link, true)
	case before.Link.Kind == hs.LinkHandle:
		return "each " + s.title(step.Target)
	}
	return "the " + s.title(step.Owner)
}

// nameWeakTable is like "Tracer._traces", for a step from a key to its entry's value.
func (s *Story) nameWeakTable(entry leaktrace.Step) string {
	table := s.tracer.TableOf(entry)
	if len(table.Steps) == 0 || table.CulpritStep().Hop.IsFromKey() {
		return "the " + entry.Link.Scope
	}
	return s.nameStep(table.Steps, table.Culprit).String()
}

// owner is like "static theme". It is found if the culprit's class is not the program's,
// and so does not tell which of its objects is meant.
func (s *Story) owner() (_ reference, found bool) {
	const farthest = 2
	steps, i := s.Trace.Steps, s.Trace.Named
	for tries := 0; tries < farthest && i > 0 && s.Trace.OwnField == ""; tries++ {
		i = s.tracer.CulpritFor(steps[:i], true)
		// A stream does not own the objects that listen to it.
		if slices.ContainsFunc(steps[i:s.Trace.Named], func(step leaktrace.Step) bool { return step.Link.Name == "this" }) {
			break
		}
		if steps[i].Author > max(s.Trace.NamedStep().Author, author.Framework) {
			return s.nameStep(steps, i), true
		}
	}
	return reference{}, false
}

// Pile describes count things like the traced one, which are called noun unless a rule knows better.
func (s *Story) Pile(count int64, noun string) string {
	message := words.Count(count, cmp.Or(s.known.Noun, noun))
	if s.known.Remark != "" {
		message += " " + s.known.Remark
	}
	if callback := s.Trace.Callback; callback != nil && callback.Member != "" && s.Trace.Shape != leaktrace.Chain {
		message += " (" + callback.Title + ")"
	}
	return message
}

// objectNoun is like "Page object".
func (s *Story) objectNoun() string {
	if title := s.title(s.Trace.Object); title != "Object" {
		return title + " object"
	}
	return "plain object"
}

// Counted is like "3 Page objects" or "3 × closure in main()".
func (s *Story) Counted(count int64) string {
	if code, isCode := s.tracer.CodeOf(s.Trace.Object); isCode {
		return words.Number(count) + " × " + code.Title
	}
	return words.Count(count, s.objectNoun())
}

// things is Pile for objects that no detector has named.
func (s *Story) things(count int64) string {
	things := s.Pile(count, s.objectNoun())
	if s.tracer.IsWrapper(s.Trace) && s.known.Noun == "" {
		things = words.Count(count, "entry") + ", each for " + words.A(s.title(s.Trace.Kept))
	}
	if _, isCode := s.tracer.CodeOf(s.Trace.Object); isCode && s.known.Noun == "" {
		things = s.Counted(count)
	}
	switch {
	case s.Trace.Shape == leaktrace.Chain && s.known.Noun == "":
		things += " in a chain"
	case s.Trace.Shape == leaktrace.Tree && s.known.Noun == "":
		things += " in a tree"
	case s.Trace.IsInKeys():
		things += " as keys"
	}
	return things
}

// Through is like "ResizeKey.inner → MemoryImage.bytes": the program's fields between
// the traced object and one that hangs from it. It is "" if they are none or many.
func (s *Story) Through(below hs.ObjectID) string {
	const mostSteps = 4
	t := s.tracer
	var labels []string
	for o := t.Routes.Owner(below); o != s.Trace.Object; o = t.Routes.Above(o) {
		if t.Routes.Forest().Parent(o) == hs.None {
			return ""
		}
		if step := t.StepTo(o); step.Link.Kind == hs.LinkField && !t.IsPlumbing(step.Owner) {
			labels = append(labels, t.Reader.Label(step.Owner, step.Link, true))
		}
		if len(labels) > mostSteps {
			return ""
		}
	}
	slices.Reverse(labels)
	return strings.Join(slices.Compact(labels), " → ")
}

// madeIn is like " made in Gallery.share()" if that is known of the whole group, and else "".
func (s *Story) madeIn() string {
	if maker, found := s.tracer.MakerOf(s.group); found {
		return " made in " + maker.Function()
	}
	return ""
}
