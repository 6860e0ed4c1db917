// Package holds finds the references whose clearing frees a set of targets.
//
// The references to the targets from outside are such a cut. The search groups them
// into holds that read alike, and then moves each hold's cut up towards the roots,
// so that the answer names the roots and not only the last holders. Where several
// references lead to a holder, the hold forks.
//
// All along, every path from a root to a target ends with the steps of some hold
// from its cut on. So breaking each hold at any one of those steps frees the targets.
package holds

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Answer is why some live objects are alive.
type Answer struct {
	// Holds must all let go, along with MoreHolds that are not listed, to free FreedBytes.
	Holds      []*Hold
	MoreHolds  int
	FreedBytes int64
	// ShareLastStep says that all holds are forks of one.
	ShareLastStep bool
	Roots
}

// Hold is one way in which the targets are kept alive.
type Hold struct {
	// Hops is one whole path, from a root to a target.
	Hops []route.Hop
	// Many says, for each of the Hops, whether it stands for several references.
	Many []bool
	// CutAt is the first of the Hops at which the hold can be broken, and Cut is all
	// the references that this hop stands for.
	CutAt int
	Cut   []route.Hop
	// SharedFrom is the first of the Hops that all listed holds have in common, or past the last.
	SharedFrom int
	// PathsDiffer says that the Hops before the cut are not true of all of Cut.
	PathsDiffer bool
	// References is the most references that one of the hops stands for.
	References int
	// OfRuntime says that all Hops are the runtime's own references among its code,
	// classes and tables. No program can clear those.
	OfRuntime bool
	// Share is nil unless several holds keep several targets, of which none dominates the rest.
	Share *Share

	// levels has the references of each step, from the targets up to the cut.
	levels levels
	// levelOf has the level of each of the Hops from the cut on, or -1 for a hop to a part.
	levelOf []int32
	order   order
	// forkPostponed says that the cut stopped below a fork that is not plain.
	forkPostponed bool
}

// finder searches for the holds of one set of targets.
type finder struct {
	ctx       context.Context
	cancel    *parallel.CancelCheck
	g         *hs.Graph
	reader    route.LinkReader
	authors   *author.Table
	routes    *route.Exact
	forest    *route.Forest
	referrers *reach.Referrers
	// tree is nil as long as the search does without it. What follows then stands in.
	tree               *dominator.Tree
	toTarget, toOthers *bypass
	dominated          map[hs.ObjectID]hs.Set
	left               effort
	// err is why a tree or a marking that was needed on the way could not be had.
	err error

	targets hs.Set
	// outermost is the targets that no other dominates, in the tree's order.
	outermost []hs.ObjectID
	// freed is what the targets retain. It is set if several are outermost, or there is no tree.
	freed hs.Set
	// freedIsDominated says that one target dominates all of that.
	freedIsDominated bool
	detours          *detours
	// onSeveralPaths is the objects that lie above the cuts of more than one hold.
	onSeveralPaths hs.Set
	forks          int
}

// Find lists up to limit holds on some live targets, or all if limit is negative.
// The routes must be those of the Preferred forest.
func (p Prepared) Find(ctx context.Context, r route.LinkReader, authors *author.Table, routes *route.Exact, targets hs.Set, limit int) (*Answer, error) {
	f, err := p.newFinder(ctx, r, authors, routes, targets)
	if err != nil {
		return nil, err
	}
	answer := &Answer{}
	answer.FreedBytes, err = f.findFreed(p)
	if err != nil || targets.Has(hs.Root) {
		return answer, err
	}

	direct := f.directHolds()
	if err := cmp.Or(ctx.Err(), f.err); err != nil {
		return nil, err
	}
	listed := top.Cut(direct, limit)
	unlisted := direct[len(listed):]
	room := limit
	if limit < 0 {
		room = max(len(direct), maxForks)
	}
	answer.Holds = f.climbAll(slices.Clone(listed), room)
	answer.ShareLastStep = len(direct) == 1
	shared := sharedLevels(answer.Holds)
	for _, hold := range answer.Holds {
		if err := cmp.Or(ctx.Err(), f.err); err != nil {
			return nil, err
		}
		f.choosePath(hold, shared)
	}

	if len(f.outermost) > 1 && len(answer.Holds)+len(unlisted) > 1 {
		err = f.sortByShare(answer.Holds, unlisted)
	} else {
		sortHolds(answer.Holds)
	}
	if err != nil {
		return nil, err
	}
	// A hold that could not stay where it was may have forked beyond the limit.
	found := len(answer.Holds) + len(unlisted)
	answer.Holds = top.Cut(answer.Holds, limit)
	answer.MoreHolds = found - len(answer.Holds)
	if answer.MoreHolds > 0 || slices.ContainsFunc(answer.Holds, func(h *Hold) bool { return !f.isAtRoot(h) }) {
		answer.Roots = f.countRoots(answer.Holds)
	}
	return answer, cmp.Or(ctx.Err(), f.err)
}

func (p Prepared) newFinder(ctx context.Context, r route.LinkReader, authors *author.Table, routes *route.Exact, targets hs.Set) (*finder, error) {
	g := routes.Forest().Graph()
	var tree *dominator.Tree
	if p.retained == nil {
		var err error
		if tree, err = dominator.Of(ctx, g); err != nil {
			return nil, err
		}
	}
	referrers, err := reach.ReferrersOf(ctx, g)
	if err != nil {
		return nil, err
	}
	f := &finder{
		ctx: ctx, cancel: parallel.NewCancelCheck(ctx), g: g, reader: r, authors: authors,
		routes: routes, forest: routes.Forest(), tree: tree, referrers: referrers,
		targets: targets,
	}
	if tree != nil {
		f.outermost = slices.Collect(tree.Outermost(targets))
	} else {
		f.outermost = []hs.ObjectID{targets.First()}
		f.left = allowedEffort(g.Len())
		f.dominated = map[hs.ObjectID]hs.Set{}
		f.toTarget = f.newBypass()
		f.toOthers = f.newBypass()
	}
	f.detours = newDetours(f)
	return f, nil
}

// directHolds groups the references to the targets from outside, in the order of listing.
func (f *finder) directHolds() []*Hold {
	var direct []route.Hop
	for _, target := range f.outermost {
		for h := range f.into(target) {
			if f.detours.reaches(h.Holder) {
				direct = append(direct, h)
			}
		}
	}
	f.detours.keepBlocked()

	var holds []*Hold
	for _, cut := range f.groupByStep(direct, true) {
		holds = append(holds, &Hold{levels: levels{}.with(cut), order: f.orderByRoute(cut[0])})
		if f.cancel.Requested() {
			return nil
		}
	}
	if len(f.outermost) > 1 && len(holds) > 1 {
		f.weigh(holds)
	}
	sortHolds(holds)
	return holds
}
