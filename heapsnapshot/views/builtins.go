package views

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// mostBuiltInBytes is what the engine's objects of one class may retain. More is likely
// to be data that they keep for the program, such as the writes that wait in a stream.
const mostBuiltInBytes = 1_000_000

// programIndex is the objects that stay out of the runtime's row if the root owns them.
var programIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	program, err := reach.Program(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	if g.Capabilities().BuiltIns == nil {
		return program, nil
	}
	builtIn, err := findBuiltIns(ctx, g, program)
	if err != nil {
		return hs.Set{}, err
	}
	return program.Minus(builtIn), nil
})

// findBuiltIns finds the topmost objects of the dominator tree that retain nothing of the program's data.
func findBuiltIns(ctx context.Context, g *hs.Graph, program hs.Set) (hs.Set, error) {
	data, err := programData(ctx, g, program)
	if err != nil {
		return hs.Set{}, err
	}
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	var byClass bulk.Grouping[hs.ClassID, route.Group]
	for pending := []hs.ObjectID{hs.Root}; len(pending) > 0 && ctx.Err() == nil; pending = pending[1:] {
		for o := range tree.Children(pending[0]) {
			if g.Runtime().IsPart(hs.Root, o) {
				pending = append(pending, o)
			} else if program.Has(o) && !retainsAny(tree, o, data) {
				group, _ := byClass.At(g.ClassID(o))
				group.Add(o, tree.Retained(o))
			}
		}
	}
	builtIn := g.NewSet()
	for _, group := range byClass.Groups {
		if group.Bytes < mostBuiltInBytes {
			for _, o := range group.Objects {
				builtIn.Add(o)
			}
		}
	}
	return builtIn, ctx.Err()
}

// programData is what the program's variables, objects and functions lead to, short of the built-ins.
func programData(ctx context.Context, g *hs.Graph, program hs.Set) (hs.Set, error) {
	builtIn, own := g.Capabilities().BuiltIns()
	start, err := g.SelectClasses(ctx, program, func(c *hs.Class) bool { return c.Origin == hs.OriginApp })
	if err != nil {
		return hs.Set{}, err
	}
	start.AddAll(own.Intersect(program))
	start.AddAll(reach.Roots(g, hs.LinkStatic, hs.LinkLocal).Minus(builtIn))
	return reach.Closure(ctx, g, start, func(_ hs.ObjectID, _ int, target hs.ObjectID) bool {
		return !builtIn.Has(target) && program.Has(target)
	})
}

func retainsAny(tree *dominator.Tree, o hs.ObjectID, set hs.Set) bool {
	for at, to := tree.Span(o); at < to; at++ {
		if below, _ := tree.At(at); set.Has(below) {
			return true
		}
	}
	return false
}
