package inspector

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/heapprofiler"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/internal/sysmem"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// This file decides whether a program can bear a snapshot. V8 builds the whole graph and its
// text in the program's own memory, so the cost goes by the number of objects, and not by their size.

const (
	// What a snapshot takes for each object with its references. Node took 930 bytes for small
	// objects. A tab took 2,200 for those of a Flutter app, and more for the pieces of a rope, each of
	// which a recent V8 writes as three nodes.
	nodeBytesPerObject, tabBytesPerObject = 1000, 4000
	// bytesToCount is what it takes to count one object.
	bytesToCount = 100
	// smallObjectBytes is the least that a heap's objects have on average. A piece of a rope in a tab has about that.
	smallObjectBytes = 24
	// tabRoom is well below the 6 GB from which tabs were seen to crash, however much the machine has.
	tabRoom = 4 << 30
)

// census is what is known of the number of objects from an earlier snapshot or count.
type census struct {
	// That had so many objects in a heap of usedBytes, when the sampler had seen so much. All are 0 before the first.
	objects, usedBytes int64
	sampled            allocated
	// counted gets V8's count of them, when it is asked for one.
	counted    atomic.Int64
	isCounting bool
}

// allocated is what some samples stand for. objects is an upper bound.
type allocated struct{ bytes, objects int64 }

// add makes use of V8's scaling a sample up to a whole number of objects of its size. What it
// then has beyond samplingBytes is less than one of them.
func (a *allocated) add(samples []*heapprofiler.SamplingHeapProfileSample) {
	for _, sample := range samples {
		if sample != nil {
			bytes := int64(min(max(sample.Size, samplingBytes), 1<<40))
			a.bytes += bytes
			a.objects += bytes / max(smallObjectBytes, bytes-samplingBytes)
		}
	}
}

// mostObjects is those of the snapshot, and all that were allocated since. Growth that the samples missed counts as small objects.
func (c *census) mostObjects(usedBytes int64, sampled allocated) int64 {
	missedBytes := max(0, usedBytes-c.usedBytes-(sampled.bytes-c.sampled.bytes))
	return c.objects + sampled.objects - c.sampled.objects + missedBytes/smallObjectBytes
}

// noteCensus records that a heap with so many bytes in use has so many objects.
func (t *Target) noteCensus(objects, usedBytes int64) {
	t.census.objects = objects
	t.census.usedBytes = usedBytes
	t.census.sampled = t.allocatedSoFar()
}

// allocatedSoFar is nothing outside a watch, which alone has samples.
func (t *Target) allocatedSoFar() allocated {
	if t.sampler == nil {
		return allocated{}
	}
	return t.sampler.allocatedSoFar()
}

// checkCost fails if a snapshot of a heap with so many bytes in use may be the program's end, or is
// not worth its stop. isRunning is false in a pause, where V8 cannot count.
func (t *Target) checkCost(ctx context.Context, usedBytes int64, options target.CaptureOptions, isRunning bool) error {
	perObject := int64(nodeBytesPerObject)
	if t.entry.isTab() {
		perObject = tabBytesPerObject
	}
	room := t.room(ctx)
	fits := func(objects int64) bool { return objects*perObject <= room }
	// Each estimate is closer than the one before, and dearer.
	objects := usedBytes / smallObjectBytes
	// Without samples, only a count of just now says anything.
	if t.census.objects > 0 && (t.sampler != nil || t.census.isCounting) {
		objects = min(objects, t.census.mostObjects(usedBytes, t.allocatedSoFar()))
	}
	if options.MaxObjects > 0 && objects > options.MaxObjects {
		return target.ErrSpared
	}
	if !fits(objects) && !t.entry.isTab() {
		objects = min(objects, (usedBytes-t.bytesInLargeObjects(ctx))/smallObjectBytes)
	}
	estimate := "may have"
	if !fits(objects) && isRunning && objects*bytesToCount <= room {
		if counted := t.countObjects(ctx); counted > 0 {
			t.noteCensus(counted, usedBytes)
			objects = counted
			estimate = "has"
		}
	}
	if fits(objects) {
		return ctx.Err()
	}
	return fmt.Errorf("the program may not survive a snapshot: its heap of %s %s %s, for which V8 would take about %s more, and %s is safe; %w",
		words.Bytes(usedBytes), estimate, words.Count(objects, "object"), words.Bytes(objects*perObject), words.Bytes(room), target.ErrTooDear)
}

// room is how much memory a snapshot may take: half of what the program's machine has left.
func (t *Target) room(ctx context.Context) int64 {
	question := "process.availableMemory()"
	if t.entry.isTab() {
		question = "navigator.deviceMemory * 2 ** 30"
	}
	// An older Node does not tell, nor does a page that was served without TLS from afar.
	told, _ := evaluate[float64](ctx, t.session, question)
	available := int64(min(max(told, 0), 1<<50))
	if here := sysmem.OnMachine(); here > 0 && dial.IsLoopback(t.entry.socket.Host) && (available == 0 || here < available) {
		available = here
	}
	switch {
	case available == 0:
		return tabRoom
	case t.entry.isTab():
		return min(available/2, tabRoom)
	}
	return available / 2
}

// bytesInLargeObjects is the part of Node's heap that is in giant strings and arrays, which are few. It is 0 if Node does not tell.
func (t *Target) bytesInLargeObjects(ctx context.Context) (bytes int64) {
	type space struct {
		Name string `json:"space_name"`
		Used int64  `json:"space_used_size"`
	}
	spaces, _ := evaluate[[]space](ctx, t.session, `process.getBuiltinModule("v8").getHeapSpaceStatistics()`)
	for _, s := range spaces {
		if s.Name == "large_object_space" || s.Name == "new_large_object_space" {
			bytes += s.Used
		}
	}
	return bytes
}

// countObjects has V8 number all objects, which takes a tenth of a snapshot's time and memory. It is 0 if no count comes.
func (t *Target) countObjects(ctx context.Context) int64 {
	t.census.counted.Store(0)
	t.census.isCounting = true
	if _, err := call(ctx, t.session, heapprofiler.StartTrackingHeapObjects, heapprofiler.StartTrackingHeapObjectsParams{}); err != nil {
		return 0
	}
	for deadline := time.Now().Add(t.options.Timeout); time.Now().Before(deadline); time.Sleep(checkInterval) {
		// V8 sends the count from a timer.
		hasStopped := t.session.isClosed() || t.signals.AtEnd.IsRaised() || t.pauser.isHolding()
		if counted := t.census.counted.Load(); counted > 0 || hasStopped || ctx.Err() != nil {
			return counted
		}
	}
	return 0
}

// onCount takes V8's statistics, in which the number of a time is followed by its objects and their bytes.
// The first that it sends cover the whole heap.
func (c *census) onCount(statistics []int64) {
	var objects int64
	for i := 1; i < len(statistics); i += 3 {
		objects += min(max(statistics[i], 0), 1<<32)
	}
	c.counted.CompareAndSwap(0, objects)
}
