package paths

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// RouteID numbers the routes of one Routes. A route's parent has a lower number.
type RouteID uint32

// The two routes that all others start from.
const (
	RootRoute RouteID = iota + 1
	GarbageRoute
)

// stepKey is what two steps must share to count as the same.
type stepKey struct {
	kind        hs.LinkKind
	class       hs.ClassID
	name, scope string
}

func keyOf(link hs.Link, class hs.ClassID) stepKey {
	return stepKey{kind: link.Kind, class: class, name: link.Name, scope: link.Scope}
}

func (k stepKey) isNamed() bool { return k.name != "" || k.scope != "" }

// Route is what is left of a path without its indices, keys and loops. All nodes
// of a list or a tree share one, however deep they lie.
type Route struct {
	Parent RouteID
	// Example is the first object that was found to have the route.
	Example hs.ObjectID
	// Part says that the route's objects are parts of those of its parent.
	Part bool
	// Repeats says that its last step was found to follow itself, as in a linked list.
	Repeats bool

	key stepKey
	// within is the last route above with a named step. It tells an element of
	// one list from an element of another.
	within RouteID
	// digest is a hash of key, once it is needed.
	digest uint64
	// next caches the first few steps from here, which is quicker than a map.
	next []transition
}

// Kind is that of the route's last step.
func (r *Route) Kind() hs.LinkKind { return r.key.kind }

type transition struct {
	key stepKey
	to  RouteID
}

type departure struct {
	from RouteID
	key  stepKey
}

// Routes sorts objects by route. It works on demand and remembers what it has
// done, so that any number of objects take one visit of their ancestors in all.
// It is not safe for concurrent use.
type Routes struct {
	Reader
	forest *Forest
	routes []Route
	others map[departure]RouteID
	// classes is what each class counts as: one emoji must not make a string another thing.
	classes []hs.ClassID
	// route is by object.
	route []RouteID
	// owners has a few of the parts that lie far below their owner, as shortcuts.
	owners  map[hs.ObjectID]hs.ObjectID
	pending []hs.ObjectID
}

// NewRoutes starts an empty Routes. Close frees its memory early.
func NewRoutes(r Reader, f *Forest) *Routes {
	n := f.g.Len() + 1
	routes := &Routes{
		Reader: r, forest: f, routes: []Route{{}, {Example: hs.Root}, {}}, others: map[departure]RouteID{},
		route: bulk.Make[RouteID](n), owners: map[hs.ObjectID]hs.ObjectID{},
	}
	routes.route[hs.Root] = RootRoute
	text := slices.IndexFunc(f.g.Classes(), func(c hs.Class) bool { return c.Kind == hs.KindString })
	for id, class := range f.g.Classes() {
		if class.Kind == hs.KindString && !r.Raw {
			id = text
		}
		routes.classes = append(routes.classes, hs.ClassID(id))
	}
	return routes
}

// Close ends the use of the Routes.
func (s *Routes) Close() { bulk.Release(s.route) }

// Forest is where the paths come from.
func (s *Routes) Forest() *Forest { return s.forest }

// Len is one more than the highest RouteID so far.
func (s *Routes) Len() int { return len(s.routes) }

// Route looks up a route.
func (s *Routes) Route(id RouteID) *Route { return &s.routes[id] }

// Of is the route of o.
func (s *Routes) Of(o hs.ObjectID) RouteID {
	for at := o; at != hs.None && s.route[at] == 0; at = s.forest.parent[at] {
		s.pending = append(s.pending, at)
	}
	for i := len(s.pending) - 1; i >= 0; i-- {
		at := s.pending[i]
		h, class := s.forest.hopTo(at), s.classes[s.Graph.ClassID(at)]
		if h.holder == hs.None {
			s.route[at] = s.advance(GarbageRoute, stepKey{class: class}, at)
			continue
		}
		owner := s.knownOwner(h.holder)
		link := s.forest.linkOf(s.Reader, owner, h)
		s.route[at] = s.advance(s.route[owner], keyOf(link, class), at)
	}
	s.pending = s.pending[:0]
	return s.route[o]
}

