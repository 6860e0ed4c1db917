// Package reach answers what is alive and what can be reached from where. It marks
// as a collector does: a weak reference keeps nothing alive, and the value of an
// ephemeron lives while both its holder and its key do.
package reach

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// A Rule says whether a walk may cross one reference. A nil Rule allows all.
// Walks may call it from several goroutines.
type Rule func(holder hs.ObjectID, slot int, target hs.ObjectID) bool

// batch is how many objects are visited together.
const batch = 256

// nearby is how far, in ids, an object is likely to be in the cache along with another.
const nearby = 256

// marker is a collector's mark phase.
type marker struct {
	g      *hs.Graph
	marked hs.Set
	rule   Rule
	// aliveAnyway tells the keys of ephemerons that count as alive without being marked.
	aliveAnyway func(hs.ObjectID) bool
	// removed tells the objects that were marked in advance to keep the walk out.
	removed func(hs.ObjectID) bool
	// Objects of a class that is avoided are marked, but go to postponed unvisited.
	avoided   []bool
	postponed []hs.ObjectID

	// anchors, if set, has the values of ephemerons, which then depend on nothing else.
	anchors *Entries

	// far is the marked objects that lie elsewhere in the columns. They wait until
	// there are many, and are then visited in order, which the memory serves much faster.
	far backlog
	// swept is scratch space of sweep.
	swept []hs.ObjectID

	// waiting holds the values of ephemerons whose keys are not marked yet. Waking
	// them by key, not by rescanning, keeps a chain of ephemerons linear.
	waiting map[hs.ObjectID][]hs.ObjectID
	awaited hs.Set
}

// run marks all that the pending objects keep alive. They are marked already.
func (m *marker) run(ctx context.Context, pending []hs.ObjectID) error {
	m.marked.Add(hs.None) // saves a test per reference
	defer m.marked.Remove(hs.None)
	m.descend(ctx, pending)
	for m.far.len() > 0 && ctx.Err() == nil {
		count := m.far.len()
		// Sorting takes a pass over a set, which a few objects would not pay for.
		if m.far.filedCount == 0 {
			pending = append(pending[:0], m.far.listed...)
			m.far.listed = m.far.listed[:0]
			m.descend(ctx, pending)
			continue
		}
		sorted := m.far.take(m.g)
		if workers := parallel.Workers(count); workers > 1 && count >= m.g.Len()/256 {
			m.spread(ctx, sorted, min(workers, maxMarkers))
		} else {
			m.sweep(ctx, sorted, []*marker{m})
		}
	}
	return ctx.Err()
}

// sweep has some markers descend from the pending objects, in the order of their ids.
func (m *marker) sweep(ctx context.Context, pending hs.Set, markers []*marker) {
	// The caller looks at the context.
	_ = parallel.Ranges(ctx, m.g.Len()+1, len(markers), func(worker, from, to int) {
		w := markers[worker]
		w.swept = slices.AppendSeq(w.swept[:0], pending.Between(from, to))
		w.descend(ctx, w.swept)
	})
}

// descend visits the pending objects and all that they lead to nearby. It overwrites pending.
func (m *marker) descend(ctx context.Context, pending []hs.ObjectID) {
	var objects [batch]hs.ObjectID
	for rounds := 1; len(pending) > 0 && (rounds%1024 != 0 || ctx.Err() == nil); rounds++ {
		rest := max(0, len(pending)-batch)
		n := copy(objects[:], pending[rest:])
		pending = m.visit(objects[:n], pending[:rest])
	}
}

// maxMarkers bounds the copies of the marks, and the work that is done twice.
const maxMarkers = 4

// spread is sweep on several cores. Each marks in a copy of its own, because an
// atomic write for each object would cost more than the cores give. Two may then
// visit the same object, which does no harm.
func (m *marker) spread(ctx context.Context, pending hs.Set, workers int) {
	helpers := make([]*marker, workers)
	for i := range helpers {
		helpers[i] = &marker{g: m.g, marked: m.marked.Clone(), rule: m.rule, aliveAnyway: m.aliveAnyway, removed: m.removed, avoided: m.avoided, anchors: m.anchors}
	}
	m.sweep(ctx, pending, helpers)
	for _, helper := range helpers {
		m.marked.AddAll(helper.marked)
		m.far.merge(m.g, &helper.far)
		m.postponed = append(m.postponed, helper.postponed...)
		for key, values := range helper.waiting {
			m.wait(key, values...)
		}
	}
	for key := range m.waiting {
		if m.marked.Has(key) && !m.gone(key) {
			m.far.listed = m.wake(key, m.far.listed)
		}
	}
}

// visit marks what the objects refer to. Of the newly marked, it appends those
// nearby to found, and leaves the others for later.
func (m *marker) visit(objects, found []hs.ObjectID) []hs.ObjectID {
	g, marked := m.g, m.marked
	g.Prefetch(objects)
	for _, o := range objects {
		if m.avoided != nil && m.avoided[g.ClassID(o)] {
			m.postponed = append(m.postponed, o)
			continue
		}
		for slot, ref := range g.Refs(o) {
			target := ref.Target()
			if marked.Has(target) || (!ref.IsStrong() || m.rule != nil) && !m.crosses(o, slot, ref) {
				continue
			}
			marked.Add(target)
			// The ids are unsigned, so this one comparison tests the distance in both directions.
			if target-o+nearby < 2*nearby {
				found = append(found, target)
			} else {
				m.far.add(g, target)
			}
		}
		if m.anchors != nil {
			found = m.markNew(m.anchors.HangingFrom(o), found)
		}
		if len(m.waiting) > 0 {
			found = m.wake(o, found)
		}
	}
	return found
}

func (m *marker) crosses(holder hs.ObjectID, slot int, ref hs.Ref) bool {
	if ref.IsWeak() || m.rule != nil && !m.rule(holder, slot, ref.Target()) {
		return false
	}
	if ref.IsStrong() || m.anchors != nil {
		return ref.IsStrong()
	}
	key := m.g.EphemeronKey(holder, slot)
	if m.marked.Has(key) && !m.gone(key) || m.aliveAnyway != nil && m.aliveAnyway(key) {
		return true
	}
	m.wait(key, ref.Target())
	return false
}

func (m *marker) wait(key hs.ObjectID, values ...hs.ObjectID) {
	if m.waiting == nil {
		m.waiting = map[hs.ObjectID][]hs.ObjectID{}
		m.awaited = m.g.NewSet()
	}
	m.waiting[key] = append(m.waiting[key], values...)
	m.awaited.Add(key)
}

func (m *marker) gone(o hs.ObjectID) bool { return m.removed != nil && m.removed(o) }

func (m *marker) wake(key hs.ObjectID, found []hs.ObjectID) []hs.ObjectID {
	if !m.awaited.Has(key) {
		return found
	}
	found = m.markNew(m.waiting[key], found)
	delete(m.waiting, key)
	return found
}

// markNew marks some objects, and appends to found those that were not marked before.
func (m *marker) markNew(objects, found []hs.ObjectID) []hs.ObjectID {
	for _, o := range objects {
		if !m.marked.Has(o) {
			m.marked.Add(o)
			found = append(found, o)
		}
	}
	return found
}
