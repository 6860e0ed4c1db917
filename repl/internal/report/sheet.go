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

func newSheet(view string, app bool, limit int, top *row) *sheet {
	s := &sheet{View: view, App: app, Command: view, Columns: []string{"retained", "own", "count"}, Top: top, limit: limit}
	if app {
		s.Command += " --app"
	}
	return s
}

func nodeRow(node *views.Node) *row {
	r := &row{
		Label: text(node.Label), Title: text(node.Title), Detail: text(node.Detail), Library: text(node.Library), Package: text(node.Package),
		Mark: node.Mark, ID: node.ID, Figures: []int64{node.Retained, node.Bytes, node.Count}, object: node.Object, weight: node.Retained,
	}
	if node.Omitted != nil {
		r.Pruned = node.Omitted.Rows
		r.PrunedBytes = node.Omitted.Retained
	}
	for _, child := range node.Children {
		r.Rows = append(r.Rows, nodeRow(child))
	}
	return r
}

// typesRow is a row with all of the types below it.
func typesRow(types []Type) *row {
	top := &row{}
	for _, t := range types {
		top.Rows = append(top.Rows, typeRow(t, t.Retained, t.Bytes, t.Count))
	}
	return top
}

func typeRow(t Type, figures ...int64) *row {
	return &row{
		Title: text(t.Class), Library: text(t.Library), Package: text(t.Package), ID: t.LargestID, Figures: figures,
		object: t.Largest, weight: max(t.Retained, t.Bytes),
	}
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
	offer(s.Top.Rows)
	for len(waiting) > 0 && len(s.ranked) < s.limit {
		r := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		s.ranked = append(s.ranked, r)
		kept[r] = true
		offer(r.Rows)
	}
	// Only what the rows of a dominator tree retain adds up.
	adds := s.View == "dominators"
	for _, r := range append([]*row{s.Top}, s.ranked...) {
		r.Rows = slices.DeleteFunc(r.Rows, func(below *row) bool {
			if !kept[below] {
				r.Pruned++
				if adds {
					r.PrunedBytes += below.Figures[0]
				}
			}
			return !kept[below]
		})
	}
}
