package findings

// This file lists the checks that a snapshot cannot bear, so that no answer claims more than was checked.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// checksByName is the kinds of finding that rest on the names of Dart's classes and fields.
var checksByName = []string{
	"unmounted-state", "unmounted-element", "disposed-object", "route-pile", "overlay-pile", cause.KindImages,
	"string-buffer", "buffered-events", "subscription-pile", "timer-pile",
}

// unseen lists the kinds of leak that a heap cannot show.
func unseen(g *hs.Graph) (skipped []Skipped) {
	gap, reason := life.Blindness(g)
	var kinds []string
	switch gap {
	case hs.GapObfuscated:
		kinds = checksByName
	case hs.GapMissingValues:
		kinds = []string{"unmounted-element", cause.KindImages}
	case hs.GapLifecycles, hs.GapSources:
		kinds = []string{"unmounted-state", "unmounted-element"}
	default:
	}
	for _, kind := range kinds {
		skipped = append(skipped, Skipped{Kind: kind, Reason: reason, Gap: gap})
	}
	return append(skipped, unseenOnTheWeb(g)...)
}

// unseenOnTheWeb is for a web build whose classes have their names. Heapsh finds the fields of States and Elements without theirs.
func unseenOnTheWeb(g *hs.Graph) (skipped []Skipped) {
	build := g.Info().WebBuild
	if build == nil {
		return nil
	}
	var gap hs.Gap
	if g.Info().FlutterWeb {
		gap = hs.GapSources
	}
	authors := author.Of(g, "")
	hasNameless := func(by ...author.Author) bool {
		return slices.ContainsFunc(build.Nameless, func(class hs.ClassID) bool { return slices.Contains(by, authors.OfClass(class)) })
	}
	const reason = "this web build's fields have no names where its sources are not at hand"
	if hasNameless(author.Own, author.Dependency) {
		skipped = append(skipped, Skipped{Kind: "disposed-object", Reason: reason, Gap: gap})
	}
	skipped = append(skipped, unreadLifecycles(g, build)...)
	if hasNameless(author.Framework) && g.Info().FlutterWeb {
		skipped = append(skipped, Skipped{Kind: "route-pile", Reason: reason, Gap: gap}, Skipped{Kind: "overlay-pile", Reason: reason, Gap: gap})
	}
	if g.Info().FlutterWeb {
		skipped = append(skipped, Skipped{Kind: cause.KindImages, Reason: "on the web the renderer has the pixels"})
	}
	return skipped
}

// unreadLifecycles has each kind of leak for which some class lacks the field that tells its end. It names the one closest to the user.
func unreadLifecycles(g *hs.Graph, build *hs.WebBuildInfo) (skipped []Skipped) {
	authors := author.Of(g, "")
	byAuthor := func(a, b hs.ClassID) int {
		return cmp.Or(cmp.Compare(authors.OfClass(b), authors.OfClass(a)), cmp.Compare(a, b))
	}
	fields := map[*rules.Rule][]string{}
	var kinds []*rules.Rule
	for _, class := range slices.SortedFunc(maps.Keys(build.Unread), byAuthor) {
		kind, field := rules.Of(g).Lifecycles()[class], rules.Of(g).LacksForEnd(class, build.Unread[class])
		// Of a class without its source, the user is told already that the lesser checks did not run.
		if field == "" || kind.Report == rules.Never || kind.Report == rules.IfLarge && slices.Contains(build.Nameless, class) {
			continue
		}
		if i := slices.IndexFunc(kinds, func(other *rules.Rule) bool { return other.Finding == kind.Finding }); i >= 0 {
			kind = kinds[i]
		} else {
			kinds = append(kinds, kind)
		}
		fields[kind] = append(fields[kind], g.Classes()[class].Name+"."+field)
	}
	for _, kind := range kinds {
		one := Skipped{Kind: kind.Finding, Reason: "this web build does not show " + fields[kind][0]}
		if more := len(fields[kind]) - 1; more > 0 {
			one.Reason += " and " + words.Count(int64(more), "other such field")
		}
		if kind.Report == rules.Always {
			one.Gap = hs.GapSources
		} else {
			one.Reason += " (the compilers drop a field that only an assert reads)"
		}
		skipped = append(skipped, one)
	}
	return skipped
}

func skippedInSeries(readers []paths.Reader, isOneRun bool) []Skipped {
	skipped := []Skipped{}
	if !isOneRun {
		skipped = append(skipped, Skipped{Kind: growth.KindSurvivor, Reason: "the snapshots are of different runs", Gap: hs.GapOtherRun})
	}
	for _, r := range readers {
		if gap, reason := life.Blindness(r.Graph); gap != "" {
			return append(skipped, Skipped{Kind: "ended objects", Reason: reason, Gap: gap})
		}
	}
	return append(skipped, unseenOnTheWeb(readers[len(readers)-1].Graph)...)
}
