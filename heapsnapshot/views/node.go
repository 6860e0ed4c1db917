// Package views lays a heap out as a browser's memory panel does: by type, down
// from the roots, along the dominator tree, and up through the referrers.
package views

import (
	"cmp"
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Order is the column that rows are sorted by.
type Order string

// The orders. All but ByName put the largest first.
const (
	ByRetained Order = "retained"
	ByBytes    Order = "bytes"
	ByCount    Order = "count"
	ByName     Order = "name"
)

// Options shapes a view. A negative limit is none.
type Options struct {
	// Rows is the most children that a node shows, and Depth the most levels.
	Rows, Depth int
	Order       Order
	// App hides the runtime's and the SDK's objects, and gives their bytes to the
	// nearest object of the program above them.
	App bool
	// Mine goes with App, and hides the objects of frameworks and dependencies too.
	Mine bool
	// Variables goes with App, and shows what the program's statics and locals point at, whatever its class.
	Variables bool
	// MinBytes leaves out the rows of a tree that retain less.
	MinBytes int64
	// MinShare does so below the top level of Dominators, as a part of all that the program retains.
	MinShare float64
	// Budget, unless 0, is about the most rows of Tree, Refs, References and Retaining
	// in all. Tree then spends them where most is retained.
	Budget int
	// Values makes Tree show numbers, booleans and nulls too. They cost none of the Budget.
	// With this or Selected, an omitted entry of a map counts as one row.
	Values bool
	// Selected makes the Total of a row of Tree that of the set's objects at or below it,
	// and ranks the rows by that.
	Selected bool
	// KeepMembers lets the rows of Dominators answer Node.Members, Node.Has and Node.Dominates.
	KeepMembers bool
}

// MaxDepth bounds the levels of a tree, whatever Options.Depth says.
const MaxDepth = 200

// Node is one row of a tree: an object, a group of objects, or a heading.
type Node struct {
	// Label says how the row above holds it or, among referrers, how it holds that row.
	Label string `json:"label"`
	// Labels has, in a dominator tree, the ways that Label lists, without indices and keys.
	Labels []string `json:"-"`
	Title  string   `json:"title"`
	// Detail is the length or value of a single object.
	Detail  string `json:"detail,omitempty"`
	Class   string `json:"class"`
	Library string `json:"library"`
	Package string `json:"package"`
	// ID is the object or, in a group, the one that retains most. A heading has 0.
	ID     uint32      `json:"id"`
	Object hs.ObjectID `json:"-"`
	// Bytes includes the hidden objects that it retains, such as a list's storage.
	hs.Total
	Retained int64 `json:"retained_bytes"`
	// Root tells the row of a static or a local from others of its class.
	Root string `json:"-"`
	// RootLink is what Root spells.
	RootLink hs.Link `json:"-"`
	// Mark is one of the Mark constants, or "".
	Mark     string   `json:"mark,omitempty"`
	Children []*Node  `json:"children,omitempty"`
	Omitted  *Omitted `json:"omitted,omitempty"`
	// IsValue says that it is a number, a boolean or null, which only Options.Values shows.
	IsValue bool `json:"-"`
	// IsWanted marks the rows on the way to an object of Outline.AddPaths.
	IsWanted bool `json:"-"`
	// Key names the row of an Outline, and Opens says that there may be rows below it.
	Key   string `json:"-"`
	Opens bool   `json:"-"`

	// isKey marks the row of a map's key in an Outline.
	isKey bool
	// group and tree are set by Options.KeepMembers.
	group *group
	tree  *dominator.Tree
}

// The marks of a Node.
const (
	// MarkNested is a group that includes the objects of its class below its own.
	MarkNested = "nested"
	// MarkSeen is an object that is expanded in an earlier row.
	MarkSeen = "seen"
	// MarkCycle is an object that is also a row above this one.
	MarkCycle = "cycle"
	MarkWeak  = "weak"
	MarkDead  = "dead"
	// MarkEach is the row of an Outline that opens to the objects of the group above it.
	MarkEach = "each"
	// MarkGap stands for the middle of a way that is too long to show.
	MarkGap = "gap"
)

// Omitted sums up the children of a node that are not shown.
type Omitted struct {
	// Rows counts objects if TooDeep, since they were never grouped.
	Rows     int   `json:"rows"`
	Retained int64 `json:"retained_bytes"`
	TooDeep  bool  `json:"too_deep"`
}

func (n *Node) omit(rows int, retained int64, tooDeep bool) {
	if rows > 0 {
		if n.Omitted == nil {
			n.Omitted = &Omitted{TooDeep: tooDeep}
		}
		n.Omitted.Rows += rows
		n.Omitted.Retained += retained
	}
}

// figures is what an Order compares.
type figures struct {
	hs.Total
	retained int64
	name     string
}

func (order Order) compare(a, b figures) int {
	var first int
	switch order {
	case ByBytes:
		first = cmp.Compare(b.Bytes, a.Bytes)
	case ByCount:
		first = cmp.Compare(b.Count, a.Count)
	case ByName:
		first = cmp.Compare(a.name, b.name)
	default:
	}
	return cmp.Or(first, cmp.Compare(b.retained, a.retained))
}

// view is what all views work with.
type view struct {
	paths.Reader
	Options
	authors *author.Table
	tree    *dominator.Tree
	entries *reach.Entries
	cancel  *parallel.CancelCheck
	// variables is nil unless Options.Variables asks for it.
	variables *hs.Set
	// selection is nil unless the view shows only the paths to a set.
	selection *selection
	// everywhere, if set, has the paths by which a tree reaches what only the runtime's bookkeeping holds.
	everywhere *route.Forest
}

func newView(ctx context.Context, r paths.Reader, options Options) (*view, error) {
	if options.Depth < 0 || options.Depth > MaxDepth {
		options.Depth = MaxDepth
	}
	tree, err := dominator.Of(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	entries, err := reach.EntriesOf(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	v := &view{Reader: r, Options: options, authors: author.Of(r.Graph, r.Packages), tree: tree, entries: entries, cancel: parallel.NewCancelCheck(ctx)}
	if options.App && options.Variables {
		v.variables = new(hs.Set)
		*v.variables, err = variablesIndex.Of(ctx, r.Graph)
	}
	return v, err
}

func (v *view) hides(o hs.ObjectID) bool { return v.hidesClass(v.Graph.ClassID(o)) && !v.isVariable(o) }

func (v *view) isVariable(o hs.ObjectID) bool { return v.variables != nil && v.variables.Has(o) }

func (v *view) hidesClass(class hs.ClassID) bool {
	if v.Mine {
		return v.authors.OfClass(class) != author.Own
	}
	return v.App && v.Graph.Classes()[class].Origin != hs.OriginApp
}

// ownBytes is the size of o and of the parts and hidden objects that it retains.
func (v *view) ownBytes(o hs.ObjectID) int64 {
	bytes := v.Graph.Bytes(o)
	walk := domwalk.Below(v.tree, o, struct{}{}, v.cancel)
	for walk.Next() {
		if below := walk.Object(); v.hides(below) || v.IsPart(o, below) {
			bytes += walk.Bytes()
		} else {
			walk.Skip()
		}
	}
	return bytes
}

const detailWidth = 40

// describe fills in what a node says about its object.
func (v *view) describe(node *Node, o hs.ObjectID) *Node {
	class := v.Graph.Class(o)
	node.Object = o
	node.ID = v.Graph.PublicID(o)
	node.Class = class.Name
	node.Library = class.Library
	node.Package = class.Package
	if node.Count > 1 {
		node.Title = v.BareTitle(o)
		return node
	}
	object := v.Object(o)
	node.Title = object.Title
	node.Detail = object.Detail(detailWidth)
	return node
}

func (v *view) objectNode(o hs.ObjectID, label string) *Node {
	if o == hs.None {
		return &Node{Label: label, Title: v.Object(o).Title}
	}
	return v.describe(&Node{Label: label, Total: hs.Total{Count: 1, Bytes: v.ownBytes(o)}, Retained: v.tree.Retained(o)}, o)
}

// isValue reports whether o is a number, a boolean or null. None is a number that the file lacks.
func (v *view) isValue(o hs.ObjectID) bool {
	return o == hs.None || v.Graph.Class(o).Kind == hs.KindScalar
}

// figuresOf works out only what the order needs, since it may be asked a million times.
func (v *view) figuresOf(o hs.ObjectID) figures {
	f := figures{retained: v.tree.Retained(o)}
	if v.Selected && (v.Order == ByBytes || v.Order == ByCount) {
		f.Total = v.selection.totalAt(o)
		return f
	}
	switch v.Order {
	case ByBytes:
		f.Bytes = v.ownBytes(o)
	case ByCount:
		from, to := v.tree.Span(o)
		f.Count = int64(to - from)
	case ByName:
		f.name = v.Title(o)
	default:
	}
	return f
}

// throughHidden labels a step that goes on through hidden objects.
func throughHidden(label string) string { return label + " → …" }
