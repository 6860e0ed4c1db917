package growth

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// node is the last step of a route or a place. Its parent comes before it in a nodeTree.
type node struct {
	// parent is noNode at the start of a path.
	parent int
	// class is nil if the node stands for no objects.
	class *hs.Class
	kind  hs.LinkKind
	// repeats says that the step follows itself.
	repeats  bool
	identity func() string
}

const noNode = -1

// nodeTree is paths that share their beginnings.
type nodeTree []node

// heads gives each node the head of its family: the nodes of all objects of one
// linked list or tree, however they are reached. Stored signatures rest on this choice.
func (t nodeTree) heads() []int {
	heads := make([]int, len(t))
	// isLinked says that the objects of a node lead to more of their family.
	isLinked := make([]bool, len(t))
	// The first node of a class has no relative. On a long path of distinct classes, looking for one would be quadratic.
	isMet := map[[2]string]bool{}
	for id, n := range t {
		heads[id] = id
		if n.class == nil {
			continue
		}
		isLinked[id] = n.repeats
		if class := [2]string{n.class.Name, n.class.Library}; !isMet[class] {
			isMet[class] = true
		} else if above, found := t.relativeAbove(id); found {
			heads[id] = heads[above]
			isLinked[heads[above]] = true
		}
	}
	t.joinEnds(heads, isLinked)
	return heads
}

// StepBefore makes it a route.PathTree.
func (t nodeTree) StepBefore(id int) (int, bool) { return t[id].parent, t[id].parent != noNode }

// relativeAbove finds the nearest node above id that has objects of the same family.
func (t nodeTree) relativeAbove(id int) (int, bool) {
	n := &t[id]
	if n.parent == noNode || !route.Chains(n.class, n.kind == hs.LinkField) {
		return noNode, false
	}
	limit := 1
	if route.Chains(n.class, false) {
		limit = route.Unlimited
	}
	return route.FoldBack(t, n.parent, limit, func(above int) bool {
		other := t[above].class
		return other.Name == n.class.Name && other.Library == n.class.Library
	})
}

// joinEnds makes one family of a doubly linked list. Its holder reaches it from
// both ends, each for half of the objects, so it starts out as two.
func (t nodeTree) joinEnds(heads []int, isLinked []bool) {
	type list struct {
		holder         int
		class, library string
	}
	listAt := func(id int) list { return list{t[id].parent, t[id].class.Name, t[id].class.Library} }
	isEnd := func(id int) bool { return isLinked[id] && t[id].kind == hs.LinkField }

	// The end whose identity sorts first is the head, which is the same in every run.
	firstEnd := map[list]int{}
	for id := range t {
		if !isEnd(id) {
			continue
		}
		known, found := firstEnd[listAt(id)]
		if !found || t[id].identity() < t[known].identity() {
			firstEnd[listAt(id)] = id
		}
	}
	for id, head := range heads {
		if isEnd(head) {
			heads[id] = firstEnd[listAt(head)]
		}
	}
}

// routeTree is a nodeTree of the routes of one snapshot.
type routeTree struct {
	nodeTree
	// nodeOf is by route. A part has the node of its whole, and routes that read alike share one.
	nodeOf []int
	// routeOf is, by node, its first route.
	routeOf []route.ID
}

// newRouteTree takes in the routes that have been found so far.
func newRouteTree(routes *route.Routes, identity func(route.ID) string) *routeTree {
	type key struct {
		parent   int
		identity string
	}
	t := &routeTree{nodeOf: []int{noNode, route.Root: noNode, route.Rootless: noNode}}
	nodes := map[key]int{}
	for id := route.Rootless + 1; int(id) < routes.Len(); id++ {
		r := routes.Route(id)
		if r.Part {
			t.nodeOf = append(t.nodeOf, t.nodeOf[r.Parent])
			continue
		}
		k := key{t.nodeOf[r.Parent], identity(id)}
		if _, known := nodes[k]; !known {
			nodes[k] = len(t.nodeTree)
			t.routeOf = append(t.routeOf, id)
			t.nodeTree = append(t.nodeTree, node{
				parent: k.parent, class: routes.Forest().Graph().Class(r.Example), kind: r.Kind(), repeats: r.Repeats,
				identity: func() string { return k.identity },
			})
		}
		t.nodeOf = append(t.nodeOf, nodes[k])
	}
	return t
}
