package heapsnapshot

import "iter"

// Member is one reference of an object or of one of its parts.
type Member struct {
	Link
	Holder ObjectID
	Slot   int
	Ref    Ref
}

// rotator is a Runtime with collections that wrap around, such as a ring buffer.
type rotator interface {
	// FirstSlot is the slot of part at which owner's contents begin.
	FirstSlot(owner, part ObjectID) int
}

// Members yields all that owner holds as the programmer sees it: fields,
// elements, entries and captured variables, along with the hidden links that
// lead to them. The members of Root are the roots.
func (g *Graph) Members(owner ObjectID) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		// A place has visited done slots of holder, counting from first.
		type place struct {
			holder      ObjectID
			first, done int
		}
		var seen partSet
		pending := append(make([]place, 0, 4), place{holder: owner})
		for len(pending) > 0 {
			top := &pending[len(pending)-1]
			holder := top.holder
			refs := g.Refs(holder)
			if top.done == len(refs) {
				pending = pending[:len(pending)-1]
				continue
			}
			slot := top.first + top.done
			if slot >= len(refs) {
				slot -= len(refs)
			}
			top.done++
			member := Member{Link: g.runtime.Link(owner, holder, slot), Holder: holder, Slot: slot, Ref: refs[slot]}
			if !yield(member) {
				return
			}
			if part := member.Ref.Target(); member.Kind == LinkPart && part != owner && seen.add(part) {
				pending = append(pending, place{holder: part, first: g.firstSlot(owner, part)})
			}
		}
	}
}

func (g *Graph) firstSlot(owner, part ObjectID) int {
	if runtime, ok := g.runtime.(rotator); ok {
		return runtime.FirstSlot(owner, part)
	}
	return 0
}

// partSet guards against cycles. Most owners have one or two parts, which it
// remembers without allocating.
type partSet struct {
	few  [4]ObjectID
	many map[ObjectID]struct{}
}

func (s *partSet) add(o ObjectID) bool {
	for i, known := range s.few {
		switch known {
		case o:
			return false
		case None:
			s.few[i] = o
			return true
		}
	}
	if s.many == nil {
		s.many = map[ObjectID]struct{}{}
	}
	before := len(s.many)
	s.many[o] = struct{}{}
	return len(s.many) > before
}
