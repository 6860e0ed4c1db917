package growth

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// placeID numbers the routes that several snapshots share.
type placeID = route.PlaceID

// firstPlace is the first that stands for objects.
const firstPlace = route.RootlessPlace + 1

// isNeeded reports whether the objects of a place are known to be in use, as those of the widget
// tree are. A tracer starts its paths at them, so they lie below no root.
func isNeeded(place *route.Place) bool { return place.Parent == route.RootlessPlace }

// tally is totals by place.
type tally = route.Totals[placeID]

// Series is what several snapshots have at each place.
type Series struct {
	// minBytes replaces the usual thresholds if minIsFirm.
	minBytes  int64
	minIsFirm bool

	ctx       context.Context
	snapshots []*snapshot
	last      *snapshot
	places    *route.Places
	cancel    *parallel.CancelCheck
	// heads is, by place, the head of its family.
	heads []int
	// holders is those of the last snapshot.
	holders *Holders

	sameRun bool
	// added is the objects of the last snapshot that the first lacks, and survivors
	// those of them that the second has.
	added, survivors hs.Set
	// survived is the survivors that no mistake explains.
	survived *figures
	// hasApp says that the program's classes or functions lie at or below a place.
	hasApp []bool
}

// snapshot is one of a series.
type snapshot struct {
	*leaktrace.Tracer
	*figures
	graph   *hs.Graph
	placed  *route.Placed
	program hs.Set
	unowned []*leaktrace.Unowned
	// mistakes is by long digest.
	mistakes map[string]hs.Total
	// pairing is that with the last snapshot.
	pairing *match.Pairing

	// explained is the objects that mistakes account for, and leading those on the paths to mistakes.
	explained, leading hs.Set
	// lengths has, in Count, the characters, elements and entries at a place, and in Bytes
	// the storage there whose entries the file does not list.
	lengths tally
}

// figures is what some objects amount to at each place.
type figures struct {
	// counts has each family's objects at its head. below also has all that hangs from
	// them, and estimated the memory outside the snapshot that those keep.
	counts, below, estimated tally
}

// NewSeries looks at two or more snapshots, in the order in which they were taken. If minIsFirm,
// minBytes is the least of any leak. Close the Series when done.
func NewSeries(ctx context.Context, readers []paths.Reader, minBytes int64, minIsFirm bool) (*Series, error) {
	s := &Series{minBytes: minBytes, minIsFirm: minIsFirm, ctx: ctx, cancel: parallel.NewCancelCheck(ctx)}
	for _, r := range readers {
		if err := match.Comparable(r.Graph, readers[len(readers)-1].Graph); err != nil {
			return nil, err
		}
		s.snapshots = append(s.snapshots, &snapshot{graph: r.Graph})
	}
	s.last = s.snapshots[len(readers)-1]

	// Matching and the tracing of each snapshot need nothing of each other. They run
	// side by side if the memory is there for two pairings, and two forests of each.
	var work errgroup.Group
	// With a few more tasks than cores, the last does not end up running alone.
	work.SetLimit(runtime.GOMAXPROCS(0) + 3)
	const pairingBytes, forestsBytes = 16, 24 // for each object
	if s.last.graph.CheckMemory(2*pairingBytes+forestsBytes*int64(len(readers)), 0) != nil {
		work.SetLimit(1)
	}
	// The first goes first, since the last may have just been loaded, and is then still being marked.
	work.Go(func() error { return s.snapshots[0].trace(ctx, readers[0]) })
	work.Go(func() error { return s.snapshots[0].pairWith(ctx, s.last) })
	work.Go(func() (err error) {
		if err := s.last.trace(ctx, readers[len(readers)-1]); err != nil {
			return err
		}
		s.holders, err = NewHolders(ctx, s.last.Tracer)
		return err
	})
	for i := 1; i < len(readers)-1; i++ {
		work.Go(func() error { return s.snapshots[i].trace(ctx, readers[i]) })
	}
	for i := 1; i < len(readers); i++ {
		work.Go(func() error { return s.snapshots[i].pairWith(ctx, s.last) })
	}
	if err := work.Wait(); err != nil {
		s.Close()
		return nil, err
	}
	s.findSurvivors()
	s.placeObjects()
	s.explain()
	for _, at := range s.snapshots {
		at.figures = s.count(at, at.program)
		at.measure(ctx)
	}
	s.survived = s.count(s.last, s.survivors.Intersect(s.last.program))
	s.findApp()
	return s, ctx.Err()
}

