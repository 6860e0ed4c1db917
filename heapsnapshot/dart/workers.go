package dart

import (
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// keepsAlive is the bits of a port that is open, and that its isolate waits for. Dart 2 does not have them.
const keepsAlive = 3

// Workers is one of the Capabilities.
func (r *runtime) Workers() (workers []hs.Worker) {
	for _, root := range slices.Sorted(maps.Keys(r.isolates)) {
		if in := r.isolates[root]; !in.first {
			workers = append(workers, hs.Worker{Root: root, IsBusy: len(in.frames) > 0, Ports: r.openPorts(root), Timers: r.pendingTimers(root)})
		}
	}
	return workers
}

// sdkStatic is an isolate's value of one of the SDK's static fields, or None.
func (r *runtime) sdkStatic(isolate hs.ObjectID, name string) hs.ObjectID {
	for slot, field := range r.g.Class(isolate).Fields {
		if r.isSDKStatic(slot) && r.g.Field(field).Name == name {
			return r.g.Target(isolate, slot)
		}
	}
	return hs.None
}

func (r *runtime) openPorts(isolate hs.ObjectID) (ports []hs.Port) {
	g := r.g
	for entry := range g.Members(r.sdkStatic(isolate, "_portMap")) {
		port := entry.Ref.Target()
		if bits, _ := r.intField(port, "bitfield_"); entry.Kind != hs.LinkValue || bits&keepsAlive != keepsAlive {
			continue
		}
		// A ReceivePort of the program's feeds a stream of dart:async.
		handler, _ := r.Code(g.Follow(port, "handler_"))
		isForEvents := dartmodel.IsSDK(handler.Library) && handler.Library != "dart:async"
		ports = append(ports, hs.Port{Receiver: port, Address: g.Follow(port, "send_port_"), IsForEvents: isForEvents})
	}
	return ports
}

func (r *runtime) pendingTimers(isolate hs.ObjectID) (timers []hs.ObjectID) {
	for _, slot := range r.elements(r.g.Follow(r.sdkStatic(isolate, "_heap"), "_list")) {
		if callback := r.g.Follow(slot.Target(), "_callback"); callback != hs.None && !r.isNull(callback) {
			timers = append(timers, slot.Target())
		}
	}
	return timers
}

// The VM copies the function that an isolate is spawned with as it does a message, and never
// lets go of that copy. So each isolate that was ever started leaves what looks like an unread message.

// EntryPoint is one of the Capabilities. A closure that was really sent waits only while
// its receiver is busy with another, so without such a receiver it is an entry point.
func (r *runtime) EntryPoint(link hs.Link, target hs.ObjectID) hs.ObjectID {
	payload := r.g.Target(target, firstElement)
	if !r.isParked(link, target) || r.role(payload) != roleClosure || len(r.handling(payload)) > 0 {
		return hs.None
	}
	return payload
}

// isBareEntryPoint reports whether a persistent handle has one that has captured nothing. That costs a
// few bytes for each isolate, about which the program can do nothing.
func (r *runtime) isBareEntryPoint(target hs.ObjectID) bool {
	payload := r.g.Target(target, firstElement)
	if r.capacity(target) != messageLength || r.role(payload) != roleClosure {
		return false
	}
	context := r.store(payload)
	return context == hs.None || r.isNull(context)
}
