package holds

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// The limits at which a cut stays where it is. The answer is then still right, but
// names a step below the roots.
const (
	// maxExtraReferences is how many referrers the holders may have beyond one each. An
	// object with more is used throughout the program, and no part of the leak.
	maxExtraReferences = 1000
	// maxForks bounds the forks, since some graphs have one at every step.
	maxForks = 32
	// maxForcedBranches bounds a fork that is made although there is no room to list it.
	maxForcedBranches = 100
	// maxDetourSteps bounds the work of telling holds from cycles.
	maxDetourSteps = 2_000_000
)

// climbAll moves the cuts of some holds up. It returns them along with those that
// fork off on the way, up to limit in all.
//
// A plain fork is always made: one object has several holders that have nothing to do
// with it otherwise. Any other fork, at a group or at a cycle, mostly leads into a
// framework's web of parents and children, where one hold says more than its
// branches would. Such a fork is tried last, and kept only if it gets to a root.
//
// Two forks are made in any case, even beyond the limit: above a cut that nobody could
// make, and where the one path shown would hide that of the program.
func (f *finder) climbAll(holds []*Hold, limit int) []*Hold {
	f.markSharedPaths(holds)
	for i, direct := 0, len(holds); i < direct; i++ {
		holds = f.climbBranches(holds, holds[i], limit, false)
	}
	for _, hold := range slices.Clone(holds) {
		if !hold.forkPostponed || f.ctx.Err() != nil {
			continue
		}
		before := *hold
		tried := f.climbBranches(holds, hold, limit, true)
		if f.isAtRoot(hold) || slices.ContainsFunc(tried[len(holds):], f.isAtRoot) {
			holds = tried
			continue
		}
		*hold = before
		if len(tried) > len(holds) {
			f.markSharedPaths(holds)
		}
	}
	return holds
}

func (f *finder) isAtRoot(hold *Hold) bool { return f.isRoot(hold.levels.cut()[0]) }

// climbBranches climbs one of the holds and all that fork from it, which it appends.
func (f *finder) climbBranches(holds []*Hold, hold *Hold, limit int, anyFork bool) []*Hold {
	for pending := []*Hold{hold}; len(pending) > 0 && f.ctx.Err() == nil; {
		forks := f.climb(pending[0], limit-len(holds), anyFork)
		if len(forks) == 0 {
			pending = pending[1:]
			continue
		}
		pending = append(pending, forks...)
		holds = append(holds, forks...)
		f.markSharedPaths(holds)
	}
	return holds
}

// climb moves a hold's cut up until it reaches the roots, is stopped, or forks. In
// that case the hold goes on as the first branch, and climb returns the others.
func (f *finder) climb(hold *Hold, room int, anyFork bool) (forks []*Hold) {
	f.blockBelowCut(hold)
	f.detours.steps = 0
	for f.cancel.Err() == nil && !f.isAtRoot(hold) && !f.isUnintended(hold.levels.cut()[0]) {
		cuts := f.cutsAbove(hold.levels.cut())
		if len(cuts) == 1 {
			hold.levels = hold.levels.with(cuts[0])
			continue
		}
		isForced := len(cuts) <= maxForcedBranches && (f.isFixed(hold.levels.cut()[0]) || f.hidesProgram(cuts))
		if len(cuts) == 0 || f.forks == maxForks || len(cuts)-1 > room && !isForced {
			return nil
		}
		if !anyFork && !isForced && !f.isPlainFork(cuts) {
			hold.forkPostponed = true
			return nil
		}
		f.forks++
		below := hold.levels.clip()
		hold.levels = below.with(cuts[0])
		for _, cut := range cuts[1:] {
			forks = append(forks, &Hold{levels: below.with(cut)})
		}
		return forks
	}
	return nil
}

func (f *finder) isFixed(h route.Hop) bool {
	_, link := f.linkOf(h)
	return IsFixed(link)
}

// hidesProgram reports whether the branches are a plain fork of which one leads through
// the program's own code, while the path that would stand for them all starts at a
// static of the SDK and does not.
func (f *finder) hidesProgram(cuts [][]route.Hop) bool {
	if len(cuts) == 0 || !f.isPlainFork(cuts) {
		return false
	}
	isOwn := func(cut []route.Hop) bool { return f.orderByRoute(cut[0]).author == author.Own }
	shown := f.orderByRoute(f.forest.HopTo(cuts[0][0].Target))
	return shown.fromSDKStatic && shown.author != author.Own && slices.ContainsFunc(cuts, isOwn)
}

// isPlainFork reports whether all branches lead to one object, and need no detour.
func (f *finder) isPlainFork(cuts [][]route.Hop) bool {
	return !slices.ContainsFunc(slices.Concat(cuts...), func(h route.Hop) bool {
		return h.Target != cuts[0][0].Target || !f.detours.isClear(h.Holder)
	})
}

// cutsAbove groups the references to the holders of a cut, and blocks those holders.
// It returns nil if the cut is to stay where it is.
func (f *finder) cutsAbove(cut []route.Hop) [][]route.Hop {
	var holders []hs.ObjectID
	for _, h := range cut {
		holder := f.holderOf(h)
		// Above an object that two holds share, both would list the same paths.
		if f.onSeveralPaths.Has(holder) {
			return nil
		}
		if f.detours.block(holder) {
			holders = append(holders, holder)
		}
	}
	var above []route.Hop
	for _, holder := range holders {
		for h := range f.into(holder) {
			if f.detours.blocked.Has(h.Holder) {
				continue
			}
			above = append(above, h)
			if len(above) > len(holders)+maxExtraReferences {
				return nil
			}
		}
	}
	// With one reference for each holder and all alike, there is no fork to rule out.
	if len(above) <= len(holders) {
		if cuts := f.groupByStep(above, false); len(cuts) == 1 {
			return cuts
		}
	}
	if f.detours.steps > maxDetourSteps {
		return nil
	}
	above = slices.DeleteFunc(above, func(h route.Hop) bool { return !f.detours.reaches(h.Holder) })
	return f.groupByStep(above, true)
}

// holderOf is the object whose referrers come next above a reference: its holder or,
// if that is a part that nothing else holds, the whole. A collection may
// refer to its storage twice, which must not count as a fork.
func (f *finder) holderOf(h route.Hop) hs.ObjectID {
	whole := f.routes.Owner(h.Holder)
	if whole == hs.Root || !f.dominates(whole, h.Holder, f.toOthers) {
		return h.Holder
	}
	return whole
}

// blockBelowCut makes paths avoid the targets and all that a hold has passed.
func (f *finder) blockBelowCut(hold *Hold) {
	f.detours.reset()
	for _, h := range hold.levels.belowCut() {
		f.detours.block(f.holderOf(h))
	}
}

// markSharedPaths finds the objects that lie above the cuts of more than one hold.
func (f *finder) markSharedPaths(holds []*Hold) {
	f.onSeveralPaths = f.g.NewSet()
	if len(holds) == 1 {
		return
	}
	onAny := f.g.NewSet()
	onThis := scratchSet{Set: f.g.NewSet()}
	for _, hold := range holds {
		if f.ctx.Err() != nil {
			return
		}
		f.blockBelowCut(hold)
		for _, h := range hold.levels.cut() {
			if f.cancel.Requested() || !f.detours.reaches(h.Holder) {
				continue
			}
			for o := h.Holder; o != hs.None && !f.onSeveralPaths.Has(o) && onThis.add(o); o = f.detours.hopTo(o).Holder {
				if onAny.Has(o) {
					f.onSeveralPaths.Add(o)
				}
				onAny.Add(o)
			}
		}
		onThis.undo()
	}
}
