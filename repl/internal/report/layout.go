package report

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// The most rows that a report keeps of each view, unless that is still too much.
const (
	dominatorRows = 4000
	typeRows      = 1500
	TreeRows      = 2000
	ChangeRows    = 300
)

// Views is what dominators, tree and types show of one set.
type Views struct {
	Dominators, Tree *views.Node
	Types            []Type
}

// Type is a row of types.
type Type struct {
	views.Type
	// LargestID is the public id of its largest object, or 0.
	LargestID uint32
}

// Layout is the tables of a report, each cut to its heaviest rows.
type Layout struct {
	sheets      []*sheet
	comparisons []*comparison
}

// AddViews adds the views of all live objects. app says that they were made with --app.
func (l *Layout) AddViews(v Views, app bool) {
	add := func(view string, limit int, top *row) {
		s := newSheet(view, app, limit, top)
		s.prune()
		l.sheets = append(l.sheets, s)
	}
	add("dominators", dominatorRows, nodeRow(v.Dominators))
	add("tree", TreeRows, nodeRow(v.Tree))
	add("types", typeRows, typesRow(v.Types))
}

func (l *Layout) allSheets() []*sheet {
	all := slices.Clone(l.sheets)
	for _, compared := range l.comparisons {
		all = append(all, compared.Sheets...)
	}
	return all
}

// Objects is those of the current snapshot that the rows stand for: the most
// important of each table first.
func (l *Layout) Objects() (objects []hs.ObjectID) {
	sheets := l.allSheets()
	for rank := range dominatorRows {
		for _, s := range sheets {
			if rank < len(s.ranked) && s.ranked[rank].object != hs.None {
				objects = append(objects, s.ranked[rank].object)
			}
		}
	}
	return objects
}

// halve reports whether there was anything left to drop.
func (l *Layout) halve() (dropped bool) {
	for _, s := range l.allSheets() {
		dropped = dropped || len(s.ranked) > 0
		s.limit = len(s.ranked) / 2
		s.prune()
	}
	return dropped
}
