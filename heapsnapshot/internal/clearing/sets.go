package clearing

import "slices"

// setID names a set of labels. Millions of objects share a few sets.
type setID uint32

const (
	// unreached is for an object to which no path is known.
	unreached setID = iota
	emptySet
)

// node is a set as a list: one label, and the set of all others. Lists share their
// tails, as paths share their starts.
type node struct {
	label Label
	rest  setID
	size  uint32
}

type extension struct {
	set   setID
	label Label
}

type sets struct {
	nodes    []node
	extended map[extension]setID
	// isUsed says which labels are in any set, which spares the search for a new one.
	isUsed []bool
	// marks and kept are scratch space for intersect. A label is marked if it has the current stamp.
	marks []uint64
	stamp uint64
	kept  []Label
}

func newSets(labels int) *sets {
	return &sets{
		nodes: make([]node, emptySet+1), extended: map[extension]setID{},
		isUsed: make([]bool, labels), marks: make([]uint64, labels),
	}
}

func (s *sets) size(set setID) int { return int(s.nodes[set].size) }

func (s *sets) has(set setID, label Label) bool {
	if !s.isUsed[label] {
		return false
	}
	for ; set != emptySet; set = s.nodes[set].rest {
		if s.nodes[set].label == label {
			return true
		}
	}
	return false
}

// with is a set and one more label.
func (s *sets) with(set setID, label Label) setID {
	if label == 0 || s.nodes[set].label == label {
		return set
	}
	key := extension{set, label}
	larger, found := s.extended[key]
	if found {
		return larger
	}
	larger = set
	if !s.has(set, label) {
		larger = setID(len(s.nodes))
		s.nodes = append(s.nodes, node{label: label, rest: set, size: s.nodes[set].size + 1})
		s.isUsed[label] = true
	}
	s.extended[key] = larger
	return larger
}

func (s *sets) union(a, b setID) setID {
	for ; b != emptySet; b = s.nodes[b].rest {
		a = s.with(a, s.nodes[b].label)
	}
	return a
}

// intersect keeps the labels of set that are in other or in more. It returns set
// itself if that is all of them.
func (s *sets) intersect(set, other setID, more Labels) setID {
	s.stamp++
	s.marks[more[0]] = s.stamp
	s.marks[more[1]] = s.stamp
	// Only the labels before the tail that both lists share need a look.
	s.kept = s.kept[:0]
	tail := set
	for tail != other {
		if s.nodes[tail].size > s.nodes[other].size {
			s.kept = append(s.kept, s.nodes[tail].label)
			tail = s.nodes[tail].rest
		} else {
			s.marks[s.nodes[other].label] = s.stamp
			other = s.nodes[other].rest
		}
	}
	candidates := len(s.kept)
	s.kept = slices.DeleteFunc(s.kept, func(label Label) bool { return s.marks[label] != s.stamp })
	if len(s.kept) == candidates {
		return set
	}
	for _, label := range slices.Backward(s.kept) {
		tail = s.with(tail, label)
	}
	return tail
}
