package report

import (
	"cmp"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// pageRows is how many rows a server sends at a time.
const pageRows = 100

// Page is some of the rows below one row.
type Page struct {
	// Number counts from 0.
	Number int
	// SortBy is "" for the column that a sheet is sorted by at first. Reverse puts the
	// smallest figure first, or the last name.
	SortBy  Column
	Reverse bool
}

// OfOutline is the same page in the terms of an outline.
func (p Page) OfOutline() views.Page {
	return views.Page{Offset: p.Number * pageRows, Rows: pageRows, Order: p.SortBy.order(), Reverse: p.Reverse}
}

func (c Column) order() views.Order {
	switch c {
	case "":
		return ""
	case ownColumn, shallowColumn, creditedColumn, selectedBytesColumn, bytesDeltaColumn:
		return views.ByBytes
	case countColumn, selectedCountColumn, countDeltaColumn:
		return views.ByCount
	case nameColumn:
		return views.ByName
	}
	return views.ByRetained
}

// CutTo sorts the top rows of a sheet that has them all, and keeps those of one page.
func (s *Sheet) CutTo(page Page) {
	column := max(0, slices.Index(s.Columns, cmp.Or(page.SortBy, s.SortedBy)))
	rows := s.Top.Rows
	// A change ranks by its size, whichever way it goes.
	size := func(r *Row) int64 { return max(r.Figures[column], -r.Figures[column]) }
	slices.SortStableFunc(rows, func(a, b *Row) int {
		if page.Reverse {
			a, b = b, a
		}
		if page.SortBy == nameColumn {
			return views.CompareNames(string(a.Title), string(b.Title))
		}
		return cmp.Compare(size(b), size(a))
	})
	from := min(len(rows), page.Number*pageRows)
	to := min(len(rows), from+pageRows)
	s.Top.Rows = rows[from:to]
	s.Top.Pruned += len(rows) - to
}
