package match

import (
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// identityTable is a hash table of objects by identity. A slot is the identity
// and the object, so that a probe touches nothing else.
type identityTable []uint64

func (t identityTable) start(identity uint32) int {
	return int(uint64(identity*0x9e3779b1) * uint64(len(t)) >> 32)
}

// find returns the object with an identity and a class, or else the free slot for
// it and any object that has the identity with another class.
func (t identityTable) find(s *side, identity, class uint32) (found hs.ObjectID, free int, otherClass hs.ObjectID) {
	for i := t.start(identity); ; i++ {
		if i == len(t) {
			i = 0
		}
		switch o := hs.ObjectID(t[i]); {
		case o == hs.None:
			return hs.None, i, otherClass
		case uint32(t[i]>>32) != identity:
		case s.class(o) == class:
			return o, 0, hs.None
		default:
			otherClass = o
		}
	}
}

// pairByIdentity pairs the objects whose class and identity are unique on both
// sides. It reports whether the identities agree as they do within one run.
func (m *matcher) pairByIdentity() (agree bool) {
	a, b := &m.a, &m.b
	table := identityTable(bulk.Make[uint64](a.countIdentified()*3/2 + 1))
	defer bulk.Release(table)
	// Objects whose hashes collide are left for their owners to tell apart.
	ambiguous := a.NewSet()
	for o, identity := range m.identified(a, table) {
		if twin, free, _ := table.find(a, identity, a.class(o)); twin != hs.None {
			ambiguous.Add(twin)
		} else {
			table[free] = uint64(identity)<<32 | uint64(o)
		}
	}
	var found, clashes, metadata, metadataFound int
	for o, identity := range m.identified(b, table) {
		twin, _, clash := table.find(a, identity, b.class(o))
		isMetadata := b.Class(o).Origin == hs.OriginMetadata
		found += count(twin != hs.None)
		clashes += count(clash != hs.None)
		metadata += count(isMetadata)
		metadataFound += count(isMetadata && twin != hs.None)
		if twin == hs.None && b.Info().IdentitiesAreIDs {
			twin = clash // an object can change its class, as a DOM node does when it is detached
		}
		switch {
		case twin == hs.None:
		case a.open.Has(twin):
			m.join(twin, o)
		default:
			ambiguous.Add(twin)
		}
	}
	for o := range b.all.Minus(b.open).All() {
		if twin := m.partner[o]; ambiguous.Has(twin) {
			a.open.Add(twin)
			b.open.Add(o)
		}
	}
	// Two runs use the same ids for different objects, so that the classes of many clash.
	if b.Info().IdentitiesAreIDs {
		return clashes*50 <= found
	}
	// Code and classes mostly last as long as a run does, and get other hashes in the next.
	return metadataFound*5 >= metadata
}

func (s *side) countIdentified() (n int) {
	for o := range s.all.All() {
		n += count(s.identities[o] != 0)
	}
	return n
}

// identified yields the objects that have an identity, with it. It fetches their
// slots of the table a batch ahead, so that the cache misses overlap.
func (m *matcher) identified(s *side, table identityTable) iter.Seq2[hs.ObjectID, uint32] {
	const batch = 512
	return func(yield func(hs.ObjectID, uint32) bool) {
		var objects [batch]hs.ObjectID
		for from := 0; from <= s.Len(); from += batch {
			// No processor could predict which objects have one, so it writes down each, and counts only those.
			n := uint(0)
			for o := range s.all.Between(from, min(from+batch, s.Len()+1)) {
				objects[n] = o
				n += bulk.OneIf(s.identities[o] != 0)
			}
			var sum uint64
			for _, o := range objects[:n] {
				sum += table[table.start(s.identities[o])]
			}
			bulk.Consume(sum)
			for _, o := range objects[:n] {
				if m.cancel.Requested() || !yield(o, s.identities[o]) {
					return
				}
			}
		}
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
