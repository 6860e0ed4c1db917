package compare

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// growthLeaks is the outermost places that leak, since what lies below them comes along,
// unless it grows by itself.
func (s *series) growthLeaks() []*draft {
	kinds := s.judgePlaces()
	var found []*growth
	// covering is, by place, the finding at or above it.
	covering := make([]*growth, len(kinds))
	done := make([]bool, len(kinds))
	var cover func(id placeID)
	cover = func(id placeID) {
		if id < firstPlace || done[id] {
			return
		}
		done[id] = true
		// Places are taken in order, so this goes deeper only for the far end of a list.
		cover(s.above(id))
		covering[id] = covering[s.above(id)]
		outer := covering[id]
		if kinds[id] == "" || outer != nil && (kinds[id] != KindGrowth || !s.growsInOldEntry(id, outer)) {
			return
		}
		if g := s.newGrowth(id, kinds[id]); g != nil && s.matters(g) && !s.hasOnlyMoved(g) {
			covering[id] = g
			found = append(found, g)
			if outer != nil {
				outer.subtract(g)
			}
		}
	}
	for id := firstPlace; int(id) < len(kinds) && s.cancel.Err() == nil; id++ {
		cover(id)
	}
	found = slices.DeleteFunc(found, func(g *growth) bool {
		return s.isWeakEffect(g.example, func(o hs.ObjectID) bool {
			if !s.last.program.Has(o) || s.last.graph.Bytes(o) == 0 {
				return s.last.Stranded().Has(o)
			}
			other := covering[s.headOf(s.last, o)]
			return other != nil && other != g
		})
	})
	var drafts []*draft
	for _, g := range s.joinTree(found) {
		for _, part := range s.splitByCallback(g) {
			drafts = append(drafts, s.describe(part))
		}
	}
	return s.joinByCulprit(drafts)
}

// growsInOldEntry reports whether a place below a leak has a leak of its own, as a service
// can inside a locator that grows. One object of the outer leak was then there from the start,
// and has gained objects at the place both in the first step and later. If the new entries have
// such objects too, all entries are alike, and growing on is what a leaked one does.
func (s *series) growsInOldEntry(id placeID, outer *growth) bool {
	place := &s.places.All[id]
	if len(s.snapshots) < 3 || !s.sameRun || outer.steps[0].Count == 0 || place.Routes != s.last.placed || placeID(s.heads[id]) == outer.place {
		return false
	}
	head := s.holders.headOf(place.Example)
	if head == noNode || s.places.All[outer.place].Parent == route.GarbagePlace {
		return false
	}
	entryOf := map[hs.ObjectID]hs.ObjectID{}
	gainedFirst, gainedLater := map[hs.ObjectID]bool{}, map[hs.ObjectID]bool{}
	hasGainedTwice := false
	for _, o := range s.holders.objects[head] {
		entry := s.entryAbove(o, outer.place, entryOf)
		if entry == hs.None || s.added.Has(entry) || s.cancel.Requested() {
			return false
		}
		if s.survivors.Has(o) {
			gainedFirst[entry] = true
		} else if s.added.Has(o) {
			gainedLater[entry] = true
		}
		hasGainedTwice = hasGainedTwice || gainedFirst[entry] && gainedLater[entry]
	}
	return hasGainedTwice
}

// entryAbove is the nearest object above o that lies at a place, or None. known has the
// answers for the objects that were passed before.
func (s *series) entryAbove(o hs.ObjectID, place placeID, known map[hs.ObjectID]hs.ObjectID) hs.ObjectID {
	var passed []hs.ObjectID
	entry := s.last.Routes.Above(o)
	for entry != hs.None && entry != hs.Root && (s.last.graph.Bytes(entry) == 0 || s.headOf(s.last, entry) != place) {
		if above, isKnown := known[entry]; isKnown {
			entry = above
			break
		}
		passed = append(passed, entry)
		entry = s.last.Routes.Above(entry)
	}
	if entry == hs.Root {
		entry = hs.None
	}
	for _, between := range passed {
		known[between] = entry
	}
	return entry
}

