package report

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// What a report keeps of a heap, unless that is still too much.
const (
	dominatorRows = 4000
	rootRows      = 2000
	typeRows      = 1500
	changeRows    = 300
	referenceRows = 12_000

	rowsBelowRow  = 60
	treeDepth     = 40
	referrersEach = 6
)

// smallestRow is what a row of dominators must retain. In a large set, putting
// the rows into words that pruning would drop takes longer than finding them.
func smallestRow(set hs.Total) int64 {
	const fewObjects, share = 200_000, 50_000
	if set.Count <= fewObjects {
		return 0
	}
	return set.Bytes / share
}

// tables is the views of a report.
type tables struct {
	Sheets      []*sheet
	Comparisons []*comparison
	references  map[hs.ObjectID]*views.Node
}

func survey(ctx context.Context, contents *Contents) (*tables, error) {
	r := contents.Current.Reader
	live, err := reach.Live(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	// These do not have to wait for the dominators, which the suspects ask for first.
	if _, err := reach.Program(ctx, r.Graph); err != nil {
		return nil, err
	}
	if _, err := paths.Preferred(ctx, r.Graph); err != nil {
		return nil, err
	}
	t := &tables{}
	for _, app := range []bool{false, true} {
		if err := t.addViews(ctx, r, live, app); err != nil {
			return nil, err
		}
	}
	for _, pair := range contents.Pairs {
		compared, err := compareSides(ctx, pair[0], pair[1], pair[1].Graph == r.Graph)
		if err != nil {
			return nil, err
		}
		t.Comparisons = append(t.Comparisons, compared)
	}
	for _, s := range t.all() {
		s.prune()
	}
	t.references, err = views.References(ctx, r, t.objects(), views.Options{Rows: referrersEach, Depth: treeDepth, Budget: referenceRows})
	return t, err
}

func (t *tables) addViews(ctx context.Context, r paths.Reader, live hs.Set, app bool) error {
	dominators, roots, types := newSheet("dominators", app, dominatorRows), newSheet("tree", app, rootRows), newSheet("types", app, typeRows)
	t.Sheets = append(t.Sheets, dominators, roots, types)
	options := views.Options{Rows: rowsBelowRow, Depth: treeDepth, App: app, Budget: rootRows - rowsBelowRow}
	if err := roots.addTree(views.Tree(ctx, r, live, options)); err != nil {
		return err
	}
	rows, err := views.Types(ctx, r, live, census.ByClass, options)
	if err != nil {
		return err
	}
	types.addTypes(r.Graph, rows)
	options.MinBytes = smallestRow(r.Graph.Total(live))
	return dominators.addTree(views.Dominators(ctx, r, live, options))
}

func (t *tables) all() []*sheet {
	all := slices.Clone(t.Sheets)
	for _, compared := range t.Comparisons {
		all = append(all, compared.Sheets...)
	}
	return all
}

// objects is what the rows stand for: the most important of each sheet first.
func (t *tables) objects() (objects []hs.ObjectID) {
	sheets := t.all()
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
func (t *tables) halve() (dropped bool) {
	for _, s := range t.all() {
		s.limit, dropped = len(s.ranked)/2, dropped || len(s.ranked) > 0
		s.prune()
	}
	return dropped
}
