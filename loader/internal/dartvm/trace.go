package dartvm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	// maxTracedClasses bounds the calls at the start and at the end, of which each class takes two or three.
	maxTracedClasses = 2000
	// maxTraces bounds the memory, and the file beside a snapshot. The oldest go first.
	maxTraces = 300_000
	// The VM's buffer is fetched after drainInterval, or so that this takes one part in drainShare of the time.
	drainInterval = time.Second
	drainShare    = 5
	// The buffer has room for about bufferSlots, and a stack takes one for each framesPerSlot.
	bufferSlots, framesPerSlot = 60_000, 32
)

// tracer keeps the allocations that the VM has recorded, because its own buffer is a small ring.
type tracer struct {
	// mu is held during the calls to the VM, so that each sample is fetched once.
	mu       sync.Mutex
	patterns []string
	classes  map[target.Class]bool
	// heaps is by a heap's ID.
	heaps map[string]*tracedHeap
}

type tracedHeap struct {
	// classes has the traced ones, by their numbers.
	classes map[int64]target.Class
	// turnedOn has the ids of the classes that no other client had traced already.
	turnedOn []string
	// newest is the time of the last sample that was fetched, by an isolate's id.
	newest map[string]int64
	traces []trace
	// gaps is the times from which samples were lost.
	gaps []interval
}

type trace struct {
	micros int64
	class  string
	hash   uint32
	stack  []target.Frame
}

type classQuestion struct {
	Isolate string `json:"isolateId"`
	Class   string `json:"classId,omitempty"`
	Object  string `json:"objectId,omitempty"`
	Enable  *bool  `json:"enable,omitempty"`
}

// Trace implements target.Target.
func (vm *VM) Trace(ctx context.Context, patterns []string, classes []target.Class) error {
	if len(classes) > maxTracedClasses {
		return fmt.Errorf("that is %s classes, and the most is %s; narrow the pattern", words.Number(int64(len(classes))), words.Number(maxTracedClasses))
	}
	if !vm.profiler.isOn {
		return errors.New("tracing needs the VM's profiler, which is not to be had")
	}
	t := &vm.tracer
	t.mu.Lock()
	defer t.mu.Unlock()
	t.patterns = patterns
	t.classes = map[target.Class]bool{}
	t.heaps = map[string]*tracedHeap{}
	for _, class := range classes {
		t.classes[class] = true
	}
	if err := vm.traceHeap(ctx, vm.Main()); err != nil {
		return err
	}
	if len(t.heaps[vm.main.Group].classes) == 0 {
		return errors.New("the VM lists none of these classes, so it cannot trace them")
	}
	return nil
}

// traceHeap needs the tracer's lock. Each heap has its own table of classes.
func (vm *VM) traceHeap(ctx context.Context, heap target.Heap) error {
	members := vm.members(heap)
	if len(members) == 0 {
		return target.ErrExited
	}
	isolate := members[0].ID
	client := vm.client.Load()
	traced := &tracedHeap{classes: map[int64]target.Class{}, newest: map[string]int64{}}
	vm.tracer.heaps[heap.ID] = traced
	var list struct {
		Classes []declarationRef `json:"classes"`
	}
	if err := client.Call(ctx, "getClassList", classQuestion{Isolate: isolate}, &list); err != nil {
		return err
	}
	for _, class := range list.Classes {
		number, err := strconv.ParseInt(strings.TrimPrefix(class.ID, "classes/"), 10, 64)
		named := target.Class{Name: class.Name, Library: class.libraryURI()}
		if err != nil || !vm.tracer.classes[named] {
			continue
		}
		var state struct {
			IsTraced bool `json:"traceAllocations"`
		}
		// Nothing is put back in a program that heapsh started, so its state does not matter.
		if !vm.options.Started {
			if err := client.Call(ctx, "getObject", classQuestion{Isolate: isolate, Object: class.ID}, &state); err != nil {
				return err
			}
		}
		traced.classes[number] = named
		if state.IsTraced {
			continue
		}
		traced.turnedOn = append(traced.turnedOn, class.ID)
		if err := client.Call(ctx, "setTraceClassAllocation", classQuestion{Isolate: isolate, Class: class.ID, Enable: new(true)}, nil); err != nil {
			return err
		}
	}
	return nil
}

// keepTracing drains the VM's buffer, and takes in new heaps, until ctx ends.
func (vm *VM) keepTracing(ctx context.Context) {
	const lookInterval = 100 * time.Millisecond
	var nextDrain time.Time
	for {
		select {
		case <-time.After(lookInterval):
		case <-ctx.Done():
			return
		}
		began := time.Now()
		isDue := began.After(nextDrain)
		vm.tracer.mu.Lock()
		for _, heap := range vm.heaps() {
			if vm.tracer.heaps != nil && vm.tracer.heaps[heap.ID] == nil {
				_ = vm.traceHeap(ctx, heap) // it may have exited already
			} else if isDue {
				vm.drain(ctx, heap)
			}
		}
		vm.tracer.mu.Unlock()
		if isDue {
			nextDrain = began.Add(max(drainInterval, drainShare*time.Since(began)))
		}
	}
}

