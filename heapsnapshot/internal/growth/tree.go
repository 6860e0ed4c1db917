package growth

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// joinTree makes one finding of all needed objects that multiply. They are a widget
// tree that grows, and the program's own class tells most about that.
func (s *Series) joinTree(found []*candidate) []*candidate {
	isTree := func(c *candidate) bool { return isNeeded(&s.places.All[c.place]) }
	var tree []*candidate
	for _, c := range found {
		if isTree(c) {
			tree = append(tree, c)
		}
	}
	if len(tree) == 0 {
		return found
	}
	candidates := slices.Clone(tree)
	for id := firstPlace; int(id) < len(s.places.All); id++ {
		parent := s.places.All[id].Parent
		i := slices.IndexFunc(tree, func(c *candidate) bool { return c.place == parent })
		if i >= 0 && gain(s.steps(id)).Count > 0 {
			if c := s.newCandidate(id, tree[i].kind); c != nil {
				candidates = append(candidates, c)
			}
		}
	}
	lead := *slices.MaxFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(s.last.AuthorOfClass(a.example), s.last.AuthorOfClass(b.example)), cmp.Compare(len(a.objects), len(b.objects)))
	})
	lead.isTree = true
	lead.bytes = 0
	lead.estimated = 0
	lead.steps = slices.Clone(lead.steps)
	lead.estimates = make([]hs.Total, len(lead.steps))
	for i := range lead.steps {
		lead.steps[i].Bytes = 0
	}
	for _, c := range tree {
		lead.add(c, 1)
	}
	return s.foldTree(&lead, slices.DeleteFunc(found, isTree))
}

// foldTree makes one finding of a tree that grows and of the growths that go along with it.
// A collection of the program's that has what the new part shows is the cause, and stands
// for the tree. Callbacks of the new part are only its effect.
func (s *Series) foldTree(tree *candidate, others []*candidate) []*candidate {
	heap := s.last.graph
	mounted := s.last.Needed().Intersect(s.added)
	shown := heap.NewSet()
	for o := range mounted.All() {
		for _, ref := range heap.Refs(o) {
			if s.added.Has(ref.Target()) {
				shown.Add(ref.Target())
			}
		}
	}
	refersTo := func(o hs.ObjectID, set hs.Set) bool {
		for m := range heap.Members(o) {
			if m.Kind.IsVisible() && set.Has(m.Ref.Target()) {
				return true
			}
		}
		return false
	}
	others = slices.DeleteFunc(others, func(other *candidate) bool {
		return s.last.IsPlumbing(other.example) && !heap.Class(other.example).Kind.IsCollection() && refersTo(other.example, mounted)
	})
	for _, other := range others {
		example := other.example
		isShown := shown.Has(example) || heap.Class(example).Kind.IsCollection() && refersTo(example, shown)
		if isShown && other.kind == tree.kind && s.last.Trace(example).IsOwnCulprit() {
			other.growsTree = true
			other.add(tree, 1)
			return others
		}
	}
	return append(others, tree)
}
