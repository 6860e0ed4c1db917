// Package compare tells what changed between snapshots, and what keeps growing.
package compare

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// placeID numbers places. A place's parent has a lower number.
type placeID int32

// The places that all others lie below.
const (
	rootPlace placeID = iota
	// runtimePlace is all that only the runtime holds. It is one place because
	// there are very many paths to such objects, which change whenever a function is compiled.
	runtimePlace
	garbagePlace
)

// place is a route as several snapshots share it.
type place struct {
	parent placeID
	// snapshot and route are where it was last seen, for putting it into words.
	snapshot *snapshot
	route    paths.RouteID
}

type placeKey struct {
	parent   placeID
	identity string
}

// placeTable gives the routes of several snapshots common numbers.
type placeTable struct {
	places []place
	ids    map[placeKey]placeID
}

func newPlaceTable() *placeTable {
	return &placeTable{places: make([]place, garbagePlace+1), ids: map[placeKey]placeID{}}
}

// snapshot is one snapshot whose routes are in a placeTable. Close it when done.
type snapshot struct {
	*paths.Routes
	table         *placeTable
	live, program hs.Set
	// places has the place of each route that has been looked up so far.
	places []placeID
}

func (a *placeTable) addSnapshot(ctx context.Context, r paths.Reader) (*snapshot, error) {
	live, err := reach.Live(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	program, err := reach.Program(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	forest, err := paths.Preferred(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	return &snapshot{Routes: paths.NewRoutes(r, forest), table: a, live: live, program: program}, nil
}

// placeFor finds or makes the place with a key.
func (a *placeTable) placeFor(key placeKey) placeID {
	id, found := a.ids[key]
	if !found {
		id = placeID(len(a.places))
		a.ids[key] = id
		a.places = append(a.places, place{parent: key.parent})
	}
	return id
}

// placeOf is where o lies. A part lies where its owner does.
func (s *snapshot) placeOf(o hs.ObjectID) (id placeID, isPart bool) {
	if !s.program.Has(o) && s.live.Has(o) {
		return runtimePlace, false
	}
	route := s.Of(o)
	return s.placeOfRoute(route), s.Route(route).Part
}

func (s *snapshot) placeOfRoute(route paths.RouteID) placeID {
	for len(s.places) <= int(route) {
		next := paths.RouteID(len(s.places))
		s.places = append(s.places, s.findPlace(next))
	}
	return s.places[route]
}

// findPlace finds the place of a route whose parent has one already.
func (s *snapshot) findPlace(id paths.RouteID) placeID {
	route := s.Route(id)
	switch {
	case id < paths.GarbageRoute:
		return rootPlace
	case id == paths.GarbageRoute:
		return garbagePlace
	case route.Part:
		return s.places[route.Parent]
	}
	found := s.table.placeFor(placeKey{s.places[route.Parent], s.Identity(id)})
	if at := &s.table.places[found]; at.snapshot != s {
		at.snapshot = s
		at.route = id
	}
	return found
}

// tally is totals by place.
type tally = holder.Totals[placeID]

// tally totals a set. Parts add their bytes to their owners, and objects without
// any, such as small integers, do not count.
func (s *snapshot) tally(ctx context.Context, set hs.Set) (tally, error) {
	var totals tally
	cancel := parallel.NewCancelCheck(ctx)
	for o := range set.All() {
		if cancel.Requested() {
			return nil, cancel.Err()
		}
		total := hs.Total{Count: 1, Bytes: s.Graph.Bytes(o)}
		if total.Bytes == 0 {
			continue
		}
		id, isPart := s.placeOf(o)
		if isPart {
			total.Count = 0
		}
		totals.Add(id, total)
	}
	return totals, nil
}

// cumulative adds to each place all that lies below it.
func (a *placeTable) cumulative(t tally) tally {
	sums := make(tally, len(a.places))
	copy(sums, t)
	for id := len(sums) - 1; id > int(garbagePlace); id-- {
		sums.Add(a.places[id].parent, sums[id])
	}
	return sums
}

func (p *place) example() hs.ObjectID { return p.snapshot.Route(p.route).Example }

func (p *place) class() *hs.Class { return p.snapshot.Graph.Class(p.example()) }

func (p *place) kind() hs.LinkKind { return p.snapshot.Route(p.route).Kind() }

func (p *place) identity() string { return p.snapshot.Identity(p.route) }

func (p *place) path() string {
	return p.snapshot.Forest().PathTo(p.snapshot.Reader, p.example(), true).String()
}
