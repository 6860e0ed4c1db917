package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// References is one level of Refs for many live objects at once, the most important
// first. The first child of each is the next step towards a root, and has an entry
// too, for Options.Depth steps. The rows have no own Bytes.
func References(ctx context.Context, r paths.Reader, objects []hs.ObjectID, options Options) (map[hs.ObjectID]*Node, error) {
	c, err := newReferrerView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	defer c.routes.Close()
	var order []hs.ObjectID
	wanted := r.Graph.NewSet()
	for _, o := range objects {
		for step := 0; step <= c.Depth && o > hs.Root && !wanted.Has(o); step++ {
			wanted.Add(o)
			order = append(order, o)
			o = c.routes.Above(o)
		}
	}
	if c.referrers, err = scanReferrers(ctx, r.Graph, wanted); err != nil {
		return nil, err
	}
	found, rows := map[hs.ObjectID]*Node{}, 0
	for _, o := range order {
		if c.Budget > 0 && rows >= c.Budget || c.cancel.Requested() {
			break
		}
		found[o] = c.referred(o)
		rows += len(found[o].Children)
	}
	return found, c.cancel.Err()
}

func (c *referrerView) referred(o hs.ObjectID) *Node {
	node := c.addText(c.describe(&Node{Retained: c.tree.Retained(o)}, o))
	listed, unread := c.ranked(o)
	shown := top.Cut(listed, c.Rows)
	for _, n := range shown {
		node.Children = append(node.Children, c.referrerRow(n))
	}
	node.omit(len(listed)-len(shown)+unread, 0, false)
	return node
}

func (c *referrerView) referrerRow(n neighbour) *Node {
	node := &Node{Label: c.ShortLabel(c.linkOf(n), false)}
	if n.object != hs.Root || !n.link.Kind.IsRoot() {
		c.describe(node, n.object).Retained = c.tree.Retained(n.object)
	}
	if n.weak {
		node.Mark = MarkWeak
	}
	return node
}

// isStep reports whether a referrer is the given step of a path.
func (v *view) isStep(n, step neighbour) bool {
	return n.owner == step.owner && !n.weak && (v.linkOf(n) == v.linkOf(step) || step.link.Kind == hs.LinkEntry)
}

// mostRead bounds the references to one object that are ranked. A constant can have millions.
const mostRead = 200

// ranked lists what refers to o: the last step of its path, then the most telling.
func (c *referrerView) ranked(o hs.ObjectID) (listed []neighbour, unread int) {
	var path neighbour
	path.owner = c.routes.Above(o)
	if path.owner != hs.None {
		path.object = path.owner
		path.link = givenLink(c.routes.LinkTo(o))
	}
	seenPath := path.owner == hs.None
	read := 0
	for n := range c.above(o) {
		if !seenPath && c.isStep(n, path) {
			seenPath = true
			if window, found := asWindow(c.Reader, n.holder, o, c.linkOf(n)); found && n.owner == hs.Root {
				path.link = givenLink(window)
			}
		} else {
			listed = append(listed, n)
		}
		read++
		if read == mostRead {
			break
		}
	}
	if all := c.referrers.Count(o) + len(c.entries.WithValue(o)); all > mostRead {
		unread = all - read
		if !seenPath {
			unread--
		}
	}
	slices.SortStableFunc(listed, func(a, b neighbour) int {
		return cmp.Or(referrerRank(a)-referrerRank(b), cmp.Compare(c.tree.Retained(b.object), c.tree.Retained(a.object)))
	})
	if path.owner != hs.None {
		listed = slices.Insert(listed, 0, path)
	}
	return c.variedFirst(listed), unread
}

// variedFirst moves to the end each reference that is like an earlier one, so
// that the entries of one map do not hide the other holders.
func (c *referrerView) variedFirst(listed []neighbour) []neighbour {
	type likeness struct {
		class       hs.ClassID
		name, scope string
	}
	var first, repeats []neighbour
	seen := map[likeness]bool{}
	for _, n := range listed {
		link := c.linkOf(n)
		if like := (likeness{c.Graph.ClassID(n.object), link.Name, link.Scope}); seen[like] {
			repeats = append(repeats, n)
		} else {
			first = append(first, n)
			seen[like] = true
		}
	}
	return append(first, repeats...)
}
