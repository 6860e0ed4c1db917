// Package reach answers what is alive and what can be reached from where. It is
// the one place that knows how weak references and ephemerons behave.
package reach

import (
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// A Rule says whether a walk may cross one reference. A nil Rule allows all.
// Walks call it from several goroutines.
type Rule func(holder hs.ObjectID, slot int, target hs.ObjectID) bool

// batch is how many objects a worker visits between looks at the shared pool.
const batch = 2048

// marker is a collector's mark phase.
type marker struct {
	g      *hs.Graph
	marked hs.Set
	rule   Rule
	// aliveAnyway holds keys of ephemerons that count as alive without being marked.
	aliveAnyway func(hs.ObjectID) bool

	// waiting holds the values of ephemerons whose keys are not marked yet. Waking
	// them by key, not by rescanning, keeps a chain of ephemerons linear.
	waiting map[hs.ObjectID][]hs.ObjectID
	keys    hs.Set
	woken   map[hs.ObjectID]bool

	// The mutex guards the maps above and the pool of work below.
	mu      sync.Mutex
	changed sync.Cond
	pool    [][]hs.ObjectID
	busy    int
}

// run marks all that the pending objects keep alive. They are marked already.
func (m *marker) run(ctx context.Context, pending []hs.ObjectID) error {
	if len(pending) == 0 {
		return nil
	}
	m.changed.L = &m.mu
	m.waiting, m.woken, m.keys = map[hs.ObjectID][]hs.ObjectID{}, map[hs.ObjectID]bool{}, m.g.NewSet()
	for _, e := range m.g.Ephemerons() {
		m.keys.Add(e.Key)
	}
	m.marked.Add(hs.None) // saves a test per reference
	m.pool = [][]hs.ObjectID{pending}
	var workers sync.WaitGroup
	for range parallel.Workers(m.g.Len()) {
		workers.Go(func() { m.work(ctx) })
	}
	workers.Wait()
	m.marked.Remove(hs.None)
	return ctx.Err()
}

func (m *marker) work(ctx context.Context) {
	var current []hs.ObjectID
	for stack := m.take(); stack != nil; stack = m.take() {
		for visited := 0; len(stack) > 0; {
			// Objects of one batch do not depend on each other, so the processor
			// overlaps their cache misses. One at a time, it would wait for each.
			rest := max(0, len(stack)-batch)
			current = append(current[:0], stack[rest:]...)
			stack = m.visit(current, stack[:rest])
			if visited += len(current); visited >= batch {
				if visited = 0; ctx.Err() != nil {
					break
				}
				stack = m.share(stack)
			}
		}
		m.mu.Lock()
		m.busy--
		m.mu.Unlock()
		m.changed.Broadcast()
	}
}

// take waits for work. It returns nil when there is none and none can come.
func (m *marker) take() []hs.ObjectID {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.pool) == 0 {
		if m.busy == 0 {
			return nil
		}
		m.changed.Wait()
	}
	stack := m.pool[len(m.pool)-1]
	m.pool = m.pool[:len(m.pool)-1]
	m.busy++
	return stack
}

// share leaves the older half of a stack for the other workers, if they have nothing.
func (m *marker) share(stack []hs.ObjectID) []hs.ObjectID {
	m.mu.Lock()
	defer m.mu.Unlock()
	half := len(stack) / 2
	if len(m.pool) > 0 || half == 0 {
		return stack
	}
	m.pool = append(m.pool, stack[:half:half])
	m.changed.Signal()
	return stack[half:]
}

// visit marks what the objects refer to, and appends the newly marked to found.
func (m *marker) visit(objects, found []hs.ObjectID) []hs.ObjectID {
	g, marked, rule := m.g, m.marked, m.rule
	for _, o := range objects {
		for slot, ref := range g.Refs(o) {
			target := ref.Target()
			switch {
			case ref.IsWeak(), rule != nil && !rule(o, slot, target):
			case ref.IsConditional() && m.waits(o, slot, target):
			case marked.Claim(target):
				found = append(found, target)
			}
		}
		if m.keys.Has(o) {
			found = m.wake(o, found)
		}
	}
	return found
}

// waits reports whether the value of an ephemeron has to wait for its key.
func (m *marker) waits(holder hs.ObjectID, slot int, value hs.ObjectID) bool {
	key := m.g.EphemeronKey(holder, slot)
	if m.aliveAnyway != nil && m.aliveAnyway(key) {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.woken[key] {
		m.waiting[key] = append(m.waiting[key], value)
	}
	return !m.woken[key]
}

func (m *marker) wake(key hs.ObjectID, found []hs.ObjectID) []hs.ObjectID {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.woken[key] = true
	for _, value := range m.waiting[key] {
		if m.marked.Claim(value) {
			found = append(found, value)
		}
	}
	delete(m.waiting, key)
	return found
}
