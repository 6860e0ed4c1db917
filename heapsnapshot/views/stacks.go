package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Frame is the objects of one type that are held in one way below one other frame.
type Frame struct {
	// Parent is a lower index, or -1 at the top.
	Parent int
	// Name is like "Download.content: String". It has no ids, indices or keys, so
	// that it is the same in every snapshot.
	Name    string
	Library string
	// Total is the objects of the set at this frame, and not below it.
	hs.Total
}

// garbageHeading is the Name of the frame above the dead objects.
const garbageHeading = "garbage (not collected yet)"

// Stacks is the dominator tree above a set, as frames whose totals add up to the
// set's. A step that is on the stack already goes back to its frame, which folds
// chains and trees. What lies below Options.Depth counts for the frame above.
func Stacks(ctx context.Context, r paths.Reader, set hs.Set, options Options) ([]Frame, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	s := &stacker{view: v, roots: tellingRoots(r), next: map[frameStep]int{}, slots: bulk.Make[uint32](r.Graph.Len() + 1)}
	defer bulk.Release(s.slots)
	if s.program, err = reach.Program(ctx, r.Graph); err != nil {
		return nil, err
	}
	dead, err := reach.Dead(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	s.addLive(set)
	garbage := s.step(-1, frameKey{title: garbageHeading}, hs.None, hs.None)
	for o := range set.Intersect(dead).All() {
		if v.cancel.Requested() {
			break
		}
		frame := s.step(garbage, frameKey{title: s.BareTitle(o)}, hs.None, o)
		s.frames[frame].Add(r.Graph.Bytes(o))
	}
	return s.frames, v.cancel.Err()
}

type stacker struct {
	*view
	roots   map[hs.ObjectID]hs.Link
	program hs.Set
	// slots has, for each object, one more than the slot at which its dominator holds it.
	slots  []uint32
	frames []Frame
	keys   []frameKey
	next   map[frameStep]int
}

// frameKey is what the objects of a frame share.
type frameKey struct {
	link hs.Link
	// held is false if the dominator has no reference to the object.
	held         bool
	owner, title string
}

type frameStep struct {
	from int
	key  frameKey
}

func (s *stacker) addLive(set hs.Set) {
	type level struct {
		frame, end int
		owner      hs.ObjectID
		title      string
	}
	g := s.Graph
	from, to := s.tree.Span(hs.Root)
	runtime := s.step(-1, frameKey{title: RuntimeHeading}, hs.None, hs.None)
	levels := []level{{frame: runtime, end: to, owner: hs.Root}}
	for at := from; at < to && !s.cancel.Requested(); at++ {
		for levels[len(levels)-1].end <= at {
			levels = levels[:len(levels)-1]
		}
		o, end := s.tree.At(at)
		if end == at+1 && !set.Has(o) {
			continue
		}
		s.noteSlots(o, at, end)
		here := levels[len(levels)-1]
		if o != hs.Root && !s.IsPart(here.owner, o) {
			key := s.keyOf(here.owner, o)
			if key.owner = here.title; here.owner == hs.Root && s.program.Has(o) {
				here.frame = -1
			}
			last := here.end == end
			if here = (level{s.step(here.frame, key, here.owner, o), end, o, key.title}); last {
				levels[len(levels)-1] = here // a chain needs no stack
			} else if end > at+1 {
				levels = append(levels, here)
			}
		}
		if set.Has(o) {
			s.frames[here.frame].Add(g.Bytes(o))
		}
	}
}

// noteSlots saves searching a long list once for each of its elements.
func (s *stacker) noteSlots(o hs.ObjectID, at, end int) {
	if end == at+1 {
		return
	}
	for slot, ref := range s.Graph.Refs(o) {
		if target := ref.Target(); ref.IsStrong() && s.slots[target] == 0 && s.tree.Owner(target) == o {
			s.slots[target] = uint32(slot + 1)
		}
	}
}

func (s *stacker) keyOf(owner, o hs.ObjectID) frameKey {
	key := frameKey{title: s.BareTitle(o)}
	if owner == hs.Root {
		key.link, key.held = s.roots[o]
	}
	if !key.held && s.slots[o] != 0 {
		key.link, key.held = s.Link(owner, s.tree.Owner(o), int(s.slots[o]-1)), true
	}
	if key.link.Index, key.link.Key = 0, hs.None; key.link.Kind == hs.LinkLocal {
		key.link.Scope = "" // who called does not make it another variable
	}
	return key
}

// step is the frame that key leads to from another. o is the first object to take it.
func (s *stacker) step(from int, key frameKey, owner, o hs.ObjectID) int {
	to, known := s.next[frameStep{from, key}]
	if !known {
		if to = s.fold(from, key); to < 0 {
			to = len(s.frames)
			s.frames, s.keys = append(s.frames, s.newFrame(from, key, owner, o)), append(s.keys, key)
		}
		s.next[frameStep{from, key}] = to
	}
	return to
}

// fold is the frame on the stack that took the same step before, or -1.
func (s *stacker) fold(from int, key frameKey) int {
	depth := 0
	for at := from; at >= 0; at, depth = s.frames[at].Parent, depth+1 {
		// The elements of two lists are the same step only if the lists are.
		if parent := s.frames[at].Parent; s.keys[at] == key && (key.link.Name != "" || at == from || parent >= 0 && s.keys[parent] == s.keys[from]) {
			return at
		}
	}
	if depth >= s.Depth {
		return from
	}
	return -1
}

func (s *stacker) newFrame(parent int, key frameKey, owner, o hs.ObjectID) Frame {
	frame := Frame{Parent: parent, Name: key.title}
	if o != hs.None {
		frame.Library = s.Graph.Class(o).Library
	}
	switch {
	case key.held:
		frame.Name = s.Label(owner, key.link, true) + ": " + key.title
	case owner != hs.None && !slices.ContainsFunc(s.entries.WithValue(o), func(e hs.Ephemeron) bool { return e.Key == owner }):
		frame.Name = "shared: " + key.title
	case owner != hs.None:
		frame.Name = "its entry in a weak table: " + key.title
	}
	return frame
}
