package census

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Mine is the objects of a set whose class is the program's own, and not a framework's
// or a dependency's. packages is as in paths.Reader.
func Mine(ctx context.Context, g *hs.Graph, set hs.Set, packages string) (hs.Set, error) {
	authors := author.Of(g, packages)
	return g.SelectByClassID(ctx, set, func(class hs.ClassID) bool { return authors.OfClass(class) == author.Own })
}

// AbsentPackages lists those of some packages that have no class in a heap.
func AbsentPackages(g *hs.Graph, packages string) []string { return author.Of(g, packages).Absent() }

// Ended is the live objects whose life is known to be over.
func Ended(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	lives, err := life.SetsOf(ctx, g)
	return lives.Ended, err
}

// EndedGap says why Ended can miss objects in a heap. The gap is "" if it cannot.
func EndedGap(g *hs.Graph) (_ hs.Gap, reason string) { return life.Blindness(g) }

// Pixels estimates the bytes of the decoded images that a set has, which no object's bytes include.
func Pixels(ctx context.Context, g *hs.Graph, set hs.Set) (bytes int64, err error) {
	estimates, err := knowledge.Of(g).Estimates(ctx, set)
	for _, estimate := range estimates {
		if estimate.Kind == cause.KindImages {
			bytes += estimate.Bytes
		}
	}
	return bytes, err
}

// CanEnd reports whether there is a way to tell that an object of a class has ended.
func CanEnd(g *hs.Graph, class hs.ClassID) bool {
	rule := rules.Of(g).Lifecycles()[class]
	return rule != nil && rule.CanEnd()
}

// FirstUnplaced is an object of a set whose class a web build does not place in a package, or None.
func FirstUnplaced(g *hs.Graph, set hs.Set) hs.ObjectID {
	build := g.Info().WebBuild
	if build == nil || len(build.Unplaced) == 0 {
		return hs.None
	}
	isUnplaced := make([]bool, len(g.Classes()))
	for _, class := range build.Unplaced {
		isUnplaced[class] = true
	}
	for o := range set.All() {
		if isUnplaced[g.ClassID(o)] {
			return o
		}
	}
	return hs.None
}

// MaybeMine is the objects of a set that Mine leaves out only on a guess: an older profile build
// does not say where its sources were, so a package of the program's looks like a dependency.
func MaybeMine(ctx context.Context, g *hs.Graph, set hs.Set, packages string) (hs.Set, error) {
	if packages != "" || !g.Info().NoFrames {
		return g.NewSet(), nil
	}
	authors := author.Of(g, packages)
	return g.Select(ctx, set, func(o hs.ObjectID) bool { return authors.OfObject(o) == author.Dependency })
}
