package route

import (
	"math"
	"math/bits"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

// plainStep is a step that is known to read the same each time, without a look at its
// link. Reading links is the slow part of finding routes, and most steps are plain.
type plainStep struct {
	from ID
	slot uint32
	// target is the class of the target or, in an Exact, its title.
	target uint32
}

// anyElement is the slot of all elements of a list.
const anyElement = math.MaxUint32

// plainStepOf knows three kinds: a field of one of the program's classes, a collection's field for its
// storage, and an element of a list.
func (s *Routes) plainStepOf(from ID, owner hs.ObjectID, h Hop) (step plainStep, isPlain bool) {
	g := s.graph
	if g.FieldsVary() || h.IsFromKey() {
		return step, false
	}
	step = plainStep{from: from, slot: h.Slot, target: uint32(g.ClassID(h.Target))}
	switch class := g.Class(owner); {
	case class.Origin == hs.OriginApp && owner == h.Holder:
	case class.Kind.IsCollection() && owner == h.Holder && int(h.Slot) < len(class.Fields) && g.Class(h.Target).Kind == hs.KindList:
	case class.Kind == hs.KindList && isSurelyElement(g.Class(h.Target)) && int(h.Slot) >= len(g.Class(h.Holder).Fields):
		step.slot = anyElement
	default:
		return step, false
	}
	if s.exact != nil {
		step.target = uint32(s.exact.titleOf(h.Target))
	}
	return step, true
}

// isSurelyElement rules out what else a list holds: its storage, its type, its length and null.
func isSurelyElement(class *hs.Class) bool {
	return class.Origin <= hs.OriginSDK && class.Kind != hs.KindList && class.Kind != hs.KindScalar
}

// plainSteps remembers where plain steps have led. Of two that hash alike it keeps the later.
type plainSteps []takenStep

type takenStep struct {
	plainStep
	to ID
}

func newPlainSteps(g *hs.Graph) plainSteps {
	const mostBits = 15
	return make(plainSteps, 1<<min(bits.Len(uint(g.Len()/64)), mostBits))
}

func (p plainSteps) placeOf(step plainStep) *takenStep {
	hash := digest.Mix(uint64(step.from)<<32|uint64(step.slot), uint64(step.target))
	return &p[hash&uint64(len(p)-1)]
}
