package heapsnapshot

// Runtime tells what objects mean in the language of the program. It is all that
// shared code knows about Dart or V8.
//
// Programmers see a map and its entries where the heap has a map, an array and
// slots. Such an array is a part of the map, and the map is its owner. The
// roots are the members of Root.
type Runtime interface {
	// Link says how one reference reads. Holder is owner or one of its parts.
	Link(owner, holder ObjectID, slot int) Link
	// IsPart reports whether o, reached from owner or from a part of owner, is a
	// part too. It takes constant time.
	IsPart(owner, o ObjectID) bool
	// Length is the number of characters, elements or entries of o.
	Length(o ObjectID) (int64, Certainty)
	// Title is o's type as the source spells it, such as "List<int>".
	Title(o ObjectID) string
	// Values reads what objects hold.
	Values() Values
	// Program tells of functions and libraries.
	Program() Program
	// Capabilities is what else the runtime offers. A graph asks once.
	Capabilities() Capabilities
}

// Certainty is how far a figure can be trusted.
type Certainty uint8

// The degrees of certainty.
const (
	// Absent means that the object has no such figure.
	Absent Certainty = iota
	// Unknown means that it has one, but the file does not tell it.
	Unknown
	Estimated
	Exact
)

// LinkKind is the role of a reference.
type LinkKind uint8

// The kinds of link. Those from LinkStatic on are roots, the most telling first.
const (
	// LinkInternal is bookkeeping of the runtime, such as type arguments.
	LinkInternal LinkKind = iota
	// LinkUnused is spare capacity, a deleted entry or an unset static.
	LinkUnused
	// LinkPart leads to a part of the owner.
	LinkPart
	// LinkField is the field Name.
	LinkField
	// LinkElement is the element at Index.
	LinkElement
	// LinkKey is a key of a map.
	LinkKey
	// LinkValue is a map's value for Key.
	LinkValue
	// LinkMember is a member of a set.
	LinkMember
	// LinkCaptured is the variable Name, if known, that the closure Scope holds.
	LinkCaptured
	// LinkSuspended is a local of the suspended function Scope.
	LinkSuspended
	// LinkEntry is the value that an Expando or a WeakMap has for Key.
	LinkEntry
	// LinkPhrase is any other hold, which Name describes in full.
	LinkPhrase
	// LinkStatic is the static field Name of the class Scope, if it has one. Where
	// a compiler keeps such fields in an object, it is also a member of that.
	LinkStatic
	// LinkLocal is a local of the function Name, if known, called from Scope.
	LinkLocal
	// LinkHandle is a hold by native code, described by Name.
	LinkHandle
	// LinkTable is an entry of the runtime's table Name.
	LinkTable
	// LinkDebugger is the debugger's hold on something that it has shown.
	LinkDebugger
)

var linkKindNames = [...]string{
	"internal", "unused", "part", "field", "element", "key", "value", "member", "captured",
	"suspended", "entry", "phrase", "static", "local", "handle", "table", "debugger",
}

func (k LinkKind) String() string { return linkKindNames[k] }

// IsRoot reports whether links of the kind start at Root.
func (k LinkKind) IsRoot() bool { return k >= LinkStatic }

// IsVisible reports whether the programmer knows of links of the kind.
func (k LinkKind) IsVisible() bool { return k > LinkPart }

// Link is a reference in the program's terms. Its Kind says which fields are set.
type Link struct {
	Kind LinkKind
	// App says that a root is declared by the program, not by the SDK.
	App bool
	// Idle says that a closure holds a variable without using it.
	Idle bool
	// Unmarked says that a local may as well be a native handle: see Info.NoFrames.
	Unmarked bool
	// OfWindow says that a static is a page's window or, with a Name, a property of that.
	// OfScript says that it is the scope of the script Scope or, with a Name, a variable in that.
	OfWindow, OfScript bool
	Key                ObjectID
	// Index is an element's. For a local or a captured variable, it is the number under
	// which the runtime knows its name and line, or 0.
	Index int
	Name  string
	Scope string
	// Thread names the isolate of a root, where that is worth saying.
	Thread string
}

// IsHosts reports whether a link is the window, its document or a script's whole scope, which no program can clear.
func (l Link) IsHosts() bool { return l.OfWindow || l.OfScript && l.Name == "" }

// SignedRuntime reads the heap as signatures digest it. Users store signatures, so
// a runtime that learns to read a reference better offers its earlier reading here.
func (g *Graph) SignedRuntime() Runtime {
	g = g.Unredacted()
	if g.capabilities.Signed != nil {
		return g.capabilities.Signed
	}
	return g.runtime
}
