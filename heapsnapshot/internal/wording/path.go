package wording

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Path spells the whole path to the traced object, or to another on the way to it. Each step has
// its state and the reason, and the culprit is marked. A general path leaves out indices and keys.
func (s *Story) Path(o hs.ObjectID, general bool) paths.Path {
	t := s.tracer
	hops, firstSuspect := t.WholePath(s.Trace, o)
	culprit := slices.Index(hops, s.Trace.NamedStep().Hop)
	chain := chainWithCulprit{Chain: t.Rooted().Chain(t.Reader, hops, o), culprit: culprit}
	path := paths.Spell(t.Reader, chain, func(i int) bool { return general && !s.isSoleVariable(hops[i]) })
	for i := range path {
		step, source := &path[i], path[i].Source()
		if source.Last < 0 {
			continue
		}
		status := t.StatusOf(source.Target)
		step.Reason = s.reason(source.Target, status.Reason)
		step.Rule = status.Rule
		step.Suspect = source.Last >= firstSuspect
		step.Culprit = source.First <= culprit && culprit <= source.Last
		by := t.AuthorOfStep(leaktrace.Step{Step: cause.Step{Owner: source.Owner, Link: source.Link}, Hop: hops[source.Last]})
		step.Mine = step.Mine || by == author.Own
	}
	return path
}

// chainWithCulprit keeps paths.Spell from leaving the culprit out of a very long path.
type chainWithCulprit struct {
	*route.Chain
	culprit int
}

func (c chainWithCulprit) Culprit() int { return c.culprit }

// reason says why an object has its state.
func (s *Story) reason(o hs.ObjectID, reason leaktrace.Reason) string {
	switch lifecycle := life.LifecycleOf(s.tracer.Reader.Graph, o); reason {
	case leaktrace.InUse:
		return "the " + lifecycle.Noun + " is in use"
	case leaktrace.HasEnded:
		return "the " + lifecycle.Noun + " was " + lifecycle.Verb
	case leaktrace.Detached:
		return "the " + lifecycle.Noun + " was " + lifecycle.AbandonedVerb + ", though it may not have ended"
	case leaktrace.Surplus:
		return "it is one too many in a pile"
	case leaktrace.Orphaned:
		return "only its own callbacks keep it alive"
	case leaktrace.Plumbing:
		return paths.OnlyPassesOn
	default:
		return ""
	}
}

// isSoleVariable reports whether a hop reads a variable that has rivals, but the whole group lies behind it.
func (s *Story) isSoleVariable(h route.Hop) bool {
	if len(s.group) == 0 || h.IsFromKey() {
		return false
	}
	g := s.tracer.Reader.Graph
	return g.Variable(g.Runtime().Link(h.Holder, h.Holder, int(h.Slot))).HasRivals && s.tracer.AllPass(s.group, h.Target)
}

// Locate finds a subject in the source. Without one, it finds the trace's callback.
func (s *Story) Locate(subject, library string) string {
	declarations := s.tracer.Reader.Graph.Declarations()
	// Functions can share a name, or have none.
	if tr := s.Trace; tr.Closure != hs.None && (subject == "" || subject == tr.Callback.Function() || subject == tr.Callback.Nickname) {
		return declarations.LocateObject(tr.Closure)
	}
	return declarations.LocateName(library, subject)
}

// LocateCulprit finds the field or variable to undo or, if that is not the program's, the
// function that it holds.
func (s *Story) LocateCulprit() (location string) {
	g, tr := s.tracer.Reader.Graph, s.Trace
	culprit := tr.NamedStep()
	standsForSeveral := g.Variable(culprit.Link).HasRivals && !s.isSoleVariable(culprit.Hop)
	if len(tr.Steps) > 0 && tr.Rule.Registration == "" && !standsForSeveral {
		location = g.Declarations().LocateLink(culprit.Owner, culprit.Link)
	}
	if location == "" && tr.Closure != hs.None {
		return g.Declarations().LocateObject(tr.Closure)
	}
	return location
}
