package compare

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

func (d *differ) byPath() (Level, error) {
	a := newPlaceTable()
	var totals, unpaired, retained [2]tally
	for i, r := range d.readers {
		s, err := a.addSnapshot(d.ctx, r)
		if err != nil {
			return Level{}, err
		}
		defer s.Close()
		if totals[i], err = s.tally(d.ctx, d.all[i]); err != nil {
			return Level{}, err
		}
		if unpaired[i], err = s.tally(d.ctx, d.unpaired[i]); err != nil {
			return Level{}, err
		}
		if retained[i], err = d.retained(s); err != nil {
			return Level{}, err
		}
	}
	if d.By == ByTree {
		for i := range d.readers {
			// Only bytes add up down a tree: a count of mixed objects says little.
			for id, sum := range a.cumulative(totals[i]) {
				totals[i].Add(placeID(id), hs.Total{Bytes: sum.Bytes - totals[i].At(placeID(id)).Bytes})
			}
		}
	}
	below := map[placeID][]*Row{}
	rows := make([]*Row, len(a.places))
	for id := runtimePlace; int(id) < len(a.places); id++ {
		change := d.change([2]hs.Total{totals[0].At(id), totals[1].At(id)}, [2]hs.Total{unpaired[0].At(id), unpaired[1].At(id)},
			retained[1].At(id).Bytes-retained[0].At(id).Bytes)
		rows[id] = a.row(id, change, d.By == ByTree)
		below[a.places[id].parent] = append(below[a.places[id].parent], rows[id])
	}
	if d.By == ByPath {
		return d.level(rows[runtimePlace:], d.Rows), nil
	}
	depth := make([]int, len(rows))
	for id := runtimePlace; int(id) < len(rows); id++ {
		depth[id] = depth[a.places[id].parent] + 1
	}
	for id := placeID(len(rows) - 1); id > rootPlace; id-- {
		if limit := d.depth(); depth[id] < limit {
			rows[id].Level = d.level(below[id], d.Rows)
		} else if depth[id] == limit {
			rows[id].Level = d.level(below[id], 0)
		}
	}
	return d.level(below[rootPlace], d.Rows), nil
}

func (d *differ) depth() int {
	if d.Depth < 0 {
		return views.MaxDepth
	}
	return min(d.Depth, views.MaxDepth)
}

func (a *placeTable) row(id placeID, change Change, lastStepOnly bool) *Row {
	switch id {
	case runtimePlace:
		return &Row{Title: views.RuntimeHeading, Change: change}
	case garbagePlace:
		return &Row{Title: "garbage", Change: change}
	}
	at := &a.places[id]
	return &Row{Key: census.ByClass.KeyOf(at.class()), Change: change, describe: func(row *Row) {
		if row.Title = at.snapshot.BareTitle(at.example()); lastStepOnly {
			row.Path = at.snapshot.Label(at.example(), true)
		} else {
			row.Path = at.path()
		}
	}}
}

// retained is, in Bytes, what the objects at each place retain together.
func (d *differ) retained(s *snapshot) (t tally, err error) {
	tree, err := dominator.Of(d.ctx, s.Graph)
	if err != nil {
		return nil, err
	}
	coveredUntil, cancel := make([]int, len(s.table.places)), parallel.NewCancelCheck(d.ctx)
	from, to := tree.Span(hs.Root)
	for at := from + 1; at < to && !cancel.Requested(); at++ {
		o, end := tree.At(at)
		if s.Graph.Bytes(o) == 0 {
			continue
		}
		if id, isPart := s.placeOf(o); !isPart && at >= coveredUntil[id] {
			t.Add(id, hs.Total{Bytes: tree.Bytes(at, end)})
			coveredUntil[id] = end
		}
	}
	return t, cancel.Err()
}

func (d *differ) byDominators() (Level, error) {
	var tops [2][]*views.Node
	for i, r := range d.readers {
		top, err := views.Dominators(d.ctx, r, r.Graph.NewSet(hs.Root), views.Options{Rows: -1, Depth: d.depth()})
		if err != nil {
			return Level{}, err
		}
		tops[i] = top.Children
	}
	return d.joinNodes(tops), nil
}

// joinNodes pairs the rows of two dominator trees by class, and by root at the top.
func (d *differ) joinNodes(nodes [2][]*views.Node) Level {
	type key struct{ class, library, root string }
	type sides struct {
		last     *views.Node
		totals   [2]hs.Total
		retained [2]int64
		children [2][]*views.Node
	}
	byKey := map[key]*sides{}
	var order []*sides
	for i := range nodes {
		for _, node := range nodes[i] {
			k := key{node.Class, node.Library, node.Root}
			if byKey[k] == nil {
				byKey[k] = &sides{}
				order = append(order, byKey[k])
			}
			s := byKey[k]
			s.last, s.totals[i], s.retained[i] = node, s.totals[i].Plus(node.Total), s.retained[i]+node.Retained
			s.children[i] = append(s.children[i], node.Children...)
		}
	}
	rows := make([]*Row, len(order))
	for i, s := range order {
		rows[i] = &Row{
			Key: census.Key{Class: s.last.Class, Library: s.last.Library, Package: s.last.Package}, Path: s.last.Label, Title: s.last.Title,
			Change: newChange(s.totals[0], s.totals[1], s.retained[1]-s.retained[0]),
		}
		// A heading stands for no object, and what lies below it is not the program's.
		if s.last.Object != hs.None {
			rows[i].Level = d.joinNodes(s.children)
		}
	}
	return d.level(rows, d.Rows)
}
