package report

import (
	"cmp"
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/query"
)

// comparison is what changed between two snapshots.
type comparison struct {
	From    text     `json:"from"`
	To      text     `json:"to"`
	SameRun bool     `json:"sameRun"`
	Sheets  []*sheet `json:"sheets"`
}

// compareSides keeps the ids of objects only if after is the current snapshot.
func compareSides(ctx context.Context, before, after Side, isCurrent bool) (*comparison, error) {
	c := &comparison{From: text(before.Name), To: text(after.Name)}
	from, to := query.QuoteIfNeeded(before.Name), query.QuoteIfNeeded(after.Name)
	for _, by := range []census.Grouping{census.ByClass, compare.ByTree, compare.ByDominators} {
		options := compare.Options{By: by, Order: views.ByBytes, Rows: changeRows}
		if by != census.ByClass {
			options.Rows, options.Depth = rowsBelowRow/4, treeDepth/4
		}
		if by == compare.ByDominators {
			options.Order = views.ByRetained
		}
		difference, err := compare.Diff(ctx, before.Reader, after.Reader, options)
		if err != nil {
			return nil, err
		}
		s := c.add(string(by), "all", "diff --by "+string(by)+" "+from+" "+to, "retainedDelta", "bytesDelta", "countDelta")
		if c.SameRun = difference.SameRun; c.SameRun && by == census.ByClass {
			s.Columns = append(s.Columns, "added", "removed")
		}
		addLevel(s.Top, difference.Level)
	}
	if !c.SameRun {
		return c, nil
	}
	err := c.addScopes(ctx, before, after, from)
	if !isCurrent {
		for _, s := range c.Sheets {
			forgetObjects(s.Top)
		}
	}
	return c, err
}

func (c *comparison) add(view, scope, command string, columns ...string) *sheet {
	s := newSheet(view, false, changeRows)
	if s.Scope, s.Command = scope, command; columns != nil {
		s.Columns = columns
	}
	c.Sheets = append(c.Sheets, s)
	return s
}

func addLevel(above *row, level compare.Level) {
	above.Pruned = level.OmittedRows
	for _, changed := range level.Rows {
		r := &row{
			Label: text(changed.Path), Title: text(cmp.Or(changed.Title, changed.Class)), Library: text(changed.Library), Package: text(changed.Package),
			Figures: []int64{changed.RetainedDelta, changed.BytesDelta, changed.CountDelta},
			weight:  max(changed.RetainedDelta, -changed.RetainedDelta, changed.BytesDelta, -changed.BytesDelta),
		}
		if changed.Added != nil {
			r.Figures = append(r.Figures, changed.Added.Count, changed.Removed.Count)
		}
		addLevel(r, changed.Level)
		above.Rows = append(above.Rows, r)
	}
}

// addScopes adds the views of the objects that are new, and of those that were there before.
func (c *comparison) addScopes(ctx context.Context, before, after Side, from string) error {
	pairing, err := match.Pair(ctx, before.Graph, after.Graph, false)
	if err != nil {
		return err
	}
	options := views.Options{Rows: rowsBelowRow, Depth: treeDepth, Budget: changeRows}
	types, err := views.Types(ctx, after.Reader, pairing.Added, census.ByClass, options)
	if err != nil {
		return err
	}
	c.add("class", "added", "types added "+from).addTypes(after.Graph, types)
	if err := c.add("tree", "added", "tree added "+from).addTree(views.Tree(ctx, after.Reader, pairing.Added, options)); err != nil {
		return err
	}
	options.MinBytes = smallestRow(after.Graph.Total(pairing.Added))
	if err := c.add("dominators", "added", "dominators added "+from).addTree(views.Dominators(ctx, after.Reader, pairing.Added, options)); err != nil {
		return err
	}
	return c.add("class", "kept", "types kept "+from, "retainedDelta", "bytesDelta", "retained", "own", "count").addKept(ctx, before, after, pairing)
}

// addKept sets the types of the left-over objects beside what they were.
func (s *sheet) addKept(ctx context.Context, before, after Side, pairing *match.Pairing) error {
	live, err := reach.Live(ctx, before.Graph)
	if err != nil {
		return err
	}
	then, err := views.Types(ctx, before.Reader, live.Minus(pairing.Removed), census.ByClass, views.Options{})
	if err != nil {
		return err
	}
	earlier := map[census.Key]views.Type{}
	for _, t := range then {
		earlier[t.Key] = t
	}
	now, err := views.Types(ctx, after.Reader, pairing.Kept, census.ByClass, views.Options{})
	for _, t := range now {
		was := earlier[t.Key]
		s.Top.Rows = append(s.Top.Rows, typeRow(after.Graph, t, t.Retained-was.Retained, t.Bytes-was.Bytes, t.Retained, t.Bytes, t.Count))
	}
	return err
}

func forgetObjects(r *row) {
	r.ID, r.object = 0, hs.None
	for _, below := range r.Rows {
		forgetObjects(below)
	}
}
