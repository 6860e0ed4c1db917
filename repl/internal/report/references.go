package report

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// References has, by snapshot, the referrers of the objects of a Layout and of those on their paths.
type References map[string]map[hs.ObjectID]*views.Node

// object is an entry of the table behind the panel of references.
type object struct {
	Title    text  `json:"t"`
	Detail   text  `json:"d,omitempty"`
	Retained int64 `json:"s"`
	// Text is a string that Detail cuts short.
	Text text `json:"v,omitempty"`
	// Type is the ID of the row of its class among the types.
	Type uint32 `json:"y,omitempty"`
	// Groups has the ID of the deepest row of the dominators that holds it: with the
	// built-in objects, and without. It is 0 where there is none, or only that of the unowned objects.
	Groups []uint32 `json:"g,omitempty"`
	// Within has a bit for each of Groups that stands for the object itself, and not for what holds it.
	Within uint8 `json:"m,omitempty"`
	// From is left out if the report does not have the references to the object.
	From   []reference `json:"r,omitempty"`
	Pruned int         `json:"x,omitempty"`
}

// reference comes from the object with an ID, or else from a root.
type reference struct {
	Label text   `json:"l"`
	ID    uint32 `json:"i,omitempty"`
	Weak  bool   `json:"w,omitempty"`
}

// referenced has the objects of a snapshot's rows and those on their paths, by public id.
func (l *Layout) referenced(snapshot string, references map[hs.ObjectID]*views.Node) map[uint32]*object {
	objects := map[uint32]*object{}
	locate := l.locator(snapshot)
	enter := func(node *views.Node) *object {
		if objects[node.ID] == nil {
			objects[node.ID] = &object{Title: text(node.Title), Detail: text(node.Detail), Retained: node.Retained}
			locate(objects[node.ID], node)
		}
		return objects[node.ID]
	}
	for _, o := range l.Objects(snapshot) {
		for node := references[o]; node != nil && len(node.Children) > 0; node = references[node.Children[0].Object] {
			entry := enter(node)
			if entry.From != nil {
				break
			}
			entry.Text = text(node.Text)
			if node.Omitted != nil {
				entry.Pruned = node.Omitted.Rows
			}
			for _, referrer := range node.Children {
				entry.From = append(entry.From, reference{Label: text(referrer.Label), ID: referrer.ID, Weak: referrer.Mark == views.MarkWeak})
				if referrer.Object != hs.None {
					enter(referrer)
				}
			}
		}
	}
	// The references can run out before the rows do, and each row still has its places.
	for _, s := range l.sheets {
		for _, r := range s.ranked {
			if s.Snapshot == snapshot && r.ID != 0 && !r.Many {
				enter(r.node)
			}
		}
	}
	return objects
}

// locator returns a function that tells an object which rows of a snapshot's views stand for it.
func (l *Layout) locator(snapshot string) func(*object, *views.Node) {
	types := map[[2]string]uint32{}
	var dominators []*Row
	for _, s := range l.sheets {
		switch {
		case s.Snapshot != snapshot || s.Scope != "":
		case s.View == Dominators:
			dominators = append(dominators, s.Top)
		case s.View == Types && !s.App:
			for _, r := range s.Top.Rows {
				types[[2]string{r.node.Class, r.node.Library}] = r.ID
			}
		}
	}
	return func(entry *object, node *views.Node) {
		entry.Type = types[[2]string{node.Class, node.Library}]
		for i, top := range dominators {
			deepest := deepestOver(top, node.Object)
			entry.Groups = append(entry.Groups, deepest.ID)
			if deepest.node.Has(node.Object) || deepest == top && slices.ContainsFunc(top.Rows, func(r *Row) bool { return r.node.Has(node.Object) }) {
				entry.Within |= 1 << i
			}
		}
	}
}

// deepestOver is the last row on the way down the dominators to o.
func deepestOver(r *Row, o hs.ObjectID) *Row {
	for {
		i := slices.IndexFunc(r.Rows, func(below *Row) bool { return below.node != nil && below.node.Dominates(o) })
		if i < 0 {
			return r
		}
		r = r.Rows[i]
	}
}
