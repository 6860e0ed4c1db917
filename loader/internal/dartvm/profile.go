package dartvm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// The isolate stops for about a fifteenth of the busy time that it is asked about. So of
	// a long rise only recentTime is fetched, unless that has fewer than fewSamples.
	recentTime = 3 * time.Second
	fewSamples = 500
	// leadTime is how far before a rise the samples are fetched from.
	leadTime = time.Second
)

// samples is the answer to getCpuSamples and getAllocationTraces.
type samples struct {
	Functions []sampledFunction `json:"functions"`
	Samples   []sample          `json:"samples"`
}

type sample struct {
	// Timestamp is in microseconds, by the VM's clock.
	Timestamp int64  `json:"timestamp"`
	Tag       string `json:"vmTag"`
	// Stack has indices into the functions, the innermost first.
	Stack []int `json:"stack"`
	// These are set for an allocation.
	ClassID      int64 `json:"classId"`
	IdentityHash int64 `json:"identityHashCode"`
}

type samplesQuestion struct {
	Isolate string `json:"isolateId"`
	Origin  int64  `json:"timeOriginMicros"`
	Extent  int64  `json:"timeExtentMicros"`
}

// clock converts between this machine's time and the VM's.
type clock struct {
	at     time.Time
	micros int64
}

func (c clock) microsAt(t time.Time) int64 { return c.micros + t.Sub(c.at).Microseconds() }

// readClock asks until an answer comes quickly, since only the time in between is uncertain.
func readClock(ctx context.Context, client *vmservice.Client) (best clock, err error) {
	const tries, quick = 4, 5 * time.Millisecond
	shortest := time.Hour
	for try := 0; try < tries && shortest > quick; try++ {
		var answer struct {
			Timestamp int64 `json:"timestamp"`
		}
		asked := time.Now()
		if err := client.Call(ctx, "getVMTimelineMicros", nil, &answer); err != nil {
			return best, err
		}
		if took := time.Since(asked); took < shortest {
			shortest = took
			best = clock{at: asked.Add(took / 2), micros: answer.Timestamp}
		}
	}
	return best, nil
}

// interval is a stretch of the VM's clock, in microseconds.
type interval struct{ from, to int64 }

func (i interval) has(micros int64) bool { return i.from < micros && micros <= i.to }

// clockedSpan is a target.Span by the VM's clock.
type clockedSpan struct {
	interval
	// lag is the time just before it, in which its rise may already have happened.
	lag interval
}

func (c clock) convert(span target.Span) clockedSpan {
	from, to := max(0, c.microsAt(span.From)), max(0, c.microsAt(span.To))
	return clockedSpan{interval{from, to}, interval{max(0, from-span.Lag.Microseconds()), from}}
}

// Allocations implements target.Target.
func (vm *VM) Allocations(ctx context.Context, heap target.Heap, spans []target.Span) ([]target.Profile, error) {
	if !vm.profiler.isOn || len(spans) == 0 {
		return nil, nil
	}
	now, err := readClock(ctx, vm.client.Load())
	if err != nil {
		return nil, err
	}
	clocked := make([]clockedSpan, len(spans))
	for i, span := range spans {
		clocked[i] = now.convert(span)
	}
	running := target.Profile{Basis: target.Time, LacksIsolate: vm.groups.hasExitSince(heap.ID, spans[0].From)}
	for _, isolate := range vm.members(heap) {
		err := vm.addAllocating(ctx, &running, isolate, clocked)
		if errors.Is(err, target.ErrExited) {
			running.LacksIsolate = true
		} else if err != nil {
			return []target.Profile{running}, err
		}
	}
	return []target.Profile{running, vm.tracedIn(ctx, heap, clocked)}, nil
}

// allocatingTag matches what the VM says it is doing while it makes an object, or room for one.
// A sample with any other tag shows only that a function was busy.
var allocatingTag = regexp.MustCompile(`(?i)^GC|alloc|concat|substring|createFrom|joinReplace|to(Upper|Lower)Case|toString|_(new|slice|Read|Processed)$`)

// boxingTag matches the making of a box for a number, as all unoptimised arithmetic
// does. Boxes that are kept show in the collections that they cause.
var boxingTag = regexp.MustCompile(`Allocate(Double|Mint)$`)

