package heapsnapshot

import (
	"encoding/hex"
	"hash/fnv"
)

// Execution is what a snapshot tells of the code that has run since the program started.
type Execution struct {
	// Functions can have one name several times, as anonymous functions do.
	Functions []Function
	// Classes has those that are declared, each with whether an object of it has been made.
	Classes map[string]bool
	// OnlyClasses says that it is not known which functions have run.
	OnlyClasses bool
}

// Function is one of a program's. In V8, all of a script that has not run counts as one, without a name.
type Function struct {
	// Name is as Code.Function spells it. Class is "" at the top level.
	Name, Class, Library string
	HasRun               bool
	// IsClosure is set in Dart, where a closure goes by the name of the member that it lies in.
	IsClosure bool
	// IsUncounted says that it has run, but that the Runs of its statements are unknown.
	IsUncounted bool
	// Statements is empty in Dart until it is compiled.
	Statements []Statement
}

// AnonymousFunction is the Name of a function of JavaScript that has none.
const AnonymousFunction = "an anonymous function"

// Statement is a small piece of a function, such as one call.
type Statement struct {
	// Key is from StatementKey. Statements that read alike in one context share it.
	Key  string
	Runs int64
	// Names has those of the fields, variables and functions in it.
	Names []string
	// Line counts from 1, and is 0 in Dart.
	Line int
}

// StatementKey digests a statement and its context, and so stays the same when its lines
// move. Baselines store it, so it must never change.
func StatementKey(context, statement string) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(context + "\n" + statement))
	return hex.EncodeToString(hash.Sum(nil))
}
