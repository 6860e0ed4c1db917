package legacy

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Version1 digests the whole path of the Preferred forest, as the first release did.
type Version1 struct {
	routes *route.Routes
	// heads is by route, for the objects of program. Only the signatures of leaks went by it.
	program hs.Set
	heads   []route.ID
	digests map[route.ID]string
}

// NewVersion1 is for the signatures of suspects or, if ofLeaks, those of leaks. Close it when done.
func NewVersion1(ctx context.Context, g *hs.Graph, ofLeaks bool) (*Version1, error) {
	g = g.AsReleased()
	preferred, err := route.Preferred(ctx, g)
	if err != nil {
		return nil, err
	}
	v := &Version1{routes: route.New(preferred, paths.Reader{Graph: g}, false), digests: map[route.ID]string{}}
	if !ofLeaks {
		return v, nil
	}
	if v.program, err = reach.Program(ctx, g); err != nil {
		return nil, err
	}
	v.heads, err = growth.HeadRoutes(ctx, v.routes, v.program)
	return v, err
}

// Close frees its memory early.
func (v *Version1) Close() { v.routes.Close() }

// Digest is that of o's holder, or "" if no finding could have been about o.
func (v *Version1) Digest(o hs.ObjectID) string {
	id := v.routes.Of(o)
	if v.heads != nil {
		if int(id) >= len(v.heads) || v.heads[id] == 0 {
			return ""
		}
		id = v.heads[id]
	}
	if v.digests[id] == "" {
		v.digests[id] = v.routes.Signature(id)
	}
	return v.digests[id]
}

// HeldInVersion1 is the objects at the holder of a leak that had a digest.
func HeldInVersion1(ctx context.Context, g *hs.Graph, digest string) (hs.Set, error) {
	v, err := NewVersion1(ctx, g, true)
	if err != nil {
		return hs.Set{}, err
	}
	defer v.Close()
	held := g.NewSet()
	for o := range v.program.All() {
		if g.Bytes(o) > 0 && v.Digest(o) == digest {
			held.Add(o)
		}
	}
	return held, ctx.Err()
}
