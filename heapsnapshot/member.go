package heapsnapshot

import "iter"

// Member is one reference of an object or of one of its parts.
type Member struct {
	Link
	Holder ObjectID
	Slot   int
	Ref    Ref
}

// Members yields all that owner holds as the programmer sees it: fields,
// elements, entries and captured variables, along with the hidden links that
// lead to them. The members of Root are the roots.
func (g *Graph) Members(owner ObjectID) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		type place struct {
			holder ObjectID
			slot   int
		}
		var seen partSet
		pending := append(make([]place, 0, 4), place{holder: owner})
		for len(pending) > 0 {
			top := &pending[len(pending)-1]
			holder, slot := top.holder, top.slot
			refs := g.Refs(holder)
			if slot == len(refs) {
				pending = pending[:len(pending)-1]
				continue
			}
			top.slot++
			member := Member{Link: g.runtime.Link(owner, holder, slot), Holder: holder, Slot: slot, Ref: refs[slot]}
			if !yield(member) {
				return
			}
			if part := member.Ref.Target(); member.Kind == LinkPart && part != owner && seen.add(part) {
				pending = append(pending, place{holder: part})
			}
		}
	}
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
