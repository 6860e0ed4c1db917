// Package domwalk goes through a dominator tree in preorder, and keeps a stack of
// what the caller knows about the objects above the current one.
package domwalk

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Walk is a cursor over some positions of a tree. S is what the caller keeps for
// each object that it enters, such as the row that the object went into.
//
//	walk := domwalk.Below(tree, o, row, cancel)
//	for walk.Next() {
//		if isVisible(walk.Object()) {
//			walk.Enter(walk.Above().child(walk.Object()))
//		}
//	}
type Walk[S any] struct {
	tree   *dominator.Tree
	cancel *parallel.CancelCheck

	// The current object and all that it dominates have the positions [at, end).
	object  hs.ObjectID
	at, end int
	// The positions [next, stop) are still to be visited.
	next, stop int

	// top is the innermost entered object, and outer has those around it.
	top   level[S]
	outer []level[S]
}

type level[S any] struct {
	state S
	end   int
}

// From visits o and all that it dominates. Until an object is entered, Above is outermost.
func From[S any](tree *dominator.Tree, o hs.ObjectID, outermost S, cancel *parallel.CancelCheck) Walk[S] {
	from, to := tree.Span(o)
	return Between(tree, from, to, outermost, cancel)
}

// Between visits the positions [from, to). Only an object whose span ends within them may be entered.
func Between[S any](tree *dominator.Tree, from, to int, outermost S, cancel *parallel.CancelCheck) Walk[S] {
	return Walk[S]{tree: tree, cancel: cancel, next: from, stop: to, top: level[S]{outermost, to}}
}

// Restart is Between for a walk that is used again, which is quicker where most have one position.
func (w *Walk[S]) Restart(from, to int, outermost S) {
	w.next, w.stop = from, to
	w.top = level[S]{outermost, to}
	w.outer = w.outer[:0]
}

// Below is From without o itself.
func Below[S any](tree *dominator.Tree, o hs.ObjectID, outermost S, cancel *parallel.CancelCheck) Walk[S] {
	walk := From(tree, o, outermost, cancel)
	walk.next++
	return walk
}

// Next moves to the next object. It returns false at the end, and when the work is cancelled.
func (w *Walk[S]) Next() bool {
	if w.next >= w.stop || w.cancel.Requested() {
		return false
	}
	w.at = w.next
	w.next++
	// A walk that skips much meets few such positions, and so fetches little in vain.
	const fetched = 64
	if w.at%fetched == 0 {
		w.tree.Prefetch(w.at, min(w.at+fetched, w.stop))
	}
	w.object, w.end = w.tree.At(w.at)
	for w.top.end <= w.at {
		last := len(w.outer) - 1
		w.top = w.outer[last]
		w.outer = w.outer[:last]
	}
	return true
}

// Object is the current object.
func (w *Walk[S]) Object() hs.ObjectID { return w.object }

// Span is the positions [from, to) of the current object and all that it dominates.
func (w *Walk[S]) Span() (from, to int) { return w.at, w.end }

// Bytes is the size of the current object. The tree has the sizes in the order of
// the walk, so this is quicker than asking the graph.
func (w *Walk[S]) Bytes() int64 { return w.tree.Bytes(w.at, w.at+1) }

// Retained is the size of the current object and all that it dominates.
func (w *Walk[S]) Retained() int64 { return w.tree.Bytes(w.at, w.end) }

// IsLeaf reports whether the current object dominates nothing else.
func (w *Walk[S]) IsLeaf() bool { return w.end == w.at+1 }

// Above is the state of the nearest entered object above the current one.
func (w *Walk[S]) Above() S { return w.top.state }

// Enter makes state what Above returns for all that the current object dominates.
func (w *Walk[S]) Enter(state S) {
	if w.IsLeaf() {
		return
	}
	// A last child takes its parent's level, so that a long chain needs no stack.
	if w.end != w.top.end {
		w.outer = append(w.outer, w.top)
	}
	w.top = level[S]{state, w.end}
}

// Skip leaves out all that the current object dominates.
func (w *Walk[S]) Skip() { w.next = w.end }
