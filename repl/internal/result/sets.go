package result

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Set is a named set.
type Set struct {
	Name string `json:"name"`
	hs.Total
}

// Draw implements Result.
func (r *Set) Draw(p *render.Page) {
	p.Line(render.Accent.Of(r.Name), render.Plain.Of(": "+amount(r.Total)))
}

// Sets is the result of info.
type Sets struct {
	Snapshot string `json:"snapshot"`
	Sets     []Set  `json:"sets"`
}

// Table implements Tabular.
func (r *Sets) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Title: "set", Key: "name", Squeeze: render.CutEnd}, {Title: "count", Key: "count"}, {Title: "bytes", Key: "bytes"}}}
	for _, set := range r.Sets {
		t.Add(render.Text(set.Name).Styled(render.Accent), render.Number(set.Count), render.Bytes(set.Bytes))
	}
	return t
}

// Draw implements Result.
func (r *Sets) Draw(p *render.Page) {
	if len(r.Sets) == 0 {
		p.Text(r.Snapshot + " has no named sets. Make one like this: strings = filter live String")
		return
	}
	p.Table(r.Table())
}

// Cleared is the result of clear.
type Cleared struct {
	Names []string `json:"names"`
}

// Draw implements Result.
func (r *Cleared) Draw(p *render.Page) {
	p.Text("Dropped " + words.Count(int64(len(r.Names)), "set") + ".")
}

// Matches is the result of describe-filter.
type Matches struct {
	Classes    []query.ClassMatch `json:"classes"`
	NoPatterns bool               `json:"-"`
}

// Table implements Tabular.
func (r *Matches) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Title: "match", Key: "match"},
		{Title: "class", Key: "class", Squeeze: render.CutEnd},
		{Title: "field", Key: "field", Squeeze: render.CutEnd},
		{Title: "library", Key: "library", Squeeze: render.CutStart},
	}}
	for _, class := range r.Classes {
		add := func(verdict render.Span, fields ...string) {
			for _, field := range fields {
				t.Add(render.Cell{Span: verdict}, render.Text(class.Class), render.Text(field), render.Text(class.Library).Styled(render.Faint))
			}
		}
		selected := render.Good.Of("selected")
		excluded := render.Bad.Of("excluded")
		if class.Selected {
			add(selected, "")
		} else if class.Excluded {
			add(excluded, "")
		}
		add(selected, class.Fields...)
		add(excluded, class.ExcludedFields...)
	}
	return t
}

// Draw implements Result.
func (r *Matches) Draw(p *render.Page) {
	if r.NoPatterns {
		p.Text("Without patterns, every class and field passes.")
		return
	}
	if len(r.Classes) == 0 {
		p.Text("The patterns match no class and no field.")
		return
	}
	p.Table(r.Table())
}
