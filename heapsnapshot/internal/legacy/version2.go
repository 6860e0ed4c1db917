package legacy

import (
	"context"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Version2 digests the titles along the culprit's part of a path, as the second release did.
// It printed a long form, of the whole path, where two findings had the same short one.
type Version2 struct {
	// Tracer is of the graph AsReleased. In a heap of Dart's VM that is today's.
	*leaktrace.Tracer
	today *leaktrace.Tracer
	// holders is the Tracer's, and is set for the signatures of leaks.
	holders *growth.Holders
	// merged has the digests of the growths that were one finding. In a V8 heap, suspects had one
	// accumulation for all that lay in one place, and signed it by any of the callbacks there.
	merged    map[merger][]string
	callbacks []string
}

// NewVersion2 takes today's tracer and, for the signatures of leaks, its holders. Close it when done.
func NewVersion2(ctx context.Context, today *leaktrace.Tracer, holders *growth.Holders) (v *Version2, err error) {
	v = &Version2{Tracer: today, today: today, holders: holders, merged: map[merger][]string{}}
	r := today.Reader.Unredacted()
	if r.Graph == r.Graph.AsReleased() {
		return v, nil
	}
	r.Graph = r.Graph.AsReleased()
	if v.Tracer, err = leaktrace.New(ctx, r); err == nil && holders != nil {
		v.holders, err = growth.NewHolders(ctx, v.Tracer)
	}
	return v, err
}

// Close frees its memory early.
func (v *Version2) Close() {
	if v.Tracer != v.today {
		v.Tracer.Close()
	}
}

// Held is the objects at the holder of a leak that had a digest.
func (v *Version2) Held(digest string) []hs.ObjectID {
	return v.holders.Select(func(holder growth.Holder) bool {
		return slices.Contains(v.digests(holder.Route, holder.Callback.Title), digest)
	})
}

// Printed is the digests that the release gave a finding.
func (v *Version2) Printed(f Finding) (digests []string) {
	if f.Mistake != nil {
		for _, m := range append([]*leaktrace.Mistake{f.Mistake}, f.Mistake.Joined...) {
			digests = append(digests, v.mistakeDigests(m)...)
		}
	}
	for id, callback := range v.holdersOf(f) {
		digests = append(digests, v.digests(id, callback)...)
	}
	return digests
}

// Possible adds those that it would have given under other rules, to a lesser diagnosis, or along with other findings.
func (v *Version2) Possible(f Finding) []string {
	digests := v.Printed(f)
	if f.Mistake != nil {
		digests = append(digests, v.mistakeDigestsUnderAnyRules(f.Mistake)...)
	}
	for id, callback := range v.holdersOf(f) {
		digests = append(digests, v.digestsUnderAnyRules(id, callback)...)
	}
	if m, ok := v.mergerOf(f); ok {
		digests = append(digests, v.merged[m]...)
	}
	callbacks := slices.Concat([]string{""}, v.callbacksOf(f), v.callbacks)
	routes := map[route.ID]bool{}
	for _, o := range slices.Concat(f.Landmarks, v.formerLandmarks(f)) {
		routes[v.routeOf(o)] = true
	}
	for id := range routes {
		for _, callback := range callbacks {
			digests = append(digests, v.digestsUnderAnyRules(id, callback)...)
		}
	}
	return digests
}

// callbacksOf is the titles of the function behind a finding, as today's trace and the former one have it.
func (v *Version2) callbacksOf(f Finding) (titles []string) {
	for _, trace := range []*leaktrace.Trace{f.Trace, v.Trace(f.Trace.Object)} {
		if trace.Callback != nil {
			titles = append(titles, trace.Callback.Title)
		}
	}
	return titles
}

// formerLandmarks adds to a finding's own where the release took other paths than today's.
func (v *Version2) formerLandmarks(f Finding) []hs.ObjectID {
	if v.Tracer == v.today {
		return nil
	}
	landmarks := []hs.ObjectID{v.typical(f.Objects)}
	if len(f.Landmarks) == 0 {
		return landmarks
	}
	for _, s := range v.Trace(f.Trace.Object).FromCulprit() {
		landmarks = append(landmarks, s.Target)
	}
	// The release may have seen a part as an object of its own, and a WeakMap as the holder of a key's value.
	today := v.today.Rooted()
	for queue := []hs.ObjectID{f.Example, f.Trace.Object}; len(queue) > 0; queue = queue[1:] {
		for child := range today.Children(queue[0]) {
			isPart := v.today.Routes.Owner(child) != child
			if isPart {
				queue = append(queue, child)
			}
			if isPart || today.HopTo(child).IsFromKey() {
				landmarks = append(landmarks, child)
			}
		}
	}
	return landmarks
}

// typical is one of some objects whose route the most of them have.
func (v *Version2) typical(objects []hs.ObjectID) (typical hs.ObjectID) {
	counts, most := map[route.ID]int{}, 0
	for _, o := range objects {
		id := v.routeOf(o)
		counts[id]++
		if counts[id] > most {
			typical, most = o, counts[id]
		}
	}
	return typical
}

// merger is the same for the growths of which the release made one finding, under the signature of
// the heaviest. It knew fewer culprits, so that could be all listeners and timers of a page.
type merger struct {
	kind, maker string
	culprit     route.ID
}

// Merge takes note of one of today's findings, whose digests are then Possible for those that it was merged with.
func (v *Version2) Merge(f Finding) {
	if m, ok := v.mergerOf(f); ok {
		v.merged[m] = append(v.merged[m], v.Printed(f)...)
	} else if v.Tracer != v.today {
		v.callbacks = append(v.callbacks, v.callbacksOf(f)...)
	}
}

func (v *Version2) mergerOf(f Finding) (_ merger, isGrowth bool) {
	if v.holders == nil || f.Mistake != nil {
		return merger{}, false
	}
	trace := v.TraceWaste(f.Example)
	if f.Multiplies {
		trace = v.Trace(f.Example)
	}
	return merger{f.Kind, trace.CallbackDeclarer(), v.routeOf(trace.CulpritTarget())}, true
}

// holdersOf yields the route that each holder of a finding had, with the title of the function behind
// its objects if they were told apart by that.
func (v *Version2) holdersOf(f Finding) iter.Seq2[route.ID, string] {
	return func(yield func(route.ID, string) bool) {
		for i, holder := range f.Holders {
			o, callback := v.today.Routes.Route(holder.Route).Example, holder.Callback.Title
			if i == 0 {
				o = f.Example
			}
			if i == 0 && v.holders != nil {
				callback = v.holders.CallbackAt(o).Title
			}
			if !yield(v.routeOf(o), callback) {
				return
			}
		}
	}
}

// routeOf is that of o or, for leaks, the first of the list or tree that o is in.
func (v *Version2) routeOf(o hs.ObjectID) route.ID {
	if v.holders != nil {
		return v.holders.HeadRoute(v.Routes.Of(o))
	}
	return v.Routes.Of(o)
}
