package compare

import (
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// growth is a place that leaks.
type growth struct {
	place placeID
	kind  string
	// head is the holder in the last snapshot, and callback the function behind the
	// objects, if they go by that.
	head     int
	callback string
	// objects is what the query selects: see Leak.Survivors.
	objects              []hs.ObjectID
	areSurvivors, areNew bool
	bytes, estimated     int64
	steps                []hs.Total
	// isTree says that it stands for a widget tree that grows, and growsTree that it is the cause of one.
	isTree, growsTree bool

	// example is one of the objects that the first snapshot lacks, if there is one: the
	// holder's first element may well be innocent.
	example hs.ObjectID
}

// newGrowth is nil if the last snapshot has nothing at the place.
func (s *series) newGrowth(id placeID, kind string) *growth {
	place := &s.places.All[id]
	if place.Routes != s.last.placed {
		return nil
	}
	g := &growth{place: id, kind: kind, head: s.holders.headOf(place.Example), steps: s.steps(id)}
	if g.head == noNode || len(s.holders.objects[g.head]) == 0 {
		return nil
	}
	s.choose(g, s.holders.objects[g.head])
	first := s.snapshots[0]
	g.bytes = max(0, gain(g.steps).Bytes)
	g.estimated = max(0, s.last.estimated.At(id).Bytes-first.estimated.At(id).Bytes)
	if g.areSurvivors {
		g.bytes = s.survived.below.At(id).Bytes
		g.estimated = s.survived.estimated.At(id).Bytes
	}
	return g
}

// choose picks a growth's objects from all at its holder.
func (s *series) choose(g *growth, all []hs.ObjectID) {
	among := func(set hs.Set) []hs.ObjectID {
		return slices.DeleteFunc(slices.Clone(all), func(o hs.ObjectID) bool { return !set.Has(o) })
	}
	survivors, added := among(s.survivors), among(s.added)
	g.areSurvivors = len(survivors) > 0 && (g.kind == KindSurvivor || g.kind == KindGrowth && rises(g.steps, countOf))
	g.areNew = len(added) > 0 && g.kind == KindLate
	switch {
	case g.areSurvivors:
		g.objects = survivors
	case g.areNew:
		g.objects = added
	default:
		g.objects = all
	}
	if g.areSurvivors || len(added) == 0 {
		added = g.objects
	}
	g.example = s.example(added)
}

// example prefers the first object of a list, whose path is short. But a node of the
// program's own chain must be one that another holds, for the link to show.
func (s *series) example(objects []hs.ObjectID) hs.ObjectID {
	routes := s.last.Routes
	byRoute := func(a, b hs.ObjectID) int { return int(routes.Of(a)) - int(routes.Of(b)) }
	if o := objects[0]; s.last.IsPlumbing(o) && !s.last.IsCallback(o) {
		return slices.MinFunc(objects, byRoute)
	}
	return slices.MaxFunc(objects, byRoute)
}

// splitByCallback makes a growth for each function whose timers, subscriptions or the
// like have multiplied. It counts their objects one by one.
func (s *series) splitByCallback(g *growth) []*growth {
	if !s.holders.goesByCallback(g.head) {
		return []*growth{g}
	}
	type part struct {
		callback string
		steps    []hs.Total
		survived int64
	}
	var parts bulk.Grouping[string, part]
	for i, at := range s.snapshots {
		objects, _ := at.graph.SelectClasses(s.ctx, at.program.Minus(at.explained), func(c *hs.Class) bool { return c.Name == s.classAt(g.place).Name })
		for o := range objects.All() {
			if at.graph.Bytes(o) == 0 || s.headOf(at, o) != g.place || at.Routes.Owner(o) != o {
				continue
			}
			callback := at.CallbackOf(o)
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
	byCallback := map[string][]hs.ObjectID{}
	for _, o := range s.holders.objects[g.head] {
		callback := s.last.CallbackOf(o)
		byCallback[callback] = append(byCallback[callback], o)
	}
	var split []*growth
	for _, p := range parts.Groups {
		all := byCallback[p.callback]
		gained := gain(p.steps)
		if len(all) == 0 || gained.Count <= 0 && gained.Bytes < g.bytes/2 {
			continue
		}
		one := &growth{place: g.place, kind: g.kind, head: g.head, callback: p.callback, steps: p.steps, bytes: max(0, gained.Bytes)}
		if g.kind == KindGrowth && !rises(p.steps, countOf) && !rises(p.steps, bytesOf) {
			one.kind = KindSurvivor
		}
		s.choose(one, all)
		if one.areSurvivors {
			one.bytes = p.survived
		}
		if one.kind != KindSurvivor || one.areSurvivors {
			split = append(split, one)
		}
	}
	if len(split) == 1 {
		split[0].estimated = g.estimated
	}
	return split
}

func (s *series) describe(g *growth) *draft {
	s.last.Focus(g.objects)
	defer s.last.Focus(nil)
	var trace *leaktrace.Trace
	if multiplies := gain(g.steps).Count > 0; multiplies {
		trace = s.last.Trace(g.example)
	} else {
		trace = s.last.TraceWaste(g.example)
	}
	digests := s.holders.digestsOf(g.head)
	isUnique := s.holders.uses[digests.Short] == 1
	if s.holders.goesByCallback(g.head) {
		digests = digests.With(g.callback)
	}
	d := newDraft(g.kind, trace, digests, isUnique)
	d.Steps = g.steps
	d.Survivors = g.areSurvivors
	d.Added = g.areNew
	d.Count = int64(len(g.objects))
	d.Bytes = g.bytes
	d.EstimatedBytes = g.estimated
	d.objects = g.objects
	d.entries = slices.Concat(g.objects, trace.Plumbing)

	heaviest := s.heaviestBelow(g)
	d.isSetApart = trace.IsSetApartWith(heaviest, gain(g.steps).Bytes)
	d.Message = s.message(g, trace, heaviest)
	if g.growsTree {
		d.Message += ". The widgets that show the entries stay mounted, and count here too"
	}
	d.Advice = s.advice(g, d)
	if g.isTree {
		d.Culprit = leaktrace.WidgetTree
	} else if trace.Fix == "" && !d.isSetApart {
		s.blameView(d, g, heaviest)
	}
	return d
}

// blameView makes a view the culprit, if most of the growth is only what it pins.
func (s *series) blameView(d *draft, g *growth, heaviest hs.ObjectID) {
	view, advice := s.last.PinAdvice(g.example, heaviest)
	if view == hs.None {
		return
	}
	d.Message += ", which pins more than it shows"
	d.Advice = advice + " If their number is not meant to grow either: " + d.Advice
	d.Culprit = s.last.TraceWaste(view).Culprit
}

// heaviestBelow follows the example's paths down for as long as one place has most of the bytes.
func (s *series) heaviestBelow(g *growth) hs.ObjectID {
	const deepest = 12
	at, o := s.last, g.example
	bytesAt := func(o hs.ObjectID) int64 {
		id, _ := at.placed.PlaceOf(o)
		return at.below.At(id).Bytes
	}
	for range deepest {
		heaviest, most := hs.None, int64(0)
		for m := range at.graph.Members(o) {
			child := m.Ref.Target()
			isBelow := m.Kind.IsVisible() && at.Routes.Forest().Parent(child) == m.Holder && at.program.Has(child) && at.graph.Bytes(child) > 0
			if isBelow && s.headOf(at, child) != g.place && bytesAt(child) > most {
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

func (s *series) message(g *growth, trace *leaktrace.Trace, heaviest hs.ObjectID) string {
	first, last := g.steps[0], g.steps[len(g.steps)-1]
	things := trace.Things(int64(len(g.objects))) + s.last.MadeIn(g.objects)
	var message string
	switch {
	case g.areSurvivors && g.kind == KindGrowth && len(g.steps) > 2:
		message = "Grows at every step. The first step added " + things
	case g.areSurvivors:
		message = "Made in the first step and still alive: " + things
	case g.areNew:
		message = "New since the first snapshot, though not at every step: " + things
	case g.kind == KindGrowth && rises(g.steps, countOf):
		message = fmt.Sprintf("Grows at every step, from %s to %s", words.Number(first.Count), things)
	case g.kind == KindGrowth && s.lengthens(g.place):
		return fmt.Sprintf("Longer at every step, from %s to %s: %s",
			words.Number(s.snapshots[0].lengths.At(g.place).Count), words.Number(s.last.lengths.At(g.place).Count), things)
	case g.kind == KindGrowth && s.outgrows(g.place):
		return fmt.Sprintf("Outgrew its storage, from %s to %s, with entries that the snapshot does not list, such as small integers: %s",
			words.Bytes(s.snapshots[0].lengths.At(g.place).Bytes), words.Bytes(s.last.lengths.At(g.place).Bytes), things)
	case last.Count > first.Count:
		message = fmt.Sprintf("More in the end, from %s to %s", words.Number(first.Count), things)
	case last.Bytes > first.Bytes:
		message = fmt.Sprintf("Larger in the end, from %s to %s: %s", words.Bytes(first.Bytes), words.Bytes(last.Bytes), things)
	default:
		// What has grown is outside the snapshot, or counts for a finding below this one.
		message = "More memory in the end hangs from " + things
	}
	if !g.isTree {
		message += trace.Burden(heaviest)
	}
	if g.estimated > 0 {
		message += ", with about " + words.Bytes(g.estimated) + " that the snapshot does not count"
	}
	return message
}

func (s *series) advice(g *growth, d *draft) string {
	if d.isSetApart {
		return d.trace.ApartAdvice()
	}
	advice := d.trace.Advice()
	if g.isTree {
		advice = "These widgets are all mounted. Take out of the tree those that are done with, or build them on demand, as ListView.builder does."
	}
	for _, u := range s.last.unowned {
		if u.Route == s.last.Routes.Of(g.example) && g.estimated > g.bytes {
			advice = u.Advice(d.trace)
		}
	}
	if g.kind != KindGrowth {
		advice = "If this is set up once and meant to stay, warm up before the first snapshot, or accept " + g.kind + ":" + d.Signature + ". Otherwise: " + advice
	}
	return advice
}