// addAllocating adds the samples of some spans in which an isolate allocated.
func (vm *VM) addAllocating(ctx context.Context, profile *target.Profile, isolate vmservice.Isolate, spans []clockedSpan) error {
	first := spans[0].lag.from
	last := spans[len(spans)-1].to
	recent := max(first, last-recentTime.Microseconds())
	seen := 0
	var ticks []tick
	for _, part := range []interval{{from: recent, to: last}, {from: first, to: recent}} {
		if part.from == part.to {
			break
		}
		if seen >= fewSamples {
			firstSeen := slices.IndexFunc(spans, func(span clockedSpan) bool { return span.from >= recent })
			profile.FirstSpan = max(profile.FirstSpan, firstSeen)
			break
		}
		answer, err := vm.cpuSamples(ctx, isolate, part)
		if err != nil {
			return err
		}
		stackOf := vm.stacksOf(ctx, isolate, answer.Functions)
		for _, s := range answer.Samples {
			mayHave := func(span clockedSpan) bool { return span.has(s.Timestamp) || span.lag.has(s.Timestamp) }
			if s.Timestamp <= part.from || !slices.ContainsFunc(spans, mayHave) {
				continue
			}
			seen++
			if !allocatingTag.MatchString(s.Tag) || boxingTag.MatchString(s.Tag) {
				continue
			}
			if stack := stackOf(s.Stack, target.Class{}); len(stack) > 0 && !isEventLoop(stack) {
				ticks = append(ticks, tick{micros: s.Timestamp, stack: stack})
			}
		}
	}
	profile.Samples = append(profile.Samples, assignTicks(ticks, spans)...)
	return nil
}

// tick is a sample of the CPU in which the program allocated.
type tick struct {
	micros int64
	stack  []target.Frame
}

// assignTicks gives each span its own ticks. One that has none gets those of its lag: a quick
// rise can be over before the reading arrives that was made at its start, or in its middle.
func assignTicks(ticks []tick, spans []clockedSpan) (assigned []target.Sample) {
	for i, span := range spans {
		samples := ticksIn(ticks, span.interval, i)
		if len(samples) == 0 {
			samples = ticksIn(ticks, span.lag, i)
		}
		assigned = append(assigned, samples...)
	}
	return assigned
}

func ticksIn(ticks []tick, within interval, span int) (samples []target.Sample) {
	for _, t := range ticks {
		if within.has(t.micros) {
			samples = append(samples, target.Sample{Stack: t.stack, Amount: 1, Span: span})
		}
	}
	return samples
}

// cpuSamples also has some from before an interval, which tell how the calls in it began.
func (vm *VM) cpuSamples(ctx context.Context, isolate vmservice.Isolate, wanted interval) (answer samples, err error) {
	from := max(0, wanted.from-leadTime.Microseconds())
	before := vm.profiler.last[isolate.ID]
	if before.micros < from || before.micros > wanted.from {
		before = lastSample{micros: from}
	}
	question := samplesQuestion{isolate.ID, before.micros + 1, wanted.to - before.micros}
	if err := vm.client.Load().Call(ctx, "getCpuSamples", question, &answer); err != nil {
		return answer, err
	}
	if newest := restoreDiscarded(&answer, before); newest.micros > vm.profiler.last[isolate.ID].micros {
		vm.profiler.last[isolate.ID] = newest
	}
	return answer, nil
}

// isEventLoop is true of the work between two events. It allocates next to nothing, but has
// most of the samples of a program that grows by a little on each tick of a timer.
func isEventLoop(stack []target.Frame) bool {
	if slices.ContainsFunc(stack, func(f target.Frame) bool { return !strings.HasPrefix(f.Library, "dart:") }) {
		return false
	}
	first := slices.IndexFunc(stack, func(f target.Frame) bool { return !slices.Contains(basicLibraries, f.Library) })
	return first >= 0 && (stack[first].Library == "dart:isolate" || stack[first].Library == "dart:async" || strings.HasPrefix(stack[first].Function, "_EventHandler."))
}

// basicLibraries has the lists and maps, which only ever work for their callers.
var basicLibraries = []string{"dart:core", "dart:_internal", "dart:collection", "dart:_compact_hash", "dart:typed_data"}
