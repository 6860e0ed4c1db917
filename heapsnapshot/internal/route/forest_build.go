package route

import (
	"context"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

var (
	shortestIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*Forest, error) {
		return (&builder{}).build(ctx, g)
	})
	preferredIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*Forest, error) {
		return (&builder{byRank: true}).build(ctx, g)
	})
)

// Shortest is the forest of paths with the fewest references from a root.
func Shortest(ctx context.Context, g *hs.Graph) (*Forest, error) { return shortestIndex.Of(ctx, g) }

// Preferred is the forest of the most telling paths: through statics before the
// stack, the program's before the SDK's, and the runtime's tables last. The value
// of an ephemeron hangs from its key.
//
// The signatures that users have stored are digests of these paths, so the choice
// of path in a heap without an Ownership must never change. Another choice needs a Search of its own.
func Preferred(ctx context.Context, g *hs.Graph) (*Forest, error) { return preferredIndex.Of(ctx, g) }

// ForestBytes is the memory for each object: two arrays and a queue, and an array for the routes that nearly every user of a forest makes next.
const ForestBytes = 12

const mostMet = 1024

// builder finds a forest by breadth-first search.
type builder struct {
	*Forest
	cancel *parallel.CancelCheck
	// byRank searches from one rank of roots after the other, not from all at once.
	byRank bool
	seen   hs.Set
	// level is the objects that are being visited, and frontier those that come next.
	level, frontier []hs.ObjectID
	// met has the hops that wait to be offered, in order.
	met      [mostMet]Hop
	metCount uint

	// Code and classes lead to everything. While isMetadata is set, the hops to them
	// wait in toMetadata, to be taken along with the runtime's tables.
	isMetadata []bool
	toMetadata []Hop
	// The hops whose standing is barred are kept in waiting, by standing.
	barred  standings
	waiting [hs.Incidental + 1][]Hop
	// putOff, if set, sees each hop to an object without a path, and can keep it from being taken.
	putOff func(Hop) bool
	// garbageTops is the dead objects that nothing refers to. The search takes one core, and another can get this ready meanwhile.
	garbageTops func() hs.Set
}

