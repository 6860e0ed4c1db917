package leaktrace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// layout divides a heap into what is needed and what is alive only by mistake, and
// gives each object the path that tells most about it.
type layout struct {
	g       *hs.Graph
	authors *author.Table
	known   *knowledge.Heap
	rules   *rules.Heap
	lives   life.Sets
	piles   []cause.Pile
	upkeep  hs.Upkeep
	// setsAside says that some fields are debug-only or effects, which in most heaps none is.
	setsAside bool

	// finished is the objects that have ended, or are detached.
	finished hs.Set
	// leaking is the objects that should be gone: those that have ended and matter, and
	// the surplus of the piles that are sure to be mistakes. suspected is the surplus of
	// the other piles.
	leaking, suspected hs.Set
	// orphans is suspected too. orphanCounts is by the name of their class.
	orphans      hs.Set
	orphanCounts map[string]int64
	// These are alive only through leaking objects, and only through suspected ones.
	retainedByLeaks, retainedBySuspected hs.Set
	// expiring is alive only through timers that are due soon. It is looked for only
	// if there are leaking objects.
	expiring hs.Set
	// These are the references to leaking and to suspected objects, from outside what those retain.
	leakingRefs, suspectedRefs []route.Hop

	// rooted has paths from the roots. In anchored, a path starts at the last needed
	// object before its end, if there is one. What comes before that is innocent,
	// and in a widget tree it changes all the time.
	rooted, anchored *route.Forest
}

// guessedLayout is the layout for the program's packages as the runtime guesses them.
var guessedLayout = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*layout, error) { return newLayout(ctx, g, "") })

func layoutOf(ctx context.Context, g *hs.Graph, packages string) (*layout, error) {
	if packages == "" {
		return guessedLayout.Of(ctx, g)
	}
	return newLayout(ctx, g, packages)
}

