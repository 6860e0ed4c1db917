package compare

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

const signaturePrefix = "leak-"

// HeldWith is the objects of a snapshot at the holder that a leak's signature stands for.
func HeldWith(ctx context.Context, r paths.Reader, signature string) (hs.Set, error) {
	// The first release's reading goes first. Where the two agree on a signature, a
	// stored query then still selects what it did.
	held, err := storedHeld(ctx, r.Graph, func(stored string) bool { return stored == signature })
	if err != nil || held.First() != hs.None {
		return held, err
	}
	tracer, err := leaktrace.New(ctx, r)
	if err != nil {
		return hs.Set{}, err
	}
	defer tracer.Close()
	isWanted := func(d leaktrace.Digests) bool {
		return signaturePrefix+d.Short == signature || signaturePrefix+d.Long == signature
	}
	for _, m := range tracer.Mistakes {
		if isWanted(m.Digests) {
			held.AddAll(r.Graph.NewSet(m.Objects...))
		}
	}
	if held.First() != hs.None {
		return held, nil
	}
	all, err := newHolders(ctx, tracer)
	if err != nil {
		return hs.Set{}, err
	}
	return all.selectBy(isWanted), ctx.Err()
}

// holders sorts the objects of one snapshot by what a signature stands for. It knows
// of no other snapshot, so a query gives what a finding has counted.
type holders struct {
	*leaktrace.Tracer
	tree  *routeTree
	heads []int
	// objects is, by head, the program's objects that no mistake explains.
	objects [][]hs.ObjectID
	// hasCallback says, by head, that a function of the program lies behind its plumbing.
	hasCallback []bool
	// uses counts the heads that have each short digest.
	uses map[string]int
}

func newHolders(ctx context.Context, tracer *leaktrace.Tracer) (*holders, error) {
	g := tracer.Reader.Graph
	program, err := reach.Program(ctx, g)
	if err != nil {
		return nil, err
	}
	candidates := program.Minus(tracer.Stranded())
	if err := findRoutes(ctx, tracer.Routes.Routes, candidates); err != nil {
		return nil, err
	}
	h := &holders{Tracer: tracer, uses: map[string]int{}}
	h.tree = newRouteTree(tracer.Routes.Routes, func(id route.ID) string { return tracer.Routes.Identity(id, false) })
	h.heads = h.tree.heads()
	h.objects = make([][]hs.ObjectID, len(h.heads))
	for o := range candidates.Minus(tracer.LeadingTo(nil).Minus(tracer.Needed())).All() {
		if head := h.headOf(o); head != noNode && g.Bytes(o) > 0 && !h.Routes.Route(h.Routes.Of(o)).Part {
			h.objects[head] = append(h.objects[head], o)
		}
	}
	h.hasCallback = make([]bool, len(h.heads))
	for id, n := range slices.Backward(h.tree.nodeTree) {
		if len(h.objects[id]) > 0 {
			h.uses[h.ShortDigest(h.tree.routeOf[id])]++
		}
		example := h.Routes.Route(h.tree.routeOf[id]).Example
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

func (h *holders) headOf(o hs.ObjectID) int {
	if g := h.Reader.Graph; g.Bytes(o) > 0 {
		if id := h.tree.nodeOf[h.Routes.Of(o)]; id != noNode {
			return h.heads[id]
		}
	}
	return noNode
}

func (h *holders) digestsOf(head int) leaktrace.Digests { return h.DigestsOf(h.tree.routeOf[head]) }

// goesByCallback reports whether the objects of a head are told apart by the function
// behind them. All timers of a program have one route, for one.
func (h *holders) goesByCallback(head int) bool {
	example := h.Routes.Route(h.tree.routeOf[head]).Example
	return h.hasCallback[head] && h.IsPlumbing(example) && !h.IsCallback(example) && h.Reader.Graph.Class(example).Kind == hs.KindOther
}

// selectBy is the objects whose holder has a wanted digest.
func (h *holders) selectBy(isWanted func(leaktrace.Digests) bool) hs.Set {
	selected := h.Reader.Graph.NewSet()
	for head, objects := range h.objects {
		if len(objects) == 0 {
			continue
		}
		digests := h.digestsOf(head)
		byCallback := h.goesByCallback(head)
		for _, o := range objects {
			if !byCallback && !isWanted(digests) {
				break
			}
			if !byCallback || isWanted(digests.With(h.CallbackOf(o))) {
				selected.Add(o)
			}
		}
	}
	return selected
}

// storedHeld is the objects at the holders for which the first release printed a
// wanted signature. Those digest whole paths of the Preferred forest.
func storedHeld(ctx context.Context, g *hs.Graph, isWanted func(signature string) bool) (hs.Set, error) {
	program, err := reach.Program(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	preferred, err := route.Preferred(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	routes := route.New(preferred, paths.Reader{Graph: g}, false)
	defer routes.Close()
	if err := findRoutes(ctx, routes, program); err != nil {
		return hs.Set{}, err
	}
	tree := newRouteTree(routes, routes.Identity)
	heads := tree.heads()
	wanted := make([]bool, len(heads))
	for id, head := range heads {
		wanted[id] = head == id && isWanted(signaturePrefix+routes.Signature(tree.routeOf[id]))
	}
	held := g.NewSet()
	for o := range program.All() {
		if g.Bytes(o) == 0 {
			continue
		}
		if id := routes.Of(o); !routes.Route(id).Part && tree.nodeOf[id] != noNode && wanted[heads[tree.nodeOf[id]]] {
			held.Add(o)
		}
	}
	return held, ctx.Err()
}
