package paths

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// holdFinder finds references whose clearing frees a set of targets.
//
// It starts with the references to the targets from outside, which are such a
// cut, in bundles of those that read alike. Then it moves each bundle up its path
// (see climb), so that the answer names the roots and not only the last holders.
type holdFinder struct {
	*Routes
	tree      *dominator.Tree
	referrers *reach.Referrers
	cancel    *parallel.CancelCheck

	targets hs.Set
	// outermost is the targets that no other dominates, in the tree's order.
	outermost []hs.ObjectID
	// inside is the targets and all that is known to be freed along with them.
	inside hs.Set
	// clear is objects whose path was found to avoid inside, and tainted the opposite.
	clear, tainted hs.Set
	// detours has the last hop of a clear path for objects whose own is not clear.
	detours map[hs.ObjectID]forest.Hop
	// direct counts the bundles that point at the targets themselves.
	direct int
	forks  int
}

// bundle is a hold in the making.
type bundle struct {
	// cut is the references at which it stands now. The first is hops[at].
	cut []forest.Hop
	// hops is one whole path, from the root to a target.
	hops []forest.Hop
	at   int
	// generalFrom is the first of the hops that stands for several.
	generalFrom int
	references  int
	// detour says that a holder's own path leads through a target.
	detour bool
	rank   forest.Rank
	// above is the objects on the paths to its holders.
	above hs.Set
}

func newHoldFinder(ctx context.Context, routes *Routes, tree *dominator.Tree, targets hs.Set) (*holdFinder, error) {
	g := routes.Graph
	referrers, err := reach.ReferrersOf(ctx, g)
	return &holdFinder{
		Routes: routes, tree: tree, referrers: referrers, cancel: parallel.NewCancelCheck(ctx),
		targets: targets, outermost: slices.Collect(tree.Outermost(g, targets)),
		inside: targets.Clone(), clear: g.NewSet(), tainted: g.NewSet(), detours: map[hs.ObjectID]forest.Hop{},
	}, err
}

// freedBytes is the exact retained size of the targets. For one object the tree
// has it, as long as no table of ephemerons can go along with that object.
func (f *holdFinder) freedBytes(ctx context.Context) (int64, error) {
	if len(f.outermost) == 1 && f.tablesSurvive() {
		return f.tree.Retained(f.outermost[0]), nil
	}
	freed, err := reach.Retained(ctx, f.Graph, f.targets)
	if err != nil {
		return 0, err
	}
	return f.Graph.Total(freed).Bytes, nil
}

// tablesSurvive reports whether the path to the holder of each ephemeron depends
// neither on a target nor on an ephemeron.
func (f *holdFinder) tablesSurvive() bool {
	checked := f.Graph.NewSet(hs.None)
	for _, entry := range f.Graph.Ephemerons() {
		for o := entry.Holder; !checked.Has(o) && f.inner.Forest().IsLive(o); o = f.inner.Forest().Parent(o) {
			if checked.Add(o); f.targets.Has(o) || f.inner.Forest().HopTo(o).IsFromKey() {
				return false
			}
		}
	}
	return true
}

func (f *holdFinder) belowTarget(o hs.ObjectID) bool {
	position, _ := f.tree.Span(o)
	i := sort.Search(len(f.outermost), func(i int) bool {
		_, end := f.tree.Span(f.outermost[i])
		return end > position
	})
	return i < len(f.outermost) && f.tree.Dominates(f.outermost[i], o)
}

// into yields the references that keep o alive, except from what o itself or a
// target dominates: no path needs those to get here.
func (f *holdFinder) into(o hs.ObjectID) iter.Seq[forest.Hop] {
	return func(yield func(forest.Hop) bool) {
		offer := func(h forest.Hop) bool {
			return f.cancel.Requested() || f.tree.Dominates(o, h.Holder) || f.belowTarget(h.Holder) || yield(h)
		}
		for in := range f.referrers.To(o) {
			if f.Graph.Refs(in.Holder)[in.Slot].IsStrong() && !offer(forest.Hop{Holder: in.Holder, Slot: uint32(in.Slot), Target: o}) {
				return
			}
		}
		for _, entry := range f.inner.Forest().Entries().WithValue(o) {
			if !offer(forest.EntryHop(entry, slices.Index(f.inner.Forest().Entries().WithKey(entry.Key), entry))) {
				return
			}
		}
	}
}

// isClear reports whether o's own path avoids all that is inside.
func (f *holdFinder) isClear(o hs.ObjectID) bool {
	at := o
	for at != hs.None && !f.clear.Has(at) && !f.tainted.Has(at) && !f.inside.Has(at) {
		at = f.inner.Forest().Parent(at)
	}
	verdict := f.tainted
	isClear := at == hs.None || f.clear.Has(at)
	if isClear {
		verdict = f.clear
	}
	for ; o != at; o = f.inner.Forest().Parent(o) {
		verdict.Add(o)
	}
	return isClear
}

// escapes reports whether any path to o avoids the targets. It searches backward,
// and remembers the outcome either way, so that no object is searched twice.
func (f *holdFinder) escapes(o hs.ObjectID) bool {
	known := func(o hs.ObjectID) bool { return f.isClear(o) || f.detours[o].Holder != hs.None }
	if f.inside.Has(o) || known(o) {
		return !f.inside.Has(o)
	}
	onward := map[hs.ObjectID]forest.Hop{o: {}}
	for queue := []hs.ObjectID{o}; len(queue) > 0; queue = queue[1:] {
		for h := range f.into(queue[0]) {
			if _, seen := onward[h.Holder]; seen || f.inside.Has(h.Holder) {
				continue
			}
			if onward[h.Holder] = h; known(h.Holder) {
				for at := h.Holder; at != o; at = onward[at].Target {
					f.detours[onward[at].Target] = onward[at]
				}
				return true
			}
			queue = append(queue, h.Holder)
		}
	}
	for seen := range onward {
		f.inside.Add(seen)
	}
	return false
}

