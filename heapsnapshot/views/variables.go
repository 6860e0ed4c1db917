package views

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// variablesIndex is the SDK's objects that the program's statics and locals point at.
var variablesIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	held := g.NewSet()
	for m := range g.Members(hs.Root) {
		// A frame of the SDK that the program has called works for it, as an encoder with its buffer does.
		isPrograms := m.Kind == hs.LinkStatic && m.App || m.Kind == hs.LinkLocal && (m.App || m.Scope != "")
		if !isPrograms || !m.Ref.IsStrong() || m.Ref.Target() == hs.None {
			continue
		}
		if class := g.Class(m.Ref.Target()); class.Origin == hs.OriginSDK && class.Kind != hs.KindScalar {
			held.Add(m.Ref.Target())
		}
	}
	program, err := programIndex.Of(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	return held.Intersect(program), nil
})
