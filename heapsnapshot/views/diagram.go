package views

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// noBox is the index of no box.
const noBox = -1

// diagramBuilder adds boxes and arrows to a Diagram, each of them once.
type diagramBuilder struct {
	*referrerView
	*Diagram
	boxOf map[hs.ObjectID]int
	// rootOf is by label.
	rootOf map[string]int
	drawn  map[Arrow]bool
	// foldedHopsLeft is how many more hops may be folded into runs. The objects inside
	// a run get no boxes, so each later path through them has to pass them again.
	foldedHopsLeft int
}

func newDiagramBuilder(c *referrerView) *diagramBuilder {
	const spareHops = 1_000_000
	return &diagramBuilder{
		referrerView: c, Diagram: &Diagram{}, foldedHopsLeft: spareHops + c.Graph.Len(),
		boxOf: map[hs.ObjectID]int{}, rootOf: map[string]int{}, drawn: map[Arrow]bool{},
	}
}

func (d *diagramBuilder) hasRoom(boxes int) bool {
	return boxes == 0 || d.Budget <= 0 || len(d.Boxes) == 0 || len(d.Boxes)+boxes <= d.Budget
}

func (d *diagramBuilder) add(node *Node) int {
	d.Boxes = append(d.Boxes, &Box{Node: *node, onPath: noBox})
	return len(d.Boxes) - 1
}

// box finds or adds the box of an object.
func (d *diagramBuilder) box(o hs.ObjectID) int {
	if _, found := d.boxOf[o]; !found {
		node := d.describe(&Node{Retained: d.tree.Retained(o)}, o)
		if !d.routes.Forest().IsLive(o) {
			node.Mark = MarkDead
		}
		d.boxOf[o] = d.add(node)
	}
	return d.boxOf[o]
}

// root finds or adds the box of a root.
func (d *diagramBuilder) root(label string) int {
	if _, found := d.rootOf[label]; !found {
		d.rootOf[label] = d.add(&Node{Label: label})
	}
	return d.rootOf[label]
}

func (d *diagramBuilder) arrow(from, to int, label string, main bool) {
	arrow := Arrow{From: from, To: to, Label: label}
	if d.drawn[arrow] {
		return
	}
	d.drawn[arrow] = true
	arrow.Main = main
	d.Arrows = append(d.Arrows, arrow)
	d.Boxes[to].holders = append(d.Boxes[to].holders, from)
}

// addPath draws the path to o, from where it leaves what is drawn, if there is room.
// held is what o refers to, or nil on a main path. A loop through it is not worth new boxes.
func (d *diagramBuilder) addPath(o hs.ObjectID, held *Box) bool {
	if _, found := d.boxOf[o]; found {
		return true
	}
	if !d.hasRoom(1) {
		return false
	}
	hops, from := d.undrawnHops(o)
	if held != nil && d.liesBelow(from, held) {
		return false
	}
	path := d.spellHops(hops, o)
	switch {
	case path[0].Source().Link.Kind == hs.LinkStatic:
		from = noBox // a path starts anew at a static that lies in an ordinary object
	case from != noBox && d.Boxes[from].Mark == MarkDead:
		path = path[1:] // it starts by naming that garbage
	}
	boxes := len(path)
	if from == noBox {
		boxes++
	}
	if !d.hasRoom(boxes) {
		return false
	}
	for _, step := range path {
		to := d.box(step.Source().Target)
		if from != noBox {
			d.arrow(from, to, step.Text, held == nil)
		} else if d.Boxes[to].Mark != MarkDead && d.Boxes[to].Object != hs.Root {
			d.arrow(d.root(step.Text), to, "", held == nil)
		}
		d.Boxes[to].onPath = from
		from = to
		if d.cancel.Requested() {
			break
		}
	}
	return true
}

// undrawnHops is the end of o's path, from the last visible object on it that has a box.
func (d *diagramBuilder) undrawnHops(o hs.ObjectID) (hops []route.Hop, from int) {
	from = noBox
	for h := d.routes.Forest().HopTo(o); h.Holder != hs.None; h = d.routes.Forest().HopTo(h.Holder) {
		hops = append(hops, h)
		if box, found := d.boxOf[h.Holder]; found && h.Holder != hs.Root && d.routes.Owner(h.Holder) == h.Holder {
			from = box
			break
		}
	}
	slices.Reverse(hops)
	return hops, from
}

// liesBelow reports whether the path of a box goes through another that is not far above it.
func (d *diagramBuilder) liesBelow(box int, above *Box) bool {
	const farthest = 64
	for steps := 0; box != noBox && steps < farthest; steps++ {
		if d.Boxes[box] == above {
			return true
		}
		box = d.Boxes[box].onPath
	}
	return false
}

// spellHops folds runs. Without a limit on the boxes, it ceases to once that has become
// too slow, and gives each object a step.
func (d *diagramBuilder) spellHops(hops []route.Hop, target hs.ObjectID) paths.Path {
	spell := func(hops []route.Hop) paths.Path {
		return paths.Spell(d.Reader, d.routes.Forest().Chain(d.Reader, hops, target), func(int) bool { return false })
	}
	d.foldedHopsLeft -= len(hops)
	if d.Budget > 0 || d.foldedHopsLeft >= 0 || len(hops) == 0 {
		return spell(hops)
	}
	var path paths.Path
	start := 0
	for i, h := range hops {
		if i < len(hops)-1 && d.routes.Owner(h.Target) != h.Target {
			continue
		}
		steps := spell(hops[start : i+1])
		if start > 0 {
			steps = steps[len(steps)-1:]
		}
		path = append(path, steps...)
		start = i + 1
		if d.cancel.Requested() {
			break
		}
	}
	return path
}

// mostArrows is how many references to one object are drawn beside its path.
const mostArrows = 6

func (d *diagramBuilder) addReferrers(to int) {
	box := d.Boxes[to]
	if box.Object <= hs.Root {
		return
	}
	listed, unread := d.ranked(box.Object)
	if d.routes.Above(box.Object) != hs.None {
		listed = listed[1:] // its path is drawn
	}
	listed = slices.DeleteFunc(listed, func(n neighbour) bool { return n.weak || d.tree.Dominates(box.Object, n.object) })
	box.Undrawn = unread
	for i, n := range listed {
		isRoot := n.object == hs.Root && n.link.Kind.IsRoot()
		switch {
		case i >= mostArrows:
			box.Undrawn++
		case isRoot && d.hasRoom(1):
			d.arrow(d.root(d.ShortLabel(d.linkOf(n), false)), to, "", false)
		// Code and classes lead to everything, and would crowd out the program's objects.
		case !isRoot && d.Graph.Class(n.object).Origin != hs.OriginMetadata && d.addPath(n.object, box):
			d.arrow(d.box(n.object), to, d.Label(n.owner, d.linkOf(n), false), false)
		default:
			box.Undrawn++
		}
	}
}
