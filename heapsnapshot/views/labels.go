package views

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/titles"
)

// label names the ways in which a group's objects are held, that of the largest first.
// It looks at every member, until it has seen more ways than it can show.
func (d *dominators) label(g *group) (label string, general []string) {
	first := d.heldBy(g.largest, g.flat)
	general = []string{d.spell(first, true)}
	last := d.keyOf(first)
	for m := range g.members.all {
		if len(general) > holder.LabelsShown || d.cancel.Requested() {
			break
		}
		way := d.heldBy(m, g.flat)
		// Most members are held as the one before, and spelling that again would be slow.
		if key := d.keyOf(way); key != last {
			last = key
			if text := d.spell(way, true); !slices.Contains(general, text) {
				general = append(general, text)
			}
		}
	}
	general = holder.CutLabels(general)
	switch {
	case g.alsoHeld:
		return d.spell(first, false) + " and others", general
	case g.isSingle:
		return d.spell(first, false), general
	}
	return strings.Join(general, " | "), general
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
	ownerTitle titles.ID
}

func (d *dominators) keyOf(w way) wayKey {
	key := wayKey{way: w}
	if w.namesOwner {
		key.ownerTitle = d.titles.Of(w.owner)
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
		above := d.tree.Owner(first)
		if above == m.owner || above == hs.None || d.IsPart(m.owner, above) {
			break
		}
		first = above
	}
	held := way{owner: m.owner, throughHidden: first != m.object, namesOwner: namesOwner}
	if link, isRoot := d.roots[first]; isRoot {
		held.link = link
	} else if slot, found := d.slots.of(first); found {
		held.link = d.Link(m.owner, d.tree.Owner(first), slot)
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
	owner := d.tree.Owner(o)
	whole := owner
	for range deepestPart {
		whole = d.tree.Owner(whole)
		if d.IsPart(whole, owner) {
			return whole
		}
	}
	return owner
}
