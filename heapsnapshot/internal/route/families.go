package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// A family is the nodes of one linked list, tree or graph. They all have one class,
// but not all objects of one class that lie below each other are a family. How sure
// a view must be of that depends on what a mistake would cost, hence three rules.

// Nests reports whether an object right below another of its class joins it in a
// view of sizes. A mistake only merges two rows, so anything but a collection does:
// a list of lists is two levels of a structure, not a chain.
func Nests(class *hs.Class) bool { return !class.Kind.IsCollection() }

// Chains reports whether an object below another of its class is counted with it
// across snapshots, where a mistake could hide growth. The SDK's classes serve many
// purposes, so they chain only if the upper one holds the lower in a direct field.
func Chains(class *hs.Class, byDirectField bool) bool {
	return class.Kind == hs.KindOther && (class.Origin == hs.OriginApp || byDirectField)
}

// Connects reports whether objects of a class that refer to each other in any
// direction get one explanation. That is the widest rule, so it is only for the
// program's own classes.
func Connects(class *hs.Class) bool { return class.Origin == hs.OriginApp }
