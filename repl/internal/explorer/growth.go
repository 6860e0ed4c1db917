package explorer

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// grewAmidTurnover reports whether a class has both grown and lost objects. Most of its new ones
// may then be mere replacements, whose holder is innocent.
func grewAmidTurnover(row *compare.Row) bool {
	return row.CountDelta > 0 && row.Removed != nil && row.Removed.Count > 0
}

// findSurplus finds the objects that such classes have grown by, among those of two sets, and makes one
// of them the example of each row. rows is a difference by class between two snapshots of one run.
func (r *request) findSurplus(pair [2]*Snapshot, among [2]hs.Set, rows []*compare.Row) (hs.Set, error) {
	byKey := map[census.Key]*compare.Row{}
	for _, row := range rows {
		if grewAmidTurnover(row) {
			byKey[row.Key] = row
		}
	}
	later := pair[1].graph()
	if len(byKey) == 0 {
		return later.NewSet(), nil
	}
	pairing, err := match.Pair(r.ctx, pair[0].graph(), later, false)
	if err != nil {
		return hs.Set{}, err
	}
	unpaired := [2]hs.Set{pairing.Removed, pairing.Added}
	for i, s := range pair {
		hasGrown := func(class *hs.Class) bool { return byKey[census.ByClass.KeyOf(class)] != nil }
		if unpaired[i], err = s.graph().SelectClasses(r.ctx, unpaired[i].Intersect(among[i]), hasGrown); err != nil {
			return hs.Set{}, err
		}
	}
	surplus, err := compare.Surplus(r.ctx, [2]paths.Reader{pair[0].Reader, pair[1].Reader}, unpaired[0], unpaired[1])
	if err != nil {
		return hs.Set{}, err
	}
	types, err := views.Types(r.ctx, pair[1].Reader, surplus, census.ByClass, views.Options{})
	for _, t := range types {
		byKey[t.Key].Example = t.Node(later)
	}
	return surplus, err
}

// explainGrowth is why for the objects of a row's class among a surplus.
func (r *request) explainGrowth(s *Snapshot, surplus hs.Set, row *compare.Row) (*report.Why, error) {
	objects, err := s.graph().SelectClasses(r.ctx, surplus, func(class *hs.Class) bool { return census.ByClass.KeyOf(class) == row.Key })
	if err != nil {
		return nil, err
	}
	why, err := r.explainRow(s, objects, row.Example.Object, "extra object")
	if err != nil {
		return nil, err
	}
	why.Remark = "Its other new objects only took the place of removed ones, at the same holders."
	if int64(objects.Len()) == row.Added.Count {
		why.Remark = ""
	}
	return why, nil
}
