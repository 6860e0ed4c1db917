package result

import (
	"cmp"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// keyColumns and keyCells name the rows of a census.
func keyColumns(by census.Grouping) []render.Column {
	if by == census.ByClass {
		return []render.Column{{Title: "class", Key: "class", Squeeze: render.CutEnd}, {Title: "library", Key: "library", Squeeze: render.CutStart}}
	}
	return []render.Column{{Title: string(by), Key: string(by), Squeeze: render.CutEnd}}
}

func keyCells(by census.Grouping, key census.Key) []render.Cell {
	if by == census.ByClass {
		return []render.Cell{render.Text(key.Class), render.Text(key.Library).Styled(render.Faint)}
	}
	return []render.Cell{render.Text(cmp.Or(key.Library, key.Package, key.Class))}
}

var (
	bytesColumn    = render.Column{Title: "bytes", Key: "bytes"}
	countColumn    = render.Column{Title: "count", Key: "count"}
	retainedColumn = render.Column{Title: "retained", Key: "retained_bytes"}
)

// footer has the omitted rows and the total. lead is the blank cells before the bytes.
func footer(lead []render.Cell, omitted Omitted, total hs.Total, noun string) (rows [][]render.Cell) {
	add := func(t hs.Total, name string, style render.Style) {
		cells := []render.Cell{render.Bytes(t.Bytes).Styled(style), render.Number(t.Count).Styled(style), render.Text(name).Styled(style)}
		rows = append(rows, append(lead[:len(lead):len(lead)], cells...))
	}
	if omitted.Rows > 0 {
		add(omitted.Total, "… "+words.Count(omitted.Rows, "more "+noun), render.Faint)
	}
	add(total, "total", render.Strong)
	return rows
}

// Stats is the result of stats.
type Stats struct {
	By census.Grouping `json:"by"`
	hs.Total
	Rows []StatsRow `json:"rows"`
	Remainder
}

// StatsRow has the key as text too, as the rows of any grouping do.
type StatsRow struct {
	census.Row
	Name string `json:"key"`
}

// StatsRows names the rows of a census.
func StatsRows(by census.Grouping, rows []census.Row) []StatsRow {
	named := []StatsRow{}
	for _, row := range rows {
		named = append(named, StatsRow{row, keyCells(by, row.Key)[0].Text})
	}
	return named
}

// Table implements Tabular.
func (r *Stats) Table() *render.Table {
	t := &render.Table{Columns: append([]render.Column{bytesColumn, countColumn}, keyColumns(r.By)...), Footer: footer(nil, r.Omitted, r.Total, string(r.By))}
	for _, row := range r.Rows {
		t.Add(append([]render.Cell{render.Bytes(row.Bytes), render.Number(row.Count)}, keyCells(r.By, row.Key)...)...)
	}
	return t
}

// Draw implements Result.
func (r *Stats) Draw(p *render.Page) { drawTable(p, r.Count, r) }

func drawTable(p *render.Page, count int64, r Tabular) {
	if count == 0 {
		p.Text(emptySet)
		return
	}
	p.Table(r.Table())
}

// Types is the result of types.
type Types struct {
	By census.Grouping `json:"by"`
	hs.Total
	Rows []TypesRow `json:"rows"`
	Remainder
}

// TypesRow is StatsRow for types.
type TypesRow struct {
	views.Type
	Name string `json:"key"`
}

// TypesRows is StatsRows for types.
func TypesRows(by census.Grouping, rows []views.Type) []TypesRow {
	named := []TypesRow{}
	for _, row := range rows {
		named = append(named, TypesRow{row, keyCells(by, row.Key)[0].Text})
	}
	return named
}

// Table implements Tabular.
func (r *Types) Table() *render.Table {
	t := &render.Table{
		Columns: append([]render.Column{retainedColumn, bytesColumn, countColumn}, keyColumns(r.By)...),
		Footer:  footer([]render.Cell{render.NoFigure()}, r.Omitted, r.Total, string(r.By)),
	}
	for _, row := range r.Rows {
		t.Add(append([]render.Cell{render.Bytes(row.Retained), render.Bytes(row.Bytes), render.Number(row.Count)}, keyCells(r.By, row.Key)...)...)
	}
	return t
}

// Draw implements Result.
func (r *Types) Draw(p *render.Page) { drawTable(p, r.Count, r) }

// Contents is the result of dstats.
type Contents struct {
	*census.Contents
	Remainder
	// Unmeasured counts the objects of the set that have no length.
	Unmeasured int64 `json:"without_length"`
}

const contentWidth = 60

// Table implements Tabular.
func (r *Contents) Table() *render.Table {
	t := &render.Table{Footer: footer(nil, r.Omitted, r.Total, "row"), Columns: []render.Column{
		bytesColumn, countColumn,
		{Title: "class", Key: "class", Squeeze: render.CutEnd},
		{Title: "length", Key: "length"},
		{Title: "wasted", Key: "wasted_bytes"},
		{Title: "text", Squeeze: render.CutEnd},
		{Key: "text"},
		{Key: "truncated"},
	}}
	for _, row := range r.Rows {
		length := render.Number(row.Length)
		wasted := render.Bytes(row.Wasted)
		text := ""
		if row.Estimated {
			length.Text = "~" + length.Text
		}
		if row.HasText {
			text = words.Clip(row.Text, contentWidth)
			if row.Truncated && text == row.Text {
				text += "…"
			}
			text = `"` + text + `"`
		}
		if row.Wasted == 0 {
			wasted.Text = ""
		} else if row.Truncated {
			wasted.Text = "≤" + wasted.Text
		}
		t.Add(render.Bytes(row.Bytes), render.Number(row.Count), render.Text(row.Class), length, wasted,
			render.Text(text), render.Text(row.Text), render.Text(strconv.FormatBool(row.Truncated)))
	}
	return t
}

// Draw implements Result.
func (r *Contents) Draw(p *render.Page) {
	if r.Count == 0 && r.Unmeasured > 0 {
		p.Text("No object of the set has a text or a length. Strings, collections and typed data do.")
		return
	}
	drawTable(p, r.Count, r)
	if r.Wasted > 0 {
		p.Text("Duplicate strings waste " + words.Bytes(r.Wasted) + ".")
	}
	if r.WastedIfEqual > 0 {
		p.Note(words.Bytes(r.WastedIfEqual) + " of that (≤) is in long strings of which only the length and a prefix are known: they may differ.")
	}
	if r.Unmeasured > 0 {
		p.Note("Left out: " + words.Count(r.Unmeasured, "object") + " without a length.")
	}
}
