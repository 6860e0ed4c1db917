package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// mostVisits bounds each look at the shape of a structure, which can be the whole heap.
const mostVisits = 20_000

// shapeOf looks from the culprit on for an object of the traced one's kind that leads to it.
func (t *Tracer) shapeOf(tr *Trace) Shape {
	title := t.Reader.BareTitle(tr.Object)
	steps := tr.FromCulprit()
	top := slices.IndexFunc(steps, func(s Step) bool { return t.Reader.BareTitle(s.Owner) == title })
	switch {
	case top < 0 || t.AuthorOf(tr.Object) < author.Framework:
		return Flat
	case t.branches(steps[top].Owner):
		return Tree
	}
	return Chain
}

// branches reports whether the objects of top's kind below it form a tree. A list that
// is linked both ways has two in each generation, so it takes three.
func (t *Tracer) branches(top hs.ObjectID) bool {
	const generations = 8
	title := t.Reader.BareTitle(top)
	generation := []hs.ObjectID{top}
	for range generations {
		queue := generation
		generation = nil
		for i := 0; i < len(queue); i++ {
			for child := range t.anchored.Children(queue[i]) {
				if t.g.ClassID(child) == t.g.ClassID(top) && t.Reader.BareTitle(child) == title {
					generation = append(generation, child)
				} else if len(queue) < mostVisits && t.program.Has(child) {
					queue = append(queue, child)
				}
				if len(generation) > 2 {
					return true
				}
			}
		}
	}
	return false
}

// nesting is cause.Case.Nesting for the paths down from top.
func (t *Tracer) nesting(top hs.ObjectID, test func(hs.ObjectID) bool) (deepest int) {
	type visit struct {
		object hs.ObjectID
		above  int
	}
	pending := []visit{{object: top}}
	for visits := 0; len(pending) > 0 && visits < mostVisits && deepest < cause.DeepNesting; visits++ {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		depth := at.above
		if test(at.object) {
			depth++
		}
		deepest = max(deepest, depth)
		for child := range t.anchored.Children(at.object) {
			if len(pending) < mostVisits && t.program.Has(child) && t.IsPlumbing(child) {
				pending = append(pending, visit{object: child, above: depth})
			}
		}
	}
	return deepest
}
