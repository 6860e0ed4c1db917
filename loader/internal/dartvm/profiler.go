package dartvm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// The profiler is one switch for the whole VM, and several watches may need it. So each
// that relies on heapsh having turned it on registers a service with the VM, as a claim.
// The VM drops a claim when its client hangs up, and the last watch to leave turns the switch off.

// claimPrefix starts the name of the service that stands for a claim.
const claimPrefix = "heapshProfiler"

// profiler is the state of the VM's own.
type profiler struct {
	// Only Follow and Close change these. claim is "" if the profiler was on without heapsh's doing.
	isOn  bool
	claim string
	// claimant is the connection that has registered the claim. It does nothing else, because
	// DDS never forgets a client that has made an id zone.
	claimant atomic.Pointer[vmservice.Client]
	// claims has the names of all that the VM has told of, this watch's too.
	claims sync.Map
	// last is by an isolate's id, and belongs to whoever calls Allocations.
	last map[string]lastSample
}

// startProfiler fails only if the VM is gone: a watch is worth having without samples.
func (vm *VM) startProfiler(ctx context.Context) error {
	client := vm.client.Load()
	isOff, err := hasFlag(ctx, client, "profiler", "false")
	if err == nil && (isOff || vm.profiler.isClaimed()) {
		// The claim comes first, so that a watch which is leaving sees it.
		vm.profiler.claim = claimPrefix + rand.Text()
		vm.claimProfiler(ctx)
		err = setFlag(ctx, client, "profiler", "true")
	}
	vm.profiler.isOn = err == nil
	vm.profiler.last = map[string]lastSample{}
	if err != nil && !isFatal(ctx, err) {
		vm.options.Warn("the VM's profiler is not to be had, so the verdict will not say who allocated: " + err.Error())
		return nil
	}
	return err
}

// claimProfiler registers this watch's claim, if it has one. The watch works without that.
func (vm *VM) claimProfiler(ctx context.Context) {
	if vm.profiler.claim == "" {
		return
	}
	client, err := vmservice.Dial(ctx, vm.address, vmservice.Options{Timeout: vm.options.Timeout})
	if err != nil {
		return
	}
	vm.dropClaim()
	vm.profiler.claimant.Store(client)
	service := struct {
		Name  string `json:"service"`
		Alias string `json:"alias"`
	}{vm.profiler.claim, "heapsh"}
	_ = client.Call(ctx, "registerService", service, nil)
}

func (vm *VM) dropClaim() {
	if claimant := vm.profiler.claimant.Swap(nil); claimant != nil {
		claimant.Close()
	}
}

func (p *profiler) onClaim(e vmservice.Event) {
	if e.Kind == "ServiceRegistered" {
		p.claims.Store(e.Service, true)
	} else {
		p.claims.Delete(e.Service)
	}
}

func (p *profiler) isClaimed() bool {
	for range p.claims.Range {
		return true
	}
	return false
}

// stopProfiler comes when this watch has dropped its claim. It waits for the VM to say so, which
// lets the later of two watches that end together see that none is left.
func (vm *VM) stopProfiler(ctx context.Context) error {
	const patience, pause = time.Second, 10 * time.Millisecond
	p := &vm.profiler
	for waited := time.Duration(0); waited < patience; waited += pause {
		if _, isListed := p.claims.Load(p.claim); !isListed {
			break
		}
		time.Sleep(pause)
	}
	p.claims.Delete(p.claim)
	if p.claim == "" || p.isClaimed() {
		return nil
	}
	if err := setFlag(ctx, vm.client.Load(), "profiler", "false"); err != nil && !errors.Is(err, target.ErrClosed) {
		return errors.New("the app did not confirm that its CPU profiler is off again; if it is slow afterwards, restart it")
	}
	return nil
}

// hasFlag reports whether one of the VM's flags has a value.
func hasFlag(ctx context.Context, client *vmservice.Client, name, value string) (bool, error) {
	type flag struct {
		Name  string `json:"name"`
		Value string `json:"valueAsString"`
	}
	var list struct {
		Flags []flag `json:"flags"`
	}
	err := client.Call(ctx, "getFlagList", nil, &list)
	return slices.Contains(list.Flags, flag{name, value}), err
}

// setFlag has no error of the protocol for a flag that cannot be set.
func setFlag(ctx context.Context, client *vmservice.Client, name, value string) error {
	flag := struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}{name, value}
	var answer struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	if err := client.Call(ctx, "setFlag", flag, &answer); err != nil {
		return err
	}
	if answer.Type == "Error" {
		return fmt.Errorf("the VM refused to set %s: %.200s", name, answer.Message)
	}
	return nil
}

// isFatal tells a VM that is gone from one that only lacks a feature.
func isFatal(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, target.ErrClosed) || errors.Is(err, target.ErrSilent)
}
