package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Type is a row of a census along with what its objects retain together.
type Type struct {
	census.Row
	Retained int64 `json:"retained_bytes"`
	// Largest is the live object that retains most, or None.
	Largest hs.ObjectID `json:"-"`
	// Title is the class as the source spells it, such as List for _GrowableList.
	Title string `json:"-"`
	most  int64
	// holder is set in a row of hidden objects whose holders are not of the set. It is the key of those.
	holder *census.Key
}

// Unowned is the Class of the row for hidden objects with none of the program's above them.
const Unowned = "(held by no app object)"

// heldTitle names the hidden objects of a set whose holders are not of it.
func heldTitle(holder string) string { return "(held by " + holder + ")" }

// Types lists the classes, libraries or packages of a set. An object that lies
// below another of its row adds nothing to the row's retained bytes.
func Types(ctx context.Context, r paths.Reader, set hs.Set, by census.Grouping, options Options) ([]Type, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	return v.types(ctx, set, by)
}

func (v *view) types(ctx context.Context, set hs.Set, by census.Grouping) ([]Type, error) {
	r := v.Reader
	g := r.Graph
	totals, err := census.PerClass(ctx, g, set)
	if err != nil {
		return nil, err
	}
	rows := []Type{{Row: census.Row{Key: census.Key{Class: Unowned}}}}
	// rowOf is by class. With hidden objects, the row after that is for those which its objects hold.
	rowOf, byKey := make([]int, len(totals)), map[census.Key]int{}
	for id := range totals {
		key := by.KeyOf(&g.Classes()[id])
		if byKey[key] == 0 {
			byKey[key] = len(rows)
			rows = append(rows, Type{Row: census.Row{Key: key}})
			if v.App {
				rows = append(rows, Type{Row: census.Row{Key: census.Key{Class: heldTitle(cmp.Or(key.Class, key.Library, key.Package))}}, holder: &key})
			}
		}
		rowOf[id] = byKey[key]
		row := &rows[rowOf[id]]
		if v.hidesClass(hs.ClassID(id)) {
			row = &rows[0]
		}
		row.Total = row.Plus(totals[id])
	}
	if v.adopted != nil {
		for o := range v.adopted.Intersect(set).All() {
			rows[rowOf[g.ClassID(o)]].Add(g.Bytes(o))
			rows[0].Total = rows[0].Minus(hs.Total{Count: 1, Bytes: g.Bytes(o)})
		}
	}
	v.addRetained(rows, set, func(o hs.ObjectID) int {
		switch {
		case !v.App:
		case v.hides(o):
			return 0
		case !set.Has(o):
			return rowOf[g.ClassID(o)] + 1
		}
		return rowOf[g.ClassID(o)]
	})
	rows = slices.DeleteFunc(rows, func(row Type) bool { return row.Count == 0 && row.Bytes == 0 })
	if by == census.ByClass {
		table := route.NewTitles(g, r)
		for i := range rows {
			rows[i].Title = rows[i].Class
			if rows[i].holder == nil {
				rows[i].Title = cmp.Or(table.OfClass(rows[i].Largest), rows[i].Class)
			}
		}
	}
	slices.SortFunc(rows, func(a, b Type) int {
		return cmp.Or(v.Order.compare(figures{a.Total, a.Retained, a.Class}, figures{b.Total, b.Retained, b.Class}),
			cmp.Compare(b.Retained, a.Retained), a.Order(b.Total, false), a.Compare(b.Key))
	})
	return rows, v.cancel.Err()
}

// addRetained goes once through the tree. Row 0 starts with all hidden objects,
// and hands each to the row of the nearest visible object above it.
func (v *view) addRetained(rows []Type, set hs.Set, rowOf func(hs.ObjectID) int) {
	g := v.Graph
	// coveredUntil is, by row, the end of the last span that was added to it.
	coveredUntil := make([]int, len(rows))
	// Without hidden objects, only those of the set matter, and a filter's are few.
	if !v.App && set.Len() < g.Len()/2 {
		for from := range v.tree.InOrder(set) {
			if o, to := v.tree.At(from); o != hs.None && !v.cancel.Requested() {
				if row := rowOf(o); from >= coveredUntil[row] {
					rows[row].addRetained(o, v.tree.Bytes(from, to))
					coveredUntil[row] = to
				}
			}
		}
		return
	}
	walk := domwalk.From(v.tree, hs.Root, 0, v.cancel)
	for walk.Next() {
		o := walk.Object()
		row := rowOf(o)
		from, to := walk.Span()
		if row != 0 && from >= coveredUntil[row] && set.Has(o) {
			rows[row].addRetained(o, walk.Retained())
			coveredUntil[row] = to
		}
		switch {
		case !v.App:
		case row != 0:
			walk.Enter(row)
		case !set.Has(o):
		case walk.Above() == 0:
			rows[0].Retained += g.Bytes(o)
		default:
			rows[0].Total = rows[0].Minus(hs.Total{Count: 1, Bytes: g.Bytes(o)})
			above := &rows[walk.Above()]
			above.Bytes += g.Bytes(o)
			// Such a row has no other objects to count.
			if above.holder != nil {
				above.Count++
				if from >= coveredUntil[walk.Above()] {
					above.addRetained(o, walk.Retained())
					coveredUntil[walk.Above()] = to
				}
			}
		}
	}
}

// creditedBytes is what o adds to its row of Types: its size and, unless it is hidden, that of
// the hidden objects of the set that it holds.
func (v *view) creditedBytes(o hs.ObjectID, set hs.Set) int64 {
	bytes := v.Graph.Bytes(o)
	if !v.App || v.hides(o) {
		return bytes
	}
	walk := domwalk.Below(v.tree, o, struct{}{}, v.cancel)
	for walk.Next() {
		if !v.hides(walk.Object()) {
			walk.Skip()
		} else if set.Has(walk.Object()) {
			bytes += walk.Bytes()
		}
	}
	return bytes
}

// hiddenBelow is the hidden objects of a set whose nearest visible dominators fit.
func (v *view) hiddenBelow(set hs.Set, fits func(holder hs.ObjectID) bool) hs.Set {
	found := v.Graph.NewSet()
	walk := domwalk.From(v.tree, hs.Root, false, v.cancel)
	for walk.Next() {
		if o := walk.Object(); !v.hides(o) {
			walk.Enter(fits(o))
		} else if walk.Above() && set.Has(o) {
			found.Add(o)
		}
	}
	return found
}

func (t *Type) addRetained(o hs.ObjectID, retained int64) {
	t.Retained += retained
	if retained > t.most || t.Largest == hs.None {
		t.Largest = o
		t.most = retained
	}
}

// Node is the type as a row of a tree. g is the heap that it was counted in.
func (t *Type) Node(g *hs.Graph) *Node {
	node := &Node{Title: t.Title, Class: t.Class, Library: t.Library, Package: t.Package, Object: t.Largest, Total: t.Total, Retained: t.Retained}
	if t.Largest != hs.None {
		node.ID = g.PublicID(t.Largest)
	}
	return node
}
