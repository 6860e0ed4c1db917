package inspector

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Allocations implements target.Target. The samples of allocations tell of JavaScript's
// objects, and those of the CPU stand in where these are blind.
func (t *Target) Allocations(ctx context.Context, _ target.Heap, spans []target.Span) ([]target.Profile, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	trees, ticks := t.sampler.take(ctx, spans)
	blob := madeBlob(ticks, spans[0].From)
	ticks = slices.DeleteFunc(ticks, func(one tick) bool { return !slices.ContainsFunc(spans, one.isWithin) })
	isWasm := isMostlyOfWasm(ticks)

	// A sample of what WebAssembly allocated has only the JavaScript that called the module.
	bytes := target.Profile{Basis: target.Bytes}
	for _, one := range allocationsIn(trees) {
		if !isWasm && !t.sources.isWasmGlue(ctx, one.calls) {
			bytes.Samples = append(bytes.Samples, target.Sample{Stack: t.sources.framesOf(ctx, one.calls), Amount: one.bytes})
		}
	}
	cpu := target.Profile{Basis: target.Time, MadeBlob: blob}
	if isWasm {
		// A collection comes only once in several spans, and speaks for all that led up to it.
		cpu.FirstSpan = len(spans)
	}
	ticksIn := make([]int, len(spans))
	for _, one := range ticks {
		calls := one.call.stack()
		isOfWasm := isWasm && one.isCollecting && slices.ContainsFunc(calls, isWasmCall)
		if isOfWasm || !isWasm && !one.isCollecting && t.sources.fillsBuffer(ctx, calls) {
			span := one.emptiestOf(spans, ticksIn)
			ticksIn[span]++
			cpu.Samples = append(cpu.Samples, target.Sample{Stack: t.sources.framesOf(ctx, calls), Amount: 1, Span: span})
		}
	}
	return []target.Profile{bytes, cpu}, nil
}

// allocation is the sampled bytes of one stack, whose innermost call comes first.
type allocation struct {
	calls []runtime.CallFrame
	bytes int64
}

func allocationsIn(trees []*node) (allocations []allocation) {
	for _, tree := range trees {
		walk(tree, func(stack []*node) {
			one := allocation{bytes: selfBytes(stack[len(stack)-1])}
			if one.bytes == 0 {
				return
			}
			// The first is the tree's root, which is no call.
			for _, call := range slices.Backward(stack[1:]) {
				one.calls = append(one.calls, *call.CallFrame)
			}
			allocations = append(allocations, one)
		})
	}
	return allocations
}

// isMostlyOfWasm reports whether it was WebAssembly that made V8 collect garbage.
func isMostlyOfWasm(ticks []tick) bool {
	balance := 0
	for _, one := range ticks {
		switch {
		case !one.isCollecting:
		case slices.ContainsFunc(one.call.stack(), isWasmCall):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

const (
	// clockSlack is how far the time of a tick may be off.
	clockSlack = 10 * time.Millisecond
	// A span begins when a reading came, which can be answerDelay after it was made: Node's
	// socket holds an answer back until the one before is acknowledged.
	answerDelay = 60 * time.Millisecond
)

func (t tick) isWithin(span target.Span) bool {
	return span.Overlaps(target.Span{From: t.at.Add(-clockSlack), To: t.at.Add(answerDelay)})
}

// emptiestOf picks, of the spans that a tick may be in, the one with the fewest so far. So one
// call that a reading has cut in two speaks for both parts.
func (t tick) emptiestOf(spans []target.Span, ticksIn []int) int {
	emptiest := slices.IndexFunc(spans, t.isWithin)
	for i := emptiest + 1; i < len(spans) && t.isWithin(spans[i]); i++ {
		if ticksIn[i] < ticksIn[emptiest] {
			emptiest = i
		}
	}
	return emptiest
}

// madeBlob reports whether making a Blob took long enough to be sampled, so that it was a large one.
// It often comes after the last rise, when the text is complete.
func madeBlob(ticks []tick, since time.Time) bool {
	return slices.ContainsFunc(ticks, func(t tick) bool {
		frame := t.call.frame
		isBuiltIn := frame.URL == "" || strings.HasPrefix(frame.URL, "node:")
		return isBuiltIn && (frame.FunctionName == "Blob" || frame.FunctionName == "createBlob") && t.at.After(since)
	})
}
