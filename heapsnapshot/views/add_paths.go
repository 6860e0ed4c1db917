package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// AddPaths adds the rows that lead to some objects to a tree that limits have cut, and marks
// those and the ones that it had as IsWanted. top is the Dominators or the Tree, as view
// says, of the outline's own set and options. It stops once it has added about budget rows.
func (l *Outline) AddPaths(ctx context.Context, view string, top *Node, objects []hs.ObjectID, budget int) error {
	w := &walker{view: l.view, neighbours: l.view.below, expanded: l.view.Graph.NewSet()}
	for _, o := range objects {
		if budget <= 0 {
			break
		}
		if l.view.hides(o) || markPath(top, o) {
			continue
		}
		way, err := l.Find(ctx, view, o)
		if err != nil {
			return err
		}
		above := top
		for _, row := range way {
			// Such a tree has no rows for the single objects of a group.
			if row.Mark == MarkEach || view == DominatorsKey && row.group == nil && above.Has(o) {
				break
			}
			i := slices.IndexFunc(above.Children, func(child *Node) bool {
				return child.Object == row.Object && (row.Object != hs.None || child.Title == row.Title)
			})
			if i < 0 {
				i = len(above.Children)
				w.adopt(above, row, view)
				budget--
			}
			above = above.Children[i]
			above.IsWanted = true
		}
	}
	return ctx.Err()
}

// markPath reports whether o has a row at or below node already.
func markPath(node *Node, o hs.ObjectID) bool {
	isItsRow := node.Object == o && node.Mark != MarkSeen && node.Mark != MarkCycle || node.Has(o)
	if !isItsRow && !slices.ContainsFunc(node.Children, func(child *Node) bool { return markPath(child, o) }) {
		return false
	}
	node.IsWanted = true
	return true
}

// adopt makes a row of an Outline a child of a node, which then omits that much less.
func (w *walker) adopt(above, row *Node, view string) {
	row.Key = ""
	row.Opens = false
	switch {
	case row.group != nil:
		row.omit(len(row.group.children), row.Retained-row.Bytes, false)
	case view == TreeKey && row.Object != hs.None:
		w.expand(row, w.neighbours(row.Object), 0)
	}
	if above.Mark == MarkSeen {
		above.Mark = ""
		w.expand(above, w.neighbours(above.Object), 0)
	}
	above.Children = append(above.Children, row)
	// An entry of a map is counted by its value.
	if above.Omitted == nil || row.Mark == MarkGap || row.isKey {
		return
	}
	above.Omitted.Rows--
	if row.group != nil {
		above.Omitted.Retained -= row.Retained
	}
	if above.Omitted.Rows == 0 {
		above.Omitted = nil
	}
}
