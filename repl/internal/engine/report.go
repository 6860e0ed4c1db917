package engine

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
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
)

// writeReport gathers the results that a report shows, and has package report lay them out.
func (c *call) writeReport(w io.Writer) (summary string, err error) {
	contents := &report.Contents{
		Current:         report.Subject{Name: c.current.name, Redact: redactOption.of(c)},
		BuiltInPackages: builtInPackages(c.graph()),
		Timeline:        c.session.timeline,
	}
	// The findings take about as long as the views, so another core works on them.
	found := make(chan error)
	go func() { found <- c.gatherFindings(contents) }()
	layout, references, err := c.gatherViews()
	if err := cmp.Or(err, <-found); err != nil {
		return "", err
	}
	size, err := report.Write(w, contents, layout, references)
	suspects := words.Count(int64(len(result.Unfolded(contents.Suspects.Findings))), "suspect")
	return fmt.Sprintf("%s with %s, %s", c.current.name, suspects, words.Bytes(size)), err
}

func builtInPackages(g *hs.Graph) (packages []string) {
	for _, class := range g.Classes() {
		if class.Origin == hs.OriginSDK && class.Package != "" && !slices.Contains(packages, class.Package) {
			packages = append(packages, class.Package)
		}
	}
	return packages
}

// gatherFindings adds the results of suspects, snapshots and leaks.
func (c *call) gatherFindings(contents *report.Contents) (err error) {
	contents.Suspects, err = c.suspects(c.current, findings.Options{MinBytes: findings.DefaultMinBytes})
	if err != nil {
		return err
	}
	listed, err := c.listSnapshots()
	if err != nil {
		return err
	}
	for i, s := range c.session.snapshots {
		// A whole summary would mark the heap once more for each kind of root.
		g := s.graph
		live, err := reach.Live(c.ctx, g)
		if err != nil {
			return err
		}
		contents.Tiles = append(contents.Tiles, report.Tile{
			Listed: listed.Snapshots[i], Of: g.Info().Name, DeadBytes: g.Total(g.Everything().Minus(live)).Bytes, ExternalBytes: g.ExternalBytesOf(live),
		})
	}
	// Between two snapshots, all that was added would count as a leak.
	if series := c.comparableSnapshots(); len(series) > 2 {
		contents.Leaks, err = c.leaks(series, findings.Options{})
	}
	return err
}

// gatherViews lays out the trees and the comparisons, and then finds the references
// to the objects whose rows made it in.
func (c *call) gatherViews() (*report.Layout, report.References, error) {
	g := c.graph()
	live, err := reach.Live(c.ctx, g)
	if err != nil {
		return nil, nil, err
	}
	// These do not have to wait for the dominators, which the suspects ask for first.
	if _, err := reach.Program(c.ctx, g); err != nil {
		return nil, nil, err
	}
	if _, err := paths.Preferred(c.ctx, g); err != nil {
		return nil, nil, err
	}
	layout := &report.Layout{}
	for _, app := range []bool{false, true} {
		options := views.Options{App: app, Budget: report.TreeRows - reportRowsBelowRow}
		gathered, err := c.reportViews(c.current, live, options)
		if err != nil {
			return nil, nil, err
		}
		layout.AddViews(gathered, app)
	}
	for _, pair := range c.reportPairs() {
		changes, err := c.reportChanges(pair[0], pair[1])
		if err != nil {
			return nil, nil, err
		}
		layout.AddChanges(changes)
	}
	options := views.Options{Rows: reportReferrersEach, Depth: reportDepth, Budget: reportReferences}
	references, err := views.References(c.ctx, c.reader(), layout.Objects(), options)
	return layout, references, err
}

// reportViews is what tree, types and dominators show of a set.
func (c *call) reportViews(s *snapshot, set hs.Set, options views.Options) (gathered report.Views, err error) {
	options.Rows = reportRowsBelowRow
	options.Depth = reportDepth
	gathered.Tree, err = views.Tree(c.ctx, c.readerOf(s), set, options)
	if err != nil {
		return gathered, err
	}
	gathered.Types, err = c.reportTypes(s, set, options)
	if err != nil {
		return gathered, err
	}
	options.MinBytes = smallestReportRow(s.graph.Total(set))
	gathered.Dominators, err = views.Dominators(c.ctx, c.readerOf(s), set, options)
	return gathered, err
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

func (c *call) reportTypes(s *snapshot, set hs.Set, options views.Options) (types []report.Type, err error) {
	rows, err := views.Types(c.ctx, c.readerOf(s), set, census.ByClass, options)
	for _, row := range rows {
		t := report.Type{Type: row}
		if row.Largest != hs.None {
			t.LargestID = s.graph.PublicID(row.Largest)
		}
		types = append(types, t)
	}
	return types, err
}

// comparableSnapshots is those that the current one can be compared with, itself included.
func (c *call) comparableSnapshots() []*snapshot {
	return slices.DeleteFunc(slices.Clone(c.session.snapshots), func(s *snapshot) bool { return match.Comparable(s.graph, c.graph()) != nil })
}

// reportPairs pairs the current snapshot with the one before, the first and the
// last. Each pair is in the order of loading.
func (c *call) reportPairs() (pairs [][2]*snapshot) {
	series := c.comparableSnapshots()
	current := slices.Index(series, c.current)
	for _, pair := range slices.Compact([][2]int{{current - 1, current}, {0, current}, {current, len(series) - 1}}) {
		if pair[0] >= 0 && pair[0] < pair[1] {
			pairs = append(pairs, [2]*snapshot{series[pair[0]], series[pair[1]]})
		}
	}
	return pairs
}

func (c *call) reportChanges(before, after *snapshot) (*report.Changes, error) {
	changes := &report.Changes{AfterIsCurrent: after == c.current}
	for _, options := range []compare.Options{
		{By: census.ByClass, Order: views.ByBytes, Rows: report.ChangeRows},
		{By: compare.ByTree, Order: views.ByBytes, Rows: reportRowsBelowRow / 4, Depth: reportDepth / 4},
		{By: compare.ByDominators, Order: views.ByRetained, Rows: reportRowsBelowRow / 4, Depth: reportDepth / 4},
	} {
		difference, err := c.diff(before, after, options)
		if err != nil {
			return nil, err
		}
		changes.Differences = append(changes.Differences, difference)
	}
	if !changes.Differences[0].SameRun {
		return changes, nil
	}
	pairing, err := match.Pair(c.ctx, before.graph, after.graph, false)
	if err != nil {
		return nil, err
	}
	changes.Added, err = c.reportViews(after, pairing.Added, views.Options{Budget: report.ChangeRows})
	if err != nil {
		return nil, err
	}
	liveBefore, err := reach.Live(c.ctx, before.graph)
	if err != nil {
		return nil, err
	}
	changes.KeptBefore, err = c.reportTypes(before, liveBefore.Minus(pairing.Removed), views.Options{})
	if err != nil {
		return nil, err
	}
	changes.Kept, err = c.reportTypes(after, pairing.Kept, views.Options{})
	return changes, err
}
