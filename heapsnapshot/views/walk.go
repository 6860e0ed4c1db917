package views

import (
	"cmp"
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// neighbour is an object one visible step away, downward or upward.
type neighbour struct {
	object hs.ObjectID
	// owner is the end of the step that holds link.
	owner hs.ObjectID
	link  hs.Link
	weak  bool
	// indirect says that hidden objects lie between.
	indirect bool
}

// walker expands objects into rows, in either direction.
type walker struct {
	*view
	// listed counts the rows so far.
	listed     int
	neighbours func(o hs.ObjectID) iter.Seq[neighbour]
	label      func(n neighbour) string
	// rank orders neighbours before their figures do.
	rank func(n neighbour) int
	// expanded has the objects that got their rows already, and open those above the current one.
	expanded, open hs.Set
	// queue, if set, takes the rows that would be expanded at once.
	queue *rowQueue
}

// visible replaces each hidden neighbour with the nearest visible ones beyond it.
func (w *walker) visible(direct iter.Seq[neighbour]) iter.Seq[neighbour] {
	if !w.App {
		return direct
	}
	return func(yield func(neighbour) bool) {
		var hidden []neighbour
		offer := func(n neighbour) bool {
			if n.object == hs.None {
				return true // a number
			}
			if n.object == hs.Root || !w.hides(n.object) {
				return yield(n)
			}
			if !n.weak && !w.expanded.Has(n.object) && w.Graph.Class(n.object).Origin != hs.OriginMetadata {
				w.expanded.Add(n.object)
				hidden = append(hidden, n)
			}
			return !w.cancel.Requested()
		}
		for n := range direct {
			if !offer(n) {
				return
			}
		}
		for ; len(hidden) > 0; hidden = hidden[1:] {
			for beyond := range w.neighbours(hidden[0].object) {
				// The step that is worth naming is the one that a visible object holds.
				if beyond.owner == hidden[0].object {
					beyond.owner = hidden[0].owner
					beyond.link = hidden[0].link
				}
				beyond.indirect = true
				if !offer(beyond) {
					return
				}
			}
		}
	}
}

// expand gives a node its visible neighbours as children, down to the depth that is left.
func (w *walker) expand(node *Node, neighbours iter.Seq[neighbour], depth int) {
	w.list(node, w.visible(neighbours), depth)
}

func (w *walker) list(node *Node, neighbours iter.Seq[neighbour], depth int) {
	type ranked struct {
		neighbour
		figures
		rank, arrival int
	}
	rows := w.Rows
	// With a queue, spendBudget keeps the count.
	if depth == 0 || w.queue == nil && w.Budget > 0 && w.listed >= w.Budget {
		rows = 0
	}
	best := top.New(rows, func(a, b ranked) int {
		if a.rank != b.rank {
			return a.rank - b.rank
		}
		return cmp.Or(w.Order.compare(a.figures, b.figures), a.arrival-b.arrival)
	})
	count := 0
	var omitted entryCount
	for n := range neighbours {
		if w.cancel.Requested() {
			return
		}
		if w.Values && w.isSpelledKey(n) {
			continue
		}
		count++
		omitted.add(n, 1)
		if w.queue != nil && !w.Selected && count > mostRanked && !w.queue.heavy.Has(n.object) {
			continue
		}
		if rows != 0 && w.tree.Retained(n.object) >= w.MinBytes {
			best.Offer(ranked{n, w.figuresOf(n.object), w.rank(n), count})
		}
	}
	chosen := best.Sorted()
	w.listed += len(chosen)
	for _, n := range chosen {
		node.Children = append(node.Children, w.row(n.neighbour, depth-1))
		omitted.add(n.neighbour, -1)
	}
	if (w.Values || w.Selected) && omitted.values > 0 {
		count -= omitted.keys
	}
	node.omit(count-len(node.Children), 0, depth == 0)
}

// entryCount counts the two halves of a map's entries, so that an entry can count once.
type entryCount struct{ keys, values int }

func (c *entryCount) add(n neighbour, by int) {
	switch {
	case n.indirect:
	case n.link.Kind == hs.LinkKey:
		c.keys += by
	case n.link.Kind == hs.LinkValue:
		c.values += by
	}
}

// isSpelledKey reports whether n is a small key that the label of its value has already.
func (w *walker) isSpelledKey(n neighbour) bool {
	const small = 256
	return n.link.Kind == hs.LinkKey && !n.indirect && !w.Redact && w.Graph.Class(n.object).Kind == hs.KindString && w.tree.Retained(n.object) <= small
}

func (w *walker) row(n neighbour, depth int) *Node {
	label := w.label(n)
	if n.indirect {
		label = throughHidden(label)
	}
	if n.object == hs.Root && n.link.Kind.IsRoot() {
		node := &Node{Label: label}
		if n.weak {
			node.Mark = MarkWeak
		}
		return node
	}
	node := w.stepNode(n.object, label)
	switch {
	case node.IsValue:
	case n.weak:
		node.Mark = MarkWeak
	case w.open.Has(n.object):
		node.Mark = MarkCycle
	case w.expanded.Has(n.object):
		node.Mark = MarkSeen
	case w.queue != nil:
		w.queue.add(node, w.weight(node), depth)
	default:
		if from, _ := w.tree.Span(n.object); from == 0 {
			node.Mark = MarkDead
		}
		w.open.Add(n.object)
		w.expand(node, w.neighbours(n.object), depth)
		if len(node.Children) > 0 {
			w.expanded.Add(n.object)
		}
		w.open.Remove(n.object)
	}
	return node
}
