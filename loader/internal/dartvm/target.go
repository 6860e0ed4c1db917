// Package dartvm is the target for the Dart VM, reached through its service.
package dartvm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// VM is a running Dart program. It connects anew when DDS takes over the port.
type VM struct {
	address vmservice.Address
	options target.Options
	// main is the isolate that the user chose, or else the program's first.
	main       vmservice.Isolate
	client     atomic.Pointer[vmservice.Client]
	describer  atomic.Pointer[Describer]
	redialling sync.Mutex

	signals *target.Signals
	// paused has the isolates that wait for a debugger, in a program that heapsh started.
	paused      chan vmservice.Isolate
	isFollowed  atomic.Bool
	collections collections
	groups      groups
	profiler    profiler
	tracer      tracer
	frames      frames
	// calmFields is nil until it is needed. It belongs to whoever calls BeginRound and EndRound.
	calmFields *calmFields

	// stop ends what runs in the background.
	stop       context.CancelFunc
	background sync.WaitGroup
	close      func() error
}

// maxPaused is how many isolates can wait to be resumed.
const maxPaused = 1024

// Open connects to a VM, and changes nothing in it unless heapsh started it.
func Open(ctx context.Context, address vmservice.Address, options target.Options) (*VM, error) {
	vm := &VM{address: address, options: options, signals: target.NewSignals(), paused: make(chan vmservice.Isolate, maxPaused), stop: func() {}}
	vm.collections.flooded = make(chan struct{}, 1)
	vm.close = sync.OnceValue(vm.restoreAndHangUp)
	client, err := vm.dial(ctx)
	if err != nil {
		return nil, err
	}
	if err := vm.findMain(ctx, client); err != nil {
		client.Close()
		return nil, err
	}
	vm.use(client)
	return vm, nil
}

func (vm *VM) dial(ctx context.Context) (*vmservice.Client, error) {
	return vmservice.Dial(ctx, vm.address, vmservice.Options{Timeout: vm.options.Timeout, OnEvent: func(e vmservice.Event) {
		if vm.isFollowed.Load() {
			vm.onEvent(e)
		}
	}})
}

func (vm *VM) use(client *vmservice.Client) {
	describer := NewDescriber(client)
	describer.zones.outlivesProgram = vm.options.Started
	vm.describer.Store(describer)
	if old := vm.client.Swap(client); old != nil {
		old.Close()
	}
}

func (vm *VM) findMain(ctx context.Context, client *vmservice.Client) (err error) {
	if vm.options.Started {
		if err := awaitIsolate(ctx, client, vm.options.Timeout); err != nil {
			return err
		}
	}
	vm.main, err = client.FindIsolate(ctx, vm.options.Isolate)
	if several, ok := errors.AsType[*vmservice.SeveralMains](err); ok {
		vm.main, err = vm.pickMain(ctx, client, several)
	}
	if err != nil {
		return err
	}
	if vm.options.Started {
		if err := client.Bracket(ctx, vm.main); err != nil {
			return err
		}
	}
	vm.main, err = client.WithGroup(ctx, vm.main)
	return err
}

// Runtime implements target.Target.
func (vm *VM) Runtime() target.Runtime { return target.Dart }

// Main implements target.Target.
func (vm *VM) Main() target.Heap { return target.Heap{ID: vm.main.Group, Name: vm.main.Name} }

// Capture implements target.Target.
func (vm *VM) Capture(ctx context.Context, heap target.Heap, path string, options target.CaptureOptions) (target.Capture, error) {
	members := vm.members(heap)
	if len(members) == 0 {
		return target.Capture{}, target.ErrExited
	}
	return vm.describer.Load().Capture(ctx, members[0], path, options, func() *sidecar.Traces { return vm.tracesOf(ctx, heap) })
}

