package compare

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

func (d *differ) byDominators() (Level, error) {
	var tops [2][]*views.Node
	for i, r := range d.readers {
		set := r.Graph.NewSet(hs.Root)
		if d.Only != nil {
			set = d.all[i]
		}
		top, err := views.Dominators(d.ctx, r, set, views.Options{Rows: -1, Depth: d.depth(), KeepMembers: d.KeepObjects})
		if err != nil {
			return Level{}, err
		}
		tops[i] = top.Children
	}
	return d.joinNodes(tops), nil
}

// joinedNodes is the rows of two dominator trees that make one row of a difference.
type joinedNodes struct {
	// nodes has those of the later tree last.
	nodes []*views.Node
	// earlier counts those of the earlier tree.
	earlier   int
	bareTitle string
	totals    [2]hs.Total
	retained  [2]int64
	children  [2][]*views.Node
}

// joinNodes pairs the rows of two dominator trees by class and title, and by root at the top.
func (d *differ) joinNodes(nodes [2][]*views.Node) Level {
	type key struct{ class, library, title, root string }
	var table bulk.Grouping[key, joinedNodes]
	for i, r := range d.readers {
		for _, node := range nodes[i] {
			title := node.Title
			if node.Object != hs.None {
				title = r.BareTitle(node.Object)
			}
			joined, _ := table.At(key{node.Class, node.Library, title, d.rootOf(r, node)})
			joined.nodes = append(joined.nodes, node)
			if i == 0 {
				joined.earlier++
			}
			joined.bareTitle = title
			joined.totals[i] = joined.totals[i].Plus(node.Total)
			joined.retained[i] += node.Retained
			joined.children[i] = append(joined.children[i], node.Children...)
		}
	}
	rows := make([]*Row, len(table.Groups))
	for i, joined := range table.Groups {
		last := joined.nodes[len(joined.nodes)-1]
		rows[i] = &Row{
			Key:    census.Key{Class: last.Class, Library: last.Library, Package: last.Package},
			Path:   joined.label(),
			Title:  joined.title(),
			Change: newChange(joined.totals[0], joined.totals[1], joined.retained[1]-joined.retained[0]),
		}
		if len(joined.nodes) > joined.earlier {
			rows[i].Example = last
		}
		if d.KeepObjects {
			rows[i].objects = d.membersOf([2][]*views.Node{joined.nodes[:joined.earlier], joined.nodes[joined.earlier:]})
		}
		// A heading stands for no object, and what lies below it is not the program's.
		if last.Object != hs.None || d.KeepObjects {
			rows[i].Level = d.joinNodes(joined.children)
		}
	}
	return d.level(rows, d.Rows)
}

func (d *differ) membersOf(nodes [2][]*views.Node) func(context.Context, int) (hs.Set, error) {
	return func(_ context.Context, side int) (hs.Set, error) {
		members := d.readers[side].Graph.NewSet()
		for _, node := range nodes[side] {
			for o := range node.Members {
				members.Add(o)
			}
		}
		return members, nil
	}
}

// rootOf spells the root of a row so that it is the same on both sides, even if its
// isolate has got another number since.
func (d *differ) rootOf(r paths.Reader, node *views.Node) string {
	if node.Root == "" {
		return ""
	}
	link := node.RootLink
	link.Index = 0 // One side may know the name of a local, and the other not.
	link.Thread = route.ThreadIdentity(r.Graph, link.Thread, d.sameRun)
	return r.ShortLabel(link, true)
}

// title has type arguments only if all the nodes agree on them.
func (j *joinedNodes) title() string {
	title := j.nodes[0].Title
	if slices.ContainsFunc(j.nodes, func(n *views.Node) bool { return n.Title != title }) {
		return j.bareTitle
	}
	return title
}

// label lists the ways in which the objects of any of the nodes are held.
func (j *joinedNodes) label() string {
	label := j.nodes[0].Label
	if !slices.ContainsFunc(j.nodes, func(n *views.Node) bool { return n.Label != label }) {
		return label
	}
	// A root is one and the same on both sides, whatever else its label says.
	if last := j.nodes[len(j.nodes)-1]; last.Root != "" {
		return last.Label
	}
	return views.JoinLabels(j.nodes)
}