// pathThrough is a path that ends with h and avoids the targets until then.
func (f *holdFinder) pathThrough(h forest.Hop) []forest.Hop {
	tail := []forest.Hop{h}
	for f.detours[h.Holder].Holder != hs.None {
		h = f.detours[h.Holder]
		tail = append(tail, h)
	}
	slices.Reverse(tail)
	return append(f.inner.Forest().HopsTo(h.Holder), tail...)
}

// bundles sorts references by how they read, the most telling root first.
func (f *holdFinder) bundles(hops []forest.Hop) (bundles []*bundle) {
	type departure struct {
		from route.ID
		key  route.Key
	}
	var table holder.Table[departure, bundle]
	for _, h := range hops {
		owner := f.inner.Whole(h.Holder)
		link := f.inner.Forest().Link(f.Reader, owner, h)
		key := departure{from: f.inner.Of(owner), key: route.KeyOf(link, 0)}
		if link.Kind == hs.LinkLocal {
			// A caller's local is also its callees' argument: that is one hold.
			key.key = route.KeyOf(hs.Link{Kind: link.Kind, Scope: link.Thread}, 0)
		}
		b, isNew := table.At(key)
		if isNew {
			b.rank = f.rankAbove(h)
		}
		b.cut = append(b.cut, h)
		b.references++
		b.detour = b.detour || !f.isClear(h.Holder)
		if link.Kind == hs.LinkLocal && link.App {
			// Frames come innermost first, and the outermost is the last to let go.
			b.cut[0], b.cut[len(b.cut)-1], b.rank = h, b.cut[0], forest.RankOf(link)
		}
		if f.cancel.Requested() {
			break
		}
	}
	bundles = table.Groups
	slices.SortStableFunc(bundles, func(a, b *bundle) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.references, a.references))
	})
	return bundles
}

// rankAbove is the rank of the root from which h's holder is reached.
func (f *holdFinder) rankAbove(h forest.Hop) forest.Rank {
	owner := f.inner.Whole(h.Holder)
	switch {
	case owner == hs.Root:
		return forest.RankOf(f.inner.Forest().Link(f.Reader, owner, h))
	case !f.inner.Forest().IsProgram(owner):
		return forest.RankTable
	}
	id := f.inner.Of(owner)
	for f.inner.Route(id).Parent != route.Root {
		id = f.inner.Route(id).Parent
	}
	return forest.RankOf(f.LinkTo(f.inner.Route(id).Example))
}

// find returns up to limit holds, and how many there are.
func (f *holdFinder) find(limit int) (holds []*bundle, all int) {
	if f.targets.Has(hs.Root) {
		return nil, 0
	}
	var direct []forest.Hop
	for _, target := range f.outermost {
		for h := range f.into(target) {
			if f.escapes(h.Holder) {
				direct = append(direct, h)
			}
		}
	}
	holds = f.bundles(direct)
	f.direct = len(holds)
	holds = top.Cut(holds, limit)
	for _, b := range holds {
		f.start(b, nil)
	}
	if len(holds) < f.direct {
		// A hold that is not listed could join any path, so the cuts stay at the targets.
		return holds, f.direct
	}
	for i := 0; i < len(holds); i++ {
		holds = f.climb(holds[i], holds, limit)
	}
	slices.SortStableFunc(holds, func(a, b *bundle) int { return cmp.Compare(a.rank, b.rank) })
	return holds, len(holds)
}

// start gives a new bundle its path, which goes on as that of the bundle that it forked from.
func (f *holdFinder) start(b, from *bundle) {
	b.hops = f.pathThrough(b.cut[0])
	b.at, b.generalFrom = len(b.hops)-1, len(b.hops)
	if len(b.cut) > 1 {
		b.generalFrom = b.at
	}
	if from != nil {
		b.hops = append(b.hops, from.hops[from.at:]...)
		if len(b.cut) == 1 {
			b.generalFrom += max(0, from.generalFrom-from.at)
		}
	}
	b.above = f.Graph.NewSet()
	for _, h := range b.cut {
		for o := h.Holder; o != hs.None && !b.above.Has(o); {
			b.above.Add(o)
			o = cmp.Or(f.detours[o].Holder, f.inner.Forest().Parent(o))
		}
	}
}

func (f *holdFinder) spell(b *bundle) Hold {
	hold := Hold{References: b.references}
	several := slices.ContainsFunc(b.cut, func(h forest.Hop) bool { return h.Holder != b.cut[0].Holder })
	hold.Steps = Spell(f.Reader, f.inner.Forest().Chain(f.Reader, b.hops, hs.None), func(i int) bool { return several || i >= b.generalFrom })
	hold.Path = hold.Steps.String()
	hold.CutFrom = slices.IndexFunc(hold.Steps, func(s Step) bool { return s.source.Last >= b.at })
	for _, h := range b.cut {
		edge := reach.Edge{Holder: h.Holder, Slot: int(h.Slot)}
		if h.IsFromKey() {
			entry := f.inner.Forest().Entry(h)
			edge = reach.Edge{Holder: entry.Holder, Slot: entry.Slot}
		}
		hold.Cut = append(hold.Cut, edge)
	}
	return hold
}
