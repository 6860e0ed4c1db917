// Package sites has the types for places in the program's source: where something
// is declared, what a local is called, and where an object was allocated.
//
// None of this may decide how objects are grouped, or go into a signature. Findings
// must be the same whether or not a snapshot has notes.
package sites

import "strconv"

// Location is like "/shop/lib/cart.dart:12", or "" if it is unknown.
type Location = string

// At is the location of a line, which counts from 1.
func At(file string, line int) Location {
	if file == "" || line <= 0 {
		return ""
	}
	return file + ":" + strconv.Itoa(line)
}

// Variable is what a running call holds an object in.
type Variable struct {
	// Names has several if they all hold the object.
	Names    []string
	Location Location
	// HasRivals says that the function holds other objects of the kind, in other
	// variables. A label that stands for a group must then do without the name.
	HasRivals bool
}

// Call is one call of a stack.
type Call struct {
	Function, Library string
	Location          Location
}

// Site is the allocations of one class that were traced to one stack.
type Site struct {
	// Stack has the calls outside the SDK, innermost first.
	Stack []Call
	// Count includes the objects that have died since.
	Count int64
}

// Join is whether an object was found among the traced allocations, or why not.
type Join uint8

// The outcomes of a join.
const (
	// NotTraced is for an object whose class was not traced.
	NotTraced Join = iota
	Joined
	// NoIdentity is for an object that has nothing to be recognised by.
	NoIdentity
	// Collided is for an object that shares its identity with another.
	Collided
	// NotRecorded is for an object that was made before the tracing, or whose record was lost.
	NotRecorded
)