// Owner is the object that o is a part of on its path, or o itself.
func (s *Routes) Owner(o hs.ObjectID) hs.ObjectID {
	s.Of(o)
	return s.knownOwner(o)
}

func (s *Routes) knownOwner(o hs.ObjectID) hs.ObjectID {
	const farBelow = 8
	owner, steps := o, 0
	for ; s.routes[s.route[owner]].Part; steps++ {
		owner = cmp.Or(s.owners[owner], s.forest.parent[owner])
	}
	if steps > farBelow {
		s.owners[o] = owner
	}
	return owner
}

// Above is the visible object before o on its path, or None.
func (s *Routes) Above(o hs.ObjectID) hs.ObjectID {
	if parent := s.forest.parent[o]; parent != hs.None {
		return s.Owner(parent)
	}
	return hs.None
}

// Label spells the last step of o's path.
func (s *Routes) Label(o hs.ObjectID, general bool) string {
	above := s.Above(o)
	if above == hs.None {
		return s.forest.PathTo(s.Reader, o, general).String()
	}
	return s.Reader.Label(above, s.LinkTo(o), general)
}

// LinkTo is the last link of o's path. o must have a parent.
func (s *Routes) LinkTo(o hs.ObjectID) hs.Link {
	return s.forest.linkOf(s.Reader, s.Above(o), s.forest.hopTo(o))
}

// Identity spells the last step of a route in a way that is the same in every
// run of a program.
func (s *Routes) Identity(id RouteID) string {
	key := s.routes[id].key
	class := &s.Graph.Classes()[key.class]
	if key.kind == hs.LinkLocal {
		key.scope = "" // who called does not make it another variable
	}
	name := class.Name
	if class.Kind == hs.KindString {
		name = "String"
	}
	return key.kind.String() + " " + key.scope + "." + key.name + " " + name
}

// Signature is a short digest of the identities of all steps of a route.
func (s *Routes) Signature(id RouteID) string {
	digest := fnv.New32a()
	for ; id > GarbageRoute; id = s.routes[id].Parent {
		_, _ = digest.Write([]byte(s.Identity(id) + "\n"))
	}
	return fmt.Sprintf("%08x", digest.Sum32()+uint32(id))
}

const (
	cachedSteps = 8
	// loopReach is how many steps back a loop is looked for.
	loopReach = 64
)

func (s *Routes) advance(from RouteID, key stepKey, example hs.ObjectID) RouteID {
	cached := s.routes[from].next
	for i := range cached {
		if cached[i].key.class == key.class && cached[i].key == key {
			return cached[i].to
		}
	}
	if len(cached) < cachedSteps {
		to := s.branch(from, key, example)
		s.routes[from].next = append(s.routes[from].next, transition{key, to})
		return to
	}
	to, known := s.others[departure{from, key}]
	if !known {
		to = s.branch(from, key, example)
		s.others[departure{from, key}] = to
	}
	return to
}

// branch goes back to where the route took the same step before, or else makes a new one.
func (s *Routes) branch(from RouteID, key stepKey, example hs.ObjectID) RouteID {
	within := s.routes[from].within
	for id, tries := from, loopReach; id > GarbageRoute && tries > 0; id, tries = s.routes[id].Parent, tries-1 {
		if earlier := &s.routes[id]; earlier.key == key && (key.isNamed() || s.routes[earlier.within].key == s.routes[within].key) {
			earlier.Repeats = earlier.Repeats || id == from
			return id
		}
	}
	id := RouteID(len(s.routes))
	if key.isNamed() {
		within = id
	}
	s.routes = append(s.routes, Route{Parent: from, Example: example, Part: key.kind == hs.LinkPart, key: key, within: within})
	return id
}
