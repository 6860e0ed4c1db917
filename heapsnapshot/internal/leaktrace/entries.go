package leaktrace

// This file traces a reference to a leaked object, and moves the culprit up to the registry if it is the field of an entry.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

func (t *Tracer) traceClass(s *classRefs) {
	target := s.hops[0].Target
	trace := t.newTrace(s.hops[0], false)
	if t.finished.Has(target) {
		trace.Ended = life.LifecycleOf(t.g, target)
	}
	t.explain(trace, behind{kept: target})
	s.trace = trace
	s.nearest = trace
	if trace.Rule.Registration != "" || trace.Culprit == 0 || trace.IsInCollection() {
		return
	}
	// An orphan that listens to something of its own is at work there, however that is held.
	if trace.Ended == nil && trace.Rule.KnowsFix {
		return
	}
	if start, isList := t.startOfList(s); isList {
		s.trace = &Trace{Object: target, Ended: trace.Ended, Steps: trace.Steps, Culprit: start}
		t.explain(s.trace, behind{kept: target})
		return
	}
	// If the culprit's owner is itself one of many in a collection, each of which holds
	// one ended object, then it is an entry that should have been removed.
	above := t.CulpritFor(trace.Steps[:trace.Culprit], false)
	isInContainer := func() bool { return hasEntry(trace.Steps[above:trace.Culprit]) }
	// An entry of the framework's can be several of its objects deep, as a SnackBar's action is.
	for above > 0 && !isInContainer() && (trace.Steps[above].Author == author.Framework || t.isInPackage(trace, above)) {
		above = t.CulpritFor(trace.Steps[:above], false)
	}
	isEntry := isInContainer()
	// The program's own entry can as well be meant to stay, unless only its callback keeps it.
	// So can a framework's that holds nothing of the program's.
	const fewestOwnEntries = 3
	switch trace.Steps[trace.Culprit].Author {
	case author.Own:
		isKeptByCallback := t.IsCallback(t.Routes.Above(trace.CulpritStep().Owner))
		isEntry = isEntry && s.atField >= fewestOwnEntries || isKeptByCallback && s.atField > 1
	case author.Framework:
		isEntry = isEntry && t.makerOf(trace) != ""
	default:
	}
	if isEntry {
		s.trace = &Trace{Object: target, Ended: trace.Ended, Steps: trace.Steps, Culprit: above}
		t.explain(s.trace, behind{kept: target})
	}
}

// isInPackage reports whether the steps from one to the culprit are a package's own business, and lead to a callback.
func (t *Tracer) isInPackage(tr *Trace, step int) bool {
	return tr.Callback != nil && !tr.Rule.KnowsFix && tr.Steps[step].Author == author.Dependency && tr.CulpritStep().Author == author.Dependency
}

// startOfList finds the step into a linked list, if the culprit is the callback of one of its nodes.
func (t *Tracer) startOfList(s *classRefs) (start int, isList bool) {
	tr := s.trace
	node := t.g.ClassID(tr.CulpritStep().Owner)
	start = tr.Culprit
	for start > 0 && t.g.ClassID(tr.Steps[start].Owner) == node {
		start--
	}
	owner := tr.CulpritStep().Owner
	isLinked := slices.ContainsFunc(t.g.Refs(owner), func(ref hs.Ref) bool { return ref.Target() != owner && t.g.ClassID(ref.Target()) == node })
	if !isLinked || tr.Callback == nil || tr.CulpritStep().Author < author.Dependency || t.lives.Needed.Has(owner) || life.LifecycleOf(t.g, owner) != nil {
		return 0, false
	}
	return t.CulpritFor(tr.Steps[:start+1], false), true
}
