package views

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// rowQueue holds the rows that wait to be expanded, the most urgent last.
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
	q := &rowQueue{above: &waitingRow{node: top, urgency: top.Retained}, heavy: v.Graph.NewSet()}
	for at, to := v.tree.Span(hs.Root); at < to; at++ {
		if o, end := v.tree.At(at); v.tree.Bytes(at, end) > top.Retained/heavyShare {
			q.heavy.Add(o)
		} else {
			at = end - 1
		}
	}
	return q
}

type waitingRow struct {
	node    *Node
	above   *waitingRow
	depth   int
	urgency int64
}

// fading is how much less urgent a row is than the one above, if it retains next
// to nothing itself. It may still lead to much that is shared.
const fading = 8

func (q *rowQueue) add(node *Node, depth int) {
	row := &waitingRow{node: node, above: q.above, depth: depth, urgency: max(node.Retained, q.above.urgency/fading)}
	i, _ := slices.BinarySearchFunc(q.waiting, row, func(a, b *waitingRow) int { return cmp.Compare(a.urgency, b.urgency) })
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
		q.above, q.waiting = row, q.waiting[:last]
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
		if w.expand(row.node, w.neighbours(row.node.Object), row.depth); len(row.node.Children) > 0 {
			w.expanded.Add(row.node.Object)
		}
		for at := row; at != nil; at = at.above {
			w.open.Remove(at.node.Object)
		}
		left -= len(row.node.Children)
	}
}
