package report

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// sheet is one table or tree, as the page's script reads it.
type sheet struct {
	// View is the command that it shows or, in a comparison, what a row stands for.
	View  string `json:"view"`
	App   bool   `json:"app"`
	Scope string `json:"scope,omitempty"`
	// Command gives the same in the shell.
	Command string `json:"command"`
	// Columns names the Figures of each row.
	Columns []string `json:"columns"`
	Top     *row     `json:"top"`

	limit int
	// ranked is the rows that prune kept, the most important first.
	ranked []*row
}

// row has short keys, since there are thousands.
type row struct {
	Label   text    `json:"l,omitempty"`
	Title   text    `json:"t,omitempty"`
	Detail  text    `json:"d,omitempty"`
	Library text    `json:"u,omitempty"`
	Package text    `json:"p,omitempty"`
	Mark    string  `json:"m,omitempty"`
	ID      uint32  `json:"i,omitempty"`
	Figures []int64 `json:"f"`
	Rows    []*row  `json:"r,omitempty"`
	// Pruned counts the rows below that were left out, and PrunedBytes sums their first figure.
	Pruned      int   `json:"x,omitempty"`
	PrunedBytes int64 `json:"b,omitempty"`

	// object is in the current snapshot, or None.
	object hs.ObjectID
	weight int64
}

// text is from a heap: it may be of any length, and hold any bytes.
type text string

const textWidth = 300

func (t text) String() string { return words.Printable(words.Clip(string(t), textWidth)) }

// MarshalText implements encoding.TextMarshaler.
func (t text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func newSheet(view string, app bool, limit int) *sheet {
	s := &sheet{View: view, App: app, Command: view, Columns: []string{"retained", "own", "count"}, Top: &row{}, limit: limit}
	if app {
		s.Command += " --app"
	}
	return s
}

func (s *sheet) addTree(top *views.Node, err error) error {
	if err == nil {
		s.Top = nodeRow(top)
	}
	return err
}

func nodeRow(node *views.Node) *row {
	r := &row{
		Label: text(node.Label), Title: text(node.Title), Detail: text(node.Detail), Library: text(node.Library), Package: text(node.Package),
		Mark: node.Mark, ID: node.ID, Figures: []int64{node.Retained, node.Bytes, node.Count}, object: node.Object, weight: node.Retained,
	}
	if node.Omitted != nil {
		r.Pruned, r.PrunedBytes = node.Omitted.Rows, node.Omitted.Retained
	}
	for _, child := range node.Children {
		r.Rows = append(r.Rows, nodeRow(child))
	}
	return r
}

func (s *sheet) addTypes(g *hs.Graph, types []views.Type) {
	for _, t := range types {
		s.Top.Rows = append(s.Top.Rows, typeRow(g, t, t.Retained, t.Bytes, t.Count))
	}
}

func typeRow(g *hs.Graph, t views.Type, figures ...int64) *row {
	r := &row{Title: text(t.Class), Library: text(t.Library), Package: text(t.Package), Figures: figures, object: t.Largest, weight: max(t.Retained, t.Bytes)}
	if t.Largest != hs.None {
		r.ID = g.PublicID(t.Largest)
	}
	return r
}

// prune keeps the heaviest rows that hang together, and tells each what it lost.
func (s *sheet) prune() {
	s.ranked = nil
	kept := map[*row]bool{}
	var waiting []*row // the heaviest last
	offer := func(rows []*row) {
		for _, r := range rows {
			i, _ := slices.BinarySearchFunc(waiting, r, func(a, b *row) int { return cmp.Compare(a.weight, b.weight) })
			waiting = slices.Insert(waiting, i, r)
		}
	}
	for offer(s.Top.Rows); len(waiting) > 0 && len(s.ranked) < s.limit; {
		r := waiting[len(waiting)-1]
		waiting, s.ranked, kept[r] = waiting[:len(waiting)-1], append(s.ranked, r), true
		offer(r.Rows)
	}
	// Only what the rows of a dominator tree retain adds up.
	adds := s.View == "dominators"
	for _, r := range append([]*row{s.Top}, s.ranked...) {
		r.Rows = slices.DeleteFunc(r.Rows, func(below *row) bool {
			if !kept[below] {
				if r.Pruned++; adds {
					r.PrunedBytes += below.Figures[0]
				}
			}
			return !kept[below]
		})
	}
}
