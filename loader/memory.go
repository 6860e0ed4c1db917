package loader

import (
	"fmt"
	"runtime"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sysmem"
)

// cost is the bytes of memory for each object and each reference.
type cost struct{ object, reference int64 }

func (c cost) of(objects, references int64) int64 { return objects*c.object + references*c.reference }

var (
	// dartCost and v8Cost are what it takes to read a snapshot and mark its live objects.
	dartCost = cost{object: 24, reference: 4}
	v8Cost   = cost{object: 40, reference: 9}
	// indexCost is what the indexes of dominators and suspects add; see docs/performance.md.
	indexCost = cost{object: 32, reference: 4}
)

const (
	// leastChecked spares a small snapshot the time that it takes to ask the system.
	leastChecked = 16 << 20
	// mostHeldUnchecked ends that once many small ones have added up.
	mostHeldUnchecked = 128 << 20
)

// heapAtFirstLoad is what the program had before any snapshot, which may include a ballast that takes no memory.
var heapAtFirstLoad = sync.OnceValue(heapInUse)

// plainlyFits reports whether so many more bytes can be had without swapping or collecting.
func plainlyFits(need int64) bool {
	return need < leastChecked && heapInUse()-heapAtFirstLoad() < mostHeldUnchecked || fits(need, sysmem.Available(false))
}

// checkMemory refuses a snapshot that cannot even be read, because a Go program
// does not survive running out of memory. If only its indexes may not fit, it warns.
func (r *reader) checkMemory(c cost, objects, references int64) error {
	toRead := c.of(objects, references)
	inAll := toRead + indexCost.of(objects, references)
	if plainlyFits(inAll) {
		return nil
	}
	// A snapshot that was unloaded may still be in the way.
	runtime.GC()
	if most := sysmem.Available(true); !r.Force && !fits(toRead, most) {
		return fmt.Errorf("this snapshot has %s and needs about %s of memory just to be read, but only %s is available; --force tries anyway",
			words.Count(objects, "object"), words.Bytes(toRead), words.Bytes(most))
	}
	if available := sysmem.Available(false); !r.isMemoryShort && !fits(inAll, available) {
		r.isMemoryShort = true
		r.warn(fmt.Sprintf("this snapshot has %s and needs about %s of memory, but only %s is available",
			words.Count(objects, "object"), words.Bytes(inAll), words.Bytes(available)))
	}
	return nil
}

// scratchPerObject is what a command takes besides its indexes, for sets, queues and groups.
const scratchPerObject = 8

// guardMemory makes an analysis of g fail with an error if its indexes cannot fit.
func (o Options) guardMemory(g *hs.Graph) {
	if o.Force {
		return
	}
	scratch := scratchPerObject * int64(g.Len())
	g.GuardMemory(func(bytes int64) error {
		need := bytes + scratch
		if plainlyFits(need) {
			return nil
		}
		runtime.GC()
		if most := sysmem.Available(true); !fits(need, most) {
			return fmt.Errorf("this needs about %s more memory, but only %s is available; unload a snapshot, or load with --force to try anyway",
				words.Bytes(need), words.Bytes(most))
		}
		return nil
	})
}

// fits takes an available amount of 0 for unknown.
func fits(need, available int64) bool { return available == 0 || need <= available }
