package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Pair is two snapshots that can be compared.
type Pair struct {
	From    string `json:"from"`
	To      string `json:"to"`
	SameRun bool   `json:"sameRun"`
}

// Changes is what changed between two snapshots.
type Changes struct {
	// Differences has at least one result of diff, all for the same two snapshots.
	Differences []*result.Difference

	// The rest is set only if both are of one run. Added shows the objects that are new.
	Added Views
	// Whys explains the new objects of some of their types.
	Whys map[*views.Node]*Why
	// Grown has the rows of the first difference whose examples are of the objects that the type has
	// grown by, and not just of its new ones. It explains some of them.
	Grown map[*compare.Row]*Why
	// Kept is the types of the objects that are in both, and KeptBefore the same in the earlier one.
	Kept, KeptBefore *views.Node
}

// AddChanges adds a comparison.
func (l *Layout) AddChanges(changes *Changes) {
	first := changes.Differences[0]
	l.pairs = append(l.pairs, Pair{From: first.From, To: first.To, SameRun: first.SameRun})
	var sheets []*Sheet
	for _, difference := range changes.Differences {
		sheets = append(sheets, wholeDifference(difference))
	}
	if first.SameRun {
		added := Subset{Snapshot: first.To, From: first.From, Scope: Added}
		types := NewSheet(added, Types, added.Expression(), changes.Added.Types)
		l.explainAdded(types, sheets[0], changes)
		kept := Subset{Snapshot: first.To, From: first.From, Scope: Kept}
		keptTypes := NewSheet(kept, Types, kept.Expression(), changes.Kept)
		keptTypes.CompareWith(changes.KeptBefore)
		sheets = append(sheets, types, keptTypes,
			NewSheet(added, Tree, added.Expression(), changes.Added.Tree), NewSheet(added, Dominators, added.Expression(), changes.Added.Dominators))
	}
	for _, s := range sheets {
		l.add(s, ChangeRows)
	}
}

// Expression selects the objects of an Added or a Kept scope.
func (s Subset) Expression() string { return string(s.Scope) + " " + query.QuoteIfNeeded(s.From) }

// typeKey tells the rows of a table of types apart.
type typeKey struct{ title, class, library text }

func (r *Row) typeKey() typeKey { return typeKey{r.Title, r.Class, r.Library} }

// explainAdded gives their explanations to the rows of added types. The same types among
// all that changed then show the new objects too, since the old ones are not the change.
func (l *Layout) explainAdded(added, all *Sheet, changes *Changes) {
	byType := map[typeKey]*Row{}
	for _, r := range added.Top.Rows {
		byType[r.typeKey()] = r
		if why := changes.Whys[r.node]; why != nil {
			r.Why = l.addWhy(why)
			r.weight = math.MaxInt64
		}
	}
	for i, r := range all.Top.Rows {
		why, hasGrown := changes.Grown[changes.Differences[0].Rows[i]]
		switch fresh := byType[r.typeKey()]; {
		case why != nil:
			r.Why = l.addWhy(why)
		case fresh != nil && !hasGrown:
			r.ID = fresh.ID
			r.Why = fresh.Why
			r.node = fresh.node
		}
	}
}

// addWhy returns the number that a row knows it by.
func (l *Layout) addWhy(why *Why) int {
	l.whys = append(l.whys, why)
	return len(l.whys)
}

// CompareWith sets the types of a sheet beside what they were before.
func (s *Sheet) CompareWith(before *views.Node) {
	earlier := map[typeKey]*views.Node{}
	for _, node := range before.Children {
		earlier[describe(node).typeKey()] = node
	}
	s.Columns = append([]Column{retainedDeltaColumn, bytesDeltaColumn}, s.Columns...)
	s.SortedBy = bytesDeltaColumn
	for _, r := range s.Top.Rows {
		was := cmp.Or(earlier[r.typeKey()], &views.Node{})
		if r.Key != "" && !r.Opens {
			was = r.node // Only types are compared, not single objects.
		}
		r.Figures = append([]int64{r.node.Retained - was.Retained, r.node.Bytes - was.Bytes}, r.Figures...)
	}
}

