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
		// Few references lead into the set, so their holder is worked out only for those.
		o, first := hs.ObjectID(from), g.FirstRef(hs.ObjectID(from))
		for i, ref := range g.RefsOfRange(o, hs.ObjectID(to)) {
			if target := ref.Target(); set.Has(target) {
				for g.FirstRef(o+1) <= first+i {
					o++
				}
				if (live.Has(o) || !live.Has(target)) && (rule == nil || rule(o, first+i-g.FirstRef(o), target)) {
					found.Add(o)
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
	found, cancel := set.Clone(), parallel.NewCancelCheck(ctx)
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
		climb(o)
		if cancel.Requested() {
			break
		}
	}
	for i := 0; i < len(queue) && !cancel.Requested(); i++ {
		climb(queue[i])
	}
	return found, cancel.Err()
}