// subtract keeps a leak from counting the bytes of one below it.
func (g *growth) subtract(inner *growth) {
	g.bytes = max(0, g.bytes-inner.bytes)
	g.estimated = max(0, g.estimated-inner.estimated)
	for i, step := range inner.steps {
		g.steps[i].Bytes -= step.Bytes
	}
}

// judgePlaces gives each place the kind of leak that it has, or "".
func (s *series) judgePlaces() []string {
	kinds := make([]string, len(s.places.All))
	growsBelow := make([]bool, len(kinds))
	leaksBelow := make([]bool, len(kinds))
	// gainedBelow is the bytes that the findings below a place have gained.
	gainedBelow := make([]int64, len(kinds))
	first := s.snapshots[0]
	totalGain := s.last.weightAt(route.RootPlace) + s.last.weightAt(route.GarbagePlace) - first.weightAt(route.RootPlace) - first.weightAt(route.GarbagePlace)
	for id := placeID(len(kinds) - 1); id >= firstPlace; id-- {
		count := func(at *snapshot) int64 { return at.counts.At(id).Count }
		gained := s.last.weightAt(id) - first.weightAt(id)
		hasMore := count(s.last) > count(first)
		switch {
		case rises(s.snapshots, count) && (!leaksBelow[id] || count(s.last) > 1 || !s.classAt(id).Kind.IsCollection()):
			kinds[id] = KindGrowth
		case growsBelow[id], leaksBelow[id] && count(s.last) == 1 && s.classAt(id).Kind.IsCollection():
			// A holder that was made in the first step is not the leak: what it gathers is.
		case s.lengthens(id), s.leaps(id), s.outgrows(id):
			kinds[id] = KindGrowth // numbers in a list, or one string or buffer that gets longer
		case s.survived.counts.At(id).Count > 0 && hasMore && count(s.snapshots[1]) > count(first):
			// Had the first step not added to their number, they would only have replaced others.
			kinds[id] = KindSurvivor
		case gained >= s.least(LateBytes) && gained <= 2*totalGain && s.isLate(id, gained-gainedBelow[id], hasMore):
			kinds[id] = KindLate
		}
		parent := s.places.All[id].Parent
		growsBelow[parent] = growsBelow[parent] || growsBelow[id] || kinds[id] == KindGrowth
		leaksBelow[parent] = leaksBelow[parent] || leaksBelow[id] || kinds[id] != ""
		if kinds[id] != "" {
			gainedBelow[id] = gained
		}
		gainedBelow[parent] += gainedBelow[id]
	}
	return kinds
}

// weightAt is the bytes at and below a place, with the estimated ones.
func (f *figures) weightAt(id placeID) int64 { return f.below.At(id).Bytes + f.estimated.At(id).Bytes }

// isLate reports whether a place that has gained much is where to say so: it has more
// objects, or they have become larger themselves.
func (s *series) isLate(id placeID, unexplained int64, hasMore bool) bool {
	first := s.snapshots[0]
	larger := s.last.counts.At(id).Bytes - first.counts.At(id).Bytes
	return hasMore || larger >= unexplained/2 && unexplained >= s.least(LateBytes)
}

