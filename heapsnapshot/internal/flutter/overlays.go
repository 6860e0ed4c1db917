package flutter

import (
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// overlayPiles looks at the entries that the program or a package has inserted. The
// framework removes its own, such as those of routes and tooltips.
func (t *tree) overlayPiles(list hs.ObjectID, ofRoutes map[hs.ObjectID]bool) (piles []cause.Pile) {
	inserted := slices.DeleteFunc(t.Elements(list), func(entry hs.ObjectID) bool {
		return ofRoutes[entry] || t.authorOfCode(t.builder(entry)) < author.Dependency
	})
	for _, entries := range bulk.Split(inserted, func(entry hs.ObjectID) string { return t.g.Runtime().Title(t.builder(entry)) }) {
		if pile := t.overlayPile(list, entries); len(pile.Surplus) > 0 {
			piles = append(piles, pile)
		}
	}
	return piles
}

func (t *tree) overlayPile(list hs.ObjectID, entries []hs.ObjectID) cause.Pile {
	builder := t.builder(entries[0])
	code, _ := t.Code(builder)
	pile := cause.Pile{
		Kind: "overlay-pile", Holder: list, Subject: builder, Identity: code.Title,
		Cause: cause.Cause{
			ID: "overlay", Culprit: "an OverlayEntry in OverlayState._entries",
			Fix: "Keep the OverlayEntry that " + code.Function() + " inserts, and call remove() on it when it is done, at the latest in dispose().",
		},
	}
	// An entry that has outlived the State that made it is a mistake even alone.
	pile.Surplus = slices.DeleteFunc(slices.Clone(entries), func(entry hs.ObjectID) bool { return !t.capturesEnded(t.builder(entry)) })
	pile.IsTelling = len(pile.Surplus) > 0 || len(entries) >= fewestEqualCopies
	if len(pile.Surplus) == 0 && len(entries) > 1 {
		pile.Surplus = entries
	}
	for _, entry := range pile.Surplus {
		pile.Attached = append(pile.Attached, t.attachedTo(t.shownBy(entry))...)
	}
	pile.Message = fmt.Sprintf("An Overlay still has %s that %s inserted", words.Count(int64(len(pile.Surplus)), "OverlayEntry"), code.Function())
	return pile
}

func (t *tree) capturesEnded(closure hs.ObjectID) bool {
	return slices.ContainsFunc(t.Captured(closure), func(held hs.ObjectID) bool {
		return t.lives.Ended.Has(held) && (t.is(held, state) || t.is(held, element))
	})
}
