package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// cutter opens the rows of a walker within limits, each object once: in the order of the
// rows or, with a Budget, the heaviest first.
type cutter struct {
	Options
	ctx    context.Context
	walker *walker
	// opened has the objects that got their rows already.
	opened hs.Set
	// above is the row that is being opened, and waiting those that wait for the Budget, the most urgent last.
	above   *waitingRow
	waiting []*waitingRow
}

type waitingRow struct {
	object   hs.ObjectID
	node     *Node
	above    *waitingRow
	depth    int
	priority int64
}

// A row's priority is its weight, but at least that of the row above divided by
// decay. A row that retains next to nothing may still lead to much that is shared.
const decay = 8

func (w *walker) newCutter(ctx context.Context, limits Options) *cutter {
	return &cutter{Options: limits, ctx: ctx, walker: w, opened: w.Graph.NewSet(), above: &waitingRow{}}
}

// page is what to show of a level with that many left. The last only counts its rows.
func (c *cutter) page(depth int) Page {
	if depth == 0 {
		return Page{foldsKeys: c.Complete}
	}
	return Page{Rows: c.Rows, Order: c.Order, minBytes: c.MinBytes, foldsKeys: c.Complete}
}

// descend goes on below the children of a node, which got them with page(depth).
func (c *cutter) descend(node *Node, depth int) {
	if node.Omitted != nil {
		node.Omitted.TooDeep = depth == 0
	}
	for _, child := range node.Children {
		row := &waitingRow{object: child.Object, node: child, above: c.above, depth: depth - 1, priority: max(c.weight(child), c.above.priority/decay)}
		switch {
		case child.Object == hs.None || child.IsValue || child.Mark == MarkWeak:
		case c.isAbove(child.Object):
			child.Mark = MarkCycle
		case c.Budget > 0:
			i, _ := slices.BinarySearchFunc(c.waiting, row, func(a, b *waitingRow) int { return cmp.Compare(a.priority, b.priority) })
			c.waiting = slices.Insert(c.waiting, i, row)
		default:
			c.open(row)
		}
	}
}

func (c *cutter) isAbove(o hs.ObjectID) bool {
	for row := c.above; row != nil; row = row.above {
		if row.object == o {
			return true
		}
	}
	return false
}

func (c *cutter) open(row *waitingRow) {
	if c.opened.Has(row.object) {
		row.node.Mark = MarkSeen
		return
	}
	if !row.node.Opens || c.ctx.Err() != nil {
		return
	}
	row.node.takeRows(c.walker.open(c.ctx, row.object, c.page(row.depth)))
	if len(row.node.Children) > 0 {
		c.opened.Add(row.object)
	}
	c.above = row
	c.descend(row.node, row.depth)
	c.above = row.above
}

// spendBudget opens the waiting rows. Those that the budget does not reach only count their children.
func (c *cutter) spendBudget() {
	// The elements of a few long lists would use it all up.
	const mostRows = 16
	if c.Rows < 0 || c.Rows > mostRows {
		c.Rows = mostRows
	}
	for left := c.Budget - len(c.waiting); len(c.waiting) > 0; {
		last := len(c.waiting) - 1
		row := c.waiting[last]
		c.waiting = c.waiting[:last]
		if left <= 0 {
			row.depth = 0
		}
		c.open(row)
		for _, child := range row.node.Children {
			if !child.IsValue {
				left--
			}
		}
	}
}

// weight is the figure that a row is ranked by.
func (c *cutter) weight(node *Node) int64 {
	if c.walker.countsSelection() {
		return node.Bytes
	}
	return node.Retained
}
