// Package cause has what passes between a leak trace and package knowledge. The trace finds the
// reference at which a leak is held, and shows the path as a Case. The answer is a Cause, such as a
// timer that was never cancelled.
package cause

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Plumbing is how an object counts when a path is searched for the reference to undo.
type Plumbing uint8

// The kinds of plumbing.
const (
	// NoPlumbing is an object whose fields a programmer can name and change.
	NoPlumbing Plumbing = iota
	// Wrapper only passes a hold on, as a list, a closure or a subscription does.
	Wrapper
	// Anonymous is a wrapper whose fields the program has named, such as a record.
	Anonymous
)

// Step is a reference that the programmer knows of.
type Step struct {
	Owner, Target hs.ObjectID
	Link          hs.Link
}

// Case is the suspect part of a path, and what shared code has made of it.
type Case struct {
	// Steps starts a little before the culprit, and leads to what is kept. The
	// middle of a long chain is left out.
	Steps []Step
	// Culprit is the index of the reference to undo, and Holder its name.
	Culprit int
	Holder  string
	// Callback is the program's function that the steps pass, if any.
	Callback *hs.Code
	// Kept is the program's object that the steps lead to, or None.
	Kept hs.ObjectID
	// Ended is the lifecycle of the ended object that the steps lead to, if they do.
	Ended *rules.Rule
	// Traced is what there is too much of. The steps after it only show where it passes its hold on to.
	Traced hs.ObjectID
	// Handles is the fields of Kept through which it can reach the registration, the nearest first.
	Handles []Handle
	Authors *author.Table
	// When says where to undo it, such as "in PageState.dispose()".
	// UndoesInPlace says that this is within the function that has made the hold, whose locals are at hand.
	When          string
	UndoesInPlace bool
	// Nesting counts the objects that pass a test on the longest path down from the
	// culprit through plumbing. It stops counting at DeepNesting.
	Nesting func(test func(o hs.ObjectID) bool) int
}

// Handle is a field of the program's that has what a registration has returned, or the callback itself.
type Handle struct {
	Field  string
	Object hs.ObjectID
	// IsCallback says that it is the very closure that was registered.
	IsCallback bool
	// IsElement says that the field has a collection, and Object is one of its elements.
	IsElement bool
	// IsHelper says that the hold passes through Object, which serves the kept object alone.
	IsHelper bool
}

// DeepNesting is more than code nests by itself. Only a loop or a recursion gets that deep.
const DeepNesting = 32

// Suspect is the steps from the culprit on.
func (c *Case) Suspect() []Step { return c.Steps[c.Culprit:] }

// Find is the first object from the culprit on that passes a test, or None.
func (c *Case) Find(test func(o hs.ObjectID) bool) hs.ObjectID {
	steps := c.Suspect()
	if i := slices.IndexFunc(steps, func(s Step) bool { return test(s.Target) }); i >= 0 {
		return steps[i].Target
	}
	return hs.None
}

// Maker names the function that made the hold, for use in a sentence.
func (c *Case) Maker() string {
	switch {
	case c.Callback == nil || c.Callback.Member == "":
		return "your code"
	case c.Callback.IsMethod:
		// The method is only what gets called. Its class has most likely asked for that.
		return cmp.Or(c.Callback.Class, "your code")
	}
	return c.Callback.Function()
}

// Cause is a mistake that a rule has recognised. An empty field leaves the
// wording to shared code.
type Cause struct {
	// Rule is the id of the rule that applied. Users can replace rules, so it is no part of a signature.
	Rule string
	// ID is set if the culprit is a registration and not a field. It then stands for
	// the culprit in signatures, and so must never change.
	ID      string
	Culprit string
	// Noun is what piles up, in the singular, and Remark goes on from it, as in
	// "callback" and "added by Future.any()".
	Noun, Remark string
	Fix          string
	// Excuse is why a healthy program has the hold, if it does.
	Excuse string
	// NamesField says that the rule is about the culprit's field, which is thus no mere detail of a package.
	NamesField bool
	// EndsByItself says that the hold is one of work that is under way, as that of a socket or a pending future is.
	EndsByItself bool
	// KeepsHolder says that the registry lives only for as long as something is registered with it.
	KeepsHolder bool
	// IsHoldersFault says that nothing can be taken off the holder, so all that it has is one mistake.
	IsHoldersFault bool
	// IsUsers says that the rule is from a user's file, so that no guess replaces its fix.
	IsUsers bool
	// GoesByKept says that the fix is about the state of the kept object, whatever holds it.
	GoesByKept bool
	// IsEntry says that what piles up is the collection's own entries, and not registrations with them.
	IsEntry bool
}

// NamedHolder is Holder, or "" if that is nothing that the program could name.
func (c *Case) NamedHolder() string {
	if link := c.Steps[c.Culprit].Link; link.Kind.IsRoot() && (!link.App || link.Name == "") {
		return ""
	}
	return c.Holder
}

// Pile is copies of one thing, such as a page, that were added and never removed.
type Pile struct {
	Kind string
	// Holder is the collection that has them. Field is the one to blame for it, if a wrapper can lie between them.
	Holder hs.ObjectID
	Field  string
	// Surplus is its members that are too many.
	Surplus []hs.ObjectID
	// Attached is the other objects whose life would end along with the surplus.
	Attached []hs.ObjectID
	// Subject is the program's widget or closure that they show, if that is known.
	Subject hs.ObjectID
	// Identity tells the pile from others of its holder, in any run. Joined has that of the piles that it takes in.
	Identity string
	Joined   []string
	// Manager is the widget of a dependency that keeps the pages, as a router's does, or None.
	// Pusher is the page from which the last copy was opened.
	Manager, Pusher hs.ObjectID
	// IsTelling says that one snapshot is enough to call it a mistake. If it is not,
	// IsNotable says that the pile is worth showing all the same.
	IsTelling, IsNotable bool
	Message              string
	Cause
}

// Estimate is one piece of memory outside the snapshot's figures.
type Estimate struct {
	// Kind is the kind of finding that such memory makes.
	Kind string
	// Handles is the objects that keep it.
	Handles []hs.ObjectID
	Bytes   int64
}

// The kinds of Estimate.
const (
	KindImages = "decoded-images"
	KindNative = "native-memory"
)
