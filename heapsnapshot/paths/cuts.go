package paths

import (
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// shortcut names a step that all holds share, where that tells more than they do. It
// settles for a field that the program cannot clear only if there is no other.
func (e *explainer) shortcut(found *holds.Answer, spelled []Hold) (name string, isFixed bool) {
	if len(spelled) == 0 {
		return "", false
	}
	steps := spelled[0].Steps
	isShared := found.ShareLastStep && len(spelled)+found.MoreHolds > 1 && !found.Holds[0].OfRuntime
	if i := e.sharedStep(steps, found.Holds[0]); isShared && i >= 0 {
		return e.nameSharedStep(found, spelled, i), false
	}
	if found.OneStatic && !steps[0].Source().Link.IsHosts() {
		return steps[0].Text, false
	}
	if last := len(steps) - 1; isShared && steps[last].Source().Link.Kind == hs.LinkField {
		return e.nameSharedStep(found, spelled, last), true
	}
	return "", false
}

// sharedStep picks, of the steps that all holds share, the easiest to clear, or -1. That
// is the last, unless it is something like a captured variable and a field comes before it.
func (e *explainer) sharedStep(steps Path, found *holds.Hold) int {
	last := len(steps) - 1
	fallback := -1
	for i := last; i >= 0 && steps[i].Source().Last >= found.SharedFrom; i-- {
		source := steps[i].Source()
		kind := source.Link.Kind
		switch {
		case !e.canClear(source):
		case kind == hs.LinkField || i == last && kind != hs.LinkCaptured && kind != hs.LinkSuspended:
			return i
		case fallback < 0:
			fallback = i
		}
	}
	return fallback
}

// canClear reports whether a step is the program's to clear. The fields of the SDK's
// wrappers, such as a timer's callback, are not.
func (e *explainer) canClear(step Source) bool {
	switch kind := step.Link.Kind; {
	case holds.IsFixed(step.Link), !kind.IsVisible(), kind == hs.LinkPhrase, step.Link.IsHosts():
		return false
	case kind == hs.LinkField:
		return knowledge.Of(e.Graph).Plumbing(e.Graph.ClassID(step.Owner)) != cause.Wrapper
	}
	return e.Graph.Class(step.Owner).Origin != hs.OriginMetadata
}

// nameSharedStep names a step of the first hold so that it fits no other step of any hold.
func (e *explainer) nameSharedStep(found *holds.Answer, spelled []Hold, i int) string {
	first, steps := found.Holds[0], spelled[0].Steps
	name := e.lastReference(steps, i, first)
	// All holds end alike, so the reference is as far from the end in each.
	hopsAfter := len(first.Hops) - 1 - steps[i].Source().Last
	for n, hold := range found.Holds {
		hop := len(hold.Hops) - 1 - hopsAfter
		step := spelled[n].Steps.stepWith(hop)
		if !e.isAmbiguous(spelled[n].Steps, step, hold) {
			continue
		}
		if hopsAfter == 0 {
			return "the last step (" + name + e.ofHolder(steps[i], first) + ")"
		}
		return placeOf(steps, i) + " of the first (" + name + e.ofHolder(steps[i], first) + ")"
	}
	return name
}

// nameCut names the step at which a hold can be broken. Where a name alone could mean
// another reference of the path, it adds the step's number and its holder.
func (e *explainer) nameCut(steps Path, i int, found *holds.Hold) string {
	if !e.isAmbiguous(steps, i, found) {
		return steps.nameOf(i)
	}
	return placeOf(steps, i) + " (" + e.lastReference(steps, i, found) + e.ofHolder(steps[i], found) + ")"
}

// placeOf is like "step 3". A cut can lie anywhere in a run, but never after its end.
func placeOf(steps Path, i int) string {
	if isRun(steps[i]) {
		return fmt.Sprintf("the end of step %d", i+1)
	}
	return fmt.Sprintf("step %d", i+1)
}

// lastReference names a step or, if it is a run, its last reference.
func (e *explainer) lastReference(steps Path, i int, found *holds.Hold) string {
	if !isRun(steps[i]) {
		return steps.nameOf(i)
	}
	source := steps[i].Source()
	return e.Label(source.Owner, source.Link, found.Many[source.Last])
}

// ofHolder is like " in @42", unless the step stands for several references.
func (e *explainer) ofHolder(step Step, found *holds.Hold) string {
	source := step.Source()
	if found.Many[source.Last] || source.Owner == hs.Root {
		return ""
	}
	return fmt.Sprintf(" in @%d", e.Graph.PublicID(source.Owner))
}

// isRun reports whether a step stands for several in a row.
func isRun(step Step) bool { return step.Repeat > 0 || step.Kind != step.Source().Link.Kind.String() }

// isAmbiguous reports whether the name of a step may fit another reference of the path.
func (e *explainer) isAmbiguous(steps Path, i int, found *holds.Hold) bool {
	source := steps[i].Source()
	if source.Link.Kind.IsRoot() {
		return false
	}
	if isRun(steps[i]) {
		return true
	}
	// A run can have millions of references, so they are compared without being spelled.
	own := e.outlineOf(found.Hops[source.Last])
	readsAlike := func(h route.Hop) bool { return e.outlineOf(h) == own }
	for j, other := range steps {
		hops := found.Hops[other.Source().First : other.Source().Last+1]
		if j != i && steps.nameOf(j) == steps.nameOf(i) || isRun(other) && slices.ContainsFunc(hops, readsAlike) {
			return true
		}
	}
	return false
}

// outline is the same for two references of one name, and for some others too.
type outline struct {
	field      string
	holderKind hs.Kind
}

func (e *explainer) outlineOf(h route.Hop) outline {
	edge := e.forest.Edge(h)
	return outline{field: e.Graph.FieldName(edge.Holder, edge.Slot), holderKind: e.Graph.Class(edge.Holder).Kind}
}
