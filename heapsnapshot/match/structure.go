package match

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// pairByStructure spreads from the pairs that are known to what they hold.
func (m *matcher) pairByStructure(identified hs.Set) {
	if m.a.open.Has(hs.Root) && m.b.open.Has(hs.Root) {
		m.pair(hs.Root, hs.Root)
		m.drain()
	}
	for o := range identified.All() {
		m.pending = append(m.pending, o)
		m.drain()
	}
	m.pairLeftovers()
}

func (m *matcher) pair(a, b hs.ObjectID) {
	m.join(a, b)
	m.pending = append(m.pending, b)
}

// drain compares all that is pending. A pair whose elements were put off has its turn only when nothing else has.
func (m *matcher) drain() {
	m.comparePending()
	for len(m.putOff) > 0 && !m.cancel.Requested() {
		b := m.putOff[0]
		m.putOff = m.putOff[1:]
		m.pairMembers(m.partner[b], b)
		m.comparePending()
	}
}

func (m *matcher) comparePending() {
	for len(m.pending) > 0 {
		b := m.pending[len(m.pending)-1]
		m.pending = m.pending[:len(m.pending)-1]
		if !m.cancel.Requested() {
			m.compare(m.partner[b], b)
		}
	}
}

// compare pairs what a pair holds. Fields stay in their slots, but the contents
// of a collection move, so those go by what they mean.
func (m *matcher) compare(a, b hs.ObjectID) {
	// V8 leaves out the references that are empty, so its objects have no fixed slots.
	if m.b.lacksIdentities {
		m.pairNamed(a, b)
		return
	}
	if b == hs.Root || m.b.Class(b).Kind.IsCollection() {
		m.pairMembers(a, b)
		return
	}
	refsA, refsB := m.a.Refs(a), m.b.Refs(b)
	for slot, ref := range refsB[:min(len(refsA), len(refsB))] {
		inA, inB := refsA[slot].Target(), ref.Target()
		switch {
		case !m.b.open.Has(inB) || !m.alike(inA, inB):
		case m.b.Class(inB).Kind == hs.KindList && m.b.Runtime().IsPart(b, inB):
			m.pairMembers(a, b)
		default:
			m.pair(inA, inB)
		}
	}
}

// alike reports whether two objects are both open and could be the same one.
func (m *matcher) alike(a, b hs.ObjectID) bool {
	if !m.a.open.Has(a) || !m.b.open.Has(b) || m.a.class(a) != m.b.class(b) || m.a.Identity(a) != m.b.Identity(b) {
		return false
	}
	return m.content(&m.a, a) == m.content(&m.b, b)
}

// pairLeftovers finds what has moved to another owner. Content is evidence only
// if just one object on each side has it, but colliding identities always are.
func (m *matcher) pairLeftovers() {
	if m.a.open.First() == hs.None || m.b.open.First() == hs.None {
		return
	}
	type candidates struct {
		inA      []hs.ObjectID
		countInB int
	}
	byDigest := map[uint64]candidates{}
	isClassInA := make([]bool, len(m.a.classKey)+len(m.b.classKey)+1)
	for o := range m.a.open.All() {
		if d := m.telltale(&m.a, o); d != 0 && !m.cancel.Requested() {
			byDigest[d] = candidates{inA: append(byDigest[d].inA, o)}
			isClassInA[m.a.class(o)] = true
		}
	}
	type leftover struct {
		object hs.ObjectID
		digest uint64
	}
	var inB []leftover
	for o := range m.b.open.All() {
		if m.cancel.Requested() {
			return
		}
		if !isClassInA[m.b.class(o)] {
			continue
		}
		if d := m.telltale(&m.b, o); len(byDigest[d].inA) > 0 {
			byDigest[d] = candidates{byDigest[d].inA, byDigest[d].countInB + 1}
			inB = append(inB, leftover{o, d})
		}
	}
	for _, b := range inB {
		c := byDigest[b.digest]
		if len(c.inA) == 0 || m.b.Identity(b.object) == 0 && (len(c.inA) > 1 || c.countInB > 1) {
			continue
		}
		for len(c.inA) > 1 && !m.a.open.Has(c.inA[0]) {
			c.inA = c.inA[1:]
		}
		byDigest[b.digest] = c
		if m.alike(c.inA[0], b.object) {
			m.pair(c.inA[0], b.object)
			m.drain()
		}
	}
}
