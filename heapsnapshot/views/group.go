package views

import (
	"iter"
	"slices"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// group is siblings with one title.
type group struct {
	// title is route.NoTitle in a heading, which takes in no siblings.
	title route.TitleID
	figures
	depth  int
	nested bool
	// isNamed says that it is the one object of a static or a local.
	isNamed bool
	// alsoHeld says that other paths lead to it too.
	alsoHeld bool
	// flat says that the row above is not the owner, so the label has to name it.
	flat bool
	// isSingle says that there is one member, and hasShared that one is held from several roots.
	isSingle, hasShared bool
	// holder is set if the members are hidden objects that go by the class of what holds them. It is one of that class.
	holder hs.ObjectID
	// members is the objects but for the nested ones. largest retains most, and is None in a heading.
	members memberList
	// With Options.KeepMembers, unlisted has those that members can do without, and inner the nested ones.
	unlisted, inner memberList
	largest         member
	most            int64
	children        []*group
	byTitle         map[route.TitleID]*group
	deeper          hs.Total
}

// member is an object along with the visible object above it.
type member struct{ object, owner hs.ObjectID }

// memberList grows in chunks, so that millions of members are never copied.
type memberList struct {
	count  int
	chunks [][]member
}

func (l *memberList) add(m member) {
	const largestChunk = 1 << 16
	last := len(l.chunks) - 1
	if last < 0 || len(l.chunks[last]) == cap(l.chunks[last]) {
		l.chunks = append(l.chunks, make([]member, 0, min(l.count+1, largestChunk)))
		last++
	}
	l.chunks[last] = append(l.chunks[last], m)
	l.count++
}

func (l *memberList) addAll(later memberList) {
	l.count += later.count
	l.chunks = append(l.chunks, later.chunks...)
}

func (l *memberList) all(yield func(member) bool) {
	for _, chunk := range l.chunks {
		for _, m := range chunk {
			if !yield(m) {
				return
			}
		}
	}
}

// dominates reports whether a member dominates o. None may lie below another.
func (l *memberList) dominates(tree *dominator.Tree, o hs.ObjectID) bool {
	last := l.lastUpTo(tree, o)
	return last != hs.None && tree.Dominates(last, o)
}

// lastUpTo is o or else the last member before it, or None. The members must be in the order of the tree.
func (l *memberList) lastUpTo(tree *dominator.Tree, o hs.ObjectID) hs.ObjectID {
	position, _ := tree.Span(o)
	isPast := func(m member) bool {
		from, _ := tree.Span(m.object)
		return from > position
	}
	chunks := sort.Search(len(l.chunks), func(i int) bool { return isPast(l.chunks[i][0]) })
	if chunks == 0 {
		return hs.None
	}
	chunk := l.chunks[chunks-1]
	return chunk[sort.Search(len(chunk), func(i int) bool { return isPast(chunk[i]) })-1].object
}

// inTreeOrder is outermost in the order of the tree, which the groups below must have their members in.
func (g *group) inTreeOrder(tree *dominator.Tree) iter.Seq[member] {
	if g.unlisted.count == 0 {
		return g.members.all
	}
	position := func(m member) int {
		from, _ := tree.Span(m.object)
		return from
	}
	return func(yield func(member) bool) {
		listed := slices.Collect(g.members.all)
		for m := range g.unlisted.all {
			for ; len(listed) > 0 && position(listed[0]) < position(m); listed = listed[1:] {
				if !yield(listed[0]) {
					return
				}
			}
			if !yield(m) {
				return
			}
		}
		slices.Values(listed)(yield)
	}
}

// outermost yields the members but for the nested ones. It needs Options.KeepMembers.
func (g *group) outermost(yield func(member) bool) {
	concat(g.members.all, g.unlisted.all)(yield)
}

// all yields every member. It needs Options.KeepMembers.
func (g *group) all(yield func(member) bool) { concat(g.outermost, g.inner.all)(yield) }

func concat[T any](first, second iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, part := range []iter.Seq[T]{first, second} {
			for item := range part {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// dominates reports whether o is a member or lies below one. It needs Options.KeepMembers.
func (g *group) dominates(tree *dominator.Tree, o hs.ObjectID) bool {
	if g.largest.object == hs.None {
		return slices.ContainsFunc(g.children, func(child *group) bool { return child.dominates(tree, o) })
	}
	return g.members.dominates(tree, o) || g.unlisted.dominates(tree, o)
}

// Members yields the objects of a row of Dominators, if Options.KeepMembers asked for them.
func (n *Node) Members(yield func(hs.ObjectID) bool) {
	if n.group == nil {
		return
	}
	for m := range n.group.all {
		if !yield(m.object) {
			return
		}
	}
}

// Has reports whether o is one of the Members.
func (n *Node) Has(o hs.ObjectID) bool {
	if n.unowned != nil {
		return n.unowned.Has(o)
	}
	g := n.group
	return g != nil && o != hs.None && (g.members.lastUpTo(n.tree, o) == o || g.unlisted.lastUpTo(n.tree, o) == o || g.inner.lastUpTo(n.tree, o) == o)
}

// Dominates reports whether o is one of the Members, or lies below one.
func (n *Node) Dominates(o hs.ObjectID) bool { return n.group != nil && n.group.dominates(n.tree, o) }

// linearChildren is how many children are searched before a map takes over.
const linearChildren = 8

func (g *group) child(title route.TitleID) *group {
	for _, child := range g.children[:min(len(g.children), linearChildren)] {
		if child.title == title {
			return child
		}
	}
	if child := g.byTitle[title]; child != nil {
		return child
	}
	child := g.adopt(title)
	if len(g.children) > linearChildren {
		if g.byTitle == nil {
			g.byTitle = map[route.TitleID]*group{}
		}
		g.byTitle[title] = child
	}
	return child
}

func (g *group) adopt(title route.TitleID) *group {
	child := &group{title: title, depth: g.depth + 1}
	g.children = append(g.children, child)
	return child
}

// admit adds a member. It need not be listed if another is known to be held in the same way.
func (g *group) admit(m member, retained int64, listed bool) {
	g.retained += retained
	g.isSingle = g.largest.object == hs.None
	if listed {
		g.members.add(m)
	}
	if g.largest.object == hs.None || retained > g.most {
		g.largest = m
		g.most = retained
	}
}
