package loader

import (
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/sysmem"
)

// meterInterval is how much input is read between two looks at the memory.
const meterInterval = 1 << 20

// meter ends an input before it takes more memory than there is. A header announces objects
// and references, but not strings, classes or data that has to be read whole, and a small
// compressed file can hold any amount of those.
type meter struct {
	io.Reader
	// announced is the memory that the header has accounted for. The decoder sets it
	// while another goroutine reads.
	announced atomic.Int64

	heapAtStart int64
	// unchecked is the input since the last look.
	unchecked int
	// approved is the unannounced memory that needs no further question to the system.
	approved int64
}

// metered returns in with a meter on it, unless the user forces the load.
func (r *reader) metered(in input) input {
	if !r.Force {
		in.meter = &meter{Reader: in.Reader, heapAtStart: heapInUse(), approved: leastChecked}
		in.Reader = in.meter
	}
	return in
}

func (m *meter) Read(b []byte) (int, error) {
	if m.unchecked >= meterInterval {
		if err := m.check(); err != nil {
			return 0, err
		}
		m.unchecked = 0
	}
	n, err := m.Reader.Read(b[:min(len(b), meterInterval)])
	m.unchecked += n
	return n, err
}

// check wants room for twice what is unannounced, since a full buffer doubles.
func (m *meter) check() error {
	taken := m.unannounced()
	if taken <= m.approved {
		return nil
	}
	if !fits(2*taken, sysmem.InOnePiece()) {
		runtime.GC()
		taken = m.unannounced()
		if most := sysmem.InOnePiece(); !fits(2*taken, most) {
			return fmt.Errorf("it is past the limit of memory: reading on may need %s more, but only %s is available; --force tries anyway",
				words.Bytes(2*taken), words.Bytes(most))
		}
	}
	m.approved = taken + taken/16
	return nil
}

func (m *meter) unannounced() int64 { return heapInUse() - m.heapAtStart - m.announced.Load() }

// heapInUse includes garbage that is not collected yet.
func heapInUse() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
