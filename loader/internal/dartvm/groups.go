package dartvm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	// RSS costs several readings, so it is read rarely unless the heap has moved by rssStep.
	rssInterval = time.Second
	rssStep     = 32 << 20
	// listInterval is for a VM that leaves out an event. Else the events say when to list the isolates.
	listInterval = 5 * time.Second
)

// groups is the program's isolates. Those of one group share a heap.
type groups struct {
	areStale atomic.Bool

	mu       sync.Mutex
	isolates []vmservice.Isolate
	// lastExit is when an isolate of a group last exited. The group "" stands for any.
	lastExit map[string]time.Time

	// These belong to whoever calls Sample.
	listed, rssTime  time.Time
	rss, rssCapacity int64
}

func (g *groups) all() []vmservice.Isolate {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.isolates
}

// idOf is "" for an isolate that is too new, on a VM whose events do not tell the group.
func (g *groups) idOf(isolate vmservice.Isolate) string {
	for _, known := range g.all() {
		if known.ID == isolate.ID {
			return known.Group
		}
	}
	return isolate.Group
}

func (g *groups) noteExit(isolate vmservice.Isolate) {
	group := g.idOf(isolate)
	g.areStale.Store(true)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lastExit == nil {
		g.lastExit = map[string]time.Time{}
	}
	g.lastExit[group] = time.Now()
}

func (g *groups) hasExitSince(group string, since time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lastExit[group].After(since) || g.lastExit[""].After(since)
}

// members has the main isolate first, or else the oldest.
func (vm *VM) members(heap target.Heap) (isolates []vmservice.Isolate) {
	if heap.ID == vm.main.Group {
		isolates = append(isolates, vm.main)
	}
	for _, isolate := range vm.groups.all() {
		if isolate.Group == heap.ID && isolate.ID != vm.main.ID {
			isolates = append(isolates, isolate)
		}
	}
	return isolates
}

// heaps has the main one first, and no other if the user chose an isolate.
func (vm *VM) heaps() []target.Heap {
	heaps := []target.Heap{vm.Main()}
	for _, isolate := range vm.groups.all() {
		isKnown := slices.ContainsFunc(heaps, func(h target.Heap) bool { return h.ID == isolate.Group })
		if !isKnown && vm.options.Isolate == "" {
			heaps = append(heaps, target.Heap{ID: isolate.Group, Name: vmservice.Hide(isolate.Name)})
		}
	}
	return heaps
}

// listIsolates has the oldest first.
func listIsolates(ctx context.Context, client *vmservice.Client) ([]vmservice.Isolate, error) {
	var machine struct {
		Isolates []vmservice.Isolate `json:"isolates"`
	}
	err := client.Call(ctx, "getVM", nil, &machine)
	return machine.Isolates, err
}

func (g *groups) refresh(ctx context.Context, client *vmservice.Client) error {
	if !g.areStale.Swap(false) && time.Since(g.listed) < listInterval {
		return nil
	}
	listed, err := listIsolates(ctx, client)
	if err != nil {
		return err
	}
	var isolates []vmservice.Isolate
	for _, isolate := range listed {
		isolate.Group = g.idOf(isolate)
		isolate, err = client.WithGroup(ctx, isolate)
		if err == nil {
			isolates = append(isolates, isolate)
		} else if !errors.Is(err, target.ErrExited) {
			return err
		}
	}
	g.listed = time.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isolates = isolates
	return nil
}

// Sample implements target.Target.
func (vm *VM) Sample(ctx context.Context) (target.Reading, error) {
	reading, err := vm.measure(ctx)
	if errors.Is(err, target.ErrClosed) && vm.Reconnect(ctx) {
		return vm.measure(ctx)
	}
	return reading, err
}

func (vm *VM) measure(ctx context.Context) (reading target.Reading, err error) {
	client := vm.client.Load()
	g := &vm.groups
	if err := g.refresh(ctx, client); err != nil {
		return reading, err
	}
	var capacity int64
	for i, heap := range vm.heaps() {
		memory, err := client.Memory(ctx, vmservice.Isolate{Group: heap.ID})
		if i > 0 && errors.Is(err, target.ErrExited) {
			continue
		} else if err != nil {
			return reading, err
		}
		capacity += memory.Capacity
		reading.Heaps = append(reading.Heaps, target.Usage{Heap: heap, Used: memory.Used, Capacity: memory.Capacity, External: memory.External})
	}
	if time.Since(g.rssTime) >= rssInterval || max(capacity-g.rssCapacity, g.rssCapacity-capacity) >= rssStep {
		g.rssTime = time.Now()
		g.rssCapacity = capacity
		if g.rss, err = client.RSS(ctx); err != nil {
			return reading, err
		}
	}
	reading.RSS = g.rss
	reading.Collections, reading.FullCollections = vm.collections.take()
	return reading, nil
}
