package heaptest

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Shapes makes heaps of about n objects that are hard on graph algorithms. Each
// has one object of the class Target in its most awkward place.
var Shapes = map[string]func(n int) *Heap{
	"chain": shape(func(h *Heap, target hs.ObjectID, n int) {
		for range n {
			target = h.Object("Link", 16, F("next", target))
		}
		h.Static("chain", target)
	}),
	"doubly-linked": shape(func(h *Heap, target hs.ObjectID, n int) {
		next := h.Object("Link", 24, F("next", target), F("previous", h.Null))
		for range n {
			link := h.Object("Link", 24, F("next", next), F("previous", h.Null))
			h.Set(next, "previous", link)
			next = link
		}
		h.Static("chain", next)
	}),
	"nested-lists": shape(func(h *Heap, target hs.ObjectID, n int) {
		for range n / 3 {
			target = h.Object("Node", 16, F("children", h.List(target)))
		}
		h.Static("tree", target)
	}),
	"equal-buffers": shape(func(h *Heap, target hs.ObjectID, n int) {
		h.Static("list", h.List(append(repeat(n, func() hs.ObjectID { return h.Buffer(64, false) }), target)...))
	}),
	"many-referrers": shape(func(h *Heap, target hs.ObjectID, n int) {
		h.Static("list", h.List(repeat(n, func() hs.ObjectID { return h.Object("User", 16, F("target", target)) })...))
	}),
	// Each entry's value is the key of the one before it in the list.
	"ephemerons": shape(func(h *Heap, target hs.ObjectID, n int) {
		h.Static("table", h.List(repeat(n/2, func() hs.ObjectID {
			value := target
			target = h.Object("Key", 16)
			return h.Ephemeron(target, value)
		})...))
		h.Static("key", target)
	}),
	"ladder": shape(func(h *Heap, target hs.ObjectID, n int) {
		left, right := target, target
		for range n / 2 {
			left, right = h.Object("Rung", 24, F("a", left), F("b", right)), h.Object("Rung", 24, F("a", left), F("b", right))
		}
		h.Static("left", left)
		h.Static("right", right)
	}),
	// A long chain fans out at its end into objects that its start holds too. Plain
	// Semi-NCA climbs the whole chain for each of them.
	"broom": shape(func(h *Heap, target hs.ObjectID, n int) {
		bristles := append(repeat(n/2, func() hs.ObjectID { return h.Object("Bristle", 16) }), target)
		stick := h.Array(bristles...)
		for range n / 2 {
			stick = h.Object("Link", 16, F("next", stick))
		}
		h.Static("broom", h.Object("Broom", 24, F("stick", stick), F("all", h.Array(bristles...))))
	}),
}

func shape(build func(h *Heap, target hs.ObjectID, n int)) func(int) *Heap {
	return func(n int) *Heap {
		h := New("run")
		build(h, h.Object("Target", 16), n)
		return h
	}
}

func repeat(n int, next func() hs.ObjectID) []hs.ObjectID {
	objects := make([]hs.ObjectID, n)
	for i := range objects {
		objects[i] = next()
	}
	return objects
}
