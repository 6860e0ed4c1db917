package result

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Difference is the result of diff.
type Difference struct {
	From string `json:"from"`
	To   string `json:"to"`
	*compare.Difference
	// The native memory on no object is in no other figure. UnownedExternalBytes is To's.
	UnownedExternalBytes int64 `json:"unowned_external_bytes"`
	UnownedExternalDelta int64 `json:"unowned_external_bytes_delta"`
}

// OmittedRows implements Partial.
func (r *Difference) OmittedRows() int64 { return int64(r.Level.OmittedRows) }

func (r *Difference) isTree() bool { return r.By == compare.ByTree || r.By == compare.ByDominators }

// Table implements Tabular.
func (r *Difference) Table() *render.Table { return r.table(false) }

func (r *Difference) table(forText bool) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Title: "bytes", Key: "bytes_delta"}, {Title: "retained", Key: "retained_bytes_delta"}, {Title: "count", Key: "count_delta"}, {Key: "added_count"}, {Key: "removed_count"},
	}}
	if r.SameRun && r.By != compare.ByDominators {
		t.Columns[3].Title = "added"
		t.Columns[4].Title = "removed"
	}
	switch {
	case r.isTree() || r.By == compare.ByPath:
		t.Columns = append(t.Columns, render.Column{Title: "path", Key: "path", Squeeze: render.Fold}, render.Column{Key: "class"}, render.Column{Key: "depth"})
	default:
		t.Columns = append(t.Columns, keyColumns(r.By)...)
	}
	r.addLevel(t, r.Level, render.Branch{}, 1, forText)
	return t
}

func (r *Difference) addLevel(t *render.Table, level compare.Level, above render.Branch, depth int64, forText bool) {
	none := render.NoFigure()
	branchOf := func(isLast bool) render.Branch {
		if depth == 1 || !forText {
			return render.Branch{}
		}
		return above.Child(isLast)
	}
	var all []paths.Path
	for _, row := range level.Rows {
		all = append(all, row.Steps)
	}
	steps := telling(all)
	for i, row := range level.Rows {
		cells := []render.Cell{
			render.Change(row.BytesDelta, words.Bytes), render.Change(row.RetainedDelta, words.Bytes), render.Change(row.CountDelta, words.Number), none, none,
		}
		if row.Added != nil {
			cells[3] = render.Number(row.Added.Count)
			cells[4] = render.Number(row.Removed.Count)
		}
		if !r.isTree() && r.By != compare.ByPath {
			t.Add(append(cells, keyCells(r.By, row.Key)...)...)
			continue
		}
		branch := branchOf(i == len(level.Rows)-1 && level.OmittedRows == 0)
		var path render.Cell
		switch {
		case row.Path == "":
			path = branch.Cell("", row.Title)
		case r.isTree():
			path = branch.Cell(row.Path+":", " "+row.Title)
		default:
			path = render.PathTo(steps[i], row.Title)
		}
		t.Add(append(cells, path, render.Text(row.Class), render.Number(depth))...)
		r.addLevel(t, row.Level, branch, depth+1, forText)
	}
	if level.OmittedRows > 0 && forText {
		more := branchOf(true).Cell("", "… "+words.Count(int64(level.OmittedRows), "more row")).Styled(render.Faint)
		t.Add(render.Change(level.OmittedBytesDelta, words.Bytes).Styled(render.Faint), none, none, none, none, more)
	}
}

// Draw implements Result.
func (r *Difference) Draw(p *render.Page) {
	scope := "live memory"
	if r.Garbage {
		scope = "memory, garbage included,"
	}
	p.Wrap(render.Span{}, render.Strong.Of(fmt.Sprintf("%s → %s: %s went from %s to %s (%s, %s objects)", r.From, r.To, scope,
		words.Bytes(r.Before.Bytes), words.Bytes(r.After.Bytes), words.Signed(r.BytesDelta, words.Bytes), words.Signed(r.CountDelta, words.Number))))
	if r.UnownedExternalBytes > 0 || r.UnownedExternalDelta != 0 {
		p.Wrap(render.Span{}, render.Strong.Of(fmt.Sprintf("Besides that, native memory on no object went from %s to %s (%s).",
			words.Bytes(r.UnownedExternalBytes-r.UnownedExternalDelta), words.Bytes(r.UnownedExternalBytes), words.Signed(r.UnownedExternalDelta, words.Bytes))))
	}
	if r.SameRun {
		p.Text("Added " + amount(*r.Added) + "; removed " + amount(*r.Removed) + ".")
		p.Note(fmt.Sprintf("Matched %s by identity and %s by structure; %s unmatched.",
			words.Number(r.Matching.ByIdentity), words.Number(r.Matching.ByStructure), words.Number(r.Matching.Unmatched)))
	} else {
		p.Text("These are different runs of the program. They share no objects, so only totals by class and path compare.")
	}
	if len(r.Rows) == 0 && r.Level.OmittedRows == 0 {
		if r.UnownedExternalDelta == 0 {
			p.Text("Nothing changed.")
		}
		return
	}
	p.Line()
	p.Table(r.table(true))
	if !r.isTree() && r.By != compare.ByPath {
		p.Hint("diff --by path shows who holds the difference.")
	}
}

// Assertion is the result of assert.
type Assertion struct {
	OK     bool  `json:"ok"`
	Actual int64 `json:"actual"`
	// Budget is as it was typed, and Figure and Limit as it was read.
	Budget     string `json:"budget"`
	Figure     string `json:"figure"`
	Limit      int64  `json:"limit"`
	Expression string `json:"expression"`
	// Place is the file and line of a script.
	Place     string             `json:"place,omitempty"`
	Offenders *paths.Explanation `json:"offenders,omitempty"`
}

// Failed implements Check.
func (r *Assertion) Failed() bool { return !r.OK }

// IsOverBudget reports whether it failed for too many objects or bytes, and not for too few.
func (r *Assertion) IsOverBudget() bool { return !r.OK && r.Actual > 0 && r.Actual >= r.Limit }

// Table implements Tabular.
func (r *Assertion) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Key: "ok"}, {Key: "actual"}, {Key: "budget"}, {Key: "expression"}}}
	t.Add(render.Text(fmt.Sprint(r.OK)), render.Number(r.Actual), render.Text(r.Budget), render.Text(r.Expression))
	return t
}

// Draw implements Result.
func (r *Assertion) Draw(p *render.Page) {
	actual := words.Number(r.Actual)
	if r.Figure != "count" && r.Actual >= 1024 {
		actual += " (" + words.Bytes(r.Actual) + ")"
	}
	text := fmt.Sprintf("%s %s: %s is %s", r.Budget, r.Expression, r.Figure, actual)
	if r.OK {
		p.Wrap(render.Good.Of("ok  "), render.Plain.Of(text))
		return
	}
	if r.Place != "" {
		text += ", at " + r.Place
	}
	p.Wrap(render.Bad.Of("FAILED  "), render.Strong.Of(text))
	if r.Offenders != nil {
		for _, group := range r.Offenders.Groups {
			p.Line()
			drawReason(p, group)
		}
		if rest := r.Offenders.Omitted; rest != (hs.Total{}) {
			p.Note("… and " + amount(rest) + " more")
		}
	}
}
