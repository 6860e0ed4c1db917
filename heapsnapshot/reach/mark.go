// Package reach answers what is alive and what can be reached from where. It is
// the one place that knows how weak references and ephemerons behave.
package reach

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A Rule says whether a walk may cross one reference. A nil Rule allows all.
// Walks may call it from several goroutines.
type Rule func(holder hs.ObjectID, slot int, target hs.ObjectID) bool

// batch is how many objects are visited together.
const batch = 256

// nearby is how far, in ids, an object is likely to be in the cache along with another.
const nearby = 256

// marker is a collector's mark phase. It runs on one core: marking on several
// takes an atomic write for each object, and those cost more than the cores give.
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

	// far is the marked objects that lie elsewhere in the columns. They wait until
	// there are many, and are then visited in order, which the memory serves much faster.
	far []hs.ObjectID

	// waiting holds the values of ephemerons whose keys are not marked yet. Waking
	// them by key, not by rescanning, keeps a chain of ephemerons linear.
	waiting map[hs.ObjectID][]hs.ObjectID
	awaited hs.Set
}

// run marks all that the pending objects keep alive. They are marked already.
func (m *marker) run(ctx context.Context, pending []hs.ObjectID) error {
	m.marked.Add(hs.None) // saves a test per reference
	defer m.marked.Remove(hs.None)
	var objects [batch]hs.ObjectID
	for rounds := 0; len(pending)+len(m.far) > 0; rounds++ {
		if rounds%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(pending) == 0 {
			pending, m.far = m.inOrder(m.far), pending
		}
		rest := max(0, len(pending)-batch)
		n := copy(objects[:], pending[rest:])
		pending = m.visit(objects[:n], pending[:rest])
	}
	return nil
}

// inOrder sorts objects by id, if they are enough to pay for a pass over a set.
func (m *marker) inOrder(objects []hs.ObjectID) []hs.ObjectID {
	if len(objects) < m.g.Len()/512 {
		return objects
	}
	return slices.AppendSeq(objects[:0], m.g.NewSet(objects...).All())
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
			if marked.Add(target); target-o+nearby < 2*nearby {
				found = append(found, target)
			} else {
				m.far = append(m.far, target)
			}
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
	if ref.IsStrong() {
		return true
	}
	key := m.g.EphemeronKey(holder, slot)
	if m.marked.Has(key) && !m.gone(key) || m.aliveAnyway != nil && m.aliveAnyway(key) {
		return true
	}
	if m.waiting == nil {
		m.waiting, m.awaited = map[hs.ObjectID][]hs.ObjectID{}, m.g.NewSet()
	}
	m.waiting[key] = append(m.waiting[key], ref.Target())
	m.awaited.Add(key)
	return false
}

func (m *marker) gone(o hs.ObjectID) bool { return m.removed != nil && m.removed(o) }

func (m *marker) wake(key hs.ObjectID, found []hs.ObjectID) []hs.ObjectID {
	if !m.awaited.Has(key) {
		return found
	}
	for _, value := range m.waiting[key] {
		if !m.marked.Has(value) {
			m.marked.Add(value)
			found = append(found, value)
		}
	}
	delete(m.waiting, key)
	return found
}
