// Package rules is what heapsh knows of classes, as data: how to tell that an object's life is
// over, what undoes a registration, what is only plumbing, and which packages are a framework.
// The built-in rules are the files in builtin, and are read like a user's. docs/rules.md is the manual.
//
// Parse and Load make rules of text, Use gives them to a graph, and Of binds them to its classes.
package rules

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Version is that of the format. A file states it, and one of a later version is refused.
const Version = 1

// Kind is what a rule tells.
type Kind string

// The kinds of rule.
const (
	KindLifecycle    Kind = "lifecycle"
	KindRegistration Kind = "registration"
	KindCleanup      Kind = "cleanup"
	KindPlumbing     Kind = "plumbing"
	KindDebugOnly    Kind = "debug-only"
	KindEffect       Kind = "effect"
	KindFramework    Kind = "framework"
)

// The languages that a file can be limited to.
const (
	dart       = "dart"
	javaScript = "javascript"
)

// Place is a line of a file. Line is 0 if the whole file is meant.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Rule is one entry of a file. Its Kind says which of the other fields are set.
type Rule struct {
	ID   string
	Kind Kind
	Place
	IsBuiltIn bool

	// Noun is what a programmer calls one of the objects, or of the things that are registered.
	Noun string
	// EndsWith is the method that ends such an object, or such a registration's handle.
	EndsWith string
	Lifecycle
	Registration
	// When is for a cleanup: where the code that fits madeIn undoes what it has registered.
	When string

	// language and alongWith, a package, are "" if the rule is for any heap.
	language, alongWith string
	class               *Pattern
	// fields is the registry of a registration, or what is debug-only or an effect.
	fields           globs
	plumbing, madeIn *Pattern
	// framework names packages, and frameworkOf gives a class by which to know one.
	framework   []string
	frameworkOf *Pattern
	source      *yaml.Node
}

// Report says when ended objects that are still alive make a finding. A greater one is graver.
type Report uint8

// The values of Report.
const (
	// Never is for those that lie about in any healthy program, such as cancelled timers.
	Never Report = iota + 1
	// IfLarge is for those that should be gone, but matter only if they are large or pile up.
	IfLarge
	// Always is for those that are a mistake at any size.
	Always
)

var reports = map[string]Report{"never": Never, "if-large": IfLarge, "always": Always}

// Lifecycle says how to tell that an object's life is over, and how to speak of that.
// The fields are the keys of the manual.
type Lifecycle struct {
	// Verb is how its life ends, as in "disposed". AbandonedVerb stands in for it where that is only likely.
	Verb, AbandonedVerb string
	// Finding is the kind of finding that ended ones make.
	Finding string
	Report  Report
	// Ending goes on from "when", and says at what moment others are to let go of it. Reruns says which
	// of its methods run again and again. Note is a sentence on what it keeps alive.
	Ending, Reruns, Note string
	// GoesByNoun says that its classes mean nothing to a programmer, and IsTreeNode that such
	// objects form the tree that all needed ones hang from.
	GoesByNoun, IsTreeNode bool

	OpenFix Template

	ended, needed, abandoned, open condition
	goesBy                         []*test
}

// Registration says by what path to know a hold, and how to undo it. The fields are the keys of the manual.
type Registration struct {
	Through, NotThrough, Under []*Pattern
	Kept, Navigator            *Pattern
	EndsByItself, KeepsHolder  bool
	// Excuse is why a healthy program has such a hold, which then fails no check.
	Excuse string
	// Code names a recogniser in Go, which has the last word and does the wording.
	Code string
	// MadeBy names the calls that make such a hold, by which to find its line.
	MadeBy []string

	Name
	// WithoutHolder stands in for Name where the program has no name for the holder. It may be nil.
	WithoutHolder     *Name
	Remark, Undo, Fix Template
}

// Name is what a registration is called.
type Name struct {
	// Identity stands for the culprit in signatures. It is "" if that is a field.
	Identity string
	Culprit  Template
}

// Pattern picks objects. All that is set must fit, and of a list any entry.
type Pattern struct {
	name, library, function globs
	extends                 []string
	// fields is the exception: a class must have them all.
	fields, anyField []string
	from             string
	// field is the reference by which a path leaves the object.
	field globs
	test  condition
}

// The values of Pattern.from.
const (
	fromSDK       = "sdk"
	fromFramework = "framework"
	fromProgram   = "program"
)

// NamesField reports whether a registration says which field the culprit is.
func (r *Rule) NamesField() bool { return len(r.fields) > 0 }

// YAML is the rule as a file would have it, with its comments.
func (r *Rule) YAML() string {
	return spellNode(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{r.source}})
}
