package route

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// slots has the Slot of each object's last hop. Nearly all fit into 16 bits. The others
// are those of the elements of long lists, which mostly lie side by side.
type slots struct {
	narrow []uint16
	wide   bulk.Sparse[uint32]
}

const (
	// narrowFromKey is what fromKey is to a wide slot.
	narrowFromKey = 1 << 15
	isWide        = narrowFromKey - 1
)

func newSlots(g *hs.Graph) slots {
	return slots{narrow: bulk.Make[uint16](g.Len() + 1), wide: bulk.NewSparse[uint32](g.Len() + 1)}
}

func (s *slots) at(o hs.ObjectID) uint32 {
	slot := uint32(s.narrow[o])
	if slot == isWide {
		return s.wide.At(uint32(o))
	}
	return slot&^narrowFromKey | slot&narrowFromKey<<16
}

func (s *slots) set(o hs.ObjectID, slot uint32) {
	if slot&^fromKey >= isWide {
		s.narrow[o] = isWide
		s.wide.Set(uint32(o), slot)
		return
	}
	s.narrow[o] = uint16(slot) | uint16(slot>>16)
}
