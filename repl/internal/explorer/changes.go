package explorer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// openChanges is a difference with all of its rows.
//
// The key of a row is its place at each level, each after a dot. That of a list of
// a row's objects goes on with a slash and the list's name.
type openChanges struct {
	*result.Difference
	before *Snapshot
	// earlier lists the objects that have gone.
	earlier *views.Outline
	// surplus is what the classes that grewAmidTurnover have grown by.
	surplus hs.Set
	// lists is those of the row listsOf, which was opened last.
	lists   []objectList
	listsOf *compare.Row
}

// objectList is some of the objects that a row stands for.
type objectList struct {
	// which is like "added", or "" for all.
	which string
	set   hs.Set
	// isEarlier says that they are of the earlier snapshot.
	isEarlier bool
	// sign is what each adds to the change in count.
	sign int64
}

func (l objectList) noun() string { return strings.TrimSpace(l.which + " object") }

// narrowToScope leaves the added or the kept objects of a table's set.
func (r *request) narrowToScope(t *openTable, l Listing, f filter) error {
	before, err := r.session.find(l.From)
	if err != nil {
		return err
	}
	pairing, err := match.Pair(r.ctx, before.graph(), r.graph(), false)
	if err != nil {
		return err
	}
	if !pairing.SameRun {
		return errors.New("these snapshots are of different runs, so only totals compare; choose all objects")
	}
	if t.expression == "" {
		t.expression = l.Expression()
	} else {
		t.expression = "and (" + l.Expression() + ") (" + t.expression + ")"
	}
	if l.Scope == report.Added {
		t.set = t.set.Intersect(pairing.Added)
		return nil
	}
	t.set = t.set.Intersect(pairing.Kept)
	if !f.isPortable {
		t.notes = append(t.notes, "This filter picks objects of "+r.current.Name+", so there are no figures of "+before.Name+" to compare with.")
		return nil
	}
	earlier, err := r.filterOf(before, f)
	if err != nil {
		return err
	}
	t.keptBefore, err = r.typesOf(before, earlier.Minus(pairing.Removed), l.App)
	return err
}

// filterOf is what a filter selects in the earlier snapshot of a comparison.
func (r *request) filterOf(before *Snapshot, f filter) (hs.Set, error) {
	// Its warnings are dropped: it is no mistake that a class was not there yet.
	earlier, err := r.selectBy(before, f)
	if err != nil {
		return hs.Set{}, errors.New("a comparison applies the filter to both snapshots, and in " + before.Name + ": " + err.Error())
	}
	return earlier.set, nil
}

// refuseComparison tells what is known of a set whose filter means nothing in the earlier snapshot.
func (r *request) refuseComparison(before *Snapshot, selected hs.Set) error {
	refusal := "this filter picks objects of " + r.current.Name + ", so it cannot apply to " + before.Name
	pairing, err := match.Pair(r.ctx, before.graph(), r.graph(), false)
	if err != nil {
		return err
	}
	if !pairing.SameRun {
		return errors.New(refusal + "; clear it, or filter by a class or a condition")
	}
	count := func(set hs.Set) string { return words.Number(int64(selected.Intersect(set).Len())) }
	return fmt.Errorf("%s; choose Added objects (%s of them) or Left-over objects (%s)", refusal, count(pairing.Added), count(pairing.Kept))
}

func (r *request) fillChanges(t *openTable, l Listing, f filter) error {
	before, err := r.session.find(l.From)
	if err != nil {
		return err
	}
	if !f.isPortable {
		return r.refuseComparison(before, t.set)
	}
	earlier, err := r.filterOf(before, f)
	if err != nil {
		return err
	}
	options := compare.Options{By: l.View.Grouping(), Order: views.ByBytes, Rows: -1, Depth: -1, KeepObjects: true}
	if t.expression != "" {
		options.Only = &[2]hs.Set{earlier, t.set}
	}
	difference, err := r.session.Diff(before.Name, r.current.Name, options)
	if err != nil {
		return err
	}
	t.changes = &openChanges{Difference: difference, before: before}
	if l.View == report.Types {
		t.changes.surplus, err = r.findSurplus([2]*Snapshot{before, r.current}, [2]hs.Set{earlier, t.set}, difference.Rows)
		if err != nil {
			return err
		}
	}
	t.changes.earlier, err = views.NewOutline(r.ctx, before.Reader, earlier, views.Options{})
	return err
}

