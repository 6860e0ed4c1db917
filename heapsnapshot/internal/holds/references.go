package holds

import (
	"iter"
	"slices"
	"sort"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// IsConstant reports whether the runtime of g knows o to be a constant.
func IsConstant(g *hs.Graph, o hs.ObjectID) bool {
	isConstant := g.Capabilities().IsConstant
	return isConstant != nil && isConstant(o)
}

// IsFixed reports whether a link lasts as long as its owner, whatever the program does.
func IsFixed(link hs.Link) bool {
	return link.Kind == hs.LinkPart || link.Kind == hs.LinkCaptured && link.Name == "this"
}

// lapses reports whether a reference goes by itself, once the others to its target have.
func (f *finder) lapses(holder, target hs.ObjectID) bool {
	isWeakTable := f.g.Capabilities().IsWeakTable
	return isWeakTable != nil && isWeakTable(holder) && f.forest.IsShared(target)
}

// into yields the references that keep o alive, except from what o itself or a
// target dominates: no path needs those to get here.
func (f *finder) into(o hs.ObjectID) iter.Seq[route.Hop] {
	return func(yield func(route.Hop) bool) {
		offer := func(h route.Hop) bool {
			if f.cancel.Requested() {
				return false
			}
			return f.belowTarget(h.Holder) || f.dominates(o, h.Holder, f.toOthers) || f.lapses(h.Holder, h.Target) || yield(h)
		}
		for in := range f.referrers.To(o) {
			isStrong := f.g.Refs(in.Holder)[in.Slot].IsStrong()
			if isStrong && !offer(route.Hop{Holder: in.Holder, Slot: uint32(in.Slot), Target: o}) {
				return
			}
		}
		for _, entry := range f.forest.Entries().WithValue(o) {
			if !offer(f.entryHop(entry)) {
				return
			}
		}
	}
}

// entryHop is how an ephemeron holds its value. Letting go of the key or of the table
// frees the value, so a hold needs only one of them. That is the key, which is what
// a program is meant to let go of, unless it cannot.
func (f *finder) entryHop(entry hs.Ephemeron) route.Hop {
	if f.forest.Entries().Anchor(entry) == entry.Holder || f.forest.IsProgram(entry.Holder) && IsConstant(f.g, entry.Key) {
		return route.Hop{Holder: entry.Holder, Slot: uint32(entry.Slot), Target: entry.Value}
	}
	return route.EntryHop(entry, slices.Index(f.forest.Entries().WithKey(entry.Key), entry))
}

func (f *finder) belowTarget(o hs.ObjectID) bool {
	if f.tree == nil {
		return f.freed.Has(o) && (f.freedIsDominated || f.dominates(f.outermost[0], o, f.toTarget))
	}
	position, _ := f.tree.Span(o)
	i := sort.Search(len(f.outermost), func(i int) bool {
		_, end := f.tree.Span(f.outermost[i])
		return end > position
	})
	return i < len(f.outermost) && f.tree.Dominates(f.outermost[i], o)
}

// linkOf reads a hop, and tells which visible object has it.
func (f *finder) linkOf(h route.Hop) (owner hs.ObjectID, link hs.Link) {
	owner = f.routes.Owner(h.Holder)
	return owner, f.forest.ShownLink(f.reader, owner, h)
}

// isRoot reports whether a path may start with h. A compiler can keep static
// fields in an ordinary object, and what holds that is of no interest.
func (f *finder) isRoot(h route.Hop) bool {
	// In a heap without those, spare finding a holder's owner, which takes a walk up its path.
	if !route.HasInnerStatics(f.g) && h.Holder != hs.Root && !f.g.Runtime().IsPart(hs.Root, h.Holder) {
		return false
	}
	owner, link := f.linkOf(h)
	return owner == hs.Root || link.Kind == hs.LinkStatic
}

// holdKey is what the references of one hold share.
type holdKey struct {
	owner route.ID
	link  route.Key
	// table tells the entries of two Expandos apart.
	table route.ID
	// detour says that the holder's own path, and so its route, is not the one that holds.
	detour bool
	// ofHost is all that is set for the references that isUnintended picks.
	ofHost bool
}

// isUnintended reports whether a reference is one that the runtime or the browser has by itself, to
// an object that it keeps in any case. A node has dozens and a prototype thousands. They make one hold.
func (f *finder) isUnintended(h route.Hop) bool {
	if f.g.Capabilities().Ownership == nil {
		return false
	}
	_, link := f.linkOf(h)
	isNameless := link.Kind == hs.LinkPhrase || link.Kind == hs.LinkInternal
	return link.IsHosts() || isNameless && route.StandingOf(f.g, h) != hs.Deliberate
}

// groupByStep groups references that read alike, and whose holders are held alike.
// Telling the holders that need a detour from the others is slow, and so optional.
func (f *finder) groupByStep(hops []route.Hop, byDetour bool) [][]route.Hop {
	if len(hops) == 1 {
		return [][]route.Hop{hops}
	}
	locals := f.lastingLocals(hops)
	var table bulk.Grouping[holdKey, []route.Hop]
	for _, h := range hops {
		owner, link := f.linkOf(h)
		named := h
		if link.Kind == hs.LinkLocal {
			named = locals[local{link.Thread, h.Target}]
			_, link = f.linkOf(named)
		}
		key := holdKey{owner: f.routes.Of(owner), link: f.routes.KeyOfLink(owner, link)}
		key.detour = byDetour && !f.detours.isClear(h.Holder)
		if h.IsFromKey() {
			key.table = f.routes.Of(f.forest.Entry(h).Holder)
		}
		if f.isUnintended(h) {
			key = holdKey{ofHost: true}
		}
		cut, _ := table.At(key)
		*cut = append(*cut, h)
		// The first of a cut is the one that is shown.
		if link.Kind == hs.LinkLocal && h == named || key.ofHost && h == f.forest.HopTo(h.Target) {
			last := len(*cut) - 1
			(*cut)[0], (*cut)[last] = (*cut)[last], (*cut)[0]
		}
		if f.cancel.Requested() {
			break
		}
	}
	cuts := make([][]route.Hop, len(table.Groups))
	for i, cut := range table.Groups {
		cuts[i] = *cut
	}
	return cuts
}

// local is an object on one thread's stack.
type local struct {
	thread string
	target hs.ObjectID
}

// lastingLocals picks one slot for each object on a stack. A caller's local is also
// its callees' argument, and that is one hold. It goes by the outermost frame of
// the program's, which is the last to let go.
func (f *finder) lastingLocals(hops []route.Hop) map[local]route.Hop {
	locals := map[local]route.Hop{}
	for _, h := range hops {
		if f.cancel.Requested() {
			break
		}
		if f.routes.Owner(h.Holder) != hs.Root {
			continue
		}
		_, link := f.linkOf(h)
		key := local{link.Thread, h.Target}
		// Frames come innermost first.
		if _, known := locals[key]; link.Kind == hs.LinkLocal && (link.App || !known) {
			locals[key] = h
		}
	}
	return locals
}
