package explorer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// Listing is a table or a tree of an Explorer.
type Listing struct {
	report.Subset
	// Version is as in a Viewpoint.
	Version int
	View    report.View
	// Filter is an expression, or else a type or a single pattern for the classes of live objects.
	Filter string
	// FilterOf is the snapshot that Filter was written for, if that is another.
	FilterOf string
}

// openTable is what has been worked out of a Listing, so that the next click is quick.
type openTable struct {
	id tableID
	// turn is a lock that a waiting request can give up on. It guards the rest.
	turn    chan struct{}
	isReady bool
	// expression selects the set, and is "" for all that is alive.
	expression string
	set        hs.Set
	notes      []string
	outline    *views.Outline
	// These are for comparisons. keptBefore is nil if the filter cannot apply to the earlier snapshot.
	keptBefore *views.Node
	changes    *openChanges
	// stopWatching ends the wait for the unloading of each of its snapshots.
	stopWatching []func() bool
}

// tableID is the same for listings that can share an openTable.
type tableID struct {
	graph, from      *hs.Graph
	scope            report.Scope
	app              bool
	filter, filterOf string
	// version is set along with a filter, which may name a set.
	version int
	// view is set for a difference. The views of a set share an outline.
	view report.View
	// ofObjects sets apart the table for single objects, which then never wait for a large view.
	ofObjects bool
}

// mostOpenTables bounds the memory, since one can take 20 bytes for each object of the heap.
const mostOpenTables = 6

// inTable runs work while it has the table of a listing to itself.
func (x *Explorer) inTable(ctx context.Context, l Listing, ofObjects bool, work func(*request, *openTable) error) error {
	r, err := x.begin(ctx, Viewpoint{Snapshot: l.Snapshot, Version: l.Version})
	if err != nil {
		return err
	}
	id := tableID{graph: r.graph(), scope: l.Scope, app: l.App, filter: l.Filter, ofObjects: ofObjects}
	snapshots := []*Snapshot{r.current}
	if l.Scope != "" {
		from, err := r.session.find(l.From)
		if err != nil {
			return err
		}
		id.from = from.graph()
		snapshots = append(snapshots, from)
	}
	if l.Filter != "" {
		id.version = l.Version
		id.filterOf = cmp.Or(l.FilterOf, l.Snapshot)
	}
	if l.Scope == report.All {
		id.view = l.View
	}
	t := x.tableFor(id, snapshots)
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !t.isReady {
		if err := r.fillTable(t, l); err != nil {
			// A few mistyped filters must not push the good tables out.
			x.forget(t)
			return err
		}
		t.isReady = true
	}
	return work(r, t)
}

func (x *Explorer) tableFor(id tableID, snapshots []*Snapshot) *openTable {
	x.mu.Lock()
	defer x.mu.Unlock()
	if i := slices.IndexFunc(x.tables, func(t *openTable) bool { return t.id == id }); i >= 0 {
		t := x.tables[i]
		x.tables = append(slices.Delete(x.tables, i, i+1), t)
		return t
	}
	t := &openTable{id: id, turn: make(chan struct{}, 1)}
	for _, s := range snapshots {
		// Unloading a snapshot has to free its memory.
		t.stopWatching = append(t.stopWatching, context.AfterFunc(s.Loaded, func() { x.forget(t) }))
	}
	if len(x.tables) == mostOpenTables {
		x.drop(x.tables[0])
	}
	x.tables = append(x.tables, t)
	return t
}

func (x *Explorer) forget(t *openTable) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.drop(t)
}

// drop needs the Explorer's lock.
func (x *Explorer) drop(dropped *openTable) {
	for _, stop := range dropped.stopWatching {
		stop()
	}
	x.tables = slices.DeleteFunc(x.tables, func(t *openTable) bool { return t == dropped })
}

// Close lets go of all that was worked out.
func (x *Explorer) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for len(x.tables) > 0 {
		x.drop(x.tables[0])
	}
}

func (r *request) fillTable(t *openTable, l Listing) (err error) {
	if !slices.Contains([]report.View{report.Dominators, report.Tree, report.Types}, l.View) {
		return fmt.Errorf("%q is no view", l.View)
	}
	f, found, err := r.applyFilter(l)
	if err != nil {
		return err
	}
	t.expression = f.expression
	t.set = found.set
	t.notes = found.warnings
	switch l.Scope {
	case "":
	case report.All:
		err = r.fillChanges(t, l, f)
	case report.Added, report.Kept:
		err = r.narrowToScope(t, l, f)
	default:
		err = fmt.Errorf("%q is no scope", l.Scope)
	}
	if err != nil {
		return err
	}
	t.outline, err = views.NewOutline(r.ctx, r.current.Reader, t.set, views.Options{App: l.App, Depth: 1, Complete: true, Selected: true, KeepMembers: true})
	return err
}
