package route

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// ID numbers the routes of one Routes. A route's parent has a lower number.
type ID uint32

// The two routes that all others start from.
const (
	Root ID = iota + 1
	// Rootless is above the paths that start at no root: at the top of some garbage, or at
	// an object that a Search has reserved.
	Rootless
)

// Key is what two steps must share to count as the same.
type Key struct {
	name, scope string
	// class is that of the step's target: a ClassID or, in an Exact, a TitleID.
	class uint32
	kind  hs.LinkKind

	// The rest is set only in an Exact. owner is the title of the step's holder.
	idle, unmarked bool
	owner, thread  uint32
}

func (k Key) isNamed() bool { return k.name != "" || k.scope != "" }

// plainKey is the key of a link to an object of a class.
func plainKey(link hs.Link, class hs.ClassID) Key {
	return Key{kind: link.Kind, class: uint32(class), name: link.Name, scope: link.Scope}
}

// Route is what is left of a path without its indices, keys and loops. All nodes
// of a list or a tree share one, however deep they lie.
type Route struct {
	Parent ID
	// Example is the first object that was found to have the route.
	Example hs.ObjectID
	// Part says that the route's objects are parts of those of its parent.
	Part bool
	// Repeats says that its last step was found to follow itself, as in a linked list.
	Repeats bool

	// endsLoop says that some path comes back to the route.
	endsLoop bool
	// within is the last route above with a named step. It tells an element of
	// one list from an element of another.
	within ID
	key    Key
	// digest is a hash of key, once it is needed.
	digest uint64
	// next caches the first few steps from here, which is quicker than a map.
	next []transition
}

// KeyOfRoute is the key of a route's last step.
func (s *Routes) KeyOfRoute(id ID) Key { return s.routes[id].key }

// Kind is that of the route's last step.
func (r *Route) Kind() hs.LinkKind { return r.key.kind }

// transition has only the class of its key. The whole of that is the key of the route that it leads to.
type transition struct {
	class uint32
	to    ID
}

type departure struct {
	from ID
	key  Key
}

// Routes sorts objects by route. It works on demand and remembers what it has
// done, so that any number of objects take one visit of their ancestors in all.
// It is not safe for concurrent use.
type Routes struct {
	graph  *hs.Graph
	reader LinkReader
	// keyReader reads the links that tell routes apart. It is reader, unless KeyBy was called.
	keyReader LinkReader
	raw       bool
	// ownership is set by StartAtStatics.
	ownership hs.Ownership
	forest    *Forest
	routes    []Route
	others    map[departure]ID
	// classes is what each class counts as. All strings count as one class, because
	// theirs only tells whether they have a wide character.
	classes []hs.ClassID
	// exact, if set, makes the keys instead.
	exact *exactKeys
	// route is by object.
	route      bulk.Sparse[ID]
	plainSteps plainSteps
	// owners remembers Owner for the parts that lie far below theirs.
	owners  map[hs.ObjectID]hs.ObjectID
	pending []hs.ObjectID
}

// New starts an empty Routes. Close frees its memory early. raw says that r shows
// classes as the file has them.
//
// The signatures that users have stored rest on these routes over the Preferred
// forest. Their keys, their folding of loops, Identity and Signature must never change.
func New(f *Forest, r LinkReader, raw bool) *Routes {
	routes := newRoutes(f, r)
	routes.raw = raw
	g := f.Graph()
	text := slices.IndexFunc(g.Classes(), func(c hs.Class) bool { return c.Kind == hs.KindString })
	for id, class := range g.Classes() {
		if class.Kind == hs.KindString && !raw {
			id = text
		}
		routes.classes = append(routes.classes, hs.ClassID(id))
	}
	return routes
}

func newRoutes(f *Forest, r LinkReader) *Routes {
	routes := &Routes{
		graph: f.Graph(), reader: r, keyReader: r, forest: f,
		routes:     []Route{Root: {Example: hs.Root}, Rootless: {}},
		others:     map[departure]ID{},
		route:      bulk.NewSparse[ID](f.Graph().Len() + 1),
		plainSteps: newPlainSteps(f.Graph()),
		owners:     map[hs.ObjectID]hs.ObjectID{},
	}
	routes.route.Set(uint32(hs.Root), Root)
	return routes
}

// KeyBy has steps told apart as another reader reads them, which must be before the first use.
// With one that leaves nothing out, routes and their signatures are the same under redaction.
func (s *Routes) KeyBy(r LinkReader) { s.keyReader = r }

// StartAtStatics has a route start anew at the window and at each variable of a script, which must be before
// the first use. The way there changes with every listener, and a loop through it would fold all the
// program into that listener's route.
func (s *Routes) StartAtStatics() { s.ownership = s.graph.Capabilities().Ownership }

// linkOf reads a hop that starts at owner or at one of its parts.
func (s *Routes) linkOf(r LinkReader, owner hs.ObjectID, h Hop) hs.Link {
	link := s.forest.Link(r, owner, h)
	if s.ownership != nil {
		if static, found := s.ownership.AsStatic(h.Holder, h.Target, link); found {
			return static
		}
	}
	return link
}

// Close ends the use of the Routes.
func (s *Routes) Close() { s.route.Clear() }

// Forest is where the paths come from.
func (s *Routes) Forest() *Forest { return s.forest }

// Len is one more than the highest ID so far.
func (s *Routes) Len() int { return len(s.routes) }

