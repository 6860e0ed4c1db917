package paths

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/forest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Forest gives each object one path. That of a live object starts at Root, and
// that of garbage at the top of the dead structure that it was part of.
type Forest forest.Forest

// Preferred is the forest of the most telling paths: through statics before the
// stack, the program's before the SDK's, and the runtime's tables last. The value
// of an ephemeron hangs from its key.
func Preferred(ctx context.Context, g *hs.Graph) (*Forest, error) {
	f, err := forest.Preferred(ctx, g)
	return (*Forest)(f), err
}

// Parent is the object before o on its path, or None.
func (f *Forest) Parent(o hs.ObjectID) hs.ObjectID { return (*forest.Forest)(f).Parent(o) }

// PathTo is o's path. A general one leaves out indices and keys.
func (f *Forest) PathTo(r Reader, o hs.ObjectID, general bool) Path {
	inner := (*forest.Forest)(f)
	return Spell(r, inner.Chain(r, inner.HopsTo(o), o), func(int) bool { return general })
}

// RouteID numbers the routes of one Routes. A route's parent has a lower number.
type RouteID uint32

// The two routes that all others start from.
const (
	RootRoute    = RouteID(route.Root)
	GarbageRoute = RouteID(route.Garbage)
)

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

	kind hs.LinkKind
}

// Kind is that of the route's last step.
func (r *Route) Kind() hs.LinkKind { return r.kind }

// Routes sorts objects by route. It works on demand and remembers what it has
// done, so that any number of objects take one visit of their ancestors in all.
// It is not safe for concurrent use.
type Routes struct {
	Reader
	inner *route.Routes
}

// NewRoutes starts an empty Routes. Close frees its memory early.
//
// Over the Preferred forest, its routes and their signatures are the same in every
// version of heapsh, because users store signatures.
func NewRoutes(r Reader, f *Forest) *Routes {
	inner := route.New((*forest.Forest)(f), r, r.Raw)
	inner.KeyBy(r.Unredacted())
	return &Routes{Reader: r, inner: inner}
}

// Close ends the use of the Routes.
func (s *Routes) Close() { s.inner.Close() }

// Forest is where the paths come from.
func (s *Routes) Forest() *Forest { return (*Forest)(s.inner.Forest()) }

// Len is one more than the highest RouteID so far.
func (s *Routes) Len() int { return s.inner.Len() }

// Route looks up a route.
func (s *Routes) Route(id RouteID) *Route {
	r := s.inner.Route(route.ID(id))
	return &Route{Parent: RouteID(r.Parent), Example: r.Example, Part: r.Part, Repeats: r.Repeats, kind: r.Kind()}
}

// Of is the route of o.
func (s *Routes) Of(o hs.ObjectID) RouteID { return RouteID(s.inner.Of(o)) }

// Owner is the object that o is a part of on its path, or o itself.
func (s *Routes) Owner(o hs.ObjectID) hs.ObjectID { return s.inner.Whole(o) }

// Above is the visible object before o on its path, or None.
func (s *Routes) Above(o hs.ObjectID) hs.ObjectID { return s.inner.Above(o) }

// Label spells the last step of o's path.
func (s *Routes) Label(o hs.ObjectID, general bool) string {
	above := s.Above(o)
	if above == hs.None {
		return s.Forest().PathTo(s.Reader, o, general).String()
	}
	return s.Reader.Label(above, s.LinkTo(o), general)
}

// LinkTo is the last link of o's path. o must have a parent.
func (s *Routes) LinkTo(o hs.ObjectID) hs.Link { return s.inner.LinkTo(o) }

// Identity spells the last step of a route in a way that is the same in every
// run of a program.
func (s *Routes) Identity(id RouteID) string { return s.inner.Identity(route.ID(id)) }

// Signature is a short digest of the identities of all steps of a route.
func (s *Routes) Signature(id RouteID) string { return s.inner.Signature(route.ID(id)) }

// Group is objects whose paths agree.
type Group struct {
	hs.Total
	Objects []hs.ObjectID
	// Largest is the object that stands for the group.
	Largest hs.ObjectID
}

// Group sorts a set by route, in the order of each group's first object. With a
// positive depth, only that many steps before an object have to agree.
func (s *Routes) Group(ctx context.Context, set hs.Set, depth int) ([]*Group, error) {
	found, err := s.inner.Group(ctx, set, depth)
	var groups []*Group
	for _, group := range found {
		groups = append(groups, &Group{Total: group.Total, Objects: group.Objects, Largest: group.Largest})
	}
	return groups, err
}
