package result

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Fields is the result of fields.
type Fields struct {
	hs.Total
	Rows []*values.Field `json:"rows"`
	Remainder
	// Families and Wasteful are the first few by their own measures, whatever Rows has.
	Families []*values.Family `json:"across_classes"`
	Wasteful []*values.Field  `json:"most_wasted"`
	Empties  []values.Empty   `json:"empty_collections"`
}

// Table implements Tabular.
func (r *Fields) Table() *render.Table { return fieldsTable(r.Rows) }

func fieldsTable(rows []*values.Field) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Title: "freed", Key: "freed_bytes"},
		{Title: "wasted", Key: "wasted_bytes"},
		countColumn,
		{Title: "null", Key: "null_count"},
		{Title: "empty", Key: "empty_count"},
		{Title: "distinct", Key: "distinct"},
		{Title: "field", Squeeze: render.CutMiddle},
		{Key: "unknown_count"},
		{Key: "class"},
		{Key: "field"},
		{Key: "library"},
	}}
	for _, row := range rows {
		empties := blankIfZero(row.Empties, words.Number)
		if row.EmptiesEstimated {
			empties.Text = "~" + empties.Text
		}
		t.Add(render.Bytes(row.FreedBytes), blankIfZero(row.WastedBytes, words.Bytes), render.Number(row.Count),
			blankIfZero(row.Nulls, words.Number), empties, distinctCell(row), render.Text(row.Title()+constantOf(row)),
			render.Number(row.Unknown), render.Text(row.Class), render.Text(row.Name), render.Text(row.Library))
	}
	return t
}

// blankIfZero lets the few figures of a column stand out. CSV still has the 0.
func blankIfZero(n int64, spell func(int64) string) render.Cell {
	if n == 0 {
		return render.Figure(0, "")
	}
	return render.Figure(n, spell(n))
}

func distinctCell(row *values.Field) render.Cell {
	switch row.Unknown {
	case 0:
		return render.Number(row.Distinct)
	case row.Count:
		return render.Figure(0, "?")
	}
	return render.Figure(row.Distinct, words.Number(row.Distinct)+"+?")
}

func constantOf(row *values.Field) string {
	if row.Constant == nil {
		return ""
	}
	const longest = 30
	return ", always " + shownCell(row.Value, words.Clip(*row.Constant, longest)).Text
}

// Draw implements Result.
func (r *Fields) Draw(p *render.Page) {
	switch {
	case r.Count == 0:
		p.Text(emptySet)
		return
	case len(r.Rows) == 0 && r.Omitted.Rows == 0:
		p.Text("No fields: the set has only strings, collections and the like (" + amount(r.Total) + ").")
	default:
		p.Table(r.Table())
	}
	if r.Omitted.Rows > 0 {
		p.Note("… and " + words.Count(r.Omitted.Rows, "more field") + " (-n -1 shows all)")
	}
	r.drawFamilies(p)
	if r.Omitted.Rows > 0 && slices.ContainsFunc(r.Wasteful, func(f *values.Field) bool { return !slices.Contains(r.Rows, f) }) {
		p.Line()
		p.Text("The most wasted on nulls, constants and empty collections (--sort wasted shows more):")
		p.Table(fieldsTable(r.Wasteful))
	}
	r.drawEmpties(p)
	if slices.ContainsFunc(slices.Concat(r.Rows, r.Wasteful), func(f *values.Field) bool { return f.Unknown > 0 }) {
		p.Note("A ? stands for values that the snapshot does not hold, such as unboxed numbers.")
	}
}

func (r *Fields) drawFamilies(p *render.Page) {
	if len(r.Families) == 0 {
		return
	}
	t := &render.Table{Columns: []render.Column{{Title: "freed"}, countColumn, {Title: "field", Squeeze: render.CutEnd}, {Title: "classes", Squeeze: render.CutEnd}}}
	for _, family := range r.Families {
		const mostNamed = 2
		classes := strings.Join(family.Classes[:mostNamed], ", ")
		if more := len(family.Classes) - mostNamed; more > 0 {
			classes += " and " + words.Number(int64(more)) + " more"
		}
		t.Add(render.Bytes(family.FreedBytes), render.Number(family.Count), render.Text(family.Name), render.Text(classes).Styled(render.Faint))
	}
	p.Line()
	p.Text("Cleared in all classes of a package that have it, as an inherited field is:")
	p.Table(t)
}

func (r *Fields) drawEmpties(p *render.Page) {
	const mostNamed = 3
	var parts []string
	for _, empty := range r.Empties[:min(mostNamed, len(r.Empties))] {
		count := words.Number(empty.Count)
		if empty.Estimated {
			count = "~" + count
		}
		parts = append(parts, count+" "+empty.Class+" ("+words.Bytes(empty.Bytes)+")")
	}
	if len(parts) > 0 {
		p.Line()
		p.Text("Empty collections: " + strings.Join(parts, ", ") + ".")
	}
}
