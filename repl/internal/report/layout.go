package report

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// How many of its heaviest rows a report keeps of each view, unless that is still too much.
const (
	dominatorRows = 4000
	typeRows      = 1500
	TreeRows      = 2000
	ChangeRows    = 300
)

// Views is what dominators, tree and types show of one set. The types are the children of a node.
type Views struct {
	Dominators, Tree, Types *views.Node
}

// Layout is the tables of a report, each cut to its heaviest rows.
type Layout struct {
	// Own is the program's own classes. Their rows in a table of types are wanted, however light.
	Own map[census.Key]bool

	sheets []*Sheet
	pairs  []Pair
	whys   []*Why
}

// AddViews adds the views of all live objects of a snapshot.
func (l *Layout) AddViews(subset Subset, v Views) {
	l.add(NewSheet(subset, Dominators, "", v.Dominators), dominatorRows)
	l.add(NewSheet(subset, Tree, "", v.Tree), TreeRows)
	l.add(NewSheet(subset, Types, "", v.Types), typeRows)
}

func (l *Layout) add(s *Sheet, limit int) {
	if s.View == Types {
		for _, r := range s.Top.Rows {
			r.isWanted = l.Own[census.Key{Class: r.node.Class, Library: r.node.Library, Package: r.node.Package}]
		}
	}
	s.Top.forgetKeys()
	s.limit = limit
	s.prune()
	l.sheets = append(l.sheets, s)
}

// forgetKeys is for a page that has no server to ask.
func (r *Row) forgetKeys() {
	r.Key = ""
	r.Opens = false
	for _, below := range r.Rows {
		below.forgetKeys()
	}
}

// Objects is those of a snapshot that the rows stand for: the most important of each table first.
func (l *Layout) Objects(snapshot string) (objects []hs.ObjectID) {
	for rank := range 2 * dominatorRows {
		for _, s := range l.sheets {
			if s.Snapshot == snapshot && rank < len(s.ranked) && s.ranked[rank].ID != 0 {
				objects = append(objects, s.ranked[rank].node.Object)
			}
		}
	}
	return objects
}

// halve reports whether there was anything left to drop.
func (l *Layout) halve() (dropped bool) {
	for _, s := range l.sheets {
		dropped = dropped || len(s.ranked) > 0
		s.limit = min(s.limit, len(s.ranked)) / 2
		s.prune()
	}
	return dropped
}

// usedWhys has nil for each explanation whose rows were pruned.
func (l *Layout) usedWhys() []*Why {
	used := make([]*Why, len(l.whys))
	for _, s := range l.sheets {
		for _, r := range s.ranked {
			if r.Why > 0 {
				used[r.Why-1] = l.whys[r.Why-1]
			}
		}
	}
	return used
}
