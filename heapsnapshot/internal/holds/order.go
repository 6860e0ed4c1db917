package holds

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// order is what decides where a hold is listed.
type order struct {
	// bytes is how much of a group the hold keeps. It is 0 if that is all of it.
	bytes int64
	// author is, of those who wrote the path's root and its classes, the closest to the user.
	author author.Author
	rank   route.Rank
	// fromSDKStatic says that the root is a static of the SDK itself, not of a package.
	fromSDKStatic bool
}

// sortHolds puts first the holds that keep at least half as much as the one that keeps
// most, and then goes by the rank of their roots. But a hold through the program's own
// code is a likelier leak than a static of the SDK or the framework that leads through
// none: those mostly keep something only until an event has been handled.
func sortHolds(holds []*Hold) {
	var most int64
	closest := author.Framework
	for _, hold := range holds {
		most = max(most, hold.order.bytes)
		closest = max(closest, hold.order.author)
	}
	weight := func(hold *Hold) int64 { return min(hold.order.bytes, most/2) }
	rank := func(hold *Hold) route.Rank {
		if hold.order.rank == route.RankStatic && closest > author.Framework && hold.order.author < closest {
			return route.RankTable
		}
		return hold.order.rank
	}
	slices.SortStableFunc(holds, func(a, b *Hold) int {
		return cmp.Or(
			cmp.Compare(weight(b), weight(a)),
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(a.order.rank, b.order.rank),
			cmp.Compare(b.order.author, a.order.author),
			cmp.Compare(len(b.levels.at(0)), len(a.levels.at(0))),
			cmp.Compare(len(a.Hops), len(b.Hops)),
		)
	})
}

// newOrder is the order of a path from root through classes of which ofClasses is the closest author.
func (f *finder) newOrder(root route.Hop, ofClasses author.Author) order {
	_, link := f.linkOf(root)
	rank := route.RankOf(link)
	if rank >= route.RankTable {
		return order{rank: rank}
	}
	if rank != route.RankAppStatic && rank != route.RankAppLocal {
		return order{rank: rank, author: ofClasses, fromSDKStatic: rank == route.RankStatic}
	}
	ofRoot := author.Own
	if library := f.g.Runtime().Program().RootLibrary(root.Holder, int(root.Slot)); library != "" {
		ofRoot = f.authors.OfLibrary(library)
	}
	// The forest ranks the roots of every package as the program's, whatever they lead through.
	closest := max(ofRoot, ofClasses)
	switch {
	case closest == author.Own:
	case rank == route.RankAppStatic:
		rank = route.RankStatic
	default:
		rank = route.RankLocal
	}
	return order{rank: rank, author: closest}
}

// orderByPath is the order of a hold whose path has been chosen. The steps that all
// holds share cannot tell them apart, and do not count.
func (f *finder) orderByPath(hold *Hold) order {
	if f.isIncidental(hold.Cut[0]) {
		return order{rank: route.RankTable}
	}
	ofClasses := author.SDK
	for _, h := range hold.Hops[:min(hold.SharedFrom, len(hold.Hops))] {
		ofClasses = max(ofClasses, f.authors.OfObject(h.Holder))
	}
	return f.newOrder(f.rootOf(hold.Hops), ofClasses)
}

// isIncidental reports whether a reference only comes with its holder, so that its root says nothing.
func (f *finder) isIncidental(h route.Hop) bool { return route.StandingOf(f.g, h) == hs.Incidental }

// rootOf is the hop that a path is shown to start with.
func (f *finder) rootOf(hops []route.Hop) route.Hop {
	for _, h := range slices.Backward(hops) {
		if f.isRoot(h) {
			return h
		}
	}
	return hops[0]
}

// orderByRoute foretells orderByPath from the route of a reference's holder, which is
// quick enough for any number of holds.
func (f *finder) orderByRoute(h route.Hop) order {
	owner := f.routes.Owner(h.Holder)
	if owner == hs.Root {
		return f.newOrder(h, author.SDK)
	}
	if !f.forest.IsProgram(owner) || f.isIncidental(h) {
		return order{rank: route.RankTable}
	}
	var first hs.ObjectID
	ofClasses := author.SDK
	for id := f.routes.Of(owner); id > route.Rootless; id = f.routes.Route(id).Parent {
		first = f.routes.Route(id).Example
		ofClasses = max(ofClasses, f.authors.OfObject(first))
	}
	return f.newOrder(f.forest.HopTo(first), ofClasses)
}
