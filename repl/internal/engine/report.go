package engine

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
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
	// reportLaterReferences is for a later snapshot, which only a comparison shows.
	reportLaterReferences = 3_000
)

// writeReport gathers the results that a report shows, and has package report lay them out.
func (c *call) writeReport(w io.Writer) (summary string, err error) {
	// The findings take about as long as the views, so another core works on them.
	findContents := sync.OnceValues(c.gatherContents)
	go func() { _, _ = findContents() }()
	gathered, err := c.gatherViews()
	contents, contentsErr := findContents()
	if err := cmp.Or(err, contentsErr); err != nil {
		return "", err
	}
	layout, references, err := c.layOut(gathered, contents)
	if err != nil {
		return "", err
	}
	contents.Warnings = slices.Compact(slices.Clone(c.response.Warnings))
	size, err := report.Write(w, contents, layout, references)
	suspects := words.Count(int64(len(result.Unfolded(contents.Suspects.Findings))), "suspect")
	return fmt.Sprintf("%s with %s, %s", c.current.name, suspects, words.Bytes(size)), err
}

func foreignPackages(g *hs.Graph) (packages report.Packages) {
	for _, class := range g.Classes() {
		switch {
		case class.Origin == hs.OriginSDK && !slices.Contains(packages.BuiltIn, class.Package):
			packages.BuiltIn = append(packages.BuiltIn, class.Package)
		case class.Origin >= hs.OriginRuntime && !slices.Contains(packages.Runtime, class.Package):
			packages.Runtime = append(packages.Runtime, class.Package)
		}
	}
	return packages
}

// gatherContents has the results of suspects, snapshots and leaks.
func (c *call) gatherContents() (_ *report.Contents, err error) {
	contents := &report.Contents{
		Current:  report.Subject{Name: c.current.name, Redact: c.redacts(), Packages: foreignPackages(c.graph())},
		Timeline: c.session.timeline, ShellsCurrent: c.current.name,
	}
	if contents.Timeline != nil {
		contents.Verdict = c.newExaminer(c.ctx, contents.Timeline).judge()
	}
	contents.Suspects, err = c.suspects(c.current, findings.Options{MinBytes: findings.DefaultMinBytes})
	if err != nil {
		return nil, err
	}
	listed, err := c.listSnapshots()
	if err != nil {
		return nil, err
	}
	for i, s := range c.session.snapshots {
		// A whole summary would mark the heap once more for each kind of root.
		g := s.graph
		live, err := reach.Live(c.ctx, g)
		if err != nil {
			return nil, err
		}
		contents.Tiles = append(contents.Tiles, report.Tile{
			Listed: listed.Snapshots[i], Of: g.Info().Name, DeadBytes: g.Total(g.Everything().Minus(live)).Bytes, ExternalBytes: g.ExternalBytesOf(live),
		})
	}
	return contents, c.addLeaks(contents)
}

// addLeaks looks for them in the run of the current snapshot, put into order. Nobody names
// the series of a report, and one that mixes runs or goes backwards would pass for clean.
func (c *call) addLeaks(contents *report.Contents) error {
	// Between two snapshots, all that was added would count as a leak.
	const fewest = 3
	if len(c.comparableSnapshots()) < fewest {
		return nil
	}
	run, err := c.session.runOf(c.ctx, c.current)
	if err != nil {
		return err
	}
	names := strings.Join(run.Snapshots, ", ")
	if len(run.Snapshots) < fewest {
		contents.Suspects.Notes = append(contents.Suspects.Notes, "Leaks were not looked for. That takes three different snapshots of one run, and this run has only: "+names+".")
		return nil
	}
	series := make([]*snapshot, len(run.Snapshots))
	for i, name := range run.Snapshots {
		if series[i], err = c.session.find(name); err != nil {
			return err
		}
	}
	if contents.Leaks, err = c.leaks(series, findings.Options{}); err != nil {
		return err
	}
	contents.Leaks.Notes = append(contents.Leaks.Notes, "These snapshots of one run were compared, in this order: "+names+".")
	return nil
}

// gatheredViews is all that the tables of a report are cut from.
type gatheredViews struct {
	live hs.Set
	// whole has the views of the current snapshot: with the built-in objects, and without.
	whole   [2]report.Views
	changes []*report.Changes
	// own is the program's own classes, in all snapshots that are compared.
	own map[census.Key]bool
}

func (c *call) gatherViews() (_ *gatheredViews, err error) {
	g := c.graph()
	gathered := &gatheredViews{own: map[census.Key]bool{}}
	if gathered.live, err = reach.Live(c.ctx, g); err != nil {
		return nil, err
	}
	// These do not have to wait for the dominators, which the suspects ask for first.
	if _, err := reach.Program(c.ctx, g); err != nil {
		return nil, err
	}
	if err := paths.Prepare(c.ctx, g); err != nil {
		return nil, err
	}
	for i, app := range []bool{false, true} {
		options := views.Options{App: app, Variables: true, Budget: report.TreeRows - reportRowsBelowRow, Values: true, KeepMembers: true}
		if gathered.whole[i], err = c.reportViews(c.current, gathered.live, options); err != nil {
			return nil, err
		}
	}
	for _, pair := range c.reportPairs() {
		changes, err := c.reportChanges(pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		gathered.changes = append(gathered.changes, changes)
	}
	for _, s := range c.comparableSnapshots() {
		if err := c.addOwnClasses(gathered.own, s); err != nil {
			return nil, err
		}
	}
	return gathered, nil
}

// layOut cuts the tables, and then finds the references to the objects whose rows made it in.
func (c *call) layOut(gathered *gatheredViews, contents *report.Contents) (*report.Layout, report.References, error) {
	layout := &report.Layout{Own: gathered.own}
	named := c.namedObjects(gathered, contents)
	for i, app := range []bool{false, true} {
		if err := c.addWays(gathered.whole[i], gathered.live, app, named); err != nil {
			return nil, nil, err
		}
		layout.AddViews(report.Subset{Snapshot: c.current.name, App: app}, gathered.whole[i])
	}
	shown := []*snapshot{c.current}
	for i, pair := range c.reportPairs() {
		layout.AddChanges(gathered.changes[i])
		if pair[1] != c.current {
			shown = append(shown, pair[1])
		}
	}
	references := report.References{}
	for _, s := range shown {
		options := views.Options{Rows: reportReferrersEach, Depth: reportDepth, Budget: reportLaterReferences}
		objects := layout.Objects(s.name)
		if s == c.current {
			options.Budget = reportReferences
			objects = slices.Concat(named, objects)
		}
		found, err := views.References(c.ctx, c.readerOf(s), objects, options)
		if err != nil {
			return nil, nil, err
		}
		references[s.name] = found
	}
	return layout, references, nil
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

// reportTypes has the types for its children.
func (c *call) reportTypes(s *snapshot, set hs.Set, options views.Options) (*views.Node, error) {
	rows, err := views.Types(c.ctx, c.readerOf(s), set, census.ByClass, options)
	top := &views.Node{}
	for _, row := range rows {
		top.Children = append(top.Children, row.Node(s.graph))
	}
	return top, err
}

// comparableSnapshots is those that the current one can be compared with, itself included.
func (c *call) comparableSnapshots() []*snapshot {
	return slices.DeleteFunc(slices.Clone(c.session.snapshots), func(s *snapshot) bool { return match.Comparable(s.graph, c.graph()) != nil })
}
