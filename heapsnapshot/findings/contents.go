package findings

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// contents totals objects by their titles.
type contents struct {
	titles *route.Titles
	rows   route.Totals[route.TitleID]
	total  hs.Total
	// claimedBytes is what was left out, because another finding counts it.
	claimedBytes int64
}

func (h *Heap) newContents() *contents { return &contents{titles: route.NewTitles(h.Graph, h.Reader)} }

func (c *contents) add(title route.TitleID, total hs.Total) {
	c.rows.Add(title, total)
	c.total = c.total.Plus(total)
}

// contentsOf is what some objects retain and no finding has claimed. An object of the
// SDK counts for the nearest of the program's above it, which is what a reader knows.
func (h *Heap) contentsOf(objects []hs.ObjectID, withThemselves bool) *contents {
	// owner is the visible object above, and row where its bytes went.
	type above struct {
		owner hs.ObjectID
		row   route.TitleID
		isOwn bool
	}
	c := h.newContents()
	for o, share := range h.Tree.Shares(objects) {
		if share == 0 {
			continue
		}
		walk := domwalk.From(h.Tree, o, above{}, h.cancel)
		for walk.Next() {
			outer, object, bytes := walk.Above(), walk.Object(), walk.Bytes()
			if position, _ := walk.Span(); h.claimed.Has(position) {
				c.claimedBytes += bytes
				bytes = 0
			}
			if object == o && !withThemselves {
				walk.Enter(above{owner: o})
				continue
			}
			if bytes == 0 || outer.owner != hs.None && h.IsPart(outer.owner, object) {
				c.add(outer.row, hs.Total{Bytes: bytes})
				continue
			}
			inner := above{owner: object, row: outer.row, isOwn: outer.isOwn}
			if isOwn := h.Graph.Class(object).Origin == hs.OriginApp; isOwn || !outer.isOwn {
				inner.row = c.titles.Of(object)
				inner.isOwn = isOwn
				c.add(inner.row, hs.Total{Count: 1, Bytes: bytes})
			} else {
				c.add(inner.row, hs.Total{Bytes: bytes})
				c.total.Count++
			}
			walk.Enter(inner)
		}
	}
	return c
}

// counted is like "600 objects".
func (c *contents) counted() string {
	count := words.Count(c.total.Count, "object")
	if c.claimedBytes > c.total.Bytes/20 {
		return count + " that no other finding counts"
	}
	return count
}

// named is a row of contents.
type named struct {
	hs.Total
	title, library string
	isApps         bool
}

func (n named) String() string {
	return fmt.Sprintf("%s %s (%s)", words.Number(n.Count), n.title, words.Bytes(n.Bytes))
}

// largest lists the rows by size. Classes that have one title share a row.
func (c *contents) largest() []named {
	var byTitle bulk.Grouping[string, named]
	for id, total := range c.rows {
		if total.Count > 0 {
			title := c.titles.Text(route.TitleID(id))
			row, _ := byTitle.At(title)
			class := c.titles.Class(route.TitleID(id))
			*row = named{Total: row.Plus(total), title: title, library: class.Library, isApps: class.Origin == hs.OriginApp}
		}
	}
	var rows []named
	for _, row := range byTitle.Groups {
		rows = append(rows, *row)
	}
	slices.SortStableFunc(rows, func(a, b named) int { return a.Order(b.Total, false) })
	return rows
}

// mostly is like "mostly 600 Event (3.0 MiB), 600 String (1.0 MiB)".
func (c *contents) mostly() string {
	const mostNamed = 3
	rows := c.largest()
	var all, listed int64
	for _, row := range rows {
		all += row.Bytes
	}
	var parts []string
	for i, row := range top.Cut(rows, mostNamed) {
		if i == 0 || row.Bytes >= all/20 {
			parts = append(parts, row.String())
			listed += row.Bytes
		}
	}
	if listed < all/2 {
		return "among them " + strings.Join(parts, ", ")
	}
	return "mostly " + strings.Join(parts, ", ")
}

// typicalBelow is the largest of the kind of objects right below o that retains most, with their total.
func (h *Heap) typicalBelow(o hs.ObjectID) (typical hs.ObjectID, total hs.Total) {
	type kind struct {
		hs.Total
		largest hs.ObjectID
		most    int64
	}
	var kinds bulk.Grouping[route.TitleID, kind]
	if h.kinds == nil {
		h.kinds = route.NewTitles(h.Graph, h.Reader)
	}
	for child, below := range h.visibleChildren(o) {
		if position, _ := h.Tree.Span(child); below.Bytes == 0 || h.claimed.Has(position) {
			continue
		}
		k, _ := kinds.At(h.kinds.Of(child))
		k.Add(below.Bytes)
		if below.Bytes > k.most {
			k.largest = child
			k.most = below.Bytes
		}
	}
	for _, k := range kinds.Groups {
		if k.Bytes > total.Bytes {
			typical = k.largest
			total = k.Total
		}
	}
	return typical, total
}

// heaviestBelow follows the dominator tree down from o for as long as one child has
// much of the bytes, or is an entry of a collection.
func (h *Heap) heaviestBelow(o hs.ObjectID) hs.ObjectID {
	const deepest = 12
	for range deepest {
		heaviest, most := hs.None, h.Graph.Bytes(o)
		for child, below := range h.visibleChildren(o) {
			if below.Bytes > most {
				heaviest = child
				most = below.Bytes
			}
		}
		if heaviest == hs.None || most < h.Tree.Retained(o)/2 && !h.Graph.Class(o).Kind.IsCollection() {
			break
		}
		o = heaviest
	}
	return o
}

// describePile is for the things that a detector has counted.
func (h *Heap) describePile(d *draft, story *wording.Story, count int64, noun string) {
	trace := story.Trace
	d.Message = story.Pile(count, noun)
	d.Advice = story.Advice()
	h.blame(d, story)
	rows := h.contentsOf(d.Select.Objects, true).largest()
	if i := slices.IndexFunc(rows, func(row named) bool { return row.isApps }); i >= 0 && rows[i].Bytes >= d.Bytes/10 {
		d.Message += ", holding " + rows[i].String()
		// The one entry that was traced can be the one that holds nothing.
		if trace.Kept == hs.None && trace.Callback == nil && !d.isSetApart {
			d.Subject = rows[i].title
			d.Library = rows[i].library
		}
	}
	if trace.Callback != nil {
		d.holders[0].Callback = *trace.Callback
	}
}
