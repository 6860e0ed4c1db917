package heapsnapshot

import (
	"iter"

	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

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
func (g *Graph) Members(owner ObjectID) iter.Seq[Member] { return g.members(owner, nil) }

// MembersIn is those of the Members whose targets are in a set. It is much quicker
// than leaving the others out afterwards, since it does not read their links.
func (g *Graph) MembersIn(owner ObjectID, targets Set) iter.Seq[Member] {
	return g.members(owner, &targets)
}

// Slot is a Member without the details of its link.
type Slot struct {
	Kind   LinkKind
	Holder ObjectID
	Slot   int
	Ref    Ref
}

// Slots yields the same as Members in half the time, for a caller that needs the whole links of only a few.
func (g *Graph) Slots(owner ObjectID) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		g.visitSlots(owner, nil, func(holder ObjectID, slot int, ref Ref) (LinkKind, bool) {
			kind := g.runtime.Link(owner, holder, slot).Kind
			return kind, yield(Slot{kind, holder, slot, ref})
		})
	}
}

func (g *Graph) members(owner ObjectID, targets *Set) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		g.visitSlots(owner, targets, func(holder ObjectID, slot int, ref Ref) (LinkKind, bool) {
			member := Member{Link: g.runtime.Link(owner, holder, slot), Holder: holder, Slot: slot, Ref: ref}
			return member.Kind, targets != nil && !targets.Has(ref.Target()) || yield(member)
		})
	}
}

// visitSlots goes through owner, and the parts that visit finds. With targets, it passes over the slots that lead neither there nor to a part.
func (g *Graph) visitSlots(owner ObjectID, targets *Set, visit func(holder ObjectID, slot int, ref Ref) (_ LinkKind, goOn bool)) {
	// A place has visited done slots of holder, counting from first.
	type place struct {
		holder      ObjectID
		first, done int
	}
	var seen partSet
	mayHaveParts := g.MayHaveParts(owner)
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
		if targets != nil {
			ahead := refs[slot:min(len(refs), slot+len(refs)-top.done)]
			if passed := g.countOthers(owner, mayHaveParts, ahead, *targets); passed > 0 {
				top.done += passed
				continue
			}
		}
		if slot%fetchedSlots == 0 && slot > 0 && targets == nil {
			g.prefetchClasses(refs[slot:min(len(refs), slot+fetchedSlots)])
		}
		top.done++
		target := refs[slot].Target()
		kind, goOn := visit(holder, slot, refs[slot])
		if !goOn {
			return
		}
		if kind == LinkPart && target != owner && seen.add(target) {
			pending = append(pending, place{holder: target, first: g.firstSlot(owner, target)})
		}
	}
}

// MayHaveParts is false if the runtime knows at a glance that nothing is a part of owner.
func (g *Graph) MayHaveParts(owner ObjectID) bool {
	return g.capabilities.MayHaveParts == nil || g.capabilities.MayHaveParts(owner)
}

// fetchedSlots is how many targets of a long collection are fetched together.
const fetchedSlots = 128

// prefetchClasses is Prefetch for the classes of some targets, which their links depend on.
func (g *Graph) prefetchClasses(refs []Ref) {
	var sum uint16
	for _, ref := range refs {
		sum += g.class.narrow[ref.Target()]
	}
	bulk.Consume(sum)
}

// countOthers counts the first of some references that lead neither into a set nor to a part of owner.
func (g *Graph) countOthers(owner ObjectID, mayHaveParts bool, refs []Ref, set Set) int {
	for i, ref := range refs {
		if i > 0 && ref == refs[i-1] {
			continue // Spare slots all have one target.
		}
		if set.Has(ref.Target()) || mayHaveParts && g.runtime.IsPart(owner, ref.Target()) {
			return i
		}
	}
	return len(refs)
}

func (g *Graph) firstSlot(owner, part ObjectID) int {
	if g.capabilities.FirstSlot == nil {
		return 0
	}
	return g.capabilities.FirstSlot(owner, part)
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
