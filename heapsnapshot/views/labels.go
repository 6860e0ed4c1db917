package views

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// label names the ways in which a group's objects are held, that of the largest first.
// It looks at every member, until it has seen more ways than it can show.
func (d *dominators) label(g *group) (label string, general []string) {
	first := d.heldBy(g.largest, g.flat)
	general = []string{d.spell(first, true)}
	for _, ways := range d.waysByChunk(g) {
		general = appendNew(general, ways...)
	}
	general = cutLabels(general)
	switch {
	case g.alsoHeld:
		return d.spell(first, false) + " and others", general
	case g.isSingle:
		return d.spell(first, false), general
	}
	return strings.Join(general, " | "), general
}

// JoinLabels is the Label of a row that stands for several rows of Dominators. The last one's ways come first.
func JoinLabels(nodes []*Node) string {
	var ways []string
	for _, node := range slices.Backward(nodes) {
		ways = appendNew(ways, node.Labels...)
	}
	return strings.Join(cutLabels(ways), " | ")
}

// A row lists labelsShown ways of being held, and then moreLabels for the others.
const (
	labelsShown = 3
	moreLabels  = "…"
)

// cutLabels shortens the distinct labels of a group to what one row has room for, with
// a mark for the rest. They may include such marks from lists that were cut before.
func cutLabels(labels []string) []string {
	named := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == moreLabels })
	if len(named) == len(labels) && len(named) <= labelsShown {
		return named
	}
	return append(named[:min(len(named), labelsShown)], moreLabels)
}

// waysByChunk lists the general labels of each chunk of a group's members. A row can have
// millions of members, so the chunks are shared out among the cores.
func (d *dominators) waysByChunk(g *group) [][]string {
	chunks := g.members.chunks
	ways := make([][]string, len(chunks))
	// The chunks are taken in order, so that those before a full one are never skipped.
	var next atomic.Int64
	var isFull atomic.Bool
	work := func(table *route.Titles) {
		for !isFull.Load() && d.ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= len(chunks) {
				return
			}
			ways[i] = d.waysOf(chunks[i], g.flat, table)
			if len(ways[i]) > labelsShown {
				isFull.Store(true)
			}
		}
	}
	var helpers sync.WaitGroup
	for range parallel.Workers(g.members.count) - 1 {
		helpers.Go(func() { work(route.NewTitles(d.Graph, d.Reader)) })
	}
	work(d.titles)
	helpers.Wait()
	return ways
}

// waysOf lists the general labels of some members, up to one more than a row can show.
func (d *dominators) waysOf(members []member, namesOwner bool, table *route.Titles) (ways []string) {
	var last wayKey
	// known is a field of the program's that is among the ways already.
	known := fieldPlace{slot: -1}
	// knownList is the storage of a list whose elements are among them too.
	knownList := hs.None
	for i, m := range members {
		const fetched = 64
		if i%fetched == 0 && m.owner == hs.None {
			d.prefetchWays(members[i:min(i+fetched, len(members))])
		}
		place := d.placeOf(m)
		if place.slot >= 0 && place == known || knownList != hs.None && d.isElementOf(knownList, m.object) {
			continue
		}
		way := d.heldBy(m, namesOwner)
		if way.link.Kind == hs.LinkField && !way.namesOwner {
			known = place
		}
		if way.link.Kind == hs.LinkElement && !way.throughHidden && !d.Graph.FieldsVary() && d.Graph.Class(way.owner).Kind == hs.KindList {
			knownList = d.tree.Dominator(m.object)
		}
		// Most members are held as the one before, and spelling that again would be slow.
		if key := keyOf(way, table); i == 0 || key != last {
			last = key
			ways = appendNew(ways, d.spell(way, true))
		}
		if len(ways) > labelsShown {
			break
		}
	}
	return ways
}

// isElementOf reports whether the storage of a list holds o as an element and as its dominator.
func (d *dominators) isElementOf(storage, o hs.ObjectID) bool {
	// The slots before this one may be a list's own, such as its type.
	const surelyElement = 8
	if d.tree.Dominator(o) != storage || d.hasRoot.Has(o) {
		return false
	}
	slot, found := d.slots.of(o)
	return found && slot >= surelyElement
}

