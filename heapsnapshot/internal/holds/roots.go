package holds

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Roots accounts for the roots that lead to the targets although no listed hold starts
// at them: they join a hold above its cut, or belong to a hold that is not listed.
type Roots struct {
	// OtherRoots counts each static, and as one each stack, each kind of handle and
	// all of the runtime's tables.
	OtherRoots int
	// Incomplete says that the search gave up, so that there may be more.
	Incomplete bool
	// OneStatic says that every path starts at the same static field.
	OneStatic bool
}

// maxRootSteps bounds the search for roots. In an app, most of the heap can lead to an object.
const maxRootSteps = 100_000

// rootKey tells roots apart.
type rootKey struct {
	kind   hs.LinkKind
	name   string
	thread string
	// static is the reference of a static field, whose name need not be unique.
	static route.Hop
}

func (f *finder) rootKeyOf(h route.Hop) rootKey {
	_, link := f.linkOf(h)
	switch link.Kind {
	case hs.LinkStatic:
		if link.OfWindow || link.OfScript {
			return rootKey{kind: link.Kind, name: link.Scope + "." + link.Name}
		}
		return rootKey{kind: link.Kind, static: h}
	case hs.LinkLocal, hs.LinkDebugger:
		return rootKey{kind: link.Kind, thread: link.Thread}
	case hs.LinkHandle:
		return rootKey{kind: link.Kind, name: link.Name, thread: link.Thread}
	default:
		return rootKey{kind: hs.LinkTable}
	}
}

// countRoots searches backward from the targets.
func (f *finder) countRoots(listed []*Hold) Roots {
	found := map[rootKey]bool{}
	met := scratchSet{Set: f.g.NewSet()}
	for _, target := range f.outermost {
		met.add(target)
	}
	var roots Roots
	// A large group has as many holders, so it gets a few more steps for each object.
	stepsLeft := maxRootSteps + 4*len(f.outermost)
	for next := 0; next < len(met.added) && !roots.Incomplete; next++ {
		for h := range f.into(met.added[next]) {
			switch {
			case f.isRoot(h):
				found[f.rootKeyOf(h)] = true
			case f.g.Class(h.Holder).Origin == hs.OriginMetadata:
				// Code and classes all lead to each other, and the runtime holds them.
				found[rootKey{kind: hs.LinkTable}] = true
			case !f.targets.Has(h.Holder):
				met.add(h.Holder)
			}
			stepsLeft--
			if stepsLeft < 0 {
				roots.Incomplete = true
				break
			}
		}
	}
	for key := range found {
		roots.OneStatic = key.kind == hs.LinkStatic && len(found) == 1 && !roots.Incomplete
	}
	for _, hold := range listed {
		delete(found, f.rootKeyOf(f.rootOf(hold.Hops)))
	}
	roots.OtherRoots = len(found)
	return roots
}
