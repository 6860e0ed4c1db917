package dart

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// leastSlack is what one object must waste to count. Every small list has a
// spare slot or two, and nobody can do anything about that.
const leastSlack = 1024

// pinnedBuffers finds buffers that only views hold, which show at most half of them.
func (r *runtime) pinnedBuffers(h *findings.Heap) error {
	if r.lacksIntegers(h) {
		return nil
	}
	g := r.g
	views := r.withRole(h, roleView)
	shown := map[hs.ObjectID]int64{}
	pinned := g.NewSet()
	for view := range views.All() {
		length, _ := r.Length(view)
		shown[g.Target(view, viewBacking)] += length * r.layout(view).width
	}
	for buffer, bytes := range shown {
		if size := g.Bytes(buffer); r.role(buffer) == roleTypedData && bytes <= size/2 && size-bytes >= leastSlack {
			pinned.Add(buffer)
		}
	}
	if pinned.First() == hs.None {
		return nil
	}
	// A frame or a handle may still have the buffer that a view was made from.
	holders := h.Program.Minus(views)
	wanted, err := reach.Follow(h.Ctx, g, holders, func(_ hs.ObjectID, _ int, target hs.ObjectID) bool { return pinned.Has(target) })
	if err != nil {
		return err
	}
	pinned = pinned.Minus(wanted).Minus(reach.Roots(g, hs.LinkStatic))
	for _, c := range h.Clusters(pinned.All(), func(buffer hs.ObjectID) int64 { return g.Bytes(buffer) - shown[buffer] }) {
		h.ReportPinnedBuffer(c, shown[c.Worst])
	}
	return nil
}

// room is how many slots or bytes o has in use, how many it has, and what they cost.
func (r *runtime) room(o hs.ObjectID) (used, capacity, bytes int64) {
	g := r.g
	l := r.layout(o)
	if l.role == roleNone {
		buffer := g.Follow(o, "_buffer")
		used, known := r.intField(o, "_length")
		capacity, _ = r.Length(buffer)
		if !known {
			used = capacity
		}
		return used, capacity, g.Bytes(buffer)
	}
	capacity = r.capacity(r.store(o))
	bytes = g.Bytes(r.store(o)) + g.Bytes(g.Target(o, l.index))
	if l.role == roleLinked && l.kind == hs.KindMap {
		capacity /= 2
	}
	if bytes < leastSlack {
		return capacity, capacity, bytes
	}
	used, _ = r.Length(o)
	return used, capacity, bytes
}

// spareCapacity finds storage that is emptier than growth by doubling leaves it.
func (r *runtime) spareCapacity(h *findings.Heap) error {
	owners := r.withRole(h, roleGrowable, roleLinked, roleQueue, roleHashed).Union(named(h, "_CopyingBytesBuilder"))
	for _, c := range h.Clusters(owners.All(), func(o hs.ObjectID) int64 {
		used, capacity, bytes := r.room(o)
		// A hash table with buckets doubles when it is three quarters full.
		if used < 0 || used >= capacity/2 || r.role(o) == roleHashed && used >= capacity/4 || bytes < leastSlack {
			return 0
		}
		return int64(float64(bytes) * float64(capacity-used) / float64(capacity))
	}) {
		used, capacity, _ := r.room(c.Worst)
		title := h.Title(c.Worst)
		advice := "Storage does not shrink as entries are removed: copy what is left into a new collection."
		if r.role(c.Worst) == roleNone {
			title = "BytesBuilder"
			advice = "Allocate the exact size if it is known, or use BytesBuilder(copy: false)."
		}
		h.Report(c, fmt.Sprintf("A %s uses %s of its %s places%s", title, words.Number(used), words.Number(capacity), c.Others()), advice)
	}
	return nil
}

// bytesAsInts finds lists that spend a whole word on each number from 0 to 255.
func (r *runtime) bytesAsInts(h *findings.Heap) error {
	if r.lacksIntegers(h) {
		return nil
	}
	g := r.g
	count := func(array hs.ObjectID) (n int64) {
		var highest int64
		for _, ref := range r.elements(array) {
			value, isInteger := r.integer(ref.Target())
			if isInteger && uint64(value) <= 255 {
				n++
				highest = max(highest, value)
			} else if !r.isNull(ref.Target()) {
				return 0
			}
		}
		if highest <= 1 {
			return 0 // flags, or counters that have not started
		}
		return n
	}
	for _, c := range h.Clusters(r.withRole(h, roleArray).All(), func(array hs.ObjectID) int64 {
		if g.Bytes(array) < leastSlack {
			return 0
		}
		if n := count(array); n > r.capacity(array)/4 && g.Class(h.Owner(array)).Kind == hs.KindList {
			return g.Bytes(array) - n
		}
		return 0
	}) {
		n := count(c.Worst)
		for i, array := range c.Objects {
			c.Objects[i] = h.Owner(array)
		}
		c.Worst = h.Owner(c.Worst)
		h.Report(c, fmt.Sprintf("A %s holds %s from 0 to 255%s", h.Title(c.Worst), words.Count(n, "number"), c.Others()),
			"If they are bytes, keep them in a Uint8List, which takes one byte for each.")
	}
	return nil
}

func (r *runtime) stringBuffers(h *findings.Heap) error {
	for _, c := range h.Clusters(named(h, "StringBuffer").All(), h.Tree.Retained) {
		message := "A string is under construction in a StringBuffer"
		if length, known := r.intField(c.Worst, "_partsCodeUnits"); known {
			message += ", with " + words.Count(length, "char") + " so far"
		}
		h.Report(c, message+c.Others(), "Joining the parts will take as much again. Write to a sink instead, as JsonUtf8Encoder and startChunkedConversion do.")
	}
	return nil
}