// Grouping is what diff calls a view.
func (v View) Grouping() census.Grouping {
	if v == Types {
		return census.ByClass
	}
	return census.Grouping(v)
}

func newDifferenceSheet(difference *result.Difference) *Sheet {
	s := &Sheet{
		Subset: Subset{Snapshot: difference.To, From: difference.From, Scope: All}, View: View(difference.By), Top: &Row{},
		Command: "diff --by " + string(difference.By) + " " + query.QuoteIfNeeded(difference.From) + " " + query.QuoteIfNeeded(difference.To),
		Columns: []Column{retainedDeltaColumn, bytesDeltaColumn, countDeltaColumn},
		// As in the shell, a change in size ranks first, except along the dominators.
		SortedBy: bytesDeltaColumn,
	}
	if s.View == Dominators {
		s.SortedBy = retainedDeltaColumn
	}
	if difference.By == census.ByClass {
		s.View = Types
		if difference.SameRun {
			s.Columns = append(s.Columns, addedColumn, removedColumn)
		}
	}
	return s
}

func wholeDifference(difference *result.Difference) *Sheet {
	s := newDifferenceSheet(difference)
	s.addLevels(s.Top, difference.Level)
	return s
}

func (s *Sheet) addLevels(above *Row, level compare.Level) {
	above.Pruned = level.OmittedRows
	for _, changed := range level.Rows {
		r := s.changedRow(changed)
		s.addLevels(r, changed.Level)
		above.Rows = append(above.Rows, r)
	}
}

// NewLevelSheet lays out the level of a difference that lies below the row with a key.
// The key of each of its rows is that, a dot, and its place in the level.
func NewLevelSheet(difference *result.Difference, level compare.Level, key string) *Sheet {
	s := newDifferenceSheet(difference)
	for place, changed := range level.Rows {
		r := s.changedRow(changed)
		r.Key = key + "." + strconv.Itoa(place)
		r.Opens = true
		s.Top.Rows = append(s.Top.Rows, r)
	}
	return s
}

func (s *Sheet) changedRow(changed *compare.Row) *Row {
	node := &views.Node{
		Label: changed.Path, Title: changed.Title, Class: changed.Class, Library: changed.Library, Package: changed.Package,
	}
	if example := changed.Example; example != nil {
		node.Title = cmp.Or(node.Title, example.Title)
		node.ID = example.ID
		node.Object = example.Object
	}
	r := describe(node)
	r.Many = true
	r.Figures = []int64{changed.RetainedDelta, changed.BytesDelta, changed.CountDelta}
	r.weight = max(changed.RetainedDelta, -changed.RetainedDelta, changed.BytesDelta, -changed.BytesDelta)
	if slices.Contains(s.Columns, addedColumn) {
		r.Figures = append(r.Figures, changed.Added.Count, changed.Removed.Count)
	}
	return r
}

// AddList puts a row first that opens to some of the objects that a row of a difference
// stands for. noun is like "added object".
func (s *Sheet) AddList(key, noun string, total hs.Total) {
	title := words.Count(total.Count, noun) + ", " + words.Bytes(total.Bytes)
	s.Top.Rows = slices.Insert(s.Top.Rows, 0, &Row{Title: text(title), Mark: views.MarkEach, Key: key, Opens: true})
}

// AddObjects adds the rows of single objects of a snapshot to a difference. sign is 1 if
// they are new, -1 if they have gone, and otherwise 0.
func (s *Sheet) AddObjects(list *views.Node, snapshot string, sign int64) {
	for _, node := range list.Children {
		r := describe(node)
		r.Snapshot = snapshot
		if sign == 0 {
			r.Detail = text(strings.TrimPrefix(node.Detail+", retains "+words.Bytes(node.Retained), ", "))
		} else {
			r.Figures = []int64{sign * node.Retained, sign * node.Bytes, sign}
		}
		s.Top.Rows = append(s.Top.Rows, r)
	}
	if list.Omitted != nil {
		s.Top.Pruned = list.Omitted.Rows
	}
}
