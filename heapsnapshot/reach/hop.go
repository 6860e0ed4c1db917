package reach

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Follow is what the objects of set refer to, weakly or not.
func Follow(ctx context.Context, g *hs.Graph, set hs.Set, rule Rule) (hs.Set, error) {
	found := g.NewSet()
	err := parallel.Each(ctx, g.Len()+1, func(from, to int) {
		for o := range set.Between(from, to) {
			for slot, ref := range g.Refs(o) {
				if rule == nil || rule(o, slot, ref.Target()) {
					found.Claim(ref.Target())
				}
			}
		}
	})
	found.Remove(hs.None)
	return found, err
}

// Users is what refers to the objects of set, weakly or not, except for the dead
// referrers of live objects. One pass over all references is several times
// quicker than building the reverse graph, so it does without.
func Users(ctx context.Context, g *hs.Graph, set hs.Set, rule Rule) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return live, err
	}
	found := g.NewSet()
	return found, parallel.Each(ctx, g.Len()+1, func(from, to int) {
		for o := hs.ObjectID(from); o < hs.ObjectID(to); o++ {
			for slot, ref := range g.Refs(o) {
				target := ref.Target()
				if set.Has(target) && (live.Has(o) || !live.Has(target)) && (rule == nil || rule(o, slot, target)) {
					found.Add(o)
					break
				}
			}
		}
	})
}

// UserClosure is set and all that keeps it alive or, for garbage, all the
// garbage that would if it were alive itself.
func UserClosure(ctx context.Context, g *hs.Graph, set hs.Set, rule Rule) (hs.Set, error) {
	index, err := ReferrersOf(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	found, pulse := set.Clone(), parallel.NewPulse(ctx)
	var queue []hs.ObjectID
	climb := func(target hs.ObjectID) {
		for in := range index.To(target) {
			if !found.Has(in.Holder) && index.Keeps(in) && (rule == nil || rule(in.Holder, in.Slot, target)) {
				found.Add(in.Holder)
				queue = append(queue, in.Holder)
			}
		}
	}
	for o := range set.All() {
		if climb(o); pulse.Stopped() {
			break
		}
	}
	for i := 0; i < len(queue) && !pulse.Stopped(); i++ {
		climb(queue[i])
	}
	return found, pulse.Err()
}

var sharedIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	live, err := Live(ctx, g)
	if err != nil {
		return live, err
	}
	workers := parallel.Workers(g.Len())
	once, twice := make([]hs.Set, workers), make([]hs.Set, workers)
	for w := range workers {
		once[w], twice[w] = g.NewSet(), g.NewSet()
	}
	err = parallel.Ranges(ctx, g.Len()+1, workers, func(w, from, to int) {
		once, twice := once[w], twice[w]
		for o := range live.Between(from, to) {
			for slot, ref := range g.Refs(o) {
				if target := ref.Target(); !keeps(g, live, o, slot, ref) {
					continue
				} else if once.Has(target) {
					twice.Add(target)
				} else {
					once.Add(target)
				}
			}
		}
	})
	for w := 1; w < workers; w++ {
		twice[0] = twice[0].Union(twice[w]).Union(once[0].Intersect(once[w]))
		once[0] = once[0].Union(once[w])
	}
	twice[0].Remove(hs.None)
	return twice[0], err
})

// Shared is the objects that more than one live reference keeps alive.
func Shared(ctx context.Context, g *hs.Graph) (hs.Set, error) { return sharedIndex.Of(ctx, g) }

// keeps reports whether a reference of a live holder keeps its target alive.
func keeps(g *hs.Graph, live hs.Set, holder hs.ObjectID, slot int, ref hs.Ref) bool {
	return ref.IsStrong() || keyLives(g, live, holder, slot)
}

func keyLives(g *hs.Graph, live hs.Set, holder hs.ObjectID, slot int) bool {
	return g.Refs(holder)[slot].IsConditional() && live.Has(g.EphemeronKey(holder, slot))
}
