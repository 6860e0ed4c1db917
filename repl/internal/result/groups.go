package result

import (
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Groups is the result of stats by a value other than a class, a library or a package.
type Groups struct {
	By string `json:"by"`
	hs.Total
	Rows []values.Row `json:"rows"`
	Remainder
}

// groupColumns has the key twice: as it is shown, and as it is exported.
func groupColumns(by string) []render.Column {
	return []render.Column{bytesColumn, countColumn, {Title: by, Squeeze: render.CutEnd}, {Key: "key"}}
}

func groupCells(row values.Row) []render.Cell {
	key := render.Text(row.Key)
	if row.Value.Kind.IsNumber() && row.Key == row.Value.Spell(nil) {
		key = exactCell(row.Value, row.Key)
	}
	return []render.Cell{render.Bytes(row.Bytes), render.Number(row.Count), shownCell(row.Value, row.Key), key}
}

// shownCell is a value for a reader: a string is in quotes, so that it differs from null or a number.
func shownCell(value values.Datum, text string) render.Cell {
	switch value.Kind {
	case values.String, values.Prefix:
		const longest = 200
		return render.Text(`"` + words.Clip(text, longest) + `"`)
	case values.Missing, values.Unknown, values.NotNull, values.Null:
		return render.Text(text).Styled(render.Faint)
	default:
		return render.Text(text)
	}
}

// exactCell is a number that CSV has without loss.
func exactCell(number values.Datum, text string) render.Cell {
	if number.Kind == values.Float {
		return render.Decimal(strconv.FormatFloat(number.Float(), 'g', -1, 64))
	}
	return render.Figure(number.Int, text)
}

// Table implements Tabular.
func (r *Groups) Table() *render.Table {
	t := &render.Table{Columns: groupColumns(r.By), Footer: footer(nil, r.Omitted, r.Total, "value")}
	for _, row := range r.Rows {
		t.Add(groupCells(row)...)
	}
	return t
}

// Draw implements Result.
func (r *Groups) Draw(p *render.Page) { drawTable(p, r.Count, r) }

// RetainingGroups is Groups for types.
type RetainingGroups struct {
	By string `json:"by"`
	hs.Total
	Rows []views.Group `json:"rows"`
	Remainder
}

// Table implements Tabular.
func (r *RetainingGroups) Table() *render.Table {
	t := &render.Table{
		Columns: append([]render.Column{retainedColumn}, groupColumns(r.By)...),
		Footer:  footer([]render.Cell{render.NoFigure()}, r.Omitted, r.Total, "value"),
	}
	for _, row := range r.Rows {
		t.Add(append([]render.Cell{render.Bytes(row.Retained)}, groupCells(row.Row)...)...)
	}
	return t
}

// Draw implements Result.
func (r *RetainingGroups) Draw(p *render.Page) { drawTable(p, r.Count, r) }
