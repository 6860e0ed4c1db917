package growth

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Holder is where some objects lie: a route, or the first of all those of one list or tree.
type Holder struct {
	Route route.ID
	// Callback is the function behind the objects, if they are told apart by that.
	Callback hs.Code

	head int
}

// group is the objects at a Holder.
type group struct {
	Holder
	objects []hs.ObjectID
}

// Holders sorts the objects of one snapshot by holder. It knows of no other snapshot, so
// that a query can select what a finding has counted.
type Holders struct {
	*leaktrace.Tracer
	tree  *routeTree
	heads []int
	// objects is, by head, the program's objects that no mistake explains.
	objects [][]hs.ObjectID
	// hasCallback says, by head, that a function of the program lies behind its plumbing.
	// hasOwn says that an object of the program lies behind it.
	hasCallback, hasOwn []bool
	// byCallback remembers the groups of such heads.
	byCallback map[int][]*group
	// byCulprit is made on first use, and goes by Tracer.CulpritKey.
	byCulprit map[string]*contest
}

// NewHolders sorts the objects of a tracer's heap.
func NewHolders(ctx context.Context, tracer *leaktrace.Tracer) (*Holders, error) {
	program, err := reach.Program(ctx, tracer.Reader.Graph)
	if err != nil {
		return nil, err
	}
	return newHolders(ctx, tracer, program, hs.None)
}

// newHolders lists the objects of all heads if only is None, and else those of its head.
func newHolders(ctx context.Context, tracer *leaktrace.Tracer, among hs.Set, only hs.ObjectID) (*Holders, error) {
	g := tracer.Reader.Graph
	candidates := among.Minus(tracer.RetainedByLeaks())
	if err := findRoutes(ctx, tracer.Routes.Routes, candidates); err != nil {
		return nil, err
	}
	h := &Holders{Tracer: tracer, byCallback: map[int][]*group{}}
	h.tree = newRouteTree(tracer.Routes.Routes, func(id route.ID) string { return tracer.Routes.Identity(id, false) })
	h.heads = h.tree.heads()
	h.objects = make([][]hs.ObjectID, len(h.heads))
	wanted := h.headOf(only)
	for o := range candidates.Minus(tracer.LeadingTo(nil).Minus(tracer.Needed())).All() {
		if g.Bytes(o) == 0 {
			continue
		}
		if id := h.Routes.Of(o); h.tree.nodeOf[id] != noNode && !h.Routes.Route(id).Part {
			if head := h.heads[h.tree.nodeOf[id]]; only == hs.None || head == wanted {
				h.objects[head] = bulk.AppendWord(h.objects[head], o)
			}
		}
	}
	h.hasCallback = make([]bool, len(h.heads))
	h.hasOwn = make([]bool, len(h.heads))
	for id, n := range slices.Backward(h.tree.nodeTree) {
		example := h.Routes.Route(h.tree.routeOf[id]).Example
		if n.parent != noNode && (h.hasOwn[id] || h.AuthorOf(example) == author.Own) {
			h.hasOwn[n.parent] = true
		}
		if n.parent != noNode && (h.hasCallback[id] && h.IsPlumbing(example) || h.IsCallback(example)) {
			h.hasCallback[n.parent] = true
			h.hasCallback[h.heads[n.parent]] = true
		}
	}
	return h, ctx.Err()
}

// findRoutes makes sure that the routes of some objects are known.
func findRoutes(ctx context.Context, routes *route.Routes, objects hs.Set) error {
	cancel := parallel.NewCancelCheck(ctx)
	g := routes.Forest().Graph()
	for o := range objects.All() {
		if cancel.Requested() {
			break
		}
		if g.Bytes(o) > 0 {
			routes.Of(o)
		}
	}
	return cancel.Err()
}

func (h *Holders) headOf(o hs.ObjectID) int {
	if h.Reader.Graph.Bytes(o) == 0 {
		return noNode
	}
	return h.headOfRoute(h.Routes.Of(o))
}

// headOfRoute is the head of a route's list or tree. It is noNode also for a route that was found after the sorting.
func (h *Holders) headOfRoute(id route.ID) int {
	if int(id) >= len(h.tree.nodeOf) || h.tree.nodeOf[id] == noNode {
		return noNode
	}
	return h.heads[h.tree.nodeOf[id]]
}

