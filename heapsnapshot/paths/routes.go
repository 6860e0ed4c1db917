package paths

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Prepare finds the most telling path of each object ahead of its first use, as while a
// user types.
func Prepare(ctx context.Context, g *hs.Graph) error {
	_, err := route.Preferred(ctx, g)
	return err
}

// PathTo is o's path in a forest. A general one leaves out indices and keys.
func (r Reader) PathTo(f *route.Forest, o hs.ObjectID, general bool) Path {
	return Spell(r, f.Chain(r, f.HopsTo(o), o), func(int) bool { return general })
}

// NewRoutes starts the routes over a forest, which are the same whether r redacts or not.
func (r Reader) NewRoutes(f *route.Forest) *route.Routes {
	routes := route.New(f, r, r.Raw)
	routes.KeyBy(r.Unredacted())
	return routes
}
