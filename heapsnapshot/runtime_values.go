package heapsnapshot

// Values is how a runtime reads what its objects hold, for where, fields and duplicates.
type Values interface {
	// Literal is o as the program would write it: null, a boolean, a number, a string
	// or, as a ValueName, a value of an enum. That is Truncated if its name is not in
	// the file. Any other object has no value.
	Literal(o ObjectID) Value
	// Function names the function of a closure or a suspended call. ok is false for
	// any other object, and name is "" if the file does not tell.
	Function(o ObjectID) (name string, ok bool)
	// HasNamedMembers reports whether Members can name more in the objects of a class
	// than their own references do, such as captured variables.
	HasNamedMembers(class ClassID) bool
	// SharedCode is an object that a closure shares with those that capture the same names.
	// It is None for any other object.
	SharedCode(closure ObjectID) ObjectID
	// OmittedNames lists the fields and captured variables that o has, although the
	// file has no reference for them. They hold numbers.
	OmittedNames(o ObjectID) []string
	// OmitsContents reports whether o itself may hold data that is not in the file.
	OmitsContents(o ObjectID) bool
	// Contents is what two objects must agree in to be equal. It is not asked of a string
	// or a number whose value the file has.
	Contents(o ObjectID, scratch *Scratch) Contents
	// Isolates names the objects that have the roots of each isolate.
	Isolates() map[ObjectID]string
	// SlotBytes is the size of one field.
	SlotBytes() int64
}

// Contents is an object as far as equality goes.
type Contents struct {
	// Shape digests all that must be the same, such as the class and the names of the fields.
	Shape uint64
	// Refs leads to objects that must be equal in turn. It may lie in the Scratch.
	Refs []Ref
	// IsUnique says that it equals no other object.
	IsUnique bool
}

// Scratch is memory that calls of Values.Contents reuse.
type Scratch struct {
	Refs  []Ref
	Slots []int
}
