package heapsnapshot

import (
	"regexp"
	"slices"
	"strconv"
)

// WebBuild ties the code that one of Dart's compilers made for the web to the program's source. It is
// read off the source map and the compiled file, and has none of their text. Snapshots store it as JSON.
type WebBuild struct {
	Files []WebFile `json:"files"`
	// Functions is by the WebLine on which one starts in JavaScript, or by its number in WebAssembly.
	Functions map[int]WebPlace `json:"functions"`
	// Classes has a constructor of some classes, by their names in JavaScript or their numbers in WebAssembly.
	Classes map[string]WebPlace `json:"classes"`
	// Statics is by their compiled names in JavaScript, or by their slots in WebAssembly, which are like "5:8" in a table.
	// Only one that has an initializer has a Name.
	Statics map[string]WebPlace `json:"statics"`
	// Uses is where fields are read or written.
	Uses []FieldUse `json:"uses"`
	// Parts has the numbers of the deferred parts whose maps were read.
	Parts []int `json:"parts,omitempty"`

	// The rest is for WebAssembly. Slots counts the globals that are references, which V8 keeps in one array.
	Slots int `json:"slots,omitempty"`
	// Numbered lists in order the types whose first field can be the number of a class. The optimiser takes
	// that out of a whole hierarchy if it can, and a count that then comes first looks just the same in a heap.
	Numbered []int `json:"numbered,omitempty"`
	// Closures has where the closures are made whose table of functions is in a slot.
	Closures map[int]WebPlace `json:"closures,omitempty"`
	// Structs has, by the number of a type, a constructor that makes it.
	Structs map[int]WebPlace `json:"structs,omitempty"`
	// RivalStructs has another that makes it. The optimiser gives one type to all classes that look alike.
	RivalStructs map[int]WebPlace `json:"rival_structs,omitempty"`
}

// WebLine numbers the lines of all scripts of dart2js in one sequence. The main script is part 0.
func WebLine(part, line int) int { return part<<24 + line }

var deferredPart = regexp.MustCompile(`_(\d{1,6})\.part\.js($|\?)`)

// DeferredPart is the number in the name or the URL of a script that dart2js loads on demand, or -1.
func DeferredPart(script string) int {
	found := deferredPart.FindStringSubmatch(script)
	if found == nil {
		return -1
	}
	number, _ := strconv.Atoi(found[1]) // Six digits fit.
	return number
}

// IsNumberless reports whether a type of WebAssembly is known to have no number of a class.
func (b *WebBuild) IsNumberless(structType int) bool {
	_, isNumbered := slices.BinarySearch(b.Numbered, structType)
	return len(b.Numbered) > 0 && !isNumbered
}

// WebFile is a source file of a WebBuild.
type WebFile struct {
	// Library is its URI as the VM would have it.
	Library string `json:"library"`
	// Origin is the path that it was compiled from, and Shown the one to print if the file is not at hand.
	Origin string `json:"origin"`
	Shown  string `json:"shown"`
}

// WebPlace is a position in a source file. The zero one is nowhere.
type WebPlace struct {
	// Name is that of the function around it.
	Name string `json:"n,omitempty"`
	// File is an index into WebBuild.Files. Line and Column count from 1.
	File   int `json:"f"`
	Line   int `json:"l"`
	Column int `json:"c"`
}

// FieldUse says that what the source has at a place was compiled to a field.
type FieldUse struct {
	WebPlace
	// Field is its name in a snapshot. In WebAssembly, Struct is the number of the type that has it.
	Field  string `json:"p"`
	Struct int    `json:"s,omitempty"`
}

// WebBuildInfo says what could not be restored of such a program.
type WebBuildInfo struct {
	// HasMap is false if nothing tells the libraries of its classes.
	HasMap bool
	// LacksParts says that the map of some deferred part is missing.
	LacksParts bool
	// Unplaced lists the classes of which it is unknown, or only a guess, whose they are.
	Unplaced []ClassID
	// Nameless lists those outside the SDK that have fields without a name, and whose source is not at hand.
	Nameless []ClassID
	// Unread has, for a class with objects, the fields that it is known to declare and that they do not show by name.
	Unread map[ClassID][]string
	// HidesStates says that the program has Flutter's code, but that nothing tells which of its classes are States.
	HidesStates bool
	// ChangedFiles has the paths of the sources that were found, but are not as they were compiled.
	ChangedFiles []string
}
