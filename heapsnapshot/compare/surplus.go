package compare

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Surplus is the added objects that did not just take the place of removed ones: at each path,
// as many as it has gained. The readers are of one run, and the earlier comes first.
func Surplus(ctx context.Context, readers [2]paths.Reader, removed, added hs.Set) (hs.Set, error) {
	type spot struct {
		place route.PlaceID
		// class tells apart the parts of an object, which have its place.
		class string
	}
	places, cancel := route.NewPlaces(true), parallel.NewCancelCheck(ctx)
	vacant, surplus := map[spot]int{}, readers[1].Graph.NewSet()
	for side, objects := range []hs.Set{removed, added} {
		r := readers[side]
		preferred, err := route.Preferred(ctx, r.Graph)
		if err != nil {
			return hs.Set{}, err
		}
		routes := places.Add(route.NewExact(preferred, r))
		defer routes.Close()
		for o := range objects.All() {
			if cancel.Requested() {
				return hs.Set{}, cancel.Err()
			}
			place, _ := routes.PlaceOf(o)
			switch at := (spot{place, r.Graph.Class(o).Name}); {
			case side == 0:
				vacant[at]++
			case vacant[at] > 0:
				vacant[at]--
			default:
				surplus.Add(o)
			}
		}
	}
	return surplus, nil
}
