package views

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
)

// rowQueue holds the rows that wait to be expanded, that of the highest priority last.
type rowQueue struct {
	waiting []*waitingRow
	// above is the row that is being expanded.
	above *waitingRow
	// heavy is the objects that retain a part of the heap worth noticing.
	heavy hs.Set
}

// mostRanked is how far into a long list every element competes for a row. After that only the heavy do.
const mostRanked = 10_000

func (v *view) newRowQueue(top *Node) *rowQueue {
	const heavyShare = 100_000
	q := &rowQueue{above: &waitingRow{node: top, priority: v.weight(top)}, heavy: v.Graph.NewSet()}
	walk := domwalk.From(v.tree, hs.Root, struct{}{}, v.cancel)
	for walk.Next() {
		if walk.Retained() > top.Retained/heavyShare {
			q.heavy.Add(walk.Object())
		} else {
			walk.Skip()
		}
	}
	return q
}

type waitingRow struct {
	node     *Node
	above    *waitingRow
	depth    int
	priority int64
}

// A row's priority is its weight, but at least that of the row above divided by
// decay. A row that retains next to nothing may still lead to much that is shared.
const decay = 8

func (q *rowQueue) add(node *Node, weight int64, depth int) {
	row := &waitingRow{node: node, above: q.above, depth: depth, priority: max(weight, q.above.priority/decay)}
	i, _ := slices.BinarySearchFunc(q.waiting, row, func(a, b *waitingRow) int { return cmp.Compare(a.priority, b.priority) })
	q.waiting = slices.Insert(q.waiting, i, row)
}

// spendBudget expands the waiting rows. Those that the budget does not reach only count their children.
func (w *walker) spendBudget() {
	q := w.queue
	if q == nil {
		return
	}
	// The elements of a few long lists would use it all up.
	const mostRows = 16
	if w.Rows < 0 || w.Rows > mostRows {
		w.Rows = mostRows
	}
	for left := w.Budget - len(q.waiting); len(q.waiting) > 0 && !w.cancel.Requested(); {
		last := len(q.waiting) - 1
		row := q.waiting[last]
		q.above = row
		q.waiting = q.waiting[:last]
		if w.expanded.Has(row.node.Object) {
			row.node.Mark = MarkSeen
			continue
		}
		if left <= 0 {
			row.depth = 0
		}
		for at := row; at != nil; at = at.above {
			w.open.Add(at.node.Object)
		}
		w.expand(row.node, w.neighbours(row.node.Object), row.depth)
		if len(row.node.Children) > 0 {
			w.expanded.Add(row.node.Object)
		}
		for at := row; at != nil; at = at.above {
			w.open.Remove(at.node.Object)
		}
		for _, child := range row.node.Children {
			if !child.IsValue {
				left--
			}
		}
	}
}

// weight is the figure that a row is ranked by.
func (v *view) weight(node *Node) int64 {
	if v.Selected {
		return node.Bytes
	}
	return node.Retained
}
