package report

import (
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// View is a table or a tree, by the name of its command.
type View string

// The views.
const (
	Dominators View = "dominators"
	Tree       View = "tree"
	Types      View = "types"
)

// Scope is the objects that a comparison shows.
type Scope string

// The scopes. A sheet that is no comparison has none.
const (
	All   Scope = "all"
	Added Scope = "added"
	Kept  Scope = "kept"
)

// Subset says which objects of which snapshot a sheet is about.
type Subset struct {
	// Snapshot is the one that the ids of the rows belong to.
	Snapshot string `json:"snapshot"`
	// From is the earlier snapshot of a comparison.
	From  string `json:"from,omitempty"`
	Scope Scope  `json:"scope,omitempty"`
	// App says that the built-in objects are hidden.
	App bool `json:"app"`
}

// Sheet is one table or tree, as the page's script reads it. From a server it has
// only some of the rows below one row.
type Sheet struct {
	Subset
	View View `json:"view"`
	// Command gives the same in the shell.
	Command string `json:"command"`
	// Columns names the Figures of each row.
	Columns []Column `json:"columns"`
	// SortedBy is the column that the rows are sorted by at first.
	SortedBy Column `json:"sortedBy"`
	Top      *Row   `json:"top"`
	// Selected counts the objects of a filter or a scope. Only a server tells.
	Selected string `json:"selected,omitempty"`
	// Notes is what the reader should know before trusting the rows.
	Notes []text `json:"notes,omitempty"`

	limit int
	// ranked is the rows that prune kept, the most important first.
	ranked []*Row
}

// Column is a figure of a row. The script has its heading and its meaning.
type Column string

// The columns.
const (
	retainedColumn Column = "retained"
	// ownColumn includes an object's storage, and shallowColumn does not.
	ownColumn     Column = "own"
	shallowColumn Column = "shallow"
	// creditedColumn is the objects of a set, with the hidden ones of it that they hold.
	creditedColumn Column = "credited"
	countColumn    Column = "count"
	// These are the objects of a set that lie at or below a row.
	selectedBytesColumn Column = "selectedBytes"
	selectedCountColumn Column = "selectedCount"

	retainedDeltaColumn Column = "retainedDelta"
	bytesDeltaColumn    Column = "bytesDelta"
	countDeltaColumn    Column = "countDelta"
	addedColumn         Column = "added"
	removedColumn       Column = "removed"

	nameColumn Column = "name"
)

// Row has short keys, since there are thousands.
type Row struct {
	Label text `json:"l,omitempty"`
	Title text `json:"t,omitempty"`
	// Class is the runtime's name for it, if the Title does not start with that.
	Class   text    `json:"c,omitempty"`
	Detail  text    `json:"d,omitempty"`
	Library text    `json:"u,omitempty"`
	Package text    `json:"p,omitempty"`
	Mark    string  `json:"m,omitempty"`
	ID      uint32  `json:"i,omitempty"`
	Figures []int64 `json:"f,omitempty"`
	Rows    []*Row  `json:"r,omitempty"`
	// Pruned counts the rows below that were left out, and PrunedBytes sums their first figure.
	Pruned      int   `json:"x,omitempty"`
	PrunedBytes int64 `json:"b,omitempty"`
	// Many says that the row stands for several objects, of which ID retains most.
	Many bool `json:"n,omitempty"`
	// Last says that it follows its siblings in any order.
	Last bool `json:"z,omitempty"`
	// Selected says that its object is one of those to which the tree shows the paths.
	Selected bool `json:"e,omitempty"`
	// Text is a string that Detail cuts short.
	Text longText `json:"v,omitempty"`
	// Why counts from 1 among the explanations that a report has.
	Why int `json:"w,omitempty"`

	// Key asks a server for the rows below, if it Opens.
	Key   string `json:"k,omitempty"`
	Opens bool   `json:"o,omitempty"`
	// Snapshot is set if the ID does not belong to that of the sheet.
	Snapshot string `json:"s,omitempty"`

	// node is what the row was made of, if it is about the sheet's snapshot.
	node   *views.Node
	weight int64
	// isWanted keeps a row that is too light to stay.
	isWanted bool
}

// valueMark is the one mark that a row can have besides those of a views.Node.
const valueMark = "value"

// text is from a heap: it may be of any length, and hold any bytes.
type text string

const textWidth = 300

func (t text) String() string { return words.Printable(words.Clip(string(t), textWidth)) }

// MarshalText implements encoding.TextMarshaler.
func (t text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// longText is a text that has a place of its own on the page.
type longText string

func (t longText) String() string {
	const width = 10_000
	return words.Printable(words.Clip(string(t), width))
}

// MarshalText implements encoding.TextMarshaler.
func (t longText) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// NewSheet lays out the children of a node. expression is the set that it shows, or "" for all that is alive.
func NewSheet(subset Subset, view View, expression string, top *views.Node) *Sheet {
	s := &Sheet{Subset: subset, View: view, Command: string(view), Columns: []Column{retainedColumn, ownColumn, countColumn}}
	if subset.App {
		s.Command += " --app"
	}
	if expression != "" {
		s.Command += " " + expression
	}
	switch {
	case view == Types && !subset.App:
		s.Columns = []Column{retainedColumn, shallowColumn, countColumn}
	case view == Types && expression != "":
		s.Columns = []Column{retainedColumn, creditedColumn, countColumn}
	case view == Tree && expression != "":
		s.Columns = []Column{selectedBytesColumn, selectedCountColumn, retainedColumn}
	}
	s.SortedBy = s.Columns[0]
	s.Top = s.nodeRow(top)
	return s
}

// AddNotes adds sentences that may have text from a heap.
func (s *Sheet) AddNotes(notes ...string) { s.Notes = append(s.Notes, texts(notes)...) }

func (s *Sheet) nodeRow(node *views.Node) *Row {
	r := describe(node)
	switch {
	case node.Mark == views.MarkEach:
		r.Title = text(words.Count(node.Count, "object") + ", one by one")
	case node.Mark == views.MarkGap:
	case s.Columns[0] == selectedBytesColumn:
		r.Figures = []int64{node.Bytes, node.Count, node.Retained}
	default:
		r.Figures = []int64{node.Retained, node.Bytes, node.Count}
		r.Many = node.Count > 1 && node.ID != 0
	}
	if node.Title == views.Unowned {
		r.Detail = "the roots themselves, such as the global object"
		if s.App {
			r.Detail = "built-ins that several share, or only the runtime holds"
		}
	}
	if r.Figures != nil {
		r.weight = max(r.Figures[0], node.Bytes)
	}
	if node.Omitted != nil {
		r.Pruned = node.Omitted.Rows
		r.PrunedBytes = node.Omitted.Retained
	}
	for _, child := range node.Children {
		r.Rows = append(r.Rows, s.nodeRow(child))
	}
	return r
}

// describe makes a row without figures.
func describe(node *views.Node) *Row {
	r := &Row{Label: text(node.Label), Title: text(node.Title), Detail: text(node.Detail), Mark: node.Mark, Key: node.Key, Opens: node.Opens, node: node}
	r.isWanted = node.IsWanted || node.IsLast
	r.Last = node.IsLast
	r.Selected = node.IsSelected
	r.Text = longText(node.Text)
	if node.IsValue {
		// There are many of them, and the rest would say nothing.
		r.Mark = valueMark
		return r
	}
	r.ID = node.ID
	r.Library = text(node.Library)
	r.Package = text(node.Package)
	if !strings.HasPrefix(node.Title, node.Class) {
		r.Class = text(node.Class)
	}
	return r
}
