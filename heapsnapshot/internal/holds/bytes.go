package holds

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Share is the part that one hold has in what letting go of all would free. The figures
// can depend on the steps at which the holds are broken, and are those of the worst case.
type Share struct {
	// KeptBytes would stay, at most, if all other holds let go. Several holds can keep the same bytes.
	KeptBytes int64
	// FreedBytes goes, at least, when this hold and those listed before it let go.
	FreedBytes int64
}

// findFreed finds exactly what the targets retain, and returns its bytes. For one
// object the tree has them, unless the tree misses what an ephemeron depends on.
func (f *finder) findFreed(p Prepared) (bytes int64, err error) {
	f.freedIsDominated = len(f.outermost) == 1 && f.entriesSurvive()
	switch {
	case f.tree == nil:
		f.freed, err = p.retained()
	case f.freedIsDominated:
		return f.tree.Retained(f.outermost[0]), nil
	default:
		f.freed, err = reach.Retained(f.ctx, f.g, f.targets)
	}
	if err != nil {
		return 0, err
	}
	return f.g.Total(f.freed).Bytes, nil
}

// entriesSurvive reports whether each ephemeron stays as long as the object from which
// the tree hangs its value does. The path to the other of its table and its key must
// then depend neither on a target nor on an ephemeron.
func (f *finder) entriesSurvive() bool {
	checked := f.g.NewSet(hs.None)
	for _, entry := range f.g.Ephemerons() {
		o := entry.Holder
		if f.forest.Entries().Anchor(entry) == entry.Holder {
			o = entry.Key
		}
		for ; !checked.Has(o) && f.forest.IsLive(o); o = f.forest.Parent(o) {
			checked.Add(o)
			if f.targets.Has(o) || f.forest.HopTo(o).IsFromKey() {
				return false
			}
		}
	}
	return true
}

// dominatedBytes is a quick lower bound of what the references to some targets keep.
func (f *finder) dominatedBytes(cut []route.Hop) int64 {
	var bytes int64
	// The references to one target are next to each other.
	var last hs.ObjectID
	for _, h := range cut {
		if h.Target != last {
			bytes += f.tree.Retained(h.Target)
		}
		last = h.Target
	}
	return bytes
}

// weigh finds how much each direct hold keeps, so that the largest are listed.
func (f *finder) weigh(direct []*Hold) {
	for _, hold := range direct {
		hold.order.bytes = f.dominatedBytes(hold.levels.cut())
	}
	sortHolds(direct)
	// Once the steps are used up, the lower bound has to do for the order.
	walk := f.newKeptWalk(f.freed)
	walk.stepsLeft /= 4
	for _, hold := range direct {
		if walk.stepsLeft > 0 {
			hold.order.bytes = walk.keep(hold.levels.cut())
			walk.kept.undo()
		}
	}
}

// sortByShare finds the share of each listed hold, and sorts them.
func (f *finder) sortByShare(listed, unlisted []*Hold) error {
	// A target that stays can lead back to the later steps of a broken hold, and so keep more.
	walk := f.newKeptWalk(f.freed)
	if slices.ContainsFunc(listed, func(hold *Hold) bool { return hold.levels.len() > 1 }) {
		cutOff, err := f.cutOff(slices.Concat(listed, unlisted))
		if err != nil {
			return err
		}
		walk.cutOff = cutOff
	}
	for _, hold := range listed {
		if walk.stepsLeft > 0 {
			hold.Share = &Share{KeptBytes: walk.keep(hold.levels.cut())}
			hold.order.bytes = hold.Share.KeptBytes
			walk.kept.undo()
		}
	}
	sortHolds(listed)

	// What the first holds free is what the later ones do not keep.
	left := f.g.Total(f.freed).Bytes
	for _, hold := range unlisted {
		left -= walk.keep(hold.levels.cut())
	}
	for _, hold := range slices.Backward(listed) {
		if hold.Share != nil {
			hold.Share.FreedBytes = left
		}
		left -= walk.keep(hold.levels.cut())
	}
	return f.cancel.Err()
}

// cutOff is all that goes when each hold lets go at its cut.
func (f *finder) cutOff(holds []*Hold) (hs.Set, error) {
	// The set of holders spares most references the look-up.
	holders := f.g.NewSet()
	isCut := map[reach.Edge]bool{}
	for _, hold := range holds {
		for _, h := range hold.levels.cut() {
			if f.cancel.Requested() {
				return hs.Set{}, f.cancel.Err()
			}
			edge := f.forest.Edge(h)
			holders.Add(edge.Holder)
			isCut[edge] = true
		}
	}
	return reach.Freed(f.ctx, f.g, func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
		return holders.Has(holder) && isCut[reach.Edge{Holder: holder, Slot: slot}] || f.lapses(holder, target)
	})
}

// keptWalk marks what holds keep alive among the objects that are cut off.
type keptWalk struct {
	*finder
	cutOff hs.Set
	kept   scratchSet
	// stepsLeft bounds the walks for single holds. Each can go through all that is
	// freed, and there can be any number of holds.
	stepsLeft int
}

func (f *finder) newKeptWalk(cutOff hs.Set) *keptWalk {
	const steps, stepsPerObject = 2_000_000, 8
	return &keptWalk{finder: f, cutOff: cutOff, kept: scratchSet{Set: f.g.NewSet()}, stepsLeft: steps + stepsPerObject*cutOff.Len()}
}

// keep marks what some references keep, and returns the freed bytes that were not marked before.
func (w *keptWalk) keep(cut []route.Hop) int64 {
	next := len(w.kept.added)
	for _, h := range cut {
		w.reach(h.Target)
	}
	var bytes int64
	for ; next < len(w.kept.added) && !w.cancel.Requested(); next++ {
		o := w.kept.added[next]
		if w.freed.Has(o) {
			bytes += w.g.Bytes(o)
		}
		w.visit(o)
	}
	return bytes
}

func (w *keptWalk) visit(o hs.ObjectID) {
	w.stepsLeft--
	for slot, ref := range w.g.Refs(o) {
		if ref.IsStrong() || ref.IsConditional() && w.stays(w.g.EphemeronKey(o, slot)) {
			w.reach(ref.Target())
		}
	}
	for _, entry := range w.forest.Entries().WithKey(o) {
		if w.stays(entry.Holder) {
			w.reach(entry.Value)
		}
	}
}

func (w *keptWalk) reach(o hs.ObjectID) {
	if w.cutOff.Has(o) {
		w.kept.add(o)
	}
}

// stays reports whether the key or the table of an ephemeron may be alive afterwards.
func (w *keptWalk) stays(o hs.ObjectID) bool {
	return w.kept.Has(o) || w.forest.IsLive(o) && !w.freed.Has(o)
}
