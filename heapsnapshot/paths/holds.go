package paths

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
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
	detours map[hs.ObjectID]hop
	// direct counts the bundles that point at the targets themselves.
	direct int
	forks  int
}

// bundle is a hold in the making.
type bundle struct {
	// cut is the references at which it stands now. The first is hops[at].
	cut []hop
	// hops is one whole path, from the root to a target.
	hops []hop
	at   int
	// generalFrom is the first of the hops that stands for several.
	generalFrom int
	references  int
	// detour says that a holder's own path leads through a target.
	detour bool
	rank   rank
	// above is the objects on the paths to its holders.
	above hs.Set
}

func newHoldFinder(ctx context.Context, routes *Routes, tree *dominator.Tree, targets hs.Set) (*holdFinder, error) {
	g := routes.Graph
	referrers, err := reach.ReferrersOf(ctx, g)
	return &holdFinder{
		Routes: routes, tree: tree, referrers: referrers, cancel: parallel.NewCancelCheck(ctx),
		targets: targets, outermost: slices.Collect(tree.Outermost(g, targets)),
		inside: targets.Clone(), clear: g.NewSet(), tainted: g.NewSet(), detours: map[hs.ObjectID]hop{},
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
		for o := entry.Holder; !checked.Has(o) && f.forest.live.Has(o); o = f.forest.parent[o] {
			if checked.Add(o); f.targets.Has(o) || f.forest.slot[o]&fromKey != 0 {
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
func (f *holdFinder) into(o hs.ObjectID) iter.Seq[hop] {
	return func(yield func(hop) bool) {
		offer := func(h hop) bool {
			return f.cancel.Requested() || f.tree.Dominates(o, h.holder) || f.belowTarget(h.holder) || yield(h)
		}
		for in := range f.referrers.To(o) {
			if f.Graph.Refs(in.Holder)[in.Slot].IsStrong() && !offer(hop{holder: in.Holder, slot: uint32(in.Slot), target: o}) {
				return
			}
		}
		for _, entry := range f.forest.entries.WithValue(o) {
			if !offer(hop{holder: entry.Key, slot: fromKey | uint32(slices.Index(f.forest.entries.WithKey(entry.Key), entry)), target: o}) {
				return
			}
		}
	}
}

// isClear reports whether o's own path avoids all that is inside.
func (f *holdFinder) isClear(o hs.ObjectID) bool {
	at := o
	for at != hs.None && !f.clear.Has(at) && !f.tainted.Has(at) && !f.inside.Has(at) {
		at = f.forest.parent[at]
	}
	verdict := f.tainted
	isClear := at == hs.None || f.clear.Has(at)
	if isClear {
		verdict = f.clear
	}
	for ; o != at; o = f.forest.parent[o] {
		verdict.Add(o)
	}
	return isClear
}

// escapes reports whether any path to o avoids the targets. It searches backward,
// and remembers the outcome either way, so that no object is searched twice.
func (f *holdFinder) escapes(o hs.ObjectID) bool {
	known := func(o hs.ObjectID) bool { return f.isClear(o) || f.detours[o].holder != hs.None }
	if f.inside.Has(o) || known(o) {
		return !f.inside.Has(o)
	}
	onward := map[hs.ObjectID]hop{o: {}}
	for queue := []hs.ObjectID{o}; len(queue) > 0; queue = queue[1:] {
		for h := range f.into(queue[0]) {
			if _, seen := onward[h.holder]; seen || f.inside.Has(h.holder) {
				continue
			}
			if onward[h.holder] = h; known(h.holder) {
				for at := h.holder; at != o; at = onward[at].target {
					f.detours[onward[at].target] = onward[at]
				}
				return true
			}
			queue = append(queue, h.holder)
		}
	}
	for seen := range onward {
		f.inside.Add(seen)
	}
	return false
}

// pathThrough is a path that ends with h and avoids the targets until then.
func (f *holdFinder) pathThrough(h hop) []hop {
	tail := []hop{h}
	for f.detours[h.holder].holder != hs.None {
		h = f.detours[h.holder]
		tail = append(tail, h)
	}
	slices.Reverse(tail)
	return append(f.forest.hopsTo(h.holder), tail...)
}

// bundles sorts references by how they read, the most telling root first.
func (f *holdFinder) bundles(hops []hop) (bundles []*bundle) {
	byKey := map[departure]*bundle{}
	for _, h := range hops {
		owner := f.Owner(h.holder)
		link := f.forest.linkOf(f.Reader, owner, h)
		key := departure{from: f.Of(owner), key: keyOf(link, 0)}
		if link.Kind == hs.LinkLocal {
			// A caller's local is also its callees' argument: that is one hold.
			key.key = stepKey{kind: link.Kind, scope: link.Thread}
		}
		b := byKey[key]
		if b == nil {
			b = &bundle{rank: f.rankAbove(h)}
			bundles, byKey[key] = append(bundles, b), b
		}
		b.cut = append(b.cut, h)
		b.references++
		b.detour = b.detour || !f.isClear(h.holder)
		if link.Kind == hs.LinkLocal && link.App {
			// Frames come innermost first, and the outermost is the last to let go.
			b.cut[0], b.cut[len(b.cut)-1], b.rank = h, b.cut[0], rankOf(link)
		}
		if f.cancel.Requested() {
			break
		}
	}
	slices.SortStableFunc(bundles, func(a, b *bundle) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.references, a.references))
	})
	return bundles
}

// rankAbove is the rank of the root from which h's holder is reached.
func (f *holdFinder) rankAbove(h hop) rank {
	owner := f.Owner(h.holder)
	switch {
	case owner == hs.Root:
		return rankOf(f.forest.linkOf(f.Reader, owner, h))
	case !f.forest.program.Has(owner):
		return rankTable
	}
	id := f.Of(owner)
	for f.Route(id).Parent != RootRoute {
		id = f.Route(id).Parent
	}
	return rankOf(f.LinkTo(f.Route(id).Example))
}

// find returns up to limit holds, and how many there are.
func (f *holdFinder) find(limit int) (holds []*bundle, all int) {
	if f.targets.Has(hs.Root) {
		return nil, 0
	}
	var direct []hop
	for _, target := range f.outermost {
		for h := range f.into(target) {
			if f.escapes(h.holder) {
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
		for o := h.holder; o != hs.None && !b.above.Has(o); {
			b.above.Add(o)
			o = cmp.Or(f.detours[o].holder, f.forest.parent[o])
		}
	}
}

func (f *holdFinder) spell(b *bundle) Hold {
	hold := Hold{References: b.references}
	several := slices.ContainsFunc(b.cut, func(h hop) bool { return h.holder != b.cut[0].holder })
	hold.Steps = f.forest.spell(f.Reader, b.hops, hs.None, func(i int) bool { return several || i >= b.generalFrom })
	hold.Path = hold.Steps.String()
	hold.CutFrom = slices.IndexFunc(hold.Steps, func(s Step) bool { return s.last >= b.at })
	for _, h := range b.cut {
		edge := reach.Edge{Holder: h.holder, Slot: int(h.slot)}
		if h.slot&fromKey != 0 {
			entry := f.forest.entries.WithKey(h.holder)[h.slot&^fromKey]
			edge = reach.Edge{Holder: entry.Holder, Slot: entry.Slot}
		}
		hold.Cut = append(hold.Cut, edge)
	}
	return hold
}
