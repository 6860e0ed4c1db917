package holds

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// detours finds paths from the roots that avoid some blocked objects: the targets,
// and the objects between a hold's cut and them. A reference from an object without
// such a path only closes a cycle, and is no hold.
//
// Most objects' own paths will do. For the others it searches backward.
type detours struct {
	*finder
	// blocked includes the objects that were found to have no path.
	blocked scratchSet
	// clear is objects whose own path avoids blocked, and crossed those whose path does not.
	clear, crossed scratchSet
	// lastHop has the end of another path for some of the crossed.
	lastHop map[hs.ObjectID]route.Hop
	// steps counts the work done so far.
	steps int
}

func newDetours(f *finder) *detours {
	return &detours{
		finder:  f,
		blocked: scratchSet{Set: f.targets.Clone()},
		clear:   scratchSet{Set: f.g.NewSet()},
		crossed: scratchSet{Set: f.g.NewSet()},
	}
}

// block adds an object to those that paths must avoid, and reports whether it is new.
func (d *detours) block(o hs.ObjectID) bool {
	d.forgetPaths()
	return d.blocked.add(o)
}

// keepBlocked makes reset keep what is blocked now.
func (d *detours) keepBlocked() { d.blocked.added = nil }

// reset undoes the calls of block.
func (d *detours) reset() {
	d.forgetPaths()
	d.blocked.undo()
}

func (d *detours) forgetPaths() {
	d.clear.undo()
	d.crossed.undo()
	d.lastHop = nil
}

// isClear reports whether o's own path avoids all that is blocked.
func (d *detours) isClear(o hs.ObjectID) bool {
	known := o
	for known != hs.None && !d.clear.Has(known) && !d.crossed.Has(known) && !d.blocked.Has(known) {
		known = d.forest.Parent(known)
		d.steps++
	}
	isClear := known == hs.None || d.clear.Has(known)
	verdict := &d.crossed
	if isClear {
		verdict = &d.clear
	}
	for ; o != known; o = d.forest.Parent(o) {
		verdict.add(o)
	}
	return isClear
}

func (d *detours) hasPath(o hs.ObjectID) bool { return d.isClear(o) || d.lastHop[o].Holder != hs.None }

// reaches reports whether any path to o avoids all that is blocked. It remembers the
// outcome either way, so that the next search ends sooner.
func (d *detours) reaches(o hs.ObjectID) bool {
	if d.blocked.Has(o) {
		return false
	}
	if d.hasPath(o) {
		return true
	}
	// onward has the next hop towards o for each object that the search has met.
	onward := map[hs.ObjectID]route.Hop{o: {}}
	for queue := []hs.ObjectID{o}; len(queue) > 0 && d.cancel.Err() == nil; queue = queue[1:] {
		for h := range d.into(queue[0]) {
			d.steps++
			if _, met := onward[h.Holder]; met || d.blocked.Has(h.Holder) {
				continue
			}
			onward[h.Holder] = h
			if d.hasPath(h.Holder) {
				d.record(onward, h.Holder, o)
				return true
			}
			queue = append(queue, h.Holder)
		}
	}
	for met := range onward {
		d.blocked.add(met)
	}
	return false
}

func (d *detours) record(onward map[hs.ObjectID]route.Hop, from, to hs.ObjectID) {
	if d.lastHop == nil {
		d.lastHop = map[hs.ObjectID]route.Hop{}
	}
	for at := from; at != to; at = onward[at].Target {
		d.lastHop[onward[at].Target] = onward[at]
	}
}

// hopTo is the last hop of the path that reaches has found for o, or else of its own.
func (d *detours) hopTo(o hs.ObjectID) route.Hop {
	if h, found := d.lastHop[o]; found {
		return h
	}
	return d.forest.HopTo(o)
}

// pathTo is the whole of that path. It goes through the table of an ephemeron
// where a hold would, and so differs from the forest's, which goes through the key.
func (d *detours) pathTo(o hs.ObjectID) []route.Hop {
	var hops []route.Hop
	// An entry's value can hold its own table, so each is left by the table only once.
	tried := map[hs.ObjectID]bool{}
	for h := d.hopTo(o); h.Holder != hs.None; h = d.hopTo(h.Holder) {
		if h.IsFromKey() && !tried[h.Target] {
			tried[h.Target] = true
			if other := d.entryHop(d.forest.Entry(h)); d.reaches(other.Holder) {
				h = other
			}
		}
		hops = append(hops, h)
	}
	slices.Reverse(hops)
	return hops
}

// scratchSet is a set that can be emptied in the time that it took to fill, which
// matters when it is used many times for a few objects of a large heap.
type scratchSet struct {
	hs.Set
	added []hs.ObjectID
}

func (s *scratchSet) add(o hs.ObjectID) (isNew bool) {
	if s.Has(o) {
		return false
	}
	s.Add(o)
	s.added = append(s.added, o)
	return true
}

func (s *scratchSet) undo() {
	for _, o := range s.added {
		s.Remove(o)
	}
	s.added = s.added[:0]
}
