package result

import (
	"bytes"
	"encoding/json"
	"math"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Selection is the result of select.
type Selection struct {
	hs.Total
	Columns []string  `json:"columns"`
	Rows    [][]Entry `json:"rows"`
	Remainder
}

// Entry is one value of one object.
type Entry struct {
	Value values.Datum
	// Text is the value as values.Datum.Spell has it.
	Text string
}

// MarshalJSON writes null for what is missing or unknown, and of a long string its start.
func (e Entry) MarshalJSON() ([]byte, error) {
	switch kind := e.Value.Kind; {
	case kind <= values.Null:
		return []byte("null"), nil
	case kind == values.Bool, kind.IsNumber() && !math.IsNaN(e.Value.Float()) && !math.IsInf(e.Value.Float(), 0):
		return []byte(e.Text), nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(e.exported())
	return encoded.Bytes(), err
}

func (e Entry) exported() string {
	switch {
	case e.Value.Kind <= values.Null:
		return ""
	case e.Value.Kind == values.Prefix:
		return e.Value.Text
	}
	return e.Text
}

// Table implements Tabular.
func (r *Selection) Table() *render.Table {
	t := &render.Table{}
	for _, column := range r.Columns {
		t.Columns = append(t.Columns, render.Column{Key: column})
	}
	for _, row := range r.Rows {
		var cells []render.Cell
		for _, entry := range row {
			cell := render.Text(entry.exported())
			if entry.Value.Kind.IsNumber() {
				cell = exactCell(entry.Value, entry.Text)
			}
			cells = append(cells, cell)
		}
		t.Add(cells...)
	}
	return t
}

// Draw implements Result.
func (r *Selection) Draw(p *render.Page) {
	if r.Count == 0 {
		p.Text(emptySet)
		return
	}
	t := &render.Table{Rows: make([][]render.Cell, len(r.Rows))}
	for i, title := range r.Columns {
		column := render.Column{Title: title, Squeeze: render.CutEnd}
		hasNumbers := r.hasOnlyNumbers(i)
		if hasNumbers {
			column.Squeeze = render.Never
		}
		t.Columns = append(t.Columns, column)
		for j, row := range r.Rows {
			cell := row[i].cell(values.Attribute(title))
			if hasNumbers {
				cell = render.Figure(0, cell.Text).Styled(cell.Style)
			}
			t.Rows[j] = append(t.Rows[j], cell)
		}
	}
	p.Table(t)
	r.Omitted.note(p, "row")
}

// hasOnlyNumbers reports whether a column has numbers, and no other values but null.
func (r *Selection) hasOnlyNumbers(column int) bool {
	found := false
	for _, row := range r.Rows {
		kind := row[column].Value.Kind
		if kind > values.Null && !kind.IsNumber() {
			return false
		}
		found = found || kind.IsNumber()
	}
	return found
}

// cell spells an entry of the column with the given title. A field's number stands as
// a condition would have it.
func (e Entry) cell(title values.Attribute) render.Cell {
	switch {
	case e.Value.Kind == values.Missing:
		return render.Text("")
	case e.Value.Kind == values.Unknown, e.Value.Kind == values.NotNull:
		return render.Text("?").Styled(render.Faint)
	case e.Value.Kind == values.Estimate:
		return render.Text("~" + e.Text)
	case title == values.Bytes, title == values.Retained:
		return render.Text(words.Bytes(e.Value.Int))
	case title == values.ID:
		return render.Text("@" + e.Text).Styled(render.Faint)
	}
	return shownCell(e.Value, e.Text)
}
