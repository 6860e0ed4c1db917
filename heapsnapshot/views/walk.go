package views

import (
	"context"
	"iter"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// neighbour is an object one visible step away, downward or upward.
type neighbour struct {
	object hs.ObjectID
	// owner is the end of the step that holds the link, and holder the part of it that has the reference.
	owner, holder hs.ObjectID
	link          lazyLink
	weak          bool
	// indirect says that hidden objects lie between.
	indirect bool
}

// lazyLink is where a link can be read. A level can have millions of neighbours, and only a page of them shows theirs.
type lazyLink struct {
	Kind   hs.LinkKind
	holder hs.ObjectID
	slot   uint32
	// whole is set for one that is not read from a slot.
	whole *hs.Link
}

func givenLink(link hs.Link) lazyLink { return lazyLink{Kind: link.Kind, whole: &link} }

func (v *view) linkOf(n neighbour) hs.Link {
	if n.link.whole != nil {
		return *n.link.whole
	}
	return v.Link(n.owner, n.link.holder, int(n.link.slot))
}

// walker makes the rows below an object, in either direction.
type walker struct {
	*view
	neighbours func(o hs.ObjectID) iter.Seq[neighbour]
	// rank, if set, orders neighbours before their figures do. The lowest comes first.
	rank func(n neighbour) int
	// met is the hidden objects that the current level has gone through, and those that it has found beyond.
	met hs.Set
	// queue is the storage of the former, which one level hands on to the next.
	queue []neighbour
	// crowded remembers isCrowded, since many rows lead to the same hidden objects.
	crowded map[hs.ObjectID]bool
}

func (v *view) newWalker(neighbours func(o hs.ObjectID) iter.Seq[neighbour]) *walker {
	w := &walker{view: v, neighbours: neighbours}
	if v.App {
		w.met = v.Graph.NewSet()
		w.crowded = map[hs.ObjectID]bool{}
	}
	return w
}

// freelyPassed is how many hidden objects a level goes through before it keeps to the preferred
// paths. Otherwise each of many rows could search all of a large structure that they share.
const freelyPassed = 200

// visible replaces each hidden neighbour of an object with the nearest visible ones beyond it, each once.
func (w *walker) visible(of hs.ObjectID, direct iter.Seq[neighbour]) iter.Seq[neighbour] {
	if !w.App {
		return direct
	}
	return func(yield func(neighbour) bool) {
		hidden := w.queue[:0]
		// For a level of millions, a new set is cheaper than a list of what to take out of this one.
		const mostListed = 1 << 16
		var met []hs.ObjectID
		defer func() {
			w.queue = hidden
			if len(met) == mostListed {
				w.met = w.Graph.NewSet()
			}
			for _, o := range met {
				w.met.Remove(o)
			}
		}()
		isNew := func(o hs.ObjectID) bool {
			if o == of || w.met.Has(o) {
				return false
			}
			w.met.Add(o)
			if len(met) < mostListed {
				met = append(met, o)
			}
			return true
		}
		offer := func(n neighbour, isHidden, isOnPath bool) bool {
			switch {
			case n.object == hs.None: // a number
			case n.object == hs.Root:
				return yield(n)
			case !isHidden:
				return n.indirect && !isNew(n.object) || yield(n)
			case n.weak:
			case w.selection == nil && w.Graph.Class(n.object).Origin == hs.OriginMetadata: // Only the paths to a set need it.
			case !isOnPath && n.indirect && len(hidden) >= freelyPassed || !isNew(n.object):
			case !isOnPath && w.isCrowded(n.object):
				return yield(n) // Its own holder has what lies beyond it, so here one row stands for that.
			default:
				hidden = append(hidden, n)
			}
			return !w.cancel.Requested()
		}
		for n := range direct {
			isHidden := w.hides(n.object)
			if !offer(n, isHidden, isHidden && w.isOnPath(of, n)) {
				return
			}
		}
		for i := 0; i < len(hidden); i++ {
			through := hidden[i]
			// The runtime's own objects, such as a browser's layout, lead from anything to everything.
			isPlumbing := w.Graph.Class(through.object).Origin == hs.OriginRuntime
			for beyond := range w.neighbours(through.object) {
				if w.entersSharedScope(through.object, beyond) {
					break
				}
				isHidden := w.hides(beyond.object)
				isOnPath := (isPlumbing || isHidden) && w.isOnPath(through.object, beyond)
				if isPlumbing && !isOnPath {
					continue
				}
				// The step that is worth naming is the one that a visible object holds.
				owner, link := through.owner, through.link
				if beyond.owner != through.object {
					owner, link = beyond.owner, beyond.link
				}
				if !offer(neighbour{object: beyond.object, owner: owner, holder: beyond.holder, link: link, weak: beyond.weak, indirect: true}, isHidden, isOnPath) {
					return
				}
			}
		}
	}
}

// isCrowded reports whether o has more neighbours than are passed freely.
func (w *walker) isCrowded(o hs.ObjectID) bool {
	if isCrowded, isKnown := w.crowded[o]; isKnown {
		return isCrowded
	}
	count := 0
	for range w.neighbours(o) {
		count++
		if count > freelyPassed {
			break
		}
	}
	w.crowded[o] = count > freelyPassed
	return w.crowded[o]
}

// isOnPath reports whether the step from an object to its neighbour is on the preferred path of the lower one.
func (w *walker) isOnPath(from hs.ObjectID, to neighbour) bool {
	if to.owner != from {
		return w.preferred.Parent(from) == to.holder
	}
	return w.preferred.Parent(to.object) == to.holder && w.leadsToPart(from, to.holder)
}

// entersSharedScope reports whether a step from a function reads a variable of a large scope, whose path leads through another
// function. Those come after the function's own variables, and a bundle has thousands of functions that share one such scope.
func (w *walker) entersSharedScope(from hs.ObjectID, to neighbour) bool {
	const largeScope = 64
	return to.owner == from && to.link.Kind == hs.LinkCaptured && len(w.Graph.Refs(to.holder)) > largeScope && !w.leadsToPart(from, to.holder)
}

// leadsToPart reports whether the preferred path of a part passes from. A part can have many owners, as a context has closures.
func (w *walker) leadsToPart(from, part hs.ObjectID) bool {
	const deepestPart = 16
	at := part
	for depth := 0; at != from && at != hs.None && depth < deepestPart; depth++ {
		at = w.preferred.Parent(at)
	}
	return at == from
}

// open has a page of the visible neighbours of o for its children.
func (w *walker) open(ctx context.Context, o hs.ObjectID, page Page) *Node {
	return w.level(ctx, w.visible(o, w.neighbours(o)), page)
}

// level has a page of some neighbours for its children.
func (w *walker) level(ctx context.Context, neighbours iter.Seq[neighbour], page Page) *Node {
	var tooSmall int
	var omitted entryCount
	competing := neighbours
	if page.foldsKeys || page.minBytes > 0 {
		competing = func(yield func(neighbour) bool) {
			for n := range neighbours {
				if page.foldsKeys && w.isSpelledKey(n) {
					continue
				}
				omitted.add(n, 1)
				if page.minBytes > 0 && w.tree.Retained(n.object) < page.minBytes {
					tooSmall++
				} else if !yield(n) {
					return
				}
			}
		}
	}
	node := pageOf(ctx, competing, page, w.stepKeys(ctx, page.Order), func(n neighbour) *Node {
		omitted.add(n, -1)
		return w.row(n)
	})
	node.omit(tooSmall, 0, false)
	if page.foldsKeys && omitted.values > 0 {
		node.Omitted.Rows -= omitted.keys
	}
	return node
}

func (w *walker) stepKeys(ctx context.Context, order Order) keysFunc[neighbour] {
	if w.countsSelection() && order == "" {
		order = ByBytes
	}
	keysOf := w.sortKeys(ctx, order)
	if w.countsSelection() && (order == ByBytes || order == ByCount) {
		keysOf = oneByOne(func(o hs.ObjectID) sortKey {
			return order.keyOf(figures{Total: w.selection.totalAt(o), retained: w.tree.Retained(o)})
		})
	}
	unranked := byObject(func(n *neighbour) hs.ObjectID { return n.object }, keysOf)
	if w.rank == nil {
		return unranked
	}
	return func(batch []neighbour, keys []sortKey) {
		unranked(batch, keys)
		for i, n := range batch {
			keys[i].rank = w.rank(n)
		}
	}
}

// entryCount counts the two halves of a map's entries, so that an entry can count once.
type entryCount struct{ keys, values int }

func (c *entryCount) add(n neighbour, by int) {
	switch {
	case n.indirect:
	case n.link.Kind == hs.LinkKey:
		c.keys += by
	case n.link.Kind == hs.LinkValue:
		c.values += by
	}
}

// isSpelledKey reports whether n is a small key that the label of its value has already.
func (w *walker) isSpelledKey(n neighbour) bool {
	const small = 256
	return n.link.Kind == hs.LinkKey && !n.indirect && !w.Redact && w.Graph.Class(n.object).Kind == hs.KindString && w.tree.Retained(n.object) <= small
}

// row is that of a step. One without an owner is the start of a walk, and has no label.
func (w *walker) row(n neighbour) *Node {
	var label string
	if n.owner != hs.None {
		label = w.ShortLabel(w.linkOf(n), false)
	}
	if n.indirect {
		label = throughHidden(label)
	}
	node := &Node{Label: label}
	if n.object != hs.Root || !n.link.Kind.IsRoot() {
		node = w.stepNode(n.object, label)
	}
	if node.Object != hs.None {
		node.Key = w.rowKey(holderKey, n.object)
		node.isKey = n.link.Kind == hs.LinkKey && !n.indirect
		for range w.neighbours(n.object) {
			node.Opens = true
			break
		}
		if from, _ := w.tree.Span(n.object); from == 0 {
			node.Mark = MarkDead
		}
	}
	if n.weak {
		node.Mark = MarkWeak
	}
	return node
}
