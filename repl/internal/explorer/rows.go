package explorer

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// topKeys has the key of the top of each view.
var topKeys = map[report.View]string{report.Dominators: views.DominatorsKey, report.Tree: views.TreeKey, report.Types: views.TypesKey}

// everyRow is a page that has all rows.
var everyRow = views.Page{Rows: -1}

// Rows is a page of the rows below the row with a key or, if that is "", at the top.
func (x *Explorer) Rows(ctx context.Context, l Listing, key string, page report.Page) (sheet *report.Sheet, err error) {
	err = x.inTable(ctx, l, false, func(r *request, t *openTable) (err error) {
		switch {
		case l.Scope == report.All:
			sheet, err = r.changedRows(t, key, page)
		case key == "":
			sheet, err = r.topRows(t, l, page)
		default:
			sheet, err = r.rowsBelow(t, l, key, page.OfOutline())
		}
		if err == nil && key == "" {
			sheet.AddNotes(t.notes...)
		}
		return err
	})
	return sheet, err
}

func (r *request) rowsBelow(t *openTable, l Listing, key string, page views.Page) (*report.Sheet, error) {
	top, err := t.outline.Open(r.ctx, key, page)
	if err != nil {
		return nil, err
	}
	return t.sheetOf(l, top), nil
}

func (t *openTable) sheetOf(l Listing, top *views.Node) *report.Sheet {
	if t.outline.IsWhole() && l.View == report.Tree {
		// Such a tree has all that is alive, whatever the expression was.
		return report.NewSheet(l.Subset, l.View, "", top)
	}
	sheet := report.NewSheet(l.Subset, l.View, t.expression, top)
	if t.keptBefore != nil && l.View == report.Types {
		sheet.CompareWith(t.keptBefore)
	}
	return sheet
}

func (r *request) topRows(t *openTable, l Listing, page report.Page) (*report.Sheet, error) {
	// Only the sheet has the figures that compare, so it has to do the sorting.
	sheetSorts := t.keptBefore != nil && l.View == report.Types
	wanted := page.OfOutline()
	if sheetSorts {
		wanted = everyRow
	}
	sheet, err := r.rowsBelow(t, l, topKeys[l.View], wanted)
	if err != nil {
		return nil, err
	}
	if sheetSorts {
		sheet.CutTo(page)
	}
	if page.Number > 0 {
		return sheet, nil
	}
	if t.expression == "" {
		return sheet, nil
	}
	g := r.graph()
	live, err := reach.Live(r.ctx, g)
	if err != nil {
		return nil, err
	}
	total := g.Total(t.set)
	sheet.Selected = words.Count(total.Count, "object") + ", " + words.Bytes(total.Bytes)
	if dead := t.set.Minus(live).Len(); dead > 0 && l.View != report.Types {
		sheet.AddNotes("The filter selects " + words.Count(int64(dead), "dead object") + ", and only Types has those.")
	}
	return sheet, nil
}

// Find has the rows that lead to an object, from the top down, as the rows of its top.
func (x *Explorer) Find(ctx context.Context, l Listing, id uint32) (sheet *report.Sheet, err error) {
	err = x.inTable(ctx, l, false, func(r *request, t *openTable) error {
		o, err := r.lookUp(id)
		if err != nil {
			return err
		}
		path := &views.Node{}
		if l.Scope != report.All {
			path.Children, err = t.outline.Find(ctx, topKeys[l.View], o)
		}
		sheet = t.sheetOf(l, path)
		return err
	})
	return sheet, err
}

// ExplainRow is why for the objects that a row stands for, or nil if there are none.
// example is the id that the row shows.
func (x *Explorer) ExplainRow(ctx context.Context, l Listing, key string, example uint32) (*report.Why, error) {
	var explain func() (*report.Why, error)
	err := x.inTable(ctx, l, false, func(r *request, t *openTable) (err error) {
		objects := objectList{which: string(l.Scope)}
		explain = func() (*report.Why, error) {
			if objects.set.First() == hs.None {
				return nil, nil
			}
			return r.explainRow(r.current, objects.set, r.graph().Lookup(example), objects.noun())
		}
		if l.Scope != report.All {
			objects.set, err = t.outline.Objects(ctx, key)
			return err
		}
		row, err := t.changes.rowAt(key)
		if err != nil {
			return err
		}
		if l.View == report.Types && grewAmidTurnover(row) {
			explain = func() (*report.Why, error) { return r.explainGrowth(r.current, t.changes.surplus, row) }
			return nil
		}
		objects, err = r.objectsToExplain(t.changes, row)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The table is free again, so that the next click does not wait for this.
	return explain()
}

// Members is an object with a page of its fields, elements or entries. Its own bytes are those
// of a table with the built-in objects or, if app is set, without.
func (x *Explorer) Members(ctx context.Context, at Viewpoint, app bool, id uint32, page report.Page) (*report.Row, error) {
	return x.neighbours(ctx, at, app, id, page, (*views.Outline).Members)
}

// Referrers has a page of what refers to an object.
func (x *Explorer) Referrers(ctx context.Context, at Viewpoint, id uint32, page report.Page) (*report.Row, error) {
	return x.neighbours(ctx, at, false, id, page, (*views.Outline).Referrers)
}

type neighboursFunc func(*views.Outline, context.Context, hs.ObjectID, views.Page) (*views.Node, error)

func (x *Explorer) neighbours(ctx context.Context, at Viewpoint, app bool, id uint32, page report.Page, list neighboursFunc) (row *report.Row, err error) {
	l := Listing{Subset: report.Subset{Snapshot: at.Snapshot, App: app}, Version: at.Version, View: report.Dominators}
	err = x.inTable(ctx, l, true, func(r *request, t *openTable) error {
		o, err := r.lookUp(id)
		if err != nil {
			return err
		}
		node, err := list(t.outline, ctx, o, page.OfOutline())
		if err == nil {
			row = t.sheetOf(l, node).Top
		}
		return err
	})
	return row, err
}

// Explain is why for one object.
func (x *Explorer) Explain(ctx context.Context, at Viewpoint, id uint32) (*report.Why, error) {
	r, err := x.begin(ctx, at)
	if err != nil {
		return nil, err
	}
	o, err := r.lookUp(id)
	if err != nil {
		return nil, err
	}
	return r.explainRow(r.current, r.graph().NewSet(o), o, "object")
}
