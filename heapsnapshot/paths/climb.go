package paths

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
)

// climb moves a bundle's cut from its references to those that hold their
// holders, again and again, and returns the holds with any that fork off on the way.
//
// It keeps this promise: breaking every hold, each anywhere between its cut and
// the target, frees the targets. So it stops below an object that lies on the path
// of another hold too, and below one whose other referrers cannot all be listed.
func (f *holdFinder) climb(b *bundle, holds []*bundle, limit int) []*bundle {
	if limit < 0 {
		limit = max(len(holds), maxForks)
	}
	passed, holders := f.Graph.NewSet(), []hs.ObjectID(nil)
	for _, h := range b.hops[b.at:] {
		passed.Add(h.Target)
	}
	for !b.detour && !f.isRoot(b.cut[0]) && !f.cancel.Requested() {
		var next, others []forest.Hop
		holders = holders[:0]
		first, parts := f.whole(b.cut[0].Holder)
		for _, h := range b.cut {
			switch holder, _ := f.whole(h.Holder); {
			case f.isRoot(h):
				next = append(next, h)
			case !passed.Has(holder):
				passed.Add(holder)
				holders = append(holders, holder)
				next = append(next, f.inner.Forest().HopTo(holder))
			}
		}
		if len(holders) == 0 || holders[0] != first {
			break
		}
		for _, o := range holders {
			if slices.ContainsFunc(holds, func(other *bundle) bool { return other != b && other.above.Has(o) }) {
				return holds
			}
			if f.referrers.Count(o) == 1 && len(f.inner.Forest().Entries().WithValue(o)) == 0 {
				continue
			}
			for h := range f.into(o) {
				if h == f.inner.Forest().HopTo(o) || passed.Has(h.Holder) {
					continue
				}
				if others = append(others, h); len(next) > 1 || len(others) > maxForkReferences {
					return holds
				}
			}
		}
		if len(others) > 0 {
			// Each fork checks whole paths, and a ladder has one on every rung.
			if f.forks++; f.forks > maxForks {
				return holds
			}
			b.at -= parts
			forks := f.fork(b, next[0], others, limit-len(holds))
			if forks == nil {
				b.at += parts
				return holds
			}
			holds, next = append(holds, forks[1:]...), forks[0].cut
		} else {
			b.at -= parts
		}
		for _, o := range holders {
			f.inside.Add(o)
		}
		if len(next) > 1 {
			b.generalFrom, b.references = b.at-1, max(b.references, len(next))
		}
		b.cut = next
		b.at--
	}
	return holds
}

// isRoot reports whether a path may start with h. A compiler can keep static
// fields in an ordinary object, and what holds that is of no interest.
func (f *holdFinder) isRoot(h forest.Hop) bool {
	owner := f.inner.Whole(h.Holder)
	return owner == hs.Root || f.inner.Forest().Link(f.Reader, owner, h).Kind == hs.LinkStatic
}

// whole is the owner of a part that nothing else holds, and the hops from the one
// to the other. The ways between them are the collection's affair, and make no forks.
func (f *holdFinder) whole(o hs.ObjectID) (_ hs.ObjectID, hops int) {
	const farthest = 8
	owner := f.inner.Whole(o)
	if owner == o || owner == hs.Root || !f.tree.Dominates(owner, o) {
		return o, 0
	}
	for at := o; at != owner; at = f.inner.Forest().Parent(at) {
		if hops++; hops > farthest {
			return o, 0
		}
	}
	return owner, hops
}

// maxForkReferences is how many referrers an object may have for climb to pass
// it. One with more is a fixture of the program, not a part of the leak.
const maxForkReferences = 1000

const maxForks = 32

// fork bundles the references to b's one holder. The first bundle is the one
// that b goes on with. It returns nil if the others are more than room or cannot
// be told from b.
func (f *holdFinder) fork(b *bundle, own forest.Hop, others []forest.Hop, room int) []*bundle {
	f.inside.Add(own.Target)
	f.clear = f.Graph.NewSet() // inside has grown since it was last used
	allClear := !slices.ContainsFunc(others, func(h forest.Hop) bool { return !f.isClear(h.Holder) })
	var forks []*bundle
	if allClear {
		forks = f.bundles(append([]forest.Hop{own}, others...))
	}
	f.inside.Remove(own.Target)
	if !allClear || len(forks)-1 > room {
		f.tainted = f.Graph.NewSet()
		return nil
	}
	mine := slices.IndexFunc(forks, func(fork *bundle) bool { return slices.Contains(fork.cut, own) })
	if mine < 0 {
		return nil // cancelled
	}
	forks[0], forks[mine] = forks[mine], forks[0]
	for _, fork := range forks {
		f.start(fork, b)
	}
	// Its path may now start at another frame, and other holders may have joined it.
	b.hops, b.at, b.above, b.rank = forks[0].hops, forks[0].at+1, forks[0].above, forks[0].rank
	b.generalFrom = forks[0].generalFrom
	return forks
}
