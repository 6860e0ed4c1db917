package result

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Duplicates is the result of duplicates.
type Duplicates struct {
	hs.Total
	values.Duplicates
	Remainder
}

// Table implements Tabular.
func (r *Duplicates) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Title: "wasted", Key: "wasted_bytes"},
		{Title: "sure", Key: "sure_bytes"},
		countColumn,
		{Title: "distinct", Key: "distinct"},
		{Title: "example", Key: "example"},
		{Title: "class", Key: "class", Squeeze: render.CutEnd},
		{Key: "library"},
		{Title: "may differ in", Key: "may_differ_in", Squeeze: render.CutEnd},
	}}
	for _, row := range r.Rows {
		t.Add(render.Bytes(row.WastedBytes), render.Bytes(row.SureBytes), render.Number(row.Count), render.Number(row.Distinct),
			render.ID(row.Example), render.Text(row.Class), render.Text(row.Library), render.Text(doubtsOf(row.Waste)).Styled(render.Notice))
	}
	return t
}

func doubtsOf(w values.Waste) string {
	var doubts []string
	if w.OnPrefix > 0 {
		doubts = append(doubts, "text past a prefix")
	}
	if w.OnMissing > 0 {
		doubts = append(doubts, "contents not in the file")
	}
	return strings.Join(doubts, ", ")
}

// Draw implements Result.
func (r *Duplicates) Draw(p *render.Page) {
	switch {
	case r.Count == 0:
		p.Text(emptySet)
		return
	case r.Copies == 0:
		p.Text("No two are equal among " + words.Count(r.Count, "object") + ".")
		return
	}
	p.Table(r.Table())
	if r.Omitted.Rows > 0 {
		p.Note("… and " + words.Count(r.Omitted.Rows, "more class") + " (-n -1 shows all)")
	}
	saving := words.Bytes(r.WastedBytes)
	if r.SureBytes < r.WastedBytes {
		saving = words.Bytes(r.SureBytes) + ", or " + saving + " if those that may differ are equal too"
	}
	p.Text("Sharing one object of each group would free " + saving + ".")
}
