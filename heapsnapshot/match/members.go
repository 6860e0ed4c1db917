package match

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// member is an object without a partner that a collection holds.
type member struct {
	object hs.ObjectID
	isPart bool
	// place digests the key or the name that it is held under. It is 0 for an
	// element or a member of a set, whose place means little.
	place uint64
	index int
	// digest is what the current round pairs by.
	digest uint64
}

func (m *matcher) members(s *side, o hs.ObjectID, into []member) []member {
	for held := range s.MembersIn(o, s.open) {
		target := held.Ref.Target()
		if held.Kind == hs.LinkUnused && s.Bytes(target) > 0 {
			continue
		}
		next := member{object: target, index: held.Index, isPart: held.Kind == hs.LinkPart}
		switch held.Kind {
		case hs.LinkElement:
			// An object of JavaScript has the keys that are numbers as elements, as Node's table of timers does.
			if !s.Class(o).Kind.IsCollection() && s.NameMayBeData(held.Holder, held.Slot) {
				next.place = mix(uint64(held.Index), uint64(held.Kind)) | 1
			}
		case hs.LinkMember, hs.LinkKey:
		case hs.LinkValue, hs.LinkEntry:
			next.place = m.outline(s, held.Key) | 1
		default:
			// One snapshot may know an isolate's name and the other not.
			thread := route.ThreadIdentity(s.Graph, held.Thread, true)
			next.place = mix(mix(digestText(held.Name), digestText(thread)), uint64(held.Kind)) | 1
			if held.Kind == hs.LinkStatic {
				next.place = mix(next.place, uint64(held.Slot)) | 1 // names repeat
			}
		}
		// V8 cannot grow an object, so storage of another size is a new one.
		if next.isPart && s.lacksIdentities {
			next.place = mix(next.place, uint64(s.Bytes(target))) | 1
		}
		into = bulk.Append(into, next)
	}
	return into
}

// pairNamed pairs the members that have a key or a name, and puts off the elements. Without identities those
// are the weakest evidence, and a field elsewhere may tell which of them is which.
func (m *matcher) pairNamed(a, b hs.ObjectID) {
	if !m.listMembers(a, b) {
		return
	}
	m.round(func(s *side, held member) uint64 {
		if held.place == 0 {
			return 0
		}
		return mix(held.place, m.outline(s, held.object))
	})
	isElement := func(held member) bool { return held.place == 0 }
	if slices.ContainsFunc(m.inA, isElement) && slices.ContainsFunc(m.inB, isElement) {
		m.putOff = append(m.putOff, b)
	}
}

// listMembers fills inA and inB, and reports whether there is anything to pair.
func (m *matcher) listMembers(a, b hs.ObjectID) bool {
	m.inB = m.members(&m.b, b, m.inB[:0])
	if len(m.inB) == 0 {
		return false
	}
	m.inA = m.members(&m.a, a, m.inA[:0])
	return true
}

// pairMembers pairs in rounds, from the surest evidence to the weakest.
func (m *matcher) pairMembers(a, b hs.ObjectID) {
	if !m.listMembers(a, b) {
		return
	}

	// Without identities, an element that has moved would be taken for its neighbour, and its storage for new.
	var twins int
	var twinsShifted bool
	if m.b.lacksIdentities {
		twins, twinsShifted = m.round(func(s *side, held member) uint64 {
			if held.place != 0 {
				return 0
			}
			return mix(m.fingerprint(s, held.object, fingerprintDepth), m.build(s, held.object))
		})
	}
	// Members pair up if they are under the same key or name, whatever they hold now.
	// Elements have neither, so they must have the same contents.
	anchors, shifted := m.round(func(s *side, held member) uint64 {
		if held.place != 0 {
			return mix(held.place, m.outline(s, held.object))
		}
		return m.fingerprint(s, held.object, fingerprintDepth)
	})
	changed := func(s *side, held member) bool { return held.place == 0 && s.Class(held.object).Kind.IsCollection() }
	// A collection that has only grown still has the same first member.
	_, alsoShifted := m.round(func(s *side, held member) uint64 {
		if !changed(s, held) {
			return 0
		}
		return m.beginning(s, held.object)
	})
	// A collection whose contents have all changed can be paired only by its index, and
	// that is evidence only if no other element has moved.
	if !twinsShifted && !shifted && !alsoShifted {
		m.round(func(s *side, held member) uint64 {
			if !changed(s, held) || twins+anchors == 0 && s == &m.a && m.beginning(s, held.object) != 0 {
				return 0
			}
			return mix(uint64(held.index), m.outline(s, held.object))
		})
	}
}

// fewMembers is the most that are compared without a map.
const fewMembers = 12

// round pairs the members that have equal digests, in order, and drops them from
// the lists. A digest of 0 pairs with nothing. It counts the elements that it
// paired, and reports whether any had moved.
func (m *matcher) round(digest func(*side, member) uint64) (elements int, shifted bool) {
	if len(m.inA) == 0 || len(m.inB) == 0 {
		return 0, false
	}
	for i := range m.inA {
		m.inA[i].digest = digest(&m.a, m.inA[i])
	}
	var waiting map[uint64][]int32
	if len(m.inA) > fewMembers {
		waiting = make(map[uint64][]int32)
	}
	cursor := 0
	for _, inB := range m.inB {
		if !m.b.open.Has(inB.object) || m.cancel.Requested() {
			continue
		}
		wanted := digest(&m.b, inB)
		if wanted == 0 {
			continue
		}
		if i := m.nextLike(wanted, inB.object, waiting, &cursor); i >= 0 {
			inA := m.inA[i]
			// The members of a part are its owner's, and are being paired here.
			if inB.isPart {
				m.join(inA.object, inB.object)
			} else {
				m.pair(inA.object, inB.object)
			}
			if inB.place == 0 {
				elements++
				shifted = shifted || inA.index != inB.index
			}
		}
	}
	m.inA = slices.DeleteFunc(m.inA, func(held member) bool { return !m.a.open.Has(held.object) })
	m.inB = slices.DeleteFunc(m.inB, func(held member) bool { return !m.b.open.Has(held.object) })
	return elements, shifted
}

// nextLike finds the first open member of inA with a digest, or returns -1. In a
// long list it reads on from cursor, and files only those that it passes over
// under waiting. A list that has merely grown never touches the map.
func (m *matcher) nextLike(digest uint64, b hs.ObjectID, waiting map[uint64][]int32, cursor *int) int {
	if waiting == nil {
		return slices.IndexFunc(m.inA, func(a member) bool { return a.digest == digest && m.alike(a.object, b) })
	}
	for queue := waiting[digest]; len(queue) > 0; {
		i := int(queue[0])
		queue = queue[1:]
		waiting[digest] = queue
		if m.alike(m.inA[i].object, b) {
			return i
		}
	}
	for *cursor < len(m.inA) {
		i, a := *cursor, m.inA[*cursor]
		*cursor++
		if a.digest == digest && m.alike(a.object, b) {
			return i
		}
		if a.digest != 0 {
			waiting[a.digest] = append(waiting[a.digest], int32(i))
		}
	}
	return -1
}
