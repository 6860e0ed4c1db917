package inspector

// This file brackets a round of a hunt, and waits at its end for what would let go by itself.

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// BeginRound implements target.Target.
func (t *Target) BeginRound(ctx context.Context) error {
	if !t.entry.isTab() {
		t.timersAtBeginning, _ = evaluate[int](ctx, t.session, countTimers)
	}
	return t.coverage.begin(ctx, t.session)
}

// EndRound implements target.Target.
func (t *Target) EndRound(ctx context.Context, _ bool) (calm target.Calm, _ error) {
	began := time.Now()
	if t.entry.isTab() {
		calm = t.awaitTab(ctx)
	} else {
		t.awaitNode(ctx)
	}
	calm.Waited = time.Since(began)
	return calm, t.coverage.end(ctx, t.session, t.listScripts)
}

const (
	calmPoll = 50 * time.Millisecond
	// isAnimating leaves out the animations that never end.
	isAnimating = `document.getAnimations().some((a) => a.playState === "running" && a.effect.getComputedTiming().endTime !== Infinity)`
)

// awaitTab gives a page some time in any case, since it cannot list its timers, nor what it draws on a canvas.
func (t *Target) awaitTab(ctx context.Context) (calm target.Calm) {
	deadline := time.Now().Add(target.TransitionWait)
	target.Sleep(ctx, target.BlindWait)
	for {
		calm.IsAnimating, _ = evaluate[bool](ctx, t.session, isAnimating)
		if !calm.IsAnimating || time.Now().After(deadline) {
			break
		}
		target.Sleep(ctx, calmPoll)
	}
	calm.Place, _ = evaluate[string](ctx, t.session, "location.origin + location.pathname + location.hash")
	return calm
}

// countTimers leaves out those that keep no program running, such as Node's own.
const countTimers = `process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length`

// awaitNode waits until no more timers are running than when the round began. Node does not tell when they are due.
func (t *Target) awaitNode(ctx context.Context) {
	deadline := time.Now().Add(target.ShortTimer)
	// Node answers in the middle of a script, which may be about to start a timer. It collects only between two tasks.
	collected := send(t.session, plain("HeapProfiler.collectGarbage"), cdp.Empty{})
	for !t.signals.AtEnd.IsRaised() && time.Now().Before(deadline) {
		if _, err := collected.await(ctx, calmPoll); !errors.Is(err, target.ErrBusy) {
			break
		}
	}
	for !t.signals.AtEnd.IsRaised() && time.Now().Before(deadline) && ctx.Err() == nil {
		if timers, _ := evaluate[int](ctx, t.session, countTimers); timers <= t.timersAtBeginning {
			return
		}
		target.Sleep(ctx, calmPoll)
	}
}
