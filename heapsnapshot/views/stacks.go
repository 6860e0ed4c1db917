package views

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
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
	s := &profile{view: v, roots: tellingRoots(r), next: map[frameStep]int{}, slots: &dominatorSlots{view: v}, titles: route.NewTitles(r.Graph, r)}
	defer s.slots.close()
	if s.program, err = programIndex.Of(ctx, r.Graph); err != nil {
		return nil, err
	}
	dead, err := reach.Dead(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	s.addLive(set)
	garbage := s.step(-1, frameKey{title: garbageHeading}, hs.None)
	for o := range set.Intersect(dead).All() {
		if v.cancel.Requested() {
			break
		}
		frame := s.step(garbage, s.keyOfTitle(o), hs.None)
		s.frames[frame].Add(r.Graph.Bytes(o))
	}
	return s.frames, v.cancel.Err()
}

// profile collects the frames of Stacks.
type profile struct {
	*view
	roots   map[hs.ObjectID]hs.Link
	program hs.Set
	slots   *dominatorSlots
	titles  *route.Titles
	frames  []Frame
	keys    []frameKey
	next    map[frameStep]int
}

// frameKey is what the objects of a frame share.
type frameKey struct {
	link hs.Link
	// held is false if the dominator has no reference to the object.
	held bool
	// isEntry says that the dominator is instead the key of an ephemeron that has the object.
	isEntry               bool
	owner, title, library string
}

type frameStep struct {
	from int
	key  frameKey
}

func (s *profile) addLive(set hs.Set) {
	// stackTop is the visible object above the current one, and its frame.
	type stackTop struct {
		frame int
		owner hs.ObjectID
		title string
	}
	runtime := s.step(-1, frameKey{title: RuntimeHeading}, hs.None)
	walk := domwalk.From(s.tree, hs.Root, stackTop{frame: runtime, owner: hs.Root}, s.cancel)
	for walk.Next() {
		o, here := walk.Object(), walk.Above()
		if walk.IsLeaf() && !set.Has(o) {
			continue
		}
		if o != hs.Root && !s.IsPart(here.owner, o) {
			key := s.keyOf(here.owner, o)
			key.owner = here.title
			if here.owner == hs.Root && s.program.Has(o) {
				here.frame = -1
			}
			here = stackTop{frame: s.step(here.frame, key, here.owner), owner: o, title: key.title}
			walk.Enter(here)
		}
		if set.Has(o) {
			s.frames[here.frame].Add(s.Graph.Bytes(o))
		}
	}
}

func (s *profile) keyOfTitle(o hs.ObjectID) frameKey {
	title := s.titles.Of(o)
	return frameKey{title: s.titles.Text(title), library: s.titles.Class(title).Library}
}

func (s *profile) keyOf(owner, o hs.ObjectID) frameKey {
	key := s.keyOfTitle(o)
	if owner == hs.Root {
		key.link, key.held = s.roots[o]
	}
	if !key.held {
		if slot, found := s.slots.of(o); found {
			key.link = s.Link(owner, s.tree.Dominator(o), slot)
			key.held = true
		} else {
			key.isEntry = s.hasEntry(owner, o)
		}
	}
	key.link.Index = 0
	key.link.Key = hs.None
	if key.link.Kind == hs.LinkLocal {
		key.link.Scope = "" // who called does not make it another variable
	}
	return key
}

// step is the frame that key leads to from another. owner is the first object to have that step.
func (s *profile) step(from int, key frameKey, owner hs.ObjectID) int {
	to, known := s.next[frameStep{from, key}]
	if known {
		return to
	}
	to, folds := s.fold(from, key)
	if !folds {
		to = len(s.frames)
		s.frames = append(s.frames, s.newFrame(from, key, owner))
		s.keys = append(s.keys, key)
	}
	s.next[frameStep{from, key}] = to
	return to
}

// fold finds the frame on the stack that took the same step before. A stack that
// may get no deeper folds into its last frame.
func (s *profile) fold(from int, key frameKey) (to int, folds bool) {
	if from < 0 {
		return from, false
	}
	depth := 0
	to, folds = route.FoldBack(s, from, route.Unlimited, func(at int) bool {
		depth++
		// The elements of two lists are the same step only if the lists are.
		parent := s.frames[at].Parent
		return s.keys[at] == key && (key.link.Name != "" || at == from || parent >= 0 && s.keys[parent] == s.keys[from])
	})
	return to, folds || depth >= s.Depth
}

// StepBefore makes the frames a route.PathTree.
func (s *profile) StepBefore(frame int) (int, bool) {
	parent := s.frames[frame].Parent
	return parent, parent >= 0
}

func (s *profile) newFrame(parent int, key frameKey, owner hs.ObjectID) Frame {
	frame := Frame{Parent: parent, Name: key.title, Library: key.library}
	switch {
	case key.held:
		frame.Name = s.Label(owner, key.link, true) + ": " + key.title
	case key.isEntry:
		frame.Name = entryLabel + ": " + key.title
	case owner != hs.None:
		frame.Name = "shared: " + key.title
	}
	return frame
}
