package flutter

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// tree is the mounted Elements, read from their _parent fields. Those are the same
// for every kind of Element, unlike the fields that hold children.
type tree struct {
	*Heap
	lives    life.Sets
	authors  *author.Table
	children map[hs.ObjectID][]hs.ObjectID
	// topOf has the Element that shows each OverlayEntry.
	topOf                map[hs.ObjectID]hs.ObjectID
	navigators, overlays []hs.ObjectID
}

func (h *Heap) readTree(lives life.Sets, authors *author.Table) *tree {
	t := &tree{Heap: h, lives: lives, authors: authors, children: map[hs.ObjectID][]hs.ObjectID{}, topOf: map[hs.ObjectID]hs.ObjectID{}}
	for o := range lives.Needed.All() {
		switch {
		case h.is(o, element):
			parent := h.Get(o, "_parent")
			t.children[parent] = append(t.children[parent], o)
			if entry := h.Get(o, "_widget", "entry"); h.is(entry, overlayEntry) {
				t.topOf[entry] = o
			}
		case !h.is(o, state) || authors.OfObject(o) == author.Own:
		case h.Get(o, "_history") != hs.None && h.Get(o, "_overlayKey") != hs.None:
			t.navigators = append(t.navigators, o)
		case h.g.Class(o).Name == "OverlayState":
			t.overlays = append(t.overlays, o)
		}
	}
	return t
}

// shownBy lists the Elements that show an OverlayEntry, level by level.
func (t *tree) shownBy(entry hs.ObjectID) []hs.ObjectID {
	top := t.topOf[entry]
	if top == hs.None {
		return nil
	}
	elements := []hs.ObjectID{top}
	for i := 0; i < len(elements); i++ {
		for _, child := range t.children[elements[i]] {
			// Each Element has one parent, so only a cycle through the top could repeat one.
			if child != top {
				elements = append(elements, child)
			}
		}
	}
	return elements
}

// attachedTo lists what would be unmounted along with some Elements.
func (t *tree) attachedTo(elements []hs.ObjectID) []hs.ObjectID {
	var attached []hs.ObjectID
	add := func(o hs.ObjectID) {
		if o != hs.None {
			attached = append(attached, o)
		}
	}
	for _, o := range elements {
		add(o)
		add(t.Get(o, "_renderObject"))
		state := t.Get(o, "_state")
		add(state)
		// The focus tree holds a Focus widget's node until that is unmounted. Only the
		// framework's own nodes count: the program may well keep one of its own.
		for _, field := range []string{"_internalNode", "_focusNode", "focusScopeNode"} {
			if node := t.Get(state, field); t.authors.OfObject(state) == author.Framework && t.Get(node, "_attachment") != hs.None {
				add(node)
			}
		}
	}
	return attached
}

// page is the outermost widget of the program's among some Elements, or None. One
// that is only a frame around another of the program's widgets gives way to that.
func (t *tree) page(elements []hs.ObjectID) hs.ObjectID {
	page := hs.None
	for _, o := range elements {
		widget := t.Get(o, "_widget")
		if t.authors.OfObject(widget) != author.Own {
			continue
		}
		if page != hs.None && !slices.ContainsFunc(t.g.Refs(page), func(ref hs.Ref) bool { return ref.Target() == widget }) {
			break
		}
		page = widget
	}
	return page
}
