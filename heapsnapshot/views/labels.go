package views

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

const labelsShown = 3

// label names the ways in which a group's objects are held.
func (d *dominators) label(g *group) string {
	general := len(g.samples) > 1
	var labels []string
	for _, m := range append([]member{g.largest}, g.samples...) {
		if label := d.labelOf(m, general, g.flat); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if g.alsoHeld {
		return labels[0] + " and others"
	}
	if len(labels) > labelsShown {
		labels = append(labels[:labelsShown], "…")
	}
	return strings.Join(labels, " | ")
}

// farthestOwner bounds climbs that a long chain of hidden objects would make slow.
const farthestOwner = 1000

func (d *dominators) labelOf(m member, general, full bool) string {
	if m.owner == hs.None {
		m.owner, full = d.visibleOwner(m.object), true
	}
	first := m.object
	for range farthestOwner {
		holder := d.tree.Owner(first)
		if holder == m.owner || holder == hs.None || d.IsPart(m.owner, holder) {
			break
		}
		first = holder
	}
	link, found := d.roots[first]
	if holder := d.tree.Owner(first); !found {
		slot := slices.Index(d.Graph.Refs(holder), hs.StrongRef(first))
		if found = slot >= 0; found {
			link = d.Link(m.owner, holder, slot)
		}
	}
	var label string
	switch {
	case !found:
		return d.indirect(m)
	case full:
		label = d.Label(m.owner, link, general)
	default:
		label = d.ShortLabel(link, general)
	}
	if first != m.object {
		return thread(label)
	}
	return label
}

// indirect labels an object that its owner has no strong reference to.
func (d *dominators) indirect(m member) string {
	if slices.ContainsFunc(d.entries.WithValue(m.object), func(e hs.Ephemeron) bool { return e.Key == m.owner }) {
		return "its entry in a weak table"
	}
	if m.owner == hs.Root {
		return "(from several roots)"
	}
	return "(by several paths)"
}

func (d *dominators) visibleOwner(o hs.ObjectID) hs.ObjectID {
	holder := d.tree.Owner(o)
	above := holder
	for range 4 {
		if above = d.tree.Owner(above); d.IsPart(above, holder) {
			return above
		}
	}
	return holder
}