// drain needs the tracer's lock. It is nil for a heap that is not traced.
func (vm *VM) drain(ctx context.Context, heap target.Heap) *tracedHeap {
	traced := vm.tracer.heaps[heap.ID]
	if traced == nil {
		return nil
	}
	for _, isolate := range vm.members(heap) {
		since := traced.newest[isolate.ID]
		var answer samples
		if vm.client.Load().Call(ctx, "getAllocationTraces", samplesQuestion{isolate.ID, since, math.MaxInt64 / 4}, &answer) != nil {
			continue // if the VM is in trouble, the next reading reports it
		}
		traced.add(isolate.ID, answer.Samples, vm.stacksOf(ctx, isolate, answer.Functions))
	}
	return traced
}

// add takes the samples from an isolate's newest on. If that one has not come
// again, the ring has gone round since.
func (h *tracedHeap) add(isolate string, fetched []sample, stackOf stackReader) {
	since := h.newest[isolate]
	oldest := int64(math.MaxInt64)
	slots := 0
	for _, s := range fetched {
		oldest = min(oldest, s.Timestamp)
		slots += 1 + len(s.Stack)/framesPerSlot
		h.newest[isolate] = max(h.newest[isolate], s.Timestamp)
		if class, isOurs := h.classes[s.ClassID]; isOurs && s.Timestamp > since {
			h.traces = append(h.traces, trace{micros: s.Timestamp, class: class.Name, hash: uint32(s.IdentityHash), stack: stackOf(s.Stack, class)})
		}
	}
	if len(fetched) > 0 && oldest > since && (since > 0 || slots > bufferSlots/2) {
		h.gaps = append(h.gaps, interval{from: since, to: oldest})
	}
	if surplus := len(h.traces) - maxTraces; surplus > 0 {
		h.gaps = append(h.gaps, interval{to: h.traces[surplus].micros})
		h.traces = slices.Delete(h.traces, 0, surplus)
	}
}

// tracedIn is the allocations in some intervals.
func (vm *VM) tracedIn(ctx context.Context, heap target.Heap, spans []clockedSpan) target.Profile {
	vm.tracer.mu.Lock()
	defer vm.tracer.mu.Unlock()
	profile := target.Profile{Basis: target.Objects}
	traced := vm.drain(ctx, heap)
	if traced == nil {
		return profile
	}
	for _, t := range traced.traces {
		if slices.ContainsFunc(spans, func(span clockedSpan) bool { return span.has(t.micros) }) {
			profile.Samples = append(profile.Samples, target.Sample{Stack: t.stack, Amount: 1})
		}
	}
	profile.Incomplete = slices.ContainsFunc(traced.gaps, func(gap interval) bool {
		return slices.ContainsFunc(spans, func(span clockedSpan) bool { return gap.from < span.to && span.from < gap.to })
	})
	return profile
}

// tracesOf is all allocations so far, for the file beside a snapshot. It is nil without tracing.
func (vm *VM) tracesOf(ctx context.Context, heap target.Heap) *sidecar.Traces {
	vm.tracer.mu.Lock()
	defer vm.tracer.mu.Unlock()
	traced := vm.drain(ctx, heap)
	if traced == nil {
		return nil
	}
	all := &sidecar.Traces{Patterns: vm.tracer.patterns, Lost: len(traced.gaps) > 0}
	// Equal stacks share their frames, so the first frame's address stands for a stack.
	converted := map[*target.Frame][]sidecar.Frame{}
	for _, t := range traced.traces {
		sample := sidecar.Trace{Class: t.class, IdentityHash: t.hash}
		if len(t.stack) > 0 {
			if converted[&t.stack[0]] == nil {
				converted[&t.stack[0]] = notedFrames(t.stack)
			}
			sample.Stack = converted[&t.stack[0]]
		}
		all.Samples = append(all.Samples, sample)
	}
	return all
}

func notedFrames(stack []target.Frame) (noted []sidecar.Frame) {
	for _, f := range stack {
		if f.Calls == discardedCode {
			f.Function = "an unknown function below " + f.Function
		}
		noted = append(noted, sidecar.Frame{Function: f.Function, Library: f.Library, File: f.File, Line: f.Line})
	}
	return noted
}

// stopTracing turns off what was turned on, in the heaps that are still there.
func (vm *VM) stopTracing(ctx context.Context) error {
	vm.tracer.mu.Lock()
	defer vm.tracer.mu.Unlock()
	for id, traced := range vm.tracer.heaps {
		members := vm.members(target.Heap{ID: id})
		if len(members) == 0 {
			continue
		}
		for _, class := range traced.turnedOn {
			err := vm.client.Load().Call(ctx, "setTraceClassAllocation", classQuestion{Isolate: members[0].ID, Class: class, Enable: new(false)}, nil)
			if errors.Is(err, target.ErrExited) || errors.Is(err, target.ErrClosed) {
				break
			} else if err != nil {
				return errors.New("the app did not confirm that its tracing of allocations is off again; if it is slow afterwards, restart it")
			}
		}
	}
	return nil
}
