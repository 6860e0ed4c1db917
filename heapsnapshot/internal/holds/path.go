package holds

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// sharedLevels counts the levels, from the targets up, that all holds have in common.
func sharedLevels(holds []*Hold) int {
	for i := 0; len(holds) > 0; i++ {
		differs := func(hold *Hold) bool {
			return i == hold.levels.len() || !slices.Equal(hold.levels.at(i), holds[0].levels.at(i))
		}
		if slices.ContainsFunc(holds, differs) {
			return i
		}
	}
	return 0
}

// choosePath picks one whole path for a hold whose cut has come to rest.
func (f *finder) choosePath(hold *Hold, sharedLevels int) {
	f.blockBelowCut(hold)
	hold.Cut = hold.levels.cut()
	first := hold.Cut[max(0, slices.IndexFunc(hold.Cut, func(h route.Hop) bool { return f.detours.reaches(h.Holder) }))]
	hold.Hops = f.detours.pathTo(first.Holder)
	hold.CutAt = len(hold.Hops)

	owner := f.routes.Owner(first.Holder)
	owners := make([]hs.ObjectID, len(hold.Cut))
	for i, h := range hold.Cut {
		owners[i] = f.routes.Owner(h.Holder)
	}
	several := slices.ContainsFunc(owners, func(o hs.ObjectID) bool { return o != owner })
	if several && !f.isRoot(first) {
		hasDetour := func(o hs.ObjectID) bool { return !f.detours.isClear(o) }
		hold.PathsDiffer = slices.ContainsFunc(owners, hasDetour) || !f.routes.SamePath(owner, owners)
	}
	hold.Many = slices.Repeat([]bool{several}, len(hold.Hops))

	f.descend(hold, first, sharedLevels)
	hold.order = f.orderByPath(hold)
	hold.OfRuntime = f.isOfRuntime(hold.Hops)
}

// isOfRuntime reports whether a path leads only through the runtime's tables, its
// metadata and their lists.
func (f *finder) isOfRuntime(hops []route.Hop) bool {
	for _, h := range hops {
		owner, link := f.linkOf(h)
		class := f.g.Class(owner)
		switch {
		case link.Kind == hs.LinkPart, link.Kind == hs.LinkTable, class.Origin == hs.OriginMetadata:
		case link.Kind == hs.LinkHandle && f.g.Class(h.Target).Origin == hs.OriginMetadata:
		case class.Kind == hs.KindList && !f.forest.IsProgram(owner):
		default:
			return false
		}
	}
	return true
}

// StandsFor is all the references that one of the Hops from the cut on stands for.
func (h *Hold) StandsFor(hop int) []route.Hop {
	if level := h.levelOf[hop-h.CutAt]; level >= 0 {
		return h.levels.at(int(level))
	}
	return h.Hops[hop : hop+1]
}

// descend adds to a hold's path one reference of each level, starting with one of its cut.
func (f *finder) descend(hold *Hold, h route.Hop, sharedLevels int) {
	for i := hold.levels.len() - 1; i >= 0; i-- {
		level := hold.levels.at(i)
		if i < hold.levels.len()-1 {
			holder := h.Target
			h = level[slices.IndexFunc(level, func(h route.Hop) bool { return f.holderOf(h) == holder })]
			// These lead from a collection to its storage.
			start := len(hold.Hops)
			for part := h.Holder; part != holder; part = f.forest.Parent(part) {
				hold.Hops = append(hold.Hops, f.forest.HopTo(part))
				hold.Many = append(hold.Many, false)
				hold.levelOf = append(hold.levelOf, -1)
			}
			slices.Reverse(hold.Hops[start:])
		}
		if i >= sharedLevels {
			hold.SharedFrom = len(hold.Hops) + 1
		}
		hold.Hops = append(hold.Hops, h)
		hold.Many = append(hold.Many, len(level) > 1)
		hold.levelOf = append(hold.levelOf, int32(i))
		hold.References = max(hold.References, len(level))
	}
}

// levels is a list of cuts, from the targets up. They lie in one slice, because a
// linked list makes millions of them.
type levels struct {
	hops   []route.Hop
	starts []uint32
}

func (l levels) len() int { return len(l.starts) }

func (l levels) at(i int) []route.Hop {
	if i == l.len()-1 {
		return l.cut()
	}
	return l.hops[l.starts[i]:l.starts[i+1]]
}

// cut is the highest level.
func (l levels) cut() []route.Hop { return l.hops[l.starts[l.len()-1]:] }

func (l levels) belowCut() []route.Hop { return l.hops[:l.starts[l.len()-1]] }

// with adds a level. As with append, the result may share the memory of l.
func (l levels) with(cut []route.Hop) levels {
	return levels{hops: append(l.hops, cut...), starts: append(l.starts, uint32(len(l.hops)))}
}

// clip returns levels that can be added to more than once.
func (l levels) clip() levels {
	return levels{hops: slices.Clip(l.hops), starts: slices.Clip(l.starts)}
}
