package paths

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Reason explains objects that are held in the same way.
type Reason struct {
	hs.Total
	// Object is the largest of them.
	Object Object `json:"object"`
	Dead   bool   `json:"dead"`
	// Objects is all of them.
	Objects []hs.ObjectID `json:"-"`
	// Mistakes is those that keep them. Package findings adds these.
	Mistakes []Mistake `json:"mistakes,omitempty"`
	// IsAllMistaken says that each of them is kept by one of those. A place to break a hold further up would then only mislead.
	IsAllMistaken bool `json:"-"`
	// Location is the file and line of their class or function, if that is known.
	Location  string     `json:"location,omitempty"`
	Allocated *Allocated `json:"allocated,omitempty"`
	// StandsFor counts the objects of the group, of which WhyOptions.OneOfEach explains one.
	StandsFor int64 `json:"-"`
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
	// ShortcutIsFixed says that it is a field of the SDK's, which the program cannot clear.
	Shortcut        string `json:"shortcut,omitempty"`
	ShortcutIsFixed bool   `json:"shortcut_is_fixed,omitempty"`
}

// IsShortcutRoot reports whether all that the holds share is the static that they start at.
func (r Reason) IsShortcutRoot() bool {
	return len(r.Holds) > 0 && len(r.Holds[0].Steps) > 1 && r.Shortcut == r.Holds[0].Steps[0].Text
}

// Mistake is a finding that keeps some objects alive, in brief.
type Mistake struct {
	Signature string `json:"signature"`
	Culprit   string `json:"culprit"`
	Advice    string `json:"advice"`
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
	// OfRuntime says that all steps are the runtime's own, which no program can clear.
	OfRuntime bool `json:"of_runtime,omitempty"`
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

func (e *explainer) explain(ctx context.Context, group *route.Group, limit int) (Reason, error) {
	example := group.Largest
	reason := Reason{Total: group.Total, Object: e.Object(example), Objects: group.Objects, Holds: []Hold{}}
	reason.Location = e.commonLocation(group.Objects)
	reason.Allocated = e.Allocated(group.Objects, nil)
	reason.Dead = !e.forest.IsLive(example)
	reason.Constant = e.isConstant(example)
	if reason.Dead || reason.Constant {
		if reason.Dead && e.forest.Parent(example) != hs.None || e.forest.IsProgram(example) {
			reason.Structure = e.PathTo(e.forest, example, group.Count > 1)
			reason.PathsDiffer = !e.routes.SamePath(example, group.Objects)
			dropMixedStates(e.routes, reason.Structure, group.Objects)
		}
		return reason, ctx.Err()
	}

	found, err := e.prepared.Find(ctx, e.Reader, author.Of(e.Graph, e.Packages), e.routes, e.Graph.NewSet(group.Objects...), limit)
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
	reason.Shortcut, reason.ShortcutIsFixed = e.shortcut(found, reason.Holds)
	return reason, nil
}

// commonLocation is where all of some objects are declared, or "". Functions can share a name.
func (e *explainer) commonLocation(objects []hs.ObjectID) string {
	declarations := e.Graph.Declarations()
	location := declarations.LocateObject(objects[0])
	differs := func(o hs.ObjectID) bool { return declarations.LocateObject(o) != location }
	if location == "" || e.Graph.Class(objects[0]).Origin != hs.OriginApp && slices.ContainsFunc(objects, differs) {
		return ""
	}
	return location
}

// standsForMany reports whether a reference of a hold must be spelled in general. The slots
// of a stack that have one object are one variable.
func (e *explainer) standsForMany(found *holds.Hold, i int) bool {
	hop := found.Hops[i]
	if !found.Many[i] || i < found.CutAt || e.routes.Owner(hop.Holder) != hs.Root {
		return found.Many[i]
	}
	return slices.ContainsFunc(found.StandsFor(i), func(other route.Hop) bool { return other.Target != hop.Target })
}

func (e *explainer) spellHold(found *holds.Hold) Hold {
	hold := Hold{References: found.References, PathsDiffer: found.PathsDiffer, OfRuntime: found.OfRuntime}
	hold.Steps = Spell(e.Reader, e.forest.Chain(e.Reader, found.Hops, hs.None), func(i int) bool { return e.standsForMany(found, i) })
	hold.Path = hold.Steps.String()
	e.dropMixedStates(hold.Steps, found)
	hold.CutFrom = hold.Steps.stepWith(found.CutAt)
	hold.CutAt = e.nameCut(hold.Steps, hold.CutFrom, found)
	for _, h := range found.Cut {
		hold.Cut = append(hold.Cut, e.forest.Edge(h))
	}
	for i := found.CutAt; i < len(found.Hops); i++ {
		if h := found.Hops[i]; h.IsFromKey() {
			table := e.forest.Table(e.Reader, e.forest.Entry(h))
			hold.TableSteps = e.PathTo(e.forest, table, found.Many[i])
			break
		}
	}
	if found.Share != nil {
		hold.KeptBytes = &found.Share.KeptBytes
		hold.FreedBytes = &found.Share.FreedBytes
	}
	return hold
}