// Route looks up a route.
func (s *Routes) Route(id ID) *Route { return &s.routes[id] }

// Of is the route of o.
func (s *Routes) Of(o hs.ObjectID) ID {
	if id := s.known(o); id != 0 {
		return id
	}
	for at := o; at != hs.None && s.known(at) == 0; at = s.forest.Parent(at) {
		s.pending = append(s.pending, at)
	}
	for i := len(s.pending) - 1; i >= 0; i-- {
		at := s.pending[i]
		s.route.Set(uint32(at), s.follow(s.forest.HopTo(at), at))
	}
	s.pending = s.pending[:0]
	return s.known(o)
}

// Prefetch is Graph.Prefetch for what Of needs of the objects above some.
func (s *Routes) Prefetch(objects []hs.ObjectID) {
	var sum uint32
	for _, o := range objects {
		parent := s.forest.Parent(o)
		sum += uint32(s.known(parent)) + uint32(s.graph.ClassID(parent))
	}
	bulk.Consume(sum)
}

// known is the route of o, or 0 if that has not been worked out.
func (s *Routes) known(o hs.ObjectID) ID { return s.route.At(uint32(o)) }

// follow is the route of the target of a hop whose holder has its own already.
func (s *Routes) follow(h Hop, target hs.ObjectID) ID {
	if h.Holder == hs.None {
		return s.advance(Rootless, s.keyOf(Rootless, hs.Link{}, target), target)
	}
	owner := s.knownOwner(h.Holder)
	from := s.known(owner)
	step, isPlain := s.plainStepOf(from, owner, h)
	if !isPlain {
		link := s.linkOf(s.keyReader, owner, h)
		if s.ownership != nil && link.Kind == hs.LinkStatic {
			from = Root
		}
		return s.advance(from, s.keyOf(from, link, target), target)
	}
	taken := s.plainSteps.placeOf(step)
	if taken.plainStep != step {
		taken.plainStep = step
		taken.to = s.advance(from, s.keyOf(from, s.forest.Link(s.keyReader, owner, h), target), target)
	}
	return taken.to
}

func (s *Routes) keyOf(from ID, link hs.Link, target hs.ObjectID) Key {
	if s.exact != nil {
		return s.exact.keyOf(&s.routes[from].key, link, s.exact.titleOf(target))
	}
	return plainKey(link, s.classes[s.graph.ClassID(target)])
}

// Owner is the object that o is a part of on its path, or o itself.
func (s *Routes) Owner(o hs.ObjectID) hs.ObjectID {
	s.Of(o)
	return s.knownOwner(o)
}

func (s *Routes) knownOwner(o hs.ObjectID) hs.ObjectID {
	const farBelow = 8
	owner := o
	steps := 0
	for ; s.routes[s.known(owner)].Part; steps++ {
		owner = cmp.Or(s.owners[owner], s.forest.Parent(owner))
	}
	if steps > farBelow {
		s.owners[o] = owner
	}
	return owner
}

// Above is the visible object before o on its path, or None.
func (s *Routes) Above(o hs.ObjectID) hs.ObjectID {
	if parent := s.forest.Parent(o); parent != hs.None {
		return s.Owner(parent)
	}
	return hs.None
}

// LinkTo is the last link of o's path. o must have a parent.
func (s *Routes) LinkTo(o hs.ObjectID) hs.Link {
	return s.linkOf(s.reader, s.Above(o), s.forest.HopTo(o))
}

const (
	cachedSteps = 8
	// loopReach is how many steps back a loop is looked for.
	loopReach = 64
)

// advance is the route that one more step leads to.
func (s *Routes) advance(from ID, key Key, example hs.ObjectID) ID {
	cached := s.routes[from].next
	for i := range cached {
		// The class alone tells most keys apart, and is quick to compare.
		if cached[i].class == key.class && s.routes[cached[i].to].key == key {
			return cached[i].to
		}
	}
	if len(cached) < cachedSteps {
		to := s.foldOrAdd(from, key, example)
		s.routes[from].next = append(s.routes[from].next, transition{key.class, to})
		return to
	}
	to, known := s.others[departure{from, key}]
	if !known {
		to = s.foldOrAdd(from, key, example)
		s.others[departure{from, key}] = to
	}
	return to
}

// foldOrAdd goes back to where the route took the same step before, or else makes a new one.
func (s *Routes) foldOrAdd(from ID, key Key, example hs.ObjectID) ID {
	within := s.routes[from].within
	if from > Rootless {
		earlier, found := FoldBack(s, from, loopReach, func(id ID) bool {
			step := &s.routes[id]
			// The elements of two lists are the same step only if the lists are.
			return step.key == key && (key.isNamed() || s.routes[step.within].key == s.routes[within].key)
		})
		if found {
			s.routes[earlier].endsLoop = true
			if earlier == from {
				s.routes[earlier].Repeats = true
			}
			return earlier
		}
	}
	id := ID(len(s.routes))
	if key.isNamed() {
		within = id
	}
	s.routes = bulk.Append(s.routes, Route{Parent: from, Example: example, Part: key.kind == hs.LinkPart, key: key, within: within})
	return id
}

// StepBefore makes the routes a PathTree.
func (s *Routes) StepBefore(id ID) (ID, bool) {
	parent := s.routes[id].Parent
	return parent, parent > Rootless
}
