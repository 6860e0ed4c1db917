package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Trace says why one object is alive. It is plain data, which package wording puts into words.
type Trace struct {
	// Object is the traced object, and Ended its lifecycle if it is traced because its life is over.
	Object hs.ObjectID
	Ended  *rules.Rule
	// Steps is the suspect part of the path: from the last needed object, or else from a
	// root, to Object. It is empty if Object is needed itself.
	Steps []Step
	// Culprit is the index in Steps of the reference to undo.
	// Named is the last one that the program can name, which lies before it if it is deep in a package.
	Culprit, Named int
	// OwnField is like "Session.user". It is set if the steps pass nothing that the program can
	// name, but such a field has one of the objects before the culprit too.
	OwnField string
	// Rule is what recognised the hold, if anything did.
	Rule  Rule
	Shape Shape

	// Callback is the program's function that the hold passes, if any, and Closure its closure or suspended call.
	Callback *hs.Code
	Closure  hs.ObjectID
	// Kept is the object of the program's classes at or behind Object, or None.
	Kept hs.ObjectID
	// Pusher is set for a pile of routes: the page that has opened the last, if that is another than the pile's.
	Pusher hs.ObjectID
	// Handles is the fields of Kept that have what the registration returned.
	Handles []cause.Handle
	// Beyond is the steps through which Object, if it is plumbing itself, passes its hold on.
	Beyond []Step
	// Subject is the program's class or function that is kept or that made the hold,
	// and Library where that is declared. Both can be empty.
	Subject, Library string

	// IsFrameworks says that nothing of the program or its dependencies is involved,
	// and IsBookkeeping that the hold passes a field that is debug-only or an effect.
	IsFrameworks, IsBookkeeping bool
	// EffectRule is the id of the rule that calls such a field an effect, if one does.
	EffectRule string
}

// Step is a reference that the programmer knows of. It can pass hidden parts, such as a list's storage.
type Step struct {
	cause.Step
	// Hop is the reference of the heap that it ends with.
	Hop route.Hop
	// Author wrote the field or variable that it reads.
	Author author.Author
	// IsEntry says that it picks one of many things that its owner can hold.
	IsEntry bool
	// Status is that of its target.
	Status
}

// Status is what is known of an object's life, and why.
type Status struct {
	State  life.State
	Reason Reason
	// Rule is the id of the rule that says so, if one does.
	Rule string
}

// Reason is the evidence for a Status.
type Reason uint8

// The reasons.
const (
	NoEvidence Reason = iota
	// InUse and HasEnded are what the object's own fields prove.
	InUse
	HasEnded
	// Detached is an object that is cut off from all that is needed, which is a lead and no proof.
	Detached
	// Surplus is one too many in a pile.
	Surplus
	// Orphaned is an object that only its own callbacks keep alive.
	Orphaned
	// Plumbing is an object that only passes a hold on.
	Plumbing
)

// Rule is what the runtime's knowledge makes of a hold.
type Rule struct {
	// ID is that of the rule, where a rule and not code has recognised the hold.
	ID string
	// Registration is set if the culprit is something to cancel, such as a timer, and
	// not a field. It then stands for the culprit in signatures.
	Registration string
	// KnowsFix says that it has advice, and KnowsPile that it has a name for what piles up.
	KnowsFix, KnowsPile bool
	// These are as in cause.Cause.
	NamesField, EndsByItself, KeepsHolder, IsHoldersFault, IsEntry bool
}

func ruleOf(c cause.Cause) Rule {
	return Rule{
		ID: c.Rule, Registration: c.ID, KnowsFix: c.Fix != "", KnowsPile: c.Noun != "",
		NamesField: c.NamesField, EndsByItself: c.EndsByItself, KeepsHolder: c.KeepsHolder, IsHoldersFault: c.IsHoldersFault, IsEntry: c.IsEntry,
	}
}

// Shape is how the traced object hangs together with others of its kind.
type Shape uint8

// The shapes.
const (
	// Flat objects do not hold each other.
	Flat Shape = iota
	// In a Chain each is held by one of its own kind. In a Tree they branch, too.
	Chain
	Tree
)

// FromCulprit is the steps from the reference to undo on.
func (tr *Trace) FromCulprit() []Step { return tr.Steps[tr.Culprit:] }

// CulpritStep is the reference to undo. It is the zero Step if the traced object is needed.
func (tr *Trace) CulpritStep() Step {
	if len(tr.Steps) == 0 {
		return Step{}
	}
	return tr.Steps[tr.Culprit]
}

// NamedStep is the reference to show as the culprit.
func (tr *Trace) NamedStep() Step {
	if len(tr.Steps) == 0 {
		return Step{}
	}
	return tr.Steps[tr.Named]
}

// CulpritTarget is the object that the culprit leads to.
func (tr *Trace) CulpritTarget() hs.ObjectID {
	if len(tr.Steps) == 0 {
		return tr.Object
	}
	return tr.Steps[tr.Culprit].Target
}

// CallbackDeclarer is the class or function that the Callback belongs to, or "".
func (tr *Trace) CallbackDeclarer() string {
	if tr.Callback == nil {
		return ""
	}
	return tr.Callback.Declarer()
}

// IsOwnCulprit reports whether the reference to undo is a field or a variable of the program's.
func (tr *Trace) IsOwnCulprit() bool { return tr.CulpritStep().Author == author.Own }

// IsInKeys reports whether the traced object is or hangs from a key of the culprit's map.
func (tr *Trace) IsInKeys() bool {
	return slices.ContainsFunc(tr.FromCulprit(), func(s Step) bool { return s.Link.Kind == hs.LinkKey })
}

// IsInCollection reports whether the culprit holds the traced object as one of many.
func (tr *Trace) IsInCollection() bool { return hasEntry(tr.FromCulprit()) }

func hasEntry(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.IsEntry })
}

// IsSetApart reports whether the program's authors can do nothing about the hold.
func (tr *Trace) IsSetApart() bool { return tr.IsFrameworks || tr.IsBookkeeping }

// IsSetApartWith is IsSetApart for some bytes that lie mostly in objects of one kind.
// Large buffers and texts in a framework's cache are there because the program put them there.
func (tr *Trace) IsSetApartWith(heaviest hs.Kind, bytes int64) bool {
	const large = 1_000_000
	isPayload := (heaviest == hs.KindBytes || heaviest == hs.KindString) && bytes >= large
	return tr.IsBookkeeping || tr.IsFrameworks && !isPayload
}
