package heapsnapshot

// Scripts is what a heap tells of the files that its program was made of: where to look for
// them, and how to tell whether a file is the right one.
type Scripts interface {
	// Scripts lists those that are not the SDK's. It may leave out those that are not wanted.
	Scripts(isWanted func(uri string) bool) []Script
	// OutlineOf describes the function of a closure or of a suspended call.
	OutlineOf(o ObjectID) Outline
}

// Script is a library of Dart, or a script of JavaScript.
type Script struct {
	// URI is as Class.Library and Code.Library have it.
	URI string
	// Origin is the URL or the path from which it was compiled, or "".
	Origin string

	// Members has, by the name of a class, the fields that the class itself declares, and under "" the
	// variables and functions at the top. Only Dart tells.
	Members map[string][]string
	// Start is the beginning of its text, and Functions where those start that have a closure. Only V8 tells.
	Start     string
	Functions []Position
}

// Position is a place in a file. Both count from 1, and the column counts UTF-16.
type Position struct{ Line, Column int }

// Outline tells a function from the others that are written near it. What a heap does not tell is zero.
type Outline struct {
	// Position is that of its parameters.
	Position Position
	// IsSuspended says that the object is a call of the function, which waits.
	IsSuspended bool
	// Depth counts the functions around it: 0 for a method, and 1 for a closure right in one.
	Depth int
	// Parameters names some of its parameters, and Captured the variables around it that it uses.
	Parameters, Captured []string
}

// Sources finds the files of a program on this machine.
type Sources interface {
	// Paths lists the files that may be a script, the likeliest first.
	Paths(script Script) []string
	// Read gives the text of one of those, or of a part of it. It refuses any file that is not source code.
	Read(path string) (string, error)
}
