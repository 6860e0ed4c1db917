// Package census counts the objects of a set: by class, by package and by content.
package census

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Grouping is what one row of a census stands for.
type Grouping string

// The groupings.
const (
	ByClass   Grouping = "class"
	ByLibrary Grouping = "library"
	ByPackage Grouping = "package"
)

// Key names a row. What is finer than the grouping is empty.
type Key struct {
	Class   string `json:"class"`
	Library string `json:"library"`
	Package string `json:"package"`
}

// KeyOf is the row that objects of a class are counted in.
func (by Grouping) KeyOf(class *hs.Class) Key {
	switch by {
	case ByPackage:
		return Key{Package: class.Package}
	case ByLibrary:
		return Key{Library: class.Library, Package: class.Package}
	}
	return Key{Class: class.Name, Library: class.Library, Package: class.Package}
}

// Compare orders keys by name.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Class, other.Class), cmp.Compare(k.Library, other.Library), cmp.Compare(k.Package, other.Package))
}

// Row is the objects that share a key.
type Row struct {
	Key
	hs.Total
}

// PerClass totals a set by ClassID.
func PerClass(ctx context.Context, g *hs.Graph, set hs.Set) ([]hs.Total, error) {
	partial := make([][]hs.Total, parallel.Workers(g.Len()))
	for w := range partial {
		partial[w] = make([]hs.Total, len(g.Classes()))
	}
	err := parallel.Ranges(ctx, g.Len()+1, len(partial), func(w, from, to int) {
		totals := partial[w]
		for o := range set.Between(from, to) {
			totals[g.ClassID(o)].Add(g.Bytes(o))
		}
	})
	for _, totals := range partial[1:] {
		for class, total := range totals {
			partial[0][class] = partial[0][class].Plus(total)
		}
	}
	return partial[0], err
}

// Count totals a set by class, library or package, the largest row first.
func Count(ctx context.Context, g *hs.Graph, set hs.Set, by Grouping, byCount bool) ([]Row, error) {
	perClass, err := PerClass(ctx, g, set)
	if err != nil {
		return nil, err
	}
	totals := map[Key]hs.Total{}
	for class, total := range perClass {
		if total.Count > 0 {
			key := by.KeyOf(&g.Classes()[class])
			totals[key] = totals[key].Plus(total)
		}
	}
	rows := make([]Row, 0, len(totals))
	for key, total := range totals {
		rows = append(rows, Row{key, total})
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(a.Order(b.Total, byCount), a.Compare(b.Key)) })
	return rows, nil
}

// Largest lists the n objects of set with the most bytes. Lower ids win ties.
func Largest(ctx context.Context, g *hs.Graph, set hs.Set, n int) ([]hs.ObjectID, error) {
	best := top.New(n, func(a, b hs.ObjectID) int {
		return cmp.Or(cmp.Compare(g.Bytes(b), g.Bytes(a)), cmp.Compare(a, b))
	})
	// Nearly every object is smaller than those kept so far, and one comparison tells that.
	var smallestKept int64 = -1
	err := parallel.Ranges(ctx, g.Len()+1, 1, func(_, from, to int) {
		for o := range set.Between(from, to) {
			if g.Bytes(o) <= smallestKept {
				continue
			}
			best.Offer(o)
			if cutoff, found := best.Cutoff(); found {
				smallestKept = g.Bytes(cutoff)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return best.Sorted(), nil
}
