package route

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// SamePath reports whether the paths of some objects take the same steps as that of
// example, each as often, so that its general path is true of them all.
func (s *Exact) SamePath(example hs.ObjectID, objects []hs.ObjectID) bool {
	id := s.Of(example)
	if slices.ContainsFunc(objects, func(o hs.ObjectID) bool { return s.Of(o) != id }) {
		return false
	}
	for ; id > Rootless; id = s.routes[id].Parent {
		if s.routes[id].endsLoop {
			return s.sameSteps(example, objects)
		}
	}
	return true
}

// sameSteps compares paths step by step, from their ends.
func (s *Exact) sameSteps(example hs.ObjectID, objects []hs.ObjectID) bool {
	var steps []ID
	for o := example; o != hs.None; o = s.Above(o) {
		steps = append(steps, s.Of(o))
	}
	// Paths share their beginnings. An object that has been compared keeps how many
	// steps were left at it, so that no object is compared twice.
	if s.stepsLeft == nil {
		s.stepsLeft = make([]uint32, s.graph.Len()+1)
	}
	var compared []hs.ObjectID
	defer func() {
		for _, o := range compared {
			s.stepsLeft[o] = 0
		}
	}()
	for _, o := range objects {
		rest := steps
		for ; o != hs.None && s.stepsLeft[o] == 0; o = s.Above(o) {
			if len(rest) == 0 || s.Of(o) != rest[0] {
				return false
			}
			s.stepsLeft[o] = uint32(len(rest))
			compared = append(compared, o)
			rest = rest[1:]
		}
		if int(s.stepsLeft[o]) != len(rest) {
			return false
		}
	}
	return true
}