// prefetchWays gets what heldBy looks up for the members at the top of a set. In a tangled heap each
// is a cache miss, and in short loops of their own those overlap.
func (d *dominators) prefetchWays(members []member) {
	var sum uint32
	for _, m := range members {
		sum += uint32(d.tree.Dominator(m.object))
	}
	for _, m := range members {
		sum += d.slots.peek(m.object)
	}
	bulk.Consume(sum)
}

// fieldPlace is a slot of one of the program's classes, or -1. It is much quicker to find than a way.
type fieldPlace struct {
	class hs.ClassID
	slot  int
}

func (d *dominators) placeOf(m member) fieldPlace {
	g := d.Graph
	if g.FieldsVary() || g.Class(m.owner).Origin != hs.OriginApp {
		return fieldPlace{slot: -1}
	}
	return fieldPlace{class: g.ClassID(m.owner), slot: slices.Index(g.Refs(m.owner), hs.StrongRef(m.object))}
}

func appendNew(labels []string, more ...string) []string {
	for _, label := range more {
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// way is how the visible object above a member holds it.
type way struct {
	owner hs.ObjectID
	link  hs.Link
	// indirect is the label if the owner has no such link.
	indirect string
	// throughHidden says that the link leads to a hidden object, which leads to the member.
	throughHidden bool
	// namesOwner asks for a label that has the owner in it.
	namesOwner bool
}

// wayKey is the same for two ways that have the same general label.
type wayKey struct {
	way
	ownerTitle route.TitleID
}

func keyOf(w way, table *route.Titles) wayKey {
	key := wayKey{way: w}
	if w.namesOwner {
		key.ownerTitle = table.Of(w.owner)
	}
	key.owner = hs.None
	key.link.Index = 0
	key.link.Key = hs.None
	return key
}

func (d *dominators) spell(w way, general bool) string {
	var label string
	switch {
	case w.indirect != "":
		return w.indirect
	case w.namesOwner:
		label = d.Label(w.owner, w.link, general)
	default:
		label = d.ShortLabel(w.link, general)
	}
	if w.throughHidden {
		return throughHidden(label)
	}
	return label
}

// farthestOwner bounds climbs that a long chain of hidden objects would make slow.
const farthestOwner = 1000

func (d *dominators) heldBy(m member, namesOwner bool) way {
	if m.owner == hs.None {
		m.owner = d.visibleOwner(m.object)
		namesOwner = true
	}
	first := m.object
	for range farthestOwner {
		above := d.tree.Dominator(first)
		if above == m.owner || above == hs.None || d.IsPart(m.owner, above) {
			break
		}
		first = above
	}
	held := way{owner: m.owner, throughHidden: first != m.object, namesOwner: namesOwner}
	if d.hasRoot.Has(first) {
		held.link = d.roots[first]
	} else if slot, found := d.slots.of(first); found {
		held.link = d.Link(m.owner, d.tree.Dominator(first), slot)
	} else {
		held = way{indirect: d.indirect(m)}
	}
	return held
}

// indirect labels an object that its owner has no reference to.
func (d *dominators) indirect(m member) string {
	switch {
	case d.hasEntry(m.owner, m.object):
		return entryLabel
	case m.owner == hs.Root:
		return "(from several roots)"
	}
	return "(by several paths)"
}

const entryLabel = "its entry in a weak table"

// hasEntry reports whether an ephemeron has the given key and value.
func (v *view) hasEntry(key, value hs.ObjectID) bool {
	return slices.ContainsFunc(v.entries.WithValue(value), func(e hs.Ephemeron) bool { return e.Key == key })
}

// visibleOwner is o's immediate dominator or, if that is a part, the whole.
func (d *dominators) visibleOwner(o hs.ObjectID) hs.ObjectID {
	const deepestPart = 4
	owner := d.tree.Dominator(o)
	whole := owner
	for range deepestPart {
		whole = d.tree.Dominator(whole)
		if d.IsPart(whole, owner) {
			return whole
		}
	}
	return owner
}
