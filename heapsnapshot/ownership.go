package heapsnapshot

import (
	"cmp"
	"context"
)

// Ownership is for a runtime in which nearly every object leads to all others: to its prototype,
// to the window, to the variables of its script. The nearest root then tells nothing, and this
// says where a path should come from.
type Ownership interface {
	// StandingOf judges a reference. It takes constant time.
	StandingOf(holder ObjectID, slot int) Standing
	// AsStatic is a static in place of the link from holder to target, if that lasts as long as the
	// program does, so that the way to it says nothing.
	AsStatic(holder, target ObjectID, link Link) (static Link, found bool)
}

// Standing is how well a reference explains why its target is alive.
type Standing uint8

// The standings.
const (
	// Deliberate references are the usual ones: the holder keeps the target for a purpose.
	Deliberate Standing = iota
	// OfHost references lead to what the host keeps in any case, such as the window, or
	// make up its structures, such as the document's tree.
	OfHost
	// Incidental references come with the holder, as that to its prototype does.
	Incidental
)

// WithoutOwnership is the same heap AsCompiled, with paths from whichever root is nearest. The signatures
// of the first two releases are digests of those. It is never redacted, and is Unredacted itself if
// the runtime has no Ownership.
func (g *Graph) WithoutOwnership() *Graph {
	// Without a context that can end, the index cannot fail.
	plain, _ := withoutOwnershipIndex.Of(context.Background(), g.Unredacted())
	return plain
}

var withoutOwnershipIndex = NewIndex(func(_ context.Context, g *Graph) (*Graph, error) {
	if g.capabilities.Ownership == nil {
		return g, nil
	}
	plain := cmp.Or(g.compiled, g).twin()
	plain.memoryGuard = g.memoryGuard
	plain.capabilities.Ownership = nil
	return plain, nil
})
