// Package cause is how a runtime helps to name a mistake. Shared code finds the
// reference at which a leak is held. The runtime says which objects are only its
// plumbing, and what a path through that plumbing means, such as a timer that was
// never cancelled.
package cause

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// Source is a heapsnapshot.Runtime that can explain its plumbing.
type Source interface {
	// Code describes the function of a closure or of a suspended call.
	Code(o hs.ObjectID) (Code, bool)
	// RootLibrary is the library that declares a static or a local, or "".
	RootLibrary(holder hs.ObjectID, slot int) string
	// Plumbing says what a class is to the programmer.
	Plumbing(class hs.ClassID) Plumbing
	// DebugFields is the fields that exist only for a debug build's bookkeeping.
	DebugFields() map[hs.FieldID]bool
	// Recognize names the cause of a case, if it is one that the runtime knows.
	Recognize(c *Case) (Cause, bool)
}

// SourceOf is the runtime of a heap, or a stand-in that knows only collections if that explains nothing.
func SourceOf(g *hs.Graph) Source {
	if source, ok := g.Runtime().(Source); ok {
		return source
	}
	return plainSource{g}
}

type plainSource struct{ g *hs.Graph }

func (plainSource) Code(hs.ObjectID) (Code, bool)       { return Code{}, false }
func (plainSource) RootLibrary(hs.ObjectID, int) string { return "" }
func (plainSource) DebugFields() map[hs.FieldID]bool    { return nil }
func (plainSource) Recognize(*Case) (Cause, bool)       { return Cause{}, false }

func (s plainSource) Plumbing(class hs.ClassID) Plumbing {
	if s.g.Classes()[class].Origin == hs.OriginApp {
		return NoPlumbing
	}
	return Wrapper
}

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

// Code is a function.
type Code struct {
	// Title is like "closure in Page.initState()".
	Title string
	// Class declares it, and is "" at the top level. Member is the named function
	// that it is or lies in.
	Class, Member string
	Library       string
	// Mixin is where Class has the function from, if it does not declare it itself.
	Mixin string
	// IsMethod says that the closure is Member itself, so that it can be named again
	// to remove it.
	IsMethod bool
}

// Function is like "Page.initState()".
func (c Code) Function() string {
	if c.Class == "" || c.Class == c.Member {
		return c.Member + "()"
	}
	return c.Class + "." + c.Member + "()"
}

// Declarer is the function's mixin or class or, at the top level, the function. It is "" if that has no name.
func (c Code) Declarer() string {
	if c.Class != "" || c.Member == "" {
		return cmp.Or(c.Mixin, c.Class)
	}
	return c.Function()
}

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
	Callback *Code
	// Ended is the kind of the ended object that the steps lead to, if they do.
	Ended *life.Kind
	// When says where to undo it, such as "in PageState.dispose()".
	When string
	// Nesting counts the objects that pass a test on the longest path down from the
	// culprit through plumbing. It stops counting at DeepNesting.
	Nesting func(test func(o hs.ObjectID) bool) int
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

// Cause is a mistake that a runtime has recognised. An empty field leaves the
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
	// Example is one of the things called Noun, if the traced object may be something else.
	Example hs.ObjectID
}

// Chain is the cause of pending futures or promises of which each waits for the next.
// first is one of them.
func (c *Case) Chain(noun string, first hs.ObjectID) Cause {
	holder := c.NamedHolder()
	found := Cause{
		Culprit: "the chain of " + noun + "s that starts at " + holder, Example: first,
		Noun: "pending " + noun, Remark: "in a chain, each waiting for the next",
		Fix: "If " + c.Maker() + " calls itself, use a loop: a call that awaits or returns the next one lasts until the very last has ended. " +
			"If the chain is a queue, it is filled faster than it runs, or its head never completes.",
	}
	if holder == "" {
		found.ID = "chain"
		found.Culprit = "a chain of " + noun + "s"
	}
	return found
}

// NamedHolder is Holder, or "" if that is nothing that the program could name.
func (c *Case) NamedHolder() string {
	if link := c.Steps[c.Culprit].Link; link.Kind.IsRoot() && (!link.App || link.Name == "") {
		return ""
	}
	return c.Holder
}

// ViewSource is a runtime with objects that show a part of another's storage.
type ViewSource interface {
	// CopyAdvice says how to let go of what o pins. It is "" unless o is a view
	// that may show only a small part of that.
	CopyAdvice(o hs.ObjectID) string
}

// StackSource is a runtime with objects that remember where they were made.
type StackSource interface {
	// CreationStack is innermost first, and empty for most objects.
	CreationStack(o hs.ObjectID) []Code
}

// PileSource is a runtime whose framework keeps whole subtrees needed until it is
// told to drop them, so that no object in them ever ends.
type PileSource interface {
	Piles(lives life.Sets, authors *author.Table) []Pile
}

// Pile is copies of one thing, such as a page, that were added and never removed.
type Pile struct {
	Kind string
	// Holder is the collection that has them.
	Holder hs.ObjectID
	// Surplus is its members that are too many, and Spared how many more are not.
	Surplus []hs.ObjectID
	Spared  int
	// Attached is the other objects whose life would end along with the surplus.
	Attached []hs.ObjectID
	// Subject is the program's widget or closure that they show, if that is known.
	Subject hs.ObjectID
	// Identity tells the pile from others of its holder, in any run.
	Identity string
	// IsTelling says that one snapshot is enough to call it a mistake. If it is not,
	// IsNotable says that the pile is worth showing all the same.
	IsTelling, IsNotable bool
	Message              string
	Cause
}

// EstimateSource is a runtime whose objects can own memory that a snapshot does not count.
type EstimateSource interface {
	Estimates(ctx context.Context, program hs.Set) ([]Estimate, error)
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
