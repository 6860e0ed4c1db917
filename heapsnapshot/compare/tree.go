package compare

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// joinTree makes one finding of all needed objects that multiply. They are a widget
// tree that grows, and the program's own class tells most about that.
func (s *series) joinTree(found []*growth) []*growth {
	isTree := func(g *growth) bool { return s.places.All[g.place].Parent == route.GarbagePlace }
	var tree []*growth
	for _, g := range found {
		if isTree(g) {
			tree = append(tree, g)
		}
	}
	if len(tree) == 0 {
		return found
	}
	candidates := slices.Clone(tree)
	for id := firstPlace; int(id) < len(s.places.All); id++ {
		parent := s.places.All[id].Parent
		i := slices.IndexFunc(tree, func(g *growth) bool { return g.place == parent })
		if i >= 0 && gain(s.steps(id)).Count > 0 {
			if g := s.newGrowth(id, tree[i].kind); g != nil {
				candidates = append(candidates, g)
			}
		}
	}
	lead := *slices.MaxFunc(candidates, func(a, b *growth) int {
		return cmp.Or(cmp.Compare(s.last.AuthorOfClass(a.example), s.last.AuthorOfClass(b.example)), cmp.Compare(len(a.objects), len(b.objects)))
	})
	lead.isTree = true
	lead.bytes = 0
	lead.estimated = 0
	lead.steps = slices.Clone(lead.steps)
	for i := range lead.steps {
		lead.steps[i].Bytes = 0
	}
	for _, g := range tree {
		lead.bytes += g.bytes
		lead.estimated += g.estimated
		addBytes(lead.steps, g.steps)
	}
	return s.foldTree(&lead, slices.DeleteFunc(found, isTree))
}

// foldTree makes one finding of a tree that grows and of the growths that go along with it.
// A collection of the program's that has what the new part shows is the cause, and stands
// for the tree. Callbacks of the new part are only its effect.
func (s *series) foldTree(tree *growth, others []*growth) []*growth {
	g := s.last.graph
	mounted := s.last.Needed().Intersect(s.added)
	shown := g.NewSet()
	for o := range mounted.All() {
		for _, ref := range g.Refs(o) {
			if s.added.Has(ref.Target()) {
				shown.Add(ref.Target())
			}
		}
	}
	refersTo := func(o hs.ObjectID, set hs.Set) bool {
		for m := range g.Members(o) {
			if m.Kind.IsVisible() && set.Has(m.Ref.Target()) {
				return true
			}
		}
		return false
	}
	others = slices.DeleteFunc(others, func(other *growth) bool {
		return s.last.IsPlumbing(other.example) && !g.Class(other.example).Kind.IsCollection() && refersTo(other.example, mounted)
	})
	for _, other := range others {
		example := other.example
		isShown := shown.Has(example) || g.Class(example).Kind.IsCollection() && refersTo(example, shown)
		if isShown && other.kind == tree.kind && s.last.Trace(example).IsOwnCulprit() {
			other.growsTree = true
			other.bytes += tree.bytes
			other.estimated += tree.estimated
			addBytes(other.steps, tree.steps)
			return others
		}
	}
	return append(others, tree)
}
