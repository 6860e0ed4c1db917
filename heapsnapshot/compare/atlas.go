// Package compare tells what changed between snapshots, and what keeps growing.
package compare

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// placeID numbers places. A place's parent has a lower number.
type placeID int32

// The places that all others lie below.
const (
	rootPlace placeID = iota
	// runtimePlace is all that only the runtime holds. Its paths are legion, and
	// shift with every function that gets compiled.
	runtimePlace
	garbagePlace
)

// place is a route as several snapshots share it.
type place struct {
	parent placeID
	// survey and route are where it was last seen, for putting it into words.
	survey *survey
	route  paths.RouteID
}

type placeKey struct {
	parent   placeID
	identity string
}

// atlas gives the routes of several snapshots common numbers.
type atlas struct {
	places []place
	ids    map[placeKey]placeID
}

func newAtlas() *atlas {
	return &atlas{places: make([]place, garbagePlace+1), ids: map[placeKey]placeID{}}
}

// survey is one snapshot on an atlas. Close it when done.
type survey struct {
	*paths.Routes
	atlas         *atlas
	live, program hs.Set
	// places is by route. rootPlace stands for unknown.
	places []placeID
}

func (a *atlas) survey(ctx context.Context, r paths.Reader) (s *survey, err error) {
	s = &survey{atlas: a}
	if s.live, err = reach.Live(ctx, r.Graph); err != nil {
		return nil, err
	}
	if s.program, err = reach.Program(ctx, r.Graph); err != nil {
		return nil, err
	}
	forest, err := paths.Preferred(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	s.Routes = paths.NewRoutes(r, forest)
	return s, nil
}

// placeOf is where o lies. A part lies where its owner does.
func (s *survey) placeOf(o hs.ObjectID) (id placeID, isPart bool) {
	if !s.program.Has(o) && s.live.Has(o) {
		return runtimePlace, false
	}
	route := s.Of(o)
	return s.placeOfRoute(route), s.Route(route).Part
}

func (s *survey) placeOfRoute(route paths.RouteID) placeID {
	for len(s.places) <= int(route) {
		s.learn(paths.RouteID(len(s.places)))
	}
	return s.places[route]
}

// learn places the next route, whose parent is placed already.
func (s *survey) learn(route paths.RouteID) {
	id, known := rootPlace, s.Route(route)
	switch {
	case route == paths.GarbageRoute:
		id = garbagePlace
	case known.Part:
		id = s.places[known.Parent]
	case route > paths.GarbageRoute:
		key := placeKey{s.places[known.Parent], s.Identity(route)}
		if id = s.atlas.ids[key]; id == rootPlace {
			id = placeID(len(s.atlas.places))
			s.atlas.ids[key], s.atlas.places = id, append(s.atlas.places, place{parent: key.parent})
		}
		if at := &s.atlas.places[id]; at.survey != s {
			at.survey, at.route = s, route
		}
	}
	s.places = append(s.places, id)
}

// tally is totals by place. It may be shorter than the atlas.
type tally []hs.Total

func (t tally) at(id placeID) hs.Total {
	if int(id) < len(t) {
		return t[id]
	}
	return hs.Total{}
}

func (t *tally) add(id placeID, total hs.Total) {
	for int(id) >= len(*t) {
		*t = append(*t, hs.Total{})
	}
	(*t)[id] = (*t)[id].Plus(total)
}

// tally totals a set. Parts add their bytes to their owners, and objects without
// any, such as small integers, do not count.
func (s *survey) tally(ctx context.Context, set hs.Set) (t tally, err error) {
	cancel := parallel.NewCancelCheck(ctx)
	for o := range set.All() {
		if cancel.Requested() {
			return nil, cancel.Err()
		}
		if bytes := s.Graph.Bytes(o); bytes > 0 {
			if id, isPart := s.placeOf(o); isPart {
				t.add(id, hs.Total{Bytes: bytes})
			} else {
				t.add(id, hs.Total{Count: 1, Bytes: bytes})
			}
		}
	}
	return t, nil
}

// cumulative adds to each place all that lies below it.
func (a *atlas) cumulative(t tally) tally {
	sums := make(tally, len(a.places))
	copy(sums, t)
	for id := len(sums) - 1; id > int(garbagePlace); id-- {
		sums.add(a.places[id].parent, sums[id])
	}
	return sums
}

func (p *place) example() hs.ObjectID { return p.survey.Route(p.route).Example }

func (p *place) class() *hs.Class { return p.survey.Graph.Class(p.example()) }

func (p *place) kind() hs.LinkKind { return p.survey.Route(p.route).Kind() }

func (p *place) identity() string { return p.survey.Identity(p.route) }

func (p *place) path() string {
	return p.survey.Forest().PathTo(p.survey.Reader, p.example(), true).String()
}
