package v8

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// boundedEntries are the performance entries of which a browser buffers only so many.
// Marks and measures are not among them: those stay until the program clears them.
var boundedEntries = []string{
	"InteractionContentfulPaint", "LargestContentfulPaint", "LayoutShift", "PerformanceElementTiming", "PerformanceEventTiming",
	"PerformanceLongAnimationFrameTiming", "PerformanceLongTaskTiming", "PerformancePaintTiming", "PerformanceResourceTiming",
	"PerformanceSoftNavigation", "SoftNavigationEntry", "VisibilityStateEntry",
}

// FindUpkeep is one of the Capabilities.
func (r *runtime) FindUpkeep(ctx context.Context, live hs.Set, found hs.Upkeep) error {
	g := r.g
	isFontKeeper := r.fontKeepers()
	for o := range live.All() {
		switch r.roles[o] {
		case roleWeakMap:
			// A collection clears the entries of dead keys, but does not shrink the table.
			found.Room.Add(r.internal(o, "table"))
		case roleNative:
			if g.Class(o).Name == "Performance" {
				r.findEntryBuffers(o, found.Records)
			}
		case roleGlobal:
			r.findRendererMemory(o, found.Renderer)
		default:
		}
		if isFontKeeper[g.ClassID(o)] {
			found.Fonts.Add(o)
		}
	}
	scopes := g.NewSet()
	for function := range r.engineFunctions.All() {
		scopes.Add(r.internal(function, "context"))
	}
	for scope := range scopes.All() {
		// Node's fetch adds to this one, up to 250.
		found.Records.Add(r.variable(scope, "resourceTimingBuffer"))
		r.addWithStores(found.Room, r.variable(scope, "timerListMap"))
		r.addWithStores(found.Room, r.follow(r.variable(scope, "timerListQueue"), edgeProperty, "#heap"))
		r.findNodesTimers(r.variable(scope, "timerListMap"), found.Room)
	}
	found.Room.Remove(hs.None)
	found.Records.Remove(hs.None)
	return ctx.Err()
}

// findNodesTimers adds the list that Node has for each duration, and the timers whose function is Node's own,
// such as the one that renews a Date header. They come and go, and all of a server can hang from one beside them.
func (r *runtime) findNodesTimers(listsByDuration hs.ObjectID, room hs.Set) {
	if listsByDuration == hs.None {
		return
	}
	for member := range r.g.Members(listsByDuration) {
		list := member.Ref.Target()
		if r.g.Class(list).Name != "TimersList" {
			continue
		}
		room.Add(list)
		// The list is a ring. One of Node's own that is alone in it is all that can pass for a leak.
		timer := r.follow(list, edgeProperty, "_idleNext")
		isAlone := timer == r.follow(list, edgeProperty, "_idlePrev")
		if isAlone && strings.HasPrefix(r.scriptName(r.follow(timer, edgeProperty, "_onTimeout")), "node:") {
			room.Add(timer)
		}
	}
}

// findEntryBuffers adds the vectors of a page's performance object that hold bounded entries.
func (r *runtime) findEntryBuffers(performance hs.ObjectID, buffers hs.Set) {
	isBounded := func(ref hs.Ref) bool { return slices.Contains(boundedEntries, r.g.Class(ref.Target()).Name) }
	for _, ref := range r.g.Refs(performance) {
		if store := ref.Target(); r.roles[store] == roleNativeStore && slices.ContainsFunc(r.g.Refs(store), isBounded) {
			buffers.Add(store)
		}
	}
}

// variable is the value of a scope's variable, or None.
func (r *runtime) variable(scope hs.ObjectID, name string) hs.ObjectID {
	value := r.follow(scope, edgeContext, name)
	if r.roles[value] == roleVariableCell {
		return r.follow(value, edgeContext, name)
	}
	return value
}

func (r *runtime) addWithStores(set hs.Set, o hs.ObjectID) {
	set.Add(o)
	set.Add(r.internal(o, "elements"))
	set.Add(r.internal(o, "properties"))
}