// Follow implements target.Target.
func (vm *VM) Follow(ctx context.Context) (*target.Signals, error) {
	if err := vm.listen(ctx, vm.client.Load()); err != nil {
		return nil, err
	}
	if !vm.options.InRounds {
		if err := vm.startProfiler(ctx); err != nil {
			return nil, err
		}
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	vm.stop = stop
	vm.background.Go(func() { vm.throttle(running) })
	vm.background.Go(func() { vm.resumeOthers(running) })
	vm.background.Go(func() { vm.keepTracing(running) })
	return vm.signals, nil
}

func (vm *VM) listen(ctx context.Context, client *vmservice.Client) error {
	// DDS replays old events to a new listener. They are through before the next reply.
	vm.isFollowed.Store(false)
	if err := client.Listen(ctx, "Extension", "GC"); err != nil {
		return err
	}
	vm.isFollowed.Store(true)
	return client.Listen(ctx, "Isolate", "Debug", "Service")
}

func (vm *VM) onEvent(e vmservice.Event) {
	isMain := e.Isolate.ID == vm.main.ID
	switch {
	case strings.HasPrefix(e.Service, claimPrefix):
		vm.profiler.onClaim(e)
	case e.Kind == "GC" && isMain:
		// Every isolate of a group reports the group's collections, so one is enough.
		vm.collections.onEvent(e, time.Now())
	case e.Kind == "Extension" && strings.HasPrefix(e.ExtensionKind, "heapsh."):
		vm.signals.Post(vm.postOf(e))
	case e.Kind == "PauseExit" && isMain:
		vm.signals.AtEnd.Raise()
	case e.Kind == "PauseStart" && isMain:
	case strings.HasPrefix(e.Kind, "Pause") && vm.options.Started:
		// In any other program, a pause is its debugger's.
		select {
		case vm.paused <- e.Isolate:
		default:
		}
	case e.Kind == "IsolateExit" && isMain:
		vm.signals.Exited.Raise()
	case e.Kind == "IsolateExit":
		vm.groups.noteExit(e.Isolate)
	case strings.HasPrefix(e.Kind, "Isolate"):
		vm.groups.areStale.Store(true)
	}
}

func (vm *VM) postOf(e vmservice.Event) target.Post {
	var data struct{ Label, Name json.RawMessage }
	_ = json.Unmarshal(e.ExtensionData, &data) // what is missing gets a default
	text := func(value json.RawMessage) (s string) {
		if json.Unmarshal(value, &s) != nil {
			s = string(value)
		}
		return s
	}
	switch e.ExtensionKind {
	case "heapsh.mark":
		return target.Post{Kind: target.Mark, Text: text(data.Label)}
	case "heapsh.round":
		return target.Post{Kind: target.RoundEnd}
	case "heapsh.snapshot":
		return target.Post{Kind: target.Snapshot, Text: text(data.Name), HeapID: vm.groups.idOf(e.Isolate)}
	}
	return target.Post{Kind: target.Misspelled}
}

func (vm *VM) resumeOthers(ctx context.Context) {
	for {
		select {
		case isolate := <-vm.paused:
			_ = vm.client.Load().Resume(ctx, isolate) // if the VM is in trouble, the next reading reports it
		case <-ctx.Done():
			return
		}
	}
}

// Resume implements target.Target.
func (vm *VM) Resume(ctx context.Context) error { return vm.client.Load().Resume(ctx, vm.main) }

// Reconnect implements target.Target. When DDS attaches, the VM drops its clients and redirects them.
func (vm *VM) Reconnect(ctx context.Context) bool {
	vm.redialling.Lock()
	defer vm.redialling.Unlock()
	_, err := vm.client.Load().Memory(ctx, vm.main)
	if !errors.Is(err, target.ErrClosed) {
		return err == nil
	}
	client, err := vm.dial(ctx)
	if err != nil {
		return false
	}
	vm.profiler.claims.Clear()
	if _, err := client.Memory(ctx, vm.main); err != nil || vm.listen(ctx, client) != nil {
		client.Close()
		return false
	}
	vm.claimProfiler(ctx)
	vm.use(client)
	return true
}

// Close implements target.Target.
func (vm *VM) Close() error { return vm.close() }

// restoreTime is how long the VM gets to put things back. It needs a few milliseconds.
const restoreTime = 3 * time.Second

func (vm *VM) restoreAndHangUp() error {
	vm.stop()
	vm.background.Wait()
	defer vm.client.Load().Close()
	vm.dropClaim()
	// A program that heapsh started ends with the watch.
	if vm.options.Started {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), restoreTime)
	defer cancel()
	return errors.Join(vm.stopTracing(ctx), vm.stopProfiler(ctx))
}
