package dart

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// FindUpkeep is one of the Capabilities. No collection precedes a snapshot, so weak tables
// and finalizers still have the entries of objects that have died since the last one.
func (r *runtime) FindUpkeep(ctx context.Context, live hs.Set, found hs.Upkeep) error {
	g := r.g
	candidates, err := g.SelectByClassID(ctx, live, func(id hs.ClassID) bool {
		class, role := &g.Classes()[id], r.layouts[id].role
		isTimer := class.Origin == hs.OriginSDK && (class.Name == "_Timer" || class.Name == "_TimerHeap")
		return isTimer || role == roleExpando || role == roleWeakProperty || role == roleFinalizerEntry
	})
	if err != nil {
		return err
	}
	isGone := func(o hs.ObjectID) bool { return o != hs.None && (r.isNull(o) || !live.Has(o)) }
	finalizers := g.NewSet()
	var timers []hs.ObjectID
	for o := range candidates.All() {
		switch {
		case r.role(o) == roleExpando:
			r.addRoom(found, r.store(o))
		case r.role(o) == roleWeakProperty:
			if isGone(g.Target(o, keyOfProperty)) {
				found.Records.Add(o)
			}
		case r.role(o) == roleFinalizerEntry:
			if isGone(g.Target(o, valueOfEntry)) {
				found.Records.Add(o)
				finalizers.Add(g.Target(o, finalizerOfEntry))
			}
		case g.Class(o).Name == "_TimerHeap":
			r.addRoom(found, g.Follow(o, "_list"))
		default:
			timers = append(timers, o)
		}
	}
	for finalizer := range finalizers.All() {
		entries := g.Follow(finalizer, "all_entries_")
		r.addRoom(found, entries, r.store(entries), g.Target(entries, r.layout(entries).index))
	}
	r.findShortTimers(timers, found.ShortTimers)
	return ctx.Err()
}

func (r *runtime) addRoom(found hs.Upkeep, objects ...hs.ObjectID) {
	for _, o := range objects {
		if o != hs.None && !r.isNull(o) {
			found.Room.Add(o)
		}
	}
}

// findShortTimers adds those that are due soon. A snapshot has no clock, but it was taken
// after its newest timer was started. A profile build lacks these numbers, and so has none.
func (r *runtime) findShortTimers(timers []hs.ObjectID, short hs.Set) {
	var now int64
	dueAt := map[hs.ObjectID]int64{}
	for _, timer := range timers {
		due, knowsDue := r.intField(timer, "_wakeupTime")
		duration, knowsDuration := r.intField(timer, "_milliSeconds")
		if !knowsDue || !knowsDuration {
			continue
		}
		now = max(now, due-duration)
		if r.g.Value(r.g.Follow(timer, "_repeating")).Int == 0 && !r.isNull(r.g.Follow(timer, "_callback")) {
			dueAt[timer] = due
		}
	}
	for timer, due := range dueAt {
		if due-now < hs.Soon.Milliseconds() {
			short.Add(timer)
		}
	}
}
