package views

import (
	"cmp"
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// Group is the objects that share a value, along with what they retain together.
type Group struct {
	values.Row
	Retained int64 `json:"retained_bytes"`
}

// Sum is some rows together.
type Sum struct {
	Rows int
	hs.Total
}

// Groups is Types for any value. group sorts the objects of set that the options do
// not hide. It returns the first options.Rows rows, and the sum of all.
func Groups(ctx context.Context, r paths.Reader, set hs.Set, group func(hs.Set) (*values.Groups, error), options Options) (first []Group, all Sum, err error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, all, err
	}
	g := r.Graph
	shown, err := g.SelectByClassID(ctx, set, func(class hs.ClassID) bool { return !v.hidesClass(class) })
	if err != nil {
		return nil, all, err
	}
	if v.adopted != nil {
		shown.AddAll(v.adopted.Intersect(set))
	}
	groups, err := group(shown)
	if err != nil {
		return nil, all, err
	}
	// Row 0 is for the hidden objects, so group i has row i+1.
	rows := make([]Type, groups.Len()+1)
	rows[0].Total = g.Total(set).Minus(groups.Total)
	for i := range groups.Len() {
		rows[i+1].Total = groups.TotalAt(i)
	}
	v.addRetained(rows, set, func(o hs.ObjectID) int {
		if !shown.Has(o) {
			return 0
		}
		return groups.IndexOf(o) + 1
	})

	best := top.New(options.Rows, func(a, b int) int {
		x, y := &rows[a], &rows[b]
		order := 0
		if v.Order != ByName {
			order = cmp.Or(v.Order.compare(figures{Total: x.Total, retained: x.Retained}, figures{Total: y.Total, retained: y.Retained}), x.Order(y.Total, false))
		}
		if order != 0 || a == 0 || b == 0 {
			return cmp.Or(order, cmp.Compare(b, a))
		}
		return groups.CompareKeys(a-1, b-1)
	})
	for i := range rows {
		if rows[i].Count > 0 {
			best.Offer(i)
			all.Rows++
			all.Total = all.Plus(rows[i].Total)
		}
	}
	first = []Group{}
	for _, i := range best.Sorted() {
		row := Group{Row: values.Row{Key: Unowned, Kind: values.Missing.String()}, Retained: rows[i].Retained}
		if i > 0 {
			row.Row = groups.Row(i - 1)
		}
		row.Total = rows[i].Total
		first = append(first, row)
	}
	return first, all, v.cancel.Err()
}