// Last is the holders and the tracer of the last snapshot.
func (s *Series) Last() *Holders { return s.holders }

// Tracers has that of each snapshot.
func (s *Series) Tracers() (tracers []*leaktrace.Tracer) {
	for _, at := range s.snapshots {
		tracers = append(tracers, at.Tracer)
	}
	return tracers
}

// IsOneRun is false if the snapshots are of different runs, so that only growth can be found.
func (s *Series) IsOneRun() bool { return s.sameRun }

// Below yields some objects of the last snapshot and all that hangs from them, each once.
func (s *Series) Below(objects []hs.ObjectID) iter.Seq[hs.ObjectID] {
	return func(yield func(hs.ObjectID) bool) {
		seen := s.last.graph.NewSet()
		isWanted := true
		for _, o := range objects {
			s.walkBelow(s.last, o, func(below hs.ObjectID) {
				isWanted = isWanted && (seen.Has(below) || yield(below))
				seen.Add(below)
			})
		}
	}
}

// Close frees the Series' memory early.
func (s *Series) Close() {
	for _, at := range s.snapshots {
		if at.Tracer != nil {
			at.Close()
		}
	}
}

func (at *snapshot) pairWith(ctx context.Context, last *snapshot) (err error) {
	at.pairing, err = match.Pair(ctx, at.graph, last.graph, false)
	return err
}

// findSurvivors finds the objects of the last snapshot that came between the first and the second.
func (s *Series) findSurvivors() {
	first := s.snapshots[0]
	second := s.snapshots[1]
	s.sameRun = first.pairing.SameRun && second.pairing.SameRun
	s.added = s.last.graph.NewSet()
	s.survivors = s.last.graph.NewSet()
	if s.sameRun {
		s.added = first.pairing.Added
		s.survivors = s.added.Intersect(second.pairing.Kept)
	}
}

func (at *snapshot) trace(ctx context.Context, r paths.Reader) (err error) {
	if at.Tracer, err = leaktrace.New(ctx, r); err != nil {
		return err
	}
	if at.program, err = reach.Program(ctx, at.graph); err != nil {
		return err
	}
	if at.unowned, err = at.Estimate(ctx); err != nil {
		return err
	}
	at.program = at.program.Minus(at.RetainedByLeaks()).Minus(at.Upkeep())
	at.mistakes = map[string]hs.Total{}
	for _, m := range at.Mistakes {
		at.mistakes[m.Long] = at.mistakes[m.Long].Plus(hs.Total{Count: int64(len(m.Objects)), Bytes: m.Bytes})
	}
	return findRoutes(ctx, at.Routes.Routes, at.program)
}

// placeObjects gives every route its place, and finds the families.
func (s *Series) placeObjects() {
	sameRun := s.sameRun
	for _, at := range s.snapshots {
		sameRun = sameRun && at.pairing.SameRun
	}
	s.places = route.NewPlaces(sameRun)
	s.last.placed = s.places.Add(s.last.Routes)
	s.last.placeRoutes()
	earlier := s.snapshots[:len(s.snapshots)-1]
	var adding sync.WaitGroup
	for _, at := range earlier {
		adding.Go(func() { at.placed = s.places.AddEarlier(at.Routes, s.last.placed, at.followInto(s.last)) })
	}
	adding.Wait()
	for _, at := range earlier {
		at.placeRoutes()
	}
	tree := make(nodeTree, len(s.places.All))
	for id := firstPlace; int(id) < len(tree); id++ {
		place := &s.places.All[id]
		routeID := place.Routes.Of(place.Example)
		r := place.Routes.Route(routeID)
		tree[id] = node{
			parent: int(place.Parent), class: s.classAt(id), kind: r.Kind(), repeats: r.Repeats,
			identity: func() string { return place.Routes.Identity(routeID, false) },
		}
		if place.Parent < firstPlace {
			tree[id].parent = noNode
		}
	}
	s.heads = tree.heads()
}

// placeRoutes looks up the last route, which gives all before it their places too.
func (at *snapshot) placeRoutes() {
	at.placed.PlaceOf(at.Routes.Route(route.ID(at.Routes.Len() - 1)).Example)
}

