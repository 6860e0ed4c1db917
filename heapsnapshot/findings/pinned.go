package findings

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// reportPinned finds the buffers that only some views hold, which show at most half of them.
// shown has, by buffer, the bytes that its views show.
func (h *Heap) reportPinned(views hs.Set, shown map[hs.ObjectID]int64) error {
	g := h.Graph
	pinned := g.NewSet()
	for buffer, bytes := range shown {
		if size := g.Bytes(buffer); bytes <= size/2 && size-bytes >= leastSlack {
			pinned.Add(buffer)
		}
	}
	if pinned.First() == hs.None {
		return nil
	}
	// A frame, a handle or a ByteBuffer may still have the buffer that a view was made from.
	wanted, err := reach.Follow(h.Ctx, g, h.Program.Minus(views), func(_ hs.ObjectID, _ int, target hs.ObjectID) bool { return pinned.Has(target) })
	if err != nil {
		return err
	}
	pinned = pinned.Minus(wanted).Minus(reach.Roots(g, hs.LinkStatic))
	for _, c := range h.Clusters(pinned.All(), func(buffer hs.ObjectID) int64 { return h.Graph.Bytes(buffer) - shown[buffer] }) {
		h.Report(c, "A view of "+words.Bytes(shown[c.Largest])+" pins a buffer of "+words.Bytes(h.Graph.Bytes(c.Largest))+andOthers(c),
			"Copy the bytes out with sublist, or allocate the exact size. BytesBuilder.takeBytes returns such a view.")
	}
	return nil
}
