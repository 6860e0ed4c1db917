package views

import hs "github.com/heapsh/heapsh/heapsnapshot"

// group is siblings of one class.
type group struct {
	class hs.ClassID
	figures
	depth  int
	nested bool
	// root names the static or the local that holds the one object.
	root string
	// alsoHeld says that other paths lead to it too.
	alsoHeld bool
	// flat says that the row above is not the owner, so the label has to name it.
	flat bool
	// largest retains most, and is None in a heading. samples is the first few.
	largest  member
	most     int64
	samples  []member
	children []*group
	byClass  map[hs.ClassID]*group
	deeper   hs.Total
}

// member is an object along with the visible object above it.
type member struct{ object, owner hs.ObjectID }

const (
	samplesKept = 8
	// linearChildren is how many children are searched before a map takes over.
	linearChildren = 8
)

func (g *group) child(class hs.ClassID) *group {
	for _, child := range g.children[:min(len(g.children), linearChildren)] {
		if child.class == class {
			return child
		}
	}
	if child := g.byClass[class]; child != nil {
		return child
	}
	child := g.adopt(class)
	if len(g.children) > linearChildren {
		if g.byClass == nil {
			g.byClass = map[hs.ClassID]*group{}
		}
		g.byClass[class] = child
	}
	return child
}

func (g *group) adopt(class hs.ClassID) *group {
	child := &group{class: class, depth: g.depth + 1}
	g.children = append(g.children, child)
	return child
}

// noClass keeps a group from taking in siblings.
const noClass = ^hs.ClassID(0)

func (g *group) admit(m member, retained int64) {
	if g.retained += retained; g.largest.object == hs.None || retained > g.most {
		g.largest, g.most = m, retained
	}
	if len(g.samples) < samplesKept {
		g.samples = append(g.samples, m)
	}
}
