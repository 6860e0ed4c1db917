package result

import (
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Apps is the result of apps.
type Apps struct {
	Apps []loader.App `json:"apps"`
}

// Table implements Tabular.
func (r *Apps) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Key: "name", Title: "name"}, {Key: "device", Title: "device"}, {Key: "port", Title: "port"}, {Key: "folder", Title: "folder"},
	}}
	for _, app := range r.Apps {
		t.Add(render.Text(app.Name), render.Text(app.Device), render.Text(app.Port), render.Text(app.Folder))
	}
	return t
}

// Draw implements Result.
func (r *Apps) Draw(p *render.Page) {
	if len(r.Apps) == 0 {
		p.Text("No running app was found. " + loader.HowToBeFound + ".")
		return
	}
	p.Table(r.Table())
	if len(r.Apps) > 1 {
		p.Note("hunt, capture and watch take a name or a port in place of a URL.")
	}
}
