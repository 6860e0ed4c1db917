package v8

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Misreading is one of the Capabilities. The releases let the prototype of a subclass of Map decide the
// class of the plain maps after it, and their signatures digest the paths through the tables of those.
func (r *runtime) Misreading() hs.Misreading {
	return hs.Misreading{Classes: r.misread, Runtime: func(g *hs.Graph) hs.Runtime {
		released := *r
		released.g = g
		released.roles = slices.Clone(r.roles)
		for o, class := range r.misread {
			released.roles[o] = r.classRoles[class]
			released.roles[r.internal(o, "table")] = roleNone
		}
		return &released
	}}
}
