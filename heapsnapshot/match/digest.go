package match

import (
	"math/bits"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A fingerprint looks at this many members of a collection, and at as many of theirs.
const (
	fingerprintWidth = 8
	fingerprintDepth = 2
)

// mix has no seed, so that the same input always gives the same pairs.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd6e8feb86659fd93)
	return high ^ low
}

func digestText(text string) (digest uint64) {
	for i := range len(text) {
		digest = (digest ^ uint64(text[i])) * 0x100000001b3
	}
	return mix(digest, uint64(len(text)))
}

// content digests what cannot change about an object without an identity: its
// text or its number. It is 0 if there is none.
func (m *matcher) content(s *side, o hs.ObjectID) uint64 {
	if !m.compareValues {
		if s.Class(o).Kind == hs.KindString {
			return uint64(s.Bytes(o))
		}
		return 0
	}
	v := s.Value(o)
	if v.Type == hs.ValueNone || v.Type == hs.ValueLength {
		return 0
	}
	return mix(digestText(v.Text), uint64(v.Int)) | 1
}

// outline digests an object without what it holds.
func (m *matcher) outline(s *side, o hs.ObjectID) uint64 {
	return mix(uint64(s.class(o))<<32|uint64(s.Identity(o)), m.content(s, o))
}

// fingerprint is outline, and for a collection its first members too.
func (m *matcher) fingerprint(s *side, o hs.ObjectID, depth int) uint64 {
	digest := m.outline(s, o)
	if depth == 0 || s.Identity(o) != 0 || !s.Class(o).Kind.IsCollection() {
		return digest
	}
	first, _ := m.firstMembers(s, o, depth, fingerprintWidth)
	return mix(digest, first)
}

// telltale is the fingerprint of an object that has an identity, content or members, and else 0.
func (m *matcher) telltale(s *side, o hs.ObjectID) uint64 {
	if s.Identity(o) != 0 {
		return m.outline(s, o)
	}
	digest, isTelling := m.outline(s, o), m.content(s, o) != 0
	if s.Class(o).Kind.IsCollection() {
		first, found := m.firstMembers(s, o, fingerprintDepth, fingerprintWidth)
		digest, isTelling = mix(digest, first), isTelling || found > 0
	}
	if !isTelling {
		return 0
	}
	return digest
}

func (m *matcher) firstMembers(s *side, o hs.ObjectID, depth, width int) (digest uint64, found int) {
	// A collection can have millions of spare slots, so only the first are looked at.
	slotsLeft := 16 * fingerprintWidth
	for held := range s.Members(o) {
		slotsLeft--
		if slotsLeft == 0 || found == width {
			break
		}
		if held.Kind.IsVisible() {
			digest = mix(digest, m.fingerprint(s, held.Ref.Target(), depth-1))
			found++
		}
	}
	return digest, found
}

// build digests the sizes of the first objects that one leads to. It tells apart elements
// that look alike, where one of them holds much more than the other.
func (m *matcher) build(s *side, o hs.ObjectID) uint64 {
	const most = 24
	var digest uint64
	near := append(make([]hs.ObjectID, 0, most), o)
	for i := 0; i < len(near) && len(near) < most; i++ {
		slotsLeft := 2 * fingerprintWidth
		for held := range s.Members(near[i]) {
			slotsLeft--
			if slotsLeft == 0 || len(near) == most {
				break
			}
			target := held.Ref.Target()
			if held.Kind.IsVisible() {
				near = append(near, target)
			}
			if held.Kind.IsVisible() || held.Kind == hs.LinkPart {
				digest = mix(digest, uint64(s.Bytes(target)))
			}
		}
	}
	return digest
}

// beginning digests the first element or entry of a collection. It is 0 for an
// empty one, and for anything else.
func (m *matcher) beginning(s *side, o hs.ObjectID) uint64 {
	kind, width := s.Class(o).Kind, 1
	if kind == hs.KindMap {
		width = 2
	}
	if kind.IsCollection() {
		if first, found := m.firstMembers(s, o, 1, width); found > 0 {
			return mix(m.outline(s, o), first) | 1
		}
	}
	return 0
}
