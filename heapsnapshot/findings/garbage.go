package findings

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const kindGarbage = "garbage"

// garbage reports a heap that is at least a third dead, or a fifth if that is a lot.
// Any heap has some: no collection precedes a snapshot.
func garbage(h *Heap) error {
	g := h.Graph
	dead, err := reach.Dead(h.Ctx, g)
	if err != nil {
		return err
	}
	total := g.Total(dead)
	whole := total.Bytes + h.Tree.Retained(hs.Root)
	const aLot = 50_000_000
	if total.Bytes < h.MinBytes || total.Bytes < whole/3 && total.Bytes < max(aLot, whole/5) {
		return nil
	}
	remains := h.newContents()
	for o := range dead.All() {
		if g.Class(o).Origin != hs.OriginMetadata {
			remains.add(remains.titles.Of(o), hs.Total{Count: 1, Bytes: g.Bytes(o)})
		}
	}
	if remains.total.Bytes < h.MinBytes || remains.total.Bytes < total.Bytes/2 {
		return nil
	}
	message := fmt.Sprintf("%s of the heap is garbage, %s", words.Percent(total.Bytes, whole), remains.mostly())
	if g.Info().NoStack {
		message += "; some may be locals, which this snapshot cannot show"
	}
	h.drafts = append(h.drafts, &draft{Finding: Finding{
		Kind: kindGarbage, Signature: kindGarbage, Bytes: total.Bytes, Count: total.Count, Message: message,
		Holder: h.largestRemains(dead, total.Bytes), Path: paths.Path{}, Culprit: "temporary objects",
		Advice: "This is not a leak, but it was all allocated recently and raises the peak. Make fewer temporary copies.",
		Select: Selector{Dead: true}, Excuse: "the next collection frees it",
	}})
	return nil
}

// largestRemains names the kind of dead structure with the most bytes. Loose objects
// have no story to tell.
func (h *Heap) largestRemains(dead hs.Set, total int64) string {
	var byRoute route.Totals[route.ID]
	var most route.ID
	for o := range dead.All() {
		if h.cancel.Requested() {
			break
		}
		id := h.Of(o)
		byRoute.Add(id, hs.Total{Bytes: h.Graph.Bytes(o)})
		if byRoute.At(id).Bytes > byRoute.At(most).Bytes && h.Route(id).Parent != route.Rootless {
			most = id
		}
	}
	if most == 0 || byRoute.At(most).Bytes < total/10 {
		return "nothing"
	}
	return fmt.Sprintf("nothing; %s of it was %s", words.Bytes(byRoute.At(most).Bytes), h.PathTo(h.Forest(), h.Route(most).Example, true))
}
