package report

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// References has the referrers of the objects of a Layout, and of those on their paths.
type References map[hs.ObjectID]*views.Node

// object is an entry of the table behind the panel of references.
type object struct {
	Title    text  `json:"t"`
	Detail   text  `json:"d,omitempty"`
	Retained int64 `json:"s"`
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

// referenced has the objects of the rows and those on their paths, by public id.
func (l *Layout) referenced(references References) map[uint32]*object {
	objects := map[uint32]*object{}
	enter := func(node *views.Node) *object {
		if objects[node.ID] == nil {
			objects[node.ID] = &object{Title: text(node.Title), Detail: text(node.Detail), Retained: node.Retained}
		}
		return objects[node.ID]
	}
	for _, o := range l.Objects() {
		for node := references[o]; node != nil && len(node.Children) > 0; node = references[node.Children[0].Object] {
			entry := enter(node)
			if entry.From != nil {
				break
			}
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
	return objects
}
