package paths

import (
	"context"
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Reason explains objects that are held in the same way.
type Reason struct {
	hs.Total
	// Object is the largest of them.
	Object Object `json:"object"`
	Dead   bool   `json:"dead"`
	// Constant says that they are part of the program's code, so that nothing frees them.
	Constant bool `json:"constant,omitempty"`
	// Structure is what dead objects were part of, or where the program has constants, if anywhere.
	Structure Path `json:"structure,omitempty"`
	// PathsDiffer says that the others go round other loops than Structure, which is the path of Object.
	PathsDiffer bool `json:"paths_differ,omitempty"`
	// Holds must all let go, along with MoreHolds that are not listed, to free FreedBytes.
	Holds      []Hold `json:"holds"`
	MoreHolds  int    `json:"more_holds"`
	FreedBytes int64  `json:"freed_bytes"`
	// OtherRoots counts the roots that lead to the objects although none of the Holds
	// starts at them: they join one before its CutFrom, or belong to the MoreHolds.
	// If OtherRootsUncounted, there were too many paths to follow them all.
	OtherRoots          int  `json:"other_roots"`
	OtherRootsUncounted bool `json:"other_roots_uncounted,omitempty"`
	// Shortcut is a step that all holds share, so that clearing it alone is enough.
	Shortcut string `json:"shortcut,omitempty"`
}

// Hold is one way in which objects are kept alive.
type Hold struct {
	Path  string `json:"path"`
	Steps Path   `json:"steps"`
	// CutFrom is the first of the Steps at which the hold can be broken. Any later
	// one does as well. An earlier one does not, because other paths join before it.
	CutFrom int `json:"cut_from"`
	// CutAt names that step so that it cannot be taken for another. Of a step that is
	// repeated, it names the repetition if not all will do.
	CutAt string `json:"cut_at"`
	// PathsDiffer says that the steps before CutFrom are those of only some of the objects.
	PathsDiffer bool `json:"paths_differ,omitempty"`
	// References counts the references that the hold stands for.
	References int `json:"references"`
	// TableSteps leads to the Expando or WeakMap that the hold passes an entry of, if
	// any. Letting go of that table breaks the hold too.
	TableSteps Path `json:"table_steps,omitempty"`
	// KeptBytes is the part of Reason.FreedBytes that this hold keeps by itself, and
	// FreedBytes the part that goes when it and the holds before it let go. They are
	// set for a group whose holds can keep different objects.
	KeptBytes  *int64 `json:"kept_bytes,omitempty"`
	FreedBytes *int64 `json:"freed_bytes,omitempty"`
	// Cut is the references at CutFrom, for programs that check or act on the answer.
	Cut []reach.Edge `json:"-"`
}

func (e *explainer) explain(ctx context.Context, group *holder.Group, limit int) (Reason, error) {
	example := group.Largest
	reason := Reason{Total: group.Total, Object: e.Object(example), Holds: []Hold{}}
	reason.Dead = !e.forest.IsLive(example)
	reason.Constant = e.isConstant(example)
	if reason.Dead || reason.Constant {
		if reason.Dead && e.forest.Parent(example) != hs.None || e.forest.IsProgram(example) {
			reason.Structure = (*Forest)(e.forest).PathTo(e.Reader, example, group.Count > 1)
			reason.PathsDiffer = !e.routes.SamePath(example, group.Objects)
		}
		return reason, ctx.Err()
	}

	found, err := holds.Find(ctx, e.Reader, e.routes, e.Graph.NewSet(group.Objects...), limit)
	if err != nil {
		return reason, err
	}
	for _, hold := range found.Holds {
		if err := ctx.Err(); err != nil {
			return reason, err
		}
		reason.Holds = append(reason.Holds, e.spellHold(hold))
	}
	reason.MoreHolds = found.MoreHolds
	reason.FreedBytes = found.FreedBytes
	reason.OtherRoots = found.OtherRoots
	reason.OtherRootsUncounted = found.Incomplete
	reason.Shortcut = e.shortcut(found, reason.Holds)
	return reason, nil
}

// shortcut names a step that all holds share, where that tells more than they do.
func (e *explainer) shortcut(found *holds.Answer, spelled []Hold) string {
	if len(spelled) == 0 {
		return ""
	}
	steps := spelled[0].Steps
	last := len(steps) - 1
	isShared := found.ShareLastStep && len(spelled) > 1
	if field := sharedField(steps, found.Holds[0]); isShared && field >= 0 {
		// All holds end alike, so the field is as far from the end in each.
		fromEnd := len(steps) - field
		if !slices.ContainsFunc(spelled, func(h Hold) bool { return len(h.Steps) < fromEnd || isAmbiguous(h.Steps, len(h.Steps)-fromEnd) }) {
			return steps[field].Text
		}
	}
	if isShared && steps[last].Source().Link.Kind != hs.LinkPart {
		name := e.lastReference(steps, last, found.Holds[0])
		if slices.ContainsFunc(spelled, func(h Hold) bool { return isAmbiguous(h.Steps, len(h.Steps)-1) }) {
			return "the last step (" + name + e.ofHolder(steps[last], found.Holds[0]) + ")"
		}
		return name
	}
	if found.OneStatic {
		return steps[0].Text
	}
	return ""
}

// sharedField is for a path that ends in a step that a program can hardly clear, such as
// a captured variable. It is the last field before that which all holds share, or -1.
func sharedField(steps Path, found *holds.Hold) int {
	switch steps[len(steps)-1].Source().Link.Kind {
	case hs.LinkPart, hs.LinkCaptured, hs.LinkSuspended:
	default:
		return -1
	}
	for i := len(steps) - 1; i >= 0 && steps[i].Source().Last >= found.SharedFrom; i-- {
		if steps[i].Source().Link.Kind == hs.LinkField {
			return i
		}
	}
	return -1
}

func (e *explainer) spellHold(found *holds.Hold) Hold {
	hold := Hold{References: found.References, PathsDiffer: found.PathsDiffer}
	hold.Steps = Spell(e.Reader, e.forest.Chain(e.Reader, found.Hops, hs.None), func(i int) bool { return found.Many[i] })
	hold.Path = hold.Steps.String()
	hold.CutFrom = slices.IndexFunc(hold.Steps, func(s Step) bool { return s.Source().Last >= found.CutAt })
	hold.CutAt = e.nameCut(hold.Steps, hold.CutFrom, found)
	for _, h := range found.Cut {
		hold.Cut = append(hold.Cut, e.forest.Edge(h))
	}
	for i := found.CutAt; i < len(found.Hops); i++ {
		if h := found.Hops[i]; h.IsFromKey() {
			table := e.forest.Table(e.Reader, e.forest.Entry(h))
			hold.TableSteps = (*Forest)(e.forest).PathTo(e.Reader, table, found.Many[i])
			break
		}
	}
	if found.Share != nil {
		hold.KeptBytes = &found.Share.KeptBytes
		hold.FreedBytes = &found.Share.FreedBytes
	}
	return hold
}

// nameCut names the step at which a hold can be broken. Where a name alone could mean
// another reference of the path, it adds the step's number and its holder.
func (e *explainer) nameCut(steps Path, i int, found *holds.Hold) string {
	if !isAmbiguous(steps, i) {
		return steps.Name(i)
	}
	place := fmt.Sprintf("step %d", i+1)
	// A cut can lie anywhere in a run, but never after its end.
	if isRun(steps[i]) {
		place = "the end of " + place
	}
	return place + " (" + e.lastReference(steps, i, found) + e.ofHolder(steps[i], found) + ")"
}

// lastReference names a step or, if it is a run, its last reference.
func (e *explainer) lastReference(steps Path, i int, found *holds.Hold) string {
	if !isRun(steps[i]) {
		return steps.Name(i)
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
// A run can hide any name but that of a root.
func isAmbiguous(steps Path, i int) bool {
	if steps[i].Source().Link.Kind.IsRoot() {
		return false
	}
	for j := range steps {
		if isRun(steps[j]) || j != i && steps.Name(j) == steps.Name(i) {
			return true
		}
	}
	return false
}
