package holds

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// order is what decides where a hold is listed.
type order struct {
	// bytes is how much of a group the hold keeps. It is 0 if that is all of it.
	bytes int64
	// throughProgram says that the path has a root or an object of the program's own.
	throughProgram bool
	rank           forest.Rank
}

// sortHolds puts first the holds that keep at least half as much as the one that keeps
// most, and then goes by the rank of their roots. But a hold through the program's own
// objects is a likelier leak than a static of the SDK that leads to none of them: those
// mostly keep something only until an event has been handled.
func sortHolds(holds []*Hold) {
	var most int64
	anyThroughProgram := false
	for _, hold := range holds {
		most = max(most, hold.order.bytes)
		anyThroughProgram = anyThroughProgram || hold.order.throughProgram
	}
	weight := func(hold *Hold) int64 { return min(hold.order.bytes, most/2) }
	rank := func(hold *Hold) forest.Rank {
		if anyThroughProgram && hold.order.rank == forest.RankStatic && !hold.order.throughProgram {
			return forest.RankTable
		}
		return hold.order.rank
	}
	slices.SortStableFunc(holds, func(a, b *Hold) int {
		return cmp.Or(
			cmp.Compare(weight(b), weight(a)),
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(a.order.rank, b.order.rank),
			cmp.Compare(len(b.levels.at(0)), len(a.levels.at(0))),
			cmp.Compare(len(a.Hops), len(b.Hops)),
		)
	})
}

func newOrder(rank forest.Rank, hasOwnClass bool) order {
	hasOwnRoot := rank == forest.RankAppStatic || rank == forest.RankAppLocal
	return order{rank: rank, throughProgram: hasOwnRoot || hasOwnClass && rank < forest.RankTable}
}

func (f *finder) isOwn(o hs.ObjectID) bool { return f.g.Class(o).Origin == hs.OriginApp }

// orderByPath is the order of a hold whose path has been chosen.
func (f *finder) orderByPath(hops []forest.Hop) order {
	_, root := f.linkOf(f.rootOf(hops))
	return newOrder(forest.RankOf(root), slices.ContainsFunc(hops, func(h forest.Hop) bool { return f.isOwn(h.Holder) }))
}

// rootOf is the hop that a path is shown to start with.
func (f *finder) rootOf(hops []forest.Hop) forest.Hop {
	for _, h := range slices.Backward(hops) {
		if f.isRoot(h) {
			return h
		}
	}
	return hops[0]
}

// orderByRoute foretells orderByPath from the route of a reference's holder, which is
// quick enough for any number of holds.
func (f *finder) orderByRoute(h forest.Hop) order {
	owner, link := f.linkOf(h)
	if owner == hs.Root {
		return newOrder(forest.RankOf(link), false)
	}
	if !f.forest.IsProgram(owner) {
		return newOrder(forest.RankTable, false)
	}
	var first hs.ObjectID
	hasOwnClass := false
	for id := f.routes.Of(owner); id > route.Garbage; id = f.routes.Route(id).Parent {
		first = f.routes.Route(id).Example
		hasOwnClass = hasOwnClass || f.isOwn(first)
	}
	return newOrder(forest.RankOf(f.routes.LinkTo(first)), hasOwnClass)
}