// goesByCallback reports whether the objects of a head are told apart by the function
// behind them. All timers of a program have one route, for one.
func (h *Holders) goesByCallback(head int) bool {
	example := h.Routes.Route(h.tree.routeOf[head]).Example
	isPackagesEntry := h.hasOwn[head] && h.AuthorOfClass(example) == author.Dependency && h.Reader.Graph.Capabilities().Dart != nil &&
		h.tree.nodeTree[head].parent != noNode && h.tree.nodeTree[h.tree.nodeTree[head].parent].class.Kind.IsCollection()
	return (h.hasCallback[head] && h.IsPlumbing(example) || isPackagesEntry) && !h.IsCallback(example) && h.Reader.Graph.Class(example).Kind == hs.KindOther
}

// CallbackAt is the Callback of o's holder.
func (h *Holders) CallbackAt(o hs.ObjectID) hs.Code {
	if head := h.headOf(o); head == noNode || !h.goesByCallback(head) {
		return hs.Code{}
	}
	return h.CallbackOf(o)
}

// HeadRoute is the first route of the list or tree that the objects of a route are in.
func (h *Holders) HeadRoute(id route.ID) route.ID {
	if head := h.headOfRoute(id); head != noNode {
		return h.tree.routeOf[head]
	}
	return id
}

func (h *Holders) holderAt(head int) Holder { return Holder{Route: h.tree.routeOf[head], head: head} }

// groupsAt is the objects of a head: in one group, or by callback.
func (h *Holders) groupsAt(head int) []*group {
	switch {
	case len(h.objects[head]) == 0:
		return nil
	case !h.goesByCallback(head):
		return []*group{{h.holderAt(head), h.objects[head]}}
	case h.byCallback[head] == nil:
		var groups bulk.Grouping[string, group]
		for _, o := range h.objects[head] {
			callback := h.CallbackOf(o)
			g, _ := groups.At(callback.Title)
			g.Holder = h.holderAt(head)
			g.Callback = callback
			g.objects = append(g.objects, o)
		}
		h.byCallback[head] = groups.Groups
	}
	return h.byCallback[head]
}

// Select is the objects at the holders that pass a test.
func (h *Holders) Select(isWanted func(Holder) bool) (objects []hs.ObjectID) {
	for head := range h.objects {
		for _, g := range h.groupsAt(head) {
			if isWanted(g.Holder) {
				objects = append(objects, g.objects...)
			}
		}
	}
	return objects
}

// Digests identify a holder in any run.
func (h *Holders) Digests(holder Holder) leaktrace.Digests {
	return h.DigestsOf(holder.Route, holder.Callback)
}

// At is the objects at the holder that has a digest.
func (h *Holders) At(digest string) []hs.ObjectID {
	if main := h.mainGroup(&contest{heads: h.signedHeads()}, digest); main != nil {
		return main.objects
	}
	return h.Select(func(holder Holder) bool { return h.Digests(holder).Long == digest })
}

// DigestFor is the digest for which At gives the objects of a holder.
func (h *Holders) DigestFor(holder Holder) string {
	digests := h.Digests(holder)
	main := h.mainGroup(h.contestOf(holder), digests.Short)
	if main != nil && main.head == holder.head && main.Callback.Title == holder.Callback.Title {
		return digests.Short
	}
	return digests.Long
}

// HeadRoutes gives each route of some objects the first route of its list or tree.
// A part's route, and one that starts no path, has 0.
func HeadRoutes(ctx context.Context, routes *route.Routes, objects hs.Set) ([]route.ID, error) {
	if err := findRoutes(ctx, routes, objects); err != nil {
		return nil, err
	}
	tree := newRouteTree(routes, routes.Identity)
	heads := tree.heads()
	headRoutes := make([]route.ID, routes.Len())
	for id, node := range tree.nodeOf {
		if node != noNode && !routes.Route(route.ID(id)).Part {
			headRoutes[id] = tree.routeOf[heads[node]]
		}
	}
	return headRoutes, nil
}