// newForest makes one without any path, if the memory is there for all that its search needs for each object.
func newForest(ctx context.Context, g *hs.Graph, bytesPerObject int64) (*Forest, error) {
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	entries, err := reach.EntriesOf(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := g.CheckMemory(bytesPerObject, 0); err != nil {
		return nil, err
	}
	return &Forest{g: g, live: live, entries: entries, parent: bulk.Make[hs.ObjectID](g.Len() + 1), slot: newSlots(g)}, nil
}

func (b *builder) start(ctx context.Context, g *hs.Graph) (err error) {
	if b.Forest, err = newForest(ctx, g, ForestBytes); err != nil {
		return err
	}
	b.shared = g.NewSet()
	b.cancel = parallel.NewCancelCheck(ctx)
	live := b.live
	b.garbageTops = sync.OnceValue(func() hs.Set { return findGarbageTops(g, live) })
	b.seen = g.NewSet(hs.None, hs.Root)
	if b.byRank && g.Capabilities().Ownership != nil {
		b.barred = ofHost | incidental
	}
	if b.byRank {
		for _, class := range g.Classes() {
			b.isMetadata = append(b.isMetadata, class.Origin == hs.OriginMetadata)
		}
	}
	return nil
}

func (b *builder) build(ctx context.Context, g *hs.Graph) (*Forest, error) {
	if err := b.start(ctx, g); err != nil {
		return nil, err
	}
	go b.garbageTops()
	roots := b.listRoots()
	rootParts := b.attachParts(roots)
	if b.byRank {
		b.searchByRank(roots.byRank)
	} else {
		b.searchFrom(slices.Concat(roots.byRank[:]...))
	}
	return b.finish(rootParts)
}

// finish gives a path to all objects that have none yet.
func (b *builder) finish(rootParts []hs.ObjectID) (*Forest, error) {
	// What follows meets references a second time, and those of garbage, and neither
	// makes an object shared.
	shared := b.shared.Clone()
	// The root's own parts can hold objects in ways that Members does not list.
	b.frontier = rootParts
	b.search()
	b.searchGarbage()
	b.shared = shared
	bulk.Release(b.level)
	bulk.Release(b.frontier)
	return b.Forest, b.cancel.Err()
}

// rootHops is the references of Root, and of its parts.
type rootHops struct {
	byRank  [ranks][]Hop
	toParts []Hop
}

// listRoots sorts the roots by rank.
func (b *builder) listRoots() *rootHops {
	roots := &rootHops{}
	holders := b.g.NewSet(hs.Root)
	for m := range b.g.Members(hs.Root) {
		if !b.crosses(m.Holder, m.Slot, m.Ref) || !holders.Has(m.Holder) {
			continue
		}
		h := Hop{Holder: m.Holder, Slot: uint32(m.Slot), Target: m.Ref.Target()}
		if m.Kind == hs.LinkPart {
			roots.toParts = append(roots.toParts, h)
			holders.Add(h.Target)
		} else {
			rank := RankOf(m.Link)
			roots.byRank[rank] = bulk.Append(roots.byRank[rank], h)
		}
	}
	return roots
}

// attachParts gives the parts of Root their paths, and lists them after Root.
func (b *builder) attachParts(roots *rootHops) []hs.ObjectID {
	parts := []hs.ObjectID{hs.Root}
	for _, h := range roots.toParts {
		if !b.seen.Has(h.Target) {
			parts = append(parts, h.Target)
		}
		b.attach(h)
	}
	b.frontier = nil
	return parts
}

func (b *builder) searchByRank(roots [ranks][]Hop) {
	b.searchFrom(roots[RankAppStatic])
	b.searchBuiltIns(roots[RankStatic])
	for _, hops := range roots[RankAppLocal:RankTable] {
		b.searchFrom(hops)
	}
	b.searchIncidental()
	b.searchTables(roots[RankTable])
	b.searchFrom(roots[RankDebugger])
}

func (b *builder) searchTables(tables []Hop) {
	b.program = b.seen.Clone()
	b.isMetadata = nil
	for _, h := range tables {
		b.offer(h)
	}
	b.searchFrom(b.toMetadata)
}

func (b *builder) searchFrom(hops []Hop) {
	for _, h := range hops {
		b.offer(h)
	}
	b.search()
}

// crosses reports whether a path may take a reference from its holder.
func (b *builder) crosses(holder hs.ObjectID, slot int, ref hs.Ref) bool {
	switch {
	case !ref.IsConditional():
		return ref.IsStrong()
	case !b.live.Has(holder):
		return true
	}
	return !b.byRank && b.live.Has(b.g.EphemeronKey(holder, slot))
}

// offer takes a hop now, unless it must wait or is put off.
func (b *builder) offer(h Hop) {
	if b.barred != 0 && !b.seen.Has(h.Target) && b.mustWait(h) {
		return
	}
	if b.putOff == nil || b.seen.Has(h.Target) || !b.putOff(h) {
		b.attach(h)
	}
}

// attach makes h the last hop of its target's path, if that has none yet.
func (b *builder) attach(h Hop) {
	switch {
	case b.seen.Has(h.Target):
		b.shared.Add(h.Target)
	case b.isMetadata != nil && b.isMetadata[b.g.ClassID(h.Target)]:
		// Only the first hop to an object waits. Its parent records that there is one.
		if b.parent[h.Target] == hs.None {
			b.parent[h.Target] = h.Holder
			b.toMetadata = bulk.Append(b.toMetadata, h)
		}
	default:
		b.seen.Add(h.Target)
		b.parent[h.Target] = h.Holder
		b.slot.set(h.Target, h.Slot)
		b.enqueue(h.Target)
	}
}

func (b *builder) enqueue(o hs.ObjectID) {
	if len(b.frontier) == cap(b.frontier) {
		b.frontier = bulk.Grow(b.frontier, 1, 0)
	}
	b.frontier = append(b.frontier, o)
}

// prefetched is how many objects of a level are fetched together.
const prefetched = 256

// search attaches all that the frontier leads to, level by level.
func (b *builder) search() {
	for len(b.frontier) > 0 {
		b.level, b.frontier = b.frontier, b.level[:0]
		for objects := range slices.Chunk(b.level, prefetched) {
			b.g.Prefetch(objects)
			for _, o := range objects {
				b.visit(o)
				if b.cancel.Requested() {
					b.frontier = nil
					b.metCount = 0
					return
				}
			}
			b.offerMet()
		}
	}
}

// visit notes the hops from o that can still matter: a third hop to an object changes nothing.
// No processor could predict which those are, so it writes down each, and counts only those.
func (b *builder) visit(o hs.ObjectID) {
	shared, count := b.shared, b.metCount
	for slot, ref := range b.g.Refs(o) {
		if !ref.IsStrong() && !b.crosses(o, slot, ref) {
			continue
		}
		b.met[count%mostMet] = Hop{Holder: o, Slot: uint32(slot), Target: ref.Target()}
		count += bulk.OneIf(!shared.Has(ref.Target()))
		if count == mostMet {
			b.metCount = count
			b.offerMet()
			count = 0
		}
	}
	b.metCount = count
	if !b.byRank {
		return
	}
	for i, entry := range b.entries.WithKey(o) {
		b.offerMet()
		b.offer(EntryHop(entry, i))
	}
}

// offerMet first fetches what it needs of all targets, so that those cache misses overlap.
func (b *builder) offerMet() {
	met := b.met[:b.metCount]
	b.metCount = 0
	unseen := 0
	for _, h := range met {
		if b.seen.Has(h.Target) {
			b.shared.Add(h.Target)
		} else {
			met[unseen] = h
			unseen++
		}
	}
	var sum uint32
	for _, h := range met[:unseen] {
		sum += uint32(b.g.ClassID(h.Target))
	}
	bulk.Consume(sum)
	for _, h := range met[:unseen] {
		b.offer(h)
	}
}

// searchGarbage starts from the dead objects that nothing refers to. Bare lists
// go second, because they are mostly outgrown copies of a collection's storage.
// What is left then lies on or below a cycle.
func (b *builder) searchGarbage() {
	g := b.g
	tops := b.garbageTops()
	for _, lists := range []bool{false, true} {
		for o := range tops.All() {
			if (g.Class(o).Kind == hs.KindList) == lists {
				b.seen.Add(o)
				b.enqueue(o)
			}
		}
		b.search()
	}
	for o := range g.Everything().Minus(b.seen).All() {
		if !b.live.Has(o) && !b.seen.Has(o) && b.cancel.Err() == nil {
			b.seen.Add(o)
			b.enqueue(o)
			b.search()
		}
	}
}

func findGarbageTops(g *hs.Graph, live hs.Set) hs.Set {
	dead, referred := g.Everything().Minus(live), g.NewSet()
	for o := range dead.All() {
		for _, ref := range g.Refs(o) {
			if !ref.IsWeak() && ref.Target() != o {
				referred.Add(ref.Target())
			}
		}
	}
	return dead.Minus(referred)
}
