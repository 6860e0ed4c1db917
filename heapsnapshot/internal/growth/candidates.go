package growth

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// candidate is a place that leaks, before it is split and joined with others.
type candidate struct {
	place  placeID
	kind   string
	holder Holder
	// steps is as in Growth, and estimates has the bytes outside each snapshot.
	steps, estimates []hs.Total
	// all is the holder's objects in the last snapshot, and added those that the first lacks.
	all, added []hs.ObjectID

	// objects is the evidence by which it is judged, and these bytes are theirs: the first
	// step's survivors if it has any. Those cannot be the passing work of the last round.
	objects          []hs.ObjectID
	areSurvivors     bool
	bytes, estimated int64
	// example is one of the objects that the first snapshot lacks, if there is one: the
	// holder's first element may well be innocent.
	example hs.ObjectID

	// These are as in Growth.
	isTree, growsTree bool
	// hasInnerLeak says that one of its objects has a leak of its own.
	hasInnerLeak bool
	// entryOf remembers, for objects below it, which of its own they hang from.
	entryOf map[hs.ObjectID]hs.ObjectID
	// isAccessory says that it is joined to another of whatever kind.
	isAccessory bool
	trace       *leaktrace.Trace
	joined      []*candidate
}

func (c *candidate) weight() int64 { return c.bytes + c.estimated }

// add counts the bytes of another candidate here too or, if sign is -1, no longer.
func (c *candidate) add(other *candidate, sign int64) {
	c.bytes = max(0, c.bytes+sign*other.bytes)
	c.estimated = max(0, c.estimated+sign*other.estimated)
	for i := range c.steps {
		c.steps[i].Bytes += sign * other.steps[i].Bytes
		c.estimates[i].Bytes += sign * other.estimates[i].Bytes
	}
}

// newCandidate measures a place that was judged to leak. It is nil if the last snapshot has nothing there.
func (s *Series) newCandidate(id placeID, kind string) *candidate {
	place := &s.places.All[id]
	if place.Routes != s.last.placed {
		return nil
	}
	head := s.holders.headOf(place.Example)
	if head == noNode || len(s.holders.objects[head]) == 0 {
		return nil
	}
	c := &candidate{place: id, kind: kind, holder: s.holders.holderAt(head), steps: s.steps(id)}
	for _, at := range s.snapshots {
		c.estimates = append(c.estimates, at.estimated.At(id))
	}
	s.choose(c, s.holders.objects[head])
	c.bytes = max(0, gain(c.steps).Bytes)
	c.estimated = max(0, gain(c.estimates).Bytes)
	if c.areSurvivors {
		c.bytes = s.survived.below.At(id).Bytes
		c.estimated = s.survived.estimated.At(id).Bytes
	}
	return c
}

// choose picks a candidate's objects from all at its holder.
func (s *Series) choose(c *candidate, all []hs.ObjectID) {
	among := func(set hs.Set) []hs.ObjectID {
		return slices.DeleteFunc(slices.Clone(all), func(o hs.ObjectID) bool { return !set.Has(o) })
	}
	survivors, added := among(s.survivors), among(s.added)
	c.areSurvivors = len(survivors) > 0 && (c.kind == KindSurvivor || c.kind == KindGrowth && rises(c.steps, countOf))
	c.all = all
	c.added = added
	switch {
	case c.areSurvivors:
		c.objects = survivors
	case len(added) > 0 && c.kind == KindLate:
		c.objects = added
	default:
		c.objects = all
	}
	if c.areSurvivors || len(added) == 0 {
		added = c.objects
	}
	c.example = s.example(added)
}

// example prefers the first object of a list, whose path is short. But a node of the
// program's own chain must be one that another holds, for the link to show.
func (s *Series) example(objects []hs.ObjectID) hs.ObjectID {
	routes := s.last.Routes
	byRoute := func(a, b hs.ObjectID) int { return int(routes.Of(a)) - int(routes.Of(b)) }
	if o := objects[0]; s.last.IsPlumbing(o) && !s.last.IsCallback(o) {
		return slices.MinFunc(objects, byRoute)
	}
	return slices.MaxFunc(objects, byRoute)
}

// splitByCallback makes a candidate for each function whose timers, subscriptions or the
// like have multiplied. It counts their objects one by one.
func (s *Series) splitByCallback(c *candidate) []*candidate {
	if !s.holders.goesByCallback(c.holder.head) {
		return []*candidate{c}
	}
	type part struct {
		callback string
		steps    []hs.Total
		survived int64
	}
	var parts bulk.Grouping[string, part]
	for i, at := range s.snapshots {
		objects, _ := at.graph.SelectClasses(s.ctx, at.program.Minus(at.explained), func(class *hs.Class) bool { return class.Name == s.classAt(c.place).Name })
		for o := range objects.All() {
			if at.graph.Bytes(o) == 0 || s.headOf(at, o) != c.place || at.Routes.Owner(o) != o {
				continue
			}
			callback := at.CallbackOf(o).Title
			p, isNew := parts.At(callback)
			if isNew {
				*p = part{callback: callback, steps: make([]hs.Total, len(s.snapshots))}
			}
			p.steps[i].Count++
			s.walkBelow(at, o, func(below hs.ObjectID) {
				p.steps[i].Bytes += at.graph.Bytes(below)
				if at == s.last && s.survivors.Has(below) {
					p.survived += at.graph.Bytes(below)
				}
			})
		}
	}
	groups := s.holders.groupsAt(c.holder.head)
	var split []*candidate
	for _, p := range parts.Groups {
		i := slices.IndexFunc(groups, func(g *group) bool { return g.Callback.Title == p.callback })
		gained := gain(p.steps)
		if i < 0 || gained.Count <= 0 && (c.hasInnerLeak || gained.Bytes < c.bytes/2) {
			continue
		}
		one := &candidate{place: c.place, kind: c.kind, holder: groups[i].Holder, steps: p.steps, bytes: max(0, gained.Bytes)}
		one.estimates = make([]hs.Total, len(p.steps))
		if c.kind == KindGrowth && !rises(p.steps, countOf) && !rises(p.steps, bytesOf) {
			one.kind = KindSurvivor
		}
		s.choose(one, groups[i].objects)
		if one.areSurvivors {
			one.bytes = p.survived
		}
		if one.kind != KindSurvivor || one.areSurvivors {
			split = append(split, one)
		}
	}
	if len(split) == 1 {
		split[0].estimated = c.estimated
		split[0].estimates = c.estimates
	}
	return split
}

// heaviestBelow follows the example's paths down for as long as one place has most of the bytes.
func (s *Series) heaviestBelow(c *candidate) hs.ObjectID {
	const deepest = 12
	at, o := s.last, c.example
	bytesAt := func(o hs.ObjectID) int64 {
		id, _ := at.placed.PlaceOf(o)
		return at.below.At(id).Bytes
	}
	for range deepest {
		heaviest, most := hs.None, int64(0)
		for m := range at.graph.Members(o) {
			child := m.Ref.Target()
			isBelow := m.Kind.IsVisible() && at.Routes.Forest().Parent(child) == m.Holder && at.program.Has(child) && at.graph.Bytes(child) > 0
			if isBelow && s.headOf(at, child) != c.place && bytesAt(child) > most {
				heaviest = child
				most = bytesAt(child)
			}
		}
		if heaviest == hs.None || most < bytesAt(o)/2 {
			break
		}
		o = heaviest
	}
	return o
}