func newLayout(ctx context.Context, g *hs.Graph, packages string) (l *layout, err error) {
	l = &layout{g: g, authors: author.Of(g, packages), known: knowledge.Of(g), rules: rules.Of(g)}
	if l.lives, err = life.SetsOf(ctx, g); err != nil {
		return nil, err
	}
	if l.upkeep, err = reach.Upkeep(ctx, g); err != nil {
		return nil, err
	}
	l.setsAside = l.rules.SetsAnyAside()
	l.findLeaking()
	if err := l.findOrphans(ctx); err != nil {
		return nil, err
	}
	l.suspected.AddAll(l.orphans)
	s, err := l.search(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	if anchors := l.lives.Needed.Intersect(s.Reached()); anchors.First() != hs.None {
		fromRoots := s.Search
		if s, err = l.search(ctx, &anchors, fromRoots); err != nil {
			return nil, err
		}
		// No anchor lies in what is left, which in a Flutter app is nine objects in ten.
		l.rooted = s.Lead(fromRoots)
	}
	s.searchLastResorts()
	l.anchored, err = s.Finish()
	l.rooted = cmp.Or(l.rooted, l.anchored)
	return l, err
}

func (l *layout) findLeaking() {
	l.leaking = l.g.NewSet()
	l.suspected = l.g.NewSet()
	l.finished = l.lives.Ended.Union(l.lives.Detached)
	for o := range l.finished.All() {
		if life.LifecycleOf(l.g, o).Report > rules.Never {
			l.leaking.Add(o)
		}
	}
	l.piles = l.known.Piles(l.lives, l.authors)
	for _, pile := range l.piles {
		set := l.suspected
		if pile.IsTelling {
			set = l.leaking
		}
		for _, o := range slices.Concat(pile.Surplus, pile.Attached) {
			set.Add(o)
		}
	}
}

// stages is one search, with the hops that wait for a later stage.
type stages struct {
	*layout
	*route.Search
	// ownFirst puts off the hops within the framework, and those to needed objects. What the
	// framework itself needs is then not charged to a field of the program that leads to it too.
	ownFirst bool
	// timersLast puts off the hops to short timers, so that a path passes one only if it must.
	timersLast                                                 bool
	inFramework, toTimers, bookkeeping, toSuspected, toLeaking []route.Hop
}

// search finds the paths to what the program keeps without any leaking or suspected
// object. With anchors, their paths are not from the roots. earlier is as in route.NewSearch.
func (l *layout) search(ctx context.Context, anchors *hs.Set, earlier *route.Search) (*stages, error) {
	search, err := route.NewSearch(ctx, l.g, earlier)
	if err != nil {
		return nil, err
	}
	s := &stages{layout: l, Search: search, ownFirst: l.lives.Needed.First() != hs.None}
	s.timersLast = l.leaking.First() != hs.None && l.upkeep.ShortTimers.First() != hs.None
	if s.ownFirst || l.setsAside || l.leaking.First() != hs.None || l.suspected.First() != hs.None {
		s.PutOff(s.putOff)
	}
	var ownAnchors, otherAnchors []hs.ObjectID
	if anchors != nil {
		s.Reserve(*anchors)
		ownAnchors, otherAnchors = l.sortAnchors(*anchors)
	}
	statics := l.byAuthor(s.Roots(route.RankAppStatic))
	locals := l.byAuthor(s.Roots(route.RankAppLocal))

	s.From(statics[author.Own])
	s.FromReserved(ownAnchors)
	s.From(statics[author.Dependency])
	s.From(l.runningCode(locals[author.Own]))
	s.From(slices.Concat(locals[author.Own], locals[author.Dependency]))
	s.ownFirst = false
	if anchors == nil && l.lives.Needed.First() != hs.None {
		s.searchTree(statics[author.Framework])
	}
	s.From(statics[author.Framework])
	s.FromReserved(otherAnchors)
	s.From(s.inFramework)
	s.FromBuiltIns()
	s.From(slices.Concat(locals[author.Framework], s.Roots(route.RankLocal)))
	s.From(s.Roots(route.RankHandle))
	s.FromIncidental()
	s.searchShortTimers()
	bookkeeping := s.bookkeeping
	s.bookkeeping = nil
	s.PutOff(s.putOffLeaks)
	s.From(bookkeeping)
	return s, nil
}

// searchShortTimers takes the hops to those that were put off, and sets expiring.
func (s *stages) searchShortTimers() {
	s.expiring = s.g.NewSet()
	if s.timersLast {
		s.timersLast = false
		lasting := s.Reached()
		s.From(s.toTimers)
		s.expiring = s.Reached().Minus(lasting)
	}
}

// searchTree goes from the needed objects among some roots down the tree, before any
// registry can offer a shorter way into it. The widgets along a path tell where it leads.
func (s *stages) searchTree(roots []route.Hop) {
	isNode := func(o hs.ObjectID) bool { return s.lives.Needed.Has(o) && life.LifecycleOf(s.g, o).IsTreeNode }
	isList := func(o hs.ObjectID) bool { return s.g.Class(o).Kind == hs.KindList }
	s.PutOff(func(h route.Hop) bool {
		mayBranch := isNode(h.Holder) || isList(h.Holder)
		isTop := s.g.Class(h.Holder).Origin == hs.OriginRuntime
		if isNode(h.Target) || mayBranch && isList(h.Target) || s.lives.Needed.Has(h.Target) && (isNode(h.Holder) || isTop) {
			return s.putOff(h)
		}
		s.inFramework = append(s.inFramework, h)
		return true
	})
	s.From(slices.DeleteFunc(slices.Clone(roots), func(h route.Hop) bool { return !s.lives.Needed.Has(h.Target) }))
	s.PutOff(s.putOff)
}

// searchLastResorts takes the hops that are still put off, and notes what only they lead to.
func (s *stages) searchLastResorts() {
	// The runtime's tables keep constants, which no leak should be charged for. Their
	// own holds are nothing that anyone could undo.
	held := len(s.toLeaking)
	s.FromTables()
	ofTables := slices.Clone(s.toLeaking[held:])
	s.toLeaking = s.toLeaking[:held]

	needed := s.Reached()
	s.PutOff(s.putOffLeaking)
	s.From(s.toSuspected)
	wanted := s.Reached()
	s.PutOff(nil)
	s.From(s.toLeaking)

	s.retainedBySuspected = wanted.Minus(needed)
	s.retainedByLeaks = s.Reached().Minus(wanted)
	s.leakingRefs = s.toLeaking
	s.suspectedRefs = s.toSuspected
	s.From(ofTables)
}

func (s *stages) putOff(h route.Hop) bool {
	switch {
	case s.putOffLeaks(h):
	case s.isBookkeeping(h):
		s.bookkeeping = append(s.bookkeeping, h)
	case s.timersLast && s.upkeep.ShortTimers.Has(h.Target):
		s.toTimers = append(s.toTimers, h)
	case s.ownFirst && (s.lives.Needed.Has(h.Target) || s.isWithinFramework(h)):
		s.inFramework = append(s.inFramework, h)
	default:
		return false
	}
	return true
}

func (s *stages) putOffLeaks(h route.Hop) bool {
	if s.suspected.Has(h.Target) && !s.leaking.Has(h.Target) {
		s.toSuspected = append(s.toSuspected, h)
		return true
	}
	return s.putOffLeaking(h)
}

func (s *stages) putOffLeaking(h route.Hop) bool {
	if !s.leaking.Has(h.Target) {
		return false
	}
	s.toLeaking = append(s.toLeaking, h)
	return true
}

func (l *layout) isWithinFramework(h route.Hop) bool {
	return l.authors.OfObject(h.Holder) == author.Framework && l.authors.OfObject(h.Target) == author.Framework
}

func (l *layout) isBookkeeping(h route.Hop) bool {
	return l.setsAside && !h.IsFromKey() && l.rules.SetAside(h.Holder, int(h.Slot)) != nil
}

// byAuthor sorts roots that are not the SDK's.
func (l *layout) byAuthor(roots []route.Hop) (sorted [author.Own + 1][]route.Hop) {
	for _, h := range roots {
		by := l.authorOfRoot(h)
		sorted[by] = append(sorted[by], h)
	}
	return sorted
}

// runningCode is the slots of a stack without names that hold a function. Its variables do have
// names, which a slot with the same object would hide.
func (l *layout) runningCode(locals []route.Hop) []route.Hop {
	return slices.DeleteFunc(slices.Clone(locals), func(h route.Hop) bool {
		_, isCode := l.known.Code(h.Target)
		return !isCode || l.g.Runtime().Link(hs.Root, h.Holder, int(h.Slot)).Name != ""
	})
}

// authorOfRoot is for a root that is known not to be the SDK's.
func (l *layout) authorOfRoot(h route.Hop) author.Author {
	library := l.known.RootLibrary(h.Holder, int(h.Slot))
	if library == "" {
		return author.Own
	}
	return max(l.authors.OfLibrary(library), author.Framework)
}

// sortAnchors puts them in an order that does not depend on where they lie in memory,
// so that what several share goes to the same class in every snapshot.
func (l *layout) sortAnchors(anchors hs.Set) (own, others []hs.ObjectID) {
	sorted := slices.SortedStableFunc(anchors.All(), func(a, b hs.ObjectID) int {
		return cmp.Or(cmp.Compare(l.authors.OfObject(b), l.authors.OfObject(a)), strings.Compare(l.g.Class(a).Name, l.g.Class(b).Name))
	})
	end := slices.IndexFunc(sorted, func(o hs.ObjectID) bool { return l.authors.OfObject(o) < author.Dependency })
	if end < 0 {
		return sorted, nil
	}
	return sorted[:end], sorted[end:]
}
