package heapsnapshot

import (
	"cmp"
)

// Program knows the code behind the objects of a heap.
type Program interface {
	// Code describes the function of a closure or of a suspended call.
	Code(o ObjectID) (Code, bool)
	// RootLibrary is the library that declares a static or a local, or "".
	RootLibrary(holder ObjectID, slot int) string
	// Library says where a library or a script comes from.
	Library(uri string) Library
}

// Library is what a heap tells of where some code comes from.
type Library struct {
	// Package is its name as a user would write it, or "" for a loose file.
	Package string
	// IsSDK includes the runtime. IsDependency says that a package manager has fetched it, or seems to have.
	IsSDK, IsDependency bool
}

// Code is a function.
type Code struct {
	// Title is like "closure in Page.initState()".
	Title string
	// Class declares it, and is "" at the top level. Member is the named function
	// that it is or lies in.
	Class, Member string
	Library       string
	// Inner is the name of a local function in Member, if it has one.
	Inner string
	// Mixin is where Class has the function from, if it does not declare it itself.
	Mixin string
	// Nickname stands in for all names of a function that has none, where that must be told from others.
	Nickname string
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

// InheritedBy is a method as a member of a class that inherits it.
func (c Code) InheritedBy(class, library string) Code {
	inherited := Code{Class: class, Member: c.Member, Library: library, IsMethod: true}
	inherited.Title = "tear-off " + inherited.Function()
	return inherited
}

// Declarer is the function's mixin or class or, at the top level, the function. If that has no name, it is the Nickname.
func (c Code) Declarer() string {
	if c.Class != "" || c.Member == "" {
		return cmp.Or(c.Mixin, c.Class, c.Nickname)
	}
	return c.Function()
}
