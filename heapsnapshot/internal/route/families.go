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

// Families joins the numbers from 0 up into families (a union-find structure).
type Families []int

// NewFamilies starts with n families of one.
func NewFamilies(n int) Families {
	families := make(Families, n)
	for i := range families {
		families[i] = i
	}
	return families
}

// Head is the lowest member of i's family.
func (f Families) Head(i int) int {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// Join makes one family of those of i and j.
func (f Families) Join(i, j int) {
	a, b := f.Head(i), f.Head(j)
	f[max(a, b)] = min(a, b)
}