func (s *series) matters(g *growth) bool {
	weight := g.bytes + g.estimated
	if s.MinIsFirm {
		return weight >= s.MinBytes
	}
	top := g.place
	for s.places.All[top].Parent >= firstPlace {
		top = s.places.All[top].Parent
	}
	start := &s.places.All[top]
	// What a handle holds comes and goes, as a message on its way does, and has no identity to tell by.
	isPassing := g.kind == KindSurvivor && top == g.place && s.last.IsPlumbing(g.example) &&
		start.Parent != route.GarbagePlace && s.last.Routes.LinkTo(g.example).Kind == hs.LinkHandle
	if s.hasApp[g.place] && !isPassing || weight >= QuietBytes {
		return true
	}
	if g.kind != KindGrowth || start.Routes != s.last.placed {
		return false
	}
	// With two snapshots, any new local or any one new object would pass for growth.
	isRepeated := len(s.snapshots) > 2
	// The runtime's queues and caches fill with data. Objects of its classes that multiply
	// there are more likely ones that the program has made and never closed.
	class := s.last.graph.Class(g.example)
	areUnclosed := g.areSurvivors && class.Kind == hs.KindOther && class.Library != ""
	if !areUnclosed && s.last.Trace(g.example).IsDeepInRuntime() {
		return false
	}
	if start.Parent == route.GarbagePlace {
		return isRepeated || len(g.objects) > 1
	}
	root := s.last.Routes.LinkTo(start.Example)
	return root.App && (isRepeated || len(g.objects) > 1 && root.Kind == hs.LinkStatic)
}

// hasOnlyMoved reports whether a place has more objects only because they are now found by
// another path: none is from the first step, and the heap as a whole has no more of their like.
// That tells only for the program's own classes and functions, which are not used for all and sundry.
func (s *series) hasOnlyMoved(g *growth) bool {
	if !s.sameRun || g.kind != KindGrowth || g.areSurvivors || !rises(g.steps, countOf) || s.last.AuthorOf(g.example) == author.SDK {
		return false
	}
	class, title := s.last.graph.Class(g.example), s.last.graph.Runtime().Title(g.example)
	population := func(at *snapshot) (n int64) {
		alike, _ := at.graph.SelectClasses(s.ctx, at.program, func(c *hs.Class) bool { return c.Name == class.Name })
		if class.Origin == hs.OriginApp {
			return int64(alike.Len())
		}
		for o := range alike.All() {
			if at.graph.Runtime().Title(o) == title {
				n++
			}
		}
		return n
	}
	return population(s.last) <= population(s.snapshots[0])
}

func addBytes(steps, others []hs.Total) {
	for i, other := range others {
		steps[i].Bytes += other.Bytes
	}
}

// joinByCulprit makes one finding of what one change would mend, such as a map's keys
// and its values. The heaviest part stands for it.
func (s *series) joinByCulprit(drafts []*draft) (joined []*draft) {
	type key struct {
		culprit placeID
		maker   string
	}
	var table bulk.Grouping[key, []*draft]
	for _, d := range drafts {
		k := key{maker: d.trace.CallbackDeclarer()}
		if held := d.trace.CulpritTarget(); s.last.graph.Bytes(held) > 0 {
			k.culprit = s.headOf(s.last, held)
		}
		group, _ := table.At(k)
		*group = append(*group, d)
	}
	for _, group := range table.Groups {
		// A growth says more than a survivor of any size.
		lead := slices.MaxFunc(*group, func(a, b *draft) int {
			return cmp.Or(cmp.Compare(growthRank(a), growthRank(b)), cmp.Compare(leadWeight(a), leadWeight(b)))
		})
		for _, other := range *group {
			switch {
			case other == lead:
			case other.Kind != lead.Kind:
				joined = append(joined, other)
			default:
				lead.Bytes += other.Bytes
				lead.EstimatedBytes += other.EstimatedBytes
				addBytes(lead.Steps, other.Steps)
				lead.aliases = append(lead.aliases, other.aliases...)
				lead.entries = append(lead.entries, other.entries...)
			}
		}
		joined = append(joined, lead)
	}
	return joined
}

// leadWeight lets a map's values stand for its entries, unless the keys are much heavier.
func leadWeight(d *draft) int64 {
	if d.trace.IsInKeys() {
		return d.Weight() / 4
	}
	return d.Weight()
}

func growthRank(d *draft) int {
	if d.Kind == KindGrowth {
		return 1
	}
	return 0
}
