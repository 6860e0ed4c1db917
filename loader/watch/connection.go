package watch

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	pollInterval = 100 * time.Millisecond
	// RSS costs several polls, so it is read rarely unless the heap has moved by rssStep.
	rssInterval = time.Second
	rssStep     = 32 << 20
	// maxWaitingEvents is how many of the program's events can wait their turn.
	maxWaitingEvents = 1024
)

// connection is the watch's client of the VM. It connects anew when DDS takes over the port.
type connection struct {
	address    vmservice.Address
	timeout    time.Duration
	isolate    vmservice.Isolate
	client     atomic.Pointer[vmservice.Client]
	redialling sync.Mutex

	// posted has the program's own events, and paused its isolates that wait for a debugger.
	posted, paused chan vmservice.Event
	// exited is closed when the isolate is gone.
	exited      chan struct{}
	exitOnce    sync.Once
	collections collections

	// These belong to whoever calls sample.
	rss, rssCapacity int64
	rssTime          time.Time
}

func openConnection(ctx context.Context, address vmservice.Address, options Options) (*connection, error) {
	vm := &connection{
		address: address, timeout: options.Timeout, exited: make(chan struct{}), collections: collections{flooded: make(chan struct{}, 1)},
		posted: make(chan vmservice.Event, maxWaitingEvents), paused: make(chan vmservice.Event, maxWaitingEvents),
	}
	return vm, vm.connect(ctx, func(client *vmservice.Client) (err error) {
		if vm.isolate, err = client.FindIsolate(ctx, options.Isolate); err != nil {
			return err
		}
		if len(options.Command) > 0 {
			if err := client.Bracket(ctx, vm.isolate); err != nil {
				return err
			}
		}
		vm.isolate, err = client.WithGroup(ctx, vm.isolate)
		return err
	})
}

func (vm *connection) connect(ctx context.Context, prepare func(*vmservice.Client) error) error {
	var isCurrent atomic.Bool
	client, err := vmservice.Dial(ctx, vm.address, vmservice.Options{Timeout: vm.timeout, OnEvent: func(e vmservice.Event) {
		if isCurrent.Load() {
			vm.onEvent(e)
		}
	}})
	if err != nil {
		return err
	}
	err = prepare(client)
	if err == nil {
		// DDS replays old events to a new listener. They are through before the next reply.
		err = client.Listen(ctx, "Extension", "GC")
	}
	if err == nil {
		isCurrent.Store(true)
		err = client.Listen(ctx, "Isolate", "Debug")
	}
	if err != nil {
		client.Close()
		return err
	}
	if old := vm.client.Swap(client); old != nil {
		old.Close()
	}
	return nil
}

func (vm *connection) close() { vm.client.Load().Close() }

func (vm *connection) onEvent(e vmservice.Event) {
	offer := func(queue chan<- vmservice.Event) {
		select {
		case queue <- e:
		default:
		}
	}
	switch {
	case e.Kind == "GC" && e.Isolate.ID == vm.isolate.ID:
		// Every isolate of a group reports the group's collections, so one is enough.
		vm.collections.onEvent(e, time.Now())
	case e.Kind == "Extension" && strings.HasPrefix(e.ExtensionKind, "heapsh."):
		offer(vm.posted)
	case strings.HasPrefix(e.Kind, "Pause"):
		offer(vm.paused)
	case e.Kind == "IsolateExit" && e.Isolate.ID == vm.isolate.ID:
		vm.noteExit()
	}
}

func (vm *connection) noteExit() { vm.exitOnce.Do(func() { close(vm.exited) }) }

func (vm *connection) hasExited() bool {
	select {
	case <-vm.exited:
		return true
	default:
		return false
	}
}

// isReachable reports whether the VM is still there. When DDS attaches, the VM drops
// its clients and redirects them, so a lost connection is made anew.
func (vm *connection) isReachable(ctx context.Context) bool {
	vm.redialling.Lock()
	defer vm.redialling.Unlock()
	probe := func(client *vmservice.Client) error {
		_, err := client.Memory(ctx, vm.isolate)
		return err
	}
	err := probe(vm.client.Load())
	if errors.Is(err, vmservice.ErrClosed) {
		err = vm.connect(ctx, probe)
	}
	return err == nil
}

func (vm *connection) sample(ctx context.Context) (Sample, error) {
	s, err := vm.measure(ctx)
	if errors.Is(err, vmservice.ErrClosed) && vm.isReachable(ctx) {
		return vm.measure(ctx)
	}
	return s, err
}

func (vm *connection) measure(ctx context.Context) (Sample, error) {
	client := vm.client.Load()
	memory, err := client.Memory(ctx, vm.isolate)
	if err == nil && (time.Since(vm.rssTime) >= rssInterval || distance(memory.Capacity, vm.rssCapacity) >= rssStep) {
		vm.rssTime = time.Now()
		vm.rssCapacity = memory.Capacity
		vm.rss, err = client.RSS(ctx)
	}
	if err != nil {
		return Sample{}, err
	}
	s := sampleOf(memory, vm.rss)
	s.Collections, s.FullCollections = vm.collections.take()
	return s, nil
}

func sampleOf(memory vmservice.Memory, rss int64) Sample {
	figure := func(n int64) int64 { return min(max(n, 0), maxFigure) }
	return Sample{Used: figure(memory.Used), Capacity: figure(memory.Capacity), External: figure(memory.External), RSS: figure(rss)}
}

type reading struct {
	Sample
	err error
}

// poll sends a sample at every interval, until ctx ends.
func (vm *connection) poll(ctx context.Context, readings chan<- reading) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		s, err := vm.sample(ctx)
		select {
		case readings <- reading{s, err}:
		case <-ctx.Done():
			return
		}
	}
}
