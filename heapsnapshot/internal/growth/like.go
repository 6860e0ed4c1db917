package growth

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Likes finds in one snapshot the objects that a series would count together. The zero value is ready.
type Likes struct {
	asked int
	// all is set once so many were asked for that sorting the whole heap is the quicker way.
	all *Holders
}

// mostSortedAlone is about how many classes take as long to sort as a whole heap does.
const mostSortedAlone = 32

// Of is the objects at the holder of a traced one.
func (l *Likes) Of(ctx context.Context, tracer *leaktrace.Tracer, trace *leaktrace.Trace) (_ []hs.ObjectID, err error) {
	example := tracer.Routes.Owner(trace.Object)
	l.asked++
	h := l.all
	switch {
	case l.asked <= mostSortedAlone:
		h, err = holdersOfClass(ctx, tracer, trace, example)
	case h == nil:
		h, err = NewHolders(ctx, tracer)
		l.all = h
	}
	if err != nil || h.headOf(example) == noNode {
		return nil, err
	}
	for _, group := range h.groupsAt(h.headOf(example)) {
		if slices.Contains(group.objects, example) {
			return group.objects, nil
		}
	}
	return nil, nil
}

// holdersOfClass sorts only the objects of an example's class, and lists only those of its head.
func holdersOfClass(ctx context.Context, tracer *leaktrace.Tracer, trace *leaktrace.Trace, example hs.ObjectID) (*Holders, error) {
	g := tracer.Reader.Graph
	program, err := reach.Program(ctx, g)
	if err != nil {
		return nil, err
	}
	class := g.Class(example)
	isString := class.Kind == hs.KindString
	among, err := g.SelectClasses(ctx, program, func(c *hs.Class) bool { return c.Name == class.Name || isString && c.Kind == hs.KindString })
	if err != nil {
		return nil, err
	}
	// Strings are everywhere. Where objects have owners, a route can start anew in the middle of a path.
	if isString && g.Capabilities().Ownership == nil {
		among = withSameStart(tracer.Routes, among, example)
	}
	// What lies behind the objects decides whether they go by their callbacks.
	for _, o := range []hs.ObjectID{trace.Closure, trace.Kept} {
		if o != hs.None {
			among.Add(o)
		}
	}
	return newHolders(ctx, tracer, among, example)
}