var errNoSuchChange = errors.New("there is no such row")

// rowAt has only a Level for the key "", which is the top.
func (changes *openChanges) rowAt(key string) (*compare.Row, error) {
	row := &compare.Row{Level: changes.Level}
	places := strings.Split(key, ".")
	if places[0] != "" {
		return nil, errNoSuchChange
	}
	for _, text := range places[1:] {
		place, err := strconv.Atoi(text)
		if err != nil || place < 0 || place >= len(row.Rows) {
			return nil, errNoSuchChange
		}
		row = row.Rows[place]
	}
	return row, nil
}

func (r *request) changedRows(t *openTable, key string, page report.Page) (*report.Sheet, error) {
	changes := t.changes
	rowKey, which, isList := strings.Cut(key, "/")
	row, err := changes.rowAt(rowKey)
	if err != nil {
		return nil, err
	}
	if isList {
		return r.listedObjects(t, row, which, page)
	}
	sheet := report.NewLevelSheet(changes.Difference, row.Level, key)
	sheet.CutTo(page)
	if t.expression != "" {
		sheet.Command = "" // diff takes no expression
	}
	if key == "" || page.Number > 0 {
		return sheet, nil
	}
	lists, err := r.listsOf(changes, row)
	for _, list := range slices.Backward(lists) {
		g := r.graph()
		if list.isEarlier {
			g = changes.before.graph()
		}
		sheet.AddList(key+"/"+list.which, list.noun(), g.Total(list.set))
	}
	return sheet, err
}

// listsOf sorts the objects of a row by what became of them, and leaves out the empty lists.
func (r *request) listsOf(changes *openChanges, row *compare.Row) ([]objectList, error) {
	if changes.listsOf == row {
		return changes.lists, nil
	}
	earlier, err := row.Objects(r.ctx, 0)
	if err != nil {
		return nil, err
	}
	later, err := row.Objects(r.ctx, 1)
	if err != nil {
		return nil, err
	}
	pairing, err := match.Pair(r.ctx, changes.before.graph(), r.graph(), false)
	if err != nil {
		return nil, err
	}
	lists := []objectList{{which: "later", set: later}, {which: "earlier", set: earlier, isEarlier: true}}
	if pairing.SameRun {
		lists = []objectList{
			{which: "added", set: later.Intersect(pairing.Added), sign: 1},
			{which: "removed", set: earlier.Intersect(pairing.Removed), isEarlier: true, sign: -1},
			{which: "kept", set: later.Minus(pairing.Added)},
		}
	}
	changes.lists = slices.DeleteFunc(lists, func(list objectList) bool { return list.set.First() == hs.None })
	changes.listsOf = row
	return changes.lists, nil
}

func (r *request) listedObjects(t *openTable, row *compare.Row, which string, page report.Page) (*report.Sheet, error) {
	lists, err := r.listsOf(t.changes, row)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(lists, func(list objectList) bool { return list.which == which })
	if i < 0 {
		return nil, errNoSuchChange
	}
	outline, of := t.outline, r.current
	if lists[i].isEarlier {
		outline, of = t.changes.earlier, t.changes.before
	}
	objects, err := outline.List(r.ctx, lists[i].set, page.OfOutline())
	if err != nil {
		return nil, err
	}
	sheet := report.NewLevelSheet(t.changes.Difference, compare.Level{}, "")
	sheet.AddObjects(objects, of.Name, lists[i].sign)
	return sheet, nil
}

// objectsToExplain is the objects of a row that are worth explaining: the new ones, if there
// are any, since the old ones are not the change.
func (r *request) objectsToExplain(changes *openChanges, row *compare.Row) (objectList, error) {
	lists, err := r.listsOf(changes, row)
	if i := slices.IndexFunc(lists, func(list objectList) bool { return !list.isEarlier }); i >= 0 {
		return lists[i], nil
	}
	return objectList{set: r.graph().NewSet()}, err
}
