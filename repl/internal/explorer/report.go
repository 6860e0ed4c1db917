package explorer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// How much of each view is gathered for a report, which then keeps the heaviest rows.
const (
	reportRowsBelowRow  = 60
	reportDepth         = 40
	reportReferrersEach = 6
	reportReferences    = 12_000
	// reportLaterReferences is for a later snapshot, which only a comparison shows.
	reportLaterReferences = 3_000
)

// WriteReport gathers what a report shows of a session's current snapshot, and has package report lay it out.
func WriteReport(ctx context.Context, w io.Writer, session *Session) (summary string, err error) {
	r := &request{ctx: ctx, session: session, current: session.Current}
	// The findings take about as long as the views, so another core works on them.
	findContents := sync.OnceValues(r.gatherContents)
	go func() { _, _ = findContents() }()
	gathered, err := r.gatherViews()
	contents, contentsErr := findContents()
	if err := cmp.Or(err, contentsErr); err != nil {
		return "", err
	}
	layout, references, err := r.layOut(gathered, contents)
	if err != nil {
		return "", err
	}
	contents.Warnings = r.warnings()
	size, err := report.Write(w, contents, layout, references)
	suspects := words.Count(int64(len(result.Unfolded(contents.Suspects.Findings.Findings))), "suspect")
	return fmt.Sprintf("%s with %s, %s", r.current.Name, suspects, words.Bytes(size)), err
}

// gatheredViews is all that the tables of a report are cut from.
type gatheredViews struct {
	live hs.Set
	// whole has the views of the current snapshot: with the built-in objects, and without.
	whole   [2]cutViews
	changes []*report.Changes
	// own is the program's own classes, in all snapshots that are compared.
	own map[census.Key]bool
}

// cutViews is the views of a set, with the outline that they were cut from.
type cutViews struct {
	report.Views
	outline *views.Outline
}

func (r *request) gatherViews() (_ *gatheredViews, err error) {
	g := r.graph()
	gathered := &gatheredViews{own: map[census.Key]bool{}}
	if gathered.live, err = reach.Live(r.ctx, g); err != nil {
		return nil, err
	}
	// These do not have to wait for the dominators, which the suspects ask for first.
	if _, err := reach.Program(r.ctx, g); err != nil {
		return nil, err
	}
	if err := paths.Prepare(r.ctx, g); err != nil {
		return nil, err
	}
	for i, app := range []bool{false, true} {
		options := views.Options{App: app, Budget: report.TreeRows - reportRowsBelowRow, KeepMembers: true}
		if gathered.whole[i], err = r.reportViews(r.current, gathered.live, options); err != nil {
			return nil, err
		}
	}
	for _, pair := range r.reportPairs() {
		changes, err := r.reportChanges(pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		gathered.changes = append(gathered.changes, changes)
	}
	for _, s := range r.comparableSnapshots() {
		if err := r.addOwnClasses(gathered.own, s); err != nil {
			return nil, err
		}
	}
	return gathered, nil
}

// layOut cuts the tables, and then finds the references to the objects whose rows made it in.
func (r *request) layOut(gathered *gatheredViews, contents *report.Contents) (*report.Layout, report.References, error) {
	layout := &report.Layout{Own: gathered.own}
	named := r.namedObjects(gathered, contents)
	for i, app := range []bool{false, true} {
		if err := r.addWays(gathered.whole[i], named); err != nil {
			return nil, nil, err
		}
		layout.AddViews(report.Subset{Snapshot: r.current.Name, App: app}, gathered.whole[i].Views)
	}
	shown := []*Snapshot{r.current}
	for i, pair := range r.reportPairs() {
		layout.AddChanges(gathered.changes[i])
		if pair[1] != r.current {
			shown = append(shown, pair[1])
		}
	}
	references := report.References{}
	for _, s := range shown {
		options := views.Options{Rows: reportReferrersEach, Depth: reportDepth, Budget: reportLaterReferences}
		objects := layout.Objects(s.Name)
		if s == r.current {
			options.Budget = reportReferences
			objects = slices.Concat(named, objects)
		}
		found, err := views.References(r.ctx, s.Reader, objects, options)
		if err != nil {
			return nil, nil, err
		}
		references[s.Name] = found
	}
	return layout, references, nil
}

// reportViews is what tree, types and dominators show of a set.
func (r *request) reportViews(s *Snapshot, set hs.Set, options views.Options) (cut cutViews, err error) {
	options.Rows = reportRowsBelowRow
	options.Depth = reportDepth
	options.Complete = true
	options.Selected = true
	options.MinGroupBytes = smallestReportRow(s.graph().Total(set))
	if cut.outline, err = views.NewOutline(r.ctx, s.Reader, set, options); err != nil {
		return cut, err
	}
	if cut.Tree, err = cut.outline.Cut(r.ctx, views.TreeKey); err != nil {
		return cut, err
	}
	if cut.Types, err = cut.outline.Cut(r.ctx, views.TypesKey); err != nil {
		return cut, err
	}
	cut.Dominators, err = cut.outline.Cut(r.ctx, views.DominatorsKey)
	return cut, err
}

// smallestReportRow is what a row of dominators must retain. In a large set, putting
// the rows into words that the report would drop takes longer than finding them.
func smallestReportRow(set hs.Total) int64 {
	const fewObjects, share = 200_000, 50_000
	if set.Count <= fewObjects {
		return 0
	}
	return set.Bytes / share
}

// typesOf has the types of a set for its children.
func (r *request) typesOf(s *Snapshot, set hs.Set, app bool) (*views.Node, error) {
	outline, err := views.NewOutline(r.ctx, s.Reader, set, views.Options{App: app})
	if err != nil {
		return nil, err
	}
	return outline.Cut(r.ctx, views.TypesKey)
}

// comparableSnapshots is those that the current one can be compared with, itself included.
func (r *request) comparableSnapshots() []*Snapshot {
	return slices.DeleteFunc(slices.Clone(r.session.Snapshots), func(s *Snapshot) bool { return match.Comparable(s.graph(), r.graph()) != nil })
}
