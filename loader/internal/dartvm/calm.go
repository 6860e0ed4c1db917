package dartvm

// This file waits at the end of a round for what would let go by itself. A page is
// disposed only when it has slid away, and a delayed call holds its closure until it is due.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

var (
	bindingField = static{"package:flutter/src/widgets/binding.dart", "WidgetsBinding", "_instance"}
	timersField  = static{"dart:isolate", "_Timer", "_heap"}
)

const (
	calmPoll = 40 * time.Millisecond
	// idlePolls in a row mean that no frame is coming. One can fall between two frames of a transition.
	idlePolls = 4
	// mostTimers bounds the questions to a server that has one for each client.
	mostTimers = 200
)

// BeginRound implements target.Target. The VM counts what runs by itself. What EndRound has to look
// up is looked up now, when nobody is waiting for it, unless the program has not loaded its classes yet.
func (vm *VM) BeginRound(ctx context.Context) error {
	if vm.calmFields != nil || !vm.isFollowed.Load() || vm.options.Started {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, target.TransitionWait)
	defer cancel()
	zone, err := vm.describer.Load().zones.open(asking, vm.main, "AlwaysAllocate")
	defer zone.release(ctx)
	if err == nil {
		vm.calmFields, _ = findCalmFields(asking, zone) // EndRound tries again.
	}
	return ctx.Err()
}

// EndRound implements target.Target. If the VM is in trouble, the snapshot reports it.
func (vm *VM) EndRound(ctx context.Context, isPosted bool) (calm target.Calm, _ error) {
	asking, cancel := context.WithTimeout(ctx, target.TransitionWait+target.ShortTimer+time.Second)
	defer cancel()
	zone, err := vm.describer.Load().zones.open(asking, vm.main, "AlwaysAllocate")
	defer zone.release(ctx)
	if err == nil && vm.calmFields == nil {
		vm.calmFields, err = findCalmFields(asking, zone)
	}
	began := time.Now()
	if err == nil && vm.calmFields.binding != "" {
		calm.IsAnimating, err = awaitFrames(asking, zone, vm.calmFields.binding)
	}
	switch {
	case err != nil:
		vm.calmFields = nil
		target.Sleep(asking, target.BlindWait)
	case vm.calmFields.timers != "" && target.Sleep(asking, calmPoll):
		// The transition comes first, since dispose() can start a timer.
		awaitTimers(asking, zone, vm.calmFields.timers, isPosted)
	}
	calm.Waited = time.Since(began)
	return calm, ctx.Err()
}

// calmFields has the ids of bindingField and timersField, or "" for one that the program lacks.
type calmFields struct{ binding, timers string }

func findCalmFields(ctx context.Context, zone idZone) (*calmFields, error) {
	classes, err := zone.classes(ctx)
	if err != nil {
		return nil, err
	}
	fields := &calmFields{}
	for wanted, id := range map[static]*string{bindingField: &fields.binding, timersField: &fields.timers} {
		if *id, err = zone.findStatic(ctx, classes, wanted); err != nil && !errors.Is(err, errNoStatic) {
			return nil, err
		}
	}
	return fields, nil
}

// awaitFrames reports whether an animation went on for all of the time. A blinking cursor is none.
func awaitFrames(ctx context.Context, zone idZone, bindingID string) (isAnimating bool, _ error) {
	deadline := time.Now().Add(target.TransitionWait)
	for idle := 0; idle < idlePolls && target.Sleep(ctx, calmPoll); {
		binding, err := zone.readStatic(ctx, bindingID)
		switch isAnimating := binding.field("_transientCallbacks").hasEntries(); {
		case err != nil:
			return false, err
		case !isAnimating && binding.field("_hasScheduledFrame").Text != "true":
			idle++
		case time.Now().After(deadline):
			return isAnimating, nil
		default:
			idle = 0
		}
	}
	return false, nil
}

// pendingTimer is one that fires once. Its times are in milliseconds, by the VM's clock.
type pendingTimer struct{ hash, delay, due int64 }

func readPending(ctx context.Context, zone idZone, heapID string) (pending []pendingTimer) {
	for _, ref := range readTimers(ctx, zone, heapID) {
		var timer instance
		if zone.getObject(ctx, ref.ID, &timer) != nil {
			return nil
		}
		delay, noDelay := strconv.ParseInt(timer.field("_milliSeconds").Text, 10, 64)
		due, noTime := strconv.ParseInt(timer.field("_wakeupTime").Text, 10, 64)
		if noDelay == nil && noTime == nil && timer.field("_repeating").Text == "false" {
			pending = append(pending, pendingTimer{ref.Hash, delay, due})
		}
	}
	return pending
}

// awaitTimers waits for the short ones that are running now. Later ones do not count, or a loop that polls would never be calm.
func awaitTimers(ctx context.Context, zone idZone, heapID string, isPosted bool) {
	awaited := readPending(ctx, zone, heapID)
	// The timer that a program starts after its post is its pause between two rounds, and the snapshot must fall into that.
	if isPosted && len(awaited) > 0 {
		pause := slices.MaxFunc(awaited, func(a, b pendingTimer) int { return cmp.Compare(a.due-a.delay, b.due-b.delay) })
		awaited = slices.DeleteFunc(awaited, func(t pendingTimer) bool { return t.due > pause.due-pause.delay/2 || t == pause })
	}
	awaited = slices.DeleteFunc(awaited, func(t pendingTimer) bool { return t.delay > target.ShortTimer.Milliseconds() })
	isAwaited := func(ref instanceRef) bool {
		return slices.ContainsFunc(awaited, func(t pendingTimer) bool { return t.hash == ref.Hash })
	}
	deadline := time.Now().Add(target.ShortTimer)
	for len(awaited) > 0 && time.Now().Before(deadline) && target.Sleep(ctx, calmPoll) {
		if !slices.ContainsFunc(readTimers(ctx, zone, heapID), isAwaited) {
			return
		}
	}
}

// readTimers is the first of the isolate's heap of timers, which has the soonest.
func readTimers(ctx context.Context, zone idZone, heapID string) []instanceRef {
	heap, err := zone.readStatic(ctx, heapID)
	used, _ := strconv.Atoi(heap.field("_used").Text)
	if err != nil || used <= 0 {
		return nil
	}
	var list instance
	question := objectParams{Isolate: zone.isolate.ID, Zone: zone.id, Object: heap.field("_list").ID, Count: min(used, mostTimers)}
	if ctx.Err() != nil || zone.client.Call(ctx, "getObject", question, &list) != nil {
		return nil
	}
	return list.Elements
}
