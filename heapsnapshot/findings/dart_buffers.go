package findings

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// leastSlack is what one object must waste to count. Every small list has a
// spare slot or two, and nobody can do anything about that.
const leastSlack = 1024

// pinnedBuffers finds buffers that only views hold, which show at most half of them.
func (d dartDetectors) pinnedBuffers(h *Heap) error {
	if d.lacksIntegers(h) {
		return nil
	}
	views := d.withRole(h, hs.DartView)
	shown := map[hs.ObjectID]int64{}
	for view := range views.All() {
		if buffer, bytes := d.Layout.View(view); d.Is(buffer, hs.DartTypedData) {
			shown[buffer] += bytes
		}
	}
	return h.reportPinned(views, shown)
}

// spareCapacity finds storage that is emptier than growth leaves it.
func (d dartDetectors) spareCapacity(h *Heap) error {
	for _, c := range h.Clusters(d.withRole(h, hs.DartGrowable, hs.DartBytesBuilder).All(), func(o hs.ObjectID) int64 {
		s := d.Layout.Storage(o, leastSlack)
		if s.Used < 0 || s.Used >= s.Fewest {
			return 0
		}
		return int64(float64(s.Bytes) * float64(s.Capacity-s.Used) / float64(s.Capacity))
	}) {
		s := d.Layout.Storage(c.Largest, leastSlack)
		title := h.Title(c.Largest)
		advice := "Storage does not shrink when entries are removed, so copy what is left into a new collection."
		if d.Is(c.Largest, hs.DartBytesBuilder) {
			title = "BytesBuilder"
			advice = "Allocate the exact size if it is known, or use BytesBuilder(copy: false)."
		}
		h.Report(c, fmt.Sprintf("A %s uses %s of its %s places%s", title, words.Number(s.Used), words.Number(s.Capacity), andOthers(c)), advice)
	}
	return nil
}

// bytesAsInts finds lists that spend a whole word on each number from 0 to 255.
func (d dartDetectors) bytesAsInts(h *Heap) error {
	if d.lacksIntegers(h) {
		return nil
	}
	g := d.Graph
	count := func(array hs.ObjectID) (n int64) {
		var highest int64
		for _, ref := range d.Layout.Slots(array) {
			value, isInteger := d.Integer(ref.Target())
			if isInteger && uint64(value) <= 255 {
				n++
				highest = max(highest, value)
			} else if !d.Is(ref.Target(), hs.DartNull) {
				return 0
			}
		}
		if highest <= 1 {
			return 0 // flags, or counters that have not started
		}
		return n
	}
	for _, c := range h.Clusters(d.withRole(h, hs.DartArray).All(), func(array hs.ObjectID) int64 {
		if g.Bytes(array) < leastSlack {
			return 0
		}
		if n := count(array); n > int64(len(d.Layout.Slots(array)))/4 && g.Class(h.Owner(array)).Kind == hs.KindList {
			return g.Bytes(array) - n
		}
		return 0
	}) {
		n := count(c.Largest)
		for i, array := range c.Objects {
			c.Objects[i] = h.Owner(array)
		}
		c.Largest = h.Owner(c.Largest)
		h.Report(c, fmt.Sprintf("A %s holds %s from 0 to 255%s", h.Title(c.Largest), words.Count(n, "number"), andOthers(c)),
			"If they are bytes, keep them in a Uint8List, which takes one byte for each.")
	}
	return nil
}

func (d dartDetectors) stringBuffers(h *Heap) error {
	for _, c := range h.Clusters(d.withRole(h, hs.DartStringBuffer).All(), h.Tree.Retained) {
		message := "A string is under construction in a StringBuffer"
		if length, known := d.BufferedLength(c.Largest); known {
			message += ", with " + words.Count(length, "char") + " so far"
		}
		h.Report(c, message+andOthers(c), "Joining the parts will take as much again. Write to a sink instead, as JsonUtf8Encoder and startChunkedConversion do.")
	}
	return nil
}
