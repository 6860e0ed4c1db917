package report

import (
	"cmp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Changes is what changed between two snapshots.
type Changes struct {
	// Differences has at least one result of diff, all for the same two snapshots.
	Differences []*result.Difference
	// AfterIsCurrent says that the ids of the later one mean something in the report.
	AfterIsCurrent bool

	// The rest is set only if both are of one run. Added shows the objects that are new.
	Added Views
	// Kept is the objects that are in both, and KeptBefore the same in the earlier one.
	Kept, KeptBefore []Type
}

// comparison is Changes as the page's script reads it.
type comparison struct {
	From    text     `json:"from"`
	To      text     `json:"to"`
	SameRun bool     `json:"sameRun"`
	Sheets  []*sheet `json:"sheets"`
}

// AddChanges adds a comparison.
func (l *Layout) AddChanges(changes *Changes) {
	first := changes.Differences[0]
	c := &comparison{From: text(first.From), To: text(first.To), SameRun: first.SameRun}
	from := query.QuoteIfNeeded(first.From)
	to := query.QuoteIfNeeded(first.To)
	for _, difference := range changes.Differences {
		by := string(difference.By)
		s := c.add(by, "all", "diff --by "+by+" "+from+" "+to, &row{})
		s.Columns = []string{"retainedDelta", "bytesDelta", "countDelta"}
		if c.SameRun && difference.By == census.ByClass {
			s.Columns = append(s.Columns, "added", "removed")
		}
		addLevel(s.Top, difference.Level)
	}
	if c.SameRun {
		c.add("class", "added", "types added "+from, typesRow(changes.Added.Types))
		c.add("tree", "added", "tree added "+from, nodeRow(changes.Added.Tree))
		c.add("dominators", "added", "dominators added "+from, nodeRow(changes.Added.Dominators))
		kept := c.add("class", "kept", "types kept "+from, keptRow(changes.KeptBefore, changes.Kept))
		kept.Columns = []string{"retainedDelta", "bytesDelta", "retained", "own", "count"}
	}
	for _, s := range c.Sheets {
		if !changes.AfterIsCurrent {
			forgetObjects(s.Top)
		}
		s.prune()
	}
	l.comparisons = append(l.comparisons, c)
}

func (c *comparison) add(view, scope, command string, top *row) *sheet {
	s := newSheet(view, false, ChangeRows, top)
	s.Scope = scope
	s.Command = command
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

// keptRow sets the types of the objects that were kept beside what they were before.
func keptRow(before, now []Type) *row {
	earlier := map[census.Key]Type{}
	for _, t := range before {
		earlier[t.Key] = t
	}
	top := &row{}
	for _, t := range now {
		was := earlier[t.Key]
		top.Rows = append(top.Rows, typeRow(t, t.Retained-was.Retained, t.Bytes-was.Bytes, t.Retained, t.Bytes, t.Count))
	}
	return top
}

func forgetObjects(r *row) {
	r.ID = 0
	r.object = hs.None
	for _, below := range r.Rows {
		forgetObjects(below)
	}
}
