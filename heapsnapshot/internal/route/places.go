package route

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// PlaceID numbers the places of one Places. A place's parent has a lower number.
type PlaceID int32

// The places that all others lie below.
const (
	RootPlace PlaceID = iota
	// RuntimePlace is left to the caller, for all that only the runtime holds. There are
	// very many paths to such objects, and they change whenever a function is compiled.
	RuntimePlace
	RootlessPlace
)

const noPlace PlaceID = -1

// Place is an exact route as several snapshots share it.
type Place struct {
	Parent PlaceID
	// Routes is of the last snapshot that has the place, and Example is an object there.
	Routes  *Placed
	Example hs.ObjectID
	// CallersDiffer says that the place is a local whose function was called from several others.
	CallersDiffer bool

	scope string
}

// Places gives the exact routes of several snapshots common numbers.
type Places struct {
	// All is by PlaceID.
	All     []Place
	ids     map[placeKey]PlaceID
	sameRun bool
}

type placeKey struct {
	parent          PlaceID
	identity, class string
}

// NewPlaces starts an empty Places. sameRun says that all snapshots are of one run.
func NewPlaces(sameRun bool) *Places {
	return &Places{All: make([]Place, RootlessPlace+1), ids: map[placeKey]PlaceID{}, sameRun: sameRun}
}

// Placed is the routes of one snapshot in a Places.
type Placed struct {
	*Exact
	places *Places
	// byRoute has the place of each route up to the highest that was looked up.
	byRoute []PlaceID
	// same has, by route, the place with the same steps that was there before AddEarlier, or noPlace.
	same []PlaceID
	// These are set by AddEarlier. isTaken is the later snapshot's places that this one has by the same route.
	later   *Placed
	movedTo func(hs.ObjectID) hs.ObjectID
	isTaken map[PlaceID]bool
}

// Add takes in one more snapshot. Its places are made as they are looked up.
func (p *Places) Add(routes *Exact) *Placed {
	return &Placed{Exact: routes, places: p, byRoute: []PlaceID{Root: RootPlace, Rootless: RootlessPlace}}
}

// AddEarlier takes in a snapshot from before one whose routes all have their places. The shortest path to a holder changes
// with every passing timer or variable. So the objects of a route that the later snapshot lacks lie where that has
// the route's example, if this one has nothing there. movedTo finds the example there, and gives None for one that is gone or cannot tell.
// It makes no place yet, so several snapshots can be added at the same time.
func (p *Places) AddEarlier(routes *Exact, later *Placed, movedTo func(hs.ObjectID) hs.ObjectID) *Placed {
	earlier := p.Add(routes)
	earlier.later = later
	earlier.movedTo = movedTo
	earlier.isTaken = map[PlaceID]bool{}
	same := slices.Repeat([]PlaceID{noPlace}, len(routes.routes))
	same[Root], same[Rootless] = RootPlace, RootlessPlace
	for id := Rootless + 1; int(id) < len(routes.routes); id++ {
		place := same[routes.routes[id].Parent]
		isKnown := place != noPlace
		if isKnown && !routes.routes[id].Part {
			place, isKnown = p.ids[earlier.keyOf(id, place)]
		}
		if isKnown {
			same[id] = place
			earlier.isTaken[place] = true
		}
	}
	earlier.same = same
	return earlier
}

// PlaceOf is where o lies. A part lies where its whole does.
func (s *Placed) PlaceOf(o hs.ObjectID) (id PlaceID, isPart bool) {
	route := s.Of(o)
	for len(s.byRoute) <= int(route) {
		s.byRoute = append(s.byRoute, s.findPlace(ID(len(s.byRoute))))
	}
	return s.byRoute[route], s.routes[route].Part
}

func (s *Placed) keyOf(id ID, parent PlaceID) placeKey {
	key := placeKey{parent: parent, identity: s.Identity(id, s.places.sameRun)}
	// A string's class only tells whether it has a wide character.
	if class := s.graph.Class(s.routes[id].Example); class.Kind != hs.KindString {
		key.class = class.Name
	}
	return key
}

// findPlace finds or makes the place of a route whose parent has one already.
func (s *Placed) findPlace(id ID) PlaceID {
	route, places := &s.routes[id], s.places
	if route.Part {
		return s.byRoute[route.Parent]
	}
	key := placeKey{parent: s.byRoute[route.Parent]}
	var found PlaceID
	isKnown := int(id) < len(s.same) && s.same[id] != noPlace && s.same[route.Parent] == key.parent
	if isKnown {
		found = s.same[id]
	} else {
		key = s.keyOf(id, key.parent)
		found, isKnown = places.ids[key]
	}
	if s.later != nil && places.All[found].Routes != s.later {
		if moved := s.movedTo(route.Example); moved != hs.None {
			if same, isPart := s.later.PlaceOf(moved); !isPart && !s.isTaken[same] {
				return same
			}
		}
	}
	if !isKnown {
		found = PlaceID(len(places.All))
		places.ids[key] = found
		places.All = append(places.All, Place{Parent: key.parent, scope: route.key.scope})
	}
	place := &places.All[found]
	place.CallersDiffer = place.CallersDiffer || place.scope != route.key.scope
	if place.Routes == nil || place.Routes != s && place.Routes != s.later {
		place.Routes = s
		place.Example = route.Example
	}
	return found
}
