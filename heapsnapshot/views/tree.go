package views

import (
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// rootKinds lists the kinds of root, with their headings.
var rootKinds = []struct {
	kind  hs.LinkKind
	title string
}{
	{hs.LinkStatic, "statics"},
	{hs.LinkLocal, "stack frames"},
	{hs.LinkHandle, "handles"},
	{hs.LinkTable, "the runtime's tables"},
	{hs.LinkDebugger, "the debugger"},
}

// Tree follows references down from the roots. Unless set holds Root, it shows
// only the paths to the objects of set.
func Tree(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Node, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	g := r.Graph
	follows := func(_, target hs.ObjectID) bool { return target != hs.None && g.Class(target).Kind != hs.KindScalar }
	if !set.Has(hs.Root) {
		if follows, err = towards(ctx, g, set); err != nil {
			return nil, err
		}
	}
	w := &walker{
		view: v, expanded: g.NewSet(), open: g.NewSet(),
		neighbours: func(o hs.ObjectID) iter.Seq[neighbour] { return v.below(o, follows, !set.Has(hs.Root)) },
		label:      func(n neighbour) string { return r.ShortLabel(n.link, false) },
		rank:       func(neighbour) int { return 0 },
	}
	top := &Node{Retained: v.tree.Retained(hs.Root)}
	if v.Budget > 0 {
		w.queue = v.newRowQueue(top)
	}
	if r.Raw {
		w.expand(top, w.neighbours(hs.Root), v.Depth)
		w.spendBudget()
		return top, v.cancel.Err()
	}
	// A frame often has one object in several slots.
	listed := map[neighbour]bool{}
	roots := slices.DeleteFunc(slices.Collect(w.neighbours(hs.Root)), func(n neighbour) bool {
		again := listed[n]
		listed[n] = true
		return again
	})
	program, err := programIndex.Of(ctx, g)
	if err != nil {
		return nil, err
	}
	_, hasBuiltIns := g.Runtime().(builtInSource)
	kindOf := func(n neighbour) hs.LinkKind {
		if hasBuiltIns && n.link.Kind == hs.LinkStatic && !program.Has(n.object) {
			return hs.LinkTable // a standard global, such as Math
		}
		return n.link.Kind
	}
	for _, heading := range rootKinds {
		held := slices.DeleteFunc(slices.Clone(roots), func(n neighbour) bool { return kindOf(n) != heading.kind })
		node, targets := &Node{Title: heading.title, Total: hs.Total{Count: int64(len(held))}}, g.NewSet()
		for _, n := range held {
			targets.Add(n.object)
		}
		for o := range v.tree.Outermost(g, targets) {
			node.Retained += v.tree.Retained(o)
		}
		depth := v.Depth
		if heading.kind >= hs.LinkHandle && set.Has(hs.Root) {
			depth -= 2 // what lies below these is rarely the program's
		}
		w.expand(node, slices.Values(held), max(0, depth))
		if len(node.Children) > 0 || node.Omitted != nil {
			top.Children = append(top.Children, node)
		}
		if w.queue != nil {
			// What a static leads to is better shown there than below a local.
			w.queue.above = &waitingRow{node: top, priority: w.queue.above.priority / (decay * decay * decay)}
		}
	}
	w.spendBudget()
	return top, v.cancel.Err()
}

// towards allows only the references on the preferred paths to a set.
func towards(ctx context.Context, g *hs.Graph, set hs.Set) (func(holder, target hs.ObjectID) bool, error) {
	forest, err := paths.Preferred(ctx, g)
	if err != nil {
		return nil, err
	}
	onPath := g.NewSet()
	for o := range set.All() {
		for ; o != hs.None && !onPath.Has(o); o = forest.Parent(o) {
			onPath.Add(o)
		}
	}
	return func(holder, target hs.ObjectID) bool { return onPath.Has(target) && forest.Parent(target) == holder }, nil
}

// below yields what o keeps alive directly. The runtime's bookkeeping counts only
// if all is set, which a filter needs in order to get everywhere.
func (v *view) below(o hs.ObjectID, follows func(holder, target hs.ObjectID) bool, all bool) iter.Seq[neighbour] {
	return func(yield func(neighbour) bool) {
		for m := range v.Members(o) {
			shown := m.Kind.IsVisible() || (all || v.Raw) && m.Kind != hs.LinkPart
			if target := m.Ref.Target(); shown && m.Ref.IsStrong() && follows(m.Holder, target) && !yield(neighbour{object: target, owner: o, link: m.Link}) {
				return
			}
		}
		for _, entry := range v.entries.WithKey(o) {
			link := hs.Link{Kind: hs.LinkEntry, Key: o, Scope: "weak table"}
			if follows(o, entry.Value) && !yield(neighbour{object: entry.Value, owner: o, link: link}) {
				return
			}
		}
	}
}
