package explorer

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// What leaks is often too small for a row of its own. So a report keeps the paths to
// the objects that it names, within these limits.
const (
	namedEachFinding = 4
	mostNamed        = 200
	reportPathRows   = 1500
)

func (r *request) addOwnClasses(own map[census.Key]bool, s *Snapshot) error {
	mine, err := census.Mine(r.ctx, s.graph(), s.graph().Everything(), s.Reader.Packages)
	if err != nil {
		return err
	}
	rows, err := census.Count(r.ctx, s.graph(), mine, census.ByClass, false)
	for _, row := range rows {
		own[row.Key] = true
	}
	return err
}

// namedObjects is those of the current snapshot that a reader is likely to look for, the
// likeliest first: the examples of the findings' subjects in the tables of types, some
// objects of each finding, and the examples of the program's other classes.
func (r *request) namedObjects(gathered *gatheredViews, contents *report.Contents) []hs.ObjectID {
	found := result.Unfolded(contents.Suspects.Findings.Findings)
	if contents.Leaks != nil && contents.Leaks.Snapshot == r.current.Name {
		found = append(found, result.Unfolded(contents.Leaks.Findings.Findings)...)
	}
	types := gathered.whole[0].Types.Children
	for _, changes := range gathered.changes {
		if changes.Added.Types != nil && changes.Differences[0].To == r.current.Name {
			types = slices.Concat(types, changes.Added.Types.Children)
		}
	}
	var subjects, selected, others []hs.ObjectID
	for _, t := range types {
		switch {
		case slices.ContainsFunc(found, func(f result.Finding) bool { return f.Subject == t.Class }):
			subjects = append(subjects, t.Object)
		case gathered.own[census.Key{Class: t.Class, Library: t.Library, Package: t.Package}]:
			others = append(others, t.Object)
		}
	}
	for _, f := range found {
		selected = append(selected, report.ExampleOf(f).Source().Target)
		selected = append(selected, f.Select.Objects[:min(len(f.Select.Objects), namedEachFinding)]...)
	}
	var named []hs.ObjectID
	for _, o := range slices.Concat(subjects, selected, others) {
		if len(named) < mostNamed && gathered.live.Has(o) && !slices.Contains(named, o) {
			named = append(named, o)
		}
	}
	return named
}

func (r *request) addWays(cut cutViews, named []hs.ObjectID) error {
	if err := cut.outline.AddWays(r.ctx, views.DominatorsKey, cut.Dominators, named, reportPathRows); err != nil {
		return err
	}
	return cut.outline.AddWays(r.ctx, views.TreeKey, cut.Tree, named, reportPathRows)
}
