package explorer

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// reportPairs pairs the current snapshot with the one before, the first and the
// last. Each pair is in the order of loading.
func (r *request) reportPairs() (pairs [][2]*Snapshot) {
	series := r.comparableSnapshots()
	current := slices.Index(series, r.current)
	for _, pair := range slices.Compact([][2]int{{current - 1, current}, {0, current}, {current, len(series) - 1}}) {
		if pair[0] >= 0 && pair[0] < pair[1] {
			pairs = append(pairs, [2]*Snapshot{series[pair[0]], series[pair[1]]})
		}
	}
	return pairs
}

func (r *request) reportChanges(before, after *Snapshot) (*report.Changes, error) {
	changes := &report.Changes{}
	for _, options := range []compare.Options{
		{By: census.ByClass, Order: views.ByBytes, Rows: -1},
		{By: compare.ByTree, Order: views.ByBytes, Rows: reportRowsBelowRow / 4, Depth: reportDepth / 4},
		{By: compare.ByDominators, Order: views.ByRetained, Rows: reportRowsBelowRow / 4, Depth: reportDepth / 4},
	} {
		difference, err := r.session.Diff(before.Name, after.Name, options)
		if err != nil {
			return nil, err
		}
		changes.Differences = append(changes.Differences, difference)
	}
	if !changes.Differences[0].SameRun {
		return changes, nil
	}
	pairing, err := match.Pair(r.ctx, before.graph(), after.graph(), false)
	if err != nil {
		return nil, err
	}
	added, err := r.reportViews(after, pairing.Added, views.Options{Budget: report.ChangeRows})
	if err != nil {
		return nil, err
	}
	changes.Added = added.Views
	changes.Whys, err = r.explainTypes(after, pairing.Added, changes.Added.Types.Children)
	if err != nil {
		return nil, err
	}
	if err := r.explainGrownTypes(before, after, changes); err != nil {
		return nil, err
	}
	changes.KeptBefore, err = r.typesKeptOf(before, pairing)
	if err != nil {
		return nil, err
	}
	changes.Kept, err = r.typesOf(after, pairing.Kept, false)
	return changes, err
}

// typesKeptOf is the types of the objects that are in both snapshots, as they were in the earlier one.
func (r *request) typesKeptOf(before *Snapshot, pairing *match.Pairing) (*views.Node, error) {
	live, err := reach.Live(r.ctx, before.graph())
	if err != nil {
		return nil, err
	}
	return r.typesOf(before, live.Minus(pairing.Removed), false)
}

// A report explains the added objects of the types that retain most, and of the first of the program's own.
const (
	explainedTypes    = 6
	explainedOwnTypes = 14
)

// explainTypes takes the types of a set, the one that retains most first.
func (r *request) explainTypes(s *Snapshot, set hs.Set, types []*views.Node) (map[*views.Node]*report.Why, error) {
	own, err := views.Types(r.ctx, s.Reader, set, census.ByClass, views.Options{App: true, Mine: true})
	if err != nil {
		return nil, err
	}
	// A built-in class has a row there if a variable points at one of its objects.
	own = slices.DeleteFunc(own, func(t views.Type) bool { return s.graph().Class(t.Largest).Origin != hs.OriginApp || t.Library == "" })
	own = own[:min(len(own), explainedOwnTypes)]
	whys := map[*views.Node]*report.Why{}
	for rank, node := range types {
		key := census.Key{Class: node.Class, Library: node.Library, Package: node.Package}
		if rank >= explainedTypes && !slices.ContainsFunc(own, func(t views.Type) bool { return t.Key == key }) {
			continue
		}
		objects, err := s.graph().SelectClasses(r.ctx, set, func(class *hs.Class) bool { return census.ByClass.KeyOf(class) == key })
		if err != nil {
			return nil, err
		}
		whys[node], err = r.explainRow(s, objects, node.Object, "added object")
		if err != nil {
			return nil, err
		}
	}
	return whys, nil
}

// explainGrownTypes adds, for the explained types whose new objects are not all growth, why for those that are.
func (r *request) explainGrownTypes(before, after *Snapshot, changes *report.Changes) error {
	rows := changes.Differences[0].Rows
	surplus, err := r.findSurplus([2]*Snapshot{before, after}, [2]hs.Set{before.graph().Everything(), after.graph().Everything()}, rows)
	if err != nil {
		return err
	}
	isExplained := map[census.Key]bool{}
	for node := range changes.Whys {
		isExplained[census.Key{Class: node.Class, Library: node.Library, Package: node.Package}] = true
	}
	changes.Grown = map[*compare.Row]*report.Why{}
	for _, row := range rows {
		if !grewAmidTurnover(row) {
			continue
		}
		changes.Grown[row] = nil
		if isExplained[row.Key] {
			if changes.Grown[row], err = r.explainGrowth(after, surplus, row); err != nil {
				return err
			}
		}
	}
	return nil
}
