package flutter

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// How many copies make a pile in one snapshot. A user can well be many products deep in
// a shop, so copies that differ in their arguments are only worth showing, from one more on.
const (
	fewestEqualCopies = 3
	fewestCopies      = 4
)

// Piles finds routes that were never popped, and overlay entries
// that were never removed.
func (h *Heap) Piles(lives life.Sets, authors *author.Table) []cause.Pile {
	t := h.readTree(lives, authors)
	var piles []cause.Pile
	ofRoutes := map[hs.ObjectID]bool{}
	for _, navigator := range t.navigators {
		history := t.history(navigator)
		routes := t.readRoutes(history)
		for _, route := range routes {
			for _, entry := range route.overlayEntries {
				ofRoutes[entry] = true
			}
		}
		piles = append(piles, t.routePiles(history, routes)...)
	}
	for _, overlay := range t.overlays {
		piles = append(piles, t.overlayPiles(h.Get(overlay, "_entries"), ofRoutes)...)
	}
	return piles
}

// history is a Navigator's list of entries. Newer versions wrap it in a notifier.
func (t *tree) history(navigator hs.ObjectID) hs.ObjectID {
	history := t.Get(navigator, "_history")
	if inner := t.Get(history, "_value"); inner != hs.None {
		return inner
	}
	return history
}

// pushedRoute is one entry of a Navigator's history.
type pushedRoute struct {
	entry, route, page hs.ObjectID
	overlayEntries     []hs.ObjectID
	elements           []hs.ObjectID
}

func (t *tree) readRoutes(history hs.ObjectID) (routes []pushedRoute) {
	for _, entry := range t.Elements(history) {
		pushed := pushedRoute{entry: entry, route: t.Get(entry, "route")}
		pushed.overlayEntries = t.Elements(t.Get(pushed.route, "_overlayEntries"))
		for _, overlayEntry := range pushed.overlayEntries {
			pushed.elements = append(pushed.elements, t.shownBy(overlayEntry)...)
		}
		pushed.page = t.page(pushed.elements)
		if pushed.page == hs.None {
			pushed.page = t.builder(pushed.route)
		}
		routes = append(routes, pushed)
	}
	return routes
}

// builder is the closure that builds a route or an overlay entry. The framework and
// packages wrap the program's in their own, as showDialog does.
func (t *tree) builder(o hs.ObjectID) hs.ObjectID {
	outer := hs.None
	for _, field := range []string{"builder", "pageBuilder", "_pageBuilder"} {
		if outer == hs.None {
			outer = t.Get(o, field)
		}
	}
	if t.authorOfCode(outer) == author.Own {
		return outer
	}
	for _, inner := range t.Captured(outer) {
		if t.authorOfCode(inner) == author.Own {
			return inner
		}
	}
	return outer
}

func (t *tree) authorOfCode(closure hs.ObjectID) author.Author {
	code, ok := t.Code(closure)
	if !ok {
		return author.SDK
	}
	return t.authors.OfLibrary(code.Library)
}

func (t *tree) routePiles(history hs.ObjectID, routes []pushedRoute) (piles []cause.Pile) {
	var byPage bulk.Grouping[string, []pushedRoute]
	for _, pushed := range routes {
		// A route that is on its way out is no longer idle.
		phase := t.Text(pushed.entry, "currentState", "_name")
		if pushed.page != hs.None && (phase == "idle" || phase == "pushing" || phase == "") {
			copies, _ := byPage.At(t.g.Runtime().Title(pushed.page))
			*copies = append(*copies, pushed)
		}
	}
	for _, copies := range byPage.Groups {
		if len(*copies) > 1 {
			piles = append(piles, t.routePile(history, *copies))
		}
	}
	return piles
}

func (t *tree) routePile(history hs.ObjectID, copies []pushedRoute) cause.Pile {
	first := copies[0]
	title := t.g.Runtime().Title(first.page)
	mostEqual := t.mostEqual(copies)
	areEqual := mostEqual == len(copies)
	pile := cause.Pile{
		Kind: "route-pile", Holder: history, Spared: 1, Subject: first.page, Identity: title,
		IsTelling: mostEqual >= fewestEqualCopies, IsNotable: len(copies) >= fewestCopies,
		Message: fmt.Sprintf("A Navigator has %s of the same page, %s, which all stay alive", words.Count(int64(len(copies)), "route"), title),
		Cause: cause.Cause{
			ID: "routes", Culprit: "NavigatorState._history",
			Fix: "Go back to the page with pop or popUntil, or use pushReplacement or pushAndRemoveUntil, instead of pushing it again.",
		},
	}
	switch {
	case t.isPopup(first.route):
		pile.Message = fmt.Sprintf("A Navigator has %s of the same kind on top of each other, %s", words.Count(int64(len(copies)), "dialog"), title)
		pile.Fix = "Pop the dialog before you show it again, or show none while one is open."
	case !areEqual:
		pile.Fix = "Unless the user is meant to go back through each of them, pop the page first, or use pushReplacement or pushAndRemoveUntil."
	}
	for _, pushed := range copies[1:] {
		pile.Surplus = append(pile.Surplus, pushed.entry)
		pile.Attached = slices.Concat(pile.Attached, []hs.ObjectID{pushed.route}, pushed.overlayEntries, t.attachedTo(pushed.elements))
	}
	return pile
}

// isPopup reports whether a route is that of a dialog or a bottom sheet.
func (t *tree) isPopup(route hs.ObjectID) bool {
	name := t.g.Class(route).Name
	return strings.Contains(name, "Dialog") || strings.Contains(name, "Popup") || strings.Contains(name, "Sheet")
}

// mostEqual is the size of the largest group of routes that are known to show the same.
func (t *tree) mostEqual(copies []pushedRoute) (most int) {
	counts := map[string]int{}
	for _, pushed := range copies {
		if arguments, isKnown := t.argumentsOf(pushed); isKnown {
			counts[arguments]++
			most = max(most, counts[arguments])
		}
	}
	return most
}

// overlayPiles looks at the entries that the program or a package has inserted. The
// framework removes its own, such as those of routes and tooltips.
func (t *tree) overlayPiles(list hs.ObjectID, ofRoutes map[hs.ObjectID]bool) (piles []cause.Pile) {
	var byBuilder bulk.Grouping[string, []hs.ObjectID]
	for _, entry := range t.Elements(list) {
		if builder := t.builder(entry); !ofRoutes[entry] && t.authorOfCode(builder) >= author.Dependency {
			entries, _ := byBuilder.At(t.g.Runtime().Title(builder))
			*entries = append(*entries, entry)
		}
	}
	for _, entries := range byBuilder.Groups {
		if pile := t.overlayPile(list, *entries); len(pile.Surplus) > 0 {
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
