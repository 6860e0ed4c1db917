package dart

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A ListQueue keeps its elements in a ring, from _head up to _tail. The other
// slots of the ring are null, and there is always at least one.

// queueLink reads slot i of a queue's ring.
func (r *runtime) queueLink(queue hs.ObjectID, i int, isNull bool) hs.Link {
	size := len(r.elements(r.store(queue)))
	if i >= size {
		return unused // Only a damaged file gives a queue a second array.
	}
	head := r.queueHead(queue)
	index := (i - head + size) % size
	if isNull {
		tail, known := r.ringPosition(queue, "_tail")
		if !known || index >= (tail-head+size)%size {
			return unused
		}
	}
	return hs.Link{Kind: hs.LinkElement, Index: index}
}

// FirstSlot has heapsnapshot.Graph.Members list a queue from its head.
func (r *runtime) FirstSlot(owner, part hs.ObjectID) int {
	if r.role(owner) != roleQueue || r.capacity(part) == 0 {
		return 0
	}
	return firstElement + r.queueHead(owner)
}

func (r *runtime) ringPosition(queue hs.ObjectID, field string) (int, bool) {
	position, known := r.intField(queue, field)
	return int(position), known && position >= 0 && position < r.capacity(r.store(queue))
}

// queueHead is the slot of the ring that has the first element.
func (r *runtime) queueHead(queue hs.ObjectID) int {
	if head, known := r.ringPosition(queue, "_head"); known {
		return head
	}
	if head, known := r.queueHeads.Load(queue); known {
		return head.(int)
	}
	head := r.afterLongestGap(r.elements(r.store(queue)))
	r.queueHeads.Store(queue, head)
	return head
}

// afterLongestGap finds the head where _head is unboxed or has no value in the
// file. That is exact unless the queue holds nulls.
func (r *runtime) afterLongestGap(ring []hs.Ref) (head int) {
	gap := 0
	longest := 0
	// The second lap finds a gap that wraps around.
	for step := range 2 * len(ring) {
		i := step % len(ring)
		if r.isNull(ring[i].Target()) {
			gap++
			continue
		}
		if gap > longest {
			longest = gap
			head = i
		}
		gap = 0
	}
	return head
}
