// Package views lays a heap out as a browser's memory panel does: by type, down
// from the roots, along the dominator tree, and up through the referrers.
package views

import (
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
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
	// App hides the runtime's and the SDK's objects, and gives their bytes to the nearest object
	// of the program above them. What its variables point at is the program's, and so is its DOM.
	App bool
	// Mine goes with App, and hides the objects of frameworks and dependencies too.
	Mine bool
	// MinBytes leaves out the rows of a tree that retain less.
	MinBytes int64
	// MinGroupBytes does so only in the dominators.
	MinGroupBytes int64
	// MinShare does so below the top level of Dominators, as a part of all that the program retains.
	MinShare float64
	// Budget, unless 0, is about the most rows of Tree, Refs, References and Retaining
	// in all. The first two then spend them where most is retained.
	Budget int
	// Complete gives Tree rows for numbers, booleans and nulls, which cost none of the Budget,
	// and for the runtime's bookkeeping where nothing else leads to an object.
	Complete bool
	// Selected makes the Total of a row of Tree that of the set's objects at or below it,
	// and ranks the rows by that.
	Selected bool
	// KeepMembers lets the rows of Dominators answer Node.Members, Node.Has and Node.Dominates,
	// and lets an Outline go on below its Depth.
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
	// IsValue says that it is a number, a boolean or null, which only Options.Complete shows.
	IsValue bool `json:"-"`
	// IsWanted marks the rows on the way to an object of Outline.AddWays.
	IsWanted bool `json:"-"`
	// IsSelected says, with Options.Selected, that the object is of the set and does not only lead there.
	IsSelected bool `json:"-"`
	// IsLast says that the row follows its siblings in any order.
	IsLast bool `json:"-"`
	// Text is all that the snapshot has of a string, if Detail has less. Only Members and References set it.
	Text string `json:"-"`
	// Key names the row of an Outline, and Opens says that there may be rows below it.
	Key   string `json:"-"`
	Opens bool   `json:"-"`

	// isKey marks the row of a map's key in an Outline.
	isKey bool
	// group and tree are set in a row of Dominators. Only Options.KeepMembers leaves them there.
	group *group
	tree  *dominator.Tree
	// unowned is the objects of a row with MarkUnowned.
	unowned *hs.Set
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
	// MarkUnowned is the row of an Outline's dominators for the objects that no other row has.
	MarkUnowned = "unowned"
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
	first, second := order.keyOf(a), order.keyOf(b)
	return first.compare(&second)
}

// view is what all views work with.
type view struct {
	paths.Reader
	Options
	authors *author.Table
	tree    *dominator.Tree
	entries *reach.Entries
	cancel  *parallel.CancelCheck
	// adopted is the objects that Options.App does not hide, although it hides their classes. It may be nil.
	adopted *hs.Set
	// hiding is by class. It is nil if nothing is hidden.
	hiding []hiding
	// selection is nil unless the view shows only the paths to a set.
	selection *selection
	// preferred has the path of each live object. It is nil in a view that follows none.
	preferred *route.Forest
	// largeRowBytes remembers rowBytes by object. The copies on other cores share it.
	largeRowBytes *sync.Map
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
	v.largeRowBytes = &sync.Map{}
	if options.Mine {
		v.adopted = new(v.adoptedByOwnCode())
	} else if options.App {
		v.adopted = new(hs.Set)
		if *v.adopted, err = adoptedIndex.Of(ctx, r.Graph); err != nil {
			return nil, err
		}
	}
	if v.adopted != nil {
		v.hiding = v.hidingByClass()
	}
	return v, nil
}

func (v *view) findPaths(ctx context.Context) (err error) {
	if v.preferred == nil {
		v.preferred, err = route.Preferred(ctx, v.Graph)
	}
	return err
}

// ownBytes is the size of o and of the parts and hidden objects that it retains.
func (v *view) ownBytes(o hs.ObjectID) int64 {
	bytes := v.Graph.Bytes(o)
	if !v.App && !v.Mine && !v.Graph.MayHaveParts(o) {
		return bytes
	}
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

// rowBytes is ownBytes for a row. A large collection can have one below each of its holders.
func (v *view) rowBytes(o hs.ObjectID) int64 {
	const worthRemembering = 10_000
	if known, isKnown := v.largeRowBytes.Load(o); isKnown {
		return known.(int64)
	}
	bytes := v.ownBytes(o)
	if from, to := v.tree.Span(o); to-from >= worthRemembering && v.cancel.Err() == nil {
		v.largeRowBytes.Store(o, bytes)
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

// addText gives a node the text of its object, if that is a string which its Detail cuts short.
func (v *view) addText(node *Node) *Node {
	if value := v.Graph.Value(node.Object); value.Type == hs.ValueString && !v.Redact && words.Clip(value.Text, detailWidth) != value.Text {
		node.Text = value.Text
		if value.Truncated {
			node.Text += "…"
		}
	}
	return node
}

func (v *view) objectNode(o hs.ObjectID, label string) *Node {
	if o == hs.None {
		return &Node{Label: label, Title: v.Object(o).Title}
	}
	return v.describe(&Node{Label: label, Total: hs.Total{Count: 1, Bytes: v.rowBytes(o)}, Retained: v.tree.Retained(o)}, o)
}

// isValue reports whether o is a number, a boolean or null. None is a number that the file lacks.
func (v *view) isValue(o hs.ObjectID) bool {
	return o == hs.None || v.Graph.Class(o).Kind == hs.KindScalar
}

// throughHidden labels a step that goes on through hidden objects.
func throughHidden(label string) string { return label + " → …" }
