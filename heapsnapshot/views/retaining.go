package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Diagram is some objects and the references that keep them alive.
type Diagram struct {
	Boxes  []*Box
	Arrows []Arrow
	// Omitted is the objects that were asked for, and that no box stands for.
	Omitted hs.Total
}

// Box is an object or, if it has only a Label, a root.
type Box struct {
	Node
	// Asked says that the object is of the set. Its Total is then all that it stands for.
	Asked bool
	// Undrawn counts the references to it that there was no room for.
	Undrawn int

	holders []int
}

// Arrow is a reference, or a folded run of them, between indices of Diagram.Boxes.
type Arrow struct {
	From, To int
	Label    string
	// Main says that it lies on the most telling path to an object of the set.
	Main bool
}

// Retaining draws the paths from the roots to a set, and then what else holds the
// objects on them, in up to Options.Budget boxes, though the first path is always
// whole. If the set has more than Options.Rows objects, one stands for all that
// are held alike. Weak references, and those from below an object, retain nothing
// and are left out.
func Retaining(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Diagram, error) {
	c, err := newReferrerView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	defer c.routes.Close()
	if c.referrers, err = reach.ReferrersOf(ctx, r.Graph); err != nil {
		return nil, err
	}
	groups, err := c.representatives(ctx, set)
	if err != nil {
		return nil, err
	}
	d := &diagramBuilder{referrerView: c, Diagram: &Diagram{Omitted: r.Graph.Total(set)}, boxOf: map[uint32]int{}, rootOf: map[string]int{}, drawn: map[Arrow]bool{}}
	var nearest []int
	for i, group := range groups {
		if i == c.Rows || !d.addPath(group.Largest, nil) {
			break
		}
		nearest = append(nearest, d.box(group.Largest))
		box := d.Boxes[nearest[i]]
		box.Asked, box.Total, d.Omitted = true, group.Total, d.Omitted.Minus(group.Total)
	}
	// The room goes to what is nearest to the set.
	for done := map[int]bool{}; len(nearest) > 0 && !c.cancel.Requested(); nearest = nearest[1:] {
		if to := nearest[0]; !done[to] {
			done[to] = true
			d.addReferrers(to)
			nearest = append(nearest, d.Boxes[to].holders...)
		}
	}
	return d.Diagram, c.cancel.Err()
}

func (c *referrerView) representatives(ctx context.Context, set hs.Set) (groups []*holder.Group, err error) {
	if c.Rows >= 0 && set.Len() > c.Rows {
		groups, err = c.routes.Group(ctx, set, 0)
	} else {
		for o := range set.All() {
			groups = append(groups, &holder.Group{Total: hs.Total{Count: 1, Bytes: c.Graph.Bytes(o)}, Largest: o})
		}
	}
	weight := func(group *holder.Group) int64 { return max(group.Bytes, c.tree.Retained(group.Largest)) }
	slices.SortStableFunc(groups, func(a, b *holder.Group) int { return cmp.Compare(weight(b), weight(a)) })
	return groups, err
}

type diagramBuilder struct {
	*referrerView
	*Diagram
	// boxOf is by public id, and rootOf by label.
	boxOf  map[uint32]int
	rootOf map[string]int
	drawn  map[Arrow]bool
}

func (d *diagramBuilder) hasRoom(boxes int) bool {
	return boxes == 0 || d.Budget <= 0 || len(d.Boxes) == 0 || len(d.Boxes)+boxes <= d.Budget
}

func (d *diagramBuilder) box(o hs.ObjectID) int {
	i, found := d.boxOf[d.Graph.PublicID(o)]
	if !found {
		box := &Box{Node: *d.describe(&Node{Retained: d.tree.Retained(o)}, o)}
		if from, _ := d.tree.Span(o); from == 0 {
			box.Mark = MarkDead
		}
		i, d.boxOf[box.ID], d.Boxes = len(d.Boxes), len(d.Boxes), append(d.Boxes, box)
	}
	return i
}

func (d *diagramBuilder) root(label string) int {
	i, found := d.rootOf[label]
	if !found {
		i, d.rootOf[label], d.Boxes = len(d.Boxes), len(d.Boxes), append(d.Boxes, &Box{Node: Node{Label: label}})
	}
	return i
}

func (d *diagramBuilder) arrow(from, to int, label string, main bool) {
	if arrow := (Arrow{From: from, To: to, Label: label}); !d.drawn[arrow] {
		d.drawn[arrow], arrow.Main = true, main
		d.Arrows, d.Boxes[to].holders = append(d.Arrows, arrow), append(d.Boxes[to].holders, from)
	}
}

// addPath draws the path to o, from where it leaves what is drawn, if there is room.
// held is what o refers to, or nil on a main path. A loop through it is not worth new boxes.
func (d *diagramBuilder) addPath(o hs.ObjectID, held *Box) bool {
	if _, found := d.boxOf[d.Graph.PublicID(o)]; found {
		return true
	}
	if len(d.Boxes) > 0 && !d.hasRoom(1) {
		return false
	}
	path, from := (*paths.Forest)(d.routes.Forest()).PathTo(d.Reader, o, false), -1
	main := held == nil
	if !main && slices.ContainsFunc(path, func(step paths.Step) bool { return step.ID == held.ID }) {
		return false
	}
	for i := len(path) - 1; i >= 0; i-- {
		if box, found := d.boxOf[path[i].ID]; found {
			path, from = path[i+1:], box
			break
		}
	}
	boxes := len(path)
	if from < 0 {
		boxes++
	}
	if !d.hasRoom(boxes) {
		return false
	}
	for _, step := range path {
		to := d.box(d.Graph.Lookup(step.ID))
		if from >= 0 {
			d.arrow(from, to, step.Text, main)
		} else if d.Boxes[to].Mark != MarkDead && d.Boxes[to].Object != hs.Root {
			d.arrow(d.root(step.Text), to, "", main)
		}
		from = to
	}
	return true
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
			d.arrow(d.root(d.ShortLabel(n.link, false)), to, "", false)
		// Code and classes lead to everything, and would crowd out the program's objects.
		case !isRoot && d.Graph.Class(n.object).Origin != hs.OriginMetadata && d.addPath(n.object, box):
			d.arrow(d.box(n.object), to, d.Label(n.owner, n.link, false), false)
		default:
			box.Undrawn++
		}
	}
}
