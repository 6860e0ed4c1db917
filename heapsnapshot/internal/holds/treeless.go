package holds

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// The dominator tree takes longer to build than all else that the search needs, and a
// search for one object asks it few questions. So that does without: one marking finds
// what the object retains, and a short search backward settles each other question.

// effort bounds the work of doing without the tree, so that it stays below that of building it.
type effort struct {
	// stepsEach is for one search. Past that, a marking answers for the object that it was about.
	stepsEach       int
	steps, markings int
}

// allowedEffort is a variable for tests to change.
var allowedEffort = func(objects int) effort {
	return effort{stepsEach: 10_000 + objects/32, steps: 100_000 + objects/2, markings: 3}
}

// dominates reports whether the live object o is a, or can be reached only through a.
// search must be one that is mostly asked about the same a. After an error, which
// makes Find fail, it says yes.
func (f *finder) dominates(a, o hs.ObjectID, search *bypass) bool {
	if f.err != nil {
		return true
	}
	if f.tree != nil {
		return f.tree.Dominates(a, o)
	}
	if dominated, isMarked := f.dominated[a]; isMarked {
		return dominated.Has(o)
	}
	allowed := min(f.left.stepsEach, f.left.steps)
	search.stepsLeft = allowed
	search.longestClimb = 0
	exists, isSure := search.exists(a, o)
	f.left.steps -= allowed - search.stepsLeft
	switch {
	case isSure:
		return !exists
	// On a long chain, each of its objects would need a marking of its own.
	case f.left.steps > 0 && f.left.markings > 0 && search.longestClimb <= f.left.stepsEach:
		f.left.markings--
		f.dominated[a], f.err = reach.Dominated(f.ctx, f.g, a)
	default:
		f.tree, f.err = dominator.Of(f.ctx, f.g)
	}
	return f.dominates(a, o, search)
}

// bypass looks for paths from the roots that avoid one object. It takes the
// references that the dominator tree does, and so gives the same answers.
type bypass struct {
	*finder
	avoided hs.ObjectID
	// reached is objects with such a path, and cutOff those without. crossed is
	// objects whose path in the forest will not do.
	reached, cutOff, crossed scratchSet
	met                      scratchSet
	stepsLeft, longestClimb  int
}

func (f *finder) newBypass() *bypass {
	newSet := func() scratchSet { return scratchSet{Set: f.g.NewSet()} }
	return &bypass{finder: f, reached: newSet(), cutOff: newSet(), crossed: newSet(), met: newSet()}
}

// exists reports whether some path to o avoids an object. It is not sure once the steps are used up.
func (b *bypass) exists(avoided, o hs.ObjectID) (exists, isSure bool) {
	if avoided == o || avoided == hs.Root {
		return false, true
	}
	if avoided != b.avoided {
		b.avoided = avoided
		b.reached.undo()
		b.cutOff.undo()
		b.crossed.undo()
		b.cutOff.add(avoided)
		b.crossed.add(avoided)
	}
	defer b.met.undo()
	if b.meet(o) {
		return true, b.stepsLeft > 0
	}
	for next := 0; next < len(b.met.added); next++ {
		if b.meetHolders(b.met.added[next]) {
			b.reached.add(o)
			return true, b.stepsLeft > 0
		}
	}
	for _, met := range b.met.added {
		b.cutOff.add(met)
	}
	return false, true
}

// meetHolders meets what keeps o alive, until that ends the search.
func (b *bypass) meetHolders(o hs.ObjectID) (ends bool) {
	for in := range b.referrers.To(o) {
		b.stepsLeft--
		if b.g.Refs(in.Holder)[in.Slot].IsStrong() && b.meet(in.Holder) {
			return true
		}
	}
	entries := b.forest.Entries()
	for _, entry := range entries.WithValue(o) {
		if b.meet(entries.Anchor(entry)) {
			return true
		}
	}
	return false
}

// meet adds o to the search. That ends if o is known to have a path, or the steps are used up.
func (b *bypass) meet(o hs.ObjectID) (ends bool) {
	if b.cutOff.Has(o) || !b.met.add(o) {
		return b.stepsLeft <= 0
	}
	return b.hasOwnPath(o) || b.stepsLeft <= 0
}

// hasOwnPath reports whether the forest leads to o from an object that has been reached.
func (b *bypass) hasOwnPath(o hs.ObjectID) bool {
	known, climbed := o, 0
	for known != hs.Root && !b.reached.Has(known) && !b.crossed.Has(known) && b.isInTree(b.forest.HopTo(known)) {
		known = b.forest.Parent(known)
		climbed++
	}
	b.stepsLeft -= climbed
	b.longestClimb = max(b.longestClimb, climbed)
	hasPath := known == hs.Root || b.reached.Has(known)
	verdict := &b.crossed
	if hasPath {
		verdict = &b.reached
	}
	for ; o != known; o = b.forest.Parent(o) {
		verdict.add(o)
	}
	return hasPath
}

// isInTree reports whether the dominator tree takes a hop too. The forest hangs the value
// of an ephemeron from its key, and the tree sometimes from its table.
func (b *bypass) isInTree(h route.Hop) bool {
	return h.Holder != hs.None && (!h.IsFromKey() || b.forest.Entries().Anchor(b.forest.Entry(h)) == h.Holder)
}