// followInto tells what an object is in the last snapshot, if it is counted there. It follows only one that is alone
// on its route, as a holder is. Where one of many has gone says nothing about the others.
func (at *snapshot) followInto(last *snapshot) func(hs.ObjectID) hs.ObjectID {
	alone := at.graph.NewSet()
	for id := route.Rootless + 1; int(id) < at.Routes.Len(); id++ {
		alone.Add(at.Routes.Route(id).Example)
	}
	for o := range at.program.Minus(alone).All() {
		if at.graph.Bytes(o) > 0 {
			alone.Remove(at.Routes.Route(at.Routes.Of(o)).Example)
		}
	}
	later := at.pairing.Follow(alone)
	return func(o hs.ObjectID) hs.ObjectID {
		if moved := later[o]; last.program.Has(moved) && last.graph.Bytes(moved) > 0 {
			return moved
		}
		return hs.None
	}
}

func (s *Series) classAt(id placeID) *hs.Class {
	place := &s.places.All[id]
	return place.Routes.Forest().Graph().Class(place.Example)
}

// headOf is the head of the place where o lies, which must have bytes.
func (s *Series) headOf(at *snapshot, o hs.ObjectID) placeID {
	id, _ := at.placed.PlaceOf(o)
	return placeID(s.heads[id])
}

// above is the place that id comes along with: its parent or, for the far end of
// a list, the near one.
func (s *Series) above(id placeID) placeID {
	parent := s.places.All[id].Parent
	if head := placeID(s.heads[id]); head != id && s.places.All[head].Parent == parent {
		return head
	}
	return parent
}

// count totals the objects of a set that no mistake explains. Parts add their bytes to
// their owners, and objects without any, such as small integers, do not count.
func (s *Series) count(at *snapshot, set hs.Set) *figures {
	var own, estimated tally
	for o := range set.Minus(at.explained).All() {
		total := hs.Total{Count: 1, Bytes: at.graph.Bytes(o)}
		if s.cancel.Requested() {
			break
		}
		if total.Bytes == 0 {
			continue
		}
		id, isPart := at.placed.PlaceOf(o)
		if isPart {
			total.Count = 0
		}
		// A registry's storage grows along with the mistake that it holds.
		if at.leading.Has(o) {
			total.Bytes = 0
		}
		own.Add(id, total)
	}
	for _, u := range at.unowned {
		for i, handle := range u.Handles {
			if set.Has(handle) && !at.explained.Has(handle) && at.graph.Bytes(handle) > 0 {
				id, _ := at.placed.PlaceOf(handle)
				estimated.Add(id, hs.Total{Bytes: u.Shares[i]})
			}
		}
	}
	return &figures{counts: s.gathered(own), below: s.cumulative(own), estimated: s.cumulative(estimated)}
}

// gathered moves the totals of each family to its head.
func (s *Series) gathered(t tally) (byHead tally) {
	for id, total := range t {
		byHead.Add(placeID(s.heads[id]), total)
	}
	return byHead
}

// cumulative adds to each place all that lies below it, and to the near end of a list the far one.
func (s *Series) cumulative(t tally) tally {
	if len(t) == 0 {
		return nil
	}
	sums := make(tally, len(s.places.All))
	copy(sums, t)
	for id := placeID(len(sums) - 1); id >= firstPlace; id-- {
		sums.Add(s.places.All[id].Parent, sums[id])
	}
	for id := firstPlace; int(id) < len(sums); id++ {
		if near := s.above(id); near != s.places.All[id].Parent {
			sums.Add(near, sums[id])
		}
	}
	return sums
}

func (s *Series) findApp() {
	s.hasApp = make([]bool, len(s.places.All))
	for id := placeID(len(s.hasApp) - 1); id >= firstPlace; id-- {
		place := &s.places.All[id]
		isCallback := place.Routes == s.last.placed && s.last.IsCallback(place.Example)
		if s.hasApp[id] || isCallback || s.classAt(id).Origin == hs.OriginApp {
			s.hasApp[id] = true
			s.hasApp[place.Parent] = true
		}
	}
}

// steps is, for each snapshot, the objects at a place and the bytes at and below it.
func (s *Series) steps(id placeID) []hs.Total {
	steps := make([]hs.Total, len(s.snapshots))
	for i, at := range s.snapshots {
		steps[i] = hs.Total{Count: at.counts.At(id).Count, Bytes: at.below.At(id).Bytes}
	}
	return steps
}

// least is the user's threshold, or else the usual one.
func (s *Series) least(usual int64) int64 {
	if s.minIsFirm {
		return max(s.minBytes, 1)
	}
	return usual
}
