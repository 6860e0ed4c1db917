package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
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

	// holders is the boxes that have an arrow to this one, and onPath the one of them
	// that its own path comes from, or -1.
	holders []int
	onPath  int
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
	d := newDiagramBuilder(c)
	d.Omitted = r.Graph.Total(set)
	var nearest []int
	for _, group := range top.Cut(groups, c.Rows) {
		if ctx.Err() != nil || !d.addPath(group.Largest, nil) {
			break
		}
		i := d.box(group.Largest)
		d.Boxes[i].Asked = true
		d.Boxes[i].Total = group.Total
		d.Omitted = d.Omitted.Minus(group.Total)
		nearest = append(nearest, i)
	}
	// The room goes to what is nearest to the set.
	for done := map[int]bool{}; len(nearest) > 0 && ctx.Err() == nil; nearest = nearest[1:] {
		if to := nearest[0]; !done[to] {
			done[to] = true
			d.addReferrers(to)
			nearest = append(nearest, d.Boxes[to].holders...)
		}
	}
	return d.Diagram, ctx.Err()
}

// representatives has a group for each box that is asked for, the heaviest first.
func (c *referrerView) representatives(ctx context.Context, set hs.Set) (groups []*route.Group, err error) {
	if c.Rows >= 0 && set.Len() > c.Rows {
		groups, err = c.routes.Group(ctx, set, 0)
	} else {
		for o := range set.All() {
			if c.cancel.Requested() {
				return nil, c.cancel.Err()
			}
			groups = append(groups, &route.Group{Total: hs.Total{Count: 1, Bytes: c.Graph.Bytes(o)}, Largest: o})
		}
	}
	weight := func(group *route.Group) int64 { return max(group.Bytes, c.tree.Retained(group.Largest)) }
	slices.SortStableFunc(groups, func(a, b *route.Group) int {
		if c.cancel.Requested() {
			return 0
		}
		return cmp.Compare(weight(b), weight(a))
	})
	return groups, cmp.Or(err, c.cancel.Err())
}
