// Package paths explains why objects are alive, in steps that read like the
// program's source.
package paths

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Forest gives each object one path. That of a live object starts at Root, and
// that of garbage at the top of the dead structure that it was part of.
type Forest struct {
	g       *hs.Graph
	live    hs.Set
	entries *reach.Entries
	parent  []hs.ObjectID
	slot    []uint32
	// program is what the roots before the runtime's tables lead to.
	program hs.Set
	// shared is the live objects that more than one reference keeps alive.
	shared hs.Set
}

// fromKey marks a slot as an index into the ephemerons that hang from the holder.
const fromKey = 1 << 31

// hop is one reference on a path.
type hop struct {
	holder, target hs.ObjectID
	slot           uint32
}

// Parent is the object before o on its path, or None.
func (f *Forest) Parent(o hs.ObjectID) hs.ObjectID { return f.parent[o] }

func (f *Forest) hopTo(o hs.ObjectID) hop {
	return hop{holder: f.parent[o], slot: f.slot[o], target: o}
}

func (f *Forest) hopsTo(o hs.ObjectID) (hops []hop) {
	for ; f.parent[o] != hs.None; o = f.parent[o] {
		hops = append(hops, f.hopTo(o))
	}
	slices.Reverse(hops)
	return hops
}

// rank orders roots by how much they tell a programmer.
type rank uint8

const (
	rankAppStatic rank = iota
	rankStatic
	rankAppLocal
	rankLocal
	rankHandle
	rankTable
	rankDebugger
	ranks
)

func rankOf(root hs.Link) rank {
	switch root.Kind {
	case hs.LinkStatic:
		if root.App {
			return rankAppStatic
		}
		return rankStatic
	case hs.LinkLocal:
		if root.App {
			return rankAppLocal
		}
		return rankLocal
	case hs.LinkHandle:
		return rankHandle
	case hs.LinkDebugger:
		return rankDebugger
	default:
		return rankTable
	}
}

var (
	shortestIndex  = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*Forest, error) { return plant(ctx, g, false) })
	preferredIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*Forest, error) { return plant(ctx, g, true) })
)

// shortest is the forest of paths with the fewest references from a root.
func shortest(ctx context.Context, g *hs.Graph) (*Forest, error) { return shortestIndex.Of(ctx, g) }

// Preferred is the forest of the most telling paths: through statics before the
// stack, the program's before the SDK's, and the runtime's tables last. The value
// of an ephemeron hangs from its key.
func Preferred(ctx context.Context, g *hs.Graph) (*Forest, error) { return preferredIndex.Of(ctx, g) }

// planter grows a forest breadth first.
type planter struct {
	*Forest
	cancel    *parallel.CancelCheck
	preferred bool
	seen      hs.Set
	frontier  []hs.ObjectID
	// Objects of a class that is avoided wait in postponed for the tables' turn.
	avoided   []bool
	postponed []hop
}

func plant(ctx context.Context, g *hs.Graph, preferred bool) (*Forest, error) {
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	entries, err := reach.EntriesOf(ctx, g)
	if err != nil {
		return nil, err
	}
	p := &planter{
		Forest: &Forest{g: g, live: live, entries: entries, shared: g.NewSet(), parent: bulk.Make[hs.ObjectID](g.Len() + 1), slot: bulk.Make[uint32](g.Len() + 1)},
		cancel: parallel.NewCancelCheck(ctx), preferred: preferred, seen: g.NewSet(hs.None, hs.Root),
	}
	p.plantLive()
	shared := p.shared.Clone() // references from garbage do not count
	p.plantGarbage()
	p.shared = shared
	return p.Forest, p.cancel.Err()
}

