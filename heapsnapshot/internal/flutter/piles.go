package flutter

import (
	"cmp"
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
		piles = append(piles, t.routePiles(navigator, history, routes)...)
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
	// depth counts the routes below it.
	depth              int
	entry, route, page hs.ObjectID
	overlayEntries     []hs.ObjectID
	elements           []hs.ObjectID
	isLeaving          bool
}

func (t *tree) readRoutes(history hs.ObjectID) (routes []pushedRoute) {
	for depth, entry := range t.Elements(history) {
		pushed := pushedRoute{depth: depth, entry: entry, route: t.Get(entry, "route")}
		// A route that is on its way out is no longer idle.
		pushed.isLeaving = !slices.Contains([]string{"idle", "pushing", ""}, t.Text(entry, "currentState", "_name"))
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
	outer := cmp.Or(t.Get(o, "builder"), t.Get(o, "pageBuilder"), t.Get(o, "_pageBuilder"))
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

func (t *tree) routePiles(navigator, history hs.ObjectID, routes []pushedRoute) (piles []cause.Pile) {
	shown := slices.DeleteFunc(slices.Clone(routes), func(pushed pushedRoute) bool { return pushed.page == hs.None || pushed.isLeaving })
	// spans has, for each pile, its copies.
	var spans [][]pushedRoute
	for _, copies := range bulk.Split(shown, func(pushed pushedRoute) string { return t.g.Runtime().Title(pushed.page) }) {
		if len(copies) == 1 {
			continue
		}
		pile := t.routePile(history, copies)
		outer := slices.IndexFunc(spans, func(span []pushedRoute) bool { return liesBetween(copies, span) })
		if outer >= 0 && (piles[outer].IsTelling || !pile.IsTelling) {
			t.join(&piles[outer], pile, copies)
			continue
		}
		last := copies[len(copies)-1]
		pile.Pusher = cmp.Or(routes[last.depth-1].page, last.page)
		if t.isOfPage(last.route) {
			pile.Manager = t.managerOf(navigator)
		}
		piles = append(piles, pile)
		spans = append(spans, copies)
	}
	return piles
}

// liesBetween reports whether each of some routes has a copy of another page on both sides, and
// no two have the same. They were then left behind on the way from that page back to it.
func liesBetween(routes, copies []pushedRoute) bool {
	previous := 0
	for _, pushed := range routes {
		above := slices.IndexFunc(copies, func(other pushedRoute) bool { return other.depth > pushed.depth })
		if above <= previous {
			return false
		}
		previous = above
	}
	return true
}

// join adds to a pile the routes that lie between its own.
func (t *tree) join(pile *cause.Pile, inner cause.Pile, routes []pushedRoute) {
	pile.Joined = append(pile.Joined, inner.Identity)
	pile.Message += fmt.Sprintf(", with %s of %s between them", words.Number(int64(len(routes))), inner.Identity)
	t.addSurplus(pile, routes)
}

func (t *tree) addSurplus(pile *cause.Pile, routes []pushedRoute) {
	for _, pushed := range routes {
		pile.Surplus = append(pile.Surplus, pushed.entry)
		pile.Attached = slices.Concat(pile.Attached, []hs.ObjectID{pushed.route}, pushed.overlayEntries, t.attachedTo(pushed.elements))
		if t.isOfPage(pushed.route) {
			pile.Attached = append(pile.Attached, t.Get(pushed.route, "_settings"))
		}
	}
}

// isOfPage reports whether a route comes from a Navigator's list of pages, and not from a call of push.
func (t *tree) isOfPage(route hs.ObjectID) bool {
	return t.HasFields(t.g.ClassID(t.Get(route, "_settings")), "key", "restorationId")
}

// managerOf is the widget of a dependency right above a Navigator, or None.
func (t *tree) managerOf(navigator hs.ObjectID) hs.ObjectID {
	const farthest = 4
	at := t.Get(navigator, "_element")
	for range farthest {
		at = t.Get(at, "_parent")
		if widget := t.Get(at, "_widget"); t.authors.OfObject(widget) == author.Dependency {
			return widget
		}
	}
	return hs.None
}

func (t *tree) routePile(history hs.ObjectID, copies []pushedRoute) cause.Pile {
	first := copies[0]
	title := t.g.Runtime().Title(first.page)
	mostEqual := t.mostEqual(copies)
	areEqual := mostEqual == len(copies)
	pile := cause.Pile{
		Kind: "route-pile", Holder: history, Field: "_history", Subject: first.page, Identity: title,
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
	t.addSurplus(&pile, copies[1:])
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
