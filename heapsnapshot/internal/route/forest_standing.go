package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// In a heap with an Ownership, a search takes each hop only in the stage for its standing. The program's
// statics then do not get the window's listeners just because one of them is near the window.

// standings is a set of them.
type standings uint8

const (
	deliberate standings = 1 << hs.Deliberate
	ofHost     standings = 1 << hs.OfHost
	incidental standings = 1 << hs.Incidental
)

// StandingOf is that of a hop in any heap.
func StandingOf(g *hs.Graph, h Hop) hs.Standing {
	ownership := g.Capabilities().Ownership
	if ownership == nil || h.IsFromKey() {
		return hs.Deliberate
	}
	return ownership.StandingOf(h.Holder, int(h.Slot))
}

// mustWait keeps a hop for later if the stage does not take those of its standing.
func (b *builder) mustWait(h Hop) bool {
	standing := StandingOf(b.g, h)
	if b.barred&(1<<standing) == 0 {
		return false
	}
	b.waiting[standing] = append(b.waiting[standing], h)
	return true
}

// searchWaiting goes on from the hops of one standing that have waited.
func (b *builder) searchWaiting(standing hs.Standing) {
	hops := b.waiting[standing]
	b.waiting[standing] = nil
	b.searchFrom(hops)
}

// searchBuiltIns searches from the statics that are not the program's. It lays out the host's
// structures first, so that a node hangs from its document and not from a listener that knows it.
func (b *builder) searchBuiltIns(statics []Hop) {
	if b.barred == 0 {
		b.searchFrom(statics)
		return
	}
	b.barred = deliberate | incidental
	b.searchFrom(statics)
	b.searchWaiting(hs.OfHost)
	b.barred = incidental
	b.searchWaiting(hs.Deliberate)
}

// searchIncidental finds what the program keeps in no other way.
func (b *builder) searchIncidental() {
	b.barred = 0
	b.searchWaiting(hs.Incidental)
}
