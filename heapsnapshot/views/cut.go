package views

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Dominators is the dominator tree with siblings of one class and title grouped. It starts
// at the outermost objects of set or, if that is the whole heap, at the roots. A node
// retains its own bytes, its children's and what it omits, exactly.
func Dominators(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	return cutOnce(ctx, r, set, options, func(*group) {})
}

// flatDepth is how deep FlatDominators looks, unless it is told.
const flatDepth = 64

// FlatDominators has the groups of Dominators, from all levels, as one list of children.
func FlatDominators(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	if options.Depth < 0 {
		options.Depth = flatDepth
	}
	flat, err := cutOnce(ctx, r, set, options, flatten)
	if err == nil && flat.Omitted != nil {
		flat.Omitted.Retained = 0 // the rows overlap, so they have no sum
	}
	return flat, err
}

func flatten(top *group) {
	for i := 0; i < len(top.children); i++ {
		g := top.children[i]
		if g.largest.object != hs.None {
			top.children = append(top.children, g.children...)
		}
		g.children = nil
		g.deeper = hs.Total{}
		g.flat = true
	}
}

// cutOnce cuts dominators that nobody will open further, once rearrange has had them. The bytes that
// no row has are the top's own.
func cutOnce(ctx context.Context, r paths.Reader, set hs.Set, options Options, rearrange func(top *group)) (*Node, error) {
	l, err := NewOutline(ctx, r, set, options)
	if err != nil {
		return nil, err
	}
	g, err := l.groupAt(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer l.dominators.slots.close()
	rearrange(g)
	top, err := l.Cut(ctx, DominatorsKey)
	if err != nil {
		return nil, err
	}
	top.Total = g.Total
	top.Children = slices.DeleteFunc(top.Children, func(row *Node) bool { return row.Mark == MarkUnowned })
	return top, nil
}

// Tree follows references down from the roots. Unless set is the whole heap, it shows
// only the paths to the objects of set.
func Tree(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	l, err := NewOutline(ctx, r, set, options)
	if err != nil {
		return nil, err
	}
	return l.Cut(ctx, TreeKey)
}

// Cut opens the view with the given key as far as the limits of the outline's options go.
// It has no rows for the single objects of a group or a type.
func (l *Outline) Cut(ctx context.Context, view string) (top *Node, err error) {
	l.view.cancel = parallel.NewCancelCheck(ctx)
	switch view {
	case DominatorsKey:
		top, err = l.cutDominators(ctx)
	case TreeKey:
		top, err = l.cutTree(ctx)
	default:
		top, err = l.open(ctx, view, Page{Rows: -1, Order: l.view.Order})
	}
	return top, cmp.Or(err, ctx.Err())
}

func (l *Outline) cutDominators(ctx context.Context) (*Node, error) {
	g, err := l.groupAt(ctx, nil)
	if err != nil {
		return nil, err
	}
	limits, runtime := l.view.Options, l.dominators.runtime
	program := g.retained
	if runtime != nil {
		program -= runtime.retained
	}
	// The recursion is no deeper than MaxDepth.
	var cut func(g *group, path []int) *Node
	cut = func(g *group, path []int) *Node {
		page := Page{Rows: limits.Rows, Order: limits.Order, minBytes: max(limits.MinBytes, limits.MinGroupBytes)}
		if g.depth > 0 {
			page.minBytes = max(page.minBytes, int64(limits.MinShare*float64(program)))
		}
		// The runtime's rows are of interest only to whoever asks for more.
		const fewRows = 10
		if g == runtime && (limits.Rows >= 0 && limits.Rows <= fewRows || limits.Depth == 1) {
			page.Rows = 0
		}
		level := l.groupsBelow(ctx, g, path, page)
		for _, row := range level.Children {
			if row.group != nil && ctx.Err() == nil {
				_, path := parseKey(row.Key)
				row.takeRows(cut(row.group, path))
			}
			if !limits.KeepMembers {
				row.group = nil
			}
		}
		return level
	}
	return cut(g, nil), nil
}

func (n *Node) takeRows(level *Node) {
	n.Children = level.Children
	n.Omitted = level.Omitted
}

func (l *Outline) cutTree(ctx context.Context) (*Node, error) {
	top, err := l.openHeading(ctx, nil, Page{})
	if err != nil {
		return nil, err
	}
	c := l.walker.newCutter(ctx, l.view.Options)
	c.above.priority = c.weight(top)
	if l.view.Raw {
		top.takeRows(l.walker.open(ctx, hs.Root, c.page(c.Depth)))
		c.descend(top, c.Depth)
		c.spendBudget()
		return top, nil
	}
	for _, heading := range top.Children {
		_, place := parseKey(heading.Key)
		depth := c.Depth
		if l.headings[place[0]].kind >= hs.LinkHandle && l.IsWhole() {
			depth = max(0, depth-2) // what lies below these is rarely the program's
		}
		roots, err := l.openHeading(ctx, place, c.page(depth))
		if err != nil {
			return nil, err
		}
		heading.takeRows(roots)
		c.descend(heading, depth)
		// What a static leads to is better shown there than below a local.
		c.above = &waitingRow{priority: c.above.priority / (decay * decay * decay)}
	}
	top.Children = slices.DeleteFunc(top.Children, func(heading *Node) bool { return len(heading.Children) == 0 && heading.Omitted == nil })
	c.spendBudget()
	return top, nil
}

// AddWays adds to a Cut of a view the rows that lead to some objects, and marks those and
// the ones that it had as IsWanted. It stops once it has added about budget rows.
func (l *Outline) AddWays(ctx context.Context, view string, top *Node, objects []hs.ObjectID, budget int) error {
	for _, o := range objects {
		if budget <= 0 || l.view.hides(o) {
			continue
		}
		way, err := l.Find(ctx, view, o)
		if err != nil {
			return err
		}
		above := top
		for _, row := range way {
			if row.Mark == MarkEach || row.Key[0] == objectKey || row.Key[0] == dominatorKey && above.Has(o) {
				break
			}
			i := slices.IndexFunc(above.Children, func(child *Node) bool { return child.Key == row.Key })
			if i < 0 {
				i = len(above.Children)
				l.addRow(ctx, above, row)
				budget--
			}
			above = above.Children[i]
			above.IsWanted = true
		}
	}
	return ctx.Err()
}

// addRow gives a row of a Cut one more child, so that it omits that much less.
func (l *Outline) addRow(ctx context.Context, above, row *Node) {
	countRows := func(n *Node) { n.takeRows(l.walker.open(ctx, n.Object, Page{foldsKeys: true})) }
	if row.group != nil {
		row.omit(len(row.group.children), row.Retained-row.Bytes, false)
	} else if row.Key[0] == holderKey {
		countRows(row)
	}
	if above.Mark == MarkSeen {
		above.Mark = ""
		countRows(above)
	}
	above.Children = append(above.Children, row)
	// An entry of a map is counted by its value.
	if above.Omitted == nil || row.Mark == MarkGap || row.isKey {
		return
	}
	above.Omitted.Rows--
	if row.group != nil {
		above.Omitted.Retained -= row.Retained
	}
	if above.Omitted.Rows == 0 {
		above.Omitted = nil
	}
}