func (p *planter) plantLive() {
	g := p.g
	var roots [ranks][]hop
	holders := []hs.ObjectID{hs.Root}
	for m := range g.Members(hs.Root) {
		h := hop{holder: m.Holder, slot: uint32(m.Slot), target: m.Ref.Target()}
		switch {
		case !p.crosses(m.Holder, m.Slot, m.Ref) || !p.seen.Has(m.Holder):
		case m.Kind != hs.LinkPart:
			roots[rankOf(m.Link)] = append(roots[rankOf(m.Link)], h)
		case p.attach(h):
			holders = append(holders, h.target)
		}
	}
	p.frontier = nil
	if p.preferred {
		for _, class := range g.Classes() {
			p.avoided = append(p.avoided, class.Origin == hs.OriginMetadata)
		}
	}
	for rank, hops := range roots {
		if rank == int(rankTable) && p.preferred {
			p.program, p.avoided, hops = p.seen.Clone(), nil, append(hops, p.postponed...)
		}
		for _, h := range hops {
			p.attach(h)
		}
		if p.preferred {
			p.spread()
		}
	}
	p.spread()
	// Whatever the root's own parts hold in a way that Members does not list.
	shared := p.shared.Clone()
	p.frontier = append(p.frontier, holders...)
	p.spread()
	p.shared = shared
}

// crosses reports whether a path may take a reference from its holder.
func (p *planter) crosses(holder hs.ObjectID, slot int, ref hs.Ref) bool {
	if ref.IsStrong() {
		return true
	}
	return ref.IsConditional() && (!p.live.Has(holder) || !p.preferred && p.live.Has(p.g.EphemeronKey(holder, slot)))
}

func (p *planter) attach(h hop) bool {
	if p.seen.Has(h.target) {
		p.shared.Add(h.target)
		return false
	}
	if p.avoided != nil && p.avoided[p.g.ClassID(h.target)] {
		p.postpone(h)
		return false
	}
	p.seen.Add(h.target)
	p.parent[h.target], p.slot[h.target] = h.holder, h.slot
	p.frontier = append(p.frontier, h.target)
	return true
}

// postpone keeps only the first way to an object. Its parent, for now, says that there is one.
func (p *planter) postpone(h hop) {
	if p.parent[h.target] == hs.None {
		p.parent[h.target] = h.holder
		p.postponed = append(p.postponed, h)
	}
}

// prefetched is how many objects of a level are fetched together.
const prefetched = 256

// spread attaches all that the frontier leads to, level by level.
func (p *planter) spread() {
	var level []hs.ObjectID
	for len(p.frontier) > 0 {
		level, p.frontier = p.frontier, level[:0]
		for objects := range slices.Chunk(level, prefetched) {
			p.g.Prefetch(objects)
			for _, o := range objects {
				if p.visit(o); p.cancel.Requested() {
					p.frontier = nil
					return
				}
			}
		}
	}
}

func (p *planter) visit(o hs.ObjectID) {
	seen, shared := p.seen, p.shared
	for slot, ref := range p.g.Refs(o) {
		switch target := ref.Target(); {
		case !ref.IsStrong() && !p.crosses(o, slot, ref):
		case !seen.Has(target):
			p.attach(hop{holder: o, slot: uint32(slot), target: target})
		case !shared.Has(target):
			shared.Add(target)
		}
	}
	if p.preferred {
		for i, entry := range p.entries.WithKey(o) {
			p.attach(hop{holder: o, slot: fromKey | uint32(i), target: entry.Value})
		}
	}
}

// plantGarbage starts from the dead objects that nothing refers to. Bare lists
// go second, because they are mostly outgrown copies of a collection's storage.
// What is left then lies on or below a cycle.
func (p *planter) plantGarbage() {
	g := p.g
	dead, referred := g.Everything().Minus(p.live), g.NewSet()
	for o := range dead.All() {
		for _, ref := range g.Refs(o) {
			if !ref.IsWeak() && ref.Target() != o {
				referred.Add(ref.Target())
			}
		}
	}
	tops := dead.Minus(referred)
	for _, lists := range []bool{false, true} {
		for o := range tops.All() {
			if (g.Class(o).Kind == hs.KindList) == lists {
				p.seen.Add(o)
				p.frontier = append(p.frontier, o)
			}
		}
		p.spread()
	}
	for o := range dead.All() {
		if !p.seen.Has(o) && p.cancel.Err() == nil {
			p.seen.Add(o)
			p.frontier = append(p.frontier, o)
			p.spread()
		}
	}
}
