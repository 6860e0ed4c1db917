package growth

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// findCandidates is the outermost places that leak, since what lies below them comes along,
// unless it grows by itself.
func (s *Series) findCandidates() []*candidate {
	kinds := s.judgePlaces()
	var found []*candidate
	// covering is, by place, the finding at or above it.
	covering := make([]*candidate, len(kinds))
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
		if c := s.newCandidate(id, kinds[id]); c != nil && s.matters(c) && !s.hasOnlyMoved(c) {
			covering[id] = c
			found = append(found, c)
			if outer != nil {
				outer.add(c, -1)
				outer.hasInnerLeak = true
			}
		}
	}
	for id := firstPlace; int(id) < len(kinds) && s.cancel.Err() == nil; id++ {
		cover(id)
	}
	return slices.DeleteFunc(found, func(c *candidate) bool {
		return s.isWeakEffect(c.example, func(o hs.ObjectID) bool {
			if !s.last.program.Has(o) || s.last.graph.Bytes(o) == 0 {
				return s.last.RetainedByLeaks().Has(o)
			}
			other := covering[s.headOf(s.last, o)]
			return other != nil && other != c
		})
	})
}

// growsInOldEntry reports whether a place below a leak has a leak of its own, as a service
// can inside a locator that grows. One object of the outer leak was then there from the start,
// and has gained objects at the place both in the first step and later. If the new entries have
// such objects too, all entries are alike, and growing on is what a leaked one does.
func (s *Series) growsInOldEntry(id placeID, outer *candidate) bool {
	place := &s.places.All[id]
	if len(s.snapshots) < 3 || !s.sameRun || outer.steps[0].Count == 0 || place.Routes != s.last.placed || placeID(s.heads[id]) == outer.place {
		return false
	}
	head := s.holders.headOf(place.Example)
	if head == noNode || isNeeded(&s.places.All[outer.place]) {
		return false
	}
	if outer.entryOf == nil {
		outer.entryOf = map[hs.ObjectID]hs.ObjectID{}
	}
	gainedFirst, gainedLater := map[hs.ObjectID]bool{}, map[hs.ObjectID]bool{}
	hasGainedTwice := false
	for _, o := range s.holders.objects[head] {
		entry := s.entryAbove(o, outer.place, outer.entryOf)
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
func (s *Series) entryAbove(o hs.ObjectID, place placeID, known map[hs.ObjectID]hs.ObjectID) hs.ObjectID {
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

// judgePlaces gives each place the kind of leak that it has, or "".
func (s *Series) judgePlaces() []string {
	kinds := make([]string, len(s.places.All))
	growsBelow := make([]bool, len(kinds))
	leaksBelow := make([]bool, len(kinds))
	// gainedBelow is the bytes that the findings below a place have gained.
	gainedBelow := make([]int64, len(kinds))
	first := s.snapshots[0]
	totalGain := s.last.weightAt(route.RootPlace) + s.last.weightAt(route.RootlessPlace) - first.weightAt(route.RootPlace) - first.weightAt(route.RootlessPlace)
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
func (s *Series) isLate(id placeID, unexplained int64, hasMore bool) bool {
	first := s.snapshots[0]
	larger := s.last.counts.At(id).Bytes - first.counts.At(id).Bytes
	return hasMore || larger >= unexplained/2 && unexplained >= s.least(LateBytes)
}

// matters tells a leak from what a healthy program gains too.
func (s *Series) matters(c *candidate) bool {
	if s.minIsFirm {
		bytes, estimated := c.leakedBytes()
		return bytes+estimated >= s.minBytes
	}
	top := c.place
	for s.places.All[top].Parent >= firstPlace {
		top = s.places.All[top].Parent
	}
	start := &s.places.All[top]
	// What a handle holds comes and goes, as a message on its way does, and has no identity to tell by.
	isPassing := c.kind == KindSurvivor && top == c.place && s.last.IsPlumbing(c.example) &&
		!isNeeded(start) && s.last.Routes.LinkTo(c.example).Kind == hs.LinkHandle
	if s.hasApp[c.place] && !isPassing || c.weight() >= QuietBytes {
		return true
	}
	if c.kind != KindGrowth || start.Routes != s.last.placed {
		return false
	}
	// With two snapshots, any new local or any one new object would pass for growth.
	isRepeated := len(s.snapshots) > 2
	isTelling := isRepeated || len(c.objects) > 1
	if !isNeeded(start) {
		root := s.last.Routes.LinkTo(start.Example)
		// A page's document is the browser's, but it is the program that fills it.
		isDocument := root.OfWindow && root.Name != ""
		// A variable of the program's counts by whatever root it is reached, as through a pending timer.
		isTelling = (root.App || isDocument || s.last.Trace(c.example).IsOwnCulprit()) && (isRepeated || len(c.objects) > 1 && root.Kind == hs.LinkStatic)
	}
	// The runtime's queues and caches fill with data. Objects of its classes that multiply
	// there are more likely ones that the program has made and never closed.
	class := s.last.graph.Class(c.example)
	areUnclosed := c.areSurvivors && class.Kind == hs.KindOther && class.Library != ""
	return isTelling && (areUnclosed || !s.last.IsDeepInRuntime(s.last.Trace(c.example)))
}

// hasOnlyMoved reports whether a place has more objects only because they are now found by
// another path: none is from the first step, and the heap as a whole has no more of their like.
// The SDK's classes are used for all and sundry, so of those none may be new.
func (s *Series) hasOnlyMoved(c *candidate) bool {
	if !s.sameRun || c.kind != KindGrowth || c.areSurvivors || !rises(c.steps, countOf) {
		return false
	}
	if s.last.AuthorOf(c.example) == author.SDK {
		return len(c.added) == 0
	}
	class, title := s.last.graph.Class(c.example), s.last.graph.Runtime().Title(c.example)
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
