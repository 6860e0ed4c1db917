package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Type is a row of a census along with what its objects retain together.
type Type struct {
	census.Row
	Retained int64 `json:"retained_bytes"`
	// Largest is the live object that retains most, or None.
	Largest hs.ObjectID `json:"-"`
	most    int64
}

// Unowned is the Class of the row for hidden objects with none of the program's above them.
const Unowned = "(held by no app object)"

// Types lists the classes, libraries or packages of a set. An object that lies
// below another of its row adds nothing to the row's retained bytes.
func Types(ctx context.Context, r paths.Reader, set hs.Set, by census.Grouping, options Options) ([]Type, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	g := r.Graph
	totals, err := census.PerClass(ctx, g, set)
	if err != nil {
		return nil, err
	}
	rows := []Type{{Row: census.Row{Key: census.Key{Class: Unowned}}}}
	rowOf, byKey := make([]int, len(totals)), map[census.Key]int{}
	for id := range totals {
		if class := &g.Classes()[id]; !v.App || class.Origin == hs.OriginApp {
			key := by.KeyOf(class)
			if byKey[key] == 0 {
				byKey[key], rows = len(rows), append(rows, Type{Row: census.Row{Key: key}})
			}
			rowOf[id] = byKey[key]
		}
		rows[rowOf[id]].Total = rows[rowOf[id]].Plus(totals[id])
	}
	v.addRetained(rows, rowOf, set)
	rows = slices.DeleteFunc(rows, func(row Type) bool { return row.Count == 0 && row.Bytes == 0 })
	slices.SortFunc(rows, func(a, b Type) int {
		return cmp.Or(v.Order.compare(figures{a.Total, a.Retained, a.Class}, figures{b.Total, b.Retained, b.Class}),
			census.Order(a.Total, b.Total, false), a.Compare(b.Key))
	})
	return rows, v.cancel.Err()
}

// addRetained goes once through the tree. Row 0 starts with all hidden objects,
// and hands each to the row of the nearest visible object above it.
func (v *view) addRetained(rows []Type, rowOf []int, set hs.Set) {
	type owner struct{ row, end int }
	g := v.Graph
	from, to := v.tree.Span(hs.Root)
	coveredUntil, owners := make([]int, len(rows)), []owner{{end: to}}
	for at := from; at < to && !v.cancel.Requested(); at++ {
		o, end := v.tree.At(at)
		row := rowOf[g.ClassID(o)]
		if row != 0 && at >= coveredUntil[row] && set.Has(o) {
			retained := v.tree.Bytes(at, end)
			if rows[row].Retained += retained; retained > rows[row].most {
				rows[row].Largest, rows[row].most = o, retained
			}
			coveredUntil[row] = end
		}
		if !v.App {
			continue
		}
		for owners[len(owners)-1].end <= at {
			owners = owners[:len(owners)-1]
		}
		if row != 0 {
			owners = append(owners, owner{row, end})
		} else if set.Has(o) {
			moved := hs.Total{Count: 1, Bytes: g.Bytes(o)}
			if above := owners[len(owners)-1].row; above != 0 {
				rows[0].Total = rows[0].Minus(moved)
				rows[above].Bytes += moved.Bytes
			} else {
				rows[0].Retained += moved.Bytes
			}
		}
	}
}
